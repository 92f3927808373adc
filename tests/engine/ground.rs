//! Hills, a host's own ground, and long walks.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ninegrid::{
    AlertKind, Config, Engine, ErrorKind, Ground, Heights, MapDef, MapId, Result, RouteQuery, Rule, Up,
};

use crate::field::{Field, chaser, def};

/// A ridge along y that is 6 high at x = 30. Its southern half is a cliff.
fn ridge() -> Arc<Heights> {
    let height = |x: f32, y| (6.0 - (x - 30.0).abs() * if y < 10 { 3.0 } else { 0.3 }).max(0.0);
    let heights = (0..=30).flat_map(|y| (0..=60).map(move |x| height(x as f32, y))).collect();
    Arc::new(Heights::new([0.0, 0.0, 60.0, 30.0], 61, heights, 45.0).unwrap())
}

fn on(ground: Arc<dyn Ground>, config: Config) -> Result<(Engine, MapId)> {
    let mut engine = Engine::new(config)?;
    let map = engine.add_map(MapDef::new([60.0, 30.0]).ground(ground))?;
    Ok((engine, map))
}

fn alerts(engine: &mut Engine) -> Vec<AlertKind> {
    engine.tick().unwrap().alerts().map(|alert| alert.kind()).collect()
}

/// A floor at a height of 3, with y up.
#[derive(Default)]
struct Hall {
    is_dark: AtomicBool,
    lines: AtomicU32,
}

impl Ground for Hall {
    fn fingerprint(&self) -> u64 {
        7
    }

    fn height(&self, _: [f32; 2], _: f32) -> Option<f32> {
        Some(3.0)
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        assert_eq!([from[1], to[1]], [4.6; 2]);
        self.lines.fetch_add(1, Relaxed);
        !self.is_dark.load(Relaxed)
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        Some(vec![[query.from[0], 3.0, query.to[2]], query.to])
    }
}

#[test]
fn a_hill_hides_a_player_until_its_head_clears_the_crest() -> Result<()> {
    let (mut engine, map) = on(ridge(), Config::new().verify(true))?;
    let guard = engine.spawn_monster(map, [55.0, 20.0], def().radius(50.0))?;
    let scout = engine.spawn_player(map, [10.0, 20.0], def())?;
    assert_eq!(alerts(&mut engine), []);
    let why = engine.explain(guard, scout)?.findings.into_iter().find(|it| it.rule == Rule::Wall).unwrap();
    assert!(!why.holds && why.detail.starts_with("the hill at"), "{why:?}");
    let spotted_at = (11..40)
        .find(|&x| engine.move_to(scout, [x as f32, 20.0]).is_ok() && !alerts(&mut engine).is_empty());
    assert_eq!((spotted_at, engine.entity_info(scout)?.z), (Some(27), 5.1));
    Ok(())
}

#[test]
fn a_walker_keeps_to_the_floor_and_goes_round_a_cliff_that_no_command_opens() -> Result<()> {
    let (mut engine, map) = on(ridge(), Config::new())?;
    engine.set_wall(map, [0.0, 0.0, 60.0, 30.0], false)?;
    let goat = engine.spawn_monster(map, [5.0, 3.0], def())?;
    engine.walk(goat, [55.0, 3.0])?;
    let mut crossed_at = 0.0;
    while alerts(&mut engine) != [AlertKind::Arrived] {
        let info = engine.entity_info(goat)?;
        assert!((engine.floor(map, info.position)?.unwrap() - info.z).abs() <= 0.1, "{info:?}");
        crossed_at = if info.position[0] < 30.0 { info.position[1] } else { crossed_at };
    }
    assert!(crossed_at >= 10.0, "{crossed_at}");
    Ok(())
}

#[test]
fn a_walker_on_a_cliff_does_not_leave_it_through_a_wall() -> Result<()> {
    // The cliff runs from x = 28 to 32, and the nearest open ground is behind the wall.
    for (x, walled_in) in [(28.5, 0), (29.0, 0), (29.5, 0), (29.5, 1)] {
        let (mut engine, map) = on(ridge(), Config::new())?;
        let goat = engine.spawn_monster(map, [x, 3.5], def())?;
        let wall = if x < 29.0 { [27.0, 0.0, 28.0, 12.0] } else { [28.0, 0.0, 29.0, 12.0] };
        engine.walk(goat, [5.0, 3.5])?;
        let has_arrived = (0..1000).any(|tick| {
            if tick == walled_in {
                engine.set_wall(map, wall, true).unwrap();
            }
            let alerts = alerts(&mut engine);
            let [x, y] = engine.entity_info(goat).unwrap().position;
            assert!(x <= wall[0] || x >= wall[2] || y >= wall[3], "it is in the wall at {x}, {y}");
            alerts == [AlertKind::Arrived]
        });
        assert!(has_arrived, "from {x}");
    }
    Ok(())
}

#[test]
fn a_line_is_traced_again_only_when_an_end_has_moved_or_the_ground_has_changed() -> Result<()> {
    let hall = Arc::new(Hall::default());
    let (mut engine, map) = on(hall.clone(), Config::new().up(Up::Y))?;
    let wolf = engine.spawn_monster(map, [5.0, 5.0], chaser().memory(0.0))?;
    let ada = engine.spawn_player(map, [5.5, 5.0], def())?;
    (0..50).for_each(|_| _ = alerts(&mut engine));
    assert_eq!(hall.lines.load(Relaxed), 1);
    engine.move_to(ada, [5.6, 5.0])?;
    (0..50).for_each(|_| _ = alerts(&mut engine));
    assert_eq!((hall.lines.load(Relaxed), engine.entity_info(wolf)?.point), (2, [5.0, 3.0, 5.0]));

    hall.is_dark.store(true, Relaxed);
    engine.ground_changed(map, [5.0, 4.0, 6.0, 6.0])?;
    assert_eq!(alerts(&mut engine), [AlertKind::Lost, AlertKind::Disengaged, AlertKind::Returning]);
    Ok(())
}

#[test]
fn a_hosts_route_is_followed_in_its_own_order_and_never_through_a_door() -> Result<()> {
    let (mut engine, map) = on(Arc::new(Hall::default()), Config::new().up(Up::Y))?;
    let guard = engine.spawn_monster(map, [5.0, 5.0], def().path([[9.0, 3.0, 20.0]]))?;
    alerts(&mut engine);
    assert_eq!(engine.route_of(guard)?, [[5.0, 3.0, 20.0], [9.0, 3.0, 20.0]]);
    assert_eq!(engine.entity_def(guard)?.get("path"), def().path([[9.0, 3.0, 20.0]]).get("path"));
    engine.set_wall(map, [4.0, 10.0, 6.0, 11.0], true)?;
    assert_eq!(alerts(&mut engine), [AlertKind::Blocked]);
    Ok(())
}

#[test]
fn a_save_opens_only_on_its_own_ground() -> Result<()> {
    let (engine, mut save) = (on(ridge(), Config::new())?.0, Vec::new());
    engine.save(&mut save)?;
    let refusal = Engine::restore(&save[..], Config::new().ground(Arc::new(Hall::default()))).unwrap_err();
    assert!(refusal.kind() == ErrorKind::BadSave && refusal.to_string().contains("ground"), "{refusal}");
    let restored = Engine::restore(&save[..], Config::new().ground(ridge()))?;
    assert_eq!(restored.floor(restored.maps().next().unwrap(), [30.0, 20.0])?, Some(6.0));
    Ok(())
}

#[test]
fn the_hosts_answer_is_kept_only_while_both_stay_within_a_unit() -> Result<()> {
    let mut field = Field::new(&[]);
    field.monster("guard", [0.0; 2], def().ask_host(true).ask_every(60.0));
    let ada = field.player("ada", [5.0, 0.0], def());
    let is_asked = [5.0, 5.5, 6.0, 6.1, 6.5].map(|x| {
        let mut is_asked = false;
        field
            .engine
            .move_to(ada, [x, 0.0])
            .and_then(|()| field.engine.tick_with(|_| std::mem::replace(&mut is_asked, true)))
            .unwrap();
        is_asked
    });
    assert_eq!(is_asked, [true, false, false, true, false]);
    Ok(())
}

#[test]
fn without_ground_a_walker_climbs_evenly_to_the_height_it_is_given() -> Result<()> {
    let mut field = Field::new(&[]);
    let bat = field.monster("bat", [0.0; 2], def().speed(20.0));
    field.engine.walk(bat, [10.0, 0.0, 30.0])?;
    field.run(5);
    assert_eq!(field.engine.entity_info(bat)?.point, [5.0, 0.0, 15.0]);
    field.until("bat arrived");
    assert_eq!(field.engine.entity_info(bat)?.point, [10.0, 0.0, 30.0]);
    Ok(())
}

#[test]
fn two_hundred_walks_across_a_maze_share_the_budget_and_all_end() -> Result<()> {
    let lines = (1..50).flat_map(|line| {
        (0..50)
            .map(move |room| (line as f32 * 20.0, room as f32 * 20.0, ((line * 7 + room * 13) % 16) as f32))
    });
    let walls = lines.flat_map(|(at, from, door)| {
        [[from, from + door + 1.0], [from + door + 3.0, from + 20.0]]
            .map(|[low, high]| [[at, low, at + 1.0, high], [low, at, high, at + 1.0]])
    });
    let mut engine = Engine::new(Config::new().threads(1))?;
    let map = engine.add_map(MapDef::new([1000.0; 2]).walls(walls.flatten()))?;
    let rooms = (0..200).map(|number| {
        [[number % 4, number / 4], [49 - number % 4, 49 - number / 4]]
            .map(|room| room.map(|it| it as f32 * 20.0 + 10.0))
    });
    let mut walkers = Vec::new();
    for [from, to] in rooms {
        let walker = engine.spawn_monster(map, from, def())?;
        engine.walk(walker, to)?;
        walkers.push((walker, from));
    }
    for _ in 0..90 {
        assert!(engine.tick()?.counters().route_steps < 66_200);
    }
    for &(walker, from) in &walkers {
        assert_ne!(engine.entity_info(walker)?.position, from);
        engine.set(walker, def().speed(400.0))?;
    }
    assert_eq!(Vec::from_iter((0..600).flat_map(|_| alerts(&mut engine))), [AlertKind::Arrived; 200]);
    Ok(())
}
