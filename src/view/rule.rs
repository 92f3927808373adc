//! The exact rule for one viewer and one subject.

use rustc_hash::FxHashSet;

use super::zones::Zones;
use crate::event::{EntityKind, Reason};
use crate::geometry::within;
use crate::ids::Slot;
use crate::world::{Body, Force, Pair, Placement, ViewMode, World};

/// How far a viewer sees by distance, if it does.
#[inline]
pub(super) fn reach_as_viewer(entity: &Placement) -> Option<f32> {
    let def = &entity.map.def;
    (entity.profile.kind == EntityKind::Player && entity.tuning.has_distance_view).then(|| match def.view {
        ViewMode::Radius => entity.profile.view_radius.unwrap_or(def.view_radius),
        _ => 0.0,
    })
}

/// From how far anyone sees a subject, if distance counts for it.
#[inline]
pub(super) fn reach_as_subject(entity: &Placement) -> Option<f32> {
    let (view, far) = (entity.map.def.view, entity.profile.visible_from);
    (view == ViewMode::Radius || view == ViewMode::Zones && far > 0.0).then_some(far)
}

/// Whether an edit can change what the entity sees or who sees it. A new speed, say, cannot.
pub(super) fn is_altered(world: &World, slot: Slot) -> bool {
    let traits = |Placement { map_slot, profile, .. }| {
        (map_slot, profile.looks_at, profile.shows_on, profile.view_radius, profile.visible_from)
    };
    world.before(slot).map(traits) != world.now(slot).map(traits)
}

/// A pair to be judged, and what is known of its distance. Sorts by viewer, then subject.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Crossing(u64);

impl Crossing {
    /// Whether the pair is within reach, and within reach plus margin: a tick ago, and now.
    #[inline(always)]
    pub fn new((viewer, subject): Pair, inside: [bool; 2], in_margin: [bool; 2]) -> Self {
        let two_bits = |[before, now]: [bool; 2]| u64::from(before) | u64::from(now) << 1;
        Self(u64::from(viewer) << 32 | u64::from(subject) << 8 | two_bits(in_margin) << 2 | two_bits(inside))
    }

    /// A pair that may change for another cause than distance.
    #[inline(always)]
    pub fn asked(pair: Pair) -> Self {
        Self::new(pair, [false; 2], [false; 2])
    }

    #[inline(always)]
    pub fn pair(self) -> Pair {
        ((self.0 >> 32) as u32, self.0 as u32 >> 8)
    }

    /// Takes in another finding if it is of the same pair. A ghost tells of before, an arrival of now.
    #[inline(always)]
    pub fn absorb(&mut self, other: Self) -> bool {
        let same = self.0 >> 8 == other.0 >> 8;
        self.0 |= if same { other.0 } else { 0 };
        same
    }

    /// If the sweep did not find the pair, its nearness has not changed, and is measured here.
    #[inline(always)]
    fn nearness(self, world: &World) -> ([bool; 2], [bool; 2]) {
        let bit = |at: u32| self.0 >> at & 1 == 1;
        if self.0 as u8 != 0 {
            return ([bit(0), bit(1)], [bit(2), bit(3)]);
        }
        let [inside, in_margin] = measure(world, self.pair());
        ([inside; 2], [in_margin; 2])
    }
}

fn measure(world: &World, (viewer, subject): Pair) -> [bool; 2] {
    let near = || {
        let (viewer, subject) = (world.now(viewer)?, world.now(subject)?);
        let reach = reach_as_subject(&subject)?.max(reach_as_viewer(&viewer)?);
        let reaches = [reach, reach + viewer.map.def.view_margin];
        (viewer.map_slot == subject.map_slot)
            .then(|| reaches.map(|reach| within(viewer.anchor, subject.anchor, reach)))
    };
    near().unwrap_or_default()
}

/// `near` is what zones, distance and margin say.
#[inline(always)]
fn sees(viewer: Option<Placement>, subject: Option<Placement>, force: Force, near: bool) -> bool {
    viewer.zip(subject).is_some_and(|(viewer, subject)| {
        viewer.map_slot == subject.map_slot
            && viewer.map.def.view != ViewMode::Off
            && (force == Force::Show
                || force == Force::Auto && near && viewer.profile.can_see(subject.profile))
    })
}

/// All that view by distance remembers: the visible pairs that are out of reach but within the margin.
#[derive(Default)]
pub(super) struct Lingering(FxHashSet<Pair>);

impl Lingering {
    /// Between ticks.
    pub fn is_visible(&self, world: &World, zones: &Zones, pair @ (viewer, subject): Pair) -> bool {
        let near = zones.are_neighbours(pair)[1] || measure(world, pair)[0] || self.0.contains(&pair);
        viewer != subject
            && sees(world.now(viewer), world.now(subject), world.directives.force(pair).now, near)
    }

    /// Calls `emit(begins, reason)` if the pair ends or begins. After a change of map it can do both.
    #[inline(always)]
    pub fn judge(
        &mut self,
        world: &World,
        zones: &Zones,
        crossing: Crossing,
        mut emit: impl FnMut(bool, Reason),
    ) {
        let pair @ (viewer, subject) = crossing.pair();
        if viewer == subject {
            return;
        }
        let (inside, in_margin) = crossing.nearness(world);
        let lingered = in_margin[0] & !inside[0] && self.0.remove(&pair);
        let edited = world.edited.contains(viewer) | world.edited.contains(subject);
        let now = if edited | zones.concerns(viewer) | world.directives.is_forced(pair) {
            judge_in_full(world, zones, pair, [inside[0] | lingered, inside[1]], in_margin[1], &mut emit)
        } else {
            // The usual case, with one branch on the distances rather than one for each way.
            let eligible = world.profile(viewer).can_see(world.profile(subject));
            let was = eligible & (inside[0] | lingered);
            let now = eligible & inside[1] | was & in_margin[1];
            if was != now {
                emit(now, std::hint::select_unpredictable(now, Reason::View, Reason::Range));
            }
            now
        };
        if now & in_margin[1] & !inside[1] {
            self.0.insert(pair);
        }
    }

    pub fn tidy(&mut self) {
        if self.0.capacity() > 16 * self.0.len() + 1024 {
            self.0.shrink_to(4 * self.0.len());
        }
    }
}

/// Returns whether the pair is visible now.
fn judge_in_full(
    world: &World,
    zones: &Zones,
    pair @ (viewer, subject): Pair,
    by_distance: [bool; 2],
    in_margin: bool,
    emit: &mut impl FnMut(bool, Reason),
) -> bool {
    let (by_zone, force, broken) =
        (zones.are_neighbours(pair), world.directives.force(pair), world.broken_by(pair));
    let was = sees(world.before(viewer), world.before(subject), force.before, by_zone[0] | by_distance[0]);
    let carries_over = was && broken.is_none();
    let near = by_zone[1] | by_distance[1] | carries_over & in_margin;
    let now = sees(world.now(viewer), world.now(subject), force.now, near);
    if was && !(carries_over && now) {
        let eligible = world.profile(viewer).can_see(world.profile(subject)) && force.now != Force::Hide;
        emit(false, broken.unwrap_or(if eligible { Reason::Range } else { Reason::Hidden }));
    }
    if now && !carries_over {
        emit(true, if world.body(subject).is(Body::SPAWNED) { Reason::Spawn } else { Reason::View });
    }
    now
}
