//! Where a pursuer heads.
//!
//! Its leg ends where it will stop. It looks which way to go again only once its target has moved by a tenth of the way
//! that is left, so a chase has few legs until its end.

use super::stride::Stride;
use crate::each::Each;
use crate::geometry::{Goal, Point, distance_squared, flat, heading, lerp, squared_apart};
use crate::ids::Row;
use crate::rules::reach_of;
use crate::state::{Errand, Map, Mission, Trip};
use crate::terrain::Progress;

/// A leg is kept while the target has moved by less than this share of the way that is left.
pub(super) const LEG_KEPT_WITHIN: f64 = 0.1;
/// A route is kept while its end is off by less than this share of the distance to the goal.
const ROUTE_KEPT_WITHIN: f32 = 0.25;
/// In one turn. One that gets to its goal and finds itself out of reach does not try for ever.
const MOST_AIMS: u8 = 3;

impl Stride<'_> {
    fn mission(&mut self) -> &mut Mission {
        self.walker.mission.as_mut().expect("it pursues")
    }

    fn reach(&self, target: Row) -> f32 {
        let [bodies, reach] = reach_of(&self.map.entities, (self.row, target));
        bodies + reach
    }

    pub fn is_in_reach(&self, target: Row) -> bool {
        let there = self.map.entities.point(target);
        squared_apart(self.here, there) <= self.reach(target).powi(2)
            && self.map.terrain.is_clear(self.here, there)
    }

    /// What it [makes for](crate::terrain::Terrain::aim).
    fn aim_at(&self, target: Row) -> [f32; 3] {
        let there = self.map.entities.point(target);
        // Under one that stays up there is not near enough.
        if self.walker.failures > 0 { there } else { self.map.terrain.aim(there, self.reach(target)) }
    }

    /// Where it is to stand, if it keeps its distance.
    fn spot(&self) -> Option<[f32; 3]> {
        let Errand::Pursue { spot, is_screened: false, .. } = self.walker.errand()? else { return None };
        spot
    }

    /// Of a pursuer whose goal is its target itself: how near to that will do.
    pub fn reach_of_goal(&self) -> Option<f32> {
        let mission = self.walker.mission.as_ref()?;
        let Errand::Pursue { target, spot, .. } = mission.errand else { return None };
        (spot.is_none() || mission.goal.at == self.map.entities.at(target)).then(|| self.reach(target))
    }

    /// Turns a pursuer to where its target now stands, and a follower to its place. Returns whether it has somewhere to go, as any other walker has.
    pub fn steer(&mut self) -> bool {
        let Some(&Mission { errand: Errand::Pursue { target, centre, is_screened, .. }, aimed, .. }) =
            self.walker.mission.as_deref()
        else {
            return self.following().is_none() || self.keep_up();
        };
        let Map { entities, terrain, .. } = self.map;
        let spot = self.spot();
        let is_there = match spot {
            _ if !entities.is_here(target) || self.aims == MOST_AIMS => true,
            Some(spot) => {
                let leeway = if terrain.has_ground() { terrain.stature() } else { 0.0 };
                flat(spot) == flat(self.here)
                    && ((spot[2] - self.here[2]).abs() <= leeway || self.is_in_reach(target))
            }
            None => !is_screened && self.is_in_reach(target),
        };
        let there = spot.unwrap_or(entities.point(target));
        let goes_on = !is_there && aimed.is_some_and(|aimed| self.keeps_its_plan(aimed, there));
        if goes_on || self.walker.trip == Trip::Going && terrain.is_in_the_air(self.here) {
            return true;
        }
        if is_there {
            self.walker.drop_trip();
            return false;
        }
        self.aims += 1;
        self.mission().aimed = Some(there);
        self.choose_way(target, spot, centre);
        true
    }

    fn keeps_its_plan(&self, aimed: [f32; 3], there: [f32; 3]) -> bool {
        let left = match self.walker.trip {
            Trip::Waiting(_) => f64::from(distance_squared(flat(self.here), flat(there))).sqrt(),
            // A door may have opened a straight way.
            _ if self.walker.route.len() > 1 && self.walker.checked != self.map.terrain.walking().version => {
                return false;
            }
            Trip::Going | Trip::Ready if !self.walker.route.is_empty() => {
                self.walker.way_left(flat(self.here))
            }
            _ => return false,
        };
        aimed == there || f64::from(squared_apart(aimed, there)) < (LEG_KEPT_WITHIN * left).powi(2)
    }

    fn choose_way(&mut self, target: Row, spot: Option<[f32; 3]>, centre: Point) {
        let terrain = &self.map.terrain;
        let here = flat(self.here);
        let aim = self.aim_at(target);
        let reach = self.reach(target);
        if terrain.has_own_routes() {
            return self.pursue_to(spot.unwrap_or(aim).into(), centre);
        }
        let is_aloft =
            || terrain.floor(flat(aim), aim[2]).is_some_and(|floor| (aim[2] - floor).abs() > reach);
        let straight = match spot {
            Some(spot) => (!self.passage.bars(here, flat(spot))).then_some(spot),
            _ if !self.passage.bars(here, flat(self.stop_short(aim).unwrap_or(aim))) && !is_aloft() => {
                Some(aim)
            }
            _ => None,
        };
        if let Some(goal) = straight {
            let goal = if terrain.has_ground() { Goal::from(goal) } else { flat(goal).into() };
            self.mission().goal = goal;
            self.faces_ahead = false;
            return self.go_straight(goal);
        }
        if let Some(spot) = spot {
            return self.pursue_to(flat(spot).into(), centre);
        }
        match terrain.approach(self.here, aim, reach, self.profile.size) {
            None if terrain.has_ground() => {
                self.walker.receive(&Progress::NoRoute, terrain.walking().version)
            }
            // Without a place to go to, asking for a route to the target finds that there is none.
            place => self.pursue_to(flat(place.unwrap_or(aim)).into(), centre),
        }
    }

    fn pursue_to(&mut self, goal: Goal, centre: Point) {
        let end = self.mission().goal;
        // The request reads it.
        self.mission().goal = goal;
        self.mission().goal = self.head_for(end, goal, Some(centre));
    }

    /// It walks on along an outdated route until there is a newer, so a running target never makes it stand.
    /// `end` is where that leads. Returns the goal that it now has.
    pub fn head_for(&mut self, end: Goal, goal: Goal, centre: Option<Point>) -> Goal {
        let terrain = &self.map.terrain;
        if self.walker.route.is_empty() {
            return goal;
        }
        let is_level =
            end.z.zip(goal.z).is_none_or(|(end, wanted)| (end - wanted).abs() <= 2.0 * terrain.stature());
        let most = ROUTE_KEPT_WITHIN.powi(2) * distance_squared(flat(self.here), goal.at);
        let renewed = if is_level && distance_squared(end.at, goal.at) <= most {
            Some(Progress::Searching)
        } else {
            self.planner.renew(&self.request(goal, centre), terrain)
        };
        match renewed {
            Some(Progress::Searching) => return end,
            Some(settled) => {
                self.walker.was_pushed = false;
                self.faces_ahead = false;
                self.walker.receive(&settled, terrain.walking().version);
            }
            None => {
                self.faces_ahead = false;
                self.walker.drop_trip();
            }
        }
        goal
    }

    /// The first place on the way to `to` that is a little inside its reach, if it sees its target from there. That
    /// leaves room for rounding.
    fn stop_short(&self, to: [f32; 3]) -> Option<[f32; 3]> {
        let Errand::Pursue { target, spot: None, is_screened: false, .. } = self.walker.errand()? else {
            return None;
        };
        let aim = self.aim_at(target);
        let [bodies, reach] = reach_of(&self.map.entities, (self.row, target)).each(f64::from);
        let rounding = 2.0 * f64::from(f32::EPSILON * aim[0].abs().max(aim[1].abs()).max(aim[2].abs()));
        let wanted = (bodies + reach - (0.05 * reach).max(0.001 * bodies).max(rounding)).max(0.0);
        let [way, towards] =
            [to, aim].each(|end| [0, 1, 2].each(|axis| f64::from(end[axis]) - f64::from(self.here[axis])));
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        // Where the way passes nearest to the aim, and how far before that it comes within the wanted distance.
        let nearest = dot(way, towards) / dot(way, way);
        let aside = [0, 1, 2].each(|axis| towards[axis] - nearest * way[axis]);
        let share = nearest - ((wanted * wanted - dot(aside, aside)) / dot(way, way)).sqrt();
        if !(share > 0.0 && share < 1.0) {
            return None;
        }
        let mut stop = lerp(self.here, to, share);
        stop[2] = self
            .map
            .terrain
            .floor(flat(stop), stop[2])
            .filter(|z| (z - stop[2]).abs() <= self.map.terrain.stature())
            .unwrap_or(stop[2]);
        (self.map.terrain.is_clear(stop, aim) && !self.passage.solid.holds(flat(stop))).then_some(stop)
    }

    /// Ends a pursuer's route where it will stop, if that is on the way to its next corner. Returns that corner.
    pub fn cut_short(&mut self, corner: [f32; 3]) -> [f32; 3] {
        let Some(stop) = self.stop_short(corner) else { return corner };
        self.walker.route.clear();
        self.walker.route.push(stop.into());
        stop
    }

    /// A chaser within reach faces its target, unless it is stunned.
    pub fn face_target(&mut self) {
        if let Some(Errand::Pursue { target, .. }) = self.walker.errand()
            && !self.profile.is_host_moved()
            && !self.map.holds.stuns(self.row)
            && self.map.entities.is_here(target)
            && self.is_in_reach(target)
        {
            self.heading = heading(flat(self.here), self.map.entities.at(target)).or(self.heading);
        }
    }
}
