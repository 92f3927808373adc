//! The maps of a recording, with their obstacles and groups.

use std::collections::HashMap;

use ninegrid::{Aspect, MapId, Result};
use serde::Serialize;

use super::timeline::{Moment, Spans, Timeline};
use crate::input::Landscape;
use crate::session::Session;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct MapRecord {
    name: String,
    /// Of one that `--replay-map` leaves out, only the name is of use.
    is_kept: bool,
    life: [Moment; 2],
    bounds: [f32; 4],
    view: &'static str,
    view_walls: bool,
    zone_size: f32,
    piece_sizes: Timeline,
    /// Which of the landscapes it has.
    landscape: Option<usize>,
    walls: Spans,
    /// These two hold the walls as well, or else nothing.
    barriers: Spans,
    screens: Spans,
    groups: Spans,
}

#[derive(Serialize)]
struct LandscapeRecord {
    #[serde(skip)]
    fingerprint: u64,
    storeys: Vec<f32>,
    /// Each is its storey, its shade, and then x and y of each corner.
    polygons: Vec<Vec<f32>>,
}

impl LandscapeRecord {
    fn of(landscape: &Landscape) -> Self {
        let polygon = |corners: &Vec<[f32; 3]>| {
            let numbers = [landscape.storey_of(corners) as f32, landscape.shade_of(corners)]
                .into_iter()
                .chain(corners.iter().flat_map(|&[x, y, _]| [x, y]));
            numbers.map(|number| (number * 100.0).round() / 100.0).collect()
        };
        Self {
            fingerprint: landscape.ground.fingerprint(),
            storeys: landscape.storeys.clone(),
            polygons: landscape.polygons.iter().map(polygon).collect(),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Maps {
    landscapes: Vec<LandscapeRecord>,
    #[serde(rename = "maps")]
    records: Vec<MapRecord>,
    #[serde(skip)]
    indexes: HashMap<MapId, usize>,
    #[serde(skip)]
    wall_edits: Option<u64>,
}

impl Maps {
    pub fn index_of(&self, map: MapId) -> Option<usize> {
        self.indexes.get(&map).copied()
    }

    pub fn keeps(&self, map: MapId) -> bool {
        self.index_of(map).is_some_and(|index| self.records[index].is_kept)
    }

    pub fn keeps_any(&self) -> bool {
        self.records.iter().any(|record| record.is_kept)
    }

    /// Returns how many numbers were added.
    pub fn record(&mut self, now: Moment, session: &Session, only: Option<&str>) -> Result<usize> {
        let (engine, mut numbers) = (&session.engine, 0);
        let walls_changed = self.wall_edits.replace(session.wall_edits) != Some(session.wall_edits);
        for (name, map) in session.names.maps() {
            let (info, index) =
                (engine.map_info(map)?, *self.indexes.entry(map).or_insert(self.records.len()));
            if index == self.records.len() {
                let landscape = session.landscape(map).filter(|_| only.is_none_or(|only| only == name)).map(
                    |landscape| {
                        self.landscapes
                            .iter()
                            .position(|it| Some(it.fingerprint) == info.ground)
                            .unwrap_or_else(|| {
                                numbers += self
                                    .landscapes
                                    .push_mut(LandscapeRecord::of(landscape))
                                    .polygons
                                    .iter()
                                    .map(Vec::len)
                                    .sum::<usize>();
                                self.landscapes.len() - 1
                            })
                    },
                );
                self.records.push(MapRecord {
                    landscape,
                    name: name.into(),
                    is_kept: only.is_none_or(|only| only == name),
                    life: [now; 2],
                    bounds: info.bounds,
                    view: info.view.name(),
                    view_walls: info.view_walls,
                    zone_size: info.zone_size,
                    ..MapRecord::default()
                });
            }
            let MapRecord { is_kept, life, piece_sizes, walls, barriers, screens, .. } =
                &mut self.records[index];
            life[1] = now;
            piece_sizes.set(now, &[info.piece_size]);
            if !(*is_kept && walls_changed) {
                [walls, barriers, screens].into_iter().for_each(|spans| spans.keep_all(now));
                continue;
            }
            let plain = engine.walls(map)?;
            for (spans, aspect) in [(barriers, Aspect::Walking), (screens, Aspect::Sight)] {
                let rects = Some(engine.obstacles(map, aspect)?).filter(|rects| *rects != plain);
                rects.into_iter().flatten().for_each(|rect| _ = spans.keep(now, rect, &mut numbers));
            }
            plain.into_iter().for_each(|rect| _ = walls.keep(now, rect, &mut numbers));
        }
        for group in engine.groups()? {
            let Some(index) = self.index_of(group.map).filter(|_| self.keeps(group.map)) else { continue };
            let (span, [x0, y0, x1, y1]) =
                (self.records[index].groups.keep(now, group.alert_area, &mut numbers), group.bounds);
            numbers += span.3.set(now, &[x0, y0, x1, y1, group.intruders.len() as f32]);
        }
        Ok(numbers)
    }
}
