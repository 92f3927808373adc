//! What an index must know of the rules: the distances at which their answers can change.

use crate::geometry::PAD;
use crate::polygon;
use crate::settings::{MapSettings, Pace};
use crate::state::{Map, Profile};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    /// A pair begins within this.
    pub inner: f32,
    /// And lasts within this.
    pub outer: f32,
    /// Distance alone does not decide, so any move within `outer` on the ground can change the answer.
    pub needs_rule: bool,
}

/// For a watcher, given no wall and a plain subject. On a tall map, bounds that do not need the rule are spheres.
pub(crate) fn sight_bounds(watcher: &Profile, def: &MapSettings) -> Bounds {
    let needs_rule = !watcher.paces.are_plain_or(&[Pace::Evades]);
    if watcher.is_trigger {
        // A step that passes through ends no further away than it is long.
        let reach = watcher.trigger_radius.max(polygon::reach(&watcher.trigger_polygon));
        let outer = (reach + watcher.trigger_margin + def.longest_step) * PAD;
        return Bounds { inner: outer, outer, needs_rule };
    }
    let has_levels = watcher.radius_per_level > 0.0;
    let inner = if has_levels { watcher.max_radius.unwrap_or(2.0 * watcher.radius) } else { watcher.radius };
    Bounds { inner, outer: watcher.keeps_within(inner), needs_rule }
}

/// How far above or below itself a watcher senses anything; may be infinite.
pub(crate) fn vertical_reach(watcher: &Profile, map: &Map) -> f32 {
    let outer = sight_bounds(watcher, &map.def).outer;
    let vertical = watcher.vertical.unwrap_or(f32::INFINITY);
    match watcher.is_trigger {
        true if watcher.column || watcher.vertical.is_some() || !watcher.trigger_polygon.is_empty() => {
            vertical + map.def.longest_step
        }
        _ if watcher.column => vertical,
        _ => vertical.min(outer),
    }
}
