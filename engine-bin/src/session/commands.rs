//! Commands by name, as calls on the engine.

use ninegrid::{EntityDef, EntityId, EntityKind, MapId, Pose};

use super::{Refused, Session};
use crate::input::{
    ByName, Catalog, Command, Line, MAX_LINE, MapSpec, Name, Problem, Problems, Source, Spawn, TOO_LONG,
    check_count, read_moves_quickly,
};
use crate::text::quoted;

impl Session {
    /// One line of a pipe, and its text without the space around it; or nothing, if it is blank.
    pub fn parse<'a>(catalog: &Catalog, bytes: &'a [u8]) -> Result<Option<(Line, &'a str)>, Refused> {
        if bytes.len() > MAX_LINE + 2 {
            return Err(Refused::malformed(TOO_LONG));
        }
        let text = str::from_utf8(bytes).map_err(|_| Refused::malformed("the line is not UTF-8"))?;
        let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']);
        if text.len() > MAX_LINE {
            return Err(Refused::malformed(TOO_LONG));
        }
        if text.trim().is_empty() {
            return Ok(None);
        }
        if let Some(moves) = read_moves_quickly(text) {
            return Ok(Some((Line::Command(Command::Other(moves)), text.trim())));
        }
        let (mut problems, place) = (Problems::default(), Source::new("a line", String::new()).at(0..0));
        match Line::from_json(text, &place, false, catalog, &mut problems) {
            Some((_, line)) => Ok(Some((line, text.trim()))),
            None => Err(Refused::malformed(
                Vec::from_iter(problems.drain().map(|problem| problem.message)).join("; "),
            )),
        }
    }

    pub(super) fn carry_out(&mut self, command: &Command) -> Result<(), Refused> {
        let command = match command {
            Command::Spawn(spawn) => return self.spawn(spawn, drop),
            Command::AddMap(map) => return self.add_map(map).map_err(|(refused, _)| refused),
            Command::Other(command) => command,
        };
        let engine = &mut self.engine;
        let names = &mut self.names;
        let is_step = matches!(
            command,
            ByName::Move { map: None, .. }
                | ByName::MoveMany { .. }
                | ByName::Advance { .. }
                | ByName::AdvanceMany { .. }
        );
        let entity = |name: &Name| {
            if !is_step {
                self.edited.push(name.clone());
            }
            names.entity(name)
        };
        engine.apply(command.rename(entity, |name| names.map(name.as_deref()))?)?;
        match command {
            ByName::Despawn { entity } => names.remove(entity),
            ByName::RemoveMap { map } => {
                names.remove_map(names.map(map.as_deref())?, |id| engine.entity_info(id).is_err())
            }
            ByName::Wall { .. } => self.wall_edits += 1,
            _ => {}
        }
        Ok(())
    }

    /// A refusal comes with the problem that points at its key.
    pub(super) fn add_map(&mut self, spec: &MapSpec) -> Result<(), (Refused, Problem)> {
        if self.names.has_map(&spec.name) {
            let reason = format!("the map name {} is taken", quoted(&spec.name));
            return Err((Refused::name_taken(reason.clone()), spec.place.error(reason)));
        }
        let map = self
            .engine
            .add_map(spec.def.clone())
            .map_err(|error| (error.clone().into(), spec.blame(&error)))?;
        self.names.add_map(spec.name.clone(), map);
        self.wall_edits += 1;
        Ok(())
    }

    /// Spawns all of a declaration or none: the entities differ only in name and place, and those
    /// are settled first.
    pub(super) fn spawn(&mut self, spawn: &Spawn, mut spawned: impl FnMut(EntityId)) -> Result<(), Refused> {
        let map = self.names.map(spawn.map.as_deref())?;
        if spawn.count() > 1 {
            check_count((self.names.living() + spawn.count()) as u64).map_err(Refused::past_limit)?;
            spawn.names().try_for_each(|name| self.names.check_free(&name))?;
        }
        for (name, at) in spawn.names().zip(self.places(spawn, map)?) {
            spawned(self.spawn_one(spawn.kind, name, map, at, EntityDef::clone(&spawn.def))?);
        }
        Ok(())
    }

    pub(super) fn spawn_one(
        &mut self,
        kind: EntityKind,
        name: Name,
        map: MapId,
        at: Pose,
        def: EntityDef,
    ) -> Result<EntityId, Refused> {
        self.names.add(name, |tag| {
            let spawned = match kind {
                EntityKind::Player => self.engine.spawn_player(map, at, def.tag(tag)),
                EntityKind::Monster => self.engine.spawn_monster(map, at, def.tag(tag)),
                _ => self.engine.spawn_object(map, at, def.tag(tag)),
            };
            spawned.map_err(Refused::from)
        })
    }
}
