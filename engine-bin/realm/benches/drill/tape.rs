//! All that a realm publishes, and all that it logs, as a subscriber hears it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Result;
use ninegrid_cli::input::Name;
use ninegrid_realm::broker::Broker;
use ninegrid_realm::parts::{Joiner, Part};
use ninegrid_realm::reader::Reader;
use ninegrid_realm::shard::Cursor;
use serde_json::Value;

use crate::rig::{POLL, STRAY};

#[derive(Default)]
pub struct Track {
    /// Whole payloads, each with when it was heard.
    pub entries: Vec<(Instant, Part)>,
    pub sequence: u64,
    pub messages: usize,
    /// Bytes heard, whole or not.
    pub bytes: usize,
    pub fault: Option<String>,
    joiner: Joiner,
}

/// By topic and map.
pub type Tape = Arc<Mutex<BTreeMap<(&'static str, Name), Track>>>;

/// Listens for as long as the program runs, and takes up where it was after the broker has been away.
pub fn record(broker: &Broker, tape: &Tape, topic: &'static str, map: &Name) {
    let (broker, tape, key) = (broker.clone(), tape.clone(), (topic, map.clone()));
    tape.lock().unwrap().insert(key.clone(), Track::default());
    tokio::spawn(async move {
        loop {
            _ = listen(&broker, &tape, &key).await;
            tokio::time::sleep(10 * POLL).await;
        }
    });
}

async fn listen(broker: &Broker, tape: &Tape, key: &(&'static str, Name)) -> Result<()> {
    let after = tape.lock().unwrap()[key].sequence;
    let mut reader = Reader::new(broker, key.0, &key.1, Cursor { sequence: after, time: 0 });
    loop {
        for part in tokio::time::timeout(100 * POLL, reader.read(256 << 10, u64::MAX)).await?? {
            let mut tape = tape.lock().unwrap();
            let track = tape.entry(key.clone()).or_default();
            track.sequence = part.sequence;
            if part.payload == STRAY {
                continue;
            }
            track.messages += 1;
            track.bytes += part.payload.len();
            match track.joiner.take(part) {
                Ok(whole) => track.entries.extend(whole.map(|whole| (Instant::now(), whole))),
                Err(error) => track.fault = Some(error.to_string()),
            }
        }
        tokio::time::sleep(3 * POLL).await;
    }
}

pub fn lines(payload: &[u8]) -> impl Iterator<Item = Value> {
    serde_json::Deserializer::from_slice(payload).into_iter().map(|line| line.expect("events are JSON"))
}

/// Only those that have this text, for speed.
pub fn lines_with<'a>(payload: &'a [u8], text: &'a str) -> impl Iterator<Item = Value> + 'a {
    let all = str::from_utf8(payload).expect("events are UTF-8").lines();
    all.filter(move |line| line.contains(text)).flat_map(|line| lines(line.as_bytes()))
}
