//! What the players of a team know, and in which order.

use ninegrid::{Config, Engine, EntityDef, MapDef, Reason, Result, Rule, ViewMode};

use crate::clients::{field, told, updated, view, world};
use crate::field::def;

#[test]
fn a_player_knows_its_team_and_what_that_sees() -> Result<()> {
    for view_mode in [ViewMode::Zones, ViewMode::Radius] {
        let (mut engine, map) = world(field().view(view_mode).update_rings([(10.0, 1), (20.0, 64)]))?;
        let ada = engine.spawn_player(map, [5.0; 2], def().team(1))?;
        engine.spawn_player(map, [300.0; 2], def().tag(1).team(1).sees([0, 1]))?;
        let ward = engine.spawn_object(map, [600.0; 2], def().tag(2).team(1).view_radius(80.0))?;
        engine.spawn_monster(map, [900.0; 2], def().tag(3).team(1))?;
        let mut foe = |at, def: EntityDef| engine.spawn_monster(map, at, def.team(2));
        let wolf = foe([305.0, 300.0], def().tag(4))?;
        foe([305.0, 300.0], def().layers([1]))?;
        let spy = foe([675.0, 600.0], def().tag(5))?;
        foe([901.0, 900.0], def())?;
        assert_eq!(view(&engine.tick()?, ada), [1, 2, 3, 4, 5]);
        assert!(engine.explain(ada, spy)?.findings.iter().any(|it| it.rule == Rule::Team && it.holds));

        engine.move_to(wolf, [306.0, 300.0])?;
        assert_eq!(updated(&engine.tick()?, ada), [4], "it is in the first ring of a teammate");
        engine.despawn(ward)?;
        assert_eq!(told(&engine.tick()?, ada), [(2, Reason::Despawn), (5, Reason::Range)]);
    }
    Ok(())
}

#[test]
fn a_chaser_takes_a_place_in_a_teams_view_though_nobody_moves() -> Result<()> {
    let (mut engine, map) = world(field().view_limit(1))?;
    let ada = engine.spawn_player(map, [50.0, 50.0], EntityDef::new().team(1))?;
    engine.spawn_player(map, [52.0, 50.0], EntityDef::new().team(1).tag(1))?;
    let turret = EntityDef::new().chase(true).radius(0.0).host_moves(true).facing(180.0).tag(2);
    let turret = engine.spawn_monster(map, [55.0, 50.0], turret)?;
    let settled_view = |engine: &mut Engine| {
        (0..3).try_for_each(|_| engine.tick().map(drop))?;
        engine.tick().map(|tick| view(&tick, ada))
    };
    assert_eq!(settled_view(&mut engine)?, [1]);
    engine.provoke(turret, ada)?;
    assert_eq!(settled_view(&mut engine)?, [2]);
    engine.forget(turret, ada, 60.0)?;
    assert_eq!(settled_view(&mut engine)?, [1]);
    Ok(())
}

#[test]
fn under_a_limit_a_players_own_surroundings_come_first_and_then_its_team() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let ada = engine.spawn_player(map, [10.0; 2], def().team(1))?;
    engine.spawn_player(map, [600.0; 2], def().tag(3).team(1))?;
    engine.spawn_player(map, [900.0; 2], def().tag(4).team(1))?;
    for (tag, at) in [(6, [620.0, 600.0]), (5, [901.0, 900.0]), (2, [35.0, 10.0]), (1, [11.0, 10.0])] {
        engine.spawn_monster(map, at, def().tag(tag).priority(if tag > 4 { 9 } else { 0 }))?;
    }
    for limit in 1..=6 {
        engine.set(ada, def().view_limit(limit))?;
        let mut known = view(&engine.tick()?, ada);
        known.sort_unstable();
        assert_eq!(known, Vec::from_iter(1..=u64::from(limit)));
    }
    Ok(())
}

#[test]
fn a_big_team_blinds_nobody_to_the_enemy_beside_it() -> Result<()> {
    let mut engine = Engine::new(Config::new().verify(true).verify_one_in(200))?;
    let map = engine.add_map(field())?;
    let ada = engine.spawn_player(map, [10.0; 2], def().team(1))?;
    for ally in 0..1000 {
        engine.spawn_player(
            map,
            [600.0 + (ally % 32 * 12) as f32, 600.0 + (ally / 32 * 12) as f32],
            def().team(1),
        )?;
    }
    engine.spawn_player(map, [11.0, 10.0], def().tag(1).team(2))?;
    let known = view(&engine.tick()?, ada);
    assert!(known.len() == 1000 && known.contains(&1));
    Ok(())
}

#[test]
fn a_spectator_and_a_member_in_another_phase_give_nobody_away() -> Result<()> {
    for lookout in [def().hidden(true).view_radius(0.0), def().layers([5])] {
        let (mut engine, map) = world(MapDef::new([200.0; 2]))?;
        let red = engine.spawn_player(map, [150.0; 2], def().team(1))?;
        engine.spawn_player(map, [25.0; 2], def().tag(1).team(2))?;
        engine.spawn_player(map, [20.0; 2], lookout.team(1))?;
        assert!(view(&engine.tick()?, red).is_empty());
    }
    Ok(())
}

#[test]
fn where_a_spectator_stands_changes_no_rank_and_wakes_nobody() -> Result<()> {
    let (mut engine, map) = world(field().view(ViewMode::Radius))?;
    let ada = engine.spawn_player(map, [5.0; 2], def().team(1).view_limit(2))?;
    engine.spawn_object(map, [300.0; 2], def().tag(1).team(1).view_radius(20.0))?;
    engine.spawn_object(map, [305.0, 300.0], def().tag(2))?;
    engine.spawn_object(map, [315.0, 300.0], def().tag(3))?;
    let rat = engine.spawn_monster(map, [600.0; 2], def().wander(3.0))?;
    for at in [[315.0, 300.0], [600.0; 2]] {
        engine.spawn_player(map, at, def().team(1).hidden(true).view_radius(0.0))?;
    }
    engine.tick()?;
    let mut known = Vec::from_iter(engine.view_of(ada)?.map(|entity| entity.tag));
    known.sort_unstable();
    assert_eq!(known, [1, 2]);
    assert!(engine.entity_info(rat)?.is_resting);
    Ok(())
}
