//! The marks in the cells carry the load, and the checks notice when they do not.

use ninegrid::{Config, Engine, ErrorKind, MapDef, ViewMode};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::chaos::{Chaos, ChaosSpec};

use crate::field::{Field, def};

fn two_camps(config: Config) -> Field {
    let mut field = Field::with(config, &[]);
    for (monster, player, x) in [("west", "ada", -150.0), ("east", "bo", 150.0)] {
        field.monster(monster, [x, 0.0], def());
        field.player(player, [x, 5.0], def());
    }
    field
}

#[test]
fn a_dropped_mark_loses_its_spotted_on_either_driver() {
    for threads in [1, 2] {
        assert_eq!(
            two_camps(Config::new().threads(threads)).run(3),
            ["west spotted ada (sight)", "east spotted bo (sight)"]
        );
        assert_eq!(
            two_camps(Config::new().threads(threads).plant("DropMark")).run(3),
            ["east spotted bo (sight)"]
        );
    }
}

#[test]
fn verification_fails_the_engine_for_good() {
    let mut field = two_camps(Config::new().verify(true).plant("DropMark"));
    let error = field.engine.tick().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert!(error.to_string().contains("missed `spotted`"), "{error}");
    assert_eq!(field.engine.tick().unwrap_err(), error);
    assert_eq!(field.engine.spawn_player(field.map, [0.0, 0.0], def()).unwrap_err(), error);
}

#[test]
fn a_stale_mark_outlives_its_tick_and_is_pruned_later_without_an_event() {
    let mut field = Field::new(&[]);
    field.monster("guard", [0.0, 0.0], def());
    let ada = field.player("ada", [5.0, 0.0], def());
    let cell = |field: &Field| {
        field.engine.groups().unwrap().pop().map(|group| (group.intruders.len(), group.stale_marks)).unwrap()
    };
    field.tick();
    assert_eq!(cell(&field), (1, 0));
    field.engine.move_to(ada, [190.0, 190.0]).unwrap();
    assert_eq!(field.run(10), ["guard lost ada (range)"]);
    assert_eq!(cell(&field), (0, 1));
    assert!(field.run(30).is_empty());
    assert_eq!(cell(&field), (0, 0));
}

#[test]
fn a_monster_that_leaves_does_not_stretch_its_camps_cell() {
    let mut field = Field::new(&[]);
    field.monster("post", [5.0, 5.0], def());
    field.monster("runner", [6.0, 5.0], def().speed(40.0).path([[190.0, 190.0]]));
    field.tick();
    assert_eq!(field.engine.groups().unwrap().len(), 1);
    field.run(200);
    let groups = field.engine.groups().unwrap();
    assert!(
        groups.len() == 2 && groups.iter().all(|group| group.alert_area[2] - group.alert_area[0] < 100.0),
        "{groups:?}"
    );
}

#[test]
fn a_world_at_rest_tests_no_pair() {
    let mut field = two_camps(Config::new());
    field.run(2);
    let tick = field.engine.tick().unwrap();
    assert_eq!((tick.counters().sight_pairs, tick.counters().pairs_tested), (2, 0));
}

/// Whether chaos, on one of its first seeds, has a finding of this check and with these words.
fn finds(fault: &str, check: &str, words: &str) -> bool {
    let run = |seed| {
        let mut chaos = Chaos::new(ChaosSpec::new(seed), Config::new().threads(1).plant(fault))?;
        for _ in 0..400 {
            chaos.step()?;
        }
        chaos.finish()
    };
    (1..=60).any(|seed| run(seed).is_err_and(|finding| finding.starts_with(check) && finding.contains(words)))
}

#[test]
fn chaos_catches_every_planted_fault() {
    for (fault, check, words) in [
        ("DropMark", "reference", "the engine missed `spotted`"),
        ("MissUnmark", "reference", "live mark in a cell that it has left"),
        ("ShortSlack", "reference", "cell"),
        ("SkipHandOff", "reference", "the engine missed `spotted`"),
        ("NeverPrune", "reclaim", "stale marks"),
        ("ForgetStills", "reference", "the engine missed `disappear`"),
        ("EndlessSlack", "reference", "the engine missed `appear`"),
        ("SilentZones", "reference", "the engine missed `disappear`"),
        ("ClosedCrowds", "reference", "the engine missed `"),
        ("DeafTeams", "reference", "the engine missed `appear`"),
        ("LeakyFog", "leaks", "got news from behind a wall"),
        ("IgnoreDoors", "walls", "onto a blocked tile"),
        ("SoundSleep", "rest", "rests"),
        ("SilentStops", "legs", "is at"),
        ("ShortFrames", "frames", "is at"),
    ] {
        assert!(finds(fault, check, words), "{fault} was not found by the {check}, as {words:?}");
    }
}

/// Its groups have hundreds of members that stand, so they are packed, get holes, and are packed again.
#[test]
fn a_dense_field_stays_exact_as_its_members_come_go_and_rest() -> ninegrid::Result<()> {
    let (mut engine, mut dice) = (Engine::new(Config::new().threads(1).verify(true))?, Dice::new(5));
    let map =
        engine.add_map(MapDef::new([90.0; 2]).piece_size(200.0).view(ViewMode::Radius).view_radius(12.0))?;
    let (field, mut ids, mut alerts) = ([0.0, 0.0, 90.0, 90.0], Vec::new(), 0);
    for tick in 0..220 {
        for _ in 0..if tick == 0 { 420 } else { 2 } {
            let (at, radius) = (dice.point_in(field), dice.pick(&[3.0, 8.0]));
            ids.push(match dice.below(20) {
                0 => engine.spawn_player(map, at, def().wander(40.0).speed(25.0))?,
                1 => engine.spawn_monster(map, at, def().radius(radius).hunts([0]).wander(9.0))?,
                _ => engine.spawn_monster(map, at, def().radius(radius))?,
            });
        }
        engine.despawn(ids.swap_remove(dice.below(ids.len())))?;
        engine.move_to(dice.pick(&ids), dice.point_in(field))?;
        alerts += engine.tick()?.alerts().count();
    }
    assert!(alerts > 5000, "{alerts}");
    Ok(())
}
