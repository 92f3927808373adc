//! Maps of a realm, with the test as their broker.

use std::collections::BTreeMap;
use std::sync::Arc;

use ninegrid_cli::input::{Name, Problems};
use ninegrid_realm::parts::{HEADER_BYTES, Joiner, Part, split};
use ninegrid_realm::setup::{Output, RealmSetup};
use ninegrid_realm::shard::{Input, Outcome, Shard, log_entry};
use ninegrid_realm::sharing::{Owned, Report, share_out};
use serde_json::Value;

const WORLD: &str = r#"
map = [{ name = "east", size = [50, 50] }, { name = "west", size = [50, 50], origin = [-50, 0] }]
player = [{ name = "ada", map = "east", at = [5, 5], level = 7 }]
object = [{ name = "flag", map = "east", at = [5, 5] }, { name = "well", map = "west", at = [-5, 5] }]
"#;
const GO_WEST: &str = r#"{"do":"move","name":"ada","map":"west","to":[-6,5],"z":2}"#;

fn load(scenario: &str) -> Result<Arc<RealmSetup>, String> {
    load_with(scenario, Output { moves: true, frames: false })
}

fn load_with(scenario: &str, output: Output) -> Result<Arc<RealmSetup>, String> {
    let (file, mut problems) = (tempfile::NamedTempFile::with_suffix(".toml").unwrap(), Problems::default());
    std::fs::write(&file, scenario).unwrap();
    let setup = RealmSetup::load(file.path(), output, &mut problems);
    if problems.errors == 0 { Ok(setup.into()) } else { Err(problems.drain().map(|it| it.message).collect()) }
}

fn maps(scenario: &str) -> [Shard; 2] {
    let setup = load(scenario).unwrap();
    ["east", "west"].map(|name| Shard::begin(&setup, &name.into()).unwrap())
}

fn batch(lines: &str) -> Vec<Input> {
    vec![Input::Batch { sequence: 9, sender: Some("gate".into()), number: None, lines: lines.into() }]
}

fn arrivals(outcome: &Outcome) -> Vec<Input> {
    outcome
        .pieces
        .values()
        .flatten()
        .map(|piece| Input::Arrival { sequence: 1, piece: piece.clone() })
        .collect()
}

fn tick(shard: &mut Shard, inputs: &[Input]) -> Outcome {
    shard.tick(&log_entry(inputs)).unwrap()
}

/// Each line as the values that it has of these keys.
fn words(lines: &[u8], keys: &str) -> Vec<String> {
    let line = |line: Result<Value, _>| {
        let line = line.unwrap();
        Vec::from_iter(
            keys.split(' ').filter_map(|key| line.get(key)).map(|value| value.to_string().replace('"', "")),
        )
        .join(" ")
    };
    serde_json::Deserializer::from_slice(lines).into_iter().map(line).collect()
}

const KEYS: &str = "event name subject handover kind at z";

#[test]
fn a_traveller_arrives_once_with_what_it_carries_however_often_it_is_sent() {
    let [mut east, mut west] = maps(WORLD);
    tick(&mut east, &batch(r#"{"do":"attach","name":"flag","to":"ada","offset_z":1}"#));
    let checkpoint = east.checkpoint().unwrap();
    let left = tick(&mut east, &batch(GO_WEST));
    assert_eq!(words(&left.events, KEYS), ["disappear flag", "left ada 1", "left flag 1", "tick"]);

    let setup = load(WORLD).unwrap();
    assert_eq!(tick(&mut Shard::restore(&setup, &east.name, &checkpoint).unwrap(), &batch(GO_WEST)), left);
    let joined = words(&tick(&mut west, &[arrivals(&left), arrivals(&left)].concat()).events, KEYS);
    assert_eq!(joined[..2], ["joined ada 1", "joined flag 1"]);
    assert_eq!(joined[2..], ["appear well [-5,5] 0", "appear flag [-6,5] 3", "tick"]);

    let mut west = Shard::restore(&setup, &west.name, &west.checkpoint().unwrap()).unwrap();
    let back = r#"{"do":"move","name":"ada","map":"east","to":[1,1]}"#;
    let left_again = tick(&mut west, &[arrivals(&left), batch(back)].concat());
    assert_eq!(words(&left_again.events, KEYS)[2..], ["left ada 2", "left flag 2", "tick"]);
}

#[test]
fn a_gateway_forwards_frames_through_a_take_over_and_a_journey() {
    let setup = load_with(WORLD, Output { moves: false, frames: true }).unwrap();
    let [mut east, mut west] = ["east", "west"].map(|name| Shard::begin(&setup, &name.into()).unwrap());
    let mut client = ninegrid_client::FrameReader::new();
    // Returns the events, and the data of all that the client then knows.
    let mut forward = |outcome: &Outcome| {
        let mut rest = &outcome.events[..];
        let mut events = Vec::new();
        while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
            let line: Value = serde_json::from_slice(rest.split_off(..=end).unwrap()).unwrap();
            if line["event"] == "frames" {
                assert_eq!(line["to"], serde_json::json!(["ada"]));
                let frame = rest.split_off(..line["sizes"][0].as_u64().unwrap() as usize).unwrap();
                client.read(frame, 0.0, |_| {}).unwrap();
                assert_eq!(rest.split_off_first(), Some(&b'\n'));
            }
            events.push(line["event"].as_str().unwrap().to_owned());
        }
        let known = Vec::from_iter(client.entities().map(|it| String::from_utf8_lossy(it.data(0))));
        format!("{} {known:?}", events.join(" "))
    };
    let name = |name| batch(&format!(r#"{{"do":"set_data","name":"{name}","slot":0,"bytes":"{name}"}}"#));
    assert_eq!(forward(&tick(&mut east, &name("ada"))), r#"frames tick ["ada", ""]"#);
    let mut east = Shard::restore(&setup, &east.name, &east.checkpoint().unwrap()).unwrap();
    assert_eq!(forward(&tick(&mut east, &name("flag"))), r#"frames tick ["ada", "flag"]"#);
    let left = tick(&mut east, &batch(GO_WEST));
    assert_eq!(forward(&left), "frames left tick []");
    assert_eq!(forward(&tick(&mut west, &arrivals(&left))), r#"joined frames tick ["", "ada"]"#);
    assert_ne!(setup.fingerprints, load_with(WORLD, Output::default()).unwrap().fingerprints);
}

#[test]
fn a_traveller_whose_name_is_taken_waits() {
    let [mut east, mut west] = maps(WORLD);
    tick(&mut west, &batch(r#"{"do":"spawn_object","name":"ada","at":[-40,40]}"#));
    let left = tick(&mut east, &batch(GO_WEST));
    assert_eq!(words(&tick(&mut west, &arrivals(&left)).events, KEYS), ["held ada name_taken", "tick"]);
    assert_eq!(words(&tick(&mut west, &batch(r#"{"do":"despawn","name":"ada"}"#)).events, KEYS), ["tick"]);
    assert_eq!(words(&tick(&mut west, &[]).events, KEYS)[0], "joined ada 1");
}

#[test]
fn a_piece_that_is_lost_or_damaged_is_reported() {
    let [mut east, mut west] = maps(WORLD);
    tick(&mut east, &batch(GO_WEST));
    let second = tick(&mut east, &batch(&GO_WEST.replace("ada", "flag")));
    let inputs = [vec![Input::Arrival { sequence: 1, piece: vec![1, 255] }], arrivals(&second)].concat();
    assert_eq!(
        words(&tick(&mut west, &inputs).events, KEYS),
        ["damaged", "damaged", "joined flag 1", "tick"]
    );
}

#[test]
fn bad_lines_are_refused_to_their_sender_and_change_nothing() {
    let [mut east, _] = maps(WORLD);
    tick(&mut east, &batch(r#"{"do":"attach","name":"flag","to":"ada"}"#));
    let bad = [("-6", "6"), ("west", "north"), ("ada", "flag"), ("ada", "bo"), ("2}", "1e9}"), ("{", "")];
    let lines = bad.map(|(good, bad)| GO_WEST.replace(good, bad)).join("\n");
    let outcome = tick(
        &mut east,
        &batch(&format!("{lines}\n{{\"do\":\"tick\"}}\n{{\"do\":\"view_of\",\"name\":\"ada\"}}")),
    );
    let kinds = ["off_map", "unknown_map", "not_now", "unknown_entity", "limit", "malformed", "not_enabled"];
    let refusals = Vec::from_iter((1..).zip(kinds).map(|(line, kind)| format!("refused 9 {line} {kind}")));
    assert_eq!(
        words(&outcome.replies["gate"], "event batch line kind"),
        [&refusals[..], &["answer 9 8".into()]].concat()
    );
    assert_eq!(words(&outcome.events, "event batch line kind"), [&refusals[..], &["tick".into()]].concat());
    assert!(outcome.pieces.is_empty());
}

#[test]
fn a_flood_of_bad_lines_costs_bounded_memory_and_is_counted() {
    let [mut east, _] = maps(WORLD);
    let replies = &tick(&mut east, &batch(&"x\n".repeat(300_000))).replies["gate"];
    assert!(replies.len() < 17 << 20);
    let refusals = words(replies, "reason");
    let (last, listed) = refusals.split_last().unwrap();
    assert!(last.starts_with(&format!("{} lines from this one on", 300_000 - listed.len())), "{last}");
}

#[test]
fn a_scenario_s_commands_follow_their_entity() {
    let commands = r#"command = [
        { tick = 1, do = "attach", name = "flag", to = "ada" },
        { tick = 1, do = "move", name = "ada", map = "west", to = [-6, 5] },
        { tick = 2, do = "despawn", name = "flag" },
        { tick = 3, do = "despawn", name = "ada" },
    ]"#;
    let [mut east, mut west] = maps(&format!("{WORLD}{commands}"));
    tick(&mut west, &arrivals(&tick(&mut east, &[])));
    for gone in ["flag despawn", "well despawn"] {
        assert_eq!(words(&tick(&mut west, &[]).events, "subject reason"), [gone, ""]);
    }

    let refusal = |more: &str| load(&format!("{WORLD}{more}")).err().unwrap();
    assert!(
        refusal(r#"command = [{ tick = 1, do = "attach", name = "well", to = "ada" }]"#).contains("one map")
    );
    assert!(refusal(r#"command = [{ tick = 1, do = "remove_map", name = "east" }]"#).contains("no others"));
    assert!(refusal(r#"command = [{ tick = 1, do = "despawn", name = "bo" }]"#).contains("which map"));
}

/// Carries out what is shared out until nothing moves, and counts the moves.
fn settle(loads: &BTreeMap<Name, f64>, nodes: &mut BTreeMap<String, Report>) -> usize {
    let moves =
        Vec::from_iter(share_out(loads, nodes).into_iter().map(|(map, node)| (map.clone(), node.to_owned())));
    for (map, node) in &moves {
        nodes.values_mut().for_each(|report| _ = report.maps.remove(map));
        nodes.get_mut(node).unwrap().maps.insert(map.clone(), Owned { load: loads[map], is_settling: false });
    }
    if moves.is_empty() { 0 } else { moves.len() + settle(loads, nodes) }
}

#[test]
fn maps_are_shared_by_their_load_and_stay_put() {
    let mut loads = BTreeMap::from_iter((0..100).map(|map| (Name::from(format!("map-{map}")), 0.0)));
    let node = |number: u32, cores| (format!("node-{number}"), Report { cores, ..Report::default() });
    let mut nodes = BTreeMap::from_iter((0..4).map(|number| node(number, 4)));
    let counts = |nodes: &BTreeMap<_, Report>| Vec::from_iter(nodes.values().map(|report| report.maps.len()));
    assert_eq!((settle(&loads, &mut nodes), counts(&nodes)), (100, vec![25; 4]));

    let capital = nodes["node-0"].maps.keys().next().unwrap().clone();
    loads.insert(capital.clone(), 3.0);
    assert_eq!((settle(&loads, &mut nodes), counts(&nodes)), (24, vec![1, 33, 33, 33]));
    for wobble in [0.004, 0.0, 0.002] {
        loads.values_mut().step_by(2).for_each(|load| *load = load.floor() + wobble);
        assert_eq!(settle(&loads, &mut nodes), 0);
    }

    nodes.extend([node(4, 12)]);
    let moves = settle(&loads, &mut nodes);
    assert!((40..55).contains(&moves) && moves == counts(&nodes)[4], "{:?}", counts(&nodes));
}

#[test]
fn a_batch_is_applied_once_by_its_sender_s_number() {
    let [east, _] = maps(WORLD);
    let (setup, mut saved) = (load(WORLD).unwrap(), east.checkpoint().unwrap());
    let mut kinds = |sender: Option<&str>, numbers: &[&str]| {
        let batch = |number: &&str| Input::Batch {
            sequence: 1,
            sender: sender.map(String::from),
            number: Some(number.to_string()),
            lines: br#"{"do":"despawn","name":"nobody"}"#.into(),
        };
        let mut east = Shard::restore(&setup, &east.name, &saved).unwrap();
        let events = tick(&mut east, &Vec::from_iter(numbers.iter().map(batch))).events;
        saved = east.checkpoint().unwrap();
        words(&events, "kind").join(" ").replace("unknown_entity", "applied").trim().to_owned()
    };
    assert_eq!(kinds(Some("a"), &["2", "1", "2"]), "applied applied duplicate");
    assert_eq!(kinds(Some("a"), &["1", "3", "x"]), "duplicate applied malformed");
    assert_eq!([kinds(Some("b"), &["1"]), kinds(None, &["9"])], ["applied", "malformed"]);
}

#[test]
fn a_map_that_has_gone_back_in_time_still_gets_its_travellers_through() {
    let [mut east, mut west] = maps(WORLD);
    let at =
        |time, line: &str| [batch(line), vec![Input::Stamp { cursors: Default::default(), time }]].concat();
    let first = arrivals(&tick(&mut east, &at(5, GO_WEST)));
    tick(&mut west, &first);
    let [mut east, _] = maps(WORLD);
    let second = arrivals(&tick(&mut east, &at(9, &GO_WEST.replace("ada", "flag"))));
    let events = tick(&mut west, &[second.clone(), first, second].concat()).events;
    assert_eq!(words(&events, "event name"), ["damaged", "joined flag", "appear", "tick"]);
}

#[test]
fn a_force_holds_again_when_the_two_meet() {
    let [mut east, mut west] = maps(WORLD);
    let hide = r#"{"do":"force","observer":"ada","subject":"flag","view":"hide"}"#;
    let ada = tick(&mut east, &batch(&format!("{hide}\n{GO_WEST}")));
    tick(&mut west, &arrivals(&ada));
    let mut west = Shard::restore(&load(WORLD).unwrap(), &west.name, &west.checkpoint().unwrap()).unwrap();
    let flag = tick(&mut east, &batch(&GO_WEST.replace("ada", "flag")));
    assert_eq!(words(&tick(&mut west, &arrivals(&flag)).events, "event name"), ["joined flag", "tick"]);
}

#[test]
fn a_payload_is_joined_also_when_another_owner_finishes_it() {
    let (headers, payload, mut joiner) = (Default::default(), Vec::from_iter(0..=255), Joiner::default());
    let parts = |offset, most| split(&headers, &payload, offset, HEADER_BYTES + most);
    let parts = parts(7, 99).chain(parts(0, 50).take(2)).chain(parts(0, 100).take(1)).chain(parts(100, 30));
    let text = |all: &async_nats::HeaderMap| {
        all.iter().map(|(name, values)| (name.to_string(), values[0].to_string())).collect()
    };
    let whole = parts.filter_map(|(headers, payload)| {
        joiner.take(Part { headers: text(&headers), payload, ..Part::default() }).unwrap()
    });
    assert_eq!(Vec::from_iter(whole.map(|whole| whole.payload)), std::slice::from_ref(&payload));
}

/// What a released realm left in its broker: a map's checkpoint, and an entry of each map's log.
#[test]
fn released_checkpoints_and_logs_go_on() {
    ["frozen", "frozen/0.2", "frozen/0.3"].into_iter().for_each(go_on_from);
}

fn go_on_from(folder: &str) {
    let frozen =
        |name| std::fs::read(format!("{}/../tests/{folder}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let [east, mut west] = maps(WORLD);
    let mut east = Shard::restore(&load(WORLD).unwrap(), &east.name, &frozen("east.checkpoint")).unwrap();
    let left = east.tick(&frozen("east.entry")).unwrap();
    assert_eq!(words(&left.events, KEYS), ["disappear flag", "left ada 1", "left flag 1", "tick"]);
    assert_eq!(
        words(&west.tick(&frozen("west.entry")).unwrap().events, KEYS)[..2],
        ["joined ada 1", "joined flag 1"]
    );
}
