//! Players and monsters that a flag adds to a world, to see it in motion.

use ninegrid::{EntityDef, EntityId, EntityKind, ErrorKind};

use super::{Refused, Session};
use crate::dice::{Dice, clamp_to};
use crate::input::{Name, Place, Spawn, Spot, check_count};

impl Session {
    /// Adds wandering players `player-1` and on, each near one of `monsters`, or anywhere if there are none.
    pub fn add_players(
        &mut self,
        count: u64,
        monsters: &[EntityId],
        radius: f32,
        place: &Place,
    ) -> Result<(), Refused> {
        check_count(count.saturating_add(self.names.living() as u64)).map_err(Refused::past_limit)?;
        let (mut dice, maps) =
            (Dice::new(!self.seed), self.names.maps().map(|(_, map)| map).collect::<Vec<_>>());
        let radius = if radius > 0.0 { radius.min(1e5) } else { 10.0 };
        let def = EntityDef::new().speed(radius / 2.0).wander(3.0 * radius);
        for number in 1..=count as u32 {
            let monster =
                monsters.get(dice.below(monsters.len())).and_then(|&id| self.engine.entity_info(id).ok());
            let map = monster
                .map(|monster| monster.map)
                .or(maps.get(dice.below(maps.len())).copied())
                .ok_or_else(|| Refused::new(ErrorKind::UnknownMap, "there is no map"))?;
            let bounds = self.engine.map_info(map)?.bounds;
            let area = monster.map_or(bounds, |monster| {
                let [low, high] = [-2.0, 2.0]
                    .map(|side| clamp_to(bounds, monster.position.map(|along| along + side * radius)));
                [low[0], low[1], high[0], high[1]]
            });
            let mut def = def.clone();
            if let Some(monster) = monster {
                def = def.z(monster.z);
            }
            let spawn = Spawn {
                kind: EntityKind::Player,
                name: "player".into(),
                numbers: Some(number..number + 1),
                map: Some(self.names.of_map(map).into()),
                spot: Spot::Among { areas: [area].into(), or_nearest: true },
                def: def.into(),
                place: place.clone(),
                own: None,
            };
            self.spawn(&spawn, drop)?;
        }
        Ok(())
    }

    /// Adds wandering chasers `chaser-1` and on, anywhere on the maps in turn.
    pub fn add_monsters(
        &mut self,
        count: u64,
        radius: f32,
        place: &Place,
        mut spawned: impl FnMut(EntityId),
    ) -> Result<(), Refused> {
        let count = check_count(count).map_err(Refused::past_limit)?;
        let maps = Vec::from_iter(self.names.maps().map(|(name, map)| (Name::from(name), map)));
        if count == 0 {
            return Ok(());
        }
        if maps.is_empty() {
            return Err(Refused::new(ErrorKind::UnknownMap, "there is no map"));
        }
        let def =
            EntityDef::new().radius(radius).chase(true).wander(radius).pause(2.0).spacing(radius / 10.0);
        for (index, (name, map)) in (0..).zip(&maps) {
            let [first, last] =
                [index, index + 1].map(|share| 1 + (u64::from(count) * share / maps.len() as u64) as u32);
            let spawn = Spawn {
                kind: EntityKind::Monster,
                name: "chaser".into(),
                numbers: Some(first..last),
                map: Some(name.clone()),
                spot: Spot::Among { areas: [self.engine.map_info(*map)?.bounds].into(), or_nearest: true },
                def: def.clone().into(),
                place: place.clone(),
                own: None,
            };
            self.spawn(&spawn, &mut spawned)?;
        }
        Ok(())
    }
}
