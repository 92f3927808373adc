//! Chasers under load: how long they stand waiting for routes, and what a mass pull costs.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use ninegrid::{AlertKind, Config, Engine, EntityDef, EntityId, MapDef, Result, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::input::{Options, Problems, load};
use ninegrid_cli::session::Session;

use crate::dungeon::{dungeon, near, open_place};
use crate::race::percentile;
use crate::{Report, SEED, monsters};

const TICKS: usize = 600;

/// By chaser: its target, and for how many ticks it has stood.
type Pursuits = HashMap<EntityId, (EntityId, u32)>;

/// Each map gets so many players who keep running, each with so many chasers.
pub fn hunt(
    config: Config,
    maps: Vec<MapDef>,
    ([players, chasers], spacing): ([usize; 2], f32),
) -> Result<(Engine, Pursuits)> {
    let (mut engine, mut dice) = (Engine::new(config)?, Dice::new(SEED));
    let mut pursuits = Pursuits::new();
    for def in maps {
        let map = engine.add_map(def)?;
        for _ in 0..players {
            let start = open_place(&engine, map, &mut dice);
            let path = Vec::from_iter((0..8).map(|_| near(&engine, map, start, &mut dice)));
            let player =
                engine.spawn_player(map, start, EntityDef::new().speed(7.0).path(path).looped(true))?;
            for _ in 0..chasers {
                let chaser = engine.spawn_monster(
                    map,
                    near(&engine, map, start, &mut dice),
                    EntityDef::new().chase(true).radius(0.0).leash(200.0).spacing(spacing),
                )?;
                engine.provoke(chaser, player)?;
                pursuits.insert(chaser, (player, 0));
            }
        }
    }
    engine.tick()?;
    Ok((engine, pursuits))
}

pub fn chase(name: &str, maps: Vec<MapDef>, crowd: ([usize; 2], f32), report: Report) -> Result<()> {
    let (mut engine, mut pursuits) = hunt(Config::new().threads(1), maps, crowd)?;
    let (mut times, mut in_fight, mut waiting, mut longest) = (Vec::new(), 0u64, 0u64, 0);
    for _ in 0..TICKS {
        let started = Instant::now();
        let tick = engine.tick()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
        tick.alerts()
            .filter(|alert| alert.kind() == AlertKind::Disengaged)
            .for_each(|alert| _ = pursuits.remove(&alert.observer().id()));
        let (snapshot, moved) = (
            tick.snapshot(),
            std::collections::HashSet::<_>::from_iter(tick.snapshot().moved().map(|it| it.id)),
        );
        for (&chaser, (player, stood)) in &mut pursuits {
            let [[x, y], [to_x, to_y]] =
                [chaser, *player].map(|id| snapshot.get(id).expect("nobody is removed").position);
            *stood =
                if moved.contains(&chaser) || (x - to_x).hypot(y - to_y) <= 1.0 { 0 } else { *stood + 1 };
            (in_fight, waiting, longest) =
                (in_fight + 1, waiting + u64::from(*stood > 0), longest.max(*stood));
        }
    }
    report(
        &format!("{name}: chasers stand out of reach for"),
        100.0 * waiting as f64 / in_fight as f64,
        "% of a fight",
    );
    report("  at the longest", f64::from(longest) / 20.0, "s");
    report("  the median tick", percentile(times.clone(), 0.5), "ms");
    report("  the 99th percentile", percentile(times, 0.99), "ms");
    Ok(())
}

/// The tick in which they all spot one player and call one another, and the next.
fn pull(count: usize) -> Result<f64> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1))?, Dice::new(SEED));
    let map = engine.add_map(MapDef::new([200.0; 2]))?;
    for _ in 0..count {
        engine.spawn_monster(
            map,
            dice.near([100.0; 2], 30.0),
            EntityDef::new().chase(true).radius(25.0).help_radius(20.0),
        )?;
    }
    engine.tick()?;
    engine.spawn_player(map, [100.0; 2], EntityDef::new())?;
    let started = Instant::now();
    engine.tick().and_then(|_| engine.tick()).map(|_| started.elapsed().as_secs_f64() * 1e3)
}

/// Those on one side spot a player, and those on the other stay idle.
fn call_across_wall(count: usize) -> Result<f64> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1))?, Dice::new(SEED));
    let map = engine.add_map(MapDef::new([200.0; 2]).walls([[100.0, 70.0, 101.0, 130.0]]))?;
    for side in [[90.0, 90.0, 99.0, 110.0], [102.0, 90.0, 111.0, 110.0]].iter().cycle().take(2 * count) {
        engine.spawn_monster(
            map,
            dice.point_in(*side),
            EntityDef::new().chase(true).radius(25.0).help_radius(20.0),
        )?;
    }
    engine.tick()?;
    engine.spawn_player(map, [85.0, 100.0], EntityDef::new())?;
    let started = Instant::now();
    engine.tick().map(|_| started.elapsed().as_secs_f64() * 1e3)
}

/// With no sight limit, so that each chaser has spotted all.
fn log_out(count: usize) -> Result<f64> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1))?, Dice::new(SEED));
    let map = engine.add_map(MapDef::new([50.0; 2]).view(ViewMode::Off).sight_limit(0))?;
    let mut place = || dice.near([25.0; 2], 4.0);
    (0..200).try_for_each(|_| engine.spawn_monster(map, place(), EntityDef::new().chase(true)).map(drop))?;
    let players =
        Result::<Vec<_>>::from_iter((0..count).map(|_| engine.spawn_player(map, place(), EntityDef::new())))?;
    engine.tick()?;
    let started = Instant::now();
    players.into_iter().try_for_each(|player| engine.despawn(player))?;
    engine.tick().map(|_| started.elapsed().as_secs_f64() * 1e3)
}

/// Through a session, as the pipe and the realm have, with 2,000 names that are there.
fn gone_names(count: usize) -> Result<f64> {
    let (file, mut problems) =
        (tempfile::NamedTempFile::with_suffix(".toml").expect("there is room"), Problems::default());
    let world = "map = [{ name = 'm', size = [900, 900] }]\nplayer = [{ name = 'player', count = 2000, area = [0, 0, 900, 900] }]";
    std::fs::write(&file, world).expect("there is room");
    let scenario = load(file.path(), &Options::default(), &mut problems);
    let session =
        Session::new(scenario, Config::new(), &mut problems, |_, _| {}).expect("the world is valid");
    let started = Instant::now();
    assert!((0..count).all(|number| session.names.entity(&format!("player-{}", 3000 + number)).is_err()));
    Ok(started.elapsed().as_secs_f64() * 1e3)
}

pub fn run(report: Report) {
    chase("100 instances of 20 chasers", vec![dungeon(60); 100], ([1, 20], 0.0), report)
        .expect("the world is valid");
    chase("1,000 chasers after 20 players", vec![dungeon(300)], ([20, 50], 0.0), report)
        .expect("the world is valid");
    type Timed = fn(usize) -> Result<f64>;
    let growths: [(&str, Timed, usize); 8] = [
        ("500 chasers who spot 250 players on an island", monsters::island, 250),
        ("the same without the water", monsters::no_island, 250),
        ("a tick of 1,000 followers", monsters::followers, 1000),
        ("a tick of 1,000 who flee", monsters::flights, 1000),
        ("a pull of 5,000 with help_radius", pull, 5000),
        ("2,000 who call for help across a wall, to 2,000", call_across_wall, 2000),
        ("5,000 players who log out beside 200 chasers", log_out, 5000),
        ("500 commands for names that have gone", gone_names, 500),
    ];
    for (figure, time, count) in growths {
        let rounds = Vec::from_iter(
            (0..9).map(|_| [count / 10, count].map(|count| time(count).expect("the world is valid"))),
        );
        report(figure, percentile(rounds.iter().map(|round| round[1]).collect(), 0.5), "ms");
        report(
            "  beside a tenth as many",
            percentile(rounds.iter().map(|[few, many]| many / few).collect(), 0.5),
            "x",
        );
    }
}

/// On the walls of a Tiled map or a grid.
pub fn run_on(file: &Path, report: Report) {
    let maps = load(file, &Options::default(), &mut Problems::default())
        .maps
        .into_iter()
        .map(|map| map.def)
        .collect();
    chase("1,000 chasers after 20 players on that map", maps, ([20, 50], 0.0), report)
        .expect("the map is valid");
}
