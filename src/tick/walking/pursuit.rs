//! Where a pursuer heads in one tick.

use super::planner::stands_in;
use super::stride::Context;
use crate::each::Each;
use crate::geometry::{Goal, Point, flat, squared_apart, widen, with_z};
use crate::ids::Pair;
use crate::rules::{Chase, reach_of};
use crate::state::{Errand, Planner, Trip, Walker, distance};
use crate::terrain::Progress;

/// How far a pursuer has to go at most, to stop a little inside its reach. That leaves room for rounding.
fn gap(Chase { entities, terrain, .. }: Chase, pair: Pair, aim: [f32; 3]) -> f64 {
    let here = entities.point(pair.0);
    let [bodies, reach] = reach_of(entities, pair).each(f64::from);
    let rounding = 2.0 * f64::from(f32::EPSILON * here.iter().fold(0.0, |most, along| along.abs().max(most)));
    let wanted = (bodies + reach - (0.05 * reach).max(0.001 * bodies).max(rounding)).max(0.0);
    if terrain.has_ground() {
        let left = f64::from(squared_apart(here, aim)).sqrt() - wanted;
        return if left > 0.0 || terrain.is_clear(here, aim) { left.max(0.0) } else { f64::INFINITY };
    }
    let length = distance(widen(flat(here)), widen(flat(aim)));
    let dz = f64::from(aim[2] - here[2]);
    if !terrain.is_clear(here, aim) {
        f64::INFINITY
    } else if length > 0.0 {
        length - wanted * (length / (length * length + dz * dz).sqrt())
    } else {
        0.0
    }
}

impl Walker {
    /// Turns to where the target now stands. Returns how far there is to go at most, unless the pursuer is
    /// where it wants to be or the target is gone.
    pub(super) fn follow(
        &mut self,
        chase @ Chase { entities, terrain, .. }: Chase,
        context: &mut Context,
        planner: &mut Planner,
    ) -> Option<f64> {
        let Some(Errand::Pursue { target, centre, spot, is_screened }) = self.errand else {
            return Some(f64::INFINITY);
        };
        let walls = terrain.walking();
        let pair = (context.row, target);
        let point = entities.point(context.row);
        let there = entities.at(target);
        let reach = chase.reach(pair);
        let here = flat(point);
        let aim = terrain.aim(entities.point(target), reach);
        let spot: Option<Point> = spot
            .filter(|_| !is_screened)
            .map(|offset| context.bounds.clamp([there[0] + offset[0], there[1] + offset[1]]));
        let spot = spot.map(|at| with_z(at, terrain.floor(at, aim[2]).unwrap_or(aim[2])));
        let is_there = || match spot {
            Some(spot) => {
                let leeway = if terrain.has_ground() { terrain.stature() } else { 0.0 };
                flat(spot) == here && ((spot[2] - point[2]).abs() <= leeway || chase.is_in_reach(pair))
            }
            None => !is_screened && chase.is_in_reach(pair),
        };
        if !entities.is_here(target) || is_there() {
            self.trip = Trip::None;
            return None;
        }
        let gap = || if spot.is_some() || is_screened { f64::INFINITY } else { gap(chase, pair, aim) };
        if terrain.has_own_routes() {
            // The spot was open beside where the target stood a tick ago.
            let spot = spot
                .filter(|&spot| !entities.places.moved().contains(target) || terrain.is_straight(aim, spot));
            self.target_at = spot.unwrap_or(aim).into();
            context.reach = spot.is_none().then_some(reach);
            self.renew_route(point, (pair, centre), context, planner);
            return Some(if spot.is_some() || is_screened {
                f64::INFINITY
            } else {
                self::gap(chase, pair, aim)
            });
        }
        if let Some(spot) = spot.map(flat).filter(|&spot| !walls.bars(here, spot) && !walls.holds(spot)) {
            self.trip = Trip::None;
            self.target_at = spot.into();
            return Some(f64::INFINITY);
        }
        let is_aloft = terrain.floor(there, aim[2]).is_some_and(|floor| (aim[2] - floor).abs() > reach);
        if !walls.bars(here, there) && !is_aloft {
            self.trip = Trip::None;
            self.target_at = there.into();
            return Some(gap());
        }
        match chase.approach(pair) {
            None if terrain.has_ground() => self.trip = Trip::Blocked(walls.version),
            // Without a place to go to, asking for a route to the target finds that there is none.
            place => {
                self.target_at = place.map_or(there, flat).into();
                self.renew_route(point, (pair, centre), context, planner);
            }
        }
        Some(f64::INFINITY)
    }

    /// It walks on along an outdated route until there is a newer, so a running target never makes it stand.
    fn renew_route(
        &mut self,
        here: [f32; 3],
        ((_, target), centre): (Pair, Point),
        context: &Context,
        planner: &mut Planner,
    ) {
        let (Trip::Going(leg), terrain) = (&self.trip, context.terrain) else { return };
        let end = self.route.first().copied().unwrap_or(Goal { at: leg.to, z: leg.z });
        let is_level = end
            .z
            .zip(self.target_at.z)
            .is_none_or(|(end, wanted)| (end - wanted).abs() <= 2.0 * terrain.stature());
        if !(is_level && stands_in(end.at, self.target_at.at, flat(here))) {
            match planner.refresh(target, terrain, &context.request(here, self.target_at, Some(centre))) {
                Some(Progress::Searching) => {}
                Some(settled) => {
                    self.was_pushed = false;
                    self.receive(&settled, terrain.walking().version);
                }
                None => self.trip = Trip::None,
            }
        }
    }
}
