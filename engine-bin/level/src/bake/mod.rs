//! A navmesh from triangles, a tile at a time.
//!
//! As in Recast, the triangles are sorted into cells of half the agent's radius, which makes a soup of them into floors
//! and steps. Unlike there, nothing is rounded to a cell: heights, headroom and the widths of gaps come from the triangles.
//! `bake_tile` lists the steps, none of which can fail, whatever shape the triangles have.

mod clearance;
mod columns;
mod convex;
mod floors;
mod open_ground;
mod paving;
mod regions;
mod rings;
mod straighten;
mod tile;
mod tiling;

use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::navmesh::Navmesh;
use crate::plan::{Build, Outline, Plan};
use crate::plane::{Corners, bounds, clip, middle, winding};
use clearance::measure;
use columns::Columns;
use convex::convex_polygons;
use floors::find_floors;
use open_ground::open_ground;
use paving::paving;
use regions::find_regions;
use rings::Tracer;
use straighten::straighten;
use tile::{INNER, OUTER, SIDE, Tile};
use tiling::{Tiling, too_many_layers};

/// Work is counted in cells that a face touches. A level may have so many faces over each cell. Past those, it may have
/// what takes about a second, and some more for each triangle.
const FREE_LAYERS: usize = 32;
const MOST_WORK: usize = 2_000_000;
const WORK_FOR_TRIANGLE: usize = 500;

fn work(tile: &Tile) -> usize {
    let mut cells = 0.0;
    for face in &tile.faces {
        let piece = clip(&face.corners, OUTER);
        let [low, high] = bounds(&piece);
        cells += winding(&piece).abs() / 2.0 + (high[0] - low[0]) + (high[1] - low[1]) + 1.0;
    }
    cells as usize
}

fn bake_tile(tile: &Tile, outlines: &mut Vec<Outline>) {
    let columns = Columns::new(tile);
    let floors = find_floors(tile, &columns);
    let clearances = measure(tile, &columns, &floors);
    // For each cell, its floor in the region at hand.
    let mut plan = vec![None; SIDE * SIDE];
    for region in find_regions(&floors, &clearances) {
        for &number in region.floors.iter().chain(&region.fringe) {
            plan[floors[number].cell as usize] = Some(number as u32);
        }
        let tracer =
            Tracer { floors: &floors, clearances: &clearances, region: &region, radius: tile.radius() };
        let mut rings = straighten(&tracer.rings());
        for place in rings.iter_mut().flatten() {
            *place = tile.frame.within_level(*place);
        }
        for corners in convex_polygons(&rings) {
            let in_cells = Corners::from_iter(corners.iter().map(|&corner| tile.frame.within_tile(corner)));
            outlines.push(Outline::new(corners, paving(tile, &columns, &floors, &plan, &in_cells)));
        }
        for &number in region.floors.iter().chain(&region.fringe) {
            plan[floors[number].cell as usize] = None;
        }
    }
}

pub(crate) fn bake(mesh: &Mesh, agent: Agent, mut progress: impl FnMut(usize, usize)) -> Result<Navmesh> {
    agent.check()?;
    let tiling = Tiling::new(mesh.distinct_triangles(), agent)?;

    // Open ground is quick, so it is done while the rest is weighed.
    let mut outlines = Vec::new();
    let mut rest = Vec::new();
    let mut work_left = MOST_WORK + WORK_FOR_TRIANGLE * tiling.triangles();
    for number in 0..tiling.tiles() {
        progress(number - rest.len(), tiling.tiles());
        let tile = tiling.tile(number);
        if !tile.faces.iter().any(|face| face.is_floor) {
            continue;
        }
        let excess = match open_ground(&tile) {
            Some(squares) => {
                // Joining looks at each pair.
                let pairs = squares.len().pow(2);
                outlines.extend(squares);
                pairs.saturating_sub(FREE_LAYERS.pow(2))
            }
            None => {
                rest.push(number);
                work(&tile).saturating_sub(FREE_LAYERS * SIDE * SIDE)
            }
        };
        let left = work_left.checked_sub(excess);
        work_left = left.ok_or_else(|| too_many_layers(tile.frame.within_level(middle(&INNER))))?;
    }
    for (done, &number) in (tiling.tiles() - rest.len()..).zip(&rest) {
        progress(done, tiling.tiles());
        bake_tile(&tiling.tile(number), &mut outlines);
    }
    progress(tiling.tiles(), tiling.tiles());

    let build = Build { agent_height: agent.height, max_climb: agent.max_climb, is_baked: true };
    Navmesh::new(Plan { outlines, off_mesh_links: Vec::new(), build }, || {
        let [low, high] = bounds(mesh.triangles.as_flattened());
        let extent = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        Error::new(format_args!(
            "nothing is walkable in a level that measures {extent:?}, with its height last; is `up` the right axis, \
             do the floors face up, and is there room for an agent of radius {} and height {}? \
             A navmesh that was exported as a mesh must be named as `navmesh`",
            agent.radius, agent.height
        ))
    })
}
