//! View by zones. No pair is stored: what a client knows follows from who is in which zone.
//!
//! Entities that shift are taken one at a time, and only the zones that drop out of or come into
//! their nine are visited, in both directions. That is exact while the other entity stands. Where
//! both shift, or either is altered, or force or distance has a say, the pair is *contested*: it is
//! left to the exact rule, which compares both old zones with both new ones.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Inboxes;
use crate::error::Result;
use crate::event::{EntityKind, EntityRef, Reason, ViewChange};
use crate::fault::Fault;
use crate::geometry::{Point, Rect, Square, Squares};
use crate::ids::{EntityId, MapSlot, Slot};
use crate::store::{Arena, BATCH, Paged, Single, SlotSet, Span, Sparse, bits, grown, prefetch, recycle};
use crate::world::{Map, Pair, Placement, ProfileId, ViewMode, World};

/// Carries what an event needs, so that a visit reads nothing else.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Occupant {
    tag: u64,
    slot: Slot,
    version: u32,
    profile: ProfileId,
}

impl Occupant {
    /// With the list of a [`Zone`] that it belongs in.
    #[inline]
    fn of(world: &World, slot: Slot) -> (Self, usize) {
        let body = world.body(slot);
        let list = usize::from(world.profile(slot).kind != EntityKind::Player);
        (Self { tag: body.tag, slot, version: body.version, profile: body.profile }, list)
    }
}

impl Single for Occupant {
    const VACANT: Self = Self { tag: 0, slot: 0, version: 0, profile: 0 };
}

/// Its players, and everything else.
type Zone = [Span; 2];

#[derive(Clone, Copy, Default)]
struct Standing {
    zone: Square,
    /// Only while the entity is in `shifted`.
    zone_before: Square,
    index: u32,
}

#[derive(Default)]
pub(super) struct Zones {
    maps: Vec<Sparse<Zone>>,
    arena: Arena<Occupant>,
    /// On a map with zones.
    zoned: SlotSet,
    standings: Paged<Standing>,
    /// Where each keeps its zone.
    keeps: Paged<Rect>,
    /// Changed zone, or was altered, in this tick.
    shifted: SlotSet,
    /// Zoned now, but not a tick ago.
    newly_zoned: SlotSet,
    /// Moved out of where they keep their zone.
    leaving: Vec<Slot>,
    /// Occupants looked at in this tick.
    visited: usize,
}

/// A closure can take an `inline` attribute only as an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

fn has_zones(entity: &Placement) -> bool {
    entity.map.def.view == ViewMode::Zones
}

/// The closed `f32` rectangle that holds just the points within a zone's half-open margin.
#[inline]
fn keep_area(map: &Map, zone: Square) -> Rect {
    let (side, margin) = (f64::from(map.def.zone_size), f64::from(map.def.view_margin));
    let edge = |axis: usize, index: i32| f64::from(map.def.origin[axis]) + f64::from(index) * side;
    let round_up =
        |exact: f64| if f64::from(exact as f32) < exact { (exact as f32).next_up() } else { exact as f32 };
    Rect {
        min: [0, 1].map(|axis| round_up(edge(axis, zone[axis]) - margin)),
        max: [0, 1].map(|axis| round_up(edge(axis, zone[axis] + 1) + margin).next_down()),
    }
}

impl Zones {
    pub fn zone_of(&self, slot: Slot) -> Option<Square> {
        self.zoned.contains(slot).then(|| self.standings.value(slot).zone)
    }

    /// Whether the entity is on a map with zones, or has just left one.
    #[inline(always)]
    pub fn concerns(&self, slot: Slot) -> bool {
        self.zoned.contains(slot) | self.shifted.contains(slot)
    }

    /// Whether each was in the other's nine at the end of the previous tick, and whether it is now,
    /// supposing that they are on one map.
    #[inline]
    pub fn are_neighbours(&self, (viewer, subject): Pair) -> [bool; 2] {
        if !self.concerns(viewer) {
            return [false; 2];
        }
        let [here, there] = [viewer, subject].map(|slot| {
            let Standing { zone, zone_before, .. } = self.standings.value(slot);
            [if self.shifted.contains(slot) { zone_before } else { zone }, zone]
        });
        let zoned = [!self.newly_zoned.contains(viewer), self.zoned.contains(viewer)];
        [0, 1].map(|when| zoned[when] && Squares::nine(here[when]).contains(there[when]))
    }

    /// Posts this tick's changes to the viewers' shards. Returns how many pairs it looked at.
    pub fn update(&mut self, world: &World, altered: &SlotSet, inboxes: &mut Inboxes) -> Result<u64> {
        self.visited = 0;
        self.find_shifts(world, altered);
        self.check_crowding(world)?;
        let mut next = self.shifted.first_from(0);
        while next.is_some() {
            let (mut batch, mut len) = ([0; BATCH], 0);
            while let Some(slot) = next.filter(|_| len < BATCH) {
                (batch[len], len, next) = (slot, len + 1, self.shifted.first_from(slot + 1));
            }
            self.load(world, &batch[..len]);
            batch[..len].iter().for_each(|&slot| self.shift(world, slot, altered.contains(slot), inboxes));
            world.config.pair_limit().check_candidates(self.visited)?;
        }
        if self.arena.is_fragmented(world.edited.len()) {
            self.arena.repack(self.maps.iter_mut().flat_map(Sparse::values_mut).flatten());
        }
        Ok(self.visited as u64)
    }

    fn find_shifts(&mut self, world: &World, altered: &SlotSet) {
        self.shifted.clear();
        self.newly_zoned.clear();
        for slot in world.edited.iter() {
            if !altered.contains(slot) {
                self.renew_profile(world, slot);
                continue;
            }
            let (before, now) = (world.before(slot).filter(has_zones), world.now(slot).filter(has_zones));
            self.zoned.set(slot, now.is_some());
            self.newly_zoned.set(slot, before.is_none() && now.is_some());
            if before.is_some() || now.is_some() {
                self.shifted.insert(slot);
                let standing = self.standings.entry(slot);
                standing.zone_before = standing.zone;
            }
            if let Some(now) = now
                && !(before.is_some_and(|before| before.map_slot == now.map_slot)
                    && self.keeps.value(slot).contains(now.anchor))
            {
                self.take_zone(slot, now.map, now.anchor);
            }
        }
        world.moved.words().for_each(|(index, moved)| {
            let Some(keeps) = self.keeps.page(index) else { return };
            let positions = &world.positions[index as usize * 64..];
            self.keeps.page(index + 2).inspect(|later| later.iter().step_by(4).for_each(prefetch));
            let mut left = 0;
            for bit in bits(moved & self.zoned.word(index) & !altered.word(index)) {
                left |= u64::from(!keeps[bit as usize % 64].contains(positions[bit as usize])) << bit;
            }
            for slot in bits(left).map(|bit| index * 64 + bit) {
                prefetch(world.body(slot));
                self.standings.prefetch(slot);
                self.leaving.push(slot);
            }
        });
        for index in 0..self.leaving.len() {
            let slot = self.leaving[index];
            if self.take_zone(slot, world.map_of(slot), world.position(slot)) {
                self.shifted.insert(slot);
            }
        }
        recycle(&mut self.leaving);
    }

    fn renew_profile(&mut self, world: &World, slot: Slot) {
        if let Some(zone) = self.zone_of(slot) {
            let (mover, list) = Occupant::of(world, slot);
            let span = self.maps[usize::from(world.body(slot).map)].entry(zone)[list];
            self.arena.set(span, self.standings.value(slot).index, mover);
        }
    }

    /// Gives an entity the zone it stands in, and says whether that is another.
    #[inline]
    fn take_zone(&mut self, slot: Slot, map: &Map, at: Point) -> bool {
        let (zone, standing) = (map.zone_at(at), self.standings.entry(slot));
        *self.keeps.entry(slot) = keep_area(map, zone);
        standing.zone_before = std::mem::replace(&mut standing.zone, zone);
        standing.zone_before != zone
    }

    /// Refuses a vast crowd arriving in one zone before any memory is spent on its pairs.
    fn check_crowding(&self, world: &World) -> Result<()> {
        let (limit, shifted) = (world.config.pair_limit(), self.shifted.len());
        if limit.check_candidates(shifted.saturating_mul(shifted)).is_ok() {
            return Ok(());
        }
        let mut arrivals = FxHashMap::<(MapSlot, Square), [usize; 2]>::default();
        for slot in self.shifted.iter().filter(|&slot| self.zoned.contains(slot)) {
            let counts = arrivals.entry((world.body(slot).map, self.standings.value(slot).zone)).or_default();
            counts[usize::from(world.profile(slot).kind != EntityKind::Player)] += 1;
        }
        limit.check_candidates(
            arrivals.values().map(|[players, others]| players * (players + others - 1)).sum(),
        )
    }

    /// Starts loading the zones that a batch is about to visit, and then their lists.
    fn load(&self, world: &World, batch: &[Slot]) {
        let mut found = SmallVec::<[(&Zone, bool); BATCH * 20]>::new();
        for &slot in batch {
            let (Standing { zone, zone_before, .. }, views) =
                (self.standings.value(slot), world.profile(slot).kind == EntityKind::Player);
            let Some(zones) = self.maps.get(usize::from(world.body(slot).map)) else { continue };
            let (old, new) = (Squares::nine(zone_before), Squares::nine(zone));
            let mut note = |zone, everyone| {
                prefetch(zone);
                if found.len() < found.inline_size() {
                    found.push((zone, everyone));
                }
            };
            [zone, zone_before]
                .into_iter()
                .filter_map(|square| zones.get(square))
                .for_each(|zone| note(zone, true));
            for range in if zone == zone_before { [old, old] } else { [old.without(new), new.without(old)] } {
                zones.visit(range, |_, zone| note(zone, views));
            }
        }
        for (&[players, others], everyone) in found {
            self.arena.prefetch(players);
            if everyone {
                self.arena.prefetch(others);
            }
        }
    }

    fn shift(&mut self, world: &World, slot: Slot, altered: bool, inboxes: &mut Inboxes) {
        let (body, standing) = (world.body(slot), self.standings.value(slot));
        let (mover, list) = Occupant::of(world, slot);
        let map_before = if altered {
            world.before(slot).filter(has_zones).map(|was| was.map_slot)
        } else {
            Some(body.map)
        };
        let (old, new) = (Squares::nine(standing.zone_before), Squares::nine(standing.zone));

        if let Some(map) = map_before {
            let zones = &mut self.maps[usize::from(map)];
            let zone = zones.entry(standing.zone_before);
            if let Some(swapped) = self.arena.swap_remove(&mut zone[list], standing.index) {
                self.standings.entry(swapped.slot).index = standing.index;
            }
            if zone[0].len + zone[1].len == 0 {
                zones.remove(standing.zone_before);
            }
            self.visit(
                world,
                mover,
                map,
                if altered { old } else { old.without(new) },
                (!altered).then_some((new, false)),
                inboxes,
            );
        }
        if self.zoned.contains(slot) {
            grown(&mut self.maps, body.map.into());
            self.visit(
                world,
                mover,
                body.map,
                if altered { new } else { new.without(old) },
                (!altered).then_some((old, true)),
                inboxes,
            );
            let zone = self.maps[usize::from(body.map)].entry(standing.zone);
            self.standings.entry(slot).index = self.arena.push(&mut zone[list], mover);
        }
    }

    /// Meets the occupants of `range`. For a plain step, `step` holds the nine to leave out and
    /// whether the pairs begin; without it, every pair is contested.
    #[inline]
    fn visit(
        &mut self,
        world: &World,
        mover: Occupant,
        map: MapSlot,
        range: Squares,
        step: Option<(Squares, bool)>,
        inboxes: &mut Inboxes,
    ) {
        let profile = &world.profiles[mover.profile];
        let views = profile.kind == EntityKind::Player;
        let (mut found, mut count) = ([Zone::default(); 9], 0);
        self.maps[usize::from(map)].visit(range, |square, zone| {
            found[count] = *zone;
            count += usize::from(!step.is_some_and(|(kept, _)| kept.contains(square)));
        });

        let begins = step.is_some_and(|(_, begins)| begins);
        let reason = if begins { Reason::View } else { Reason::Range };
        let take_turns = world.config.planted.is(Fault::ZonesTakeTurns);
        let mut meet = inlined(
            #[inline(always)]
            |viewer: Occupant, subject: Occupant, other: Slot| {
                let pair = (viewer.slot, subject.slot);
                let traits = &world.profiles[subject.profile];
                if step.is_none()
                    || self.shifted.contains(other) && !take_turns
                    || traits.visible_from > 0.0
                    || world.directives.is_forced(pair)
                {
                    inboxes.ask(pair);
                } else if world.profiles[viewer.profile].can_see(traits) {
                    let Occupant { tag, slot, version, .. } = subject;
                    let subject = EntityRef { tag, id: EntityId { slot, version, engine: world.engine } };
                    inboxes.of(viewer.slot).outbox.post(viewer.slot, begins, ViewChange { subject, reason });
                }
            },
        );
        for &[players, others] in &found[..count] {
            for &player in self.arena.of(players) {
                meet(player, mover, player.slot);
                if views {
                    meet(mover, player, player.slot);
                }
            }
            if views {
                self.arena.of(others).iter().for_each(|&other| meet(mover, other, other.slot));
            }
            self.visited += (players.len + if views { players.len + others.len } else { 0 }) as usize;
        }
    }
}
