//! What must cost little or nothing, each beside the same world without it; and saving.

use std::collections::VecDeque;
use std::time::Instant;

use ninegrid::{Config, Engine, EntityDef, MapDef, Tick, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::Checksum;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

use crate::hosts::{beside, host, plain, roomy, workload};
use crate::memory::peak_memory;
use crate::race::percentile;
use crate::{Contender, Report, SEED};

/// A host that keeps its last ten ticks.
struct Hoarder(Host, VecDeque<Tick>);

impl Contender for Hoarder {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.1.truncate(9);
        checksum.read(self.1.push_front_mut(self.0.tick(workload).expect("the workload is valid")));
    }
}

/// A host that lays its square world out as a strip 64 wide, along one axis.
struct Strip(Host, usize, Workload);

impl Strip {
    fn place(axis: usize, [x, y]: [f32; 2]) -> [f32; 2] {
        let (across, along) = (x % 64.0, (x / 64.0).floor() * 2048.0 + y);
        [[along, across], [across, along]][axis]
    }

    fn new(square: &Workload, axis: usize) -> Self {
        let mut strip = square.clone();
        strip.start.iter_mut().for_each(|at| *at = Self::place(axis, *at));
        let size = [[67_584.0, 64.0], [64.0, 67_584.0]][axis];
        Self(host(&strip, &[Job::Serve.map(size)], |_, def| def), axis, strip)
    }
}

impl Contender for Strip {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        self.2.moves.clear();
        self.2.moves.extend(workload.moves.iter().map(|&(id, at)| (id, Self::place(self.1, at))));
        Contender::tick(&mut self.0, &self.2, checksum);
    }
}

pub fn run(report: Report) {
    let (open, idle, mut dice) = (workload("open"), workload("idle"), Dice::new(SEED));
    let on_open = |figure: &str, change: &mut dyn FnMut(&mut Host)| {
        let mut other = plain(&open);
        change(&mut other);
        report(figure, beside(&open, plain(&open), other), "x");
    };
    on_open("open with a million standing monsters far away", &mut |host| {
        let mut spawn =
            || host.spawn_monster(0, dice.point_in([7000.0, 7000.0, 20_000.0, 20_000.0]), EntityDef::new());
        (0..1_000_000).for_each(|_| _ = spawn().expect("it is on the map"));
    });
    on_open("open with 10,000 empty maps", &mut |host| {
        (0..10_000)
            .for_each(|_| _ = host.engine.add_map(MapDef::new([200.0; 2])).expect("it is a valid map"));
    });
    on_open("open with one monster that hunts the rest", &mut |host| {
        host.spawn_monster(0, [2000.0; 2], EntityDef::new().faction(1).hunts([0])).expect("it is on the map");
    });
    for radius in [1000.0, 3.0] {
        let own = |id, def: EntityDef| if id < 10_000 { def.view_radius(VIEW_RADIUS) } else { def };
        let other = host(&open, &[roomy().view_radius(radius)], own);
        report(
            &format!("open with a map's view radius of {radius}, which no player uses"),
            beside(&open, plain(&open), other),
            "x",
        );
    }
    report(
        "open with ten ticks held",
        beside(&open, plain(&open), Hoarder(plain(&open), VecDeque::new())),
        "x",
    );
    report(
        "a tick of open that creates an instance of 200 monsters",
        instance_cost(open.clone(), plain(&open)),
        "x",
    );
    let walled = host(&idle, &[roomy().walls([[9.0, 9.0, 10.0, 10.0]])], |_, def| def);
    report("idle with one wall tile", beside(&idle, plain(&idle), walled), "x");

    let phased = Workload::new(Spec { side: 300.0, players: 10_000, monsters: 20_000, ..OPEN }, SEED);
    let layers = host(&phased, &[Job::Serve.map([300.0; 2])], |id, def| def.layers([(id % 50) as u8]));
    let maps = host(&phased, &vec![Job::Serve.map([300.0; 2]); 50], |_, def| def);
    report("50 layers, beside 50 maps", beside(&phased, maps, layers), "x");
    let square = Workload::new(Spec { side: 2048.0, players: 2500, monsters: 25_000, ..OPEN }, SEED);
    report(
        "a tall map, beside its transpose",
        beside(&square, Strip::new(&square, 0), Strip::new(&square, 1)),
        "x",
    );

    heights_and_triggers(&open, report);
    save_large(report);
    peak_memory("large", "peak memory of large without updates, the workload's own included", report);
}

/// A host whose entities stand on rolling hills.
struct Hilly(Host);

impl Hilly {
    fn ground([x, y]: [f32; 2]) -> f32 {
        ((x + 2.0 * y) * 0.1 - ((x + 2.0 * y) * 0.005) as i32 as f32 * 20.0 - 10.0).abs()
    }
}

impl Contender for Hilly {
    fn tick(&mut self, workload: &Workload, checksum: &mut Checksum) {
        let Host { engine, ids, .. } = &mut self.0;
        let climbed = workload
            .moves
            .iter()
            .try_for_each(|&(id, at @ [x, y])| engine.move_to(ids[id as usize], [x, y, Self::ground(at)]));
        checksum.read(&climbed.and_then(|()| engine.tick()).expect("the workload is valid"));
    }
}

fn heights_and_triggers(open: &Workload, report: Report) {
    for world in ["open", "patrol", "siege"].map(workload) {
        let hilly = Hilly(host(&world, &[roomy()], |id, def| def.z(Hilly::ground(world.start[id as usize]))));
        report(
            &format!("{} with a height on every entity", world.spec.name),
            beside(&world, plain(&world), hilly),
            "x",
        );
    }
    let (floors, map) = (
        Workload::new(Spec { side: 300.0, players: 5000, monsters: 20_000, ..OPEN }, SEED),
        Job::Serve.map([300.0; 2]),
    );
    let tower = host(&floors, &[map.clone().view_vertical(4.0)], |id, def| def.z((id % 20) as f32 * 12.0));
    report(
        "a tower of 20 floors, beside 20 maps",
        beside(&floors, host(&floors, &vec![map; 20], |_, def| def), tower),
        "x",
    );
    let players = Workload::new(Spec { monsters: 0, ..open.spec }, SEED);
    let [sentries, triggers] = [false, true].map(|are_triggers| {
        let mut host = plain(&players);
        for &at in open.start[10_000..].iter().step_by(10) {
            let Host { engine, maps, .. } = &mut host;
            let spawned = if are_triggers {
                engine.spawn_object(maps[0], at, EntityDef::new().trigger_radius(10.0))
            } else {
                engine.spawn_monster(maps[0], at, EntityDef::new())
            };
            spawned.expect("it is on the map");
        }
        host
    });
    report("10,000 triggers, beside 10,000 sentries", beside(&players, sentries, triggers), "x");
}

fn save_large(report: Report) {
    let (large, mut save) = (workload("large"), Vec::new());
    let mut host = plain(&large);
    host.tick(&large).expect("the workload is valid");
    let started = Instant::now();
    host.engine.save(&mut save).expect("memory can be written");
    report("saving large", started.elapsed().as_secs_f64(), "s");
    report("  for each entity", save.len() as f64 / large.ids() as f64, "bytes");
    let started = Instant::now();
    Engine::restore(&save[..], Config::new())
        .and_then(|mut engine| engine.tick())
        .expect("it was just saved");
    report("restoring it, with the tick that builds its indexes", started.elapsed().as_secs_f64(), "s");
}

fn instance_cost(mut open: Workload, mut host: Host) -> f64 {
    let (mut times, mut dice, mut checksum) =
        ([Vec::new(), Vec::new()], Dice::new(SEED), Checksum::default());
    for tick in 0..1000 {
        open.advance();
        let (started, creates) = (Instant::now(), tick % 10 == 9);
        if creates {
            let map = host
                .engine
                .add_map(MapDef::new([200.0; 2]).view(ViewMode::Radius))
                .expect("it is a valid map");
            for _ in 0..200 {
                host.engine
                    .spawn_monster(map, dice.point_in([0.0, 0.0, 200.0, 200.0]), EntityDef::new())
                    .expect("it is on the map");
            }
        }
        checksum.read(&host.tick(&open).expect("the workload is valid"));
        times[usize::from(creates)].push(started.elapsed().as_secs_f64());
    }
    let [plain, creating] = times.map(|times| percentile(times, 0.5));
    creating / plain
}
