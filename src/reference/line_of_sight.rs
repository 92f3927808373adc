//! Line of sight, by trying each tile near the segment against the three ways it can block.

use super::Actor;
use crate::each::Each;
use crate::state::Map;

/// A ground is asked afresh, past the engine's cache.
pub(super) fn wall_between(map: &Map, one: &Actor, other: &Actor) -> bool {
    if tile_between(map, one, other) || gate_between(map, one, other) {
        return true;
    }
    match (map.terrain.ground(), map.terrain.eyes(one.point(), other.point())) {
        (Some(ground), Some([from, to])) => one.point() != other.point() && !ground.is_clear(from, to),
        _ => false,
    }
}

/// Each is tried, without the engine's short cut.
fn gate_between(map: &Map, one: &Actor, other: &Actor) -> bool {
    let eyes = if map.terrain.has_ground() { map.def.eye_height.unwrap_or(1.6) } else { 0.0 };
    let [a, b] = [one, other].each(|it| [it.at[0], it.at[1], it.z + eyes].each(f64::from));
    let (a, b) = if a < b { (a, b) } else { (b, a) };
    let gates = &map.terrain.sight_gates;
    a != b
        && gates.all.iter().any(|gate| {
            let [x0, y0, x1, y1] = gates.outline(gate).corners();
            let faces = [[x0, x1], [y0, y1], gate.z_range].each(|pair| pair.each(f64::from));
            let (mut first, mut last) = (0.0f64, 1.0f64);
            for (axis, [low, high]) in faces.into_iter().enumerate() {
                let (near, far) = if a[axis] < b[axis] { (low, high) } else { (high, low) };
                if a[axis] != b[axis] {
                    first = first.max((near - a[axis]) / (b[axis] - a[axis]));
                    last = last.min((far - a[axis]) / (b[axis] - a[axis]));
                } else if a[axis] < low || a[axis] > high {
                    last = 0.0;
                }
            }
            first < last
        })
}

fn tile_between(map: &Map, one: &Actor, other: &Actor) -> bool {
    if map.terrain.sight().is_empty() || one.at == other.at {
        return false;
    }
    let in_tiles = |at: [f32; 2]| {
        [0, 1].each(|axis| {
            (f64::from(at[axis]) - f64::from(map.def.origin[axis])) / f64::from(map.def.tile_size)
        })
    };
    let a = in_tiles(one.at);
    let b = in_tiles(other.at);
    let (a, b) = if a < b { (a, b) } else { (b, a) };
    let left = a[0];
    let right = b[0];
    let bottom = a[1].min(b[1]);
    let top = a[1].max(b[1]);
    let blocked = |x: f64, y: f64| map.terrain.sight().is_blocked([x as i32, y as i32]);
    let side = |x: f64, y: f64| (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);

    let blocks = |x: f64, y: f64| {
        let overlaps_x = left < x + 1.0 && right > x;
        let overlaps_y = bottom < y + 1.0 && top > y;
        let corners = [side(x, y), side(x + 1.0, y), side(x, y + 1.0), side(x + 1.0, y + 1.0)];
        let enters =
            overlaps_x && overlaps_y && corners.iter().any(|&s| s > 0.0) && corners.iter().any(|&s| s < 0.0);
        let on_left_seam = left == x && right == x && overlaps_y && blocked(x - 1.0, y);
        let on_bottom_seam = bottom == y && top == y && overlaps_x && blocked(x, y - 1.0);
        let passes = |x: f64, y: f64| side(x, y) == 0.0 && (left < x && x < right || bottom < y && y < top);
        let slips =
            passes(x, y) && blocked(x - 1.0, y - 1.0) || passes(x, y + 1.0) && blocked(x - 1.0, y + 1.0);
        enters || on_left_seam || on_bottom_seam || slips
    };
    let height = |x: f64, if_upright: f64| {
        if left == right {
            if_upright
        } else {
            a[1] + (b[1] - a[1]) * (x.clamp(left, right) - left) / (right - left)
        }
    };
    (left as i32..=right as i32).map(f64::from).any(|x| {
        let entry = height(x, bottom);
        let exit = height(x + 1.0, top);
        (entry.min(exit) as i32 - 1..=entry.max(exit) as i32 + 1)
            .map(f64::from)
            .any(|y| blocked(x, y) && blocks(x, y))
    })
}
