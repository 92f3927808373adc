//! Throwing the indexes away, saving, and taking things out and putting them back.

use std::collections::HashMap;

use ninegrid::{Engine, EntityId, MapId};

use super::commands::accepted;
use super::{Chaos, Finding};

impl Chaos {
    pub(super) fn upheave(&mut self) -> Result<(), Finding> {
        match self.checker_dice.below(60) {
            0 if self.upheavals => self.engine.rebuild_indexes(),
            1 if self.upheavals => {
                let mut save = Vec::new();
                accepted(self.engine.save(&mut save))?;
                let engine = Engine::restore(&save[..], self.config.clone())
                    .map_err(|error| format!("saving: {error}"))?;
                let mut again = Vec::new();
                accepted(engine.save(&mut again))?;
                require!(again == save, "saving: a restored world gives other bytes");
                self.rename(|id| engine.entity_id(id.to_bits()), |map| engine.map_id(map.to_bits()));
                self.engine = engine;
            }
            _ => {}
        }
        Ok(())
    }

    /// Comes first in a round, while nobody is between this map and another.
    pub(super) fn carry_map(&mut self) -> Result<(), Finding> {
        let (old, mut save) = (self.model.maps[self.dice.below(self.model.maps.len())].id, Vec::new());
        accepted(self.engine.take_map(old, &mut save))?;
        let arrival = self.engine.put_map(&save[..]).map_err(|error| format!("saving: {error}"))?;
        let ids: HashMap<_, _> = arrival.entities.into_iter().collect();
        self.rename(
            |id| *ids.get(&id.to_bits()).unwrap_or(&id),
            |map| if map == old { arrival.map } else { map },
        );
        self.model.last_removed_map = Some(old);
        Ok(())
    }

    pub(super) fn carry_entity(&mut self, who: usize) -> Result<(), Finding> {
        let (index, old, mut save) =
            (self.dice.below(self.model.maps.len()), self.model.entities[who].id, Vec::new());
        let (map, at) = (self.model.maps[index].id, self.random_place(index));
        let def = accepted(self.engine.entity_def(old))?;
        accepted(self.engine.take_entity(old, &mut save))?;
        let arrival = accepted(self.engine.put_entity(&save[..], map, at))?;
        let id = arrival.entities[0].1;
        let kept = accepted(self.engine.entity_def(id))?;
        let is_kept = |key| {
            ["path", "wander", "facing"].contains(&key)
                || key == "z" && self.model.maps[index].land != super::ground::Land::Flat
                || def.get(key) == kept.get(key)
        };
        require!(
            def.settings().all(|(setting, _)| is_kept(setting.key())),
            "saving: {def:?} came back as {kept:?}"
        );
        let tag = accepted(self.engine.entity_info(id))?.tag;
        require!(self.engine.find(tag) == Some(id), "saving: {id:?} is not found by its tag");
        let (ids, member) = (HashMap::<_, _>::from_iter(arrival.entities), &mut self.model.entities[who]);
        (member.map, member.at, member.mount) = (map, at, None);
        // Only a provocation within the family travels with it.
        for (pair, _) in &mut self.checkers.referee.provocations {
            *pair =
                ids.get(&pair.0.to_bits()).copied().zip(ids.get(&pair.1.to_bits()).copied()).unwrap_or(*pair);
        }
        let name = |id: EntityId| *ids.get(&id.to_bits()).unwrap_or(&id);
        self.model.rename(name);
        self.checkers.leaks.rename_forced(name);
        Ok(())
    }

    fn rename(&mut self, entity: impl Fn(EntityId) -> EntityId, map: impl Fn(MapId) -> MapId) {
        self.model.maps.iter_mut().for_each(|place| place.id = map(place.id));
        self.model.entities.iter_mut().for_each(|member| member.map = map(member.map));
        self.model.rename(&entity);
        self.model.last_removed = self.model.last_removed.map(&entity);
        self.checkers.legs.rename(&entity, map);
        self.checkers.rename(entity);
    }
}
