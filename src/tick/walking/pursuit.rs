//! Where a pursuer heads in one tick.

use super::planner::stands_in;
use super::stride::Ground;
use crate::geometry::{Point, widen, within};
use crate::state::{Entities, Errand, Planner, Trip, Walker, distance};
use crate::terrain::{Progress, RouteRequest};

impl Walker {
    /// Turns to where the target now stands. Returns how far there is to go at most, unless the pursuer is
    /// where it wants to be or the target is gone.
    pub(super) fn follow(
        &mut self,
        entities: &Entities,
        ground: &Ground,
        planner: &mut Planner,
    ) -> Option<f64> {
        let Some(Errand::Pursue { target, centre, spot }) = self.errand else { return Some(f64::INFINITY) };
        let (walls, here, there, reach) =
            (ground.obstacles.walking(), entities.at(ground.row), entities.at(target), ground.profile.reach);
        let spot: Option<Point> =
            spot.map(|offset| ground.bounds.clamp([there[0] + offset[0], there[1] + offset[1]]));
        let is_there = spot.map_or_else(
            || within(here, there, reach) && !ground.obstacles.between(here, there),
            |spot| spot == here,
        );
        if !entities.is_here(target) || is_there {
            self.trip = Trip::None;
            return None;
        }
        if let Some(spot) = spot.filter(|&spot| !walls.bars(here, spot) && !walls.holds(spot)) {
            (self.trip, self.target_at) = (Trip::None, spot);
            return Some(f64::INFINITY);
        }
        self.target_at = there;
        if !walls.bars(here, there) {
            self.trip = Trip::None;
            // Stopping a little inside reach leaves room for rounding.
            let stops_short = spot.is_none() && !ground.obstacles.sight().between(here, there);
            return Some(if stops_short {
                distance(widen(here), widen(there)) - 0.95 * f64::from(reach)
            } else {
                f64::INFINITY
            });
        }
        // It walks on along an outdated route until there is a newer, so a running target never makes it stand.
        if matches!(&self.trip, Trip::Going(leg) if !stands_in(self.route.first().copied().unwrap_or(leg.to), there, here))
        {
            let request = RouteRequest { from: here, to: there, leash: Some((centre, ground.profile.leash)) };
            match planner.refresh(target, ground.obstacles, &request) {
                Some(Progress::Searching) => {}
                Some(settled) => self.receive(&settled, walls.version),
                None => self.trip = Trip::None,
            }
        }
        Some(f64::INFINITY)
    }
}
