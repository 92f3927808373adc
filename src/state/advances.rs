//! Moves that clients ask for: each goes as far as the entity's speed, its saved time and the terrain allow.

use super::{Address, Map, World};
use crate::error::{Error, Result};
use crate::geometry::{Point, distance_squared, flat, squared_apart, within};
use crate::ids::{EntityId, Row, Time};
use crate::limits::MAX_COORDINATE;
use crate::pose::Pose;
use crate::store::BitSet;
use crate::terrain::Slide;

const MOST_SECONDS_SAVED: f64 = 1.0;
/// As a share of `longest_step`. Less is what an honest client's steps make, when they hug a corner.
const LEAST_DETOUR: f32 = 1.0 / 16.0;

#[derive(Default)]
pub(crate) struct Advances {
    /// By row: the time up to which an entity has used its speed, or is held.
    pub(super) spent: Vec<f64>,
    /// Those that did not get where they asked to, since the latest tick.
    pub cut_short: BitSet,
}

impl Advances {
    pub(super) const UNSPENT: f64 = f64::NEG_INFINITY;

    #[inline]
    pub(super) fn spent(&self, row: Row) -> f64 {
        self.spent.get(row as usize).copied().unwrap_or(Self::UNSPENT)
    }

    #[inline]
    pub(super) fn spend(&mut self, row: Row, until: f64) {
        if let Some(spent) = self.spent.get_mut(row as usize) {
            *spent = until;
        } else if until != Self::UNSPENT {
            self.spent.resize(row as usize, Self::UNSPENT);
            self.spent.push(until);
        }
    }

    /// No time is saved up under a hold, or a dash afterwards would undo it.
    pub(super) fn free_from(&mut self, row: Row, first_free_tick: Time) {
        self.spend(row, first_free_tick as f64 - 1.0);
    }

    pub(super) fn forget(&mut self, row: Row) {
        self.spend(row, Self::UNSPENT);
        self.cut_short.remove(row);
    }
}

impl Map {
    /// In ticks.
    #[inline(always)]
    fn time_saved(&self, row: Row, now: Time, tick_rate: f64) -> f64 {
        (now as f64 - self.advances.spent(row)).min((MOST_SECONDS_SAVED * tick_rate).max(1.0))
    }

    /// Makes the common advance: the first of a tick, within its speed, with no ground and no wall near.
    #[inline(always)]
    fn try_free_advance(&mut self, row: Row, to: Pose, now: Time, tick_rate: f64) -> bool {
        let from = self.entities.at(row);
        let profile = self.entities.profile(row);
        let way = distance_squared(from, to.at).sqrt();
        let left =
            self.time_saved(row, now, tick_rate) - f64::from(way) * tick_rate / f64::from(profile.speed);
        let is_free = left > 0.0
            && way < self.def.longest_step
            && from == self.entities.places.was()[row as usize]
            && to.facing.is_none_or(|facing| facing.abs() <= MAX_COORDINATE)
            && self.terrain.is_open_between(from, to.at, profile.size)
            && self.try_step(row, Pose { z: None, ..to });
        if is_free {
            self.advances.spend(row, now as f64 - left);
        }
        is_free
    }

    /// Where an advance ends. Its time is spent, but the entity is not moved.
    #[inline(never)]
    fn settle_advance(&mut self, row: Row, to: Pose, now: Time, tick_rate: f64) -> Pose {
        let from = self.entities.point(row);
        let profile = self.entities.profile(row);
        let pace = f64::from(profile.speed) / tick_rate;
        let saved = self.time_saved(row, now, tick_rate);
        let mut end = from;
        let can_walk = saved > 0.0 && pace > 0.0 && !self.families.is_child(row);
        if can_walk && !to.at[0].is_nan() && !to.at[1].is_nan() {
            let slide = self.step_towards(row, self.bounds.clamp(to.at), (saved * pace) as f32, pace as f32);
            if !self.turns_corner(row, slide.end) {
                self.advances.spend(row, now as f64 - (saved - f64::from(slide.way) / pace).max(0.0));
                end = slide.end;
            }
        }
        if !within(flat(end), to.at, self.def.precision) {
            self.advances.cut_short.insert(row);
        }
        let is_stunned = self.holds.get(row).is_some_and(|hold| hold.is_stun && hold.until > now);
        Pose {
            at: flat(end),
            z: self.terrain.has_ground().then_some(end[2]),
            facing: to.facing.filter(|facing| facing.abs() <= MAX_COORDINATE && !is_stunned),
        }
    }

    /// Triggers take a tick's moves for one straight step, so those must not add up to a way round a corner.
    fn turns_corner(&self, row: Row, end: [f32; 3]) -> bool {
        let before = self.entities.earlier_point(row);
        let from = self.entities.point(row);
        let longest = self.def.longest_step;
        if before == from || squared_apart(before, from) > longest * longest {
            return false;
        }
        let [first, second, chord] =
            [[before, from], [from, end], [before, end]].map(|[one, other]| squared_apart(one, other).sqrt());
        if first + second - chord <= longest * LEAST_DETOUR {
            return false;
        }
        let straight = self.terrain.slide(before, flat(end), first + second, self.entities.profile(row).size);
        !within(flat(straight.end), flat(end), longest * LEAST_DETOUR)
    }

    /// Saved time never makes a tick's move so long that it would count as a teleport, and pass triggers by.
    #[inline]
    fn step_towards(&self, row: Row, to: Point, mut most: f32, pace: f32) -> Slide {
        let from = self.entities.point(row);
        let size = self.entities.profile(row).size;
        let before = self.entities.earlier_point(row);
        // One whose every step is longer than that must still be able to catch up.
        let longest = if pace <= self.def.longest_step { self.def.longest_step } else { 2.0 * pace };
        let is_step = |end| squared_apart(before, end) <= longest * longest;
        for _ in 0..4 {
            let slide = self.terrain.slide(from, to, most, size);
            if is_step(slide.end) || !is_step(from) || self.def.longest_step == 0.0 {
                return slide;
            }
            // One that was put in the air falls at once.
            let is_aloft = |floor: f32| (floor - from[2]).abs() > self.terrain.stature();
            if self.terrain.floor_beside(flat(from), from[2]).is_some_and(is_aloft) {
                return slide;
            }
            let [gone, whole] = [from, slide.end].map(|place| squared_apart(before, place).sqrt());
            if gone >= longest || gone >= whole {
                break;
            }
            most = 0.999 * slide.way * (longest - gone) / (whole - gone);
        }
        Slide { end: from, way: 0.0 }
    }
}

impl World {
    #[inline]
    pub fn advance(&mut self, id: EntityId, to: Pose) -> Result<()> {
        self.address(id)?;
        self.make_advance(id, to)
    }

    /// The entity must exist.
    #[inline(always)]
    fn make_advance(&mut self, id: EntityId, to: Pose) -> Result<()> {
        let Address { map: slot, row, .. } = self.directory[id.slot as usize];
        let (tick, tick_rate) = (self.tick, self.config.tick_rate);
        let map = self.map_mut(slot);
        if map.try_free_advance(row, to, map.time(tick), tick_rate) {
            return Ok(());
        }
        let end = map.settle_advance(row, to, map.time(tick), tick_rate);
        if map.try_step(row, end) {
            return Ok(());
        }
        // A passenger's client may well be walking still.
        if map.families.is_child(row) {
            self.edit(slot).entities.pose(row, end);
            return Ok(());
        }
        self.move_to(id, None, end)
    }

    /// If any is refused, none is made.
    #[inline]
    pub fn advance_many(&mut self, moves: impl Iterator<Item = (EntityId, Pose)> + Clone) -> Result<()> {
        let mut refused = Vec::new();
        for (index, (id, _)) in moves.clone().enumerate() {
            if let Err(error) = self.address(id) {
                refused.push((index, error));
            }
        }
        if let Some(error) = Error::of_moves(refused) {
            return Err(error);
        }
        for (id, to) in moves {
            self.make_advance(id, to)?;
        }
        Ok(())
    }
}
