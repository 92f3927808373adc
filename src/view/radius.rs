//! View by distance: the indexes from which the viewers' watchlists are renewed and patched.

use super::Inboxes;
use super::rule::own_radius;
use crate::error::Result;
use crate::event::EntityKind;
use crate::geometry::Rect;
use crate::ids::{MapSlot, Slot};
use crate::lanes::{Grid, GridKey, Kernel, Lane, LaneMath, Patch, Probe, with_kernel};
use crate::store::{Block, Paged, SlotSet, Span, bits, recycle};
use crate::world::{Placement, ViewMode, World};

/// With more patches than this in one tick, rebuilding a list is cheaper.
const MOST_PATCHES: u8 = 48;
/// From this many renewals in one tick, their size is checked before any is made.
const MASS_RENEWAL: usize = 2048;

type Filed = Option<(GridKey, Lane)>;

#[derive(Default)]
pub(super) struct RadiusIndex {
    /// Some map has had view by distance.
    in_use: bool,
    pub subjects: Grid,
    viewers: Grid,
    viewer_count: usize,
    /// Viewers whose list is rebuilt in this tick.
    pub renewing: SlotSet,
    /// The low bits of a tick, and how many patches the viewer got in it.
    patch_counts: Paged<(u8, u8)>,
    changes: Vec<(Filed, Filed)>,
    spans: Vec<Span>,
}

fn square_side(entity: &Placement) -> f32 {
    let by_radius = entity.map.def.view == ViewMode::Radius;
    entity.tuning.piece.max(if by_radius { 2.0 * entity.map.def.view_radius } else { 0.0 })
}

fn as_subject(entity: Placement) -> Filed {
    let listed = match entity.map.def.view {
        ViewMode::Radius => true,
        ViewMode::Zones => entity.profile.visible_from > 0.0,
        ViewMode::Off => false,
    };
    listed.then(|| {
        (
            GridKey { map: entity.map_slot, side: square_side(&entity) },
            entity.lane(entity.profile.visible_from),
        )
    })
}

fn as_viewer(entity: Placement) -> Filed {
    (entity.profile.kind == EntityKind::Player && entity.tuning.has_distance_view).then(|| {
        let reach = own_radius(entity.map, entity.profile).unwrap_or(0.0) + entity.map.def.view_margin;
        (GridKey { map: entity.map_slot, side: 2.0 * square_side(&entity) }, entity.lane(reach))
    })
}

/// The map and probe from which a viewer's list is made, if it keeps one.
#[inline]
pub(super) fn viewer_probe(world: &World, viewer: Slot) -> Option<(MapSlot, Probe)> {
    let now = world.now(viewer)?;
    let (key, lane) = as_viewer(now)?;
    Some((key.map, Probe::from_owner(world.anchor(viewer), lane.bound, now.tuning.slack)))
}

impl RadiusIndex {
    pub fn update(&mut self, kernel: Kernel, world: &World, inboxes: &mut Inboxes) -> Result<()> {
        self.in_use = self.in_use
            || world.changed_maps.iter().any(|map| world.maps[map as usize].tuning.has_distance_view);
        if !self.in_use {
            return Ok(());
        }
        self.renewing.clear();
        let (had_viewers, mut refiled) = (self.viewer_count > 0, 0);
        world.reindexed.in_batches(|batch| {
            self.load(world, batch);
            for &slot in batch {
                let (before, now) = (world.before(slot), world.now(slot));
                let (old, new) = (before.and_then(as_viewer), now.and_then(as_viewer));
                if old.is_some() || new.is_some() {
                    self.viewers.refile(old, new);
                    self.viewer_count =
                        self.viewer_count + usize::from(new.is_some()) - usize::from(old.is_some());
                    self.renewing.insert(slot);
                    refiled += 1;
                }
                let (old, new) = (before.and_then(as_subject), now.and_then(as_subject));
                self.subjects.refile(old, new);
                if had_viewers && (old.is_some() || new.is_some()) {
                    self.changes.push((old, new));
                }
            }
        });
        self.subjects.tidy(world.edited.len());
        with_kernel!(kernel, math => {
            self.post_patches(math, world, inboxes)?;
            if refiled >= MASS_RENEWAL && refiled * 8 >= self.viewer_count { self.check_crowding(math, world) } else { Ok(()) }
        })
    }

    fn load(&self, world: &World, batch: &[Slot]) {
        batch.iter().for_each(|&slot| world.prefetch(slot));
        for deep in [false, true] {
            for &slot in batch {
                let body = world.body(slot);
                self.subjects.prefetch(body.map, slot, body.anchor, deep);
                self.viewers.prefetch(body.map, slot, body.anchor, deep);
            }
        }
    }

    /// Finds the viewers that gain or lose each reindexed subject as a candidate.
    #[inline(always)]
    fn post_patches(&mut self, math: impl LaneMath, world: &World, inboxes: &mut Inboxes) -> Result<()> {
        let mut met = 0;
        for index in 0..self.changes.len() {
            let (old, new) = self.changes[index];
            let probe = |(key, lane): (GridKey, Lane)| {
                (key.map, Probe::from_listed(lane, world.map(key.map).tuning.slack))
            };
            let (Some((_, any)), was, is) = (old.or(new), old.map(probe), new.map(probe)) else { continue };
            let lane = new.map(|(_, lane)| lane);
            let rewrite =
                world.rejudged.contains(any.slot()) || lane.is_some_and(|lane| lane.moves() != any.moves());
            let change = Change { subject: any.slot(), was, is, lane, rewrite };
            met += match (was, is) {
                (Some((map, from)), Some((to_map, to)))
                    if map == to_map && from.area().widened(from.drift[0]).contains(to.at) =>
                {
                    self.tell_viewers(
                        math,
                        world,
                        &change,
                        (map, from.area().union(to.area())),
                        [true, true],
                        inboxes,
                    )
                }
                _ => {
                    let mut met = 0;
                    for (side, wanted) in [(was, [true, false]), (is, [false, true])] {
                        if let Some((map, probe)) = side {
                            met +=
                                self.tell_viewers(math, world, &change, (map, probe.area()), wanted, inboxes);
                        }
                    }
                    met
                }
            };
            world.config.pair_limit().check_candidates(met / 2)?;
        }
        recycle(&mut self.changes);
        Ok(())
    }

    /// Posts the removals, the additions or both to the viewers in one area. Returns how many.
    #[inline(always)]
    fn tell_viewers(
        &mut self,
        math: impl LaneMath,
        world: &World,
        change: &Change,
        (map, area): (MapSlot, Rect),
        [removals, additions]: [bool; 2],
        inboxes: &mut Inboxes,
    ) -> usize {
        let [was, is] =
            [change.was, change.is].map(|side| side.filter(|&(on, _)| on == map).map(|(_, probe)| probe));
        self.spans.clear();
        self.viewers.spans(map, area, &mut self.spans);
        let mut met = 0;
        for &span in &self.spans {
            for block in self.viewers.arena.of(span) {
                let listed = if let Some(probe) = &was { math.admitted(block, probe) } else { 0 };
                let to_list = if let Some(probe) = &is { math.admitted(block, probe) } else { 0 };
                let remove = if removals { listed & !to_list } else { 0 };
                let add = if !additions {
                    0
                } else if change.rewrite {
                    to_list
                } else {
                    to_list & !listed
                };
                for lane in bits((remove | add).into()) {
                    met += 1;
                    let (viewer, reach) =
                        (block.get(lane as usize % 8).slot(), block.get(lane as usize % 8).bound);
                    if self.renewing.contains(viewer) {
                        continue;
                    }
                    let (tick, count) = self.patch_counts.entry(viewer);
                    (*count, *tick) = (
                        if *tick == world.tick as u8 { count.saturating_add(1) } else { 1 },
                        world.tick as u8,
                    );
                    if *count > MOST_PATCHES {
                        self.renewing.insert(viewer);
                        continue;
                    }
                    let (was_listed, lane) = (
                        listed >> lane & 1 == 1,
                        change
                            .lane
                            .filter(|_| add >> lane & 1 == 1)
                            .map(|lane| Lane { bound: lane.bound + reach, ..lane }),
                    );
                    inboxes.of(viewer).patches.push(Patch {
                        owner: viewer,
                        other: change.subject,
                        was_listed,
                        lane,
                    });
                }
            }
        }
        met
    }

    #[inline(always)]
    fn check_crowding(&mut self, math: impl LaneMath, world: &World) -> Result<()> {
        let mut candidates = 0;
        for (map, probe) in self.renewing.iter().filter_map(|viewer| viewer_probe(world, viewer)) {
            self.spans.clear();
            self.subjects.spans(map, probe.area(), &mut self.spans);
            for &span in &self.spans {
                candidates += math.count_admitted(self.subjects.arena.of(span), &probe);
            }
            world.config.pair_limit().check_candidates(candidates)?;
        }
        Ok(())
    }
}

/// One subject, as viewers listed it and as they should now.
struct Change {
    subject: Slot,
    was: Option<(MapSlot, Probe)>,
    is: Option<(MapSlot, Probe)>,
    lane: Option<Lane>,
    /// Even a viewer that keeps it needs the new lane.
    rewrite: bool,
}
