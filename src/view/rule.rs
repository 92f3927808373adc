//! The exact rule for one viewer and one subject.

use std::hint::select_unpredictable;

use super::zones::Zones;
use crate::event::{PairEvent, Reason};
use crate::geometry::distance_squared;
use crate::lanes::Verdict;
use crate::world::{Body, Force, Map, Pair, Profile, ViewMode, World};

/// Whether the pair ends, and whether it begins. After a change of map it can do both.
#[inline(always)]
pub(super) fn transition(world: &World, pair: Pair, was: bool, now: bool) -> [bool; 2] {
    let lasts = was && now && world.broken_by(pair).is_none();
    [was && !lasts, now && !lasts]
}

#[inline(always)]
fn is_eligible(world: &World, pair @ (viewer, subject): Pair) -> bool {
    world.profile(viewer).can_see(world.profile(subject)) && world.directives.force(pair).now != Force::Hide
}

#[inline(always)]
pub(super) fn reason(world: &World, pair: Pair, begins: bool) -> Reason {
    if begins {
        return if world.body(pair.1).is(Body::SPAWNED) { Reason::Spawn } else { Reason::View };
    }
    world.broken_by(pair).unwrap_or(if is_eligible(world, pair) { Reason::Range } else { Reason::Hidden })
}

/// How far a viewer sees ordinary subjects by distance: not at all, unless view is by radius.
#[inline(always)]
pub(super) fn own_radius(map: &Map, viewer: &Profile) -> Option<f32> {
    (map.def.view == ViewMode::Radius).then(|| viewer.view_radius.unwrap_or(map.def.view_radius))
}

/// Where the verdicts on lanes differ from what the zones alone have reported.
#[derive(Default)]
pub(super) struct Corrections {
    pub added: Vec<PairEvent>,
    /// Each with the reason [`Reason::View`], to be looked up.
    pub cancelled: Vec<PairEvent>,
}

/// Judges a lane, whose live bit means "visible by distance or force".
#[inline(always)]
pub(super) fn judge(
    world: &World,
    zones: &Zones,
    pair @ (viewer, subject): Pair,
    was_live: bool,
    out: &mut Corrections,
) -> Verdict {
    let (looker, seen) = (world.body(viewer), world.body(subject));
    if looker.is_settled() & seen.is_settled() & world.directives.forced.is_empty() && !zones.concerns(viewer)
    {
        // The usual case, without a branch on which way the pair goes.
        let verdict = by_distance(world, pair, was_live);
        if verdict.live != was_live {
            let end = if world.profile(viewer).can_see(world.profile(subject)) {
                Reason::Range
            } else {
                Reason::Hidden
            };
            out.added.push(PairEvent::new(
                viewer,
                verdict.live,
                subject,
                select_unpredictable(verdict.live, Reason::View, end),
            ));
        }
        return verdict;
    }
    judge_in_full(world, zones, pair, was_live, out)
}

#[inline(never)]
fn judge_in_full(
    world: &World,
    zones: &Zones,
    pair @ (viewer, subject): Pair,
    was_live: bool,
    out: &mut Corrections,
) -> Verdict {
    let (zone_was, zone_now) = zones.visible(world, pair);
    let was = was_live || zone_was;
    let verdict = by_distance(world, pair, was && world.broken_by(pair).is_none());
    let truth = transition(world, pair, was, verdict.live || zone_now);
    let reported = transition(world, pair, zone_was, zone_now);
    for (index, begins) in [false, true].into_iter().enumerate() {
        match (truth[index], reported[index]) {
            (true, false) => {
                out.added.push(PairEvent::new(viewer, begins, subject, reason(world, pair, begins)))
            }
            (false, true) => out.cancelled.push(PairEvent::new(viewer, begins, subject, Reason::View)),
            _ => {}
        }
    }
    verdict
}

#[inline(always)]
fn by_distance(world: &World, pair @ (viewer, subject): Pair, has_margin: bool) -> Verdict {
    let (looker, seen, map) = (world.body(viewer), world.body(subject), world.map_of(viewer));
    if !(looker.is(Body::ALIVE)
        && seen.is(Body::ALIVE)
        && looker.map == seen.map
        && viewer != subject
        && map.def.view != ViewMode::Off)
    {
        return Verdict::NEVER;
    }
    if world.directives.force(pair).now == Force::Show {
        return Verdict::LIVE_FOR_NOW;
    }
    let (own, far) = (own_radius(map, world.profile(viewer)), world.profile(subject).visible_from);
    if !is_eligible(world, pair) || own.is_none() && far == 0.0 {
        return Verdict::NEVER;
    }
    let inner = own.map_or(far, |own| if own > far { own } else { far });
    let outer = inner + map.def.view_margin;
    let (inner, outer) = (inner * inner, outer * outer);
    let squared = distance_squared(world.position(viewer), world.position(subject));
    let live = (squared <= inner) | has_margin & (squared <= outer);
    // Among zones the margin can come to apply without this lane being judged.
    let bound = f32::from_bits(select_unpredictable(live | own.is_none(), outer.to_bits(), inner.to_bits()));
    Verdict { live, bound, again: !live & (squared <= bound) }
}
