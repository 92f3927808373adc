//! What the engine allocates, counted by the allocator.

use std::alloc::System;
use std::collections::VecDeque;

use ninegrid::{Config, Engine, EntityDef, Force, MapDef, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{Spec, Workload};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::{scaled, take_turn};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn allocations() -> usize {
    ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations
}

fn bytes_in_use() -> usize {
    ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let _turn = take_turn();
    let spec = Spec { side: 1300.0, players: 1000, monsters: 10_000, ..Spec::named("patrol").unwrap() };
    for (job, threads, frames) in
        [(Job::Both, 1, false), (Job::Serve, 2, false), (Job::Zones, 2, false), (Job::Both, 2, true)]
    {
        let mut workload = Workload::new(spec, 1);
        let mut host = Host::new(&workload, job, Config::new().threads(threads).frames(frames)).unwrap();
        let mut allocates = |_: &u32| {
            workload.advance();
            let before = allocations();
            host.tick(&workload).unwrap();
            allocations() > before
        };
        let warming = (0..600).filter(&mut allocates).count();
        // A buffer still grows when a tick sets a new record, ever more rarely.
        let warm = (0..400).filter(&mut allocates).count();
        println!("{job:?} on {threads}: {warming} of 600 ticks allocated, then {warm} of 400");
        assert!(
            warming > 0 && warm <= 12,
            "{job:?} on {threads} threads: {warm} of 400 warm ticks allocated"
        );
    }
}

#[test]
fn queries_allocate_nothing() {
    let _turn = take_turn();
    let workload = Workload::new(Spec { players: 100, monsters: 100, ..Spec::named("siege").unwrap() }, 1);
    let mut host = Host::new(&workload, Job::Both, Config::new().threads(1)).unwrap();
    let tick = host.tick(&workload).unwrap();
    let snapshot = tick.snapshot();
    // The test harness may allocate on another thread meanwhile, but not in every try.
    let ask_everything = || {
        let (before, mut found) = (allocations(), 0);
        for entity in snapshot.entities() {
            found += snapshot.viewers_of(entity.id).unwrap().count()
                + snapshot.view_of(entity.id).unwrap().count();
            found += snapshot.spotted_by(entity.id).unwrap().count();
            found += snapshot.within(entity.map, entity.position, 20.0).unwrap().count()
                + snapshot.inside(entity.map, [0.0, 0.0, 50.0, 50.0]).unwrap().count();
            found += snapshot
                .nearest(entity.map, entity.position, |other| other.id != entity.id)
                .unwrap()
                .iter()
                .count();
        }
        (allocations() - before, found > 1000)
    };
    assert_eq!((0..5).map(|_| ask_everything()).min(), Some((0, true)));
}

/// Camps and their visitors keep moving on to fresh ground, to which nobody returns.
#[test]
fn a_soak_under_churn_keeps_memory_flat() {
    let _turn = take_turn();
    let mut engine = Engine::new(Config::new()).unwrap();
    let realms = [ViewMode::Zones, ViewMode::Radius]
        .map(|view| engine.add_map(MapDef::new([1e6; 2]).view(view)).unwrap());
    let (mut dice, mut visits, ticks) = (Dice::new(1), VecDeque::new(), scaled(20_000));
    let mut samples = Vec::with_capacity(10);
    for tick in 1..=ticks {
        let instance = (tick % 5 == 0).then(|| engine.add_map(MapDef::new([1e6; 2])).unwrap());
        let (map, centre) =
            (instance.unwrap_or(dice.pick(&realms)), dice.point_in([50.0, 50.0, 999_000.0, 999_000.0]));
        let def = EntityDef::new()
            .radius(dice.between(5.0, 30.0))
            .chase(true)
            .leash(dice.between(1.0, 9.0))
            .memory(0.2)
            .pack(tick)
            .wander(5.0);
        let camp = [(); 3].map(|()| engine.spawn_monster(map, dice.near(centre, 15.0), def.clone()).unwrap());
        let player = engine
            .spawn_player(map, dice.near(centre, 15.0), EntityDef::new().speed(20.0).wander(30.0))
            .unwrap();
        engine.force(player, camp[0], dice.pick(&[Force::Show, Force::Hide])).unwrap();
        engine.provoke(camp[1], player).unwrap();
        visits.push_back((player, camp, instance));
        if let Some(&(player, ..)) = visits.get(visits.len().wrapping_sub(20)) {
            engine.move_to_map(player, realms[0], dice.point_in([0.0, 0.0, 1e6, 1e6])).unwrap();
        }
        if visits.len() > 40 {
            let (player, camp, instance) = visits.pop_front().unwrap();
            engine.despawn(player).unwrap();
            match instance {
                Some(instance) => engine.remove_map(instance).unwrap(),
                None => camp.iter().for_each(|&monster| engine.despawn(monster).unwrap()),
            }
        }
        let counters = *engine.tick().unwrap().counters();
        assert!(
            counters.slots <= 164
                && counters.groups <= 123
                && counters.forced_pairs <= 41
                && counters.stale_marks < 1000,
            "{counters:?}"
        );
        if tick % (ticks / 10) == 0 {
            samples.push(bytes_in_use());
        }
    }
    println!("bytes in use after each tenth of {ticks} ticks: {samples:?}");
    let [early, late] = [&samples[..5], &samples[5..]].map(|half| half.iter().sum::<usize>() / 5);
    // A thread's buffers grow by up to 90,000 when it first gets a job. A leak of 4 bytes an entity adds 160,000.
    assert!(late < early + 160_000, "{samples:?}");
}

#[test]
fn a_moving_mount_wakes_only_those_near_it_and_allocates_nothing() {
    let _turn = take_turn();
    for view in [ViewMode::Zones, ViewMode::Radius] {
        let mut engine = Engine::new(Config::new().threads(1).updates(true)).unwrap();
        let (map, def) = (engine.add_map(MapDef::new([2000.0; 2]).view(view)).unwrap(), EntityDef::new);
        (0..300).for_each(|x| _ = engine.spawn_player(map, [1500.0 + x as f32, 900.0], def()).unwrap());
        let [rider, _] = [50.0, 55.0].map(|x| engine.spawn_player(map, [x, 50.0], def()).unwrap());
        let horse = engine.spawn_object(map, [50.0; 2], def()).unwrap();
        engine.attach(rider, horse, [0.0, 0.0, 1.0]).unwrap();
        let mut ride = |step: u32| {
            let before = allocations();
            engine.move_to(horse, [50.0 + (step % 8) as f32, 50.0]).unwrap();
            let tick = engine.tick().unwrap();
            (allocations() - before, tick.counters().pairs_tested, tick.updates().unwrap().count())
        };
        (0..600).for_each(|step| _ = ride(step));
        // The test harness may allocate on another thread meanwhile, but not in many ticks.
        let ticks = Vec::from_iter((600..700).map(ride));
        assert!(ticks.iter().filter(|tick| tick.0 > 0).count() <= 2, "{ticks:?}");
        assert!(ticks.iter().all(|&(_, tested, listeners)| tested < 50 && listeners == 2), "{ticks:?}");
    }
}

/// How many of a hundred warm ticks allocate, with a pack that stands around its target.
fn allocating_ticks_of_a_pack() -> usize {
    let mut engine = Engine::new(Config::new().threads(1)).unwrap();
    let map = engine.add_map(MapDef::new([99.0; 2]).walls([[52.0, 40.0, 53.0, 60.0]])).unwrap();
    let wolf = EntityDef::new().chase(true).spacing(1.0).size(0.3).help_radius(9.0).help_every(0.2);
    let ada = engine.spawn_player(map, [50.0; 2], EntityDef::new()).unwrap();
    for _ in 0..40 {
        let wolf = engine.spawn_monster(map, [45.0, 50.0], wolf.clone()).unwrap();
        engine.provoke_with(wolf, ada, 5.0).unwrap();
    }
    let allocates = |_: &u32| {
        let before = allocations();
        engine.tick().unwrap();
        allocations() > before
    };
    (0..400).filter(allocates).filter(|&tick| tick >= 300).count()
}

#[test]
fn chasers_at_rest_allocate_nothing() {
    let _turn = take_turn();
    // The test harness may allocate on another thread meanwhile, but not in every try.
    assert_eq!((0..5).map(|_| allocating_ticks_of_a_pack()).min(), Some(0));
}
