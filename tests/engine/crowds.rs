//! Seeded dense crowds against the all-pairs reference. Their lists are long enough for the wide
//! kernel, bisection and merging, which small worlds never reach.

use ninegrid::{Config, Engine, EntityDef, EntityId, MapDef, Result, ViewMode};
use ninegrid_cli::dice::{Dice, clamp_to};
use ninegrid_cli::stress::digest::EventHash;
use proptest::prelude::*;

use crate::properties::cases;

const CROWD: usize = 700;
/// Long enough for those that stop to be filed as still again.
const TICKS: usize = 180;

fn run(seed: u64, config: Config) -> Result<EventHash> {
    let (mut dice, mut engine, mut hash) = (Dice::new(seed), Engine::new(config)?, EventHash::default());
    let (corner, size) = (dice.pick(&[-77.7, 0.0, 1e6]), [dice.pick(&[20.0, 300.0, 3000.0]), 70.0]);
    let bounds = [corner, corner, corner + size[0], corner + size[1]];
    let view = dice.pick(&[ViewMode::Radius, ViewMode::Radius, ViewMode::Zones]);
    let def = MapDef::new(size).origin([corner; 2]).view(view).view_radius(12.0);
    let map = engine.add_map(def.view_margin(dice.pick(&[0.0, 0.0, 2.5])))?;
    // A coarse lattice makes ties in x, and distances exactly on the border.
    let lattice = dice.pick(&[1.0 / 64.0, 4.0]);
    let snap = |at: [f32; 2]| clamp_to(bounds, at.map(|along| (along / lattice).round() * lattice));
    let (unusual, players) = (dice.pick(&[0.0, 0.2]), dice.pick(&[0.02, 0.15]));
    let spawn = |engine: &mut Engine, dice: &mut Dice| -> Result<(EntityId, [f32; 2])> {
        let (at, mut def) = (snap(dice.point_in(bounds)), EntityDef::new().hidden(dice.chance(0.1)));
        if dice.chance(unusual) {
            def = def.visible_from(dice.between(1.0, 40.0));
        }
        let id = match (dice.chance(players), dice.chance(unusual)) {
            (true, true) => engine.spawn_player(map, at, def.view_radius(dice.between(0.0, 40.0))),
            (true, false) => engine.spawn_player(map, at, def),
            (false, _) => engine.spawn_monster(map, at, def.radius(4.0)),
        };
        Ok((id?, at))
    };
    let mut crowd = (0..CROWD).map(|_| spawn(&mut engine, &mut dice)).collect::<Result<Vec<_>>>()?;
    let (mut moving, step) = (dice.pick(&[5, 100, CROWD]), dice.pick(&[0.5, 3.0, 9.0]));
    for tick in 0..TICKS {
        if tick == 30 {
            moving = moving / 4 + 1;
        }
        for (id, at) in &mut crowd[..moving] {
            *at = snap(if dice.chance(0.01) { dice.point_in(bounds) } else { dice.near(*at, step) });
            engine.move_to(*id, *at)?;
        }
        for _ in 0..if tick % 50 == 49 { CROWD / 3 } else { 2 } {
            let index = dice.below(CROWD);
            engine.despawn(crowd[index].0)?;
            crowd[index] = spawn(&mut engine, &mut dice)?;
        }
        hash.read(&engine.tick()?);
    }
    Ok(hash)
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn crowds_equal_the_reference_on_either_kernel(seed: u64) {
        let verified = run(seed, Config::new().verify(true))?;
        prop_assert!(verified.events > 0);
        prop_assert_eq!(run(seed, Config::new().threads(1).vector_kernel(false))?, verified);
    }
}

#[test]
fn edits_that_view_ignores_look_at_no_pair() -> Result<()> {
    for view in [ViewMode::Radius, ViewMode::Zones] {
        let (mut dice, mut engine) = (Dice::new(1), Engine::new(Config::new().verify(true))?);
        let map = engine.add_map(MapDef::new([900.0; 2]).view(view))?;
        let spawn = |_| engine.spawn_player(map, dice.point_in([0.0, 0.0, 15.0, 15.0]), EntityDef::new());
        let players = (0..20).map(spawn).collect::<Result<Vec<_>>>()?;
        assert_eq!(engine.tick()?.counters().view_pairs, 380);

        players.iter().try_for_each(|&player| engine.set(player, EntityDef::new().speed(6.0)))?;
        engine.set_wall(map, [800.0, 800.0, 810.0, 810.0], true)?;
        assert_eq!(engine.tick()?.counters().pairs_tested, 0);

        engine.set(players[0], EntityDef::new().hidden(true))?;
        assert_eq!(engine.tick()?.counters().view_pairs, 361);
    }
    Ok(())
}

/// Enough movers in one strip to be split into tasks, and to shuffle its order in one tick.
#[test]
fn a_scrum_equals_the_reference() -> Result<()> {
    let (mut dice, mut engine) = (Dice::new(1), Engine::new(Config::new().verify(true))?);
    let map = engine.add_map(MapDef::new([100.0; 2]).view(ViewMode::Radius).view_radius(8.0))?;
    let home = |index: usize| [10.0 + index as f32 / 30.0, 4.0];
    let spawn = |index| engine.spawn_player(map, home(index), EntityDef::new());
    let players = (0..600).map(spawn).collect::<Result<Vec<_>>>()?;
    for _ in 0..5 {
        for (index, &player) in players.iter().enumerate() {
            engine.move_to(player, dice.near(home(index), 2.0))?;
        }
        assert_eq!(engine.tick()?.views().count(), 600);
    }
    Ok(())
}

#[test]
fn an_overloaded_map_sheds_and_is_exact_again_under_half() -> Result<()> {
    let mut engine = Engine::new(Config::new().verify(true))?;
    let town = engine.add_map(MapDef::new([99.0; 2]).shed_above(90).shed_to(2))?;
    let mut players =
        (0..10).map(|_| engine.spawn_player(town, [5.0; 2], EntityDef::new())).collect::<Result<Vec<_>>>()?;
    let tick = |engine: &mut Engine| {
        engine.tick().map(|it| (it.counters().view_pairs, it.load_changes().next().map(|it| it.overloaded)))
    };
    assert_eq!(tick(&mut engine)?, (90, None));
    players.push(engine.spawn_player(town, [5.0; 2], EntityDef::new())?);
    assert_eq!(tick(&mut engine)?, (22, Some(true)));
    players.drain(8..).try_for_each(|player| engine.despawn(player))?;
    assert_eq!(tick(&mut engine)?, (16, None));
    engine.despawn(players[7])?;
    assert_eq!(tick(&mut engine)?, (42, Some(false)));
    Ok(())
}

#[test]
fn steady_movers_get_one_update_a_period_spread_evenly() -> Result<()> {
    let mut engine = Engine::new(Config::new().updates(true))?;
    let map = engine.add_map(MapDef::new([99.0; 2]).update_rings([(1.0, 1), (2.0, 8)]))?;
    engine.spawn_player(map, [0.0; 2], EntityDef::new())?;
    let herd =
        (0..800).map(|_| engine.spawn_object(map, [9.0; 2], EntityDef::new())).collect::<Result<Vec<_>>>()?;
    engine.tick()?;
    let mut counts = Vec::new();
    for step in 1..=8 {
        engine.move_many(&Vec::from_iter(herd.iter().map(|&id| (id, [9.0, 9.0 + step as f32 / 8.0]))))?;
        counts.push(engine.tick()?.updates()?.map(|batch| batch.moves().len()).sum::<usize>());
    }
    assert!(
        counts.iter().sum::<usize>() == 800 && counts.iter().all(|count| (80..=120).contains(count)),
        "{counts:?}"
    );

    let refused = engine.move_many(&[(herd[0], [1.0; 2]), (herd[1], [100.0; 2])]).unwrap_err();
    assert!(
        refused.to_string().starts_with("move 1: ") && engine.entity_info(herd[0])?.position == [9.0, 10.0]
    );
    Ok(())
}

#[test]
fn the_host_is_asked_about_a_pair_that_is_shed_although_nothing_moves() -> Result<()> {
    let mut engine = Engine::new(Config::new().threads(1).verify(true))?;
    let map = engine.add_map(MapDef::new([50.0; 2]).view(ViewMode::Off).shed_above(3).shed_to(0))?;
    engine.spawn_monster(map, [0.0; 2], EntityDef::new().ask_host(true).ask_every(0.25))?;
    (1..5).try_for_each(|x| engine.spawn_player(map, [x as f32, 0.0], EntityDef::new()).map(drop))?;
    for tick in 0..200 {
        let tick = engine.tick_with(|_| tick < 150)?;
        assert_eq!(tick.counters().overloaded_maps, u64::from(tick.number() <= 150));
    }
    Ok(())
}
