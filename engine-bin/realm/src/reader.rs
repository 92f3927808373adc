//! One subject's messages, in order and with none left out.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::broker::Broker;
use crate::parts::{HEADER_BYTES, Part};
use crate::shard::Cursor;

/// A backlog of small messages is read in so many ranges at once, since each message takes a round trip.
const LANES: u64 = 8;
const MESSAGES_A_LANE: u64 = 8;
const SMALL: usize = 32 << 10;

pub struct Reader {
    broker: Broker,
    topic: &'static str,
    name: String,
    /// The latest message that was read.
    pub cursor: Cursor,
    /// In a stream that has fallen back, those up to this time were read before it did.
    read_until: u64,
}

fn size(part: &Part) -> usize {
    part.payload.len() + HEADER_BYTES / 4
}

impl Reader {
    /// A cursor with no sequence goes on by its time.
    pub fn new(broker: &Broker, topic: &'static str, name: &str, cursor: Cursor) -> Self {
        let read_until = if cursor.sequence == 0 { cursor.time } else { 0 };
        Self { broker: broker.clone(), topic, name: name.into(), cursor, read_until }
    }

    /// Whether the stream no longer has the cursor's message, which no trim removes. Its sequences are then being
    /// used again, and may already have passed the cursor.
    pub async fn has_fallen_back(&self) -> Result<bool> {
        let Cursor { sequence, time } = self.cursor;
        // A leader that has just been replaced may not know it yet.
        for pause in [0, 1].into_iter().filter(|_| sequence > 0) {
            tokio::time::sleep(Duration::from_secs(pause)).await;
            let kept = self.broker.next(self.topic, &self.name, sequence - 1).await?;
            if kept.is_some_and(|kept| kept.sequence == sequence && (time == 0 || kept.time == time)) {
                return Ok(false);
            }
        }
        Ok(sequence > 0)
    }

    /// Those that are stored, until they pass so many bytes or reach the sequence `until`.
    pub async fn read(&mut self, most: usize, until: u64) -> Result<Vec<Part>> {
        let (mut parts, mut bytes) = (Vec::<Part>::new(), 0);
        while bytes < most && self.cursor.sequence < until {
            let (lanes, span) = match &parts[..] {
                [first, _, _, .., last] if bytes / parts.len() < SMALL => {
                    (LANES, (last.sequence - first.sequence) * MESSAGES_A_LANE / (parts.len() as u64 - 1))
                }
                _ => (1, 0),
            };
            let starts = Vec::from_iter((0..lanes).map(|lane| self.cursor.sequence + lane * span));
            let scans =
                starts.iter().map(|&after| self.scan(after, after + span, (most - bytes) / lanes as usize));
            for ((found, is_all), after) in try_join_all(scans).await?.into_iter().zip(starts) {
                if after > self.cursor.sequence {
                    break;
                }
                for part in found {
                    if part.sequence <= self.cursor.sequence {
                        continue;
                    }
                    self.cursor.sequence = part.sequence;
                    if part.time > self.read_until {
                        (self.cursor.time, self.read_until, bytes) = (part.time, 0, bytes + size(&part));
                        parts.push(part);
                    }
                }
                if is_all {
                    return Ok(parts);
                }
            }
        }
        Ok(parts)
    }

    /// At least one message if there is any, and whether the subject ended.
    async fn scan(&self, mut after: u64, until: u64, most: usize) -> Result<(Vec<Part>, bool)> {
        let (mut parts, mut bytes) = (Vec::new(), 0);
        while let Some(part) = self.broker.next(self.topic, &self.name, after).await? {
            (after, bytes) = (part.sequence, bytes + size(&part));
            parts.push(part);
            if after >= until || bytes >= most {
                return Ok((parts, false));
            }
        }
        Ok((parts, true))
    }
}
