//! What a host gets without naming a setting.

use ninegrid::{Config, Engine, EntityId, EntityKind, ErrorKind, MapDef, Result, Rule, ViewMode};

use crate::field::{Field, def};

fn engine() -> Engine {
    Engine::new(Config::new().threads(1).verify(true)).unwrap()
}

/// The first of these places along x at which a view or a sight pair ends.
fn first_end(engine: &mut Engine, mover: EntityId, places: &[f32]) -> Option<f32> {
    engine.tick().unwrap();
    places.iter().copied().find(|&x| {
        engine.move_to(mover, [x, 0.0]).unwrap();
        let tick = engine.tick().unwrap();
        tick.views().any(|view| !view.disappeared().is_empty())
            || tick.alerts().any(|it| !it.kind().is_begin())
    })
}

#[test]
fn a_view_lasts_a_tenth_further_than_the_viewers_own_radius_or_a_zone() -> Result<()> {
    let open = || MapDef::new([500.0; 2]);
    for (map, player, end) in [
        (open().view_radius(30.0), def(), 33.5),
        (open().view_radius(30.0), def().view_radius(100.0), 110.5),
        (open().view_radius(30.0).view_margin(0.0), def(), 30.5),
        (open(), def(), 42.0),
    ] {
        let mut engine = engine();
        let map = engine.add_map(map)?;
        engine.spawn_player(map, [0.0; 2], player)?;
        let cart = engine.spawn_object(map, [0.0; 2], def())?;
        assert_eq!(
            first_end(&mut engine, cart, &[30.0, 30.5, 33.0, 33.5, 41.5, 42.0, 110.0, 110.5]),
            Some(end)
        );
    }
    Ok(())
}

#[test]
fn a_monster_keeps_a_subject_a_tenth_further_than_its_radius_for_that_subject() -> Result<()> {
    for (monster, end) in
        [(def(), 11.5), (def().lose_radius(0.0), 10.5), (def().level(10).radius_per_level(1.0), 22.5)]
    {
        let mut engine = engine();
        let map = engine.add_map(MapDef::new([50.0; 2]).view(ViewMode::Off))?;
        engine.spawn_monster(map, [0.0; 2], monster)?;
        let ada = engine.spawn_player(map, [0.0; 2], def())?;
        assert_eq!(first_end(&mut engine, ada, &[10.0, 10.5, 11.0, 11.5, 22.0, 22.5]), Some(end));
    }
    Ok(())
}

#[test]
fn a_view_radius_means_radius_view_unless_the_view_is_named() -> Result<()> {
    let (mut engine, open) = (engine(), || MapDef::new([50.0; 2]));
    for (map, view) in [
        (open().view_radius(9.0), ViewMode::Radius),
        (open().with("view_radius", 9.0)?, ViewMode::Radius),
        (open().view_radius(9.0).view(ViewMode::Zones), ViewMode::Zones),
        (open().view(ViewMode::Off).view_radius(9.0), ViewMode::Off),
    ] {
        assert_eq!(map.warnings().len(), usize::from(view != ViewMode::Radius));
        let map = engine.add_map(map)?;
        assert_eq!(engine.map_info(map)?.view, view);
    }
    Ok(())
}

#[test]
fn visible_within_is_measured_in_space() -> Result<()> {
    let mut engine = engine();
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    engine.spawn_player(map, [0.0; 2], def())?;
    let rogue = engine.spawn_object(map, [3.0, 0.0, 4.5], def().visible_within(5.0))?;
    assert_eq!(engine.tick()?.views().count(), 0);
    engine.move_to(rogue, (3.0, 0.0, 4.0))?;
    assert_eq!(engine.tick()?.views().count(), 1);
    Ok(())
}

#[test]
fn a_step_through_a_trigger_counts_and_a_teleport_does_not() -> Result<()> {
    let mut field = Field::new(&[]);
    let mine = field.object("mine", [0.0; 2], def().trigger_radius(0.5));
    let ada = field.player("ada", [-2.0, 0.0], def());
    let mut step = |mover, to: [f32; 3]| {
        field.engine.move_to(mover, to).unwrap();
        let alerts = field.tick().join(", ");
        let why = field.engine.explain(mine, ada).unwrap();
        let passed =
            why.findings.iter().any(|it| it.rule == Rule::Area && it.detail.contains("passed through"));
        (alerts, why.verdict && passed)
    };
    let (entered, exited) = (("mine entered ada".into(), true), ("mine exited ada (range)".into(), false));
    let nothing = (String::new(), false);
    assert_eq!(step(ada, [2.0, 0.0, 0.0]), nothing, "it had no place in the tick before");
    assert_eq!(step(ada, [-2.0, 0.0, 0.0]), entered);
    assert_eq!(step(ada, [-2.0, 0.0, 0.0]), exited);
    assert_eq!(step(ada, [2.1, 0.0, 0.0]), nothing);
    assert_eq!(step(mine, [4.0, 0.0, 0.0]), entered);
    assert_eq!(step(ada, [2.1, 0.0, 1.0]), exited);
    assert_eq!(step(ada, [6.0, 0.0, 1.0]), nothing, "it passes above");
    assert_eq!(step(ada, [4.0, 0.0, 0.0]), ("mine entered ada".into(), false));
    assert_eq!(step(ada, [3.0, 0.0, 0.0]), exited, "a step that leaves is not late");
    Ok(())
}

#[test]
fn a_tick_with_nobody_to_ask_is_refused_and_changes_nothing() -> Result<()> {
    let mut engine = engine();
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    let guard = engine.spawn_monster(map, [0.0; 2], def().ask_host(true))?;
    for number in 1..=40 {
        let refusal = engine.tick().unwrap_err();
        assert_eq!((refusal.kind(), refusal.setting()), (ErrorKind::NotNow, Some("ask_host")));
        assert_eq!(engine.tick_with(|_| true)?.number(), number);
    }
    engine.set(guard, def().ask_host(false))?;
    let heartbeat = engine.start()?;
    let mut batch = heartbeat.handle().batch();
    batch.set(guard, def().ask_host(true));
    batch.spawn_monster(map, [0.0; 2], def().ask_host(true))?;
    heartbeat.handle().send(&mut batch)?;
    let (stopped, mut engine) = heartbeat.stop_and_take();
    assert_eq!((stopped.failure, stopped.unread.iter().flat_map(|tick| tick.refusals()).count()), (None, 2));
    engine.set(guard, def().ask_host(true))?;
    assert_eq!(engine.start().unwrap_err().kind(), ErrorKind::NotNow);
    Ok(())
}

#[test]
fn a_setting_without_effect_is_named() {
    let warnings = |def: ninegrid::EntityDef, kind| def.warnings(kind, ViewMode::Zones).join("; ");
    assert_eq!(
        warnings(def().leash(9.0), EntityKind::Monster),
        "leash has no effect without chase, unless it flees"
    );
    assert_eq!(warnings(def().leash(9.0).chase(true), EntityKind::Monster), "");
    assert!(warnings(def().view_radius(9.0), EntityKind::Monster).starts_with("view_radius has no effect"));
    assert_eq!(warnings(def().view_radius(9.0), EntityKind::Player), "");
}

#[test]
fn factions_run_to_65_535() {
    let mut field = Field::new(&[]);
    field.monster("guard", [0.0; 2], def().ignores([65_535]));
    field.player("friend", [1.0; 2], def().faction(65_535));
    field.player("foe", [1.0; 2], def().faction(63));
    assert_eq!(field.tick(), ["guard spotted foe (sight)"]);
}

#[test]
fn a_maps_number_names_no_entity_and_an_entitys_no_map() -> Result<()> {
    let mut engine = engine();
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    let guard = engine.spawn_monster(map, [0.0; 2], def())?;
    assert_eq!(engine.despawn(engine.entity_id(map.to_bits())).unwrap_err().kind(), ErrorKind::UnknownEntity);
    assert_eq!(engine.remove_map(engine.map_id(guard.to_bits())).unwrap_err().kind(), ErrorKind::UnknownMap);
    Ok(())
}
