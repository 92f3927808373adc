//! Commands by name, as calls on the engine.

use ninegrid::{EntityDef, EntityId, EntityKind, MapId};

use super::{Refused, Session};
use crate::input::{Command, Line, MAX_LINE, MapSpec, Name, Problem, Problems, Source, Spawn, check_count};
use crate::text::quoted;

impl Session {
    /// One line of a pipe, and its JSON; or nothing, if it is blank.
    pub fn parse(&self, bytes: &[u8]) -> Result<Option<(Line, serde_json::Value)>, Refused> {
        let text = if bytes.len() > MAX_LINE + 2 {
            String::from_utf8_lossy(bytes)
        } else {
            str::from_utf8(bytes).map_err(|_| Refused::malformed("the line is not UTF-8"))?.into()
        };
        let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']);
        if text.trim().is_empty() && text.len() <= MAX_LINE {
            return Ok(None);
        }
        let (mut problems, place) = (Problems::default(), Source::new("a line", String::new()).at(0..0));
        match Line::from_json(text, &place, false, &self.catalog, &mut problems) {
            Some((_, line, json)) => Ok(Some((line, json))),
            None => Err(Refused::malformed(
                Vec::from_iter(problems.drain().map(|problem| problem.message)).join("; "),
            )),
        }
    }

    pub(super) fn carry_out(&mut self, command: &Command) -> Result<(), Refused> {
        if !matches!(command, Command::Move { map: None, .. }) {
            self.edited.extend(command.entity().cloned());
        }
        let (engine, names) = (&mut self.engine, &mut self.names);
        let outcome = match command {
            Command::Spawn(spawn) => return self.spawn(spawn, drop),
            Command::AddMap(map) => return self.add_map(map).map_err(|(refused, _)| refused),
            Command::Despawn { name } => engine.despawn(names.entity(name)?).inspect(|()| names.remove(name)),
            Command::Move { name, map: None, to, z: None } => engine.move_to(names.entity(name)?, *to),
            &Command::Move { ref name, map: None, to: [x, y], z: Some(z) } => {
                engine.move_to_3d(names.entity(name)?, [x, y, z])
            }
            Command::Move { name, map, to, z } => {
                let (id, map, height) = (
                    names.entity(name)?,
                    names.map(map.as_deref())?,
                    z.iter().copied().fold(EntityDef::new(), EntityDef::z),
                );
                // The height is checked first, so that a bad one changes nothing.
                height
                    .check(EntityKind::Object)
                    .and_then(|()| engine.move_to_map(id, map, *to))
                    .and_then(|()| z.map_or(Ok(()), |_| engine.set(id, height)))
            }
            Command::Attach { name, to, offset } => {
                engine.attach(names.entity(name)?, names.entity(to)?, *offset)
            }
            Command::Push { name, to, z } => engine.push(names.entity(name)?, *to, *z),
            Command::Noise { map, at, radius, by } => engine.noise(
                names.map(map.as_deref())?,
                *at,
                *radius,
                by.as_deref().map(|by| names.entity(by)).transpose()?,
            ),
            Command::Detach { name } => engine.detach(names.entity(name)?),
            Command::Forget { name, subject, seconds } => {
                engine.forget(names.entity(name)?, names.entity(subject)?, *seconds)
            }
            Command::Set { name, def } => engine.set(names.entity(name)?, EntityDef::clone(def)),
            Command::Force { observer, subject, force } => {
                engine.force(names.entity(observer)?, names.entity(subject)?, *force)
            }
            Command::Provoke { name, by } => engine.provoke(names.entity(name)?, names.entity(by)?),
            &Command::Wall { ref map, area, only, blocked } => {
                let map = names.map(map.as_deref())?;
                self.wall_edits += 1;
                match only {
                    Some(only) => engine.set_obstacle(map, area, only, blocked),
                    None => engine.set_wall(map, area, blocked),
                }
            }
            Command::Walk { name, to } => engine.walk(names.entity(name)?, *to),
            Command::Target { name, subject } => engine.target(names.entity(name)?, names.entity(subject)?),
            Command::RemoveMap { name } => {
                let map = names.map(Some(name))?;
                engine
                    .remove_map(map)
                    .inspect(|()| names.remove_map(map, |id| engine.entity_info(id).is_err()))
            }
        };
        outcome.map_err(Refused::from)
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
        at: [f32; 2],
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
