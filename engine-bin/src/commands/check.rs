//! `ninegrid check`

mod floors;

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use clap::Args;
use ninegrid::{Config, EntityId, EntityInfo, EntityKind, MapId, Value, ViewMode};

use super::world::WorldArgs;
use super::{Outcome, print, show_all};
use crate::input::{Command, Name, Place, Problems, Timed};
use crate::session::Session;
use crate::text::{counted, grouped, printable, quoted};

const MAPS_LISTED: usize = 40;

/// Validate a world without running it, sum it up, and warn of likely mistakes
#[derive(Args)]
#[command(after_help = "Example:\n  ninegrid check camp.toml")]
pub struct Check {
    #[command(flatten)]
    world: WorldArgs,
}

/// Warnings of one sort are shown for the first few, and counted for the rest.
struct Lint<'a> {
    problems: &'a mut Problems,
    counts: BTreeMap<&'static str, (u64, Place)>,
}

impl Lint<'_> {
    const SHOWN: u64 = 3;

    fn warn(&mut self, sort: &'static str, place: &Place, message: impl FnOnce() -> String) {
        let (count, next) = self.counts.entry(sort).or_insert_with(|| (0, place.clone()));
        *count += 1;
        if *count <= Self::SHOWN {
            self.problems.push(place.error(message()).warning());
        } else if *count == Self::SHOWN + 1 {
            *next = place.clone();
        }
    }

    fn finish(self) {
        for (sort, (count, next)) in self.counts.into_iter().filter(|(_, (count, _))| *count > Self::SHOWN) {
            self.problems.push(
                next.error(format!("and {} more {sort}, from here on", grouped(count - Self::SHOWN)))
                    .warning(),
            );
        }
    }
}

impl Check {
    pub fn execute(self) -> Outcome {
        let (mut problems, mut declared) = (Problems::default(), Vec::new());
        let (mut session, _) = self.world.build(Config::new().threads(1), &mut problems, |spawn, id| {
            declared.push((id, spawn.place.clone()))
        });
        let mut commands = 0;
        if let Some(session) = &mut session {
            let mut lint = Lint { problems: &mut problems, counts: BTreeMap::new() };
            std::mem::take(&mut session.map_warnings)
                .into_iter()
                .for_each(|warning| lint.problems.push(warning));
            let linted = lint_entities(session, &declared, &mut lint)
                .and_then(|()| floors::lint_floors(session, &declared, &mut lint))
                .and_then(|()| lint_chasers(session, &declared, &mut lint));
            commands = lint_commands(session, &mut lint);
            lint.finish();
            linted.map_err(|error| error.to_string())?;
        }
        let verdict = show_all(&mut problems);
        let summary = match session {
            Some(session) if verdict.is_ok() => {
                summary(&session, commands).map_err(|error| error.to_string())?
            }
            _ => String::new(),
        };
        print(&format!(
            "{}{}, {}\n",
            summary,
            counted(problems.errors, "error"),
            counted(problems.warnings, "warning")
        ))?;
        verdict
    }
}

fn lint_entities(session: &Session, declared: &[(EntityId, Place)], lint: &mut Lint) -> ninegrid::Result<()> {
    let engine = &session.engine;
    let name = |entity: &EntityInfo| quoted(session.names.of(entity.tag));
    let mut players = BTreeMap::<MapId, Vec<(EntityInfo, &Place, bool)>>::new();
    for (id, place) in declared {
        let entity = engine.entity_info(*id)?;
        if engine.in_wall(entity.map, entity.position)? && entity.kind != EntityKind::Object {
            lint.warn("inside a wall", place, || {
                format!("{} {} is inside a wall", entity.kind, name(&entity))
            });
        }
        for warning in ninegrid::calls::warnings_of(engine, *id)? {
            lint.warn("settings without effect", place, || {
                format!("{} {}: {warning}", entity.kind, name(&entity))
            });
        }
        if entity.kind == EntityKind::Player && !entity.hidden {
            players.entry(entity.map).or_default().push((entity, place, false));
        }
    }
    players
        .values_mut()
        .for_each(|players| players.sort_by(|a, b| a.0.position[0].total_cmp(&b.0.position[0])));
    for (id, place) in declared {
        let monster = engine.entity_info(*id)?;
        let (Some(radius), map) = (monster.radius, engine.map_info(monster.map)?) else { continue };
        if engine.entity_def(*id)?.get("ask_host") == Some(&true.into()) {
            lint.warn("with ask_host", place, || {
                format!("{} has ask_host, which only a host that embeds the engine answers", name(&monster))
            });
        }
        if let Some(leash) = monster.leash.filter(|&leash| leash < radius) {
            let message = || {
                format!(
                    "{} has a leash of {leash}, shorter than its radius of {radius}, so it gives up on what it spots at the rim",
                    name(&monster)
                )
            };
            lint.warn("with a leash shorter than the radius", place, message);
        }
        let view =
            if map.view == ViewMode::Zones { map.zone_size - 2.0 * map.view_margin } else { map.view_radius };
        if map.view != ViewMode::Off && radius > view.max(monster.visible_from) {
            let message = || {
                format!(
                    "{} can spot from {radius}, beyond the view distance of {view}, so a player may be spotted before seeing it",
                    name(&monster)
                )
            };
            lint.warn("that can spot from beyond the view distance", place, message);
        }
        let Some(players) = players.get_mut(&monster.map) else { continue };
        let [x, y] = monster.position;
        let first = players.partition_point(|player| player.0.position[0] < x - radius);
        for (player, place, warned) in
            players[first..].iter_mut().take_while(|player| player.0.position[0] <= x + radius)
        {
            let (dx, dy, dz) = (player.position[0] - x, player.position[1] - y, player.z - monster.z);
            if !*warned
                && dx * dx + dy * dy + dz * dz <= radius * radius
                && engine.line_of_sight(monster.map, monster.point, player.point)?
            {
                *warned = true;
                lint.warn("who start within a monster's radius", place, || {
                    format!("player {} starts within the radius of {}", name(player), name(&monster))
                });
            }
        }
    }
    Ok(())
}

fn lint_chasers(session: &Session, declared: &[(EntityId, Place)], lint: &mut Lint) -> ninegrid::Result<()> {
    let (engine, mut packs) = (&session.engine, BTreeMap::<_, Vec<(EntityInfo, &Place)>>::new());
    let name = |entity: &EntityInfo| quoted(session.names.of(entity.tag));
    for (id, place) in declared {
        let Some(chaser) = Some(engine.entity_info(*id)?).filter(|entity| entity.leash.is_some()) else {
            continue;
        };
        let def = engine.entity_def(*id)?;

        if let Some(&Value::Whole(pack)) = def.get("pack") {
            packs.entry((chaser.map, pack)).or_default().push((chaser, place));
        }
    }
    for pack in packs.values() {
        let apart = |a: &EntityInfo, b: &EntityInfo| {
            (a.position[0] - b.position[0]).hypot(a.position[1] - b.position[1])
        };
        // Whoever is furthest from a member is at the rim of the pack, in one of these directions or near it.
        let towards = |[x, y]: [f32; 2]| {
            pack.iter().map(|it| &it.0).max_by(|a, b| {
                (x * a.position[0] + y * a.position[1]).total_cmp(&(x * b.position[0] + y * b.position[1]))
            })
        };
        let rim: Vec<_> = (0..32u8)
            .map(|step| (f32::from(step) * std::f32::consts::TAU / 32.0).sin_cos())
            .filter_map(|(y, x)| towards([x, y]))
            .collect();
        let too_far = pack.iter().find_map(|(one, place)| {
            Some((one, rim.iter().find(|other| Some(apart(one, other)) > one.leash)?, place))
        });
        if let Some((one, other, place)) = too_far {
            lint.warn("packs spread wider than their leash", place, || {
                format!(
                    "{} is {:.1} from {} of its pack, further than its leash, so it gives up on its way to help, and may take the pack home with it",
                    name(one),
                    apart(one, other),
                    name(other)
                )
            });
        }
    }
    Ok(())
}

/// Returns how many there are.
fn lint_commands(session: &mut Session, lint: &mut Lint) -> u64 {
    let mut count = 0;
    let mut spawned: HashSet<Name> = session.recorded().map(|(name, _)| name.into()).collect();
    while let Some(Timed { tick, command, place }) = &session.take_pending() {
        count += 1;
        if let Command::Spawn(spawn) = command {
            spawned.extend(spawn.names());
            let map = session
                .names
                .map(spawn.map.as_deref())
                .ok()
                .and_then(|map| session.engine.map_info(map).ok());
            let (view, metre) = map.map_or((ViewMode::Radius, 1.0), |map| (map.view, map.units_per_metre));
            for warning in ninegrid::calls::warnings_on(&spawn.def, spawn.kind, view, metre) {
                lint.warn("settings without effect", place, || {
                    format!("{} {}: {warning}", spawn.kind, quoted(&spawn.name))
                });
            }
        }
        for name in command
            .names()
            .0
            .into_iter()
            .filter(|&name| !spawned.contains(name) && !session.names.is_taken(name))
        {
            let cause = || session.names.entity(name).err().map(|refused| refused.reason).unwrap_or_default();
            lint.warn("commands that will be refused", place, || {
                format!("this command will be refused in tick {tick}: {}", cause())
            });
        }
        if *tick > session.ticks {
            lint.warn("commands after the last tick", place, || {
                format!("this command is for tick {tick}, after the last tick ({})", session.ticks)
            });
        }
    }
    count
}

fn summary(session: &Session, commands: u64) -> ninegrid::Result<String> {
    let (engine, mut census) = (&session.engine, BTreeMap::<MapId, [u64; 3]>::new());
    for (_, id) in session.names.entities() {
        let entity = engine.entity_info(id)?;
        census.entry(entity.map).or_default()[entity.kind as usize] += 1;
    }
    let describe = |[players, monsters, objects]: [u64; 3], tiles| {
        [(monsters, "monster"), (players, "player"), (objects, "object"), (tiles, "wall tile")]
            .map(|(count, noun)| counted(count, noun))
            .join(", ")
    };
    let (mut text, mut all_tiles, maps) = (String::new(), 0, session.names.maps().count());
    for (index, (name, map)) in session.names.maps().enumerate() {
        let info = engine.map_info(map)?;
        let along = |low: f32, high: f32| ((high - low) / info.tile_size).round().max(1.0) as u64;
        let tiles: u64 =
            engine.walls(map)?.iter().map(|&[x0, y0, x1, y1]| along(x0, x1) * along(y0, y1)).sum();
        all_tiles += tiles;
        if index < MAPS_LISTED {
            let ([x0, y0, x1, y1], contents) =
                (info.bounds, describe(census.get(&map).copied().unwrap_or_default(), tiles));
            _ = writeln!(
                text,
                "map {}: {} x {} from [{x0}, {y0}], view {}; {contents}",
                printable(name),
                x1 - x0,
                y1 - y0,
                info.view
            );
            if let Some(level) = session.landscape(map).and_then(|landscape| landscape.level.as_ref()) {
                _ = writeln!(text, "  {}", floors::summary(level));
            }
        }
    }
    let totals = [0, 1, 2].map(|kind| census.values().map(|counts| counts[kind]).sum());
    _ = writeln!(text, "world: {}, {}", counted(maps as u64, "map"), describe(totals, all_tiles));
    let (commands, recorded) =
        (counted(commands, "command"), counted(session.recorded().count() as u64, "recorded player"));
    _ = writeln!(
        text,
        "run: {} at {} a second, {commands}, {recorded}",
        counted(session.ticks, "tick"),
        session.tick_rate
    );
    Ok(text)
}
