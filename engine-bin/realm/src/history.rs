//! A map's published events, which it trims itself.
//!
//! Half of the stream is divided equally among the maps. A map may keep more than its share only while the stream
//! is under half full, so none ever needs another's. Its latest message always stays: that is how the next owner
//! knows what has been published, however long it takes to come.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::appender::Appender;
use crate::broker::{Broker, in_time};
use crate::parts::{Part, headers, split};
use crate::streams::Limits;

/// What the broker stores beside a payload, at most.
const OVERHEAD: u64 = 512;

/// Messages up to a sequence.
struct Kept {
    since: Instant,
    sequence: u64,
    bytes: u64,
}

pub struct History {
    appender: Appender,
    /// The tick and the offset in it from which events have not been published, if any ever were.
    pub unpublished: Option<(u64, usize)>,
    limits: Limits,
    share: u64,
    kept: VecDeque<Kept>,
    /// The bytes that the map has ever published, which each message has in its header `Total`.
    total: u64,
    /// When it last trimmed, and the total then.
    trimmed: Option<(Instant, u64)>,
}

impl History {
    pub async fn take_over(broker: &Broker, map: &str, limits: Limits, maps: usize) -> Result<Self> {
        let (appender, share) = (Appender { topic: "events", last: 0 }, limits.event_bytes / 2 / maps as u64);
        let mut history = Self {
            appender,
            unpublished: None,
            limits,
            share,
            kept: VecDeque::new(),
            total: 0,
            trimmed: None,
        };
        let (Some(first), Some(last)) =
            (broker.next("events", map, 0).await?, broker.last_from_a_node("events", map).await?)
        else {
            return Ok(history);
        };
        let (tick, end) = (last.number("Tick")?, last.number("Offset")? + last.payload.len() as u64);
        history.unpublished =
            Some(if end < last.number("Length")? { (tick, end as usize) } else { (tick + 1, 0) });
        let total = |part: &Part| part.number("Total").ok();
        let bytes = total(&first).zip(total(&last)).and_then(|(first, last)| last.checked_sub(first));
        let bytes = bytes.unwrap_or(share) + first.payload.len() as u64;
        history.kept.push_back(Kept { since: Instant::now(), sequence: last.sequence, bytes });
        (history.appender.last, history.total) = (last.sequence, total(&last).unwrap_or(0));
        Ok(history)
    }

    /// Publishes what is left to publish of a tick.
    pub async fn publish(&mut self, broker: &Broker, map: &str, tick: u64, events: &[u8]) -> Result<()> {
        let offset = self.unpublished.filter(|begun| begun.0 == tick).map_or(0, |begun| begun.1);
        let of_tick = headers([("Tick", &tick)]);
        for (mut headers, part) in split(&of_tick, events, offset, broker.max_payload()) {
            self.trim(broker, map).await?;
            let bytes = part.len() as u64 + OVERHEAD;
            self.total += bytes;
            headers.insert("Total", self.total.to_string());
            let sequence = self.appender.append(broker, map, headers, part).await?;
            self.kept.push_back(Kept { since: Instant::now(), sequence, bytes });
        }
        self.unpublished = Some((tick + 1, 0));
        Ok(())
    }

    async fn trim(&mut self, broker: &Broker, map: &str) -> Result<()> {
        let Limits { event_bytes, keep_events, .. } = self.limits;
        let every = (keep_events / 4).min(Duration::from_secs(5));
        if self
            .trimmed
            .is_some_and(|(then, total)| then.elapsed() < every && self.total - total < event_bytes / 32)
        {
            return Ok(());
        }
        self.trimmed = Some((Instant::now(), self.total));
        let (mut bytes, mut below) = (self.kept.iter().map(|kept| kept.bytes).sum::<u64>(), 0);
        let is_crowded = bytes > self.share
            && in_time(broker.stream("events").await?.get_info()).await?.state.bytes > event_bytes / 2;
        while let Some(kept) = self
            .kept
            .pop_front_if(|kept| kept.since.elapsed() > keep_events || is_crowded && bytes > self.share)
        {
            (bytes, below) = (bytes - kept.bytes, kept.sequence + 1);
        }
        broker.trim("events", map, below.min(self.appender.last)).await
    }
}
