//! Walls that hide players.

use ninegrid::{Config, Engine, EntityId, Force, MapDef, Reason, Result, Rule, ViewMode};

use crate::clients::{field, told, updated, view, world};
use crate::field::def;

#[test]
fn walls_hide_from_clients_all_but_teams_forces_and_landmarks() -> Result<()> {
    const DOOR: [f32; 4] = [10.0, 0.0, 11.0, 99.0];
    for view_mode in [ViewMode::Zones, ViewMode::Radius] {
        let (mut engine, map) =
            world(field().view(view_mode).view_walls(true).view_linger(0.0).walls([DOOR]))?;
        let [ada, loner] =
            [1, 0].map(|team| engine.spawn_player(map, [5.0; 2], def().team(team).hidden(true)).unwrap());
        let [foe, _, _, friend] =
            [def().tag(1), def().tag(2).team(1), def().tag(3).visible_from(50.0), def().tag(4)]
                .map(|def| engine.spawn_object(map, [15.0, 5.0], def).unwrap());
        engine.force(ada, friend, Force::Far)?;
        let tick = engine.tick()?;
        assert_eq!([view(&tick, ada), view(&tick, loner)], [vec![2, 3, 4], vec![3]]);
        assert!(
            engine.explain(loner, foe)?.findings.iter().any(|it| it.rule == Rule::Wall && it.tile.is_some())
        );

        engine.set_wall(map, DOOR, false)?;
        assert_eq!(told(&engine.tick()?, ada), [(1, Reason::View)]);
        engine.set_wall(map, DOOR, true)?;
        assert_eq!(told(&engine.tick()?, loner), [1, 2, 4].map(|tag| (tag, Reason::Wall)));
    }
    Ok(())
}

/// The tick and the reason of all that a client is told to create or delete.
fn history(engine: &mut Engine, player: EntityId, ticks: u32) -> Result<Vec<(u64, Reason)>> {
    let mut history = Vec::new();
    for _ in 0..ticks {
        let tick = engine.tick()?;
        history.extend(told(&tick, player).into_iter().map(|(_, reason)| (tick.number(), reason)));
    }
    Ok(history)
}

#[test]
fn a_body_shows_as_soon_as_its_side_is_past_a_corner() -> Result<()> {
    for (size, shows_in) in [(0.0, 50), (0.5, 46)] {
        let (mut engine, map) =
            world(MapDef::new([60.0; 2]).view_walls(true).walls([[20.0, 0.0, 22.0, 30.0]]))?;
        let ada = engine.spawn_player(map, [10.0, 30.0], def())?;
        engine.spawn_player(map, [23.0, 25.0], def().size(size).speed(2.0).path([[23.0, 35.0]]))?;
        let history = history(&mut engine, ada, 80)?;
        assert!(history.len() == 1 && (shows_in - 1..=shows_in).contains(&history[0].0), "{history:?}");
    }
    Ok(())
}

#[test]
fn a_runner_behind_a_row_of_posts_is_created_once() -> Result<()> {
    let posts = (0..7).map(|post| 20.0 + 3.0 * post as f32).map(|y| [20.0, y, 21.0, y + 1.0]);
    let (mut engine, map) = world(MapDef::new([60.0; 2]).view_walls(true).walls(posts))?;
    let ada = engine.spawn_player(map, [10.0, 30.0], def())?;
    engine.spawn_player(map, [22.0, 18.0], def().path([[22.0, 42.0]]))?;
    assert_eq!(history(&mut engine, ada, 120)?.len(), 1);
    Ok(())
}

#[test]
fn one_that_lingers_gets_no_updates_and_is_not_sent_again_and_a_save_keeps_its_time() -> Result<()> {
    const DOOR: [f32; 4] = [10.0, 0.0, 11.0, 99.0];
    let (mut engine, map) = world(field().view_walls(true))?;
    let ada = engine.spawn_player(map, [5.0; 2], def().tag(9))?;
    let foe = engine.spawn_object(map, [15.0, 5.0], def().tag(1))?;
    engine.tick()?;
    engine.set_wall(map, DOOR, true)?;
    engine.move_to(foe, [16.0, 5.0])?;
    let tick = engine.tick()?;
    assert_eq!((view(&tick, ada), updated(&tick, ada)), (vec![1], vec![]));
    assert!(engine.explain(ada, foe)?.findings.iter().any(|it| it.rule == Rule::Linger));
    engine.tick()?;

    let mut save = Vec::new();
    engine.save(&mut save)?;
    let restored = || -> Result<_> {
        let engine = Engine::restore(&save[..], Config::new().verify(true).updates(true))?;
        let ada = engine.find(9).unwrap();
        let map = engine.entity_info(ada)?.map;
        Ok((engine, map, ada))
    };
    let (mut engine, _, ada) = restored()?;
    assert_eq!(history(&mut engine, ada, 20)?, [(12, Reason::Wall)]);

    let (mut engine, map, ada) = restored()?;
    engine.set_wall(map, DOOR, false)?;
    assert_eq!([updated(&engine.tick()?, ada), updated(&engine.tick()?, ada)], [vec![1], vec![]]);

    let (mut engine, _, ada) = restored()?;
    engine.resend(ada)?;
    assert_eq!(history(&mut engine, ada, 20)?, []);
    Ok(())
}

#[test]
fn a_child_behind_a_wall_is_barred_like_anyone_else() -> Result<()> {
    let (mut engine, map) = world(field().view_walls(true).walls([[0.0, 50.0, 40.0, 51.0]]))?;
    let red = engine.spawn_player(map, [20.0, 45.0], def())?;
    let cart = engine.spawn_object(map, [20.0, 48.0], def().tag(1))?;
    let blue = engine.spawn_player(map, [20.0, 60.0], def().tag(2))?;
    engine.attach(blue, cart, [0.0, 10.0, 0.0])?;
    assert_eq!(view(&engine.tick()?, red), [1]);
    engine.move_to(cart, [20.0, 38.0])?;
    assert_eq!(view(&engine.tick()?, red), [1, 2]);
    Ok(())
}
