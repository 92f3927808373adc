//! Wanderers that nobody is near.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ninegrid::{Config, Engine, EntityDef, EntityId, Force, Ground, MapDef, MapId, Result, RouteQuery, Rule};

use crate::field::def;

fn plain(map: MapDef) -> Result<(Engine, MapId)> {
    let mut engine = Engine::new(Config::new().threads(1).verify(true))?;
    let map = engine.add_map(map)?;
    Ok((engine, map))
}

fn field() -> MapDef {
    MapDef::new([1000.0; 2]).view_radius(30.0)
}

/// Whether it moves within two seconds.
fn strolls(engine: &mut Engine, wanderer: EntityId) -> bool {
    let mut has_moved = false;
    for _ in 0..40 {
        has_moved |= engine.tick().unwrap().snapshot().moved().any(|it| it.id == wanderer);
    }
    has_moved
}

#[test]
fn a_wanderer_wakes_before_it_is_seen_and_rests_where_its_stroll_ends() -> Result<()> {
    let (mut engine, map) = plain(field())?;
    let deer = engine.spawn_monster(map, [500.0; 2], def().wander(8.0))?;
    let ada = engine.spawn_player(map, [300.0, 500.0], def().speed(20.0))?;
    assert!(!strolls(&mut engine, deer));
    assert!(engine.explain(ada, deer)?.findings.iter().any(|it| it.rule == Rule::Rest));

    engine.walk(ada, [700.0, 500.0])?;
    let mut woke_at = None;
    for _ in 0..450 {
        engine.tick()?;
        if !engine.entity_info(deer)?.is_resting {
            woke_at.get_or_insert(500.0 - engine.entity_info(ada)?.position[0]);
        }
    }
    // The view, its margin and the wander.
    assert!((41.0..=82.0).contains(&woke_at.unwrap()), "{woke_at:?}");
    assert!(!strolls(&mut engine, deer) && engine.entity_info(deer)?.position != [500.0; 2]);
    assert_eq!(engine.tick()?.counters().resting, 1);
    Ok(())
}

#[test]
fn those_that_matter_from_afar_never_rest() -> Result<()> {
    let wanderer = || def().wander(8.0);
    let cases: [(EntityDef, bool); 6] = [
        (wanderer(), false),
        (wanderer().hunts([1]), true),
        (wanderer().team(1), true),
        (wanderer().visible_from(400.0), true),
        (wanderer().radius(400.0), true),
        (def().path([[510.0, 500.0], [500.0; 2]]).looped(true), true),
    ];
    for (settings, is_awake) in cases {
        let (mut engine, map) = plain(field())?;
        let deer = engine.spawn_monster(map, [500.0; 2], settings.clone())?;
        engine.spawn_player(map, [200.0, 500.0], def())?;
        assert_eq!(strolls(&mut engine, deer), is_awake, "{settings:?}");
    }

    let (mut engine, map) = plain(field())?;
    let ada = engine.spawn_player(map, [0.0; 2], def())?;
    let [shown, horse] = [(); 2].map(|()| engine.spawn_monster(map, [500.0; 2], wanderer()).unwrap());
    let saddle = engine.spawn_object(map, [0.0; 2], def())?;
    assert!(!strolls(&mut engine, shown));
    engine.force(ada, shown, Force::Far)?;
    engine.attach(saddle, horse, [0.0; 3])?;
    assert!(strolls(&mut engine, shown) && strolls(&mut engine, horse));
    Ok(())
}

#[test]
fn a_named_radius_is_measured_from_home_and_a_ward_counts() -> Result<()> {
    for (radius, apart, is_awake) in
        [(100.0, 99.0, true), (100.0, 201.0, false), (f32::INFINITY, 499.0, true)]
    {
        let (mut engine, map) = plain(field().wake_radius(radius))?;
        let deer = engine.spawn_monster(map, [500.0; 2], def().wander(8.0))?;
        engine.spawn_object(map, [500.0 + apart, 500.0], def().team(1).view_radius(5.0))?;
        assert_eq!(strolls(&mut engine, deer), is_awake, "{radius} {apart}");
    }
    Ok(())
}

/// Has a floor everywhere, and no route anywhere.
#[derive(Default)]
struct Pit(AtomicU32);

impl Ground for Pit {
    fn fingerprint(&self) -> u64 {
        1
    }

    fn height(&self, _: [f32; 2], _: f32) -> Option<f32> {
        Some(0.0)
    }

    fn is_clear(&self, _: [f32; 3], _: [f32; 3]) -> bool {
        true
    }

    fn route(&self, _: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        None
    }
}

#[test]
fn a_wanderer_without_a_route_backs_off() -> Result<()> {
    let pit = Arc::new(Pit::default());
    let (mut engine, map) = plain(field().ground(pit.clone()).wake_radius(f32::INFINITY))?;
    engine.spawn_monster(map, [500.0; 2], def().wander(8.0))?;
    for _ in 0..1000 {
        engine.tick()?;
    }
    assert!((10..150).contains(&pit.0.load(Ordering::Relaxed)), "{:?}", pit.0);
    Ok(())
}
