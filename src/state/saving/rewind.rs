//! A copy of one map as it was at the end of the latest tick, for explaining that tick after commands have come.
//!
//! Places and attachments keep their earlier state for the coming tick anyway. Commands note the rest in
//! `Overwritten`, and in the ties.

use crate::error::Result;
use crate::ids::{MapSlot, Row};
use crate::state::families::Mount;
use crate::state::{Address, Forgotten, Map, Presence, World};
use crate::store::grown;

impl World {
    /// It takes as long as saving and loading the map. `angle_then` gives a row's facing.
    pub fn rewound(&self, slot: MapSlot, angle_then: impl Fn(Row) -> Option<f32>) -> Result<Self> {
        let now = self.map(slot);
        let mut stored = now.store(now.time(self.tick));
        for (_, covered, patches) in self.overwritten.walls.iter().rev().filter(|walls| walls.0 == slot) {
            stored.sight_walls.patches.retain(|(patch, _)| !covered.contains(*patch));
            stored.sight_walls.patches.extend(patches);
        }
        if let Some(gates) = self.overwritten.gates.get(&slot) {
            stored.gates = gates.clone();
        }
        let mut map = Map::load(stored, self, now.time(self.tick))?;
        // A save leaves out what runs out before the coming tick.
        map.directives.answers = now.directives.answers.clone();
        map.directives.blind = now.directives.blind.clone();

        let former = Vec::from_iter(now.families.former.iter().map(|(&child, &parent)| (child, parent)));
        for &(child, _) in former.iter() {
            map.families.unlink(child);
        }
        for (child, parent) in former {
            if let Some(parent) = parent {
                map.families.link(&map.entities, child, Mount { parent, offset: [0.0; 3] });
            }
        }
        let mut directory = vec![Address::default(); self.directory.len()];
        for row in now.entities.taken() {
            let entities = &mut map.entities;
            let body = now.entities.body(row);
            if now.entities.is_newcomer(row) {
                entities.set_presence(row, Presence::Despawned);
                continue;
            }
            let [x, y, z] = now.entities.earlier_point(row);
            entities.set_presence(row, Presence::Here);
            entities.place(row, [x, y]);
            entities.raise(row, z);
            if let Some(degrees) = angle_then(row) {
                entities.turn(row, degrees);
            }
            if let Some(it) = self.overwritten.settings.get(&body.slot) {
                entities.set(row, it.clone(), &self.config);
            }
            directory[body.slot as usize] = Address { version: body.version, row, map: slot };
        }
        let forced = self.forced.rewound();
        let forgotten = Forgotten::of(self.forgotten.until.rewound());
        let mut then =
            Self { engine: self.engine, tick: self.tick, directory, forced, forgotten, ..Self::default() };
        *grown(&mut then.maps, slot.into()) = Some(map);
        Ok(then)
    }
}
