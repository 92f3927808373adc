//! A navmesh from a tile set as RecastDemo saves it: a header, and then each tile's reference, size and data.
//!
//! Only the polygons and their heights are read. The links are worked out again, so damaged ones do no harm.

use crate::error::{Error, Result};
use crate::navmesh::{Navmesh, Outline};
use crate::plane::{Place, is_sound, swap_up};

const SET_MAGIC: u32 = u32::from_be_bytes(*b"MSET");
const TILE_MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
const TILE_VERSION: u32 = 7;
/// In bytes.
const SET_HEADER: usize = 40;
const TILE_HEADER: usize = 100;

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?))
}

fn place(bytes: &[u8; 12]) -> Option<Place> {
    let along = |axis| word(bytes, axis).map(f32::from_bits);
    Some(swap_up([along(0)?, along(1)?, along(2)?])).filter(is_sound)
}

/// Takes so many records off the front.
fn records<'a, const N: usize>(bytes: &mut &'a [u8], count: u32) -> Option<&'a [[u8; N]]> {
    Some(bytes.split_off(..N.checked_mul(count as usize)?)?.as_chunks().0)
}

/// Also returns the agent's height and its highest step. `reference` is the size of one in this build of Detour.
fn read_tile(mut bytes: &[u8], reference: usize, outlines: &mut Vec<Outline>) -> Option<[f32; 2]> {
    let header = bytes.split_off(..TILE_HEADER)?;
    let corners = records::<12>(&mut bytes, word(header, 7)?)?;
    let polygons = records::<32>(&mut bytes, word(header, 6)?)?;
    bytes.split_off(..(word(header, 8)? as usize).checked_mul(8 + reference)?)?;
    let parts = records::<12>(&mut bytes, word(header, 9)?)?;
    let (details, triangles) =
        (records::<12>(&mut bytes, word(header, 10)?)?, records::<4>(&mut bytes, word(header, 11)?)?);
    for (number, polygon) in polygons.iter().enumerate() {
        let half = |offset: usize| usize::from(u16::from_le_bytes([polygon[offset], polygon[offset + 1]]));
        let (flags, count, is_off_mesh_link) = (half(28), usize::from(polygon[30]), polygon[31] >> 6 == 1);
        if flags == 0 || is_off_mesh_link {
            continue;
        }
        let (part, count) = (parts.get(number)?, Some(count).filter(|count| (3..=6).contains(count))?);
        let outline: crate::navmesh::Corners =
            (0..count).map(|index| place(corners.get(half(4 + 2 * index))?)).collect::<Option<_>>()?;
        let detail = |index: u8| match usize::from(index).checked_sub(count) {
            Some(extra) => place(details.get(word(part, 0)? as usize + extra)?),
            None => Some(outline[usize::from(index)]),
        };
        let own = triangles.get(word(part, 1)? as usize..)?.get(..usize::from(part[9]))?;
        let own = own
            .iter()
            .map(|&[a, b, c, _]| Some([detail(a)?, detail(b)?, detail(c)?]))
            .collect::<Option<_>>()?;
        outlines.push((outline, own));
    }
    let [height, climb] = [word(header, 15)?, word(header, 17)?].map(f32::from_bits);
    (is_sound(&[height, climb, 0.0]) && height > 0.0 && climb >= 0.0).then_some([height, climb])
}

/// Also returns the height of the agent that it was baked for.
pub(crate) fn read(mut bytes: &[u8]) -> Result<(Navmesh, f32)> {
    let header = bytes
        .split_off(..SET_HEADER)
        .filter(|header| [word(header, 0), word(header, 1)] == [Some(SET_MAGIC), Some(1)]);
    let count = header.and_then(|header| word(header, 2)).ok_or_else(|| {
        Error::new("this is no tile set as RecastDemo's Solo Mesh or Tile Mesh sample saves it, which starts with \"TESM\"")
    })?;
    let (mut outlines, mut agent) = (Vec::new(), [1.0, 0.0]);
    for number in 1..=count {
        let damaged = |cause: &str| Error::new(format_args!("tile {number} of {count} {cause}"));
        let reference = if word(bytes, 2) == Some(TILE_MAGIC) { 4 } else { 8 };
        let size = bytes.split_off(..2 * reference).and_then(|front| word(front, reference / 4));
        let tile =
            size.and_then(|size| bytes.split_off(..size as usize)).ok_or_else(|| damaged("is cut short"))?;
        if [word(tile, 0), word(tile, 1)] != [Some(TILE_MAGIC), Some(TILE_VERSION)] {
            return Err(damaged("is not of Detour's version 7"));
        }
        agent = read_tile(tile, reference, &mut outlines).ok_or_else(|| damaged("is damaged"))?;
    }
    let navmesh = Navmesh::new(outlines, agent[1], agent[0]);
    Ok((
        navmesh
            .map_err(|error| Error::new(format_args!("{error}: the tile set has no polygon with flags")))?,
        agent[0],
    ))
}
