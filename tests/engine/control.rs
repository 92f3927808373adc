//! Roots, stuns and fear.

use ninegrid::{Config, Engine, EntityId, ErrorKind, Result, State};

use crate::field::{Field, chaser, def};

fn state(field: &Field, id: EntityId) -> State {
    field.engine.entity_info(id).unwrap().state
}

fn apart(one: [f32; 2], other: [f32; 2]) -> f32 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}

#[test]
fn a_hold_stops_any_walker_for_just_its_time_and_keeps_its_path() -> Result<()> {
    let mut field = Field::new(&[]);
    let cart = field.object("cart", [0.0; 2], def().speed(20.0).path([[100.0, 0.0]]));
    field.run(5);
    field.engine.hold(cart, 0.5, false)?;
    field.run(10);
    assert_eq!(field.at(cart), [5.0, 0.0]);
    field.run(1);
    assert_eq!(field.at(cart), [6.0, 0.0]);

    field.engine.hold(cart, f64::INFINITY, true)?;
    field.engine.push(cart, [6.0, 3.0])?;
    field.run(100);
    assert_eq!(field.at(cart), [6.0, 3.0]);
    field.engine.hold(cart, 0.0, false)?;
    field.run(100);
    assert_eq!(field.at(cart), [100.0, 0.0]);
    assert_eq!(field.engine.hold(cart, -1.0, false).unwrap_err().kind(), ErrorKind::InvalidValue);
    Ok(())
}

#[test]
fn a_rooted_chaser_fights_who_is_beside_it_and_then_the_highest_again() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser());
    let mage = field.player("mage", [8.0, 0.0], def());
    let fighter = field.player("fighter", [0.0, 0.8], def());
    field.engine.hold(mob, 2.0, false)?;
    // Too little ahead to draw a free chaser off.
    field.engine.provoke_with(mob, mage, 10.5)?;
    field.engine.provoke_with(mob, fighter, 10.0)?;
    assert_eq!(field.run(40)[2..], ["mob engaged fighter (provoked)", "mob reached fighter"]);
    assert_eq!(field.at(mob), [0.0; 2]);
    assert_eq!(
        field.run(40),
        ["mob disengaged fighter (threat)", "mob engaged mage (threat)", "mob reached mage"]
    );
    Ok(())
}

#[test]
fn a_held_chaser_walks_home_once_it_is_free() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser());
    let ada = field.player("ada", [9.0, 0.0], def());
    field.until("mob reached ada");
    let rooted_at = field.at(mob);
    field.engine.hold(mob, 3.0, false)?;
    field.engine.despawn(ada)?;
    assert_eq!(
        field.run(60),
        ["mob lost ada (despawn)", "mob disengaged ada (lost)", "mob returning (done)"]
    );
    assert_eq!((field.at(mob), state(&field, mob)), (rooted_at, State::Returning));
    assert_eq!(field.run(10), [""; 0]);
    assert_eq!(field.run(10), ["mob home"]);
    Ok(())
}

#[test]
fn a_stunned_chaser_does_not_turn_switch_or_reach_and_then_obeys_a_taunt() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser());
    let ada = field.player("ada", [5.0, 0.0], def());
    let bo = field.player("bo", [-9.0, 0.0], def());
    field.tick();
    field.engine.hold(mob, 1.0, true)?;
    field.engine.move_to(ada, [0.0, 0.5])?;
    field.engine.taunt(mob, bo, 5.0)?;
    field.engine.provoke_with(mob, ada, 1.0)?;
    assert_eq!(field.run(20), [""; 0]);
    assert_eq!(field.engine.entity_info(mob)?.facing, 0.0);
    assert_eq!(field.tick(), ["mob disengaged ada (ordered)", "mob engaged bo (ordered)"]);
    Ok(())
}

#[test]
fn a_flight_or_a_walk_in_a_fight_moves_no_home_and_drops_no_patrol() -> Result<()> {
    for walks in [false, true] {
        let mut field = Field::new(&[]);
        let mob =
            field.monster("mob", [0.0; 2], chaser().radius(0.0).path([[0.0, 10.0], [0.0; 2]]).looped(true));
        let ada = field.player("ada", [20.0, 0.0], def());
        field.engine.provoke(mob, ada)?;
        field.until("mob reached ada");
        if walks {
            field.engine.walk(mob, [20.0, 15.0])?;
            let told = [
                "mob disengaged ada (ordered)",
                "mob arrived",
                "mob engaged ada (provoked)",
                "mob reached ada",
            ];
            assert_eq!(field.until("mob reached ada"), told);
        } else {
            field.engine.flee(mob, ada, 1.5)?;
            assert_eq!(field.run(30), ["mob out_of_reach ada"]);
            assert_eq!(state(&field, mob), State::Fleeing);
            assert!(apart(field.at(mob), [20.0, 0.0]) > 15.5);
            assert_eq!(field.until("mob reached ada"), ["mob reached ada"]);
        }
        field.engine.despawn(ada)?;
        field.until("mob home");
        assert_eq!(field.at(mob), [0.0, 0.5]);
        field.run(19);
        assert!(apart(field.at(mob), [0.0, 10.0]) < 1e-4);
    }
    Ok(())
}

#[test]
fn a_flight_keeps_to_open_ground_and_to_the_leash() -> Result<()> {
    let mut field = Field::new(&[[-6.0, -50.0, -5.0, 50.0]]);
    let mob = field.monster("mob", [0.0; 2], chaser().leash(15.0).leash_time(0.5));
    let ada = field.player("ada", [1.0, 0.0], def());
    field.tick();
    field.engine.flee(mob, ada, 10.0)?;
    for _ in 0..200 {
        assert!(field.tick().iter().all(|alert| alert == "mob out_of_reach ada"));
        assert!(apart(field.at(mob), [0.0; 2]) <= 15.0 && field.at(mob)[0] >= -5.0);
    }
    assert!(apart(field.at(mob), [1.0, 0.0]) > 12.0);
    field.until("mob reached ada");
    Ok(())
}

#[test]
fn anyone_can_flee_and_an_idle_chaser_goes_back_to_its_post() -> Result<()> {
    let mut field = Field::new(&[]);
    let ghost = field.object("ghost", [0.0; 2], def());
    let ada = field.player("ada", [0.0, 90.0], def());
    let guard = field.monster("guard", [1.0, 0.0], chaser());
    field.engine.flee(ada, ghost, 1.0)?;
    field.engine.flee(guard, ghost, 1.0)?;
    field.tick();
    // They run on from where it was.
    field.engine.despawn(ghost)?;
    assert_eq!(field.run(19), [""; 0]);
    assert_eq!([field.at(ada), field.at(guard)], [[0.0, 95.0], [11.0, 0.0]]);
    assert_eq!(field.run(30), ["guard returning (done)", "guard home"]);
    assert_eq!([field.at(ada), field.at(guard)], [[0.0, 95.0], [1.0, 0.0]]);
    assert_eq!(field.engine.flee(ada, ada, 1.0).unwrap_err().kind(), ErrorKind::InvalidValue);
    Ok(())
}

#[test]
fn one_that_is_lifted_in_its_flight_runs_on_at_that_height() -> Result<()> {
    let mut field = Field::new(&[]);
    let ghost = field.object("ghost", [0.0; 2], def());
    let ada = field.player("ada", [1.0, 0.0], def());
    field.engine.flee(ada, ghost, 1.0)?;
    field.run(5);
    field.engine.set(ada, def().z(3.0))?;
    field.run(15);
    assert_eq!(field.engine.entity_info(ada)?.point, [6.0, 0.0, 3.0]);
    Ok(())
}

#[test]
fn holds_flights_and_followers_go_on_after_a_save() -> Result<()> {
    let mut field = Field::new(&[[20.0, -5.0, 21.0, 5.0]]);
    let ada = field.player("ada", [0.0; 2], def().path([[60.0, 0.0]]));
    let [held, scared, pet] = [3.0, 6.0, 9.0].map(|y| field.monster("mob", [0.0, y], chaser()));
    field.tick();
    field.engine.hold(held, 2.0, true)?;
    field.engine.flee(scared, ada, 2.0)?;
    field.engine.follow(pet, ada, [-2.0, 1.0])?;
    for _ in 0..8 {
        let mut save = Vec::new();
        field.engine.save(&mut save)?;
        let mut copy = Engine::restore(&save[..], Config::new().verify(true))?;
        for _ in 0..15 {
            let [ours, theirs] = [field.engine.tick()?, copy.tick()?].map(|tick| {
                let places = Vec::from_iter(tick.snapshot().entities().map(|it| it.point));
                (Vec::from_iter(tick.alerts().map(|it| (it.kind(), it.observer().tag()))), places)
            });
            assert_eq!(ours, theirs);
        }
    }
    Ok(())
}

#[test]
fn a_stun_goes_along_to_another_engine() -> Result<()> {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0; 2], def());
    field.engine.hold(ada, 1.5, true)?;
    field.run(10);
    let mut bytes = Vec::new();
    field.engine.take_entity(ada, &mut bytes)?;

    let mut other = Field::with(Config::new().tick_rate(10.0), &[]);
    let ada = other.engine.put_entity(&bytes[..], other.map, [0.0; 2])?.entities[0].1;
    other.engine.walk(ada, [50.0, 0.0])?;
    for tick in 1..=11 {
        other.engine.tick()?;
        assert_eq!(other.at(ada) == [0.0; 2], tick <= 10, "tick {tick}");
    }
    Ok(())
}
