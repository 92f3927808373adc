//! What comes to a map from the broker: batches of commands, and travellers.
//!
//! A traveller is stored before its `left` is published, and so before any command that follows it here. So once
//! batches have been read, a barrier is stored among the arrivals, and the batches wait until it has been read too.
//! Finding no more arrivals would not prove as much: a leader that has just been replaced also finds none.

use anyhow::Result;

use crate::broker::{Broker, report_strays};
use crate::parts::{Part, headers, now};
use crate::reader::Reader;
use crate::shard::{Cursor, Cursors, Input, bundle, unbundle};

/// Of commands, and again of arrivals. The rest waits for the next tick.
const BYTES_A_TICK: usize = 4 << 20;

pub struct Inbox {
    broker: Broker,
    map: String,
    commands: Reader,
    arrivals: Reader,
    /// Batches, and the sequence of the barrier that they wait for.
    held: (Vec<Part>, u64),
    /// Of what has been handed out.
    pub cursors: Cursors,
    /// What the next tick is to announce as lost.
    pub losses: Vec<String>,
}

/// Stores pieces of parcels for a map, in order and in as few messages as fit.
pub async fn send_pieces(broker: &Broker, map: &str, pieces: &[Vec<u8>]) -> Result<()> {
    for bundle in bundle(pieces, broker.max_payload() - crate::parts::HEADER_BYTES / 2) {
        broker.store("arrivals", map, headers([("Entry", &"pieces")]), bundle).await?;
    }
    Ok(())
}

/// It names the map's coming tick, which is one more witness of how far its log has been.
pub async fn store_barrier(broker: &Broker, map: &str, tick: u64) -> Result<u64> {
    broker.store("arrivals", map, headers([("Entry", &"barrier"), ("Tick", &tick)]), Vec::new()).await
}

impl Inbox {
    /// `logged` is when the log was last written, for cursors that have no time of their own.
    pub async fn open(broker: &Broker, map: &str, mut cursors: Cursors, logged: u64) -> Result<Self> {
        let mut losses = Vec::new();
        for (topic, cursor) in [("commands", &mut cursors.commands), ("arrivals", &mut cursors.arrivals)] {
            if Reader::new(broker, topic, map, *cursor).has_fallen_back().await? {
                *cursor = Cursor { sequence: 0, time: if cursor.time == 0 { logged } else { cursor.time } };
                losses.push(format!(
                    "the broker has lost its latest {topic}; any that this map had not yet read are gone"
                ));
            }
        }
        Ok(Self {
            commands: Reader::new(broker, "commands", map, cursors.commands),
            arrivals: Reader::new(broker, "arrivals", map, cursors.arrivals),
            broker: broker.clone(),
            map: map.into(),
            held: Default::default(),
            cursors,
            losses,
        })
    }

    /// All that goes into a tick's entry in the log.
    pub async fn take(&mut self, tick: u64) -> Result<Vec<Input>> {
        if self.held.0.is_empty() {
            let batches = self.commands.read(BYTES_A_TICK, u64::MAX).await?;
            let barrier = if batches.is_empty() {
                u64::MAX
            } else {
                store_barrier(&self.broker, &self.map, tick).await?
            };
            anyhow::ensure!(
                barrier > self.arrivals.cursor.sequence,
                "the broker has lost its latest arrivals"
            );
            self.held = (batches, barrier);
        }
        let mut inputs = Vec::from_iter(self.losses.drain(..).map(|reason| Input::Loss { reason }));
        for part in self.arrivals.read(BYTES_A_TICK, self.held.1).await? {
            self.cursors.arrivals = Cursor { sequence: part.sequence, time: part.time };
            let pieces = match part.text("Entry") {
                _ if !part.is_from_a_node("arrivals") => {
                    report_strays("arrivals", &self.map, 1, part.sequence);
                    Vec::new()
                }
                Some("barrier") => Vec::new(),
                Some("pieces") if let Ok(pieces) = unbundle(&part.payload) => pieces,
                _ => vec![part.payload],
            };
            inputs.extend(pieces.into_iter().map(|piece| Input::Arrival { sequence: part.sequence, piece }));
        }
        if self.arrivals.cursor.sequence >= self.held.1 {
            for Part { sequence, time, mut headers, payload } in self.held.0.drain(..) {
                self.cursors.commands = Cursor { sequence, time };
                let [sender, number] = ["Sender", "Number"].map(|name| headers.remove(name));
                inputs.push(Input::Batch { sequence, sender, number, lines: payload });
            }
        }
        inputs.push(Input::Stamp { cursors: self.cursors, time: now() });
        Ok(inputs)
    }
}
