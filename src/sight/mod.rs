//! Whom each monster has spotted.
//!
//! Invariant: when a monster confirms in tick t, its cell holds every player that could be within
//! its radius in tick t. Marks are a superset and confirmation is exact, so grouping and piece size
//! change the cost and nothing else.
//!
//! A tick has three steps. The heartbeat [regroups](Sight::regroup) the monsters that changed. The
//! manager marks intruders ([`MapManager`]). The heartbeat [confirms](Sight::confirm): it reads the
//! changed cells under their locks into one watchlist per intruder, a cache of the members it has
//! to be tried against, and the monsters judge the lanes in doubt.

mod audit;
mod cell;
mod confirm;
mod groups;
mod pieces;
mod roster;
mod rule;

use cell::GroupId;
use groups::Groups;
pub(crate) use pieces::{MapManager, PositionCheck};
pub(crate) use rule::{SightRule, in_cone, keen_radius};

use crate::event::EntityKind;
use crate::geometry::{PAD, Point, Rect};
use crate::ids::{MapSlot, Slot};
use crate::lanes::{Hits, Kernel, Patch, Renewal, Watchlists};
use crate::store::SlotSet;
use crate::world::{Pair, Placement, World};

pub(crate) struct Sight {
    kernel: Kernel,
    /// Some map has had a monster.
    in_use: bool,
    groups: Groups,
    /// Those whom a monster of their map may watch for.
    quarry: SlotSet,
    lists: Watchlists,
    /// Quarry whose list is rebuilt from the marks in this tick.
    renewing: SlotSet,
    /// Their marks, as read from the cells.
    marks_read: Vec<(Slot, GroupId)>,
    patches: Vec<Patch>,
    /// The lists have been scanned in this tick, before the marks came.
    scanned_ahead: bool,
    hits: Hits,
    renewal: Renewal,
    pub rule: SightRule,
}

fn is_quarry(entity: &Placement) -> bool {
    match entity.profile.kind {
        EntityKind::Player => entity.tuning.has_sight,
        EntityKind::Monster => entity.tuning.hunted >> entity.profile.faction & 1 == 1,
        EntityKind::Object => false,
    }
}

impl Sight {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            in_use: false,
            groups: Groups::default(),
            quarry: SlotSet::default(),
            lists: Watchlists::default(),
            renewing: SlotSet::default(),
            marks_read: Vec::new(),
            patches: Vec::new(),
            scanned_ahead: false,
            hits: Hits::default(),
            renewal: Renewal::default(),
            rule: SightRule::default(),
        }
    }

    /// Brings the groups and their cells up to date, and writes down what the manager must check.
    pub fn regroup(&mut self, world: &World, check: &mut PositionCheck) {
        check.tick = world.tick;
        check.changed_cells.clear();
        self.lists.tested = 0;
        self.lists.wake(world.moved.words());
        self.in_use =
            self.in_use || world.changed_maps.iter().any(|map| world.maps[map as usize].tuning.has_sight);
        if !self.in_use {
            return;
        }
        world.reindexed.in_batches(|batch| {
            self.groups.load(world, batch);
            for &slot in batch {
                let now = world.now(slot);
                if world.profile(slot).kind == EntityKind::Monster {
                    self.groups.regroup(slot, now, check);
                }
                let watched = now.as_ref().is_some_and(is_quarry);
                if watched || self.quarry.contains(slot) {
                    self.quarry.set(slot, watched);
                    self.renewing.insert(slot);
                    check.movers.push((slot, watched));
                }
            }
        });
        self.groups.reshape(world, check);
    }

    pub fn is_spotted(&self, (monster, subject): Pair) -> bool {
        self.lists.is_live(subject, monster)
    }

    /// Visits the monsters within `radius` of a point, and perhaps some more.
    pub fn monsters_near(
        &self,
        world: &World,
        map: MapSlot,
        point: Point,
        radius: f32,
        visit: impl FnMut(Slot),
    ) {
        self.groups.monsters_in(
            map,
            Rect::around(point, (radius + world.map(map).tuning.slack) * PAD),
            visit,
        );
    }

    pub fn group_count(&self) -> usize {
        self.groups.count()
    }

    /// How many lanes the latest tick scanned.
    pub fn tested(&self) -> u64 {
        self.lists.tested
    }
}
