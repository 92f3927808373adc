//! Situations in which the chasers of other servers go wrong, from the scenarios in `tests/fights`.

use std::collections::BTreeMap;

use crate::desk::{Desk, finish, in_package};

struct Fight {
    /// Each with its tick.
    alerts: Vec<(u64, String)>,
    /// Where each ended, and in which tick it last moved.
    places: BTreeMap<String, ([f32; 3], u64)>,
}

fn fight(name: &str) -> Fight {
    let desk = Desk::new();
    desk.file("w.toml", std::fs::read(in_package("tests/fights").join(name).with_extension("toml")).unwrap());
    let log = std::fs::read(in_package("tests/fights").join(name).with_extension("commands"));
    desk.file("log.jsonl", log.unwrap_or_default());
    let events = desk
        .run("run w.toml --commands log.jsonl --with-z --verify --events - --positions places.csv")
        .ok()
        .json();
    let alerts =
        events.iter().filter(|event| !event["event"].as_str().unwrap().ends_with("appear")).map(|event| {
            let words = ["observer", "event", "subject", "reason"].map(|key| event[key].as_str());
            (event["tick"].as_u64().unwrap(), Vec::from_iter(words.into_iter().flatten()).join(" "))
        });
    let place = |row: &str| {
        let [tick, name, _, x, y, z] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        (name.into(), ([x, y, z].map(|along| along.parse().unwrap()), tick.parse().unwrap()))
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
        (1, [31.5, 30.5, 0.0], vec![200])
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
        ["m1 disengaged a leash", "m2 disengaged b leash"]
            .iter()
            .all(|alert| fight.ticks_of(alert)[0] == 106),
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
        [fight.ticks_of("troll disengaged mage no_route"), fight.ticks_of("troll engaged knight")],
        [[5], [5]]
    );
    assert_eq!(
        [fight.count("troll home"), fight.count("troll lost"), fight.count("troll reached knight")],
        [0, 0, 1]
    );
}

#[test]
fn check_warns_of_a_scattered_pack() {
    let desk = Desk::new();
    desk.file("w.toml", std::fs::read(in_package("tests/fights/far-ally.toml")).unwrap());
    desk.run("check w.toml").fails(0, &["`near` is 60.0 from `far` of its pack"]);
}

#[test]
fn an_archer_who_fidgets_on_an_island_is_evaded_while_the_boss_fights_the_tank() {
    let fight = fight("archer-and-tank");
    assert_eq!([fight.count("boss reached tank"), fight.count("disengaged")], [1, 0]);
    assert_eq!(fight.ticks_of("boss evades archer no_route"), [100, 200]);
}

#[test]
fn a_guard_turns_to_its_target_and_sees_who_is_behind_her() {
    assert_eq!(fight("from-behind").ticks_of("guard spotted bo"), [11]);
}

#[test]
fn a_shot_that_kills_pulls_the_pack() {
    assert_eq!(fight("one-shot").ticks_of("right engaged ada help"), [11]);
}

#[test]
fn a_rooted_chaser_gives_up_five_seconds_after_its_target_passes_the_leash() {
    assert_eq!(fight("rooted-for-ever").ticks_of("ogre disengaged ada leash"), [138 + 100]);
}

#[test]
fn every_shot_from_a_safe_spot_is_answered() {
    let fight = fight("safe-spot");
    assert_eq!(
        [fight.ticks_of("ogre engaged ada"), fight.ticks_of("ogre evades ada no_route")],
        [vec![10], vec![100, 200, 300]]
    );
}

#[test]
fn a_chaser_climbs_a_slope_and_bites_through_no_floor() {
    let (uphill, floor) = (fight("uphill"), fight("through-the-floor"));
    assert!(uphill.count("wolf reached ada") > 0 && uphill.count("disengaged") == 0);
    assert!((9.5..=10.0).contains(&uphill.places["wolf"].0[2]), "{:?}", uphill.places);
    assert_eq!([floor.count("reached"), floor.count("zombie home")], [0, 1]);
}

#[test]
fn a_wader_is_reached_from_the_shore() {
    let fight = fight("wader");
    assert_eq!(
        [fight.count("wolf reached wader"), fight.count("disengaged"), fight.count("evades")],
        [1, 0, 0]
    );
    assert!(fight.places["wolf"].0[0] <= 55.0);
}

#[test]
fn the_pipe_lists_threat_and_goals_and_hints_at_few_names() {
    let desk = Desk::new();
    desk.file("w.toml", std::fs::read(in_package("tests/fights/from-behind.toml")).unwrap());
    let lines = [
        r#"{"do":"provoke","name":"guard","by":"bo","threat":2.5}"#,
        r#"{"do":"tick"}"#,
        r#"{"do":"threat_of","name":"guard"}"#,
        r#"{"do":"goal_of","name":"guard"}"#,
    ];
    let input = lines.join("\n") + &"\n{\"do\":\"despawn\",\"name\":\"gard\"}".repeat(50);
    let out = finish(&mut desk.ninegrid("pipe w.toml"), input.as_bytes()).out;
    assert!(
        out.contains(r#""threat":[{"name":"bo","threat":2.5}]"#)
            && out.contains(r#""goal":{"at":[45,50],"z":0}"#),
        "{out}"
    );
    assert_eq!([out.matches("unknown_entity").count(), out.matches("did you mean").count()], [50, 3]);
}

#[test]
fn the_pipe_holds_follows_and_tells_of_states_and_legs() {
    let desk = Desk::new();
    desk.file(
        "w.toml",
        "map = [{ name = 'm', size = [99, 99] }]\nplayer = [{ name = 'ada', at = [9, 1] }]\n\
         monster = [{ name = 'mob', at = [1, 1], chase = true, leash = inf }, { name = 'far', at = [90, 90], wander = 3 }]",
    );
    let lines = [
        r#"{"do":"tick"}"#,
        r#"{"do":"flee","name":"mob","from":"ada","seconds":1}"#,
        r#"{"do":"goal_of","name":"mob"}"#,
        r#"{"do":"follow","name":"mob","leader":"ada","offset":[-2,0]}"#,
        r#"{"do":"tick"}"#,
        r#"{"do":"leg_of","name":"mob"}"#,
        r#"{"do":"would_evade","name":"mob","by":"ada"}"#,
        r#"{"do":"hold","name":"mob","seconds":2,"stun":true}"#,
        r#"{"do":"tick"}"#,
        r#"{"do":"legs"}"#,
    ];
    let told = finish(&mut desk.ninegrid("pipe w.toml"), lines.join("\n").as_bytes()).ok().json();
    let answers = Vec::from_iter(told.iter().filter(|line| line["event"] == "answer"));
    assert_eq!(answers[0]["state"], "fleeing");
    assert_eq!((&answers[1]["leg"]["to"][0], &answers[2]["evades"]), (&7.into(), &false.into()));
    assert_eq!(answers[3]["legs"][0]["from"], answers[3]["legs"][0]["to"]);
    desk.run("run w.toml --ticks 5").fails(0, &["1 wanderer never woke"]);
}
