//! The level's own triangles under a polygon, which give its heights exactly.

use rustc_hash::FxHashMap;

use super::columns::{Columns, rows};
use super::floors::Floor;
use super::tile::{SIDE, Tile};
use crate::plane::{Place, bounds, clip, fan, side};

/// Cells in which a face is at the floor: its first column, the one after its last, and likewise its rows.
type Patch = [usize; 4];

/// Each cell that a polygon touches and that has a floor in `plan`: its column, its row, and that floor.
fn cells<'a>(
    polygon: &'a [Place],
    floors: &'a [Floor],
    plan: &'a [Option<u32>],
) -> impl Iterator<Item = (usize, usize, &'a Floor)> {
    rows(polygon).flat_map(move |(row, _, columns)| {
        columns.filter_map(move |column| Some((column, row, &floors[plan[row * SIDE + column]? as usize])))
    })
}

/// Joins patches of one row each where they lie squarely on one another.
fn merge_rows(patches: &mut Vec<Patch>) {
    patches.sort_unstable();
    patches.dedup_by(|next, last| {
        let continues = next[..2] == last[..2] && next[2] == last[3];
        if continues {
            last[3] = next[3];
        }
        continues
    });
}

/// `polygon` is in the tile's cells, and the triangles are in the level's units.
pub(super) fn paving(
    tile: &Tile,
    columns: &Columns,
    floors: &[Floor],
    plan: &[Option<u32>],
    polygon: &[Place],
) -> Vec<[Place; 3]> {
    let mut patches_of = FxHashMap::<u32, Vec<Patch>>::default();
    for (column, row, floor) in cells(polygon, floors, plan) {
        for fragment in columns.between(floor.cell as usize, floor.base, floor.top + tile.climb()) {
            let [a, b, c] = tile.faces[fragment.face as usize].corners;
            // What faces down is trodden on only where it lies on top of the floor.
            if side(a, b, c) > 0.0 || side(a, b, c) < 0.0 && fragment.high > floor.top {
                let patches = patches_of.entry(fragment.face).or_default();
                match patches.last_mut() {
                    Some(last) if last[1] == column && last[2] == row => last[1] += 1,
                    _ => patches.push([column, column + 1, row, row + 1]),
                }
            }
        }
    }
    let mut faces = Vec::from_iter(patches_of);
    faces.sort_unstable_by_key(|&(face, _)| face);

    // The ground at the foot of a bridge also passes under it, where it must not show through a crack.
    let mut strays = vec![false; faces.len()];
    let [[.., low], [.., high]] =
        bounds(faces.iter().flat_map(|&(face, _)| &tile.faces[face as usize].corners));
    for (_, _, floor) in cells(polygon, floors, plan) {
        for fragment in columns.between(floor.cell as usize, low, high) {
            let is_astray = fragment.high < floor.base || fragment.low > floor.top + tile.climb();
            if is_astray && let Ok(index) = faces.binary_search_by_key(&fragment.face, |&(face, _)| face) {
                strays[index] = true;
            }
        }
    }

    let mut triangles = Vec::new();
    for ((face, mut patches), is_astray) in faces.into_iter().zip(strays) {
        let face = &tile.faces[face as usize];
        if !is_astray {
            triangles.push(face.original);
            continue;
        }
        merge_rows(&mut patches);
        for patch in patches {
            let [x0, x1, y0, y1] = patch.map(|index| index as f32);
            let piece = clip(&face.corners, [[x0, y0, 0.0], [x1, y1, 0.0]]);
            triangles.extend(fan(&piece).map(|triangle| triangle.map(|it| tile.frame.within_level(it))));
        }
    }
    triangles
}
