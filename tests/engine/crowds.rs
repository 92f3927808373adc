//! Seeded dense crowds against the all-pairs reference. Their lists are long enough for the wide
//! kernel, bisection and merging, which small worlds never reach.

use ninegrid::{
    Config, Engine, EntityDef, EntityId, EntityKind, ErrorKind, Force, MapDef, Reason, Result, ViewMode,
};
use ninegrid_cli::dice::{Dice, clamp_to};
use ninegrid_cli::stress::digest::EventHash;
use proptest::prelude::*;

use crate::properties::cases;

const CROWD: usize = 700;
/// Long enough for those that stop to be filed as still again.
const TICKS: usize = 180;

fn run(seed: u64, has_all_features: bool, config: Config) -> Result<EventHash> {
    let (mut dice, mut engine, mut hash) = (Dice::new(seed), Engine::new(config)?, EventHash::default());
    let (corner, size) = (dice.pick(&[-77.7, 0.0, 1e6]), [dice.pick(&[20.0, 300.0, 3000.0]), 70.0]);
    let bounds = [corner, corner, corner + size[0], corner + size[1]];
    let view = dice.pick(&[ViewMode::Radius, ViewMode::Radius, ViewMode::Zones]);
    let def = MapDef::new(size).origin([corner; 2]).view(view).view_radius(12.0);
    let def = def.view_limit(dice.pick(&[0, 3, 20, 70])).sight_limit(dice.pick(&[2, 256]));
    let def = if dice.chance(0.3) { def.view_vertical(2.0) } else { def };
    // Drawn apart, so that the seeds below keep their worlds.
    let mut more = Dice::new(!seed);
    let [has_teams, nests, has_walls, has_budgets] = [(); 4].map(|()| has_all_features && more.chance(0.3));
    let walls = (0..12 * usize::from(has_walls))
        .map(|_| more.point_in(bounds))
        .map(|[x, y]| [x - 1.0, y - 4.0, x + 1.0, y + 4.0]);
    let def = def.view_walls(has_walls).walls(Vec::from_iter(walls));
    let size = if has_walls { 0.4 } else { 0.0 };
    let def = if has_budgets {
        def.create_limit(more.pick(&[2, 30])).update_limit(more.pick(&[0, 5]))
    } else {
        def
    };
    let rings = dice.pick(&[&[][..], &[(3.0, 1), (8.0, 4)]]);
    let map =
        engine.add_map(def.view_margin(dice.pick(&[0.0, 0.0, 1.5])).update_rings(rings.iter().copied()))?;
    let (height, riders) = (dice.pick(&[0.0, 9.0]), dice.pick(&[0, 0, 150]));
    // A coarse lattice makes ties in x, and distances exactly on the border.
    let lattice = dice.pick(&[1.0 / 64.0, 4.0]);
    let snap = |at: [f32; 2]| clamp_to(bounds, at.map(|along| (along / lattice).round() * lattice));
    let (unusual, players) = (dice.pick(&[0.0, 0.2]), dice.pick(&[0.02, 0.15]));
    let spawn = |engine: &mut Engine, dice: &mut Dice| -> Result<(EntityId, [f32; 2])> {
        let (at, mut def) = (snap(dice.point_in(bounds)), EntityDef::new().hidden(dice.chance(0.1)));
        if dice.chance(unusual) {
            def = def.visible_from(dice.between(1.0, 40.0));
        }
        if dice.chance(unusual) {
            let layers = [dice.pick(&[0, 1, 32]), dice.pick(&[0, 33])];
            def = def
                .priority(dice.pick(&[0, 1, 200]))
                .layers(layers)
                .visible_within(dice.pick(&[0.0, 0.0, 6.0]));
        }
        def = def.z(dice.between(0.0, height).round()).size(size);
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
            if engine.entity_info(*id)?.parent.is_none() {
                engine.move_to(*id, [at[0], at[1], dice.between(0.0, height / 2.0).round()])?;
            }
        }
        // Three ships, which sail. Those that board are from the other end of the list.
        for _ in 0..if tick % 40 == 3 { riders } else { riders / 150 } {
            let (rider, ship) = (crowd[CROWD - 1 - dice.below(300)].0, crowd[dice.below(3)].0);
            let [x, y] = dice.near([0.0; 2], 20.0).map(|along| (along / lattice).round() * lattice);
            let parent = if nests && more.chance(0.6) { crowd[CROWD - 1 - more.below(12)].0 } else { ship };
            if let Err(error) = engine.attach(rider, parent, [x, y, 0.0]) {
                assert!(
                    nests && [ErrorKind::Limit, ErrorKind::InvalidValue].contains(&error.kind()),
                    "{error}"
                );
            }
        }
        let (one, other) = (crowd[dice.below(CROWD)].0, crowd[dice.pick(&[0, 1, 50, CROWD - 1])].0);
        if one != other && engine.entity_info(one)?.kind == EntityKind::Player {
            engine.force(one, other, dice.pick(&[Force::Far, Force::Show, Force::Hide, Force::Near]))?;
        }
        engine.set(one, EntityDef::new().hidden(dice.chance(0.1)).priority(dice.pick(&[0, 0, 1])))?;
        for _ in 0..if tick % 50 == 49 { CROWD / 3 } else { 2 } {
            let index = dice.below(CROWD);
            engine.despawn(crowd[index].0)?;
            crowd[index] = spawn(&mut engine, &mut dice)?;
        }
        for _ in 0..if has_all_features { 3 } else { 0 } {
            let id = more.pick(&crowd).0;
            let def = EntityDef::new().facing(tick as f32).team(if has_teams {
                more.pick(&[0, 1, 2, 3])
            } else {
                0
            });
            engine.set(id, if has_teams && more.chance(0.1) { def.view_radius(9.0) } else { def })?;
            if engine.entity_info(id)?.kind == EntityKind::Player {
                engine.resend(id)?;
            }
        }
        hash.read(&engine.tick()?);
    }
    Ok(hash)
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn crowds_equal_the_reference_on_either_kernel(seed: u64) {
        let verified = run(seed, true, Config::new().verify(true).updates(true))?; prop_assert!(verified.events > 0);
        prop_assert_eq!(run(seed, true, Config::new().threads(1).vector_kernel(false).updates(true))?, verified);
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

/// Enough movers to be split into tasks, each of which outruns its slack in every tick.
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

fn on_one_spot(engine: &mut Engine, def: MapDef, players: usize) -> Result<(ninegrid::MapId, Vec<EntityId>)> {
    let map = engine.add_map(def)?;
    Ok((
        map,
        (0..players).map(|_| engine.spawn_player(map, [5.0; 2], EntityDef::new())).collect::<Result<_>>()?,
    ))
}

#[test]
fn by_default_a_crowd_is_bounded_where_it_stands() -> Result<()> {
    let mut engine = Engine::new(Config::new())?;
    let (map, crowd) = on_one_spot(&mut engine, MapDef::new([999.0; 2]), 1200)?;
    let guard = engine.spawn_monster(map, [5.0; 2], EntityDef::new())?;
    let gate = engine.spawn_object(map, [5.0; 2], EntityDef::new().trigger_radius(3.0))?;
    let loner = engine.spawn_player(map, [900.0; 2], EntityDef::new())?;
    let tick = engine.tick()?;
    assert_eq!(tick.snapshot().view_of(crowd[1199])?.count(), 1000);
    assert_eq!([guard, gate].map(|id| tick.snapshot().spotted_by(id).unwrap().count()), [256, 1200]);

    engine.move_to(loner, [901.0; 2])?;
    engine.tick()?;
    engine.move_to(loner, [902.0; 2])?;
    assert_eq!(engine.tick()?.counters().pairs_tested, 0, "the crowd sleeps");
    Ok(())
}

#[test]
fn the_default_view_limit_is_shared_out_among_very_many_players() -> Result<()> {
    let mut engine = Engine::new(Config::new())?;
    let (map, _) = on_one_spot(&mut engine, MapDef::new([9.0; 2]), 20_000)?;
    assert_eq!(engine.map_info(map)?.view_limit, 1000);
    (0..5000).try_for_each(|_| engine.spawn_player(map, [5.0; 2], EntityDef::new()).map(drop))?;
    assert_eq!(engine.map_info(map)?.view_limit, 800);
    Ok(())
}

#[test]
fn a_monster_keeps_its_target_and_then_the_nearest() -> Result<()> {
    let mut engine = Engine::new(Config::new().verify(true))?;
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    let def = EntityDef::new().sight_limit(2).chase(true).watches_in_fight(true).speed(0.0);
    let monster = engine.spawn_monster(map, [0.0; 2], def)?;
    let target = engine.spawn_player(map, [9.0, 0.0], EntityDef::new())?;
    engine.tick()?;
    let [second, third] = [6.0, 7.0].map(|x| engine.spawn_player(map, [x, 0.0], EntityDef::new()).unwrap());
    engine.tick()?;
    assert!(engine.explain(monster, target)?.verdict && !engine.explain(monster, third)?.verdict);

    engine.move_to(third, [4.5, 0.0])?;
    assert_eq!(engine.tick()?.alerts().len(), 0, "a little nearer is not enough");
    engine.move_to(third, [4.0, 0.0])?;
    let alerts =
        Vec::from_iter(engine.tick()?.alerts().map(|it| (it.subject().unwrap().id(), it.reason().unwrap())));
    assert_eq!(alerts, [(second, Reason::Crowd), (third, Reason::Sight)]);
    Ok(())
}

#[test]
fn the_host_is_asked_about_a_pair_that_has_no_place_although_nothing_moves() -> Result<()> {
    let mut engine = Engine::new(Config::new().threads(1).verify(true))?;
    let map = engine.add_map(MapDef::new([50.0; 2]).view(ViewMode::Off).sight_limit(1))?;
    engine.spawn_monster(map, [0.0; 2], EntityDef::new().ask_host(true))?;
    (1..5).try_for_each(|x| engine.spawn_player(map, [x as f32, 0.0], EntityDef::new()).map(drop))?;
    for _ in 0..20 {
        let mut questions = 0;
        let tick = engine.tick_with(|_| (questions += 1, true).1)?;
        assert_eq!((questions, tick.counters().sight_pairs), (4, 1));
    }
    Ok(())
}

#[test]
fn a_ships_passengers_take_places_after_the_first_eight() -> Result<()> {
    let mut engine = Engine::new(Config::new().verify(true))?;
    let (map, passengers) =
        on_one_spot(&mut engine, MapDef::new([99.0; 2]).view_radius(30.0).view_limit(10), 60)?;
    let ship = engine.spawn_object(map, [50.0; 2], EntityDef::new())?;
    for (index, &passenger) in passengers.iter().enumerate() {
        engine.attach(passenger, ship, [index as f32 / 4.0, 0.0, 0.0])?;
    }
    // All the passengers are nearer to it than the ship is.
    let bystander = engine.spawn_player(map, [70.0, 50.0], EntityDef::new())?;
    let tick = engine.tick()?;
    let seen = Vec::from_iter(tick.snapshot().view_of(bystander)?.map(|it| it.id));
    assert_eq!(seen.len(), 18);
    assert!([&[ship], &passengers[..8], &passengers[51..]].concat().iter().all(|id| seen.contains(id)));
    assert_eq!(tick.snapshot().view_of(passengers[30])?.count(), 1 + 8 + 10);
    Ok(())
}

/// Each of these once found a fault.
#[test]
fn these_crowds_equal_the_reference() -> Result<()> {
    let seeds = [8_468_858_964_499_417_221, 9_970_045_674_082_450_484, 4_978_822_374_898_756_734];
    seeds.into_iter().rev().try_for_each(|seed| run(seed, false, Config::new().verify(true)).map(drop))
}
