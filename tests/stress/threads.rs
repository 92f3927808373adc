//! Stalls, crowds of senders and readers, shutdowns and panics.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use ninegrid::{AlertKind, Config, Engine, EntityDef, ErrorKind, Handle, MapDef, MapId, Tick, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::EventHash;
use ninegrid_cli::stress::host::{Host, Job};
use ninegrid_cli::stress::workload::{OPEN, Spec, Workload};

use crate::saboteur::Saboteur;
use crate::{scaled, take_turn};

/// Enough players for several tasks of view to have some.
const CROWD: Spec = Spec { name: "crowd", side: 900.0, players: 1100, monsters: 2000, churns: true, ..OPEN };

fn hash_of_crowd(threads: u8, ticks: u64) -> ninegrid::Result<EventHash> {
    let (mut workload, mut hash) = (Workload::new(CROWD, 5), EventHash::default());
    let mut host = Host::new(&workload, Job::Serve, Config::new().threads(threads))?;
    for _ in 0..ticks {
        hash.read(&host.tick(&workload)?);
        workload.advance();
    }
    Ok(hash)
}

/// Keeps both threads busy in every tick.
fn lively(config: Config) -> (Engine, MapId) {
    let mut engine = Engine::new(config.tick_rate(1000.0)).unwrap();
    let map = engine.add_map(MapDef::new([300.0; 2]).view(ViewMode::Radius).piece_size(10.0)).unwrap();
    engine.spawn_monster(map, [20.0; 2], EntityDef::new()).unwrap();
    engine
        .spawn_player(
            map,
            [0.0; 2],
            // It is in another piece in every tick.
            EntityDef::new().speed(20_000.0).path([[60.0, 0.0], [0.0; 2]]).looped(true),
        )
        .unwrap();
    (engine, map)
}

fn assert_numbered_from_one(ticks: &[Tick]) {
    assert!(ticks.iter().map(Tick::number).eq(1..=ticks.len() as u64), "a tick is missing or out of order");
}

fn wait_for_tick(handle: &Handle, tick: u64) {
    while handle.snapshot().tick() < tick {
        thread::yield_now();
    }
}

#[test]
fn the_marking_happens_on_the_manager_thread() {
    let _turn = take_turn();
    for threads in [1, 2] {
        let checks = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
        let seen = Arc::clone(&checks);
        let _saboteur = Saboteur::new(move |message, on_manager| {
            seen[usize::from(on_manager)].fetch_add(message.contains("marks stand").into(), SeqCst);
            assert!(!(on_manager && message.contains("confirming")));
        });
        hash_of_crowd(threads, 20).unwrap();
        assert_eq!(
            checks.each_ref().map(|count| count.load(SeqCst)),
            if threads == 2 { [0, 20] } else { [20, 0] }
        );
    }
}

#[test]
fn stalling_any_thread_changes_no_event() {
    let _turn = take_turn();
    let expected = hash_of_crowd(1, scaled(100)).unwrap();
    for (threads, stalls_manager) in [(2, false), (2, true), (3, false), (8, true)] {
        let (dice, stalls) = (Mutex::new(Dice::new(3)), Arc::new(AtomicU64::new(0)));
        let count = Arc::clone(&stalls);
        let _saboteur = Saboteur::new(move |_, on_manager| {
            if on_manager == stalls_manager && dice.lock().unwrap().chance(0.2) {
                count.fetch_add(1, SeqCst);
                // The stall is the point here; nothing waits for it.
                thread::sleep(Duration::from_micros(dice.lock().unwrap().pick(&[1, 100, 900])));
            }
        });
        assert_eq!(hash_of_crowd(threads, scaled(100)).unwrap(), expected);
        assert!(stalls.load(SeqCst) > 10);
    }
}

#[test]
fn many_senders_and_readers_see_whole_batches_and_lose_nothing() {
    let _turn = take_turn();
    let (engine, map) = lively(Config::new().command_queue(4).tick_queue(2));
    let (heartbeat, done, rounds) = (engine.start().unwrap(), AtomicBool::new(false), scaled(150));
    let mut ticks = Vec::new();
    thread::scope(|scope| {
        let send = |sender: u64| {
            let (handle, mut batch) = (heartbeat.handle(), heartbeat.handle().batch());
            let twins = [(); 2]
                .map(|()| batch.spawn_object(map, [0.0, 200.0], EntityDef::new().tag(sender)).unwrap());
            for round in 1..=rounds {
                twins.iter().for_each(|&twin| batch.move_to(twin, [(round % 300) as f32, 200.0]));
                batch.move_to(twins[0], [-1.0; 2]);
                while let Err(error) = handle.send(&mut batch) {
                    assert_eq!(error.kind(), ErrorKind::Full);
                    thread::yield_now();
                }
            }
        };
        let senders: Vec<_> = (1..=4).map(|sender| scope.spawn(move || send(sender))).collect();
        for _ in 0..2 {
            scope.spawn(|| {
                let (handle, mut last) = (heartbeat.handle(), 0);
                while !done.load(SeqCst) {
                    let snapshot = handle.snapshot();
                    assert!(snapshot.tick() >= std::mem::replace(&mut last, snapshot.tick()));
                    for sender in 1..=4 {
                        let places: Vec<_> = snapshot
                            .entities()
                            .filter(|entity| entity.tag == sender)
                            .map(|entity| entity.position)
                            .collect();
                        assert!(places.is_empty() || places == [places[0]; 2], "half a batch: {places:?}");
                    }
                    thread::yield_now();
                }
            });
        }
        while !senders.iter().all(|sender| sender.is_finished()) {
            ticks.push(heartbeat.recv().unwrap());
        }
        done.store(true, SeqCst);
    });
    ticks.extend(heartbeat.stop().unread);
    assert_numbered_from_one(&ticks);
    assert_eq!(ticks.iter().map(|tick| tick.refusals().len() as u64).sum::<u64>(), 4 * rounds);
    let arrived = ticks
        .last()
        .unwrap()
        .snapshot()
        .entities()
        .filter(|entity| entity.position == [(rounds % 300) as f32, 200.0]);
    assert_eq!(arrived.count(), 8);
}

#[test]
fn a_consumer_that_stops_reading_slows_the_engine_and_loses_nothing() {
    let _turn = take_turn();
    let heartbeat = lively(Config::new().tick_queue(3).command_queue(1)).0.start().unwrap();
    let handle = heartbeat.handle();
    wait_for_tick(&handle, 4);
    // The engine now waits for this thread, which can still send without waiting for the engine.
    assert_eq!(
        [(); 2].map(|()| handle.send(&mut handle.batch()).map_err(|error| error.kind())),
        [Ok(1), Err(ErrorKind::Full)]
    );
    assert!(heartbeat.recv_timeout(Duration::ZERO).unwrap().is_some_and(|tick| tick.number() == 1));
    wait_for_tick(&handle, 5);
    let unread = heartbeat.stop().unread;
    assert_eq!(unread.iter().map(Tick::number).collect::<Vec<_>>(), [2, 3, 4, 5]);
}

#[test]
fn a_late_beat_is_counted_and_not_made_up() {
    let _turn = take_turn();
    let beats = Arc::new(Mutex::new(Vec::new()));
    let times = Arc::clone(&beats);
    let _saboteur = Saboteur::new(move |message, _| {
        if message == "tick 2: beat" {
            thread::sleep(Duration::from_millis(60));
        }
        times.lock().unwrap().extend(message.ends_with(": beat").then(std::time::Instant::now));
    });
    let heartbeat = lively(Config::new().tick_queue(100)).0.start().unwrap();
    let overruns = (0..40).map(|_| heartbeat.recv().unwrap().counters().overruns).max();
    assert!(overruns >= Some(1));
    // Only a lower bound: catching up would run these beats in a burst.
    let beats = beats.lock().unwrap();
    assert!(beats[39] - beats[1] >= Duration::from_millis(37));
}

#[test]
fn stopping_at_any_moment_returns_every_tick_and_applies_every_accepted_batch() {
    let _turn = take_turn();
    let mut dice = Dice::new(1);
    for _ in 0..scaled(100) {
        let (engine, map) =
            lively(Config::new().threads(dice.pick(&[1, 2, 3, 8])).tick_queue(dice.pick(&[1, 4])));
        let heartbeat = engine.start().unwrap();
        let handle = heartbeat.handle();
        let sender = thread::spawn(move || {
            let spawn = |_| {
                let mut batch = handle.batch();
                batch.spawn_object(map, [290.0; 2], EntityDef::new()).unwrap();
                handle.send(&mut batch)
            };
            (0..300).map(spawn).filter(Result::is_ok).count() as u64
        });
        let mut ticks: Vec<_> = (0..dice.below(4)).map(|_| heartbeat.recv().unwrap()).collect();
        (0..dice.below(50)).for_each(|_| thread::yield_now());
        let stopped = heartbeat.stop();
        ticks.extend(stopped.unread);
        assert_numbered_from_one(&ticks);
        assert_eq!(
            (ticks.last().map_or(0, |tick| tick.counters().objects), stopped.failure),
            (sender.join().unwrap(), None)
        );
        let balance = ticks
            .iter()
            .flat_map(Tick::alerts)
            .map(|alert| if alert.kind() == AlertKind::Spotted { 1 } else { -1 })
            .sum::<i64>();
        assert_eq!(balance, ticks.last().map_or(0, |tick| tick.counters().sight_pairs as i64));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn thousands_of_engines_leave_no_thread_behind() {
    let _turn = take_turn();
    let engine_threads = || {
        let names = std::fs::read_dir("/proc/self/task")
            .unwrap()
            .flatten()
            .filter_map(|task| std::fs::read_to_string(task.path().join("comm")).ok());
        names.filter(|name| name.starts_with("ninegrid-")).count()
    };
    for round in 0..scaled(2000) {
        let (mut engine, _) = lively(Config::new().tick_queue(1));
        engine.tick().unwrap();
        if round % 2 == 0 {
            let heartbeat = engine.start().unwrap();
            if round == 0 {
                wait_for_tick(&heartbeat.handle(), 3);
                assert!(engine_threads() >= 2);
            }
        }
    }
    // A joined thread leaves the kernel's list a moment after it ends.
    assert!((0..100_000).any(|_| engine_threads() == 0), "{} threads are left", engine_threads());
}

#[test]
fn a_panic_on_either_thread_is_an_error_and_the_engine_stays_failed() {
    let _turn = take_turn();
    for (point, thread) in [
        ("checking", "map-manager"),
        ("marks stand", "map-manager"),
        ("beat", "heartbeat"),
        ("confirming", "heartbeat"),
        ("view task 0", ""),
    ] {
        let _saboteur = Saboteur::new(move |message, _| {
            if message.starts_with("tick 3:") && message.contains(point) {
                std::panic::resume_unwind(Box::new("sabotage"));
            }
        });
        let (mut engine, map) = lively(Config::new());
        let error = (0..3).find_map(|_| engine.tick().err()).unwrap();
        assert!(
            error.kind() == ErrorKind::Thread
                && error.to_string().ends_with(&format!("{thread} thread panicked: sabotage")),
            "{error}"
        );
        assert_eq!((engine.tick().unwrap_err(), engine.remove_map(map).unwrap_err()), (error.clone(), error));

        let heartbeat = lively(Config::new()).0.start().unwrap();
        let outcomes =
            [(); 4].map(|()| heartbeat.recv().map(|tick| tick.number()).map_err(|error| error.kind()));
        assert_eq!(outcomes, [Ok(1), Ok(2), Err(ErrorKind::Thread), Err(ErrorKind::Thread)]);
        assert_eq!(heartbeat.stop().failure.map(|error| error.kind()), Some(ErrorKind::Thread));
    }
}
