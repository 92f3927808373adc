//! Going through the viewers of one shard, and writing their batches.

use super::decide::Decision;
use super::updates::Courier;
use super::{Desk, MapView};
use crate::event::{Reason, ViewChange};
use crate::ids::{MapSlot, Row};
use crate::rules::{Viewer, view_limit};
use crate::snapshot::{Outbox, Traveller};
use crate::state::{Entities, Lookup, Map, SHARDS, Shard, World};
use crate::store::{bits, recycle};

/// How far ahead a loop starts loading.
const AHEAD: usize = 12;

fn viewer_of(pair: u64) -> Row {
    (pair >> 32) as Row
}

/// In a loop of its own, the searches overlap; and what the rule reads is loaded meanwhile.
#[inline(always)]
fn look_up(asked: &[u64], known: &Shard, entities: &Entities, lookups: &mut Vec<Lookup>) {
    asked.iter().take(2 * AHEAD).for_each(|&pair| known.prefetch_head(viewer_of(pair)));
    lookups.clear();
    lookups.extend(asked.iter().enumerate().map(|(index, &pair)| {
        asked.get(index + 2 * AHEAD).inspect(|&&later| known.prefetch_head(viewer_of(later)));
        if let Some(&[before, later]) = asked.get(index + AHEAD - 1..index + AHEAD + 1)
            && viewer_of(before) != viewer_of(later)
        {
            known.get(viewer_of(later)).prefetch();
        }
        [viewer_of(pair), pair as Row].into_iter().for_each(|row| entities.prefetch(row));
        known.get(viewer_of(pair)).find(pair as Row)
    }));
}

impl MapView {
    /// `order` is the place of the shard's batches in the tick.
    pub fn judge(&self, world: &World, slot: MapSlot, shard: usize, order: usize, desk: &mut Desk) {
        let (map, docket) = (world.map(slot), &mut *self.dockets[shard].lock());
        let (entities, known) = (&map.entities, &mut *map.known.shard(shard));
        let (shed_to, start) = (map.overloaded.then_some(map.def.shed_to), desk.outbox.mark());
        let courier = world.config.updates.then(|| Courier::new(map, world.tick));
        docket.asked.sort_unstable();
        docket.asked.dedup();
        look_up(&docket.asked, known, entities, &mut desk.lookups);
        let mut next = 0;
        for index in (shard as u32..entities.rows().div_ceil(64)).step_by(SHARDS) {
            let on_page =
                docket.asked[next..].iter().map(|&pair| viewer_of(pair)).take_while(|row| row / 64 == index);
            let (surveyed, listening) = (self.surveyed.word(index), self.listening.word(index));
            let judged = on_page.fold(surveyed, |judged, row| judged | 1 << (row % 64));
            bits(listening).for_each(|bit| known.get(index * 64 + bit).prefetch());
            for bit in bits(judged | listening) {
                let row = index * 64 + bit;
                let (view, decision) = (known.entry(row), &mut desk.decision);
                if judged >> bit & 1 == 0 {
                    let owes =
                        courier.as_ref().is_some_and(|it| it.deliver(row, view, &[], &mut desk.outbox));
                    docket.owed.extend(owes.then_some(row));
                    continue;
                }
                let first = next;
                next += docket.asked[next..].iter().take_while(|&&pair| viewer_of(pair) == row).count();
                let viewer = Viewer::new(world, slot, map, row, &mut desk.forced);
                let limit =
                    view_limit(&map.def, viewer.appearance).map_or(usize::MAX, |limit| limit as usize);
                let is_reviewed = surveyed >> bit & 1 == 0 && entities.is_here(row);
                if is_reviewed {
                    decision.review(&viewer, view, &desk.lookups[first..next]);
                }
                if !is_reviewed || decision.count(view) > limit {
                    decision.survey(&viewer, view, shed_to, (slot, self), &mut desk.forest);
                }
                if let Some(courier) = courier.as_ref().filter(|_| listening >> bit & 1 == 1) {
                    docket.owed.extend(
                        courier.deliver(row, view, &decision.changes, &mut desk.outbox).then_some(row),
                    );
                }
                view.toggle(&decision.changes, &mut desk.spare);
                docket.full.extend((view.entries().len() >= limit).then_some(row));
                known.pairs = known.pairs + decision.changes.len() as u64 - 2 * decision.ends as u64;
                post(world, map, row, decision, &mut desk.outbox);
            }
        }
        desk.outbox.close_part(order, slot, start);
        recycle(&mut docket.asked);
        recycle(&mut desk.lookups);
    }
}

#[inline(always)]
fn post(
    world: &World,
    map @ Map { entities, .. }: &Map,
    viewer: Row,
    decision: &Decision,
    outbox: &mut Outbox,
) {
    if decision.changes.is_empty() {
        return;
    }
    let (start, viewer_ref) = (outbox.changes.len(), entities.entity_ref(viewer, world.engine));
    let bounds = [start, start + decision.ends, start + decision.changes.len()];
    outbox.changes.resize(bounds[2], ViewChange { subject: viewer_ref, reason: Reason::View });
    // Whether a change ends or begins is a toss of a coin, so there is no branch on it.
    let mut next = [bounds[1], start];
    for (&Lookup { subject, is_known, .. }, &reason) in decision.changes.iter().zip(&decision.reasons) {
        let reason = if entities.body(subject).is_new { Reason::Spawn } else { reason };
        outbox.changes[next[usize::from(is_known)]] =
            ViewChange { subject: entities.entity_ref(subject, world.engine), reason };
        next[usize::from(is_known)] += 1;
    }
    if !map.families.is_empty() {
        super::family::put_in_order(map, &decision.changes, &mut outbox.changes[start..]);
    }
    let (batch, body) = ((viewer_ref, bounds.map(|at| at as u32)), entities.body(viewer));
    if world.has_travellers() && world.is_travelling(body.slot) {
        outbox.travellers.push(Traveller { serial: body.serial, batch });
    } else {
        outbox.batches.push(batch);
    }
    if world.config.pair_queries {
        outbox
            .pairs
            .extend(decision.changes.iter().map(|change| ((viewer, change.subject), !change.is_known)));
    }
}
