//! Asking the host about lines of sight, before the pairs of a map are judged.

use crate::each::Each;
use crate::event::Sightline;
use crate::ids::{MapId, MapSlot, Pair, Time};
use crate::pose::Up;
use crate::state::{Answer, Directives, Entities, Map, World};

/// Says whether a line is clear.
pub(crate) type Veto<'a> = dyn FnMut(&Sightline) -> bool + 'a;

pub(super) fn concerns(map: &Map) -> bool {
    !(map.entities.askers.is_empty() && map.directives.answers.is_empty())
}

/// The host, as one map asks it in one tick.
pub(super) struct Asker<'a, 'b> {
    veto: Option<&'a mut Veto<'b>>,
    map: MapId,
    up: Up,
    now: Time,
}

impl<'a, 'b> Asker<'a, 'b> {
    pub fn new(world: &World, slot: MapSlot, map: &Map, veto: Option<&'a mut Veto<'b>>) -> Self {
        let id = MapId { slot, version: map.version, engine: world.engine };
        Self { veto, map: id, up: world.config.up, now: map.time(world.tick) }
    }

    /// An answer that is still kept is not asked for again.
    pub fn is_clear(&mut self, entities: &Entities, directives: &mut Directives, pair: Pair) -> bool {
        let Some(veto) = &mut self.veto else { return true };
        if let Some(answer) = directives.answers.get(&pair) {
            return answer.is_clear;
        }
        let [observer, subject] = [pair.0, pair.1].each(|row| entities.entity_ref(row, self.map.engine));
        let [from, to] = [pair.0, pair.1].each(|row| self.up.reorder(entities.point(row)));
        let is_clear = veto(&Sightline { observer, subject, map: self.map, from, to });
        directives.answers.insert(
            pair,
            Answer {
                is_clear,
                given: self.now,
                ends: Some([pair.0, pair.1].each(|row| entities.point(row))),
            },
        );
        is_clear
    }

    /// Drops the answers that are outdated, and asks the `questions` that this leaves open.
    pub fn ask_all(mut self, map: &mut Map, questions: impl FnOnce(&Map) -> Vec<Pair>) {
        let Map { entities, directives, def, .. } = map;
        directives.answers.retain(|&pair, answer| {
            entities.parted(pair).is_none()
                && self.now - answer.given < entities.profile(pair.0).answer_ticks
                && answer.is_near([pair.0, pair.1].each(|row| entities.point(row)), def.units_per_metre)
        });
        if !map.entities.askers.is_empty() {
            for pair in questions(map) {
                self.is_clear(&map.entities, &mut map.directives, pair);
            }
        }
    }
}
