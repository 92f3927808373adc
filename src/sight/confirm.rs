//! The heartbeat's part: from the marks in the cells to `spotted` and `lost`.

use super::Sight;
use super::cell::GroupId;
use super::groups::Regrouped;
use crate::error::Result;
use crate::geometry::Point;
use crate::lanes::{Lane, LaneMath, Patch, Probe, with_kernel};
use crate::store::{SlotSet, prefetch, recycle};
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
            self.lists.poke(self.kernel, subject, monster, true);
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
        for (index, &Regrouped { group: old_group, lane: old_lane }) in
            self.groups.regrouped.iter().enumerate()
        {
            if let Some(later) = self.groups.regrouped.get(index + 8).filter(|later| later.group != 0) {
                prefetch(&*self.groups.get(later.group).cell);
            }
            let monster = old_lane.slot();
            let listing = |(id, lane): (GroupId, Lane)| {
                let group = self.groups.get(id);
                (group, lane, Probe::from_listed(lane, world.map(group.area.map).tuning.slack))
            };
            let old = (old_group != 0).then(|| listing((old_group, old_lane)));
            let new = self.groups.find(monster).map(listing);
            let rewrite = world.rejudged.contains(monster)
                || new.is_some_and(|(_, lane, _)| lane.moves() != old_lane.moves());
            for (is_new, side) in [(false, old), (true, new)] {
                let Some((group, lane, _)) = side.filter(|(group, ..)| group.edits <= MOST_EDITS_PATCHED)
                else {
                    continue;
                };
                // A mark made stale in this tick still leads to a list that holds the monster.
                for intruder in
                    group.cell.lock().intruders.iter().filter(|intruder| !(is_new && intruder.is_stale()))
                {
                    let owner = intruder.slot();
                    let body = world.body(owner);
                    let [listed, to_list] = [old, new].map(|side| {
                        side.is_some_and(|(group, _, probe)| {
                            group.area.map == body.map && probe.admits(owner_lane(body.anchor))
                        })
                    });
                    let outdated = if is_new { to_list && (rewrite || !listed) } else { listed && !to_list };
                    if outdated && self.quarry.contains(owner) && !self.renewing.contains(owner) {
                        self.patches.push(Patch {
                            owner,
                            other: monster,
                            was_listed: listed,
                            lane: is_new.then_some(lane),
                        });
                    }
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
        let probe = |slot| Probe::from_owner(world.anchor(slot), 0.0, world.map_of(slot).tuning.slack);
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
            self.lists.renew(math, owner, &mut self.renewal, world.bodies.len(), 0.0, |_| None);
        }
        limit.check_candidates(self.lists.lanes())
    }
}

/// Quarry has no reach of its own.
#[inline(always)]
fn owner_lane(anchor: Point) -> Lane {
    Lane::indexed(0, anchor, 0.0, false)
}
