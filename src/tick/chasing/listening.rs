//! What chasers need of sight and its index before they decide: provocations, noises, and who else is about.

use super::News;
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::geometry::distance_squared;
use crate::ids::{MapSlot, Row};
use crate::index::{NearestQuery, SightIndex, TreeCache};
use crate::rules::{Rank, Sight};
use crate::state::{Chaser, Map, Noise};

/// Whether a chaser could spot anyone new, if its fight did not take all its attention.
struct Glance<'a> {
    sight: Sight<'a>,
    chaser: Row,
    finds_someone: bool,
}

impl NearestQuery for Glance<'_> {
    fn bound(&self) -> Option<Rank> {
        None
    }

    fn consider(&mut self, subject: Row) {
        self.finds_someone = self.finds_someone || self.sight.could_spot((self.chaser, subject));
    }
}

pub(in crate::tick) fn listen(
    (slot, sight): (MapSlot, Sight),
    index: Option<&SightIndex>,
    trees: &mut TreeCache,
    news: &mut News,
) {
    let Some(index) = index else { return };
    let Map { entities, fights, directives, .. } = sight.map;
    let provoked =
        directives.nudged.iter().filter(|(_, reason)| **reason == Reason::Provoked).map(|(&pair, _)| pair);
    for pair in provoked.chain(fights.last_calls.iter().map(|call| (call.caller, call.target))) {
        if entities.profile(pair.0).chase && entities.is_here(pair.1) && sight.watches_for(pair, &mut ()) {
            news.provoked.push(pair);
        }
    }
    news.provoked.sort_unstable();

    for alert in &news.packed_alerts {
        let chaser = alert.observer();
        if alert.kind() == AlertKind::Lost
            && sight.is_engrossed(chaser)
            && alert.subject() == fights.target_of(chaser)
            && index.watchers().contains(chaser)
        {
            let mut glance = Glance { sight, chaser, finds_someone: false };
            index.search((slot, sight.map), chaser, trees, &mut glance);
            if glance.finds_someone {
                news.see_another.push(chaser);
            }
        }
    }
    news.see_another.sort_unstable();

    for noise in &fights.noises {
        hear(noise, sight, index, news);
    }
}

fn hear(&Noise { at: [x, y, z], radius, by }: &Noise, sight: Sight, index: &SightIndex, news: &mut News) {
    let Map { entities, fights, .. } = sight.map;
    index.groups_near([x, y], radius, |_, monsters| {
        for row in monsters.filter(|&row| entities.profile(row).hears) {
            let dz = entities.z(row) - z;
            let is_evading = fights.chasers.get(row).is_some_and(Chaser::is_evading);
            let cares = by
                .is_none_or(|by| by != row && entities.is_here(by) && sight.watches_for((row, by), &mut ()));
            if distance_squared(entities.at(row), [x, y]) + dz * dz <= radius * radius && cares && !is_evading
            {
                news.packed_alerts.push(PackedAlert::new(row, AlertKind::Heard, by, None));
                if entities.profile(row).search_ticks.is_some() {
                    news.heard.push((row, [x, y, z].into()));
                }
            }
        }
    });
}
