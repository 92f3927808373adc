//! A rider outlives a restart of its zone, and then rides into another engine. Its client is only a set of tags.

use std::collections::BTreeSet;

use ninegrid::{Config, Engine, EntityDef, MapDef, MapId, Result, ViewMode};

const RIDER: u64 = 1;
const HORSE: u64 = 2;
const INN: u64 = 3;
const WATCHTOWER: u64 = 4;

fn zone(landmark: u64) -> Result<(Engine, MapId)> {
    let mut engine = Engine::new(Config::default())?;
    let map = engine.add_map(MapDef::new([100.0, 100.0]).view(ViewMode::Radius).view_limit(100))?;
    engine.spawn_object(map, [50.0, 50.0], EntityDef::new().tag(landmark))?;
    Ok((engine, map))
}

/// Runs a tick, and tells the rider's client. Returns what it then knows.
fn serve(engine: &mut Engine, client: &mut BTreeSet<u64>) -> Result<Vec<u64>> {
    for view in engine.tick()?.views().filter(|view| view.viewer().tag() == RIDER) {
        view.disappeared().iter().for_each(|change| assert!(client.remove(&change.subject().tag())));
        view.appeared().iter().for_each(|change| assert!(client.insert(change.subject().tag())));
    }
    Ok(client.iter().copied().collect())
}

fn journey() -> Result<[Vec<u64>; 4]> {
    let (mut village, square) = zone(INN)?;
    let rider = village.spawn_player(square, [45.0, 50.0], EntityDef::new().tag(RIDER).z(1.5))?;
    let horse = village.spawn_object(square, [45.0, 50.0], EntityDef::new().tag(HORSE))?;
    // The player steers, so it is the parent.
    village.attach(horse, rider, [0.0, 0.0, -1.5])?;
    let client = &mut BTreeSet::new();
    let at_first = serve(&mut village, client)?;

    let mut save = Vec::new();
    village.save(&mut save)?;
    let mut village = Engine::restore(&save[..], Config::default())?;
    let rider = village.entity_id(rider.to_bits());
    let after_restart = serve(&mut village, client)?;

    let ((mut frontier, pass), mut traveller) = (zone(WATCHTOWER)?, Vec::new());
    village.take_entity(rider, &mut traveller)?;
    // The old zone's deletes must reach the client before the new zone's creates.
    let on_the_road = serve(&mut village, client)?;
    frontier.put_entity(&traveller[..], pass, [40.0, 50.0])?;
    Ok([at_first, after_restart, on_the_road, serve(&mut frontier, client)?])
}

fn main() -> Result<()> {
    println!("the client knows, in turn: {:?}", journey()?);
    Ok(())
}

#[test]
fn the_client_gets_each_create_and_delete_once() {
    assert_eq!(journey(), Ok([vec![HORSE, INN], vec![HORSE, INN], vec![], vec![HORSE, WATCHTOWER]]));
}
