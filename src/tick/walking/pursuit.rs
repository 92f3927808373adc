//! Where a pursuer heads in one tick.

use super::planner::stands_in;
use super::stride::Ground;
use crate::geometry::{Point, widen};
use crate::rules::{Chase, reach_of};
use crate::state::{Errand, Planner, Trip, Walker, distance};
use crate::terrain::{Progress, RouteRequest};

impl Walker {
    /// Turns to where the target now stands. Returns how far there is to go at most, unless the pursuer is
    /// where it wants to be or the target is gone.
    pub(super) fn follow(
        &mut self,
        chase @ Chase { entities, .. }: Chase,
        ground: &Ground,
        planner: &mut Planner,
    ) -> Option<f64> {
        let Some(Errand::Pursue { target, centre, spot, is_screened }) = self.errand else {
            return Some(f64::INFINITY);
        };
        let (walls, pair) = (ground.obstacles.walking(), (ground.row, target));
        let (here, there) = (entities.at(ground.row), entities.at(target));
        let spot: Option<Point> = spot
            .filter(|_| !is_screened)
            .map(|offset| ground.bounds.clamp([there[0] + offset[0], there[1] + offset[1]]));
        let is_there = || match spot {
            Some(spot) => {
                spot == here && (entities.z(ground.row) == entities.z(target) || chase.is_in_reach(pair))
            }
            None => !is_screened && chase.is_in_reach(pair),
        };
        if !entities.is_here(target) || is_there() {
            self.trip = Trip::None;
            return None;
        }
        if let Some(spot) = spot.filter(|&spot| !walls.bars(here, spot) && !walls.holds(spot)) {
            (self.trip, self.target_at) = (Trip::None, spot);
            return Some(f64::INFINITY);
        }
        if !walls.bars(here, there) {
            (self.trip, self.target_at) = (Trip::None, there);
            if spot.is_some() || is_screened || ground.obstacles.sight().between(here, there) {
                return Some(f64::INFINITY);
            }
            // Stopping a little inside reach leaves room for rounding.
            let [bodies, reach] = reach_of(entities, pair).map(f64::from);
            let wanted = bodies + reach - (0.05 * reach).max(0.001 * bodies);
            let (length, dz) =
                (distance(widen(here), widen(there)), f64::from(entities.z(target) - entities.z(ground.row)));
            return Some(if length > 0.0 {
                length - wanted * (length / (length * length + dz * dz).sqrt())
            } else {
                0.0
            });
        }
        // Without a place to go to, asking for a route to the target finds that there is none.
        self.target_at = chase.approach(pair).unwrap_or(there);
        // It walks on along an outdated route until there is a newer, so a running target never makes it stand.
        if matches!(&self.trip, Trip::Going(leg) if !stands_in(self.route.first().copied().unwrap_or(leg.to), self.target_at, here))
        {
            let request =
                RouteRequest { from: here, to: self.target_at, leash: Some((centre, ground.profile.leash)) };
            match planner.refresh(target, ground.obstacles, &request) {
                Some(Progress::Searching) => {}
                Some(settled) => self.receive(&settled, walls.version),
                None => self.trip = Trip::None,
            }
        }
        Some(f64::INFINITY)
    }
}
