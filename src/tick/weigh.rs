//! Whether a map has too many pairs.
//!
//! The indexes only say how many there can be at most. Where that is too many the pairs are counted
//! by the rules, so the answer depends on no index.

use super::stage::Worker;
use super::{Ticker, exclusive, post};
use crate::event::LoadChange;
use crate::state::World;

const USUAL_SHED_ABOVE: u64 = 20_000_000;

impl Ticker {
    pub(super) fn weigh(&mut self, world: &mut World) {
        let stage = exclusive(&mut self.stage);
        for &slot in &self.maps {
            let (map, sight) = (world.map(slot), &mut post(&mut self.posts, slot).sight);
            let mut view =
                stage.views.get_mut(usize::from(slot)).and_then(|view| Some(view.as_mut()?.get_mut()));
            let possible = sight.most_pairs(map) + view.as_mut().map_or(0, |view| view.lay_out(world, map));
            let shed_above = map.def.shed_above.unwrap_or(USUAL_SHED_ABOVE);
            // To recover, a map must be under half.
            let room = if map.overloaded { shed_above.saturating_sub(1) / 2 } else { shed_above };
            let mut is_over = map.overloaded && shed_above == 0;
            if possible > room && !is_over {
                let desk = stage.desks[Worker::Heartbeat as usize].get_mut();
                let seen = view.as_ref().map_or(0, |view| view.count(world, slot, room, desk));
                let mut spotted = |most| sight.count(world, slot, most, &mut desk.forest);
                is_over =
                    seen > room || seen + sight.most_pairs(map) > room && seen + spotted(room - seen) > room;
            }

            if is_over != map.overloaded {
                sight.survey_all();
                view.iter_mut().for_each(|view| view.survey_all(map));
                world.map_mut(slot).overloaded = is_over;
                self.report.loads.push(LoadChange { map: world.map_id(slot), overloaded: is_over });
            }
        }
    }
}
