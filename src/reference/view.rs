//! View, pair by pair.

use std::collections::BTreeSet;

use super::{Actor, Event, Scene};
use crate::event::{EntityKind, Reason};
use crate::ids::EntityId;
use crate::world::{Force, ViewMode, World};

/// The column and row of an actor's zone, given the zone it had on this map.
pub(super) fn zone(world: &World, actor: &Actor, had: Option<[f64; 2]>) -> [f64; 2] {
    let def = &world.map(actor.map.slot).def;
    let (side, margin) = (f64::from(def.zone_size), f64::from(def.view_margin));
    let (origin, at) = (def.origin.map(f64::from), actor.at.map(f64::from));
    let keeps = |zone: &[f64; 2]| {
        (0..2).all(|axis| {
            origin[axis] + zone[axis] * side - margin <= at[axis]
                && at[axis] < origin[axis] + (zone[axis] + 1.0) * side + margin
        })
    };
    let last = def.size.map(|size| (f64::from(size) / side).ceil() - 1.0);
    had.filter(keeps).unwrap_or([0, 1].map(|axis| ((at[axis] - origin[axis]) / side).floor().min(last[axis])))
}

pub(super) fn advance(scene: &Scene, visible: &mut BTreeSet<(EntityId, EntityId)>, events: &mut Vec<Event>) {
    visible.retain(|&pair| {
        let end = scene.both(pair).and_then(|(viewer, subject)| sees(scene, &viewer, &subject, true)).err();
        events.extend(end.map(|reason| (pair.0, pair.1, "disappear", reason)));
        end.is_none()
    });
    for (viewer, actors) in scene.observers(EntityKind::Player) {
        for subject in actors {
            if sees(scene, viewer, subject, false).is_ok() && visible.insert((viewer.id, subject.id)) {
                let is_new = scene.records[&subject.id].spawned == scene.world.tick;
                events.push((
                    viewer.id,
                    subject.id,
                    "appear",
                    if is_new { Reason::Spawn } else { Reason::View },
                ));
            }
        }
    }
}

#[inline]
fn sees(scene: &Scene, viewer: &Actor, subject: &Actor, already: bool) -> Result<(), Reason> {
    let def = &scene.world.map(viewer.map.slot).def;
    match scene.world.directives.force((viewer.id.slot, subject.id.slot)).now {
        _ if def.view == ViewMode::Off => return Err(Reason::Range),
        Force::Show => return Ok(()),
        Force::Auto if subject.is_eligible_for(viewer) => {}
        _ => return Err(Reason::Hidden),
    }
    let margin = if already { def.view_margin } else { 0.0 };
    let near = match def.view {
        ViewMode::Radius => {
            subject.is_within(viewer.settings.view_radius.unwrap_or(def.view_radius) + margin, viewer)
        }
        _ => (0..2).all(|axis| (viewer.zone[axis] - subject.zone[axis]).abs() <= 1.0),
    };
    let far_visible = subject.settings.visible_from > 0.0
        && subject.is_within(subject.settings.visible_from + margin, viewer);
    if near || far_visible { Ok(()) } else { Err(Reason::Range) }
}
