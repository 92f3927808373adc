//! View: what each client is to know, under its limits.

use std::collections::{BTreeMap, BTreeSet};

use super::client::{Claim, Client, Rank, are_teammates};
use super::{Actor, Event, Scene, Two};
use crate::each::Each;
use crate::event::{EntityKind, Reason};
use crate::ids::{EntityId, Row};
use crate::settings::ViewMode;
use crate::state::Map;

/// The column and row of the zone of someone at `at`, given the zone it had on this map.
pub(super) fn zone(Map { def, .. }: &Map, at: [f32; 2], had: Option<[f64; 2]>) -> [f64; 2] {
    let side = f64::from(def.zone_size);
    let margin = f64::from(def.view_margin.unwrap_or(def.zone_size / 10.0));
    let origin = def.origin.each(f64::from);
    let at = at.each(f64::from);
    let keeps = |zone: &[f64; 2]| {
        (0..2).all(|axis| {
            origin[axis] + zone[axis] * side - margin <= at[axis]
                && at[axis] < origin[axis] + (zone[axis] + 1.0) * side + margin
        })
    };
    let last = def.size.each(|size| (f64::from(size) / side).ceil() - 1.0);
    had.filter(keeps)
        .unwrap_or([0, 1].each(|axis| ((at[axis] - origin[axis]) / side).floor().min(last[axis])))
}

/// For each pair that a wall hides: in how many more ticks it is still known.
pub(super) type Lingering = BTreeMap<Two, f64>;

/// What one client is to know.
pub(super) struct Outcome<'a> {
    viewer: EntityId,
    is_resent: bool,
    seen: BTreeMap<Row, (&'a Actor<'a>, Claim)>,
    /// Those that it must not know, and why.
    unseen: Vec<(EntityId, Reason)>,
    lingering: Vec<(EntityId, f64)>,
}

impl Outcome<'_> {
    /// Takes these out, and with them every child whose parent is not left.
    fn cut(&mut self, crowded: &[Row]) {
        let mut cut = Vec::from_iter(crowded.iter().filter_map(|row| self.seen.remove(row)));
        let is_orphan = |seen: &BTreeMap<_, _>, claim| matches!(claim, Claim::ChildOf(parent, _) if !seen.contains_key(&parent));
        loop {
            let orphans = Vec::from_iter(
                self.seen.iter().filter(|(_, it)| is_orphan(&self.seen, it.1)).map(|(&row, _)| row),
            );
            if orphans.is_empty() {
                break;
            }
            cut.extend(orphans.iter().filter_map(|row| self.seen.remove(row)));
        }
        let reason = |claim| if is_orphan(&self.seen, claim) { Reason::Parent } else { Reason::Crowd };
        self.unseen.extend(cut.into_iter().map(|(subject, claim)| (subject.id, reason(claim))));
    }

    /// Those that take a place, the first first. A child comes after each ancestor that needs a place too.
    fn ranked(&self, rank: impl Fn(&Actor) -> Rank) -> Vec<Row> {
        let takes_place = |row: &Row| matches!(self.seen[row].1, Claim::Place | Claim::ChildOf(_, false));
        let parent =
            |row: &Row| if let Claim::ChildOf(parent, _) = self.seen[row].1 { Some(parent) } else { None };
        let mut rows = Vec::from_iter(self.seen.keys().copied().filter(takes_place));
        rows.sort_by_cached_key(|&row| {
            let line = std::iter::successors(Some(row), parent);
            (
                line.clone().filter(takes_place).map(|row| rank(self.seen[&row].0)).max(),
                line.count(),
                rank(self.seen[&row].0),
            )
        });
        rows
    }

    /// Leaves so many of those that are new to the client. A child comes after a parent that is new too.
    fn ration(
        &mut self,
        map: &Map,
        most: usize,
        is_new: impl Fn(&Actor) -> bool,
        rank: impl Fn(&Actor) -> Rank,
    ) {
        let is_new = |row: &Row| self.seen.get(row).is_some_and(|it| is_new(it.0));
        let mut rows = Vec::from_iter(self.seen.keys().copied().filter(is_new));
        rows.sort_by_cached_key(|&row| {
            let line = std::iter::successors(Some(row), |&row| map.families.parent_of(row).filter(is_new));
            (line.clone().map(|row| rank(self.seen[&row].0)).max(), line.count(), rank(self.seen[&row].0))
        });
        let waiting = rows.iter().skip(most).filter_map(|row| self.seen.remove(row));
        self.unseen.extend(waiting.map(|(subject, _)| (subject.id, Reason::Crowd)));
    }

    pub fn apply(self, visible: &mut BTreeSet<Two>, lingering: &mut Lingering, events: &mut Vec<Event>) {
        for (two, reason) in self.unseen.into_iter().map(|(subject, reason)| ((self.viewer, subject), reason))
        {
            if visible.remove(&two) && !self.is_resent {
                events.push((two, "disappear", Some(reason)));
            }
        }
        for (subject, _) in self.seen.into_values() {
            let two = (self.viewer, subject.id);
            let reason = match subject.record.age {
                _ if self.is_resent => Reason::Resend,
                0 => Reason::Spawn,
                _ => Reason::View,
            };
            if visible.insert(two) || self.is_resent {
                events.push((two, "appear", Some(reason)));
            }
        }
        for (subject, ticks_left) in self.lingering {
            if visible.contains(&(self.viewer, subject)) {
                lingering.insert((self.viewer, subject), ticks_left);
            }
        }
    }
}

pub(super) fn outcomes<'a>(
    scene: &'a Scene,
    visible: &BTreeSet<Two>,
    lingering: &Lingering,
) -> Vec<Outcome<'a>> {
    let map @ Map { def, .. } = scene.map;
    let actors = &scene.actors;
    let by_row = BTreeMap::from_iter(actors.iter().map(|actor| (actor.row, actor)));
    let players = actors.iter().filter(|actor| actor.kind == EntityKind::Player).count() as u32;
    let usual_limit = if players > 20_000 { 20_000_000 / players } else { 1000 };
    let or_endless = |limit: u32| if limit == 0 { usize::MAX } else { limit as usize };
    let outcome = |viewer: &'a Actor| {
        let is_resent = map.directives.resent.contains(viewer.row);
        let mut outcome = Outcome {
            viewer: viewer.id,
            is_resent,
            seen: BTreeMap::new(),
            unseen: Vec::new(),
            lingering: Vec::new(),
        };
        let from_viewer = visible.range((viewer.id, EntityId { slot: 0, version: 0, engine: 0 })..);
        let known: Vec<EntityId> =
            from_viewer.take_while(|two| two.0 == viewer.id).map(|two| two.1).collect();
        let knows = |subject: &Actor| known.binary_search(&subject.id).is_ok();
        let team = Vec::from_iter(actors.iter().filter(|it| it.id == viewer.id || are_teammates(viewer, it)));
        if def.view == ViewMode::Off {
            return outcome;
        }
        let client = Client { scene, by_row: &by_row, viewer, team: &team };
        for subject in actors {
            let mut verdict = client.sees(subject, knows(subject));
            let ticks_left =
                lingering.get(&(viewer.id, subject.id)).copied().unwrap_or(scene.ticks(def.view_linger));
            if verdict == Err(Reason::Wall) && knows(subject) && !is_resent && ticks_left > 0.0 {
                outcome.lingering.push((subject.id, ticks_left - 1.0));
                verdict = Ok(client.usual_claim(subject));
            }
            match verdict {
                Ok(claim) => {
                    outcome.seen.insert(subject.row, (subject, claim));
                }
                Err(reason) if knows(subject) => outcome.unseen.push((subject.id, reason)),
                Err(_) => {}
            }
        }
        let rank = |subject: &Actor, is_known: bool| client.rank(subject, is_known);
        outcome.cut(&[]);
        let limit = or_endless(viewer.settings.view_limit.or(def.view_limit).unwrap_or(usual_limit));
        if outcome.seen.len() > limit {
            outcome.cut(
                outcome.ranked(|subject| rank(subject, knows(subject))).get(limit..).unwrap_or_default(),
            );
        }
        if let Some(most) = viewer.settings.create_limit.or(def.create_limit) {
            outcome.ration(
                map,
                or_endless(most),
                |subject| is_resent || !knows(subject),
                |subject| rank(subject, false),
            );
        }
        outcome
    };
    scene.observers(true).map(outcome).collect()
}
