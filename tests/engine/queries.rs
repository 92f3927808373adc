//! The questions about pairs and places. Chaos holds each against a look at everyone.

use std::collections::BTreeSet;
use std::sync::Arc;

use ninegrid::{Entity, ErrorKind, Heights, MapDef, Result};
use ninegrid_cli::dice::Dice;

use crate::clients::{field, world};
use crate::field::def;

fn tags(entities: impl Iterator<Item = Entity>) -> Vec<u64> {
    entities.map(|entity| entity.tag).collect()
}

#[test]
fn a_snapshot_answers_for_its_own_tick_whenever_it_is_first_asked() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let mut dice = Dice::new(1);
    let square = [0.0, 0.0, 90.0, 90.0];
    let players = (0..40).map(|tag| engine.spawn_player(map, dice.point_in(square), def().tag(tag)));
    let players = players.collect::<Result<Vec<_>>>()?;
    let mut viewers = BTreeSet::new();
    let mut held = Vec::new();
    // So much changes that the log of pairs starts again many times.
    for _ in 0..200 {
        for _ in 0..4 {
            engine.move_to(dice.pick(&players), dice.point_in(square))?;
        }
        let tick = engine.tick()?;
        for batch in tick.views() {
            for change in
                batch.appeared().iter().chain(batch.disappeared()).filter(|it| it.subject().tag() == 0)
            {
                _ = viewers.remove(&batch.viewer().tag()) || viewers.insert(batch.viewer().tag());
                assert_eq!(change.subject().id(), players[0]);
            }
        }
        held.push((tick, Vec::from_iter(viewers.iter().copied())));
        while dice.chance(0.48) && !held.is_empty() {
            let (tick, viewers) = held.swap_remove(dice.below(held.len()));
            let snapshot = tick.snapshot();
            assert_eq!(tags(snapshot.viewers_of(players[0])?), viewers);
            let on_the_left = tags(snapshot.entities().filter(|it| it.position[0] <= 45.0));
            let found = BTreeSet::from_iter(tags(snapshot.inside(map, [0.0, 0.0, 45.0, 90.0])?));
            assert_eq!(Vec::from_iter(found), on_the_left);
        }
    }
    Ok(())
}

#[test]
fn an_engine_names_nobody_who_has_been_removed() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let ada = engine.spawn_player(map, [5.0; 2], def().tag(1))?;
    let bo = engine.spawn_player(map, [6.0; 2], def().tag(2))?;
    let wolf = engine.spawn_monster(map, [8.0; 2], def().tag(3))?;
    engine.provoke_with(wolf, ada, 5.0)?;
    let tick = engine.tick()?;
    engine.despawn(ada)?;
    assert_eq!(tags(tick.snapshot().spotted_by(wolf)?), [1, 2]);
    assert_eq!([tags(engine.spotted_by(wolf)?), tags(engine.viewers_of(wolf)?)], [[2], [2]]);
    assert_eq!(tags(engine.view_of(bo)?), [3]);
    assert_eq!(tags(engine.viewers_of(ada)?), [2], "its death has to be told");
    assert_eq!(tags(engine.within(map, [5.0; 2], 2.0)?), [2]);
    assert_eq!(engine.nearest(map, [5.0; 2], |_| true)?.map(|it| it.tag), Some(2));
    assert_eq!(engine.threat_of(wolf)?, []);
    Ok(())
}

#[test]
fn a_cone_and_a_line_count_bodies() -> Result<()> {
    let (mut engine, map) = world(field())?;
    let places = [
        ([50.0, 50.0], 0.0),
        ([54.0, 54.0], 0.0),
        ([52.0, 54.0], 1.5),
        ([52.0, 54.0], 1.0),
        ([59.0, 50.0], 3.5),
        ([57.0, 50.0], 0.0),
    ];
    for (tag, (at, size)) in (0..).zip(places) {
        engine.spawn_monster(map, at, def().tag(tag).size(size))?;
    }
    engine.tick()?;
    let hit = BTreeSet::from_iter(tags(engine.within_cone(map, [50.0; 2], 0.0, 90.0, 6.0)?));
    assert_eq!(Vec::from_iter(hit), [0, 1, 2, 4]);
    assert_eq!(
        tags(engine.along(map, [51.0, 50.0], [70.0, 50.0], 0.0)?),
        [4, 5],
        "the large one is touched first"
    );
    assert_eq!(tags(engine.along(map, [70.0, 50.0], [40.0, 50.0], 5.5)?), [4, 5, 2, 0]);
    let refused = engine.within_cone(map, [50.0; 2], 0.0, 400.0, 6.0).err();
    assert_eq!(refused.map(|error| error.kind()), Some(ErrorKind::InvalidValue));
    Ok(())
}

#[test]
fn a_ray_stops_just_short_of_a_wall_or_a_hill() -> Result<()> {
    let (mut engine, map) =
        world(field().walls([[10.0, 0.0, 11.0, 20.0]]).barriers([[5.0, 0.0, 6.0, 20.0]]))?;
    let [x, y] =
        engine.ray(map, [0.0, 5.0], [-80.0, 5.0])?.or(engine.ray(map, [0.0, 5.0], [2000.0, 5.0])?).unwrap();
    assert!((9.999..=10.0).contains(&x) && y == 5.0, "{x} {y}");
    assert_eq!(engine.ray(map, [0.0, 25.0], [2000.0, 25.0])?, None);

    let ridge = Heights::new([0.0, 0.0, 60.0, 20.0], 3, vec![0.0, 6.0, 0.0, 0.0, 6.0, 0.0], 45.0)?;
    let valley = engine.add_map(MapDef::new([60.0, 20.0]).ground(Arc::new(ridge)))?;
    let [x, _, z] = engine.ray(valley, [0.0, 5.0, 3.0], [60.0, 5.0, 3.0])?.unwrap();
    assert!((x - 15.0).abs() < 0.01 && z == 3.0, "{x} {z}");
    let [x, _] = engine.ray(valley, [0.0, 5.0], [60.0, 5.0])?.unwrap();
    assert!((x - 8.0).abs() < 0.01, "from eye to eye, it is {x}");
    Ok(())
}

#[test]
fn a_map_that_has_had_no_tick_has_nobody_on_it() -> Result<()> {
    let (mut engine, map) = world(field())?;
    engine.spawn_monster(map, [5.0; 2], def())?;
    assert_eq!(engine.within(map, [5.0; 2], 9.0)?.count(), 0);
    assert!(engine.nearest(map, [5.0; 2], |_| true)?.is_none());
    engine.remove_map(map)?;
    assert_eq!(engine.within(map, [5.0; 2], 9.0).err().map(|it| it.kind()), Some(ErrorKind::UnknownMap));
    Ok(())
}
