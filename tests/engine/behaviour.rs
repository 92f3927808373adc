//! Chasers, in the situations that shipped servers get wrong.

use ninegrid::{ErrorKind, MapDef};

use crate::field::{Field, chaser, def};

#[test]
fn a_player_who_stays_beside_a_leashed_monster_cannot_pull_it_again_on_its_way_home() {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0, 0.0], chaser().leash(15.0));
    let ada = field.player("ada", [3.0, 0.0], def());
    for _ in 0..300 {
        if field.log.iter().any(|(_, alert)| alert == "wolf home") {
            break;
        }
        field.engine.move_to(ada, [field.at(wolf)[0] + 3.0, 0.0]).unwrap();
        if field.log.len() > 2 {
            field.engine.provoke(wolf, ada).unwrap();
        }
        field.tick();
    }
    let mut story: Vec<_> = field.log.iter().map(|(_, alert)| alert.as_str()).collect();
    story.dedup();
    assert_eq!(
        story,
        [
            "wolf spotted ada (sight)",
            "wolf engaged ada (sight)",
            "wolf disengaged ada (leash)",
            "wolf returning (leash)",
            "wolf lost ada (leash)",
            "wolf evades ada (leash)",
            "wolf home",
            "wolf evades ada (leash)"
        ]
    );
    assert_eq!(field.at(wolf), [0.0, 0.0]);
    assert!(field.run(20).is_empty(), "it rests for one second");
    assert_eq!(field.tick(), ["wolf spotted ada (sight)", "wolf engaged ada (sight)"]);
}

#[test]
fn help_reaches_the_near_ally_and_goes_no_further() {
    let mut field = Field::new(&[]);
    for (name, x) in [("caller", 0.0), ("near", -8.0), ("far", -16.0)] {
        field.monster(name, [x, 0.0], chaser().help_radius(10.0).speed(0.0));
    }
    field.player("ada", [9.0, 0.0], def());
    assert_eq!(field.tick(), ["caller spotted ada (sight)", "caller engaged ada (sight)"]);
    assert_eq!(field.tick(), ["near spotted ada (help)", "near engaged ada (help)"]);
    assert!(field.run(40).is_empty());
}

#[test]
fn a_chaser_comes_for_an_archer_beyond_its_radius() {
    let mut field = Field::new(&[]);
    let (boar, archer) =
        (field.monster("boar", [0.0, 0.0], chaser()), field.player("archer", [30.0, 0.0], def()));
    field.engine.provoke(boar, archer).unwrap();
    assert_eq!(
        field.run(100),
        ["boar spotted archer (provoked)", "boar engaged archer (provoked)", "boar reached archer"]
    );
    assert_eq!(field.at(boar), [29.0, 0.0]);
}

#[test]
fn allies_behind_a_wall_on_another_layer_of_another_faction_or_on_another_map_stay_idle() {
    let mut field = Field::new(&[[-20.0, 3.0, 2.0, 4.0]]);
    let ally = || chaser().radius(1.0).speed(0.0);
    field.monster("caller", [0.0, 0.0], chaser().help_radius(10.0).pack(1).speed(0.0));
    field.monster("walled", [-3.0, 6.0], ally());
    field.monster("phased", [-3.0, 0.0], ally().layers([1]));
    field.monster("stranger", [-3.0, -2.0], ally().faction(1));
    field.monster("friend", [-3.0, -4.0], ally());
    let (namesake, cave) = (
        field.monster("namesake", [0.0, 0.0], ally().pack(1)),
        field.engine.add_map(MapDef::new([9.0; 2])).unwrap(),
    );
    field.engine.move_to_map(namesake, cave, [0.0, 0.0]).unwrap();
    field.player("ada", [9.0, 0.0], def());
    assert_eq!(
        field.run(20),
        [
            "caller spotted ada (sight)",
            "caller engaged ada (sight)",
            "friend spotted ada (help)",
            "friend engaged ada (help)"
        ]
    );
}

#[test]
fn a_pack_engages_a_tick_after_one_is_pulled_and_gives_up_as_one() {
    let mut field = Field::new(&[]);
    for (name, y) in [("a", 0.0), ("b", 50.0), ("c", -70.0)] {
        field.monster(name, [0.0, y], chaser().pack(7).leash(if name == "b" { 20.0 } else { 100.0 }));
    }
    field.player("ada", [9.0, 0.0], def().speed(11.0).path([[190.0, 0.0]]));
    field.run(200);
    assert_eq!(
        ["a engaged ada (sight)", "b engaged ada (help)", "c engaged ada (help)"]
            .map(|alert| field.tick_of(alert)),
        [1, 2, 2]
    );
    assert_eq!(["a", "b", "c"].map(|name| field.tick_of(&format!("{name} disengaged ada (leash)"))), [43; 3]);
    assert_eq!(field.log.iter().filter(|(_, alert)| alert.ends_with("home")).count(), 3);
}

#[test]
fn a_fight_keeps_its_target_while_any_member_senses_it() {
    let mut field = Field::new(&[]);
    field.monster("near", [0.0, 0.0], chaser().pack(1).memory(0.0).speed(0.0));
    field.monster("far", [90.0, 0.0], chaser().pack(1).memory(0.0).speed(0.0));
    let ada = field.player("ada", [5.0, 0.0], def());
    assert_eq!(field.run(30).len(), 4);
    field.engine.move_to(ada, [40.0, 0.0]).unwrap();
    assert_eq!(
        field.tick(),
        [
            "near lost ada (range)",
            "near disengaged ada (lost)",
            "near returning (done)",
            "far lost ada (range)",
            "far disengaged ada (lost)",
            "far returning (done)"
        ]
    );
}

#[test]
fn a_target_that_vanishes_is_lost_in_that_tick_and_the_next_is_taken() {
    for (way, reason) in ["hidden", "hidden", "map", "despawn"].into_iter().enumerate() {
        let mut field = Field::new(&[]);
        field.monster("wolf", [0.0, 0.0], chaser().speed(0.0));
        let ada = field.player("ada", [4.0, 0.0], def());
        field.player("bo", [-6.0, 0.0], def());
        assert_eq!(
            field.run(3),
            ["wolf spotted ada (sight)", "wolf spotted bo (sight)", "wolf engaged ada (sight)"]
        );
        let engine = &mut field.engine;
        match way {
            0 => engine.set(ada, def().hidden(true)),
            1 => engine.set(ada, def().layers([5])),
            2 => engine
                .add_map(MapDef::new([9.0; 2]))
                .and_then(|cave| engine.move_to_map(ada, cave, [4.0, 0.0])),
            _ => engine.despawn(ada),
        }
        .unwrap();
        assert_eq!(
            field.tick(),
            [&format!("wolf lost ada ({reason})"), "wolf disengaged ada (lost)", "wolf engaged bo (sight)"]
        );
    }
}

fn round_the_corner(wolf: ninegrid::EntityDef) -> Field {
    let mut field = Field::new(&[[-30.0, 2.0, 10.0, 4.0]]);
    field.monster("wolf", [0.0, 0.0], wolf.speed(6.0));
    field.player("ada", [8.0, 0.0], def().speed(10.0).path([[12.0, 0.0], [12.0, 6.0], [-5.0, 6.0]]));
    field
}

#[test]
fn a_chaser_follows_round_a_corner() {
    assert_eq!(
        round_the_corner(chaser()).run(200),
        ["wolf spotted ada (sight)", "wolf engaged ada (sight)", "wolf reached ada"]
    );
}

#[test]
fn a_forgetful_chaser_loses_its_target_at_a_corner_and_goes_home() {
    let story = round_the_corner(chaser().memory(0.1)).run(200);
    assert_eq!(
        story[2..],
        ["wolf lost ada (wall)", "wolf disengaged ada (lost)", "wolf returning (done)", "wolf home"]
    );
}

#[test]
fn an_unreachable_target_is_given_up_once_and_left_alone_until_something_changes() {
    let mut field = Field::new(&[
        [4.0, -3.0, 5.0, 3.0],
        [9.0, -3.0, 10.0, 3.0],
        [4.0, -3.0, 10.0, -2.0],
        [4.0, 2.0, 10.0, 3.0],
    ]);
    let (wolf, ada) = (field.monster("wolf", [0.0, 0.0], chaser()), field.player("ada", [7.0, 0.0], def()));
    for _ in 0..100 {
        field.engine.provoke(wolf, ada).unwrap();
        field.tick();
    }
    let (evades, story): (Vec<_>, Vec<_>) =
        field.log.iter().map(|(_, alert)| alert.as_str()).partition(|alert| alert.contains("evades"));
    assert_eq!(evades.len(), 99);
    assert_eq!(
        story,
        [
            "wolf spotted ada (provoked)",
            "wolf engaged ada (provoked)",
            "wolf disengaged ada (no_route)",
            "wolf returning (no_route)",
            "wolf lost ada (leash)",
            "wolf home"
        ]
    );
    field.engine.set_wall(field.map, [4.0, -1.0, 5.0, 1.0], false).unwrap();
    assert_eq!(field.run(30), ["wolf spotted ada (sight)", "wolf engaged ada (sight)", "wolf reached ada"]);
}

#[test]
fn a_patroller_returns_to_where_it_was_pulled_and_goes_on() {
    let mut field = Field::new(&[]);
    let guard = field.monster("guard", [0.0, 0.0], chaser().path([[40.0, 0.0], [0.0, 0.0]]).looped(true));
    let ada = field.player("ada", [20.0, 8.0], def());
    field.until("guard engaged ada (sight)");
    let pulled_at = field.at(guard);
    field.until("guard reached ada");
    field.engine.despawn(ada).unwrap();
    field.until("guard home");
    assert_eq!(field.at(guard), pulled_at);
    let patrol: Vec<_> = (0..200).map(|_| (field.tick(), field.at(guard)).1).collect();
    assert!(
        patrol.iter().all(|at| at[1] == 0.0) && patrol.contains(&[40.0, 0.0]) && patrol.contains(&[0.0, 0.0])
    );
}

#[test]
fn reached_comes_again_only_after_the_target_got_out_of_reach() {
    let mut field = Field::new(&[]);
    let (wolf, ada) =
        (field.monster("wolf", [0.0, 0.0], chaser().reach(2.0)), field.player("ada", [2.0, 0.0], def()));
    field.until("wolf reached ada");
    // The wolf makes up 0.5 before the tick ends.
    for (step, expected) in [(2.9, &[][..]), (3.1, &["wolf out_of_reach ada", "wolf reached ada"][..])] {
        field.engine.move_to(ada, [field.at(wolf)[0] + step, 0.0]).unwrap();
        assert_eq!(field.run(20), expected);
    }
}

#[test]
fn the_host_can_taunt_a_chaser_and_call_it_off() {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0, 0.0], chaser());
    let [_, bo, cy] =
        [("ada", 5.0), ("bo", -5.0), ("cy", 90.0)].map(|(name, x)| field.player(name, [x, 0.0], def()));
    assert_eq!(field.tick()[2], "wolf engaged ada (sight)", "of equals, the earliest spawned");
    assert_eq!(field.engine.target(wolf, cy).unwrap_err().kind(), ErrorKind::NotNow);
    field.engine.target(wolf, bo).unwrap();
    assert_eq!(field.tick(), ["wolf disengaged ada (ordered)", "wolf engaged bo (ordered)"]);
    field.engine.walk(wolf, [0.0, 9.0]).unwrap();
    assert_eq!(
        field.until("wolf arrived"),
        ["wolf disengaged bo (ordered)", "wolf arrived", "wolf engaged ada (sight)"]
    );
}

#[test]
fn a_sentry_made_a_chaser_goes_for_whom_it_has_spotted() {
    let mut field = Field::new(&[]);
    let guard = field.monster("guard", [0.0, 0.0], def());
    field.player("ada", [8.0, 0.0], def());
    assert_eq!(field.run(5), ["guard spotted ada (sight)"]);
    field.engine.set(guard, def().chase(true)).unwrap();
    assert_eq!(field.run(5), ["guard engaged ada (sight)"]);
    field.engine.set(guard, def().chase(false).memory(0.0)).unwrap();
    assert_eq!(field.until("guard home")[0], "guard disengaged ada (ordered)");
}

#[test]
fn a_fast_chaser_catches_a_running_target_and_stops_at_its_reach() {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0, 0.0], chaser().speed(90.0).leash(300.0));
    let rider = field.player("rider", [5.0, 0.0], def().speed(50.0).path([[190.0, 0.0]]));
    assert_eq!(field.run(60)[2..], ["wolf reached rider"]);
    assert!((0.9..=1.0).contains(&(field.at(rider)[0] - field.at(wolf)[0])));
}

#[test]
fn helpers_stay_in_one_fight_when_their_caller_dies() {
    let mut field = Field::new(&[]);
    let caller = field.monster("caller", [0.0, 0.0], chaser().pack(1));
    field.monster("x", [0.0, 60.0], chaser().pack(1).leash(5.0));
    field.monster("y", [0.0, -60.0], chaser().pack(1));
    field.player("ada", [5.0, 0.0], def());
    field.tick();
    field.engine.despawn(caller).unwrap();
    field.run(30);
    assert_eq!(field.tick_of("x disengaged ada (leash)"), field.tick_of("y disengaged ada (leash)"));
}
