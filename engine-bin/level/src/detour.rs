//! A navmesh from Detour's tiles: a header, and then each tile's reference, size and data.
//!
//! The links between polygons are worked out again, so damaged ones do no harm.

use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::navmesh::orient;
use crate::plan::{Build, OffMeshLink, Outline, Plan};
use crate::plane::{Corners, MOST, Place, is_sound, swap_up};

const SET_MAGIC: u32 = u32::from_be_bytes(*b"MSET");
const CACHE_MAGIC: u32 = u32::from_be_bytes(*b"TSET");
const TILE_MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
const TILE_VERSION: u32 = 7;
/// In bytes. The header of a set is counted from its version, since KBEngine's has nothing before that.
const SET_HEADER: usize = 36;
const TILE_HEADER: usize = 100;
const AREAS: usize = 64;
/// The flag that RecastDemo calls "disabled".
const DISABLED: u16 = 0x10;

/// Which of Detour's polygons and off-mesh links are walked, and what each costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    area_costs: Vec<(u8, f32)>,
    exclude_flags: u16,
}

impl Default for Filter {
    fn default() -> Self {
        Self { area_costs: Vec::new(), exclude_flags: DISABLED }
    }
}

impl Filter {
    /// What each unit of a route costs in an area, which is a number up to 63. Default 1.
    #[must_use]
    pub fn area_cost(mut self, area: u8, cost: f32) -> Self {
        self.area_costs.push((area, cost));
        self
    }

    /// What has any of these flags is left out, as is what has no flags. Default 0x10, RecastDemo's "disabled".
    #[must_use]
    pub fn exclude_flags(self, exclude_flags: u16) -> Self {
        Self { exclude_flags, ..self }
    }

    fn costs(&self) -> Result<[f32; AREAS]> {
        let mut costs = [1.0; AREAS];
        for &(area, cost) in &self.area_costs {
            if usize::from(area) >= AREAS {
                return Err(Error::new(format_args!(
                    "area_costs names area {area}, but Detour's areas are 0 to 63"
                )));
            }
            if !(0.001..=MOST).contains(&cost) {
                return Err(Error::new(format_args!(
                    "area_costs must be from 0.001 to {MOST}, but area {area} costs {cost}"
                )));
            }
            costs[usize::from(area)] = cost;
        }
        Ok(costs)
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?))
}

fn half(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]])
}

fn place(bytes: &[u8]) -> Option<Place> {
    let along = |axis| word(bytes, axis).map(f32::from_bits);
    Some(swap_up([along(0)?, along(1)?, along(2)?])).filter(is_sound)
}

/// Takes so many records off the front.
fn records<'a, const N: usize>(bytes: &mut &'a [u8], count: u32) -> Option<&'a [[u8; N]]> {
    Some(bytes.split_off(..N.checked_mul(count as usize)?)?.as_chunks().0)
}

/// The arrays of one tile.
struct Tile<'a> {
    build: Build,
    corners: &'a [[u8; 12]],
    polygons: &'a [[u8; 32]],
    /// For each polygon: where its own among the two that follow start, and how many they are.
    parts: &'a [[u8; 12]],
    details: &'a [[u8; 12]],
    triangles: &'a [[u8; 4]],
    off_mesh_links: &'a [[u8; 36]],
}

impl<'a> Tile<'a> {
    /// `reference` is the size of one in this build of Detour.
    fn new(mut bytes: &'a [u8], reference: usize) -> Option<Self> {
        let header = bytes.split_off(..TILE_HEADER)?;
        let [agent_height, max_climb] = [word(header, 15)?, word(header, 17)?].map(f32::from_bits);
        if !(is_sound(&[agent_height, max_climb, 0.0]) && agent_height > 0.0 && max_climb >= 0.0) {
            return None;
        }
        let corners = records(&mut bytes, word(header, 7)?)?;
        let polygons = records(&mut bytes, word(header, 6)?)?;
        let _links = bytes.split_off(..(word(header, 8)? as usize).checked_mul(8 + reference)?)?;
        let parts = records(&mut bytes, word(header, 9)?)?;
        let details = records(&mut bytes, word(header, 10)?)?;
        let triangles = records(&mut bytes, word(header, 11)?)?;
        let _tree = records::<16>(&mut bytes, word(header, 12)?)?;
        let off_mesh_links = records(&mut bytes, word(header, 13)?)?;
        let build = Build { agent_height, max_climb, is_baked: false };
        Some(Self { build, corners, polygons, parts, details, triangles, off_mesh_links })
    }

    fn outline(&self, number: usize) -> Option<Outline> {
        let polygon = &self.polygons[number];
        let part = self.parts.get(number)?;
        let count = usize::from(polygon[30]);
        if !(3..=6).contains(&count) {
            return None;
        }
        let mut corners = Corners::new();
        for index in 0..count {
            corners.push(place(self.corners.get(usize::from(half(polygon, 4 + 2 * index)))?)?);
        }
        let detail = |index: u8| match usize::from(index).checked_sub(count) {
            Some(extra) => place(self.details.get(word(part, 0)? as usize + extra)?),
            None => Some(corners[usize::from(index)]),
        };
        let mut triangles = Vec::new();
        for &[a, b, c, _] in self.triangles.get(word(part, 1)? as usize..)?.get(..usize::from(part[9]))? {
            triangles.push([detail(a)?, detail(b)?, detail(c)?]);
        }
        Some(Outline::new(corners, triangles))
    }
}

struct Reader<'a> {
    plan: Plan,
    costs: [f32; AREAS],
    exclude_flags: u16,
    fingerprint: &'a mut Fingerprint,
}

impl Reader<'_> {
    /// Nothing for a polygon that is left out.
    fn cost(&self, polygon: &[u8; 32]) -> Option<f32> {
        let flags = half(polygon, 28);
        (flags != 0 && flags & self.exclude_flags == 0).then(|| self.costs[usize::from(polygon[31]) % AREAS])
    }

    fn add(&mut self, tile: &Tile, tile_number: u32) -> Option<()> {
        self.plan.build = tile.build;
        for (number, polygon) in tile.polygons.iter().enumerate() {
            let is_off_mesh_link = polygon[31] >> 6 == 1;
            if half(polygon, 28) == 0 || is_off_mesh_link {
                continue;
            }
            let mut outline = tile.outline(number)?;
            if orient(&mut outline.corners) {
                self.fingerprint.add(outline.corners.as_flattened());
            }
            if let Some(cost) = self.cost(polygon) {
                self.plan.outlines.push(Outline { cost, tile: tile_number, ..outline });
            }
        }
        for link in tile.off_mesh_links {
            let ends = [place(link)?, place(&link[12..])?];
            let radius =
                Some(f32::from_bits(word(link, 6)?)).filter(|radius| (0.0..=MOST).contains(radius))?;
            if let Some(cost) = self.cost(tile.polygons.get(usize::from(half(link, 28)))?) {
                self.plan.off_mesh_links.push(OffMeshLink {
                    ends,
                    radius,
                    is_two_way: link[30] & 1 == 1,
                    cost,
                });
            }
        }
        Some(())
    }
}

/// Takes the header off, and returns how many tiles follow.
fn read_header(bytes: &mut &[u8]) -> Result<u32> {
    if word(bytes, 0) == Some(CACHE_MAGIC) {
        return Err(Error::new(
            "this is a tile cache, which holds no polygons; save the navmesh from RecastDemo's Tile Mesh sample",
        ));
    }
    if word(bytes, 0) == Some(SET_MAGIC) {
        *bytes = &bytes[4..];
    }
    match bytes.split_off(..SET_HEADER).map(|header| [word(header, 0), word(header, 1)]) {
        Some([Some(1), Some(count)]) => Ok(count),
        _ => Err(Error::new(
            "this is no tile set as KBEngine or RecastDemo's Solo Mesh and Tile Mesh samples save it; \
             a navmesh from another tool can be exported as .obj",
        )),
    }
}

/// Adds all polygons that have flags to the fingerprint, and the filter unless it is the default.
pub(crate) fn read(mut bytes: &[u8], filter: &Filter, fingerprint: &mut Fingerprint) -> Result<Plan> {
    let build = Build { agent_height: 1.0, max_climb: 0.0, is_baked: false };
    let plan = Plan { outlines: Vec::new(), off_mesh_links: Vec::new(), build };
    let mut reader =
        Reader { plan, costs: filter.costs()?, exclude_flags: filter.exclude_flags, fingerprint };
    let count = read_header(&mut bytes)?;
    for number in 1..=count {
        let damaged = |cause: &str| Error::new(format_args!("tile {number} of {count} {cause}"));
        let reference = if word(bytes, 2) == Some(TILE_MAGIC) { 4 } else { 8 };
        let size = bytes.split_off(..2 * reference).and_then(|front| word(front, reference / 4));
        let data =
            size.and_then(|size| bytes.split_off(..size as usize)).ok_or_else(|| damaged("is cut short"))?;
        if [word(data, 0), word(data, 1)] != [Some(TILE_MAGIC), Some(TILE_VERSION)] {
            return Err(damaged("is not of Detour's version 7"));
        }
        Tile::new(data, reference)
            .and_then(|tile| reader.add(&tile, number))
            .ok_or_else(|| damaged("is damaged"))?;
    }
    if reader.costs != [1.0; AREAS] || reader.exclude_flags != DISABLED {
        reader.fingerprint.add(&reader.costs);
        reader.fingerprint.add(&[reader.exclude_flags.into()]);
    }
    Ok(reader.plan)
}
