//! The plugin in a server, with replicon's in-memory clients.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy_ninegrid::ninegrid::{AlertKind, Config, EntityDef, ErrorKind, MapDef};
use bevy_ninegrid::*;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use serde::{Deserialize, Serialize};

/// The entity's number on the server.
#[derive(Component, Serialize, Deserialize)]
struct Badge(u64);

fn app(is_server: bool) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, RepliconPlugins)).replicate::<Badge>();
    app.insert_resource(Time::<Fixed>::from_hz(20.0)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    if is_server {
        app.add_plugins(NinegridPlugin(Config::new().verify(true)));
    }
    app.finish();
    app.update();
    app
}

fn spawn(world: &mut World, bundle: impl Bundle) -> Entity {
    let mut entity = world.spawn((bundle, Replicated));
    entity.insert(Badge(entity.id().to_bits())).id()
}

fn add_map(world: &mut World) -> Entity {
    world.spawn(Map(MapDef::new([100.0, 100.0]).view_radius(30.0).view_margin(0.0))).id()
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn badges(client: &mut App) -> BTreeSet<u64> {
    client.world_mut().query::<&Badge>().iter(client.world()).map(|badge| badge.0).collect()
}

fn by_brute_force(world: &mut World, client: Entity) -> BTreeSet<u64> {
    let mut query = world.query::<(Entity, &OnMap, &Transform, Option<&PlayedBy>)>();
    let all = Vec::from_iter(query.iter(world));
    let players = all.iter().filter(|it| it.3.is_some_and(|by| by.0 == client));
    let seen = players.flat_map(|player| {
        all.iter().filter(|it| {
            it.1.0 == player.1.0 && it.2.translation.xz().distance_squared(player.2.translation.xz()) <= 900.0
        })
    });
    seen.map(|it| it.0.to_bits()).collect()
}

fn exchange(server: &mut App, client: &mut App) {
    server.exchange_with_client(client);
    client.update();
    server.exchange_with_client(client);
}

#[test]
fn clients_have_what_brute_force_says_through_reconnects_and_respawns() {
    let (mut server, mut dice, mut compared) = (app(true), fastrand::Rng::with_seed(1), 0);
    let mut maps = [(); 2].map(|()| add_map(server.world_mut()));
    let mut clients = [(); 4].map(|()| app(false));
    clients.iter_mut().for_each(|client| server.connect_client(client));
    let link = |client: &App| **client.world().resource::<TestClientEntity>();
    let mut everyone = Vec::new();

    for step in 0..1500 {
        let (client, map) = (&mut clients[dice.usize(..4)], maps[dice.usize(..2)]);
        let place = Transform::from_xyz(dice.u8(..=100).into(), 0.0, dice.u8(..=100).into());
        let (world, someone) = (server.world_mut(), dice.choice(&everyone).copied());
        match (dice.u8(..40), someone) {
            (0..5, _) => everyone.push(spawn(world, (Monster, OnMap(map), place))),
            (5..8, _) => everyone.push(spawn(world, (Player, PlayedBy(link(client)), OnMap(map), place))),
            (8..12, Some(someone)) => {
                everyone.retain(|&it| it != someone);
                if let Some(by) = world.entity_mut(someone).take::<PlayedBy>()
                    && dice.bool()
                {
                    everyone.push(spawn(world, (Player, by, OnMap(map), place)));
                }
                world.despawn(someone);
            }
            (12..15, Some(someone)) => _ = world.entity_mut(someone).insert(OnMap(map)),
            (15, Some(someone)) if world.get::<Monster>(someone).is_some() => {
                world.entity_mut(someone).remove::<Monster>().insert(Object);
            }
            (16, _) => {
                let before = link(client);
                server.disconnect_client(client);
                *client = app(false);
                server.connect_client(client);
                for mut by in server.world_mut().query::<&mut PlayedBy>().iter_mut(server.world_mut()) {
                    by.0 = if by.0 == before { link(client) } else { by.0 };
                }
            }
            (17, _) if step % 10 == 0 => {
                world.despawn(maps[0]);
                maps[0] = add_map(world);
            }
            (_, Some(someone)) => _ = world.entity_mut(someone).insert(place),
            _ => {}
        }
        server.update();
        for client in &mut clients {
            exchange(&mut server, client);
            let expected = by_brute_force(server.world_mut(), link(client));
            assert_eq!(badges(client), expected, "step {step}");
            compared += expected.len();
        }
        assert!(drain::<Refused>(&mut server).is_empty());
    }
    assert!(compared > 20_000, "{compared}");
}

#[test]
fn one_spawned_after_the_fixed_step_is_sent_to_nobody() {
    let (mut server, mut client) = (app(true), app(false));
    server.connect_client(&mut client);
    let map = add_map(server.world_mut());
    let player = spawn(
        server.world_mut(),
        (Player, PlayedBy(**client.world().resource::<TestClientEntity>()), OnMap(map)),
    );
    server.add_systems(Update, move |world: &mut World| {
        _ = spawn(world, (Monster, OnMap(map), Transform::from_xyz(90.0, 0.0, 90.0)))
    });
    for _ in 0..3 {
        server.update();
        exchange(&mut server, &mut client);
        assert_eq!(badges(&mut client), [player.to_bits()].into());
    }
}

#[test]
fn a_chase_moves_and_turns_the_transform() {
    let mut server = app(true);
    let (map, world) = (add_map(server.world_mut()), server.world_mut());
    let tilted = Transform::from_xyz(56.0, 2.0, 50.0).with_rotation(Quat::from_rotation_x(0.3));
    let scout = spawn(world, (Player, OnMap(map), tilted));
    let settings = Settings(EntityDef::new().chase(true).fov(90.0).speed(5.0));
    let guard = spawn(world, (Monster, settings, OnMap(map), Transform::from_xyz(50.0, 2.0, 50.0)));
    server.update();
    assert_eq!(drain::<Alert>(&mut server), [], "it looks along -z");

    server.world_mut().get_mut::<Transform>(guard).unwrap().look_to(Vec3::new(1.0, 0.0, 0.5), Vec3::Y);
    let mut alerts = Vec::new();
    for _ in 0..5 {
        server.update();
        alerts.extend(drain::<Alert>(&mut server).iter().map(|it| (it.kind, it.observer, it.subject)));
    }
    assert_eq!(alerts, [AlertKind::Spotted, AlertKind::Engaged].map(|kind| (kind, guard, Some(scout))));
    let now = server.world().get::<Transform>(guard).unwrap();
    assert_eq!(now.translation, Vec3::new(51.0, 2.0, 50.0));
    assert!(now.forward().abs_diff_eq(Vec3::X, 1e-5));
    assert_eq!(server.world().get(scout), Some(&tilted));

    server.world_mut().entity_mut(scout).insert(Settings(EntityDef::new().hidden(true)));
    server.update();
    assert_eq!(drain::<Alert>(&mut server)[0].kind, AlertKind::Lost);
}

#[test]
fn a_refused_entity_is_reported_and_tried_again_when_it_changes() {
    let mut server = app(true);
    let map = add_map(server.world_mut());
    let stray = spawn(server.world_mut(), (Monster, OnMap(map), Transform::from_xyz(-5.0, 0.0, 0.0)));
    server.update();
    let refusals =
        Vec::from_iter(drain::<Refused>(&mut server).iter().map(|it| (it.entity, it.error.kind())));
    assert_eq!(
        (refusals, server.world().resource::<Ninegrid>().id(stray)),
        (vec![(stray, ErrorKind::OffMap)], None)
    );

    server.world_mut().entity_mut(stray).insert(Transform::IDENTITY);
    server.update();
    assert!(server.world().resource::<Ninegrid>().id(stray).is_some());
}

#[test]
fn a_follower_is_on_its_leaders_new_map() {
    let mut server = app(true);
    let [field, cave] = [(); 2].map(|()| add_map(server.world_mut()));
    let ada = spawn(server.world_mut(), (Player, OnMap(field), Transform::from_xyz(9.0, 0.0, 9.0)));
    let dog = spawn(server.world_mut(), (Monster, OnMap(field), Transform::from_xyz(8.0, 0.0, 9.0)));
    server.update();
    let mut grid = server.world_mut().resource_mut::<Ninegrid>();
    let [leader, follower] = [ada, dog].map(|entity| grid.id(entity).unwrap());
    grid.follow(follower, leader, [-1.0, 0.0]).unwrap();
    server.world_mut().entity_mut(ada).insert(OnMap(cave));
    for _ in 0..3 {
        server.update();
    }
    assert_eq!(server.world().get::<OnMap>(dog).unwrap().0, cave);
    assert!(server.world().resource::<Ninegrid>().entity_info(follower).unwrap().leader.is_some());
}

#[test]
fn a_player_on_its_clients_own_entity_is_sent_only_to_those_who_see_it() {
    let mut server = app(true);
    let map = add_map(server.world_mut());
    let mut clients = [(); 2].map(|()| app(false));
    let mut links = Vec::new();
    for client in &mut clients {
        server.connect_client(client);
        links.push(**client.world().resource::<TestClientEntity>());
    }
    for (&link, x) in links.iter().zip([0.0, 90.0]) {
        let player = (Player, PlayedBy(link), OnMap(map), Transform::from_xyz(x, 0.0, 0.0));
        server.world_mut().entity_mut(link).insert((player, Replicated, Badge(link.to_bits())));
    }
    for (x, seen) in [(90.0, 1), (20.0, 2), (90.0, 1)] {
        server.world_mut().entity_mut(links[1]).insert(Transform::from_xyz(x, 0.0, 0.0));
        server.update();
        for client in &mut clients {
            exchange(&mut server, client);
            assert_eq!(badges(client).len(), seen);
        }
    }
}

#[test]
fn a_child_is_where_its_parents_put_it() {
    let mut server = app(true);
    let (map, world) = (add_map(server.world_mut()), server.world_mut());
    let ship = world.spawn(Transform::from_xyz(50.0, 0.0, 50.0)).id();
    let sailor = spawn(world, (Monster, OnMap(map), ChildOf(ship), Transform::from_xyz(2.0, 0.0, 0.0)));
    let step = |server: &mut App| {
        server.update();
        let grid = server.world().resource::<Ninegrid>();
        grid.entity_info(grid.id(sailor).unwrap()).unwrap().point
    };
    assert_eq!(step(&mut server), [52.0, 0.0, 50.0]);
    server.world_mut().entity_mut(ship).insert(Transform::from_xyz(60.0, 0.0, 50.0));
    assert_eq!(step(&mut server), [62.0, 0.0, 50.0]);

    let mut grid = server.world_mut().resource_mut::<Ninegrid>();
    let id = grid.id(sailor).unwrap();
    grid.walk(id, [70.0, 50.0]).unwrap();
    step(&mut server);
    assert_eq!(step(&mut server), [62.5, 0.0, 50.0]);
    assert_eq!(server.world().get::<Transform>(sailor).unwrap().translation, Vec3::new(2.5, 0.0, 0.0));

    server.world_mut().entity_mut(sailor).remove::<ChildOf>();
    assert_eq!(step(&mut server), [2.5, 0.0, 0.0]);
}

#[test]
fn a_file_is_spawned_and_respawned() {
    let mut server = app(true);
    let file = WorldFile::open("../cpp/examples/keep.toml").unwrap();
    let maps = spawn_all(&mut server.world_mut().commands(), &file);
    server.world_mut().flush();
    for _ in 0..21 {
        server.update();
    }
    let mut all = server.world_mut().query::<(&Name, &Transform)>();
    let (_, sentry) = all.iter(server.world()).find(|it| it.0.as_str() == "sentry").unwrap();
    assert!(sentry.translation.abs_diff_eq(Vec3::new(12.0, 4.0, 8.0), 0.3), "{sentry:?}");

    let again = server.world_mut().resource_scope(|world, grid: Mut<Ninegrid>| {
        respawn(&mut world.commands(), &grid, &file, 2, maps[0]).unwrap()
    });
    server.world_mut().flush();
    server.update();
    assert_eq!(server.world().get(again), Some(&FromFile(2)));
    assert!(server.world().resource::<Ninegrid>().id(again).is_some());
    assert!(drain::<Refused>(&mut server).is_empty());
}
