//! View, pair by pair.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Actor, Event, Scene, Two};
use crate::event::{EntityKind, Reason};
use crate::ids::{EntityId, Row};
use crate::settings::ViewMode;
use crate::state::{Force, Map};

/// The column and row of the zone of someone at `at`, given the zone it had on this map.
pub(super) fn zone(Map { def, .. }: &Map, at: [f32; 2], had: Option<[f64; 2]>) -> [f64; 2] {
    let (side, margin) =
        (f64::from(def.zone_size), f64::from(def.view_margin.unwrap_or(def.zone_size / 10.0)));
    let (origin, at) = (def.origin.map(f64::from), at.map(f64::from));
    let keeps = |zone: &[f64; 2]| {
        (0..2).all(|axis| {
            origin[axis] + zone[axis] * side - margin <= at[axis]
                && at[axis] < origin[axis] + (zone[axis] + 1.0) * side + margin
        })
    };
    let last = def.size.map(|size| (f64::from(size) / side).ceil() - 1.0);
    had.filter(keeps).unwrap_or([0, 1].map(|axis| ((at[axis] - origin[axis]) / side).floor().min(last[axis])))
}

/// Lower is kept first.
type Rank = (bool, Reverse<u8>, u32, u64);

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Place,
    NoPlace,
    /// And whether it is one of the first eight, which take no place.
    ChildOf(Row, bool),
}

/// What one client is to know.
pub(super) struct Outcome<'a> {
    viewer: EntityId,
    /// The first first.
    seen: Vec<(&'a Actor<'a>, Claim)>,
    /// Those that it must not know, and why.
    unseen: Vec<(EntityId, Reason)>,
}

impl Outcome<'_> {
    /// Leaves so many of those that take a place, and then only the children of those that are left.
    fn keep(&mut self, places: u32) {
        let counted =
            self.seen.iter().filter(|(_, claim)| matches!(claim, Claim::Place | Claim::ChildOf(_, false)));
        let crowded: BTreeSet<Row> = counted.skip(places as usize).map(|(subject, _)| subject.row).collect();
        let left: BTreeSet<Row> =
            self.seen.iter().map(|(subject, _)| subject.row).filter(|row| !crowded.contains(row)).collect();
        self.seen.retain(|&(subject, claim)| {
            let is_orphan = matches!(claim, Claim::ChildOf(parent, _) if !left.contains(&parent));
            let reason = is_orphan
                .then_some(Reason::Parent)
                .or(crowded.contains(&subject.row).then_some(Reason::Crowd));
            self.unseen.extend(reason.map(|reason| (subject.id, reason)));
            reason.is_none()
        });
    }

    pub fn apply(self, visible: &mut BTreeSet<Two>, events: &mut Vec<Event>) {
        for (two, reason) in self.unseen.into_iter().map(|(subject, reason)| ((self.viewer, subject), reason))
        {
            events.extend(visible.remove(&two).then_some((two, "disappear", Some(reason))));
        }
        for (subject, _) in self.seen {
            let (two, reason) = (
                (self.viewer, subject.id),
                if subject.record.age == 0 { Reason::Spawn } else { Reason::View },
            );
            events.extend(visible.insert(two).then_some((two, "appear", Some(reason))));
        }
    }
}

pub(super) fn outcomes<'a>(scene: &'a Scene, visible: &BTreeSet<Two>) -> Vec<Outcome<'a>> {
    let players = scene.actors.iter().filter(|actor| actor.kind == EntityKind::Player).count() as u32;
    let usual_limit = if players > 20_000 { 20_000_000 / players } else { 1000 };
    let outcome = |viewer: &'a Actor| {
        let mut outcome = Outcome { viewer: viewer.id, seen: Vec::new(), unseen: Vec::new() };
        let from_viewer = visible.range((viewer.id, EntityId { slot: 0, version: 0, engine: 0 })..);
        let known: Vec<EntityId> =
            from_viewer.take_while(|two| two.0 == viewer.id).map(|two| two.1).collect();
        let knows = |subject: &Actor| known.binary_search(&subject.id).is_ok();
        for subject in scene.actors.iter().filter(|_| scene.map.def.view != ViewMode::Off) {
            match sees(scene, viewer, subject, knows(subject)) {
                Ok(claim) => outcome.seen.push((subject, claim)),
                Err(reason) => outcome.unseen.extend(knows(subject).then_some((subject.id, reason))),
            }
        }
        let rank = |subject: &Actor| -> Rank {
            let chases = scene.map.fights.target_of(subject.row) == Some(viewer.row);
            let squared = subject.space_squared(viewer) * if knows(subject) { 0.5 } else { 1.0 };
            (!chases, Reverse(subject.settings.priority), squared.to_bits(), subject.serial)
        };
        let claims: BTreeMap<Row, (Rank, Claim)> =
            outcome.seen.iter().map(|&(it, claim)| (it.row, (rank(it), claim))).collect();
        // A child comes after its parent, if that needs a place; and takes none if its parent cannot be seen.
        outcome.seen.sort_by_cached_key(|&(subject, claim)| {
            let own = claims[&subject.row].0;
            match claim {
                Claim::ChildOf(parent, _) => match claims.get(&parent) {
                    Some(&(parents, Claim::Place)) => (false, own.max(parents), Some(own)),
                    parent => (parent.is_none(), own, Some(own)),
                },
                _ => (false, own, None),
            }
        });
        let limit = viewer.settings.view_limit.or(scene.map.def.view_limit).unwrap_or(usual_limit);
        outcome.keep(if limit == 0 { u32::MAX } else { limit });
        outcome
    };
    scene.observers(true).map(outcome).collect()
}

#[inline]
fn sees(scene: &Scene, viewer: &Actor, subject: &Actor, already: bool) -> Result<Claim, Reason> {
    let (Map { def, families, .. }, traits) = (scene.map, subject.settings);
    let are_family = families.parent_of(subject.row) == Some(viewer.row)
        || families.parent_of(viewer.row) == Some(subject.row);
    match scene.world.forced.get((viewer.id.slot, subject.id.slot)) {
        Some(Force::Show) => return Ok(Claim::NoPlace),
        force if force == Some(Force::Hide) || !subject.is_eligible_for(viewer) => {
            return Err(Reason::Hidden);
        }
        force if force == Some(Force::Far) || are_family => return Ok(Claim::NoPlace),
        _ => {}
    }
    let radius = viewer.settings.view_radius.unwrap_or(def.view_radius);
    let usual = if def.view == ViewMode::Zones { def.zone_size / 10.0 } else { radius / 10.0 };
    let margin = if already { def.view_margin.unwrap_or(usual) } else { 0.0 };
    if traits.visible_within > 0.0
        && !viewer.settings.true_sight
        && subject.space_squared(viewer) > (traits.visible_within + margin).powi(2)
    {
        return Err(Reason::Hidden);
    }
    if let Some(parent) = families.parent_of(subject.row) {
        let siblings = families.children_of(parent).iter().map(|&row| scene.map.entities.body(row).serial);
        return Ok(Claim::ChildOf(
            parent,
            siblings.filter(|&serial| serial < subject.serial).take(8).count() < 8,
        ));
    }
    let near = match (def.view, viewer.record.zone.zip(subject.record.zone)) {
        (ViewMode::Zones, Some((ours, theirs))) => {
            (0..2).all(|axis| (ours[axis] - theirs[axis]).abs() <= 1.0)
        }
        _ => subject.is_within(radius + margin, viewer),
    };
    let far_visible = traits.visible_from > 0.0 && subject.is_within(traits.visible_from + margin, viewer);
    if near && subject.is_level_with(viewer, def.view_vertical.map(|most| most + margin)) || far_visible {
        Ok(Claim::Place)
    } else {
        Err(Reason::Range)
    }
}
