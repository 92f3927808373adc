//! The engine on its own thread, one promise at a time. `tests/stress` adds the load.

use std::time::Duration;

use ninegrid::{
    Added, AlertKind, Batch, Command, Config, Engine, EntityKind, ErrorKind, Handle, Heartbeat, MapDef, Pose,
    Snapshot, SnapshotReader, Tick,
};

use crate::field::def;

/// Ticks once and then not for a long time, so that only stopping applies commands.
fn dormant(config: Config) -> Heartbeat {
    let heartbeat = Engine::new(config.tick_rate(1e-9)).unwrap().start().unwrap();
    assert_eq!(heartbeat.recv().unwrap().number(), 1);
    heartbeat
}

const _: fn() = || {
    fn crosses_threads<T: Send + Sync + 'static>() {}
    crosses_threads::<(Engine, Heartbeat, Handle, Batch, Tick, Snapshot, SnapshotReader)>();
};

#[test]
fn new_ids_work_at_once_and_refusals_name_their_command() {
    let heartbeat = dormant(Config::new());
    let (handle, mut batch) = (heartbeat.handle(), heartbeat.handle().batch());
    let map = batch.add_map(MapDef::new([50.0; 2])).unwrap();
    let (guard, ada) = (
        batch.spawn_monster(map, [0.0; 2], def()).unwrap(),
        batch.spawn_player(map, [40.0; 2], def()).unwrap(),
    );
    handle.send(&mut batch).unwrap();
    batch.move_to(ada, [99.0; 2]);
    batch.move_to(ada, [5.0; 2]);
    let second = handle.send(&mut batch).unwrap();

    let stopped = heartbeat.stop();
    let ([tick], None) = (&stopped.unread[..], &stopped.failure) else { panic!("{stopped:?}") };
    assert_eq!(
        tick.alerts().map(|alert| (alert.kind(), alert.observer().id())).collect::<Vec<_>>(),
        [(AlertKind::Spotted, guard)]
    );
    assert_eq!(
        tick.refusals()
            .map(|refusal| (refusal.batch, refusal.index, refusal.error.kind()))
            .collect::<Vec<_>>(),
        [(second, 0, ErrorKind::OffMap)]
    );
    assert_eq!(handle.send(&mut batch).unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(handle.snapshot().tick(), 2);
}

#[test]
fn a_full_queue_says_so_and_leaves_the_batch_whole() {
    let heartbeat = dormant(Config::new().command_queue(2));
    let (handle, mut batch) = (heartbeat.handle(), heartbeat.handle().batch());
    let outcomes = [(); 3].map(|()| {
        batch
            .add_map(MapDef::new([1.0; 2]))
            .and_then(|_| handle.send(&mut batch))
            .map_err(|error| error.kind())
    });
    assert_eq!((outcomes, batch.len()), ([Ok(1), Ok(2), Err(ErrorKind::Full)], 1));
    assert!(heartbeat.recv_timeout(Duration::ZERO).unwrap().is_none());
}

#[test]
fn ids_of_an_unsent_batch_are_given_back() {
    let heartbeat = dormant(Config::new());
    let handle = heartbeat.handle();
    let accepted = (0..70_000).filter(|_| handle.batch().add_map(MapDef::new([1.0; 2])).is_ok()).count();
    assert_eq!(accepted, 70_000);
}

#[test]
fn a_failed_tick_reaches_the_reader_and_the_senders() {
    let mut engine = Engine::new(Config::new().verify(true).plant("DropMark")).unwrap();
    let map = engine.add_map(MapDef::new([9.0; 2])).unwrap();
    engine.spawn_player(map, [1.0; 2], def()).unwrap();
    engine.spawn_monster(map, [1.0; 2], def()).unwrap();
    let heartbeat = engine.start().unwrap();
    let error = heartbeat.recv().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_eq!(heartbeat.handle().send(&mut heartbeat.handle().batch()).unwrap_err(), error);
    let (stopped, mut engine) = heartbeat.stop_and_take();
    assert_eq!((stopped.failure, engine.tick().unwrap_err()), (Some(error.clone()), error));
}

#[test]
fn a_tick_names_its_batches_and_times_them_and_the_engine_comes_back() -> ninegrid::Result<()> {
    fn settle(
        mut apply: impl FnMut(Command) -> ninegrid::Result<Added>,
    ) -> ninegrid::Result<[ninegrid::EntityId; 2]> {
        let Added::Map(map) = apply(Command::AddMap { def: MapDef::new([50.0; 2]).into() })? else {
            panic!()
        };
        Ok([(EntityKind::Monster, 0.0), (EntityKind::Player, 5.0)].map(|(kind, along)| {
            let spawned = apply(Command::Spawn { kind, map, at: Pose::new([along; 2]), def: def() });
            if let Ok(Added::Entity(id)) = spawned { id } else { panic!("{spawned:?}") }
        }))
    }
    let heartbeat = dormant(Config::new());
    let (handle, mut batch) = (heartbeat.handle(), heartbeat.handle().batch());
    let [guard, ada] = settle(|command| batch.apply(command))?;
    let numbers = [handle.send(&mut batch)?, handle.send(&mut batch)?];

    let (stopped, mut engine) = heartbeat.stop_and_take();
    let (tick, timings) = (&stopped.unread[0], stopped.unread[0].timings());
    assert_eq!(Vec::from_iter(tick.batches()), numbers);
    assert!(timings.commands > Duration::ZERO && timings.work >= timings.commands + timings.sight);

    settle(|command| engine.apply(command))?;
    let tick = engine.tick()?;
    assert_eq!((tick.number(), tick.alerts().len(), tick.batches().count()), (3, 1, 0));
    assert_eq!(tick.timings().commands, Duration::ZERO);

    let heartbeat = engine.start()?;
    assert_eq!(heartbeat.recv()?.batches(), 1..1);
    assert!(heartbeat.handle().ask(move |engine| engine.explain(guard, ada))??.verdict);
    assert_eq!(handle.send(&mut batch).unwrap_err().kind(), ErrorKind::Stopped);
    Ok(())
}

#[test]
fn entities_and_maps_go_from_one_running_engine_to_another() -> ninegrid::Result<()> {
    let mut engine = Engine::new(Config::new().tick_rate(1000.0).verify(true))?;
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    let guard = engine.spawn_monster(map, [0.0; 2], def().tag(1))?;
    let ada = engine.spawn_player(map, [5.0; 2], def().tag(2))?;
    let (here, there) =
        (engine.start()?, Engine::new(Config::new().tick_rate(1000.0).verify(true))?.start()?);
    assert_eq!(here.recv()?.alerts().count(), 1);

    let (mut traveller, mut world) = (Vec::new(), Vec::new());
    let (taken, last_tick) = here.handle().take_entity(ada, &mut traveller)?;
    assert_eq!(Vec::from_iter(taken.iter().map(|entity| entity.tag())), [2]);
    assert_eq!(here.handle().take_entity(ada, &mut world).unwrap_err().kind(), ErrorKind::UnknownEntity);
    let next_alert = |heartbeat: &Heartbeat| loop {
        let tick = heartbeat.recv().unwrap();
        if let Some(alert) = tick.alerts().next() {
            return (tick.number(), alert.kind(), alert.observer().id());
        }
    };
    assert_eq!(next_alert(&here), (last_tick, AlertKind::Lost, guard));

    here.handle().take_map(map, &mut world)?;
    let arrival = there.handle().put_map(&world)?;
    there.handle().put_entity(&traveller, arrival.map, [3.0; 2])?;
    let (_, kind, observer) = next_alert(&there);
    assert_eq!((kind, &[(guard.to_bits(), observer)][..]), (AlertKind::Spotted, &arrival.entities[..]));
    assert_eq!(here.handle().ask(move |engine| engine.entity_info(guard).is_ok()), Ok(false));
    Ok(())
}

#[test]
fn stopping_gives_the_events_of_a_hand_over_and_a_panic_in_one_fails_the_engine() -> ninegrid::Result<()> {
    let mut engine = Engine::new(Config::new().tick_rate(1e-9))?;
    let map = engine.add_map(MapDef::new([50.0; 2]))?;
    engine.spawn_monster(map, [0.0; 2], def())?;
    let (ada, mut traveller) = (engine.spawn_player(map, [5.0; 2], def())?, Vec::new());
    let heartbeat = engine.start()?;
    heartbeat.recv()?;
    let (_, last_tick) = heartbeat.handle().take_entity(ada, &mut traveller)?;
    let (stopped, engine) = heartbeat.stop_and_take();
    let [tick] = &stopped.unread[..] else { panic!("{stopped:?}") };
    assert_eq!((tick.number(), tick.alerts().count()), (last_tick, 1));

    let heartbeat = engine.start()?;
    let arrival =
        heartbeat.handle().put_entity(&ninegrid::retag(&traveller, |tag| tag + 7)?, map, [5.0; 2])?;
    assert_eq!(heartbeat.stop_and_take().1.find(7), Some(arrival.entities[0].1));
    Ok(())
}
