//! Situations in which the chasers of other servers go wrong, from the scenarios in `tests/fights`.

use std::collections::BTreeMap;

use crate::desk::{Desk, FIELD, in_package};

struct Fight {
    /// Each with its tick.
    alerts: Vec<(u64, String)>,
    /// Where each ended, and in which tick it last moved.
    places: BTreeMap<String, ([f32; 2], u64)>,
}

fn fight(name: &str) -> Fight {
    let desk = Desk::new();
    desk.file("w.toml", std::fs::read(in_package("tests/fights").join(name).with_extension("toml")).unwrap());
    let events = desk.run("run w.toml --verify --events - --positions places.csv").ok().json();
    let alerts =
        events.iter().filter(|event| !event["event"].as_str().unwrap().ends_with("appear")).map(|event| {
            let words = ["observer", "event", "subject", "reason"].map(|key| event[key].as_str());
            (event["tick"].as_u64().unwrap(), Vec::from_iter(words.into_iter().flatten()).join(" "))
        });
    let place = |row: &str| {
        let [tick, name, _, x, y] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        (name.into(), ([x, y].map(|along| along.parse().unwrap()), tick.parse().unwrap()))
    };
    Fight { alerts: alerts.collect(), places: desk.read("places.csv").lines().skip(1).map(place).collect() }
}

impl Fight {
    fn ticks_of(&self, words: &str) -> Vec<u64> {
        self.alerts.iter().filter(|(_, alert)| alert.contains(words)).map(|&(tick, _)| tick).collect()
    }

    fn count(&self, words: &str) -> usize {
        self.ticks_of(words).len()
    }
}

#[test]
fn a_fight_outlasts_a_door_that_shuts_briefly() {
    let fight = fight("door-shuts-briefly");
    assert_eq!([fight.count("boss reached a"), fight.count("disengaged")], [1, 0]);
}

#[test]
fn a_guard_comes_home_facing_as_it_did() {
    let fight = fight("facing-after-home");
    assert_eq!((fight.ticks_of("guard spotted front"), fight.count("behind")), (vec![200], 0));
}

#[test]
fn an_ally_with_no_route_drops_out_alone() {
    let fight = fight("far-ally");
    assert_eq!(
        [
            fight.count("near reached hero").min(1),
            fight.count("near disengaged"),
            fight.count("far disengaged")
        ],
        [1, 0, 1]
    );
}

#[test]
fn a_guard_whose_post_is_walled_in_ends_beside_it() {
    let mut fight = fight("post-walled-in");
    let (at, _) = fight.places.remove("guard").unwrap();
    assert_eq!(
        (fight.count("guard home"), at, fight.ticks_of("guard spotted q")),
        (1, [31.5, 30.5], vec![200])
    );
}

#[test]
fn a_rooted_chaser_is_home_at_once_and_not_blind() {
    let fight = fight("rooted");
    assert_eq!((fight.ticks_of("egg home"), fight.ticks_of("egg spotted b")), (vec![31], vec![100]));
}

#[test]
fn one_that_is_shot_from_afar_sets_off_pillar_or_not() {
    let fight = fight("shot-from-afar");
    assert!(
        ["m1 disengaged a leash", "m2 disengaged b leash"].iter().all(|alert| fight.ticks_of(alert)[0] > 120),
        "{:?}",
        fight.alerts
    );
}

#[test]
fn a_pack_comes_to_rest_apart_and_within_reach() {
    let fight = fight("stacking");
    let apart = |a: &str, b: &str| {
        (fight.places[a].0[0] - fight.places[b].0[0]).hypot(fight.places[a].0[1] - fight.places[b].0[1])
    };
    let wolves = ["w0", "w1", "w2", "w3", "w4"];
    for (index, wolf) in wolves.iter().enumerate() {
        assert!(apart(wolf, "a") <= 1.0 && fight.places[*wolf].1 < 250, "{:?}", fight.places);
        assert!(wolves[..index].iter().all(|other| apart(wolf, other) >= 0.8), "{:?}", fight.places);
    }
}

#[test]
fn a_target_that_walls_itself_in_is_left_for_another() {
    let fight = fight("target-walls-itself-in");
    assert_eq!(
        [fight.ticks_of("troll disengaged mage leash"), fight.ticks_of("troll engaged knight")],
        [[5], [5]]
    );
    assert_eq!(
        [fight.count("troll home"), fight.count("troll lost"), fight.count("troll reached knight")],
        [0, 0, 1]
    );
}

#[test]
fn check_warns_of_a_chaser_that_never_lets_go_and_of_a_scattered_pack() {
    let desk = Desk::new();
    desk.file("w.toml", std::fs::read(in_package("tests/fights/far-ally.toml")).unwrap());
    desk.run("check w.toml").fails(0, &["`near` is 60.0 from `far` of its pack"]);
    let egg = format!("{FIELD}[[monster]]\nname = \"egg\"\nat = [1, 1]\nchase = true\nspeed = 0\n");
    desk.file("w.toml", &egg).run("check w.toml").fails(0, &["`egg` cannot move and never forgets"]);
    assert!(desk.file("w.toml", egg + "memory = 3").run("check w.toml").ok().out.contains("0 warnings"));
}
