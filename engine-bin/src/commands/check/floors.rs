//! Warnings of spawns and waypoints that are off the floor, or cut off from the rest.

use std::collections::BTreeMap;

use ninegrid::{EntityId, EntityInfo, EntityKind, MapId, Pose, Value};
use ninegrid_level::{Islands, Level};

use super::Lint;
use crate::input::Place;
use crate::session::Session;
use crate::text::{counted, quoted};

/// How far above or below hills a chaser may start.
const AFLOAT: f32 = 2.0;

struct Spawned<'a> {
    entity: EntityInfo,
    path: Vec<Pose>,
    place: &'a Place,
}

impl Spawned<'_> {
    fn title(&self, session: &Session) -> String {
        format!("{} {}", self.entity.kind, quoted(session.names.of(self.entity.tag)))
    }
}

pub(super) fn summary(level: &Level) -> String {
    let islands = level.islands();
    let areas = islands.areas();
    let polygons = counted(level.polygons().count() as u64, "polygon");
    let mut text = format!("navmesh: {polygons}, {}", counted(areas.len() as u64, "island"));
    if areas.len() > 1 {
        text +=
            &format!("; the largest has {:.0}% of the floor", 100.0 * areas[0] / areas.iter().sum::<f32>());
    }
    text
}

pub(super) fn lint_floors(
    session: &Session,
    declared: &[(EntityId, Place)],
    lint: &mut Lint,
) -> ninegrid::Result<()> {
    let mut maps = BTreeMap::<MapId, Vec<Spawned>>::new();
    for (id, place) in declared {
        let entity = session.engine.entity_info(*id)?;
        let path = match session.engine.entity_def(*id)?.get("path") {
            Some(Value::Points(points)) => points.iter().map(|&at| Pose::new(at)).collect(),
            Some(Value::Waypoints(poses)) => poses.to_vec(),
            _ => Vec::new(),
        };
        // A lamp or a trigger may hang anywhere.
        if entity.kind != EntityKind::Object || !path.is_empty() {
            maps.entry(entity.map).or_default().push(Spawned { entity, path, place });
        }
    }
    for (map, all) in maps {
        match session.landscape(map).map(|landscape| &landscape.level) {
            Some(Some(level)) => lint_level(session, &level.islands(), &all, lint)?,
            Some(None) => lint_hills(session, &all, lint)?,
            None => {}
        }
    }
    Ok(())
}

fn lint_hills(session: &Session, all: &[Spawned], lint: &mut Lint) -> ninegrid::Result<()> {
    for spawned @ Spawned { entity, .. } in all {
        let floor = session.engine.floor(entity.map, entity.point)?;
        if entity.leash.is_some() && floor.is_none_or(|floor| (floor - entity.z).abs() > AFLOAT) {
            warn_of_no_floor(session, spawned, lint);
        }
    }
    Ok(())
}

fn warn_of_no_floor(session: &Session, spawned: &Spawned, lint: &mut Lint) {
    lint.warn("far from any floor", spawned.place, || {
        format!("{} is far from any floor that it can walk", spawned.title(session))
    });
}

/// Where most stand. The largest island counts one more, and the larger wins a tie.
fn main_island(islands: &Islands, homes: &[Option<usize>]) -> usize {
    let mut counts = vec![0; islands.areas().len()];
    counts[0] = 1;
    for &island in homes.iter().flatten() {
        counts[island] += 1;
    }
    (0..counts.len()).rev().max_by_key(|&island| counts[island]).unwrap_or(0)
}

fn lint_level(
    session: &Session,
    islands: &Islands,
    all: &[Spawned],
    lint: &mut Lint,
) -> ninegrid::Result<()> {
    let homes = Vec::from_iter(all.iter().map(|spawned| islands.at(spawned.entity.point)));
    let main = main_island(islands, &homes);
    for (spawned, home) in all.iter().zip(homes) {
        let Some(home) = home else {
            warn_of_no_floor(session, spawned, lint);
            continue;
        };
        if home != main {
            lint.warn("cut off from the rest", spawned.place, || {
                let area = islands.areas()[home];
                format!(
                    "{} is cut off from the rest, on an island of {area:.0} square units",
                    spawned.title(session)
                )
            });
        }
        lint_path(session, islands, spawned, home, lint)?;
    }
    Ok(())
}

fn lint_path(
    session: &Session,
    islands: &Islands,
    spawned: &Spawned,
    home: usize,
    lint: &mut Lint,
) -> ninegrid::Result<()> {
    let mut z = spawned.entity.z;
    for (number, waypoint) in (1..).zip(&spawned.path) {
        let [x, y] = waypoint.at;
        z = waypoint.z.unwrap_or(z);
        let mut island = islands.at([x, y, z]);
        // Without a height, it is on the floor that is nearest to the walker's.
        if island.is_none() && waypoint.z.is_none() {
            z = session.engine.floor(spawned.entity.map, [x, y, z])?.unwrap_or(z);
            island = islands.at([x, y, z]);
        }
        let (sort, fault) = match island {
            None => ("waypoints far from any floor", "is far from any floor"),
            Some(island) if island != home => {
                ("waypoints that are cut off", "is cut off from where it starts")
            }
            Some(_) => continue,
        };
        lint.warn(sort, spawned.place, || {
            format!("waypoint {number} of {}, at [{x}, {y}], {fault}", spawned.title(session))
        });
    }
    Ok(())
}
