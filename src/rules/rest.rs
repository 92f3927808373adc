//! Whether a wanderer has company.
//!
//! Each who could see one has a circle, and so has each wanderer. It has company while two such circles meet. A looker's
//! circle is around the centre of the small square that it stands in, so most of its steps change nothing.

use super::{Viewpoint, sight_bounds};
use crate::each::Each;
use crate::event::EntityKind;
use crate::geometry::{PAD, Point, distance, floor};
use crate::ids::Row;
use crate::settings::{MapSettings, ViewMode};
use crate::state::{Force, Map, Profile, World};

/// So many squares make a looker's reach.
const SQUARES_IN_REACH: f32 = 8.0;
/// A map with little or no view still has squares of a useful size.
const LEAST_REACH: f32 = 8.0;

/// A centre and a radius.
pub(crate) type Disc = (Point, f32);

/// How far a player without a view radius of its own could know an entity.
pub(crate) fn usual_reach(def: &MapSettings) -> f32 {
    def.wake_radius.unwrap_or_else(|| match def.view {
        ViewMode::Off => LEAST_REACH,
        _ => def.furthest_view(def.usual_view_radius()).max(LEAST_REACH),
    })
}

/// How far a player, or anything that sees for a team, keeps wanderers going.
pub(crate) fn reach_of_looker(map @ Map { def, entities, .. }: &Map, row: Row) -> Option<f32> {
    let profile = entities.profile(row);
    if !entities.is_here(row)
        || profile.is_spectator()
        || profile.kind != EntityKind::Player && profile.team == 0
    {
        return None;
    }
    let Viewpoint { radius, margin, .. } = Viewpoint::of(map, row)?;
    match radius {
        Some(radius) if def.wake_radius.is_none() && def.view != ViewMode::Off => {
            Some(usual_reach(def).max(radius + margin))
        }
        _ => Some(usual_reach(def)),
    }
}

#[inline]
pub(crate) fn disc_of_looker(at: Point, reach: f32) -> Disc {
    let side = reach / SQUARES_IN_REACH;
    // Far from the origin, a small square's centre would be rounded out of it.
    if side <= 64.0 * f32::EPSILON * at[0].abs().max(at[1].abs()) {
        return (at, reach * PAD);
    }
    (at.each(|along| (floor(f64::from(along / side)) as f32 + 0.5) * side), reach * PAD + 0.75 * side)
}

/// For one that stands `at`, and wanders so far around its home. What it needs beyond a looker's usual reach is its own.
pub(crate) fn disc_of_wanderer(
    def: &MapSettings,
    profile: &Profile,
    at: Point,
    (home, wander): Disc,
) -> Disc {
    if def.wake_radius.is_some() {
        return (home, 0.0);
    }
    // One that was pushed may stand anywhere.
    let roams = wander.max(distance(home, at) as f32);
    let mut own = if profile.visible_from > 0.0 { profile.visible_from + def.usual_margin() } else { 0.0 };
    if profile.watches() {
        own = own.max(sight_bounds(profile, def).outer);
    }
    (home, (roams + (own - usual_reach(def)).max(0.0)) * PAD)
}

/// Whether nobody could have news of a wanderer, or it of anybody, but by being near it.
pub(crate) fn may_rest(world: &World, map: &Map, row: Row) -> bool {
    let profile = map.entities.profile(row);
    let slot = map.entities.body(row).slot;
    let is_forced = || {
        world.forced.observers_of(slot).any(|viewer| world.forced.get((viewer, slot)) != Some(Force::Hide))
    };
    profile.kind != EntityKind::Player
        && profile.team == 0
        && profile.hunts.0.is_empty()
        && !map.families.is_parent(row)
        && (world.forced.is_empty() || !is_forced())
}
