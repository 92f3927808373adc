//! Whether one client may know one subject, and how that ranks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::line_of_sight::wall_between;
use super::{Actor, Scene};
use crate::event::{EntityKind, Reason};
use crate::ids::Row;
use crate::settings::ViewMode;
use crate::state::{Force, Map};

/// Lower is kept first: chasers; what it sees by itself, its team's members, and the rest; and so on.
pub(super) type Rank = (bool, u8, Reverse<u8>, u32, u64);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Place,
    NoPlace,
    /// And whether it is one of the first eight, which take no place.
    ChildOf(Row, bool),
}

#[derive(Clone, Copy)]
pub(super) struct Client<'a> {
    pub scene: &'a Scene<'a>,
    pub by_row: &'a BTreeMap<Row, &'a Actor<'a>>,
    pub viewer: &'a Actor<'a>,
    /// With the viewer.
    pub team: &'a [&'a Actor<'a>],
}

pub(super) fn are_teammates(one: &Actor, other: &Actor) -> bool {
    one.settings.team != 0 && one.settings.team == other.settings.team
}

impl Client<'_> {
    fn force_on(&self, subject: &Actor) -> Option<Force> {
        self.scene.world.forced.get((self.viewer.id.slot, subject.id.slot))
    }

    fn is_eligible(&self, subject: &Actor, observer: &Actor) -> bool {
        let force = self.force_on(subject);
        force != Some(Force::Hide)
            && subject.is_on_layers_of(observer)
            && (!subject.settings.hidden || force == Some(Force::Near))
    }

    fn is_chased_by(&self, subject: &Actor) -> bool {
        self.scene.map.fights.target_of(subject.row) == Some(self.viewer.row)
    }

    pub fn sees(&self, subject: &Actor, already: bool) -> Result<Claim, Reason> {
        let viewer = self.viewer;
        let families = &self.scene.map.families;
        let are_family = families.parent_of(subject.row) == Some(viewer.row)
            || families.ancestors(viewer.row).any(|row| row == subject.row);
        let reach = subject.settings.size
            + viewer.settings.size
            + subject.settings.reach * if already { 1.25 } else { 1.0 };
        let attacks = self.is_chased_by(subject) && subject.space_squared(viewer) <= reach * reach;
        match self.force_on(subject) {
            Some(Force::Show) => return Ok(Claim::NoPlace),
            _ if subject.id == viewer.id || !self.is_eligible(subject, viewer) => return Err(Reason::Hidden),
            force if force == Some(Force::Far) || are_family || attacks => return Ok(Claim::NoPlace),
            _ if are_teammates(viewer, subject) => return Ok(Claim::Place),
            _ => {}
        }
        match self.best_look(subject, already, families.is_child(subject.row)) {
            Err(reason) if reason == Reason::Hidden || !self.is_brought(subject, already) => Err(reason),
            _ => Ok(self.usual_claim(subject)),
        }
    }

    pub fn usual_claim(&self, subject: &Actor) -> Claim {
        let families = &self.scene.map.families;
        let Some(parent) = families.parent_of(subject.row) else { return Claim::Place };
        let siblings = families.children_of(parent).iter().map(|row| self.by_row[row].serial);
        Claim::ChildOf(parent, siblings.filter(|&serial| serial < subject.serial).take(8).count() < 8)
    }

    /// The verdict of the member who comes closest to seeing a subject.
    fn best_look(&self, subject: &Actor, already: bool, is_carried: bool) -> Result<(), Reason> {
        let mut verdicts = Vec::new();
        for eye in self.team {
            let Some(radius) = radius_of(self.scene.map, eye) else { continue };
            verdicts.push(if self.is_eligible(subject, eye) {
                is_seen_from(self.scene.map, (eye, radius), subject, already, is_carried)
            } else {
                Err(Reason::Hidden)
            });
        }
        let closest = [Ok(()), Err(Reason::Wall), Err(Reason::Range), Err(Reason::Hidden)];
        closest.into_iter().find(|verdict| verdicts.contains(verdict)).unwrap_or(Err(Reason::Range))
    }

    fn is_brought(&self, parent: &Actor, already: bool) -> bool {
        self.scene.map.families.children_of(parent.row).iter().any(|row| {
            let child = self.by_row[row];
            let look = self.best_look(child, already, false);
            self.is_eligible(child, self.viewer)
                && (look.is_ok() || look != Err(Reason::Hidden) && self.is_brought(child, already))
        })
    }

    pub fn rank(&self, subject: &Actor, already: bool) -> Rank {
        let chases = self.is_chased_by(subject);
        let alone = Client { team: &[self.viewer], ..*self };
        let is_member = are_teammates(self.viewer, subject);
        let is_own = if self.viewer.settings.team == 0 || chases {
            true
        } else if is_member {
            let radius = radius_of(self.scene.map, self.viewer);
            radius.is_some_and(|it| {
                is_seen_from(self.scene.map, (self.viewer, it), subject, already, false).is_ok()
            })
        } else {
            alone.sees(subject, already).is_ok()
        };
        let (tier, from) = if is_own { (0, alone.team) } else { (if is_member { 1 } else { 2 }, self.team) };
        let mut nearest = f32::INFINITY;
        for member in from {
            let is_spectator = member.settings.hidden && member.settings.view_radius == Some(0.0);
            if is_own || !is_spectator {
                nearest = nearest.min(subject.space_squared(member));
            }
        }
        let squared = nearest * if already { 0.5 } else { 1.0 };
        (!chases, tier, Reverse(subject.settings.priority), squared.to_bits(), subject.serial)
    }
}

/// How one sees.
#[derive(Clone, Copy)]
enum Radius {
    Zones,
    Of(f32),
}

/// None for one that sees nothing.
fn radius_of(Map { def, .. }: &Map, eye: &Actor) -> Option<Radius> {
    let radius = match eye.settings.view_radius {
        Some(radius) => radius,
        None if eye.kind != EntityKind::Player => return None,
        None if def.view == ViewMode::Zones => return Some(Radius::Zones),
        None => def.view_radius,
    };
    (radius > 0.0).then_some(Radius::Of(radius))
}

#[inline]
fn is_seen_from(
    map @ Map { def, .. }: &Map,
    (eye, radius): (&Actor, Radius),
    subject: &Actor,
    already: bool,
    is_carried: bool,
) -> Result<(), Reason> {
    let traits = subject.settings;
    let usual = if let Radius::Of(radius) = radius { radius / 10.0 } else { def.zone_size / 10.0 };
    let margin = if already { def.view_margin.unwrap_or(usual) } else { 0.0 };
    if traits.visible_within > 0.0
        && !eye.settings.true_sight
        && subject.space_squared(eye) > (traits.visible_within + margin).powi(2)
    {
        return Err(Reason::Hidden);
    }
    let is_near = match (radius, eye.record.zone.zip(subject.record.zone)) {
        (Radius::Of(radius), _) => subject.is_within(radius + margin, eye),
        (Radius::Zones, zones) => {
            zones.is_some_and(|(ours, theirs)| (0..2).all(|axis| (ours[axis] - theirs[axis]).abs() <= 1.0))
        }
    };
    let is_level = subject.is_level_with(eye, def.view_vertical.map(|most| most + margin));
    if traits.visible_from > 0.0 && subject.is_within(traits.visible_from + margin, eye) {
        Ok(())
    } else if !(is_carried || is_near && is_level) {
        Err(Reason::Range)
    } else if def.view_walls && wall_between(map, eye, subject) && !shows_a_side(map, eye, subject) {
        Err(Reason::Wall)
    } else {
        Ok(())
    }
}

fn shows_a_side(map: &Map, eye: &Actor, subject: &Actor) -> bool {
    let size = subject.settings.size;
    let length = subject.ground_squared(eye).sqrt();
    let left = [-(subject.at[1] - eye.at[1]) / length * size, (subject.at[0] - eye.at[0]) / length * size];
    let sides = [
        [subject.at[0] + left[0], subject.at[1] + left[1]],
        [subject.at[0] - left[0], subject.at[1] - left[1]],
    ];
    size > 0.0
        && length > 0.0
        && sides.into_iter().any(|at| {
            let side = Actor { at: map.bounds.clamp(at), ..*subject };
            !wall_between(map, eye, &side) && !wall_between(map, subject, &side)
        })
}
