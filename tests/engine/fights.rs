//! The settings and commands that a dungeon needs of its chasers.

use ninegrid::{Aspect, Config, ErrorKind, MapDef, Result};

use crate::field::{Field, chaser, def};

#[test]
fn chase_speed_is_for_the_fight_and_a_push_does_not_end_it() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().speed(1.0).chase_speed(20.0));
    let ada = field.player("ada", [9.0, 0.0], def());
    field.run(4);
    assert_eq!(field.at(wolf), [3.0, 0.0]);
    field.engine.push(wolf, [-6.0, 0.0, 1.0])?;
    assert_eq!(field.until("wolf reached ada"), ["wolf reached ada"]);
    field.engine.despawn(ada)?;
    assert_eq!((field.run(10).last().unwrap().as_str(), field.at(wolf)), ("wolf home", [0.0; 2]));
    Ok(())
}

#[test]
fn a_walker_pauses_at_each_waypoint() {
    let mut field = Field::new(&[]);
    let guard = field.monster(
        "guard",
        [0.0; 2],
        def().speed(20.0).pause(0.1).path([[2.0, 0.0], [0.5, 0.0]]).looped(true),
    );
    let xs = Vec::from_iter((0..9).map(|_| (field.tick(), field.at(guard)[0]).1));
    assert_eq!(xs, [1.0, 2.0, 2.0, 2.0, 1.0, 0.5, 0.5, 0.5, 1.5]);
}

#[test]
fn patience_runs_out() -> Result<()> {
    let mut field = Field::new(&[]);
    field.monster("wolf", [0.0; 2], chaser().patience(1.0));
    field.player("ada", [9.0, 0.0], def());
    field.tick();
    field.engine.set_wall(field.map, [5.0, -200.0, 6.0, 200.0], true)?;
    field.until("wolf home");
    assert_eq!(field.tick_of("wolf disengaged ada (no_route)"), 22);
    Ok(())
}

#[test]
fn a_leash_that_renews_follows_the_blows_and_home_stays() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().leash(12.0).leash_renews(true));
    let ada = field.player("ada", [5.0, 0.0], def().speed(10.0).path([[150.0, 0.0]]));
    (0..8).try_for_each(|_| field.engine.provoke(wolf, ada).map(|()| drop(field.run(10))))?;
    field.until("wolf disengaged ada (leash)");
    assert_eq!(field.at(wolf), [47.5, 0.0]);
    field.until("wolf home");
    assert_eq!(field.at(wolf), [0.0; 2]);
    Ok(())
}

#[test]
fn a_caller_calls_again_from_where_it_is_and_the_called_call_nobody() {
    let mut field = Field::new(&[]);
    let wolf = chaser().leash(99.0).help_radius(8.0).help_every(0.5);
    field.monster("wolf", [0.0; 2], wolf.clone());
    field.monster("second", [30.0, 6.0], wolf.clone().radius(0.0).speed(0.0));
    field.monster("third", [30.0, 12.0], wolf.radius(0.0));
    field.player("ada", [5.0, 0.0], def().speed(10.0).path([[60.0, 0.0]]));
    let alerts = field.run(150);
    assert_eq!(field.tick_of("second engaged ada (help)"), 52);
    assert!(!alerts.iter().any(|alert| alert.starts_with("third")));
}

#[test]
fn a_searcher_goes_to_where_it_last_saw_its_target_and_gives_up_there() -> Result<()> {
    let mut field = Field::new(&[]);
    let guard = field.monster("guard", [0.0; 2], chaser().search(1.0));
    let ada = field.player("ada", [9.0, 0.0], def());
    field.tick();
    field.engine.move_to(ada, [9.0, 90.0])?;
    field.until("guard lost ada (range)");
    let arrived = 20;
    assert_eq!((field.at(guard), field.tick_of("guard disengaged ada (lost)")), ([9.0, 0.0], arrived + 21));
    Ok(())
}

#[test]
fn a_noise_draws_an_idle_searcher_who_spots_as_usual() -> Result<()> {
    let mut field = Field::new(&[[3.0, -2.0, 4.0, 2.0]]);
    let guard = field.monster("guard", [0.0; 2], chaser().radius(4.0).search(0.5).hears(true).facing(90.0));
    field.monster("high", [20.0, 0.0], def().z(30.0).hears(true));
    field.monster("deaf", [20.0, 0.0], def().radius(0.0));
    let ghost = field.player("ghost", [99.0; 2], def().hidden(true));
    field.engine.noise(field.map, [20.0, 0.0, 0.0], 25.0, Some(ghost))?;
    field.engine.noise(field.map, [20.0, 0.0, 0.0], 25.0, None)?;
    assert_eq!(field.run(48), ["guard heard"]);
    assert_eq!(field.at(guard), [20.0, 0.0]);
    assert_eq!(field.until("guard home"), ["guard returning (done)", "guard home"]);
    assert_eq!(field.engine.entity_info(guard)?.facing, 90.0);

    let ada = field.player("ada", [0.0, 20.0], def());
    field.engine.noise(field.map, [0.0, 20.0, 0.0], 25.0, Some(ada))?;
    assert_eq!(field.until("guard engaged ada (sight)")[0], "guard heard ada");
    Ok(())
}

#[test]
fn a_taunt_may_follow_its_provocation_in_the_same_tick() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser());
    field.player("mage", [5.0, 0.0], def());
    let [tank, ghost] = [("tank", false), ("ghost", true)]
        .map(|(name, hidden)| field.player(name, [30.0, 0.0], def().hidden(hidden)));
    assert_eq!(field.engine.target(wolf, tank).unwrap_err().kind(), ErrorKind::NotNow);
    [tank, ghost].into_iter().try_for_each(|by| field.engine.provoke(wolf, by))?;
    assert_eq!(field.engine.target(wolf, ghost).unwrap_err().kind(), ErrorKind::NotNow);
    field.engine.target(wolf, tank)?;
    assert_eq!(field.tick().last().unwrap(), "wolf engaged tank (ordered)");
    Ok(())
}

#[test]
fn no_way_across_is_known_at_once_while_doors_open_and_close() -> Result<()> {
    let mut field = Field::new(&[[10.0, -200.0, 11.0, 200.0], [-200.0, -200.0, -199.0, -199.0]]);
    field.monster("patrol", [0.0; 2], def().path([[20.0, 0.0]]));
    let pet = field.player("pet", [0.0, 99.0], def());
    for round in 0..6 {
        field.engine.set_wall(field.map, [-50.0, 0.0, -49.0, 1.0], round % 2 == 0)?;
        field.engine.walk(pet, [20.0, 99.0])?;
        assert_eq!(field.tick(), ["patrol blocked", "pet blocked"][round.min(1)..]);
    }
    Ok(())
}

#[test]
fn a_long_search_holds_up_no_short_one_and_all_keep_to_the_budget() -> Result<()> {
    let mut field = Field::with(Config::new().threads(1), &[]);
    let walls = [[10.0, -12.0, 11.0, 12.0], [100.0, -200.0, 101.0, 199.0], [-200.0, -200.0, -199.0, -199.0]];
    field.map =
        field.engine.add_map(MapDef::new([400.0; 2]).origin([-200.0; 2]).walls(walls).route_budget(500))?;
    let (ada, far) = (field.player("ada", [14.0, 0.0], def()), field.player("far", [90.0, -190.0], def()));
    field.engine.walk(far, [150.0, -190.0])?;
    let mut counters = Vec::from_iter((0..5).map(|_| *field.engine.tick().unwrap().counters()));
    for index in 0..100 {
        let wolf = field.monster("wolf", [(index % 10) as f32 - 3.0, (index / 10) as f32 - 5.0], chaser());
        field.engine.provoke(wolf, ada)?;
    }
    counters.extend((0..400).map(|_| *field.engine.tick().unwrap().counters()));
    let steps = || counters.iter().map(|it| it.route_steps);
    // Straightening a route that has been found cannot pause.
    assert!(
        (500..600).contains(&steps().max().unwrap()) && steps().sum::<u64>() > 10_000,
        "{:?}",
        Vec::from_iter(steps())
    );
    assert!(
        counters[6].route_backlog > 1 && counters[20].route_backlog == 1 && counters[404].route_backlog == 0,
        "{:?}",
        Vec::from_iter(counters.iter().map(|it| it.route_backlog))
    );
    assert!(field.at(far)[1] > -190.0);
    Ok(())
}

#[test]
fn a_chaser_does_not_run_after_its_own_rider() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser());
    let ada = field.player("ada", [5.0, 0.0], def());
    field.engine.attach(ada, wolf, [5.0, 0.0, 0.0])?;
    field.until("wolf disengaged ada (no_route)");
    assert_eq!(field.at(wolf), [0.0; 2]);
    Ok(())
}

#[test]
fn an_absurd_tick_rate_moves_a_fast_looped_path() -> Result<()> {
    let mut field = Field::with(Config::new().tick_rate(1e-303), &[]);
    let runner =
        field.player("runner", [0.0; 2], def().speed(1e6).path([[9.0, 0.0], [1.0, 0.0]]).looped(true));
    field.run(3);
    assert!((1.0..=9.0).contains(&field.at(runner)[0]));
    Ok(())
}

#[test]
fn one_without_a_route_cannot_be_made_the_target_until_its_mount_moves() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser());
    let (ada, horse) =
        (field.player("ada", [9.0, 0.0], def()), field.monster("horse", [9.0, 0.0], def().radius(0.0)));
    field.engine.attach(ada, horse, [0.0; 3])?;
    field.engine.set_obstacle(field.map, [5.0, -200.0, 6.0, 200.0], Aspect::Walking, true)?;
    field.until("wolf home");
    assert_eq!(field.run(40), [""; 0]);
    field.engine.provoke(wolf, ada)?;
    assert_eq!(field.engine.target(wolf, ada).unwrap_err().kind(), ErrorKind::NotNow);

    field.engine.move_to(horse, [3.0, 0.0])?;
    field.engine.target(wolf, ada)?;
    assert_eq!(field.tick(), ["wolf spotted ada (provoked)", "wolf engaged ada (ordered)"]);
    Ok(())
}

#[test]
fn a_chaser_that_strolls_gives_up_on_its_own_rider_once() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().wander(20.0));
    let ada = field.player("ada", [0.0; 2], def());
    field.engine.attach(ada, wolf, [4.0, 0.0, 0.0])?;
    assert_eq!(field.run(200).iter().filter(|alert| alert.starts_with("wolf engaged")).count(), 1);
    Ok(())
}

#[test]
fn searchers_that_spacing_keeps_beyond_their_radius_come_to_rest() {
    for (radius, reach) in [(2.0, 1.0), (1.6, 3.0)] {
        let mut field = Field::new(&[]);
        let wolf = chaser().radius(radius).reach(reach).spacing(1.5).search(0.5);
        let wolves = [(); 12].map(|()| field.monster("wolf", [1.5, 0.0], wolf.clone()));
        field.player("ada", [0.0; 2], def());
        field.run(40);
        let places = wolves.map(|wolf| field.at(wolf));
        assert!(places.iter().any(|[x, y]| x.hypot(*y) > radius));
        for _ in 0..30 {
            assert_eq!((field.tick(), wolves.map(|wolf| field.at(wolf))), (vec![], places));
        }
    }
}
