//! View, pair by pair.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Actor, Event, Scene, Two};
use crate::event::{EntityKind, Reason};
use crate::ids::EntityId;
use crate::settings::ViewMode;
use crate::state::{Force, Map};

/// The column and row of the zone of someone at `at`, given the zone it had on this map.
pub(super) fn zone(Map { def, .. }: &Map, at: [f32; 2], had: Option<[f64; 2]>) -> [f64; 2] {
    let (side, margin) = (f64::from(def.zone_size), f64::from(def.view_margin));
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

/// What one client is to know.
pub(super) struct Outcome<'a> {
    viewer: EntityId,
    /// Those that need a place, the first first.
    ranked: Vec<&'a Actor<'a>>,
    exempt: Vec<&'a Actor<'a>>,
    /// Those that it must not know, and why.
    unseen: Vec<(EntityId, Reason)>,
}

impl Outcome<'_> {
    pub fn count(&self) -> usize {
        self.ranked.len() + self.exempt.len()
    }

    pub fn keep(&mut self, places: u32) {
        let kept = self.ranked.len().min(places as usize);
        self.unseen.extend(self.ranked.drain(kept..).map(|subject| (subject.id, Reason::Crowd)));
    }

    pub fn apply(self, visible: &mut BTreeSet<Two>, events: &mut Vec<Event>) {
        for (subject, reason) in self.unseen {
            events.extend(visible.remove(&(self.viewer, subject)).then_some((
                (self.viewer, subject),
                "disappear",
                reason,
            )));
        }
        for subject in self.ranked.into_iter().chain(self.exempt) {
            let reason = if subject.record.age == 0 { Reason::Spawn } else { Reason::View };
            events.extend(visible.insert((self.viewer, subject.id)).then_some((
                (self.viewer, subject.id),
                "appear",
                reason,
            )));
        }
    }
}

pub(super) fn outcomes<'a>(scene: &'a Scene, visible: &BTreeSet<Two>) -> Vec<Outcome<'a>> {
    let outcome = |viewer: &'a Actor| {
        let mut outcome =
            Outcome { viewer: viewer.id, ranked: Vec::new(), exempt: Vec::new(), unseen: Vec::new() };
        let from_viewer = visible.range((viewer.id, EntityId { slot: 0, version: 0, engine: 0 })..);
        let known: Vec<EntityId> =
            from_viewer.take_while(|two| two.0 == viewer.id).map(|two| two.1).collect();
        let knows = |subject: &Actor| known.binary_search(&subject.id).is_ok();
        for subject in scene.actors.iter().filter(|_| scene.map.def.view != ViewMode::Off) {
            match sees(scene, viewer, subject, knows(subject)) {
                Ok(true) => outcome.ranked.push(subject),
                Ok(false) => outcome.exempt.push(subject),
                Err(reason) => outcome.unseen.extend(knows(subject).then_some((subject.id, reason))),
            }
        }
        outcome.ranked.sort_by_cached_key(|subject| {
            let chases = scene.map.fights.target_of(subject.row) == Some(viewer.row);
            let squared = subject.ground_squared(viewer) * if knows(subject) { 0.5 } else { 1.0 };
            (!chases, Reverse(subject.settings.priority), squared.to_bits(), subject.serial)
        });
        match viewer.settings.view_limit.unwrap_or(scene.map.def.view_limit) {
            0 => {}
            limit => outcome.keep(limit),
        }
        outcome
    };
    scene.observers(EntityKind::Player).map(outcome).collect()
}

/// If the subject is visible, whether it needs a place.
#[inline]
fn sees(scene: &Scene, viewer: &Actor, subject: &Actor, already: bool) -> Result<bool, Reason> {
    let def = &scene.map.def;
    match scene.world.forced.get((viewer.id.slot, subject.id.slot)) {
        Some(Force::Show) => return Ok(false),
        None if subject.is_eligible_for(viewer) => {}
        _ => return Err(Reason::Hidden),
    }
    let margin = if already { def.view_margin } else { 0.0 };
    let near = match def.view {
        ViewMode::Radius => {
            subject.is_within(viewer.settings.view_radius.unwrap_or(def.view_radius) + margin, viewer)
        }
        _ => viewer
            .record
            .zone
            .zip(subject.record.zone)
            .is_some_and(|(ours, theirs)| (0..2).all(|axis| (ours[axis] - theirs[axis]).abs() <= 1.0)),
    };
    let far_visible = subject.settings.visible_from > 0.0
        && subject.is_within(subject.settings.visible_from + margin, viewer);
    if near || far_visible { Ok(true) } else { Err(Reason::Range) }
}
