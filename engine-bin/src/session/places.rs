//! Seeded places off the walls.

use ninegrid::{Aspect, Engine, ErrorKind, MapId, MapInfo};

use super::{Refused, Session};
use crate::dice::{Dice, clamp_to};
use crate::input::{Spawn, Spot};

/// Random tries for one place, before the open tiles are searched for instead.
const TRIES: usize = 200;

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

impl Session {
    /// One place for each entity of a declaration. They depend on the seed, the tick, the name and
    /// the walls, and not on what else was spawned.
    pub(super) fn places(&mut self, spawn: &Spawn, map: MapId) -> Result<Vec<[f32; 2]>, Refused> {
        let (wanted, or_nearest) = match &spawn.spot {
            &Spot::At(at) => return Ok(vec![at; spawn.count()]),
            Spot::Among { areas, or_nearest } => (areas, *or_nearest),
        };
        let info = self.engine.map_info(map)?;
        let mut areas: Vec<Area> = wanted.iter().filter_map(|&area| clipped(area, info.bounds)).collect();
        if areas.is_empty() {
            let reason = format!("the area {:?} is off the map, which covers {:?}", wanted[0], info.bounds);
            return Err(Refused::new(ErrorKind::OffMap, reason));
        }
        let first = spawn.numbers.as_ref().map_or(0, |numbers| numbers.start);
        let seeds = spawn.name.bytes().map(u64::from).chain([first.into(), self.next_tick]);
        let mut dice = Dice::new(
            seeds.fold(self.seed, |seed, part| (seed ^ part).wrapping_mul(0x0100_0000_01B3).rotate_left(17)),
        );
        let running = |sum: &mut f64, area: &Area| {
            *sum += f64::from((area[2] - area[0]) * (area[3] - area[1]));
            Some(*sum)
        };
        let sizes: Vec<f64> = areas.iter().scan(0.0, running).collect();

        let mut places = Vec::with_capacity(spawn.count());
        while places.len() < spawn.count() {
            let mut tries = (0..TRIES).map(|_| {
                let drawn = dice.unit() * sizes[sizes.len() - 1];
                dice.point_in(areas[sizes.partition_point(|&sum| sum < drawn)])
            });
            let Some(place) = tries.find(|&place| self.engine.in_wall(map, place) == Ok(false)) else {
                break;
            };
            places.push(place);
        }
        if places.len() == spawn.count() {
            return Ok(places);
        }

        let mut open = open_beside_walls(&self.engine, map, &info)?;
        areas.truncate(1000);
        let distance = |point: &[f32; 2]| {
            areas.iter().map(|&area| distance_squared(area, *point).to_bits()).min().unwrap_or_default()
        };
        open.sort_by_cached_key(distance);
        let mut usable = open.partition_point(|point| distance(point) == 0);
        if usable == 0 && !places.is_empty() {
            (open, usable) = (places.clone(), places.len());
        } else if usable == 0 && or_nearest && !open.is_empty() {
            usable = open.len().min(spawn.count());
            self.displaced.get_or_insert((spawn.place.clone(), 0)).1 += 1;
        } else if usable == 0 {
            return Err(Refused::new(ErrorKind::NotNow, "the area has no open place: it is all wall"));
        }
        let start = dice.below(usable);
        places.extend(open[..usable].iter().cycle().skip(start).take(spawn.count() - places.len()));
        Ok(places)
    }
}
