//! A tick's work, shared among any number of threads.

use ninegrid::{Config, Engine, EntityDef, MapDef, Result, Tick};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::EventHash;

use crate::{scaled, take_turn};

/// One crowded map, whose tick is split, and many small ones. All have fights.
fn instances(threads: u8) -> Result<Engine> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(threads).updates(true))?, Dice::new(4));
    for players in [600].into_iter().chain([2; 30]) {
        let side = 20.0 * f32::from(players as u16).sqrt();
        let (map, bounds) =
            (engine.add_map(MapDef::new([side; 2]).view_radius(20.0))?, [0.0, 0.0, side, side]);
        for index in 0..players {
            engine.spawn_player(
                map,
                dice.point_in(bounds),
                EntityDef::new().wander(15.0).speed(7.0).tag(index),
            )?;
            for _ in 0..4 {
                engine.spawn_monster(
                    map,
                    dice.point_in(bounds),
                    EntityDef::new().chase(true).help_radius(5.0),
                )?;
            }
        }
    }
    Ok(engine)
}

#[test]
fn any_number_of_threads_gives_the_same_events_in_the_same_order() -> Result<()> {
    let _turn = take_turn();
    let hash_with = |threads| {
        let (mut engine, mut hash) = (instances(threads)?, EventHash::default());
        (0..scaled(60)).try_for_each(|_| engine.tick().map(|tick| hash.read(&tick))).map(|()| hash)
    };
    let expected = hash_with(1)?;
    assert!(expected.events > 10_000);
    for threads in [2, 3, 8, 64] {
        assert_eq!(hash_with(threads)?, expected, "on {threads} threads");
    }
    Ok(())
}

#[test]
fn the_chain_is_a_part_of_the_work() -> Result<()> {
    let _turn = take_turn();
    let timings = *instances(3)?.tick()?.timings();
    assert!(
        !timings.chain.is_zero() && timings.chain < timings.work && timings.chain <= timings.total,
        "{timings:?}"
    );
    Ok(())
}

#[test]
fn shares_hold_each_batch_once_and_keep_a_client_to_one() -> Result<()> {
    let _turn = take_turn();
    let mut engine = instances(2)?;
    let ticks: Vec<Tick> = (0..40).map(|_| engine.tick()).collect::<Result<_>>()?;
    let mut share_of = std::collections::HashMap::new();
    for tick in &ticks {
        let mut read = Vec::new();
        for (index, share) in tick.shares(3).enumerate() {
            let viewers = Vec::from_iter(
                share.views().map(|it| it.viewer()).chain(share.updates()?.map(|it| it.viewer())),
            );
            let mut tagged = viewers.iter().filter(|it| it.tag() != 0);
            assert!(tagged.all(|it| *share_of.entry(it.tag()).or_insert(index) == index));
            read.extend(viewers.iter().map(|it| it.id()));
        }
        let mut all = Vec::from_iter(
            tick.views().map(|it| it.viewer().id()).chain(tick.updates()?.map(|it| it.viewer().id())),
        );
        [&mut read, &mut all].into_iter().for_each(|ids| ids.sort_by_key(|id| id.to_bits()));
        assert_eq!(read, all);
    }
    assert!((0..3).all(|share| share_of.values().filter(|&&it| it == share).count() > 150));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn every_thread_goes_to_sleep_between_ticks() -> Result<()> {
    let _turn = take_turn();
    let mut engine = instances(8)?;
    (0..3).try_for_each(|_| engine.tick().map(drop))?;
    let asleep = || {
        let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
        let states = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("stat")).ok());
        states.filter(|state| state.contains("(ninegrid-") && state.contains(") S ")).count()
    };
    assert!((0..100_000).any(|_| asleep() == 7), "{} of 7 are asleep", asleep());
    Ok(())
}
