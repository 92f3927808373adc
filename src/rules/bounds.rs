//! What an index must know of the rules: the distances at which their answers can change.

use crate::geometry::PAD;
use crate::polygon;
use crate::settings::MapSettings;
use crate::state::{Appearance, Profile};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    /// A pair begins within this.
    pub inner: f32,
    /// And lasts within this.
    pub outer: f32,
    /// Distance alone does not decide, so any move within `outer` on the ground can change the answer.
    pub fuzzy: bool,
}

/// For a watcher, given no wall and a subject that does not [hide](hides_in_range). On a tall map, bounds
/// that are not fuzzy are spheres.
pub(crate) fn sight_bounds(watcher: &Profile, is_tall: bool) -> Bounds {
    if watcher.is_trigger {
        let corners = &watcher.trigger_polygon;
        let outer = (watcher.trigger_radius + watcher.trigger_margin).max(
            (polygon::reach(corners) + watcher.trigger_margin) * if corners.is_empty() { 1.0 } else { PAD },
        );
        return Bounds { inner: watcher.trigger_radius, outer, fuzzy: is_tall || !corners.is_empty() };
    }
    let has_levels = watcher.radius_per_level > 0.0;
    let inner = if has_levels { watcher.max_radius.unwrap_or(2.0 * watcher.radius) } else { watcher.radius };
    let is_no_sphere = is_tall && (watcher.column || watcher.vertical.is_some());
    Bounds {
        inner,
        outer: inner.max(watcher.lose_radius),
        fuzzy: watcher.half_cone.is_some() || has_levels || is_no_sphere,
    }
}

/// How far above or below itself a watcher senses anything; may be infinite.
pub(crate) fn vertical_reach(watcher: &Profile) -> f32 {
    let by_radius =
        if watcher.column || watcher.is_trigger { f32::INFINITY } else { sight_bounds(watcher, true).outer };
    by_radius.min(watcher.vertical.unwrap_or(f32::INFINITY))
}

pub(crate) fn hides_in_range(subject: &Profile) -> bool {
    subject.stealth > 0.0
}

/// Where a subject's own settings can change who sees it, if anywhere.
pub(crate) fn far_bounds(def: &MapSettings, subject: &Appearance) -> Option<Bounds> {
    let inner = subject.visible_from.max(subject.visible_within);
    let fuzzy = subject.visible_from.min(subject.visible_within) > 0.0;
    (inner > 0.0).then_some(Bounds { inner, outer: inner + def.view_margin, fuzzy })
}
