//! Turns what was noted during a tick into the changes that the indexes apply, and forgets it after.

use super::map::Tuning;
use super::{Body, Force, Map, Pair, Profile, World};
use crate::event::Reason;
use crate::fault::Fault;
use crate::geometry::Point;
use crate::ids::{Ids, MapSlot, Slot};
use crate::lanes::Lane;
use crate::store::bits;

/// An entity as the indexes hold it, or are about to.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    pub slot: Slot,
    pub map_slot: MapSlot,
    pub map: &'a Map,
    pub tuning: &'a Tuning,
    pub profile: &'a Profile,
    pub anchor: Point,
    pub roams: bool,
}

impl Placement<'_> {
    #[inline]
    pub fn lane(&self, reach: f32) -> Lane {
        Lane::indexed(self.slot, self.anchor, reach, self.roams)
    }
}

impl World {
    /// The entity as indexed at the end of the previous tick, if it was there.
    #[inline]
    pub fn before(&self, slot: Slot) -> Option<Placement<'_>> {
        let body = self.body(slot);
        if body.is(Body::SPAWNED) {
            return None;
        }
        let (map_slot, profile) =
            if self.edited.contains(slot) { self.previous[&slot] } else { (body.map, body.profile) };
        let (map, profile) = (self.map(map_slot), &self.profiles[profile]);
        Some(Placement {
            slot,
            map_slot,
            map,
            tuning: &map.tuning_before,
            profile,
            anchor: body.anchor,
            roams: body.is(Body::ROAMS),
        })
    }

    /// The entity as it would be indexed now, if it is there.
    #[inline]
    pub fn now(&self, slot: Slot) -> Option<Placement<'_>> {
        let body = self.body(slot);
        let (map, profile) = (self.map(body.map), &self.profiles[body.profile]);
        body.is(Body::ALIVE).then(|| Placement {
            slot,
            map_slot: body.map,
            map,
            tuning: &map.tuning,
            profile,
            anchor: self.position(slot),
            roams: self.roaming.contains(slot),
        })
    }

    /// Where the entity is anchored once this tick's changes are in.
    #[inline]
    pub fn anchor(&self, slot: Slot) -> Point {
        if self.reindexed.contains(slot) { self.position(slot) } else { self.body(slot).anchor }
    }

    #[inline]
    pub fn roams(&self, slot: Slot) -> bool {
        self.roaming.contains(slot)
    }

    /// Whether the entity starts or stops roaming in this tick.
    #[inline]
    pub fn sets_off_or_rests(&self, slot: Slot) -> bool {
        self.roams(slot) != self.body(slot).is(Body::ROAMS)
    }

    /// Why a pair that was live cannot last, whatever the senses say.
    #[inline(always)]
    pub fn broken_by(&self, (observer, subject): Pair) -> Option<Reason> {
        let (observer, subject) = (self.body(observer).flags, self.body(subject).flags);
        if observer & subject & Body::ALIVE == 0 {
            return Some(Reason::Despawn);
        }
        ((observer | subject) & Body::WARPED != 0).then_some(Reason::Map)
    }

    /// Completes the sets of changes. Nothing may move between this and [`end_tick`](Self::end_tick).
    pub fn close_changes(&mut self) {
        for (&slot, &(map, _)) in &self.previous {
            let body = &mut self.bodies[slot as usize];
            body.mark(Body::WARPED, body.map != map);
        }
        self.rejudged.extend(&self.edited);
        for map in self.changed_maps.iter() {
            let map = &mut self.maps[map as usize];
            map.refit();
            if map.tuning != map.tuning_before {
                map.members.iter().for_each(|&slot| self.rejudged.insert(slot));
            }
        }
        self.reindexed.extend(&self.rejudged);
        self.review_roaming();
    }

    /// Those that stood for a whole round of 64 ticks stop roaming. A tick reviews one word in 64.
    fn review_roaming(&mut self) {
        self.stirred.extend(&self.moved);
        self.roaming.extend(&self.moved);
        let words = self.bodies.len().div_ceil(64) as u32;
        for index in (self.tick as u32 % 64..words).step_by(64) {
            let resting = self.roaming.word(index) & !self.stirred.word(index);
            bits(resting).for_each(|bit| self.reindexed.insert(index * 64 + bit));
            self.roaming.remove_word(index, resting);
            self.stirred.remove_word(index, u64::MAX);
        }
    }

    /// Makes now the new before.
    pub fn end_tick(&mut self, ids: &Ids) {
        self.end_directives();
        for slot in self.reindexed.iter() {
            let body = &mut self.bodies[slot as usize];
            if !body.is(Body::ALIVE) {
                self.profiles.release(body.profile);
                self.roaming.remove(slot);
                self.facings.take(slot);
                ids.free_entity(self.entity_ref(slot).id);
                continue;
            }
            let (tuning, roams) = (&self.maps[usize::from(body.map)].tuning, self.roaming.contains(slot));
            let slack =
                if self.config.planted.is(Fault::ShortSlack) { 2.0 * tuning.slack } else { tuning.slack };
            body.anchor = self.positions[slot as usize];
            body.leeway = match (tuning.has_sight, roams) {
                // Both indexes must hear of a first step; only sight's of the slack being used up.
                (true, false) => -1.0,
                (false, false) if tuning.has_distance_view => -1.0,
                (false, _) => f32::INFINITY,
                (true, true) if body.is(Body::ROAMS) && !self.rejudged.contains(slot) => slack * slack,
                // A crowd that sets off together must not use up its slack together.
                (true, true) => (slack * stagger(slot)) * (slack * stagger(slot)),
            };
            body.mark(Body::ROAMS, roams);
            body.mark(Body::SPAWNED | Body::WARPED, false);
        }
        if !self.previous.is_empty() {
            self.previous.drain().for_each(|(_, (_, profile))| self.profiles.release(profile));
            self.previous.shrink_to(4096);
        }
        for map in self.changed_maps.iter() {
            let map = &mut self.maps[map as usize];
            map.tuning_before = map.tuning;
        }
        for id in self.removed_maps.drain(..) {
            self.maps[usize::from(id.slot)] = Map::default();
            ids.free_map(id);
        }
        for set in [
            &mut self.moved,
            &mut self.edited,
            &mut self.rejudged,
            &mut self.reindexed,
            &mut self.changed_maps,
        ] {
            set.clear();
        }
        (self.commanded, self.spawns_this_tick) = (false, 0);
        self.tick += 1;
    }

    fn end_directives(&mut self) {
        let alive = |slot: Slot| self.bodies[slot as usize].is(Body::ALIVE);
        let directives = &mut self.directives;
        if !directives.forced.is_empty() {
            directives.forced.retain(|&(viewer, subject), forced| {
                forced.before = forced.now;
                forced.now != Force::Auto && alive(viewer) && alive(subject)
            });
        }
        std::mem::swap(&mut directives.nudged, &mut directives.nudged_before);
        directives.nudged.clear();
    }
}

/// From just above 0 to 1, spread evenly over neighbouring slots.
fn stagger(slot: Slot) -> f32 {
    ((slot.wrapping_mul(0x9E37_79B9) >> 24) + 1) as f32 / 256.0
}
