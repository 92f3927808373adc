//! Frames, as the reader of a client takes them.

use std::collections::BTreeMap;

use ninegrid::{Config, Engine, EntityId, ErrorKind, MapDef, MapId, Pose, Result, Up};
use ninegrid_client::{Entity, Event, FrameReader};

use crate::field::def;

/// An engine with one map, and a client for each tag.
struct Game {
    engine: Engine,
    map: MapId,
    clients: BTreeMap<u64, FrameReader>,
    /// Of the latest tick: each client's bytes.
    sent: BTreeMap<u64, Vec<u8>>,
    now: f64,
}

fn meadow() -> MapDef {
    MapDef::new([4000.0; 2]).origin([-2000.0; 2]).view_radius(30.0)
}

impl Game {
    fn new(map: MapDef) -> Self {
        Self::with(Config::new(), map)
    }

    fn with(config: Config, map: MapDef) -> Self {
        let mut engine = Engine::new(config.frames(true).verify(true)).unwrap();
        let map = engine.add_map(map).unwrap();
        Self { engine, map, clients: BTreeMap::new(), sent: BTreeMap::new(), now: 0.0 }
    }

    /// The one whose client has the tag 1.
    fn ada(&mut self) -> EntityId {
        self.engine.spawn_player(self.map, [0.0; 2], def().tag(1)).unwrap()
    }

    /// Returns what that client was told, besides places.
    fn tick(&mut self) -> Vec<String> {
        let tick = self.engine.tick().unwrap();
        self.now = tick.number() as f64;
        self.sent.clear();
        let mut told = Vec::new();
        for frame in tick.frames().unwrap() {
            let tag = frame.viewer.tag();
            self.sent.entry(tag).or_default().extend(frame.bytes);
            let tell = |event: Event| {
                let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
                let words = match event {
                    Event::Create(it) => format!("create {} {}", it.id(), text(it.data(0))),
                    Event::Delete(it) => format!("delete {}", it.id()),
                    Event::Data(it, slot) => format!("data {} {slot} {}", it.id(), text(it.data(slot))),
                    Event::Message(it, bytes) => format!("{} says {}", it.id(), text(bytes)),
                    _ => unreachable!(),
                };
                if tag == 1 {
                    told.push(words.trim().to_owned());
                }
            };
            self.clients.entry(tag).or_default().read(frame.bytes, self.now / 20.0, tell).unwrap();
        }
        told
    }

    fn seen(&self, entity: EntityId) -> &Entity {
        self.clients[&1].get(self.engine.frame_id(entity).unwrap()).unwrap()
    }

    fn size(&self) -> usize {
        self.sent.get(&1).map_or(0, Vec::len)
    }
}

#[test]
fn a_first_frame_and_a_move_are_these_bytes() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    game.engine.set_data(ada, 1, *b"hi")?;
    game.tick();
    let enter = [&[3, 6][..], &20f64.to_le_bytes(), &(1f32 / 64.0).to_le_bytes(), &[0, 0]].concat();
    let create = [3, 1, 0, 2, 0, 0, 0, 2, 2, b'h', b'i'];
    assert_eq!(game.sent[&1], [&[1, 28, 2][..], &enter, &create].concat());

    game.engine.move_to(ada, Pose::new([1.0, -0.5]).facing(90.0))?;
    game.tick();
    assert_eq!(game.sent[&1], [1, 7, 4, 0, 64, 0, 0xE0, 0xFF, 64]);
    game.tick();
    assert!(game.sent.is_empty());
    Ok(())
}

#[test]
fn frames_are_asked_for() -> Result<()> {
    let tick = Engine::new(Config::new())?.tick()?;
    assert_eq!(tick.frames().err().map(|error| error.kind()), Some(ErrorKind::NotEnabled));
    assert!(Game::new(meadow()).engine.tick()?.updates().is_err());
    Ok(())
}

#[test]
fn data_goes_with_each_create_and_again_when_it_changes() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    let chest = game.engine.spawn_object(game.map, [5.0, 0.0], def())?;
    game.engine.set_data(chest, 0, *b"shut")?;
    assert_eq!(game.tick(), ["create 0", "create 1 shut"]);
    game.engine.set_data(chest, 0, *b"shut")?;
    assert!(game.tick().is_empty() && game.sent.is_empty());
    game.engine.set_data(chest, 0, *b"ajar")?;
    game.engine.set_data(chest, 0, *b"open")?;
    game.engine.set_data(ada, 7, *b"rich")?;
    assert_eq!(game.tick(), ["data 1 0 open", "data 0 7 rich"]);
    game.engine.set_data(ada, 7, [])?;
    assert_eq!(game.tick(), ["data 0 7"]);

    game.engine.resend(ada)?;
    assert_eq!(game.tick(), ["delete 0", "delete 1", "create 0", "create 1 open"]);
    game.engine.despawn(chest)?;
    // Until its number is used again.
    for _ in 0..61 {
        game.tick();
    }
    let next = game.engine.spawn_object(game.map, [5.0, 0.0], def())?;
    assert_eq!(game.tick(), ["create 1"]);
    assert_eq!(game.engine.data_of(next, 0)?, b"");
    Ok(())
}

#[test]
fn data_that_does_not_fit_is_refused() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    game.engine.set_data(ada, 7, [1; 1024])?;
    game.engine.say(ada, [1; 4096])?;
    let refusal = game.engine.set_data(ada, 7, [2; 1025]).unwrap_err();
    assert_eq!((refusal.kind(), refusal.setting()), (ErrorKind::Limit, Some("bytes")));
    assert_eq!(game.engine.set_data(ada, 8, [2]).unwrap_err().kind(), ErrorKind::InvalidValue);
    assert_eq!(game.engine.say(ada, [2; 4097]).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(game.engine.data_of(ada, 7)?, [1; 1024]);
    assert_eq!(game.engine.add_map(meadow().precision(1e-4)).unwrap_err().setting(), Some("precision"));
    Ok(())
}

#[test]
fn messages_come_in_order_and_last_words_before_the_delete() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    let [rat, bat, far] =
        [5.0, 6.0, 99.0].map(|x| game.engine.spawn_object(game.map, [x, 0.0], def()).unwrap());
    game.tick();
    for (speaker, words) in [(bat, "one"), (far, "unheard"), (ada, "two"), (rat, "three"), (bat, "four")] {
        game.engine.say(speaker, words)?;
    }
    assert_eq!(game.tick(), ["2 says one", "0 says two", "1 says three", "2 says four"]);
    game.engine.say(rat, "eek")?;
    game.engine.despawn(rat)?;
    game.engine.say(bat, "secret")?;
    game.engine.set(bat, def().hidden(true))?;
    assert_eq!(game.tick(), ["1 says eek", "delete 1", "delete 2"]);
    game.engine.say(ada, "bye")?;
    game.engine.despawn(ada)?;
    assert_eq!(game.tick(), ["0 says bye", "delete 0"]);
    Ok(())
}

#[test]
fn a_traveller_takes_its_data_and_hears_itself_once() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    game.engine.set_data(ada, 0, "Ada")?;
    game.tick();
    let cave = game.engine.add_map(MapDef::new([9.0; 2]).view(ninegrid::ViewMode::Off))?;
    game.engine.say(ada, "down")?;
    game.engine.move_to_map(ada, cave, [1.0, 2.0])?;
    assert_eq!(game.tick(), ["delete 0", "create 0 Ada", "0 says down"]);

    let mut parcel = Vec::new();
    game.engine.say(ada, "up")?;
    game.engine.take_entity(ada, &mut parcel)?;
    game.engine.put_entity(&parcel[..], game.map, [3.0, 3.0])?;
    assert_eq!(game.tick(), ["delete 0", "create 1 Ada", "1 says up"]);
    Ok(())
}

#[test]
fn a_walker_costs_its_legs_and_is_drawn_along_them() -> Result<()> {
    let mut game = Game::with(Config::new().up(Up::Y), meadow().update_rings([(1.0, 16)]));
    game.ada();
    let guard = game.engine.spawn_monster(game.map, [0.0, 5.0], def().path([[10.1, 5.0], [10.1, 15.0]]))?;
    let mut frames = 0;
    for _ in 0..100 {
        game.tick();
        frames += game.sent.len();
        let truth = game.engine.entity_info(guard)?.point;
        let drawn = game.seen(guard).place_at(game.now);
        assert!(
            (0..3).all(|axis| (drawn[axis] - f64::from(truth[axis])).abs() < 0.01),
            "{drawn:?}, not {truth:?}"
        );
    }
    // Its create, its corner, and under rings perhaps its last place.
    assert!(frames <= 3, "{frames} frames");
    assert_eq!(game.seen(guard).facing_at(game.now), 90.0);
    Ok(())
}

#[test]
fn under_fog_a_leg_is_told_half_a_second_ahead() -> Result<()> {
    let mut game = Game::new(meadow().view_walls(true));
    game.ada();
    let guard = game.engine.spawn_monster(game.map, [0.0, 5.0], def().path([[20.0, 5.0]]))?;
    for _ in 0..70 {
        game.tick();
        assert!(game.seen(guard).leg(game.now).is_some_and(|leg| leg.arrives <= game.now + 10.0));
        assert_eq!(game.seen(guard).place_at(game.now)[0], game.now / 4.0);
    }
    Ok(())
}

#[test]
fn one_that_stops_on_the_steepest_leg_is_at_its_height() -> Result<()> {
    let mut game = Game::new(meadow().precision(1.0 / 256.0));
    game.ada();
    let diver = game.engine.spawn_monster(game.map, [0.0, 5.0, 550_000.0], def().speed(40.0))?;
    game.engine.walk(diver, [4.27, 5.0, 0.0])?;
    game.tick();
    game.tick();
    game.engine.walk(diver, game.engine.snapshots().latest().get(diver).unwrap().point)?;
    game.tick();
    let z = f64::from(game.engine.snapshots().latest().get(diver).unwrap().z);
    let drawn = game.seen(diver).place_at(game.now)[2];
    assert!(z > 1000.0 && (drawn - z).abs() < 0.01, "{drawn} against {z}");
    Ok(())
}

#[test]
fn a_runner_in_a_slow_ring_is_drawn_at_an_even_pace() -> Result<()> {
    let mut game = Game::new(meadow().update_rings([(3.0, 1), (30.0, 8)]));
    game.ada();
    let bo = game.engine.spawn_player(game.map, [-10.0, 9.0], def())?;
    for step in 0..60 {
        game.engine.move_to(bo, [step as f32 / 4.0 - 10.0, 9.0])?;
        game.tick();
        let time = game.clients[&1].time(game.now / 20.0);
        assert!((time - (game.now - 2.0)).abs() < 1e-9);
        let [from, to] = [time, time + 0.5].map(|time| game.seen(bo).place_at(time)[0]);
        assert!(step < 30 || (to - from - 0.125).abs() < 1e-9, "it went {} in step {step}", to - from);
    }
    Ok(())
}

#[test]
fn a_teleport_is_a_jump_however_late_it_is_told() -> Result<()> {
    let mut game = Game::new(meadow().view_radius(3000.0).update_limit(1));
    game.ada();
    let others = [1.0, 2.0, 3.0].map(|y| game.engine.spawn_object(game.map, [0.0, y], def()).unwrap());
    game.tick();
    for step in 0..4 {
        for other in others {
            game.engine.move_to(other, [1900.0 + step as f32, 0.0])?;
        }
        game.tick();
        let told = others.iter().filter(|&&it| game.seen(it).teleported().is_some());
        assert_eq!(told.count(), 3.min(step + 1));
    }
    for other in others {
        let jumped = game.seen(other).teleported().unwrap();
        assert_eq!(game.seen(other).place_at(jumped - 0.01)[0], 0.0);
        assert!(game.seen(other).place_at(jumped)[0] >= 1900.0);
    }
    Ok(())
}

#[test]
fn a_move_takes_eight_bytes_and_walkers_take_none_of_the_budget() -> Result<()> {
    let mut game = Game::new(meadow().update_limit(1));
    for _ in 0..5000 {
        game.engine.spawn_object(game.map, [999.0; 2], def())?;
    }
    game.ada();
    let bo = game.engine.spawn_player(game.map, [0.0; 2], def())?;
    for _ in 0..9 {
        game.engine.spawn_monster(game.map, [0.0; 2], def().path([[25.0, 0.0]]))?;
    }
    game.tick();
    for step in 1..20 {
        game.engine.move_to(bo, [-(step as f32), 0.0])?;
        game.tick();
        assert_eq!((game.size(), game.seen(bo).told_place(game.now)[0]), (3 + 8, -f64::from(step)));
    }
    Ok(())
}

#[test]
fn a_frame_names_no_parent_that_its_client_does_not_know() -> Result<()> {
    let mut game = Game::new(meadow());
    let ada = game.ada();
    let broom = game.engine.spawn_object(game.map, [0.0; 2], def())?;
    game.engine.attach(ada, broom, [0.0, 0.0, 1.0])?;
    game.tick();
    assert_eq!(game.seen(ada).parent(), Some(1));
    game.engine.force(ada, broom, ninegrid::Force::Hide)?;
    game.engine.resend(ada)?;
    game.tick();
    assert_eq!((game.seen(ada).parent(), game.engine.known_as(ada, 1)), (None, None));
    game.engine.force(ada, broom, ninegrid::Force::Auto)?;
    game.tick();
    assert_eq!(game.seen(ada).parent(), Some(1));
    assert_eq!(game.engine.known_as(ada, 1).map(|it| it.id), Some(broom));
    assert_eq!(game.engine.known_as(ada, u32::MAX), None);
    game.engine.detach(ada)?;
    game.tick();
    assert_eq!(game.seen(ada).parent(), None);
    Ok(())
}

#[test]
fn shares_hold_each_frame_once() -> Result<()> {
    let mut game = Game::new(meadow());
    for tag in 0..40 {
        game.engine.spawn_player(game.map, [0.0; 2], def().tag(tag))?;
    }
    let tick = game.engine.tick()?;
    let shares = Vec::from_iter(tick.shares(3));
    let mut dealt = Vec::from_iter(shares.iter().flat_map(|share| share.frames().unwrap()));
    dealt.sort_by_key(|frame| frame.viewer.tag());
    assert_eq!(dealt, Vec::from_iter(tick.frames()?));
    assert_eq!(dealt.len(), 40);
    Ok(())
}

#[test]
fn a_late_click_on_one_that_has_died_hits_nobody_else() -> Result<()> {
    let mut engine = Engine::new(Config::new().frames(true))?;
    let map = engine.add_map(MapDef::new([20.0; 2]))?;
    let ada = engine.spawn_player(map, [5.0; 2], def())?;
    let rat = engine.spawn_monster(map, [6.0; 2], def())?;
    engine.tick()?;
    let clicked = engine.frame_id(rat)?;
    engine.despawn(rat)?;
    let mut save = Vec::new();
    engine.tick()?;
    engine.save(&mut save)?;

    let mut engine = Engine::restore(&save[..], Config::new().frames(true))?;
    let (ada, map) = (engine.entity_id(ada.to_bits()), engine.map_id(map.to_bits()));
    for tick in 0..=60 {
        engine.spawn_object(map, [6.0; 2], def())?;
        engine.tick()?;
        assert_eq!(engine.known_as(ada, clicked).is_some(), tick == 60, "the number is used again after 3 s");
    }
    Ok(())
}

#[test]
fn a_map_that_was_saved_empty_gives_the_same_frames() -> Result<()> {
    let mut engine = Engine::new(Config::new().frames(true))?;
    let map = engine.add_map(MapDef::new([20.0; 2]))?;
    let bat = engine.spawn_monster(map, [6.0, 6.0, 3.0], def())?;
    engine.despawn(bat)?;
    engine.tick()?;
    let mut save = Vec::new();
    engine.save(&mut save)?;

    let mut streams = Vec::new();
    for mut engine in [Engine::restore(&save[..], Config::new().frames(true))?, engine] {
        let ada = engine.spawn_player(engine.map_id(map.to_bits()), [5.0; 2], def())?;
        engine.tick()?;
        engine.walk(ada, [9.0; 2])?;
        streams.push(Vec::from_iter(engine.tick()?.frames()?.map(|frame| frame.bytes.to_vec())));
    }
    assert_eq!(streams[0], streams[1]);
    Ok(())
}
