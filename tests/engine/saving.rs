//! Saves, and maps and entities that go to another engine.

use ninegrid::{Config, Engine, Entity, ErrorKind, MapDef, Result};
use ninegrid_cli::dice::Dice;
use ninegrid_cli::stress::chaos::{Chaos, ChaosSpec, with_grounds};
use ninegrid_cli::stress::digest::EventHash;

use crate::field::{Field, chaser, def};

fn config() -> Config {
    with_grounds(Config::new().threads(1).verify(true).updates(true))
}

fn saved(engine: &Engine) -> Vec<u8> {
    let mut save = Vec::new();
    engine.save(&mut save).unwrap();
    save
}

/// Fights, searches and strolls are under way, and a command waits for its tick.
fn busy_world(seed: u64, players: usize) -> Engine {
    let spec = ChaosSpec { players, monsters: 2 * players, ..ChaosSpec::new(seed) };
    let mut chaos = Chaos::new(spec, config()).unwrap();
    chaos.upheavals = false;
    let last = (0..120).map(|_| chaos.step().unwrap()).last().unwrap();
    last.snapshot().entities().take(1).for_each(|entity| chaos.engine.despawn(entity.id).unwrap());
    chaos.engine
}

/// By tag and without the tick's number, in order.
fn events(engine: &mut Engine, ticks: u32) -> Vec<String> {
    let tell = |number| {
        let tick = engine.tick_with(|_| true).unwrap();
        Vec::from_iter(
            ninegrid_cli::output::events(&tick)
                .map(|it| format!("{number} {} {} {:?} {:?}", it.observer, it.name, it.subject, it.reason)),
        )
    };
    (0..ticks).flat_map(tell).collect()
}

/// Every list that a snapshot gives, by tag and in its order.
fn answers(engine: &Engine) -> Vec<Vec<u64>> {
    fn tags(list: Result<impl Iterator<Item = Entity>>) -> Vec<u64> {
        list.unwrap().map(|entity| entity.tag).collect()
    }
    let latest = engine.snapshots().latest();
    let about = |Entity { id, map, position, .. }| {
        let near = latest.within(map, position, 25.0);
        [tags(latest.spotted_by(id)), tags(latest.viewers_of(id)), tags(latest.view_of(id)), tags(near)]
    };
    latest.entities().flat_map(about).chain([tags(Ok(latest.entities()))]).collect()
}

/// With the right length and checksum.
fn resealed(save: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut contents = save[21..save.len() - 4].to_vec();
    edit(&mut contents);
    let mut bytes = [&save[..13], &(contents.len() as u64).to_le_bytes(), &contents].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn position_of(text: &str, bytes: &[u8]) -> usize {
    bytes.windows(text.len()).position(|run| run == text.as_bytes()).unwrap_or_else(|| panic!("no {text}"))
}

#[test]
fn a_save_names_the_settings_that_are_at_their_default_too() -> Result<()> {
    let mut engine = Engine::new(config())?;
    let map = engine.add_map(MapDef::new([9.0; 2]))?;
    let wolf = engine.spawn_monster(map, [1.0; 2], def())?;
    let other = resealed(&saved(&engine), |contents| {
        let leash = contents.windows(8).position(|run| run == 40f64.to_be_bytes()).unwrap();
        contents[leash..][..8].copy_from_slice(&55f64.to_be_bytes());
    });
    let engine = Engine::restore(&other[..], config())?;
    assert_eq!(engine.entity_def(engine.entity_id(wolf.to_bits()))?.get("leash"), Some(&55.0.into()));
    Ok(())
}

#[test]
fn a_field_or_a_setting_of_a_later_release_is_refused_by_name() {
    let save = saved(&busy_world(1, 4));
    for name in ["sightings", "zone_size", "help_radius"] {
        let later = resealed(&save, |contents| {
            let start = position_of(name, contents);
            contents[start] = b'X';
        });
        let complaint = Engine::restore(&later[..], config()).unwrap_err().to_string();
        assert!(complaint.contains("newer release") && complaint.contains(&name[1..]), "{complaint}");
    }
}

#[test]
fn a_restored_engine_goes_on_as_the_unbroken_one() -> Result<()> {
    let mut compared = 0;
    for seed in 0..12 {
        let mut unbroken = busy_world(seed, 20);
        let mut restored =
            Engine::restore(&saved(&unbroken)[..], config().threads(2).seed(99).tick_rate(7.0))?;
        assert_eq!(restored.snapshots().latest().tick(), 120);
        let expected = events(&mut unbroken, 100);
        compared += expected.len();
        assert_eq!(events(&mut restored, 100), expected);
        assert!(saved(&restored) == saved(&unbroken), "seed {seed}");
        assert_eq!(answers(&restored), answers(&unbroken));
        let map = unbroken.maps().next().unwrap();
        let [x, y, ..] = unbroken.map_info(map)?.bounds;
        let next = restored.spawn_object(restored.map_id(map.to_bits()), [x, y], def())?;
        assert_eq!(next.to_bits(), unbroken.spawn_object(map, [x, y], def())?.to_bits());
        assert_eq!(unbroken.despawn(next).unwrap_err().kind(), ErrorKind::UnknownEntity);
    }
    assert!(compared > 1000, "{compared}");
    Ok(())
}

#[test]
fn maps_go_on_in_an_engine_of_another_age() -> Result<()> {
    for seed in 0..12 {
        let (mut unbroken, mut giver, mut taker) =
            (busy_world(seed, 20), busy_world(seed, 20), Engine::new(config())?);
        events(&mut taker, 3 + 40 * seed as u32);
        for map in giver.maps().collect::<Vec<_>>() {
            let mut save = Vec::new();
            giver.take_map(map, &mut save)?;
            let arrival = taker.put_map(&save[..])?;
            for (old, new) in arrival.entities {
                let tag = |engine: &Engine, id| engine.entity_info(id).ok().map(|info| info.tag);
                assert_eq!(tag(&taker, new), tag(&unbroken, unbroken.entity_id(old)));
            }
        }
        assert_eq!(events(&mut giver, 2), [""; 0]);
        let [mut ours, mut expected] = [&mut taker, &mut unbroken].map(|engine| events(engine, 100));
        ours.sort();
        expected.sort();
        assert_eq!(ours, expected);
    }
    Ok(())
}

#[test]
fn an_entity_leaves_as_for_another_map_and_keeps_its_settings() -> Result<()> {
    let (mut field, mut other, mut save) = (Field::new(&[]), Engine::new(config())?, Vec::new());
    field.monster("wolf", [0.0; 2], chaser());
    let ada = field.player("ada", [5.0, 0.0], def().stealth(0.25).layers([0, 9]).view_limit(7));
    field.tick();
    assert_eq!(field.engine.take_entity(ada, &mut [0; 8][..]).unwrap_err().kind(), ErrorKind::Io);
    let settings = field.engine.entity_def(ada)?;
    field.engine.take_entity(ada, &mut save)?;
    assert_eq!(field.tick(), ["wolf lost ada (map)", "wolf disengaged ada (lost)", "wolf returning (done)"]);
    assert_eq!(field.engine.find(1), None);

    let map = other.add_map(MapDef::new([9.0; 2]))?;
    assert_eq!(other.put_entity(&save[..], map, [99.0; 2]).unwrap_err().kind(), ErrorKind::OffMap);
    let [(old, new)] = other.put_entity(&save[..], map, [1.0; 2])?.entities[..] else { panic!() };
    assert_eq!((old, other.find(1), other.entity_def(new)?), (ada.to_bits(), Some(new), settings));
    Ok(())
}

#[test]
fn a_force_and_a_forgetting_hold_again_when_the_two_meet() -> Result<()> {
    let (mut here, mut there) = (Engine::new(config())?, Engine::new(config())?);
    let [town, cave] = [(); 2].map(|()| here.add_map(MapDef::new([9.0; 2])).unwrap());
    let [ada, bo, cy] = [1, 2, 3].map(|tag| here.spawn_player(town, [1.0; 2], def().tag(tag)).unwrap());
    let wolf = here.spawn_monster(cave, [1.0; 2], def().tag(4))?;
    [bo, wolf].into_iter().try_for_each(|subject| here.force(ada, subject, ninegrid::Force::Hide))?;
    here.forget(wolf, bo, f64::INFINITY).and(here.forget(wolf, cy, 0.05))?;

    let mut save = Vec::new();
    here.take_map(cave, &mut save)?;
    let cave = there.put_map(&save[..])?.map;
    for traveller in [bo, ada, cy] {
        (0..2).try_for_each(|_| here.tick().and(there.tick()).map(drop))?;
        (here, save) = (Engine::restore(&saved(&here)[..], config())?, Vec::new());
        here.take_entity(here.entity_id(traveller.to_bits()), &mut save)?;
        there.put_entity(&ninegrid::retag(&save, |tag| 10 * tag)?[..], cave, [1.0; 2])?;
    }
    let (tick, id) = (there.tick()?, |tag| there.find(tag).unwrap());
    assert_eq!(Vec::from_iter(tick.snapshot().view_of(id(10))?.map(|it| it.tag)), [30]);
    let spotted = std::collections::BTreeSet::from_iter(tick.snapshot().spotted_by(id(4))?.map(|it| it.tag));
    assert_eq!(spotted, [10, 30].into());
    Ok(())
}

#[test]
fn visitors_who_never_return_leave_no_ties_behind() -> Result<()> {
    let mut engine = Engine::new(config())?;
    let town = engine.add_map(MapDef::new([9.0; 2]))?;
    let keeper = engine.spawn_player(town, [1.0; 2], def())?;
    let wolf = engine.spawn_monster(town, [1.0; 2], def())?;
    let mut sizes = Vec::new();
    let mut luggage = Vec::new();
    for _ in 0..300 {
        let visitor = engine.spawn_player(town, [1.0; 2], def().tag(7))?;
        engine.force(keeper, visitor, ninegrid::Force::Hide)?;
        engine.force(visitor, keeper, ninegrid::Force::Hide)?;
        engine.forget(wolf, visitor, f64::INFINITY)?;
        luggage.clear();
        engine.take_entity(visitor, &mut luggage)?;
        engine.tick()?;
        sizes.push(saved(&engine).len());
    }
    // Only the counts of ticks and of spawns take more room.
    assert!(sizes[299] < sizes[199] + 100, "{} against {}", sizes[299], sizes[199]);

    let visitor = engine.put_entity(&luggage[..], town, [1.0; 2])?.entities[0].1;
    let tick = engine.tick()?;
    assert_eq!(tick.counters().forced_pairs, 2);
    assert!(tick.snapshot().spotted_by(wolf)?.all(|it| it.id != visitor));
    Ok(())
}

#[test]
fn a_started_engine_is_saved_even_while_nobody_reads_its_ticks() -> Result<()> {
    let mut engine = Engine::new(config().tick_rate(1000.0).tick_queue(1))?;
    let map = engine.add_map(MapDef::new([90.0; 2]))?;
    (0..9).try_for_each(|tag| {
        engine.spawn_player(map, [45.0; 2], def().tag(tag).speed(900.0).wander(40.0)).map(drop)
    })?;
    let (heartbeat, mut save) = (engine.start()?, Vec::new());
    let (handle, mut hashes) = (heartbeat.handle(), [EventHash::default(); 2]);
    let mut unsent = handle.batch();
    unsent.spawn_object(map, [0.0; 2], def())?;
    while handle.snapshot().tick() < 2 {
        std::thread::yield_now();
    }
    assert_eq!(handle.save(&mut save)?, 2);
    let mut restored = Engine::restore(&save[..], config())?;
    for tick in (0..60).map(|_| heartbeat.recv().unwrap()).skip(2) {
        hashes[0].read(&tick);
        hashes[1].read(&restored.tick()?);
    }
    assert!(hashes[0] == hashes[1] && hashes[0].events > 0);

    let inner = handle.clone();
    assert_eq!(handle.ask(move |_| inner.ask(|_| ()))?.unwrap_err().kind(), ErrorKind::NotNow);
    assert_eq!(
        handle.ask::<()>(|_| std::panic::resume_unwind(Box::new("no"))).unwrap_err().kind(),
        ErrorKind::Thread
    );
    assert_eq!(heartbeat.stop().failure, None);
    assert_eq!(handle.save(Vec::new()).unwrap_err().kind(), ErrorKind::Stopped);
    Ok(())
}

#[test]
fn a_bad_save_is_refused_by_name() -> Result<()> {
    let (engine, mut map) = (busy_world(1, 4), Vec::new());
    engine.save_map(engine.maps().next().unwrap(), &mut map)?;
    let (save, complaint) = (saved(&engine), |bytes: &[u8]| {
        let error = Engine::restore(bytes, config()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadSave);
        error.to_string()
    });
    let with = |at: usize, byte: u8| [&save[..at], &[byte], &save[at + 1..]].concat();
    assert!((0..save.len()).all(|length| complaint(&save[..length]).contains("cut short")));
    assert!((21..save.len()).all(|at| complaint(&with(at, save[at] ^ 4)).contains("checksum")));
    assert!(complaint(&with(20, 0x7F)).contains("cut short"));
    assert!(complaint(&with(9, 3)).contains("newer format 3"));
    assert!(complaint(b"ticks = 20").contains("not a ninegrid save"));
    assert!(complaint(&map).contains("holds one map"));
    assert_eq!(
        Engine::new(config().tick_rate(30.0))?.put_map(&map[..]).unwrap_err().setting(),
        Some("tick_rate")
    );
    Ok(())
}

/// Of version 1, without the names that the command line appended.
fn released_world() -> Vec<u8> {
    let save = include_bytes!("../../engine-bin/tests/frozen/later-keys.save");
    save[..25 + u64::from_le_bytes(save[13..21].try_into().unwrap()) as usize].into()
}

/// The checksum is put right, so that the damage gets to the reader.
#[test]
fn a_fuzzed_save_is_refused_or_runs() {
    let (mut dice, mut outcomes) = (Dice::new(1), [0; 2]);
    for seed in 0..crate::properties::cases(16).cases {
        let save = if seed == 0 { released_world() } else { saved(&busy_world(seed.into(), 6)) };
        for _ in 0..600 {
            let bytes = resealed(&save, |bytes| {
                // Most bytes of a save are names, whose damage never gets past the reader.
                let numbers = Vec::from_iter(
                    (0..bytes.len()).filter(|&at| !matches!(bytes[at], b'_'..=b'z' | 0xA0..0xC0)),
                );
                for _ in 0..=dice.below(2) {
                    let (at, any) = (dice.pick(&numbers), dice.below(256) as u8);
                    bytes[at] = dice.pick(&[
                        0,
                        1,
                        0x7F,
                        0xFF,
                        any,
                        bytes[at].wrapping_add(1),
                        bytes[at].wrapping_sub(1),
                    ]);
                }
            });
            let restored = Engine::restore(&bytes[..], config().verify(false));
            outcomes[usize::from(restored.is_ok())] += 1;
            let Ok(mut engine) = restored else { continue };
            let last = (0..4).map(|_| engine.tick_with(|_| true).unwrap()).last().unwrap();
            last.snapshot().entities().for_each(|entity| engine.despawn(entity.id).unwrap());
            assert!(engine.tick().unwrap().views().all(|batch| batch.appeared().is_empty()));
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
