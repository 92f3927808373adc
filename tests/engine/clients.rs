//! Reconnects, teams, fog, budgets, facings and nested attachments.

use ninegrid::{
    AlertKind, Config, Engine, EntityId, ErrorKind, Force, MapDef, MapId, Pose, Reason, Result, Rule, Tick,
    Up, ViewMode,
};

use crate::field::def;

pub fn world(map: MapDef) -> Result<(Engine, MapId)> {
    let mut engine = Engine::new(Config::new().verify(true).updates(true))?;
    let map = engine.add_map(map)?;
    Ok((engine, map))
}

pub fn field() -> MapDef {
    MapDef::new([1000.0; 2]).view_radius(30.0)
}

/// A client's deletes and creates, in order, each as a tag and a reason.
pub fn told(tick: &Tick, player: EntityId) -> Vec<(u64, Reason)> {
    let batches = tick.views().filter(|batch| batch.viewer().id() == player);
    let changes = batches.flat_map(|batch| batch.disappeared().iter().chain(batch.appeared()));
    changes.map(|change| (change.subject().tag(), change.reason())).collect()
}

pub fn updated(tick: &Tick, player: EntityId) -> Vec<u64> {
    let batches = tick.updates().unwrap().filter(|batch| batch.viewer().id() == player);
    batches.flat_map(|batch| batch.moves()).map(|update| update.subject.tag()).collect()
}

pub fn view(tick: &Tick, player: EntityId) -> Vec<u64> {
    tick.snapshot().view_of(player).unwrap().map(|it| it.tag).collect()
}

#[test]
fn a_respawn_deletes_before_it_creates() -> Result<()> {
    let (mut engine, map) = world(MapDef::new([1000.0; 2]))?;
    let object = engine.spawn_object(map, [900.0; 2], def())?;
    engine.spawn_monster(map, [5.0; 2], def().tag(1))?;
    let first = engine.spawn_player(map, [6.0; 2], def().tag(7))?;
    engine.tick()?;
    engine.despawn(object)?;
    engine.tick()?;
    engine.despawn(first)?;
    let second = engine.spawn_player(map, [6.0; 2], def().tag(7))?;
    assert_eq!(Vec::from_iter(engine.tick()?.views().map(|batch| batch.viewer().id())), [first, second]);
    Ok(())
}

#[test]
fn a_resend_creates_all_with_parents_first_and_deletes_nothing() -> Result<()> {
    for view_mode in [ViewMode::Zones, ViewMode::Radius] {
        let (mut engine, map) = world(field().view(view_mode))?;
        let [gunner, cannon, ship, leaver] =
            [1, 2, 3, 4].map(|tag| engine.spawn_object(map, [9.0; 2], def().tag(tag)).unwrap());
        let ada = engine.spawn_player(map, [5.0; 2], def())?;
        engine.attach(gunner, cannon, [0.0; 3]).and(engine.attach(cannon, ship, [1.0, 0.0, 0.0]))?;
        assert_eq!(view(&engine.tick()?, ada), [3, 4, 2, 1]);

        engine.resend(ada).and(engine.despawn(leaver)).and(engine.move_to(ship, [12.0; 2]))?;
        let tick = engine.tick()?;
        assert_eq!(
            (told(&tick, ada), updated(&tick, ada)),
            ([3, 2, 1].map(|tag| (tag, Reason::Resend)).into(), vec![])
        );

        engine.move_to(ship, [500.0; 2])?;
        assert_eq!(
            told(&engine.tick()?, ada),
            [(1, Reason::Parent), (2, Reason::Parent), (3, Reason::Range)]
        );
        assert_eq!(engine.resend(ship).unwrap_err().kind(), ErrorKind::WrongKind);
    }
    Ok(())
}

#[test]
fn a_player_that_is_removed_in_the_tick_of_its_resend_gets_its_deletes() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let ada = engine.spawn_player(map, [20.0; 2], def())?;
    engine.spawn_object(map, [22.0, 20.0], def().tag(1))?;
    engine.tick()?;
    engine.resend(ada)?;
    engine.despawn(ada)?;
    assert_eq!(told(&engine.tick()?, ada), [(1, Reason::Despawn)]);
    Ok(())
}

#[test]
fn a_view_radius_holds_on_a_map_with_zones() -> Result<()> {
    let (mut engine, map) = world(MapDef::new([400.0; 2]))?;
    let [scout, mole, usual] = [def().view_radius(100.0), def().view_radius(0.0), def()]
        .map(|def| engine.spawn_player(map, [10.0; 2], def.hidden(true)));
    let [scout, mole, usual] = [scout?, mole?, usual?];
    engine.spawn_object(map, [10.0; 2], def().tag(1))?;
    let far = engine.spawn_object(map, [109.0, 10.0], def().tag(2))?;
    let tick = engine.tick()?;
    assert_eq!([scout, mole, usual].map(|player| view(&tick, player)), [vec![1, 2], vec![], vec![1]]);
    engine.move_to(far, [119.0, 10.0])?;
    assert_eq!(told(&engine.tick()?, scout), [], "its margin is a tenth of its own radius");
    engine.move_to(scout, [8.0, 10.0])?;
    assert_eq!(told(&engine.tick()?, scout), [(2, Reason::Range)]);
    Ok(())
}

#[test]
fn a_client_knows_a_chaser_that_has_it_within_reach() -> Result<()> {
    for map in [
        MapDef::new([200.0; 2]),
        field().view_radius(10.0).view_limit(1),
        field().view_radius(10.0).view_walls(true),
    ] {
        let (mut engine, map) = world(map)?;
        let ada = engine.spawn_player(map, [59.0, 50.0], def())?;
        engine.spawn_object(map, [58.0, 50.0], def().tag(1).priority(9))?;
        let archer = engine.spawn_monster(map, [81.0, 50.0], def().tag(2).chase(true).reach(25.0))?;
        assert_eq!(view(&engine.tick()?, ada), [1]);
        engine.provoke(archer, ada)?;
        engine.tick()?;
        assert_eq!(view(&engine.tick()?, ada), [1, 2]);
        assert!(engine.explain(ada, archer)?.findings.iter().any(|it| it.rule == Rule::Attacker));
        engine.forget(archer, ada, 60.0)?;
        engine.tick()?;
        assert_eq!(told(&engine.tick()?, ada), [(2, Reason::Range)]);
    }
    Ok(())
}

#[test]
fn a_child_in_range_brings_those_that_carry_it_unless_they_are_hidden() -> Result<()> {
    for view_mode in [ViewMode::Zones, ViewMode::Radius] {
        let (mut engine, map) = world(field().view(view_mode))?;
        let swimmer = engine.spawn_player(map, [228.0, 100.0], def())?;
        let ship = engine.spawn_object(map, [100.0; 2], def().tag(1))?;
        let deckhand = engine.spawn_monster(map, [1.0; 2], def().tag(2))?;
        engine.attach(deckhand, ship, [127.0, 0.0, 0.0])?;
        assert_eq!(told(&engine.tick()?, swimmer), [(1, Reason::Spawn), (2, Reason::Spawn)]);
        engine.move_to(ship, [30.0, 100.0])?;
        assert_eq!(told(&engine.tick()?, swimmer), [(2, Reason::Parent), (1, Reason::Range)]);
        engine.move_to(ship, [100.0; 2])?;
        assert_eq!(view(&engine.tick()?, swimmer), [1, 2]);
        engine.set(ship, def().hidden(true))?;
        assert_eq!(told(&engine.tick()?, swimmer), [(2, Reason::Parent), (1, Reason::Hidden)]);
    }
    Ok(())
}

#[test]
fn loot_that_is_forced_near_shows_to_its_owner_within_range() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let owner = engine.spawn_player(map, [5.0; 2], def().hidden(true))?;
    let other = engine.spawn_player(map, [5.0; 2], def().hidden(true))?;
    let loot = engine.spawn_object(map, [9.0; 2], def().tag(1).hidden(true))?;
    engine.force(owner, loot, Force::Near)?;
    let tick = engine.tick()?;
    assert_eq!([view(&tick, owner), view(&tick, other)], [vec![1], vec![]]);
    engine.move_to(owner, [90.0; 2])?;
    assert_eq!(told(&engine.tick()?, owner), [(1, Reason::Range)]);
    Ok(())
}

#[test]
fn creates_wait_in_the_order_of_rank_and_deletes_do_not() -> Result<()> {
    let (mut engine, map) = world(field().create_limit(2))?;
    let ada = engine.spawn_player(map, [0.0; 2], def())?;
    let [rider, horse, ..] =
        [(1, 1.0, 0), (2, 9.0, 0), (3, 5.0, 0), (4, 20.0, 1), (5, 12.0, 0)].map(|(tag, x, priority)| {
            engine.spawn_object(map, [x, 0.0], def().tag(tag).priority(priority)).unwrap()
        });
    engine.attach(rider, horse, [-8.0, 0.0, 0.0])?;
    assert_eq!(view(&engine.tick()?, ada), [3, 4]);
    assert!(engine.explain(ada, horse)?.findings.iter().any(|it| it.rule == Rule::CreateLimit && !it.holds));
    assert_eq!(told(&engine.tick()?, ada), [(2, Reason::View), (1, Reason::View)]);
    assert_eq!(told(&engine.tick()?, ada), [(5, Reason::View)]);
    engine.move_to(ada, [900.0; 2])?;
    assert_eq!(told(&engine.tick()?, ada).len(), 5);
    Ok(())
}

#[test]
fn updates_are_shared_out_by_priority_and_ring_and_none_starves() -> Result<()> {
    let (mut engine, map) = world(field().update_limit(1).update_rings([(10.0, 1), (20.0, 1)]))?;
    let ada = engine.spawn_player(map, [0.0; 2], def())?;
    let herd = [(0, 25.0, 0), (1, 5.0, 0), (2, 25.0, 9)].map(|(tag, x, priority)| {
        (engine.spawn_object(map, [x, 0.0], def().tag(tag).priority(priority)).unwrap(), x)
    });
    engine.tick()?;
    let mut counts = [0; 3];
    for step in 1..=200 {
        engine.move_many(&herd.map(|(id, x)| (id, [x, step as f32 / 100.0])))?;
        let [tag] = updated(&engine.tick()?, ada)[..] else { panic!("not one update") };
        counts[tag as usize] += 1;
    }
    assert!(counts[0] > 10 && counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
    let rest = [(); 4].map(|()| updated(&engine.tick().unwrap(), ada).len());
    assert_eq!(rest, [1, 1, 0, 0]);
    Ok(())
}

#[test]
fn a_facing_in_a_move_turns_a_cone() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let guard = engine.spawn_monster(map, [50.0; 2], def().fov(90.0))?;
    let thief = engine.spawn_player(map, [45.0, 50.0], def())?;
    assert_eq!(engine.tick()?.alerts().len(), 0);
    engine.move_many(&[(guard, Pose::new([50.0; 2]).facing(540.0))])?;
    let tick = engine.tick()?;
    let update = tick.updates()?.flat_map(|batch| batch.moves()).next().unwrap();
    assert_eq!((update.facing, tick.alerts().next().unwrap().subject().unwrap().id()), (180.0, thief));
    let refused = engine.move_to(thief, Pose::new([1.0; 2]).facing(f32::NAN)).unwrap_err();
    assert_eq!((refused.setting(), engine.entity_info(thief)?.position), (Some("facing"), [45.0, 50.0]));
    Ok(())
}

#[test]
fn with_y_up_every_place_of_three_numbers_is_in_the_hosts_order() -> Result<()> {
    let mut engine = Engine::new(Config::new().up(Up::Y).verify(true).updates(true))?;
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    let ada = engine.spawn_player(map, [1.0, 700.0, 2.0], def())?;
    let bat = engine.spawn_monster(map, [3.0, 701.0, 4.0], def().ask_host(true).hears(true))?;
    let flag = engine.spawn_object(map, [0.0; 2], def())?;
    engine.attach(flag, bat, [0.0, 2.0, 1.0]).and(engine.noise(map, [3.0, 701.0, 4.0], 0.5, None))?;
    let mut lines = Vec::new();
    let tick = engine.tick_with(|line| (lines.push([line.from, line.to]), false).1)?;
    assert_eq!(
        (lines, tick.alerts().next().unwrap().kind()),
        (vec![[[3.0, 701.0, 4.0], [1.0, 700.0, 2.0]]], AlertKind::Heard)
    );
    let creates = Vec::from_iter(
        tick.views().flat_map(|batch| batch.creates()).map(|it| (it.point, it.position, it.z)),
    );
    assert_eq!(creates[1], ([3.0, 703.0, 5.0], [3.0, 5.0], 703.0));
    assert_eq!(tick.snapshot().within_sphere(map, [1.0, 700.0, 2.0], 0.5)?.next().unwrap().id, ada);

    engine.move_to(bat, [5.0, 600.0, 6.0]).and(engine.push(bat, [5.0, 601.0, 6.0]))?;
    engine.move_many(&[(ada, [2.0, 500.0, 3.0])])?;
    let tick = engine.tick_with(|_| false)?;
    assert_eq!(tick.updates()?.flat_map(|batch| batch.moves()).next().unwrap().point, [5.0, 601.0, 6.0]);
    let mut save = Vec::new();
    engine.take_entity(ada, &mut save)?;
    let ada = engine.put_entity(&save[..], map, [7.0, 90.0, 8.0])?.entities[0].1;
    assert_eq!(engine.entity_info(ada)?.point, [7.0, 90.0, 8.0]);
    Ok(())
}

#[test]
fn refused_moves_are_data_and_the_rest_can_be_made() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let [ada, bo, gone] = [(); 3].map(|()| engine.spawn_player(map, [0.0; 2], def()).unwrap());
    engine.despawn(gone)?;
    let moves = [(gone, [1.0; 2]), (ada, [2.0; 2]), (bo, [-1.0; 2])];
    let error = engine.move_many(&moves).unwrap_err();
    let kinds = Vec::from_iter(error.moves().iter().map(|(index, error)| (*index, error.kind())));
    assert_eq!(
        (kinds, engine.entity_info(ada)?.position),
        (vec![(0, ErrorKind::UnknownEntity), (2, ErrorKind::OffMap)], [0.0; 2])
    );
    assert_eq!(engine.move_each(&moves)?, error.moves());
    assert_eq!(engine.entity_info(ada)?.position, [2.0; 2]);
    Ok(())
}

#[test]
fn attachments_nest_eight_deep_and_travel_whole() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let chain =
        Vec::from_iter((0..10).map(|tag| engine.spawn_player(map, [0.0; 2], def().tag(tag)).unwrap()));
    (1..9).rev().try_for_each(|link| engine.attach(chain[link], chain[link - 1], [50.0, 0.0, 1.0]))?;
    let mut refusal = |child: usize, parent: usize| {
        engine.attach(chain[child], chain[parent], [0.0; 3]).unwrap_err().kind()
    };
    assert_eq!(
        [refusal(9, 8), refusal(0, 9), refusal(0, 5)],
        [ErrorKind::Limit, ErrorKind::Limit, ErrorKind::InvalidValue]
    );
    assert_eq!(view(&engine.tick()?, chain[8]), [0, 1, 2, 3, 4, 5, 6, 7]);

    let (mut save, other) = (Vec::new(), engine.add_map(field())?);
    engine.move_to_map(chain[0], other, [1.0; 2])?;
    engine.take_entity(chain[0], &mut save)?;
    let last = engine.put_entity(&save[..], map, [5.0; 2])?.entities[8].1;
    assert_eq!(engine.tick()?.snapshot().get(last).unwrap().point, [405.0, 5.0, 8.0]);
    Ok(())
}

#[test]
fn a_carried_chaser_fights_what_is_within_its_reach() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let ship = engine.spawn_object(map, [5.0; 2], def().path([[900.0, 5.0]]).speed(20.0))?;
    let hound = engine.spawn_monster(map, [5.0; 2], def().chase(true).leash(10.0))?;
    let boarder = engine.spawn_player(map, [5.0; 2], def())?;
    engine.attach(hound, ship, [0.0; 3]).and(engine.attach(boarder, ship, [0.5, 0.0, 0.0]))?;
    let kinds = (0..100).flat_map(|_| Vec::from_iter(engine.tick().unwrap().alerts().map(|it| it.kind())));
    assert_eq!(Vec::from_iter(kinds), [AlertKind::Spotted, AlertKind::Engaged, AlertKind::Reached]);
    assert_eq!(engine.entity_info(hound)?.position, [105.0, 5.0]);
    Ok(())
}

#[test]
fn a_rider_in_the_next_zone_shows_its_mount_on_the_same_spot() -> Result<()> {
    let (mut engine, map) = world(ninegrid::MapDef::new([100.0; 2]).zone_size(10.0))?;
    let ada = engine.spawn_player(map, [5.0; 2], def())?;
    let horse = engine.spawn_object(map, [20.5, 5.0], def())?;
    let rider = engine.spawn_monster(map, [15.0, 5.0], def().radius(0.0))?;
    engine.tick()?;
    engine.attach(rider, horse, [0.0, 0.0, 1.0])?;
    engine.tick()?;
    assert_eq!(Vec::from_iter(engine.view_of(ada)?.map(|it| it.id)), [horse, rider]);
    Ok(())
}
