//! View by distance. No pair is stored: a sweep finds those that cross the view distance.
//!
//! Each map is cut into horizontal strips, one set for viewers and one for subjects. A strip keeps
//! its entities in order of x, the moving apart from the still, and the moving with their previous
//! position too. Only strips in which something moves are looked at.
//!
//! An entity that jumps or is altered is listed twice for that tick: as a *ghost* that vanishes from
//! its old place, and as an *arrival* at its new one. So every pair near either place is found.

mod join;
mod kernel;
mod list;
mod sweep;

pub(super) use sweep::{Finds, Sweep};

use super::rule::{reach_as_subject, reach_as_viewer};
use crate::geometry::floor;
use crate::ids::{MapSlot, Slot};
use crate::store::{SlotSet, grown, recycle, recycle_unless_huge, side_for};
use crate::world::{Placement, ViewMode, World};
use list::{AWAY, Entry, List, SPENT};

/// Viewers' strips are set off by half a height, so at this height each meets two strips of
/// subjects, with an eighth of the reach to spare for a tick's steps.
const HEIGHT_PER_REACH: f32 = 2.25;
/// A longer step, in strip heights, is a jump.
const LONGEST_STRIDE: f32 = 0.25;
/// Bounds the strips of a vast map with a tiny view distance.
const MOST_ROWS: f32 = 16_384.0;
/// Keeps strips taller than the rounding of their coordinates.
const LEAST_HEIGHT_PER_Y: f32 = 1e-6;

type StripId = u32;

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Viewer,
    Subject,
}

impl Role {
    const BOTH: [Self; 2] = [Self::Viewer, Self::Subject];

    fn reach(self, entity: &Placement) -> Option<f32> {
        if self == Self::Viewer { reach_as_viewer(entity) } else { reach_as_subject(entity) }
    }
}

/// One way of cutting a map into strips. What reaches far goes to taller ones.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cut {
    map: MapSlot,
    role: Role,
    height: f32,
}

impl Cut {
    fn of(entity: &Placement, role: Role, reach: f32) -> Self {
        let def = &entity.map.def;
        let usual = if def.view == ViewMode::Radius { def.view_radius } else { def.zone_size };
        let height = |reach: f32| HEIGHT_PER_REACH * (reach + def.view_margin);
        let base =
            height(usual).max(def.size[1] / MOST_ROWS).max((def.origin[1].abs() + 1.0) * LEAST_HEIGHT_PER_Y);
        Self { map: entity.map_slot, role, height: side_for(base, height(reach)) }
    }

    fn offset(&self) -> f64 {
        if self.role == Role::Viewer { 0.5 } else { 0.0 }
    }

    fn row(&self, y: f64) -> i32 {
        floor(y / f64::from(self.height) + self.offset())
    }

    /// Bounds on the y of everything in a row, rounded outward.
    fn edges(&self, row: i32) -> [f32; 2] {
        let edge = |row: i32| ((f64::from(row) - self.offset()) * f64::from(self.height)) as f32;
        [edge(row).next_down(), edge(row + 1).next_up()]
    }
}

struct Layer {
    cut: Cut,
    /// In order of row.
    rows: Vec<(i32, StripId)>,
}

#[derive(Default)]
struct Strip {
    cut: Cut,
    row: i32,
    edges: [f32; 2],
    /// The shortest and longest reach it has held.
    reaches: [f32; 2],
    /// The longest step in it in this tick.
    stride: f32,
    still: List<false>,
    moving: List<true>,
}

#[derive(Default)]
pub(super) struct Strips {
    /// Some map has had view by distance.
    in_use: bool,
    all: Vec<Strip>,
    free: Vec<StripId>,
    /// By map.
    layers: Vec<Vec<Layer>>,
    /// Strips with something in their moving list.
    active: SlotSet,
    /// Strips that gained or lost an entry in this tick.
    touched: SlotSet,
    /// Entities that are listed afresh in this tick.
    relisted: SlotSet,
    /// Those, and entities that set off or come to rest.
    refiled: SlotSet,
    /// Taken out of a strip in this tick, with where they are now.
    departed: Vec<(StripId, Entry)>,
    /// For the moving lists.
    incoming: Vec<(StripId, Entry)>,
    scratch: Vec<Entry>,
}

impl Strips {
    /// Brings every strip up to this tick's positions.
    pub fn update(&mut self, world: &World, altered: &SlotSet) {
        self.in_use = self.in_use
            || world.changed_maps.iter().any(|map| world.maps[map as usize].tuning.has_distance_view);
        if !self.in_use {
            return;
        }
        self.refile_changed(world, altered);
        self.advance_moving(world);
        for index in 0..self.departed.len() {
            self.reroute(world, self.departed[index]);
        }
        recycle(&mut self.departed);

        self.incoming.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.order(&b.1)));
        for entries in self.incoming.chunk_by(|a, b| a.0 == b.0) {
            let id = entries[0].0;
            self.all[id as usize].moving.absorb(entries.iter().map(|&(_, entry)| entry));
            self.active.insert(id);
            self.touched.insert(id);
        }
        recycle_unless_huge(&mut self.incoming);
    }

    fn refile_changed(&mut self, world: &World, altered: &SlotSet) {
        self.refiled.clear();
        self.relisted.clear();
        world.reindexed.in_batches(|batch| {
            batch.iter().for_each(|&slot| world.prefetch(slot));
            for &slot in batch {
                let map = world.map_of(slot);
                if altered.contains(slot)
                    || map.tuning.has_distance_view != map.tuning_before.has_distance_view
                {
                    self.relisted.insert(slot);
                }
                if self.relisted.contains(slot) || world.sets_off_or_rests(slot) {
                    self.refile(world, slot);
                }
            }
        });
    }

    fn refile(&mut self, world: &World, slot: Slot) {
        self.refiled.insert(slot);
        let stood = world.before(slot).filter(|was| !was.roams);
        let arrives = world.now(slot).filter(|_| self.relisted.contains(slot));
        for role in Role::BOTH {
            if let Some(was) = stood
                && let Some(reach) = role.reach(&was)
            {
                let id = self.strip_at(Cut::of(&was, role, reach), was.anchor[1]);
                let entry = self.all[id as usize].still.remove(slot, was.anchor[0]);
                self.departed.push((id, Entry { at: world.position(slot), ..entry }));
            }
            if let Some(now) = arrives
                && let Some(reach) = role.reach(&now)
            {
                let arrival = Entry { who: slot, reach, was: [now.anchor[0], AWAY], at: now.anchor };
                self.send(Cut::of(&now, role, reach), arrival, now.roams);
            }
        }
    }

    fn advance_moving(&mut self, world: &World) {
        let any_refiled = !self.refiled.is_empty();
        for id in self.active.iter() {
            let strip = &mut self.all[id as usize];
            let ([low, high], most) = (strip.edges, LONGEST_STRIDE * strip.cut.height);
            let mut longest = 0.0;
            strip.moving.advance(
                &world.positions,
                #[inline(always)]
                |entry| {
                    let (y, stride) = (entry.at[1], entry.stride());
                    let stays = (low <= y)
                        & (y <= high)
                        & (stride <= most)
                        & !(any_refiled && self.refiled.contains(entry.who));
                    if stays {
                        longest = if stride > longest { stride } else { longest };
                    } else {
                        self.departed.push((id, entry));
                    }
                    stays
                },
            );
            strip.stride = longest;
            strip.moving.sort(&mut self.scratch);
        }
    }

    fn reroute(&mut self, world: &World, (from, entry): (StripId, Entry)) {
        let (cut, slot) = (self.all[from as usize].cut, entry.slot());
        self.touched.insert(from);
        let (relisted, roams) = (self.relisted.contains(slot), world.roams(slot));
        if !relisted && entry.stride() <= LONGEST_STRIDE * cut.height {
            let strip = self.send(cut, entry, roams);
            strip.stride = strip.stride.max(entry.stride());
            return;
        }
        self.incoming.push((from, Entry { who: slot | SPENT, at: [entry.was[0], AWAY], ..entry }));
        if !relisted {
            self.send(cut, Entry { was: [entry.at[0], AWAY], ..entry }, roams);
        }
    }

    /// Lists an entry as moving; for this tick only, unless it `roams`.
    fn send(&mut self, cut: Cut, entry: Entry, roams: bool) -> &mut Strip {
        let id = self.strip_at(cut, entry.at[1]);
        self.incoming.push((id, Entry { who: entry.who | if roams { 0 } else { SPENT }, ..entry }));
        let strip = &mut self.all[id as usize];
        strip.reaches = [strip.reaches[0].min(entry.reach), strip.reaches[1].max(entry.reach)];
        strip
    }

    /// The strip for a y, which is made if need be.
    fn strip_at(&mut self, cut: Cut, y: f32) -> StripId {
        let layers = grown(&mut self.layers, cut.map.into());
        let layer = layers.iter().position(|layer| layer.cut == cut).unwrap_or_else(|| {
            layers.push(Layer { cut, rows: Vec::new() });
            layers.len() - 1
        });
        let (rows, row) = (&mut layers[layer].rows, cut.row(y.into()));
        let place = match rows.binary_search_by_key(&row, |&(row, _)| row) {
            Ok(found) => return rows[found].1,
            Err(place) => place,
        };
        let id = self.free.pop().unwrap_or(self.all.len() as StripId);
        let strip = grown(&mut self.all, id as usize);
        (strip.cut, strip.row, strip.edges, strip.reaches) = (cut, row, cut.edges(row), [f32::INFINITY, 0.0]);
        rows.insert(place, (row, id));
        id
    }

    /// After the sweep: ghosts vanish, those that stand join the still, and empty strips are freed.
    pub fn end_tick(&mut self) {
        for id in self.touched.iter() {
            let strip = &mut self.all[id as usize];
            strip.moving.drain_spent(|entry| self.scratch.extend((entry.at[1] != AWAY).then_some(entry)));
            self.scratch.sort_unstable_by(Entry::order);
            strip.still.absorb(self.scratch.drain(..));
            strip.still.tidy();
            strip.moving.tidy();
            if !strip.moving.is_empty() {
                continue;
            }
            self.active.remove(id);
            strip.stride = 0.0;
            if strip.still.is_empty() {
                self.layers[usize::from(strip.cut.map)].retain_mut(|layer| {
                    if layer.cut == strip.cut {
                        layer.rows.remove(layer.rows.partition_point(|&(row, _)| row < strip.row));
                    }
                    !layer.rows.is_empty()
                });
                self.free.push(id);
            }
        }
        self.touched.clear();
        self.scratch.shrink_to(1 << 14);
    }
}
