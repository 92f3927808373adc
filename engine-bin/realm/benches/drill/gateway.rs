//! Players who walk, fight and travel, as a gateway would send them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use ninegrid_cli::dice::Dice;
use ninegrid_cli::input::Name;
use ninegrid_realm::broker::Broker;
use ninegrid_realm::parts::headers;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::tape::{Tape, lines_with};

pub const PLAYERS: usize = 180;
pub const SIDE: f32 = 120.0;
pub const SENDER: &str = "gate.way *";
/// Each of the first so many players is forced never to see the one so many further on.
pub const SHY: usize = 30;

#[derive(Default)]
pub struct Progress {
    pub is_over: AtomicBool,
    pub journeys: AtomicU64,
}

/// The first has so much attached that its hand-over needs several pieces.
pub fn baggage(player: usize) -> impl Iterator<Item = String> {
    (0..if player == 0 { 900 } else { player % 3 / 2 })
        .map(move |index| format!("item {index} of the traveller p{player}"))
}

/// Until the broker has it. The map refuses a repeat by its number.
pub async fn send(broker: &Broker, map: &str, (sender, number): (&str, u64), batch: String) {
    let store =
        || broker.store("commands", map, headers([("Sender", &sender), ("Number", &number)]), batch.clone());
    while !matches!(timeout(Duration::from_secs(1), store()).await, Ok(Ok(_))) {
        sleep(Duration::from_millis(100)).await;
    }
}

/// Sends in batches that fit, and numbers them from `next` on.
pub async fn send_all(broker: &Broker, map: &str, (sender, next): (&str, &mut u64), lines: &[Value]) {
    for lines in lines.chunks(300) {
        send(broker, map, (sender, *next), lines.iter().map(|line| format!("{line}\n")).collect()).await;
        *next += 1;
    }
}

/// The `left` events of a map that have this text, since the tick that was last heard.
pub fn departures(tape: &Tape, map: &Name, heard: &mut usize, text: &str) -> Vec<Value> {
    let tape = tape.lock().unwrap();
    let entries = &tape[&("events", map.clone())].entries;
    let news = &entries[std::mem::replace(heard, entries.len())..];
    news.iter().flat_map(|(_, tick)| lines_with(&tick.payload, text)).collect()
}

pub async fn play(broker: Broker, tape: Tape, maps: Vec<Name>, progress: Arc<Progress>) -> Result<()> {
    let (mut dice, area) = (Dice::new(1), [0.0, 0.0, SIDE, SIDE]);
    // None while it is on its way.
    let mut places = Vec::from_iter((0..PLAYERS).map(|player| Some(maps[player % maps.len()].clone())));
    let mut lines = BTreeMap::from_iter(maps.iter().map(|map| (map.clone(), Vec::new())));
    for player in 0..PLAYERS {
        let (name, lines) =
            (format!("p{player}"), lines.entry(maps[player % maps.len()].clone()).or_default());
        lines.push(json!({ "do": "spawn_player", "name": name, "at": dice.point_in(area), "level": player, "speed": 8, "hidden": true }));
        if (SHY..2 * SHY).contains(&player) {
            lines.push(json!({ "do": "force", "observer": format!("p{}", player - SHY), "subject": name, "view": "hide" }));
        }
        lines.push(json!({ "do": "set", "name": name, "hidden": false }));
        for item in baggage(player) {
            lines.push(json!({ "do": "spawn_object", "name": item, "at": [0, 0], "hidden": player == 0 }));
            lines.push(json!({ "do": "attach", "name": item, "to": name }));
        }
    }
    // Each map's batches count from 1, which no other map's may clash with.
    let (mut heard, mut numbers) = (vec![0; maps.len()], vec![1; maps.len()]);
    while !progress.is_over.load(Ordering::Relaxed) {
        join_all(
            lines
                .iter()
                .zip(&mut numbers)
                .map(|((map, lines), next)| send_all(&broker, map, (SENDER, next), lines)),
        )
        .await;
        lines.values_mut().for_each(Vec::clear);
        sleep(Duration::from_millis(50)).await;

        for left in maps
            .iter()
            .zip(&mut heard)
            .flat_map(|(map, heard)| departures(&tape, map, heard, r#""left","name":"p"#))
        {
            let player: usize = left["name"].as_str().unwrap_or_default()[1..].parse()?;
            places[player] = left["to"].as_str().map(Name::from);
            progress.journeys.fetch_add(1, Ordering::Relaxed);
        }
        for (player, place) in places.iter_mut().enumerate() {
            let Some(lines) = place.as_ref().and_then(|map| lines.get_mut(map)) else { continue };
            let (name, to, other) =
                (format!("p{player}"), dice.point_in(area), &maps[dice.below(maps.len())]);
            if dice.chance(if player == 0 { 0.02 } else { 0.6 }) && place.as_ref() != Some(other) {
                lines.push(json!({ "do": "move", "name": name, "map": other, "to": to }));
                *place = None;
            } else if dice.chance(0.3) {
                lines.push(json!({ "do": "walk", "name": name, "to": to }));
            }
        }
    }
    Ok(())
}
