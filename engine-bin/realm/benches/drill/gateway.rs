//! Players who walk, fight and travel, as a gateway would send them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use async_nats::HeaderMap;
use ninegrid_cli::dice::Dice;
use ninegrid_cli::input::Name;
use ninegrid_realm::broker::Broker;
use serde_json::json;

use crate::tape::{Tape, lines_with};

pub const PLAYERS: usize = 48;
pub const SIDE: f32 = 80.0;
pub const SENDER: &str = "gate.way *";

/// The first has so much attached that its hand-over needs several pieces.
pub fn baggage(player: usize) -> impl Iterator<Item = String> {
    (0..if player == 0 { 900 } else { player % 3 })
        .map(move |index| format!("item {index} of the traveller p{player}"))
}

/// Until the broker has it. The broker drops a repeat by its id.
pub async fn send(broker: &Broker, map: &str, id: u64, batch: String) {
    let mut headers = HeaderMap::new();
    headers.insert("Sender", SENDER);
    headers.insert("Nats-Msg-Id", id.to_string());
    while broker.store("commands", map, headers.clone(), batch.clone().into()).await.is_err() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

pub async fn play(broker: Broker, tape: Tape, maps: Vec<Name>, goes_on: Arc<AtomicBool>) -> Result<()> {
    let (mut dice, mut id, area) = (Dice::new(1), 0, [0.0, 0.0, SIDE, SIDE]);
    // With its latest hand-over; no map while it is on its way.
    let mut places = Vec::from_iter((0..PLAYERS).map(|player| (0, Some(maps[player % maps.len()].clone()))));
    let mut batches = Vec::new();
    for (player, (_, map)) in places.iter().enumerate() {
        let name = format!("p{player}");
        let spawn = json!({ "do": "spawn_player", "name": name, "at": dice.point_in(area), "level": player, "speed": 8 });
        batches.push((map.clone(), format!("{spawn}\n")));
        for item in baggage(player) {
            let spawn = json!({ "do": "spawn_object", "name": item, "at": [0, 0], "hidden": player == 0 });
            batches.push((
                map.clone(),
                format!("{spawn}\n{}\n", json!({ "do": "attach", "name": item, "to": name })),
            ));
        }
    }
    let mut heard = vec![0; maps.len()];
    while goes_on.load(Ordering::Relaxed) {
        let mut by_map: BTreeMap<Name, Vec<String>> = BTreeMap::new();
        batches.drain(..).for_each(|(map, lines)| {
            map.into_iter().for_each(|map| by_map.entry(map).or_default().push(lines.clone()))
        });
        for (map, lines) in &by_map {
            for lines in lines.chunks(100) {
                id += 1;
                send(&broker, map, id, lines.concat()).await;
            }
        }
        tokio::time::sleep(Duration::from_millis(50)).await;

        for (map, heard) in maps.iter().zip(&mut heard) {
            let tape = tape.lock().unwrap();
            let entries = &tape[&("events", map.clone())].entries;
            let news = &entries[std::mem::replace(heard, entries.len())..];
            for left in news.iter().flat_map(|(_, tick)| lines_with(&tick.payload, r#""left","name":"p"#)) {
                let (player, handover) = (
                    left["name"].as_str().unwrap_or_default()[1..].parse::<usize>()?,
                    left["handover"].as_u64(),
                );
                if handover > Some(places[player].0) {
                    places[player] = (handover.unwrap_or_default(), left["to"].as_str().map(Name::from));
                }
            }
        }
        for (player, (_, map)) in places.iter_mut().enumerate() {
            let (name, to, other) =
                (format!("p{player}"), dice.point_in(area), &maps[dice.below(maps.len())]);
            if dice.chance(0.05) && map.as_ref() != Some(other) {
                batches.push((
                    map.take(),
                    format!("{}\n", json!({ "do": "move", "name": name, "map": other, "to": to })),
                ));
            } else if dice.chance(0.1) {
                batches.push((map.clone(), format!("{}\n", json!({ "do": "walk", "name": name, "to": to }))));
            }
        }
    }
    Ok(())
}
