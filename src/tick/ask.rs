//! Asking the host about lines of sight, before the pairs of a map are judged.

use super::{Post, Ticker, post};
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
    pub fn new(world: &World, slot: MapSlot, veto: Option<&'a mut Veto<'b>>) -> Self {
        Self { veto, map: world.map_id(slot), up: world.config.up, now: world.map(slot).time(world.tick) }
    }

    /// An answer that is still kept is not asked for again.
    pub fn is_clear(&mut self, entities: &Entities, directives: &mut Directives, pair: Pair) -> bool {
        let Some(veto) = &mut self.veto else { return true };
        if let Some(answer) = directives.answers.get(&pair) {
            return answer.is_clear;
        }
        let [observer, subject] = [pair.0, pair.1].map(|row| entities.entity_ref(row, self.map.engine));
        let [from, to] = [pair.0, pair.1].map(|row| self.up.reorder(entities.point(row)));
        let is_clear = veto(&Sightline { observer, subject, map: self.map, from, to });
        directives.answers.insert(
            pair,
            Answer { is_clear, given: self.now, ends: Some([pair.0, pair.1].map(|row| entities.point(row))) },
        );
        is_clear
    }
}

impl Ticker {
    pub(super) fn ask_and_confirm(&mut self, world: &mut World, mut veto: Option<&mut Veto>) {
        for &slot in &self.maps {
            if !concerns(world.map(slot)) {
                continue;
            }
            let (Post { sight, news, .. }, mut asker) =
                (post(&mut self.posts, slot), Asker::new(world, slot, veto.as_deref_mut()));
            let Map { entities, directives, .. } = world.map_mut(slot);
            directives.answers.retain(|&pair, answer| {
                entities.parted(pair).is_none()
                    && asker.now - answer.given < entities.profile(pair.0).answer_ticks
                    && answer.is_near([pair.0, pair.1].map(|row| entities.point(row)))
            });
            if !entities.askers.is_empty() {
                let questions = sight.questions(world, slot, &mut self.forest);
                let Map { entities, directives, .. } = world.map_mut(slot);
                questions.into_iter().for_each(|pair| _ = asker.is_clear(entities, directives, pair));
            }
            sight.confirm(world, slot, &mut self.forest, news);
        }
    }
}
