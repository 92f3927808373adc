//! Seeded places off the walls, and on the floor.

use ninegrid::{Aspect, Engine, ErrorKind, MapId, MapInfo, Pose, Value};

use crate::contents::in_order;
use crate::dice::{Dice, clamp_to};
use crate::error::Error;
use crate::input::{Catalog, Landscape, Place, Problem, Spawn, Spot};
use crate::text::counted;

/// Random tries for one place, before the open tiles are searched for instead.
const TRIES: usize = 200;

/// In metres: how far from the height that it names a floor is still the one that a declaration means.
const STOREY: f32 = 2.0;

type Area = [f32; 4];

/// The part of `area` that is on the map, if any.
fn clipped([x0, y0, x1, y1]: Area, map: Area) -> Option<Area> {
    let area =
        [x0.min(x1).max(map[0]), y0.min(y1).max(map[1]), x0.max(x1).min(map[2]), y0.max(y1).min(map[3])];
    (area[0] <= area[2] && area[1] <= area[3]).then_some(area)
}

fn distance_squared(area: Area, point: [f32; 2]) -> f32 {
    let nearest = clamp_to(area, point);
    (nearest[0] - point[0]).powi(2) + (nearest[1] - point[1]).powi(2)
}

/// The centres of the open tiles that touch a wall. Where an area is nearly
/// all wall, its open tiles are among them.
fn open_beside_walls(engine: &Engine, map: MapId, info: &MapInfo) -> ninegrid::Result<Vec<[f32; 2]>> {
    let (tile, mut open) = (info.tile_size, Vec::new());
    for [x0, y0, x1, y1] in engine.obstacles(map, Aspect::Walking)? {
        let along = |low: f32, high: f32| {
            (0..((high - low) / tile).round() as u32).map(move |index| low + (index as f32 + 0.5) * tile)
        };
        let above_and_below = along(x0, x1).flat_map(|x| [[x, y0 - tile / 2.0], [x, y1 + tile / 2.0]]);
        let beside = along(y0, y1).flat_map(|y| [[x0 - tile / 2.0, y], [x1 + tile / 2.0, y]]);
        open.extend(above_and_below.chain(beside).filter(|&point| engine.in_wall(map, point) == Ok(false)));
    }
    open.sort_by(|a, b| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
    open.dedup();
    Ok(open)
}

/// For `count` declarations that had to go to the nearest open tiles.
pub fn displaced(first: &Place, count: u64) -> Problem {
    let areas = counted(count, "spawn area");
    first.error(format!("no open tile in {areas}, first here; using the nearest open ones")).note()
}

pub struct Scatter<'a> {
    pub engine: &'a Engine,
    pub map: MapId,
    pub catalog: &'a Catalog,
    pub seed: u64,
    /// The one that the spawn is for.
    pub tick: u64,
}

pub struct Places {
    /// With the ground first, whichever axis the engine has up.
    pub poses: Vec<Pose>,
    /// The area is all wall, so they are the nearest open tiles.
    pub is_displaced: bool,
}

impl Scatter<'_> {
    /// One place for each entity of a declaration. They depend on the seed, the tick, the name and
    /// the walls, and not on what else was spawned.
    pub fn places(&self, spawn: &Spawn) -> Result<Places, Error> {
        let map = self.map;
        let (wanted, or_nearest) = match &spawn.spot {
            &Spot::At(at) => {
                return Ok(Places { poses: vec![Pose::new(at); spawn.count()], is_displaced: false });
            }
            Spot::Among { areas, or_nearest } => (areas, *or_nearest),
        };
        let info = self.engine.map_info(map)?;
        let mut areas: Vec<Area> = wanted.iter().filter_map(|&area| clipped(area, info.bounds)).collect();
        if areas.is_empty() {
            let reason = format!("the area {:?} is off the map, which covers {:?}", wanted[0], info.bounds);
            return Err(Error::Spawn(ErrorKind::OffMap, reason));
        }
        let first = spawn.numbers.as_ref().map_or(0, |numbers| numbers.start);
        let seeds = spawn.name.bytes().map(u64::from).chain([first.into(), self.tick]);
        let mut dice = Dice::new(
            seeds.fold(self.seed, |seed, part| (seed ^ part).wrapping_mul(0x0100_0000_01B3).rotate_left(17)),
        );
        let running = |sum: &mut f64, area: &Area| {
            *sum += f64::from((area[2] - area[0]) * (area[3] - area[1]));
            Some(*sum)
        };
        let sizes: Vec<f64> = areas.iter().scan(0.0, running).collect();

        let mut places = Vec::with_capacity(spawn.count());
        let heights = info.ground.and_then(|it| self.catalog.landscape(it)).map(Landscape::height_range);
        let storey = STOREY * info.units_per_metre;
        let named =
            spawn.def.get("z").and_then(|z| if let &Value::Number(z) = z { Some(z as f32) } else { None });
        // With a height, it keeps to that storey while there is hope of it.
        let on_floor = |at @ [x, y]: [f32; 2], dice: &mut Dice, is_picky: bool| {
            let Some([low, high]) = heights else { return Some(Pose::new(at)) };
            let near = named.unwrap_or_else(|| dice.between(low, high));
            let z = self.engine.floor(map, in_order(self.engine.up(), at, near)).ok()??;
            named.is_none_or(|named| !is_picky || (named - z).abs() <= storey).then(|| Pose::new([x, y, z]))
        };
        while places.len() < spawn.count() {
            let tries = if heights.is_some() { 50 * TRIES } else { TRIES };
            let place = (0..tries).find_map(|attempt| {
                let drawn = dice.unit() * sizes[sizes.len() - 1];
                let at = dice.point_in(areas[sizes.partition_point(|&sum| sum < drawn)]);
                let place = on_floor(at, &mut dice, attempt < TRIES)?;
                if self.engine.in_wall(map, at) == Ok(false) { Some(place) } else { None }
            });
            let Some(place) = place else { break };
            places.push(place);
        }
        if places.len() == spawn.count() {
            return Ok(Places { poses: places, is_displaced: false });
        }

        let open = open_beside_walls(self.engine, map, &info)?.into_iter();
        let mut open = Vec::from_iter(open.filter_map(|at| on_floor(at, &mut dice, false)));
        areas.truncate(1000);
        let distance = |point: &Pose| {
            areas.iter().map(|&area| distance_squared(area, point.at).to_bits()).min().unwrap_or_default()
        };
        open.sort_by_cached_key(distance);
        let mut usable = open.partition_point(|point| distance(point) == 0);
        let mut is_displaced = false;
        if usable == 0 && !places.is_empty() {
            (open, usable) = (places.clone(), places.len());
        } else if usable == 0 && or_nearest && !open.is_empty() {
            usable = open.len().min(spawn.count());
            is_displaced = true;
        } else if usable == 0 {
            let cause =
                if heights.is_some() { "no floor that is open" } else { "no open place: it is all wall" };
            return Err(Error::Spawn(ErrorKind::NotNow, format!("the area has {cause}")));
        }
        let start = dice.below(usable);
        places.extend(open[..usable].iter().cycle().skip(start).take(spawn.count() - places.len()));
        Ok(Places { poses: places, is_displaced })
    }
}
