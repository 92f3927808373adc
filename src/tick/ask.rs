//! Asking the host about lines of sight, before the pairs of a map are judged.

use super::{Post, Ticker, post};
use crate::event::Sightline;
use crate::state::{Answer, Map, World};

/// Says whether a line is clear.
pub(crate) type Veto<'a> = dyn FnMut(&Sightline) -> bool + 'a;

pub(super) fn concerns(map: &Map) -> bool {
    !(map.entities.askers.is_empty() && map.directives.answers.is_empty())
}

impl Ticker {
    pub(super) fn ask_and_confirm(&mut self, world: &mut World, mut veto: Option<&mut Veto>) {
        let (tick, engine, up) = (world.tick, world.engine, world.config.up);
        let forest = &mut self.forest;
        for &slot in &self.maps {
            if !concerns(world.map(slot)) {
                continue;
            }
            let (Post { sight, news, .. }, now, id) =
                (post(&mut self.posts, slot), world.map(slot).time(tick), world.map_id(slot));
            let Map { entities, directives, .. } = world.map_mut(slot);
            directives.answers.retain(|&pair, answer| {
                entities.parted(pair).is_none() && now - answer.given < entities.profile(pair.0).answer_ticks
            });
            if let Some(is_clear) = veto.as_mut().filter(|_| !entities.askers.is_empty()) {
                let questions = sight.questions(world, slot, forest);
                let Map { entities, directives, .. } = world.map_mut(slot);
                for pair in questions {
                    let [observer, subject] = [pair.0, pair.1].map(|row| entities.entity_ref(row, engine));
                    let line = Sightline {
                        observer,
                        subject,
                        map: id,
                        from: up.reorder(entities.point(pair.0)),
                        to: up.reorder(entities.point(pair.1)),
                    };
                    directives
                        .answers
                        .entry(pair)
                        .or_insert_with(|| Answer { is_clear: is_clear(&line), given: now });
                }
            }
            sight.confirm(world, slot, forest, news);
        }
    }
}
