//! Who hears a noise, and an idle chaser's way there and back.

use super::{News, Scene};
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::geometry::{Goal, distance_squared};
use crate::ids::Row;
use crate::index::SightIndex;
use crate::rules::Sight;
use crate::state::{Curiosity, Errand, Facing, Map, Noise};

/// Notes the noises and provocations that concern the monsters.
pub(in crate::tick) fn listen(sight: Sight, index: Option<&SightIndex>, news: &mut News) {
    let (Map { entities, fights, directives, .. }, Some(index)) = (sight.map, index) else { return };
    let provoked =
        directives.nudged.iter().filter(|(_, reason)| **reason == Reason::Provoked).map(|(&pair, _)| pair);
    let provoked = provoked.chain(fights.last_calls.iter().map(|call| (call.caller, call.target)));
    news.provoked.extend(provoked.filter(|&pair| {
        entities.profile(pair.0).chase && entities.is_here(pair.1) && sight.watches_for(pair, &mut ())
    }));
    news.provoked.sort_unstable();
    for &Noise { at: [x, y, z], radius, by } in &fights.noises {
        index.groups_near([x, y], radius, |_, monsters| {
            for row in monsters.filter(|&row| entities.profile(row).hears) {
                let dz = entities.z(row) - z;
                let is_homing = fights.chasers.get(&row).is_some_and(|it| it.homing);
                let cares = by.is_none_or(|by| {
                    by != row && entities.is_here(by) && sight.watches_for((row, by), &mut ())
                });
                if distance_squared(entities.at(row), [x, y]) + dz * dz <= radius * radius
                    && cares
                    && !is_homing
                {
                    news.packed_alerts.push(PackedAlert::new(row, AlertKind::Heard, by, None));
                    if entities.profile(row).search_ticks.is_some() {
                        news.heard.push((row, [x, y, z].into()));
                    }
                }
            }
        });
    }
}

impl Scene<'_, '_> {
    pub(super) fn go_and_look(&mut self, row: Row, at: Goal) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        if chaser.pursuit.is_none() && !chaser.homing && !chaser.obeying {
            chaser.home.get_or_insert((self.entities.point(row).into(), Facing(self.entities.facing(row))));
            chaser.curiosity = Some(Curiosity::Going(at));
        }
    }

    /// Steers a chaser that is away for a noise.
    pub(super) fn be_curious(&mut self, row: Row) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        let (Some(curiosity), Some((home, facing))) = (&mut chaser.curiosity, chaser.home) else { return };
        let errand = match (*curiosity, self.entities.profile(row).search_ticks) {
            (Curiosity::Going(at), Some(_)) => Errand::Look { at, centre: None },
            (Curiosity::Staying(since), Some(ticks)) if self.now - since < ticks => Errand::Wait,
            _ => {
                *curiosity = Curiosity::Returning;
                Errand::Return(home, facing)
            }
        };
        self.walkers.send(row, Some(errand));
    }
}
