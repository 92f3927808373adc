//! Who hears a noise, and an idle chaser's way there and back.

use super::{News, Scene};
use crate::event::{AlertKind, Happening};
use crate::geometry::{Point, distance_squared};
use crate::ids::Row;
use crate::index::SightIndex;
use crate::rules::Sight;
use crate::state::{Curiosity, Errand, Facing, Map, Noise};

pub(in crate::tick) fn listen(sight: Sight, index: Option<&SightIndex>, news: &mut News) {
    let (Map { entities, fights, .. }, Some(index)) = (sight.map, index) else { return };
    for &Noise { at: [x, y, z], radius, by } in &fights.noises {
        index.groups_near([x, y], radius, |_, monsters| {
            for row in monsters.filter(|&row| entities.profile(row).hears) {
                let (dz, is_homing) =
                    (entities.z(row) - z, fights.chasers.get(&row).is_some_and(|it| it.homing));
                let cares = by.is_none_or(|by| {
                    by != row && entities.is_here(by) && sight.watches_for((row, by), &mut ())
                });
                if distance_squared(entities.at(row), [x, y]) + dz * dz <= radius * radius
                    && cares
                    && !is_homing
                {
                    news.happenings.push(Happening::new(row, AlertKind::Heard, by, None));
                    news.heard.extend(entities.profile(row).search_ticks.map(|_| (row, [x, y])));
                }
            }
        });
    }
}

impl Scene<'_> {
    pub(super) fn go_and_look(&mut self, row: Row, at: Point) {
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        if chaser.pursuit.is_none() && !chaser.homing && !chaser.obeying {
            chaser.home.get_or_insert((self.entities.at(row), Facing(self.entities.facing(row))));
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
        self.walkers.send(row, self.entities.at(row), Some(errand));
    }
}
