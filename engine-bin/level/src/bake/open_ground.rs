//! A tile with no wall or ledge needs no cells: each of its floors is one square.

use rustc_hash::FxHashMap;

use super::tile::{INNER, OUTER, SIDE, Tile};
use crate::islands::label_islands;
use crate::plan::Outline;
use crate::plane::{Place, bounds, clip, edges, winding};

/// Faces that share their edges, and together span the tile once.
#[derive(Default)]
struct Sheet {
    faces: Vec<usize>,
    is_floor: bool,
    low: f32,
    high: f32,
}

/// For each face, the lowest number of any on its sheet; unless an edge in the tile is not shared by just two faces.
fn label_sheets(tile: &Tile) -> Option<Vec<u32>> {
    let key = |ends: [Place; 2]| ends.map(|end| end.map(|along| (along + 0.0).to_bits()));
    let mut owners = FxHashMap::default();
    let mut wanted = Vec::new();
    for (number, face) in tile.faces.iter().enumerate() {
        if !face.is_floor && winding(&face.corners) >= 0.0 {
            return None;
        }
        for (local, [from, to]) in edges(&face.corners).zip(edges(&face.original)) {
            if owners.insert(key([from, to]), number).is_some() {
                return None;
            }
            if !clip(&local, OUTER).is_empty() {
                wanted.push((number, key([to, from])));
            }
        }
    }
    let mut neighbours = vec![Vec::new(); tile.faces.len()];
    for (number, edge) in wanted {
        let other = *owners.get(&edge)?;
        if tile.faces[other].is_floor != tile.faces[number].is_floor {
            return None;
        }
        neighbours[number].push(other as u32);
    }
    Some(label_islands(neighbours.len(), |number| neighbours[number].iter().copied()))
}

/// From the lowest up.
fn sheets(tile: &Tile) -> Option<Vec<Sheet>> {
    let labels = label_sheets(tile)?;
    let mut numbers = Vec::from_iter(0..tile.faces.len());
    numbers.sort_by_key(|&number| labels[number]);
    let mut sheets = Vec::new();
    for faces in numbers.chunk_by(|&a, &b| labels[a] == labels[b]) {
        let is_floor = tile.faces[faces[0]].is_floor;
        let mut sheet = Sheet { faces: faces.into(), is_floor, low: f32::MAX, high: f32::MIN };
        let mut area = 0.0;
        for &number in faces {
            let piece = clip(&tile.faces[number].corners, OUTER);
            let [[.., low], [.., high]] = bounds(&piece);
            sheet.low = sheet.low.min(low);
            sheet.high = sheet.high.max(high);
            area += winding(&piece).abs() / 2.0;
        }
        if (area / (SIDE * SIDE) as f32).round() != 1.0 {
            return None;
        }
        sheets.push(sheet);
    }
    sheets.sort_by(|a, b| a.low.total_cmp(&b.low));
    sheets.windows(2).all(|pair| pair[0].high <= pair[1].low).then_some(sheets)
}

/// Nothing unless it is such a tile.
pub(super) fn open_ground(tile: &Tile) -> Option<Vec<Outline>> {
    let sheets = sheets(tile)?;
    let [[x0, y0, _], [x1, y1, _]] = INNER;
    let mut outlines = Vec::new();
    for (index, sheet) in sheets.iter().enumerate() {
        if !sheet.is_floor {
            continue;
        }
        let ceiling = sheets[index + 1..].iter().find(|it| it.is_floor || it.high > sheet.low + tile.climb());
        if let Some(ceiling) = ceiling {
            if ceiling.high - sheet.low < tile.headroom() {
                continue;
            }
            if ceiling.low - sheet.high < tile.headroom() {
                return None;
            }
        }
        let square = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
        let corners = square.iter().map(|&[x, y]| tile.frame.within_level([x, y, sheet.low])).collect();
        let faces = sheet.faces.iter().map(|&number| &tile.faces[number]);
        let inside = faces.filter(|face| !clip(&face.corners, INNER).is_empty());
        outlines.push(Outline::new(corners, inside.map(|face| face.original).collect()));
    }
    Some(outlines)
}
