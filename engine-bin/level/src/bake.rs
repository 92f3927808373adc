//! A navmesh from triangles, by Recast's method, a tile at a time.

use rerecast::{Aabb3d, AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder};

use crate::agent::Agent;
use crate::error::{Error, Result, guarded};
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plan::{Build, Outline, Plan};
use crate::plane::{Place, bounds, swap_up};

/// These are all in cells. A level no larger than the first is one tile.
const LARGEST_TILE: u32 = 1024;
const TILE: u32 = 256;
const WIDEST: f32 = 16_384.0;
const TALLEST: f32 = 60_000.0;

impl Agent {
    /// The width and the height of a cell.
    fn cell(&self) -> [f32; 2] {
        [(self.radius / 2.0).max(self.height / 20.0), self.height / 10.0]
    }

    fn radius_in_cells(&self) -> u16 {
        (self.radius / self.cell()[0]).ceil() as u16
    }
}

pub(crate) fn bake(mesh: &Mesh, agent: Agent, mut progress: impl FnMut(usize, usize)) -> Result<Navmesh> {
    agent.check()?;
    let ([low, high], [width, height]) = (bounds(mesh.triangles.as_flattened()), agent.cell());
    let extent = [0, 1, 2].map(|axis| high[axis] - low[axis]);
    if extent[0].max(extent[1]) > WIDEST * width || extent[2] > TALLEST * height {
        return Err(Error::new(format_args!(
            "the level measures {extent:?}, past the limit of {} across and {} high for this agent; \
             if its units are not metres, give agent_radius, agent_height and max_climb in them",
            WIDEST * width,
            TALLEST * height
        )));
    }
    let cells = [0, 1].map(|axis| ((extent[axis] / width + 0.5) as u32).max(1));
    let is_tiled = cells.iter().any(|&count| count > LARGEST_TILE);
    let (tile, border) = if is_tiled { ([TILE; 2], agent.radius_in_cells() + 3) } else { (cells, 0) };
    let (counts, margin) =
        ([0, 1].map(|axis| cells[axis].div_ceil(tile[axis]) as usize), f32::from(border) * width);
    let mut tiles = vec![Vec::new(); counts[0] * counts[1]];
    for &triangle in &mesh.triangles {
        let index = |axis: usize, along: f32| {
            (((along - low[axis]) / (tile[axis] as f32 * width)) as usize).min(counts[axis] - 1)
        };
        let [from, to] = bounds(&triangle);
        let [columns, rows] =
            [0, 1].map(|axis| index(axis, from[axis] - margin)..=index(axis, to[axis] + margin));
        let is_floor = agent.can_stand_on(triangle);
        rows.for_each(|row| {
            columns.clone().for_each(|column| tiles[row * counts[0] + column].push((triangle, is_floor)))
        });
    }
    let mut outlines = Vec::new();
    for (number, triangles) in tiles.iter().enumerate() {
        progress(number, tiles.len());
        if triangles.iter().any(|&(_, is_floor)| is_floor) {
            let index = [number % counts[0], number / counts[0]];
            let [[x0, y0], [x1, y1]] = [(0, -margin), (1, margin)].map(|(past, margin)| {
                [0, 1].map(|axis| {
                    low[axis] + ((index[axis] as u32 + past) * tile[axis]) as f32 * width + margin
                })
            });
            let area = Aabb3d { min: [x0, low[2], y0].into(), max: [x1, high[2] + height, y1].into() };
            let complaint = format!("the level cannot be baked between {:?} and {:?}", [x0, y0], [x1, y1]);
            let baked = || {
                bake_tile(triangles, area, border, agent)
                    .map_err(|cause| Error::new(format_args!("{complaint}: {cause}")))
            };
            outlines.extend(guarded(&complaint, baked)?);
        }
    }
    progress(tiles.len(), tiles.len());
    let build = Build { agent_height: agent.height, max_climb: agent.max_climb, is_baked: true };
    Navmesh::new(Plan { outlines, off_mesh_links: Vec::new(), build }, || {
        Error::new(format_args!(
            "nothing is walkable in a level that measures {extent:?}, with its height last; is `up` the right axis, do the floors face up, \
             and is there room for an agent of radius {} and height {}?",
            agent.radius, agent.height
        ))
    })
}

/// With the settings that Recast's own demo starts from, so that routes are those that its users know.
fn bake_tile(
    triangles: &[([Place; 3], bool)],
    aabb: Aabb3d,
    border: u16,
    agent: Agent,
) -> std::result::Result<Vec<Outline>, Box<dyn std::error::Error>> {
    let [cell_size, cell_height] = agent.cell();
    let (headroom, climb) =
        ((agent.height / cell_height).round() as u16, (agent.max_climb / cell_height + 1e-4) as u16);
    let mut field = HeightfieldBuilder { aabb, cell_size, cell_height }.build()?;
    for &([a, b, c], is_floor) in triangles {
        let area = if is_floor { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        field.rasterize_triangle([a, c, b].map(|corner| swap_up(corner).into()), area, climb)?;
    }
    field.filter_low_hanging_walkable_obstacles(climb);
    field.filter_ledge_spans(headroom, climb);
    field.filter_walkable_low_height_spans(headroom);
    let mut field = field.into_compact(headroom, climb)?;
    field.erode_walkable_area(agent.radius_in_cells());
    field.build_distance_field();
    field.build_regions(border, 8 * 8, 20 * 20)?;
    let polygons = field
        .build_contours(1.3, 40, BuildContoursFlags::TESSELLATE_SOLID_WALL_EDGES)
        .into_polygon_mesh(6)?;
    let details = DetailNavmesh::new(&polygons, &field, 6.0 * cell_size, cell_height)?;
    let corner = |index: u16| {
        let (cell, origin) = (polygons.vertices[usize::from(index)], polygons.aabb.min);
        [
            origin.x + f32::from(cell.x) * cell_size,
            origin.z + f32::from(cell.z) * cell_size,
            origin.y + f32::from(cell.y) * cell_height,
        ]
    };
    let outline = |(indexes, part): (_, &rerecast::SubMesh)| {
        // Recast lifts its details by a cell.
        let detail = |index: u8| {
            let at = details.vertices[part.base_vertex_index as usize + usize::from(index)];
            [at.x, at.z, at.y - cell_height]
        };
        let triangles =
            &details.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];
        Outline::new(
            Iterator::map(indexes, corner).collect(),
            triangles.iter().map(|indexes| indexes.map(detail)).collect(),
        )
    };
    Ok(polygons.polygons().zip(&details.meshes).map(outline).collect())
}
