//! Handles, errors, zones, instances and snapshots.

use ninegrid::{AlertKind, Config, Engine, EntityDef, ErrorKind, MapDef, Reason, Rule, Tick, ViewMode};

use crate::field::{Field, def};

fn engine() -> Engine {
    Engine::new(Config::new().verify(true)).unwrap()
}

fn view_tags(tick: &Tick) -> [Vec<u64>; 2] {
    let batch = tick.views().next().unwrap();
    [batch.disappeared(), batch.appeared()].map(|changes| {
        let mut tags: Vec<_> = changes.iter().map(|change| change.subject().tag()).collect();
        tags.sort_unstable();
        tags
    })
}

#[test]
fn zones_have_their_check_values() {
    let centre = |zone: u64| [(zone % 5) as f32 + 0.5, (zone / 5) as f32 + 0.5];
    let enter = |zone| {
        let mut engine = engine();
        let map = engine.add_map(MapDef::new([5.0, 7.0]).zone_size(1.0)).unwrap();
        (0..35).for_each(|zone| _ = engine.spawn_object(map, centre(zone), def().tag(zone)).unwrap());
        let player = engine.spawn_player(map, centre(zone), def()).unwrap();
        let [_, seen] = view_tags(&engine.tick().unwrap());
        (engine, player, seen)
    };
    assert_eq!(enter(4).2, [3, 4, 8, 9]);
    assert_eq!(enter(16).2, [10, 11, 12, 15, 16, 17, 20, 21, 22]);
    assert_eq!(enter(28).2, [22, 23, 24, 27, 28, 29, 32, 33, 34]);
    assert_eq!(enter(30).2, [25, 26, 30, 31]);
    let (mut engine, player, _) = enter(5);
    engine.move_to(player, centre(10)).unwrap();
    assert_eq!(view_tags(&engine.tick().unwrap()), [[0, 1], [15, 16]]);
}

#[test]
fn rounding_decides_the_border_as_f32_does() {
    let mut field = Field::new(&[]);
    field.monster("guard", [-10.0, 0.0], def());
    field.player("inside", [1e-7, 0.0], def());
    field.player("outside", [1e-6, 0.0], def());
    assert_eq!(field.tick(), ["guard spotted inside (sight)"]);
}

#[test]
fn stale_and_foreign_handles_are_refused() {
    let [(mut ours, map, old), (_, foreign_map, foreign)] = [(); 2].map(|()| {
        let mut engine = engine();
        let map = engine.add_map(MapDef::new([9.0; 2])).unwrap();
        let player = engine.spawn_player(map, [1.0; 2], def()).unwrap();
        (engine, map, player)
    });
    assert!(ours.move_to(foreign, [2.0; 2]).unwrap_err().to_string().contains("another engine"));
    assert_eq!(ours.spawn_object(foreign_map, [2.0; 2], def()).unwrap_err().kind(), ErrorKind::UnknownMap);
    assert_eq!(ours.tick().unwrap().snapshot().get(foreign), None);

    ours.despawn(old).unwrap();
    ours.tick().unwrap();
    let heir = ours.spawn_player(map, [3.0; 2], def()).unwrap();
    assert_eq!(ours.move_to(old, [2.0; 2]).unwrap_err().kind(), ErrorKind::UnknownEntity);
    let tick = ours.tick().unwrap();
    assert_eq!(
        (tick.counters().slots, tick.snapshot().get(old), tick.snapshot().get(heir).unwrap().position),
        (1, None, [3.0; 2])
    );
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let mut field = Field::new(&[]);
    let guard = field.monster("guard", [0.0; 2], def());
    let before = field.engine.entity_info(guard).unwrap();
    let bad: [(EntityDef, &str, ErrorKind); 9] = [
        (def().lose_radius(-1.0), "lose_radius", ErrorKind::InvalidValue),
        (def().speed(f32::NAN), "speed", ErrorKind::InvalidValue),
        (def().leash(2e6), "leash", ErrorKind::Limit),
        (def().layers([64]), "layers", ErrorKind::InvalidValue),
        (def().stealth(1.5), "stealth", ErrorKind::InvalidValue),
        (def().view_limit(5), "view_limit", ErrorKind::WrongKind),
        (def().path([[1.0; 2], [900.0; 2]]), "path", ErrorKind::OffMap),
        (def().path([[1.0; 2]]).wander(2.0), "wander", ErrorKind::InvalidValue),
        (def().tag(99), "tag", ErrorKind::InvalidValue),
    ];
    for (def, setting, kind) in bad {
        let error = field.engine.set(guard, def.radius(3.0).facing(90.0)).unwrap_err();
        assert_eq!((error.setting(), error.kind()), (Some(setting), kind));
        field.tick();
        assert_eq!(field.engine.entity_info(guard).unwrap(), before);
    }
}

#[test]
fn removing_a_map_waits_for_its_players_and_ends_what_is_there() {
    let mut engine = engine();
    let [town, dungeon] = [(); 2].map(|()| engine.add_map(MapDef::new([50.0; 2])).unwrap());
    let boss = engine.spawn_monster(dungeon, [5.0; 2], def().tag(66)).unwrap();
    let ada = engine.spawn_player(dungeon, [6.0; 2], def().tag(1)).unwrap();
    engine.tick().unwrap();
    assert_eq!(engine.remove_map(dungeon).unwrap_err().kind(), ErrorKind::NotNow);
    engine.move_to_map(ada, town, [1.0; 2]).unwrap();
    engine.remove_map(dungeon).unwrap();
    let tick = engine.tick().unwrap();
    let alert = tick.alerts().next().unwrap();
    assert_eq!(
        (alert.kind(), alert.observer().tag(), alert.reason()),
        (AlertKind::Lost, 66, Some(Reason::Despawn))
    );
    assert_eq!(view_tags(&tick), [vec![66], vec![]]);
    assert_eq!(engine.despawn(boss).unwrap_err().kind(), ErrorKind::UnknownEntity);
    assert_ne!(engine.add_map(MapDef::new([50.0; 2])).unwrap(), dungeon);
}

#[test]
fn the_limit_on_maps_is_named() {
    let mut engine = engine();
    (0..65_535).for_each(|_| _ = engine.add_map(MapDef::new([1.0; 2])).unwrap());
    let error = engine.add_map(MapDef::new([1.0; 2])).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("65535 maps"), "{error}");
}

#[test]
fn a_held_tick_keeps_its_own_positions_and_lists() {
    let mut engine = engine();
    let map = engine.add_map(MapDef::new([999.0; 2]).view(ViewMode::Radius)).unwrap();
    let (guard, ada) = (
        engine.spawn_monster(map, [0.0; 2], def()).unwrap(),
        engine.spawn_player(map, [0.0; 2], def()).unwrap(),
    );
    let mut held = Vec::new();
    for x in 1..=600 {
        engine.move_to(ada, [x as f32, 0.0]).unwrap();
        let tick = engine.tick().unwrap();
        assert_eq!(tick.snapshot().get(ada).unwrap().position, [x as f32, 0.0]);
        held.extend((x % 7 == 0).then_some(tick));
    }
    for snapshot in held.iter().map(Tick::snapshot) {
        let x = snapshot.tick();
        assert_eq!(snapshot.get(ada).unwrap().position, [x as f32, 0.0]);
        assert_eq!(snapshot.spotted_by(guard).unwrap().count(), usize::from(x <= 10));
        assert_eq!(snapshot.viewers_of(guard).unwrap().count(), usize::from(x <= 30));
        assert_eq!(snapshot.within(map, [0.0; 2], 100.0).unwrap().count(), 1 + usize::from(x <= 100));
    }
}

#[test]
fn an_explanation_is_of_the_latest_tick_whatever_has_come_since() -> ninegrid::Result<()> {
    let mut field = Field::new(&[[2.0, 3.0, 3.0, 4.0]]);
    let guard = field.monster("guard", [0.0; 2], def().fov(90.0).facing(40.0).ask_host(true).ask_every(1.0));
    let [ada, bo] = [[3.0, 4.0], [5.0, 0.0]].map(|at| field.player("player", at, def()));
    let (map, engine) = (field.map, &mut field.engine);
    (0..3).try_for_each(|_| engine.tick_with(|_| false).map(drop))?;
    let both = |engine: &ninegrid::Engine| {
        [ada, bo].map(|it| engine.explain(guard, engine.entity_id(it.to_bits())).unwrap())
    };
    let before = both(engine);
    assert!(before[1].findings.iter().any(|it| it.detail.ends_with("kept from 2 ticks ago")));

    let mut save = Vec::new();
    engine.save(&mut save)?;
    let restored = ninegrid::Engine::restore(&save[..], ninegrid::Config::new())?;
    let [guard_again, bo_again] = [guard, bo].map(|it| restored.entity_id(it.to_bits()));
    assert_eq!(restored.explain(guard_again, bo_again)?, before[1]);

    let cave = engine.add_map(ninegrid::MapDef::new([9.0; 2]))?;
    engine.set_wall(map, [2.0, 3.0, 3.0, 4.0], false).and(engine.set_wall(
        map,
        [3.0, -1.0, 4.0, 1.0],
        true,
    ))?;
    engine.set(guard, def().radius(1.0).facing(180.0)).and(engine.forget(guard, bo, 9.0))?;
    engine.move_to(ada, [90.0; 2]).and(engine.move_to_map(ada, cave, [1.0; 2])).and(engine.despawn(bo))?;
    assert_eq!(both(engine), before);
    Ok(())
}

#[test]
fn an_explanation_gives_the_numbers_and_the_tile() {
    let mut field = Field::new(&[[2.0, 3.0, 3.0, 4.0]]);
    let (guard, ada) = (
        field.monster("guard", [0.0; 2], def().fov(90.0)),
        field.player("ada", [3.0, 4.0], def().stealth(0.75)),
    );
    assert_eq!(field.engine.explain(guard, ada).unwrap_err().kind(), ErrorKind::NotNow);
    field.tick();
    let explanation = field.engine.explain(guard, ada).unwrap();
    let against: Vec<_> = explanation.findings.iter().filter(|finding| !finding.holds).collect();
    assert_eq!(
        against.iter().map(|finding| finding.rule).collect::<Vec<_>>(),
        [Rule::Stealth, Rule::Cone, Rule::Wall]
    );
    assert_eq!(
        (against[0].numbers, against[1].numbers.map(|[off, half]| [off.round(), half])),
        (Some([5.0, 2.5]), Some([53.0, 45.0]))
    );
    assert_eq!((against[2].tile, explanation.verdict), (Some([2.0, 3.0, 3.0, 4.0]), false));
}
