//! The host's veto, attachments and heights, where a scenario cannot show them.

use std::collections::HashSet;

use ninegrid::{Aspect, Config, Engine, EntityId, ErrorKind, MapDef, MapId, Reason, Result, Sightline};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::digest::EventHash;

use crate::field::{Field, chaser, def};

const AREA: [f32; 4] = [0.0, 0.0, 60.0, 60.0];

fn yard(screens: &[[f32; 4]], ask_host: bool) -> Result<(Engine, MapId)> {
    let (mut engine, mut dice) = (Engine::new(Config::new().verify(true))?, Dice::new(3));
    let map = engine.add_map(MapDef::new([60.0; 2]).screens(screens.iter().copied()))?;
    for tag in 0..20 {
        let sentry =
            def().tag(tag).ask_host(ask_host).fov(200.0).lose_radius(14.0).memory(dice.pick(&[0.0, 0.3]));
        engine.spawn_monster(
            map,
            dice.point_in(AREA),
            sentry.notice_time(dice.pick(&[0.0, 0.2])).wander(dice.pick(&[0.0, 9.0])),
        )?;
        engine.spawn_player(
            map,
            dice.point_in(AREA),
            def().tag(100 + tag).wander(dice.pick(&[0.0, 20.0])),
        )?;
    }
    Ok((engine, map))
}

#[test]
fn a_host_that_answers_from_screens_gets_the_events_of_those_screens() -> Result<()> {
    let screens = [[20.0, 5.0, 21.0, 40.0], [30.0, 30.0, 55.0, 32.0]];
    let ((mut screened, map), (mut asking, _)) = (yard(&screens, false)?, yard(&[], true)?);
    let (mut hashes, mut refused) = ([EventHash::default(); 2], 0);
    for tick in 0..300 {
        screened.set_obstacle(map, screens[0], Aspect::Sight, tick / 40 % 2 == 0)?;
        hashes[0].read(&screened.tick()?);
        let mut asked = HashSet::new();
        hashes[1].read(&asking.tick_with(|&Sightline { observer, subject, from, to, .. }| {
            assert!(asked.insert((observer, subject)) && (from[0] - to[0]).hypot(from[1] - to[1]) < 14.001);
            let is_clear = screened.line_of_sight(map, [from[0], from[1]], [to[0], to[1]]).unwrap();
            refused += u32::from(!is_clear);
            is_clear
        })?);
    }
    assert_eq!(hashes[0], hashes[1]);
    assert!(refused > 30, "{refused}");
    Ok(())
}

#[test]
fn an_answer_is_kept_and_a_chaser_never_engages_before_it() -> Result<()> {
    let (mut field, mut asked_in) = (Field::new(&[]), Vec::new());
    field.monster("wolf", [0.0; 2], chaser().ask_host(true).ask_every(0.2));
    field.monster("sentry", [90.0; 2], def());
    field.player("ada", [5.0, 0.0], def());
    field.player("bo", [90.0; 2], def());
    let mut alerts =
        |tick| field.engine.tick_with(|_| (asked_in.push(tick), tick > 6).1).map(|it| it.alerts().len());
    assert_eq!((1..=9).map(&mut alerts).collect::<Result<Vec<_>>>()?, [1, 0, 0, 0, 0, 0, 0, 0, 2]);
    assert_eq!(asked_in, [1, 5, 9]);
    Ok(())
}

#[test]
fn a_panic_in_the_veto_is_an_error_under_both_loops() -> Result<()> {
    let panics = |_: &Sightline| std::panic::resume_unwind(Box::new("no mesh"));
    let mut engine = yard(&[], true)?.0;
    let error = engine.tick_with(panics).unwrap_err();
    assert!(error.kind() == ErrorKind::Thread && error.to_string().contains("no mesh"));
    assert_eq!(engine.tick().unwrap_err(), error);
    assert_eq!(yard(&[], true)?.0.start_with(panics)?.recv().unwrap_err(), error);
    Ok(())
}

#[test]
fn a_family_changes_map_together_and_children_are_deleted_first() -> Result<()> {
    let mut engine = Engine::new(Config::new().verify(true))?;
    let [here, there] = [engine.add_map(MapDef::new([60.0; 2]))?, engine.add_map(MapDef::new([60.0; 2]))?];
    let flag = engine.spawn_object(there, [9.0; 2], def())?;
    let horse = engine.spawn_monster(here, [5.0; 2], def())?;
    let knight = engine.spawn_monster(here, [50.0; 2], def())?;
    engine.spawn_player(here, [1.0; 2], def())?;
    [flag, knight].into_iter().try_for_each(|child| engine.attach(child, horse, [-9.0, 1.0, 2.0]))?;
    let told = |engine: &mut Engine| -> Result<Vec<(EntityId, Reason)>> {
        let tick = engine.tick()?;
        Ok(tick
            .views()
            .flat_map(|it| it.disappeared().iter().chain(it.appeared()))
            .map(|it| (it.subject().id(), it.reason()))
            .collect())
    };
    assert_eq!(told(&mut engine)?[0], (horse, Reason::Spawn));
    engine.set(horse, def().hidden(true))?;
    assert_eq!(
        told(&mut engine)?,
        [(knight, Reason::Parent), (flag, Reason::Parent), (horse, Reason::Hidden)]
    );
    engine.move_to_map(horse, there, [20.0; 2])?;
    engine.tick()?;
    engine.despawn(horse)?;
    let left = engine.entity_info(knight)?;
    assert_eq!((left.map, left.position, left.z, left.parent), (there, [11.0, 21.0], 2.0, None));
    engine.move_to(knight, [0.0; 2])
}

#[test]
fn a_chaser_beneath_its_target_has_no_route_and_a_screen_stops_reached() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().vertical(2.0));
    let ada = field.player("ada", [5.0, 0.0], def().z(6.0));
    field.engine.provoke(wolf, ada)?;
    assert!(!field.until("wolf disengaged ada (no_route)").contains(&"wolf reached ada".into()));

    let mut field = Field::new(&[]);
    field.engine.set_obstacle(field.map, [4.0, -9.0, 5.0, 9.0], Aspect::Sight, true)?;
    let wolf = field.monster("wolf", [0.0; 2], chaser().reach(4.0));
    let ada = field.player("ada", [6.0, 0.0], def());
    field.engine.provoke(wolf, ada)?;
    field.until("wolf reached ada");
    assert!(field.at(wolf)[0] >= 5.0);
    Ok(())
}

#[test]
fn the_floors_of_a_tower_are_not_tried_against_one_another() -> Result<()> {
    let (mut engine, mut dice) = (Engine::new(Config::new().verify(true))?, Dice::new(1));
    let map = engine.add_map(MapDef::new([60.0; 2]).view_vertical(3.0))?;
    let mut players = Vec::new();
    for floor in (0..400).map(|number| (number % 20) as f32 * 9.0) {
        players.push(engine.spawn_player(map, dice.point_in(AREA), def().z(floor))?);
        engine.spawn_monster(
            map,
            dice.point_in(AREA),
            def().z(floor).radius(dice.pick(&[4.0, 8.0])).vertical(3.0),
        )?;
    }
    for _ in 0..30 {
        for &player in &players {
            let (at, z) =
                (dice.point_in(AREA), engine.entity_info(player)?.z + dice.pick(&[0.0, 0.0, 3.0, -3.0]));
            engine.move_to(player, [at[0], at[1], z])?;
        }
        let counters = *engine.tick()?.counters();
        assert!(4 * counters.pairs_tested < counters.pairs_possible, "{counters:?}");
    }
    Ok(())
}
