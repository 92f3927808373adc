//! The heartbeat's part: from the marks in the cells to `spotted` and `lost`.

use super::Sight;
use super::cell::GroupId;
use super::groups::Regrouped;
use crate::error::Result;
use crate::geometry::Point;
use crate::ids::MapSlot;
use crate::lanes::{Lane, LaneMath, Patch, Probe, with_kernel};
use crate::store::{BATCH, SlotSet, prefetch, recycle};
use crate::world::World;

/// With more edits than this in one tick, rebuilding the intruders' lists beats patching them.
const MOST_EDITS_PATCHED: u16 = 32;

impl Sight {
    /// Scans the lists as they stand. By the slack, their marks hold without waiting for the
    /// manager; a list that changes after all is scanned again.
    pub fn scan_ahead(&mut self, world: &World) {
        self.lists.scan(self.kernel, true, &world.positions, &mut self.hits);
        self.scanned_ahead = true;
    }

    /// Call once the manager has checked this tick's snapshot.
    pub fn confirm(&mut self, world: &World, changed_cells: &mut SlotSet) -> Result<()> {
        log::trace!("tick {}: confirming", world.tick);
        recycle(&mut self.rule.events);
        self.renew_crowded_edits(world, changed_cells);
        self.patch_regrouped(world);
        with_kernel!(self.kernel, math => self.lists.apply(math, &mut self.patches, &self.renewing));
        self.read_marks(changed_cells);
        with_kernel!(self.kernel, math => self.renew(math, world))?;
        self.renewing.clear();
        self.groups.end_tick();
        for &(monster, subject) in
            world.directives.nudged.keys().filter(|&&(_, subject)| self.quarry.contains(subject))
        {
            self.lists.poke(self.kernel, subject, monster);
        }

        self.lists.drop_outdated(&mut self.hits);
        self.lists.scan(
            self.kernel,
            !std::mem::take(&mut self.scanned_ahead),
            &world.positions,
            &mut self.hits,
        );
        self.rule.begin_tick(world);
        self.lists.settle(
            &mut self.hits,
            |slot| world.prefetch(slot),
            |subject, monster, was_live| self.rule.judge(world, (monster, subject), was_live),
        );
        self.lists.sweep();
        world.config.pair_limit().check_live(self.rule.live)?;
        self.rule.events.sort_unstable();
        Ok(())
    }

    fn renew_crowded_edits(&mut self, world: &World, changed_cells: &mut SlotSet) {
        for group in self
            .groups
            .edited
            .iter()
            .map(|id| self.groups.get(id))
            .filter(|group| group.edits > MOST_EDITS_PATCHED)
        {
            for slot in group.cell.lock().intruders.iter().map(|intruder| intruder.slot()) {
                if self.quarry.contains(slot) && !self.renewing.contains(slot) {
                    self.renewing.insert(slot);
                    self.groups
                        .around(world.body(slot).map, world.anchor(slot), |id| changed_cells.insert(id));
                }
            }
        }
    }

    /// Tells the intruders of each regrouped monster's old and new cell about it.
    fn patch_regrouped(&mut self, world: &World) {
        let mut patches = std::mem::take(&mut self.patches);
        for batch in self.groups.regrouped.chunks(BATCH / 2) {
            let mut homes = [None; BATCH / 2];
            for (home, was) in homes.iter_mut().zip(batch) {
                *home = self.groups.find(was.lane.slot());
                for id in [was.group, home.map_or(0, |(id, _)| id)].into_iter().filter(|&id| id != 0) {
                    prefetch(&*self.groups.get(id).cell);
                }
            }
            for (&was, home) in batch.iter().zip(homes) {
                self.patch_monster(world, was, home, &mut patches);
            }
        }
        self.patches = patches;
    }

    #[inline]
    fn patch_monster(
        &self,
        world: &World,
        was: Regrouped,
        home: Option<(GroupId, Lane)>,
        patches: &mut Vec<Patch>,
    ) {
        let monster = was.lane.slot();
        let listing = |(id, lane): (GroupId, Lane)| {
            let map = self.groups.get(id).area.map;
            (map, Probe::from_listed(lane, world.map(map).tuning.slack))
        };
        let (old, new) = ((was.group != 0).then(|| listing((was.group, was.lane))), home.map(listing));
        let rewrite = world.rejudged.contains(monster)
            || home.is_some_and(|(_, lane)| lane.moves() != was.lane.moves());
        let new_group = home.map_or(0, |(id, _)| id);
        for id in [was.group, if new_group == was.group { 0 } else { new_group }] {
            if id == 0 || self.groups.get(id).edits > MOST_EDITS_PATCHED {
                continue;
            }
            let cell = self.groups.get(id).cell.lock();
            cell.intruders.iter().for_each(|intruder| prefetch(world.body(intruder.slot())));
            for intruder in &cell.intruders {
                let (owner, body) = (intruder.slot(), world.body(intruder.slot()));
                let admits = |side: Option<(MapSlot, Probe)>| {
                    side.is_some_and(|(map, probe)| (map == body.map) & probe.admits(owner_lane(body.anchor)))
                };
                let (listed, to_list) = (admits(old), admits(new));
                // A mark made stale in this tick still leads to a list that holds the monster.
                let removes = (id == was.group) & listed & !to_list;
                let writes = (id == new_group) & !intruder.is_stale() & to_list & (rewrite | !listed);
                if removes | writes && self.quarry.contains(owner) && !self.renewing.contains(owner) {
                    let lane = home.filter(|_| writes).map(|(_, lane)| lane);
                    patches.push(Patch { owner, other: monster, was_listed: listed, lane });
                }
            }
        }
    }

    fn read_marks(&mut self, changed_cells: &SlotSet) {
        recycle(&mut self.marks_read);
        changed_cells.in_batches(|batch| {
            batch.iter().for_each(|&id| prefetch(self.groups.get(id)));
            batch.iter().for_each(|&id| prefetch(&*self.groups.get(id).cell));
            for &id in batch {
                for intruder in &self.groups.get(id).cell.lock().intruders {
                    if self.renewing.contains(intruder.slot()) & !intruder.is_stale() {
                        self.marks_read.push((intruder.slot(), id));
                    }
                }
            }
        });
        self.marks_read.sort_unstable_by_key(|&(slot, _)| slot);
    }

    #[inline(always)]
    fn renew(&mut self, math: impl LaneMath, world: &World) -> Result<()> {
        let limit = world.config.pair_limit();
        let probe = |slot| Probe::from_owner(world.anchor(slot), world.map_of(slot).tuning.slack);
        let members: usize =
            self.marks_read.iter().map(|&(_, id)| self.groups.get(id).members.len as usize).sum();
        if limit.check_candidates(members).is_err() {
            let mut admitted = 0;
            for &(slot, id) in &self.marks_read {
                admitted += math.count_admitted(self.groups.blocks(id), &probe(slot));
                limit.check_candidates(admitted)?;
            }
        }

        let mut next = 0;
        for owner in self.renewing.iter() {
            let probe = probe(owner);
            while let Some(&(_, id)) = self.marks_read.get(next).filter(|&&(slot, _)| slot == owner) {
                self.marks_read.get(next + 16).inspect(|&&(later, _)| self.lists.prefetch_header(later));
                if let Some(&(later, group)) = self.marks_read.get(next + 8) {
                    self.groups.prefetch_members(group);
                    self.lists.prefetch(later);
                }
                math.sift(self.groups.blocks(id), &probe, &mut self.renewal.candidates);
                next += 1;
            }
            self.lists.renew(math, owner, &mut self.renewal, world.bodies.len());
        }
        limit.check_candidates(self.lists.lanes())
    }
}

/// Quarry has no reach of its own.
#[inline(always)]
fn owner_lane(anchor: Point) -> Lane {
    Lane::indexed(0, anchor, 0.0, false)
}
