//! Owning one map: claim its log, catch up with it, then tick until another node claims it.
//!
//! A tick is logged before it is run. Then its travellers, its replies and its events are sent, in that
//! order, and only then may a checkpoint follow. So whatever a dead owner left unsent is in a tick that
//! the next one replays. After any error the map is dropped, to be restored like a dead node's.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::HeaderMap;
use ninegrid_cli::input::Name;
use ninegrid_cli::text::quoted;
use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::{Instant, MissedTickBehavior, timeout};

use crate::atlas::Atlas;
use crate::broker::{Broker, Fenced, PATIENCE, Pen, described};
use crate::parts::{Joiner, Part, split};
use crate::province::{Cursors, Input, Province, log_entry};
use crate::reader::Reader;

/// Of commands, and again of arrivals. The rest waits for the next tick.
const BYTES_A_TICK: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Running,
    /// The node has given up its lease, and waits for others to take its maps.
    Leaving,
    /// Nobody will.
    Ending,
}

#[derive(Clone)]
pub struct Office {
    pub broker: Broker,
    pub atlas: Arc<Atlas>,
    pub node: String,
    pub checkpoint_every: u64,
    pub stage: watch::Receiver<Stage>,
}

struct Owner {
    office: Office,
    province: Province,
    log: Pen,
    events: Pen,
    /// The tick and the offset in it from which events have not been published.
    unpublished: (u64, usize),
    /// The sequence at which the latest checkpoint starts.
    checkpoint: u64,
}

fn headers<const N: usize>(all: [(&'static str, &dyn ToString); N]) -> HeaderMap {
    let mut headers = HeaderMap::new();
    all.into_iter().for_each(|(name, value)| headers.insert(name, value.to_string()));
    headers
}

pub async fn own(office: Office, map: Name) -> Result<()> {
    let mut owner = Owner::take_over(office, &map).await?;
    log::info!("map {}: owned from tick {}", quoted(&map), owner.province.session.next_tick);
    owner.run().await
}

/// Fences the owner, who may be alive and win the race a few times.
async fn claim(Office { broker, node, .. }: &Office, map: &str) -> Result<Pen> {
    let headers = headers([("Entry", &"claim"), ("Node", node)]);
    for _ in 0..20 {
        let mut log =
            Pen { topic: "log", last: broker.last("log", map).await?.map_or(0, |(last, _)| last.sequence) };
        match log.append(broker, map, &headers, &[], 0).await {
            Err(error) if error.is::<Fenced>() => {}
            claimed => return claimed.map(|_| log),
        }
    }
    Err(Fenced.into())
}

/// The latest whole checkpoint before the claim, and the whole ticks after it.
async fn read_log(broker: &Broker, map: &str, claim: u64) -> Result<(Option<Part>, Vec<Part>)> {
    let (mut reader, mut joiner) = (Reader::new(broker, "log", map, 0).await?, Joiner::default());
    let (mut checkpoint, mut ticks, mut heard) = (None, Vec::new(), Instant::now());
    loop {
        ensure!(heard.elapsed() < PATIENCE, "the log ends before this node's claim");
        for part in reader.read(BYTES_A_TICK).await? {
            heard = Instant::now();
            if part.sequence >= claim {
                return if part.sequence == claim { Ok((checkpoint, ticks)) } else { Err(Fenced.into()) };
            }
            let Some(entry) = joiner.take(part)? else { continue };
            match entry.text("Entry") {
                Some("checkpoint") => (checkpoint, ticks) = (Some(entry), Vec::new()),
                Some("tick") => ticks.push(entry),
                _ => {}
            }
        }
    }
}

impl Owner {
    async fn take_over(office: Office, map: &Name) -> Result<Self> {
        let (log, broker) = (claim(&office, map).await?, &office.broker);
        let (checkpoint, ticks) = read_log(broker, map, log.last).await?;
        let province = block_in_place(|| match &checkpoint {
            Some(checkpoint) => {
                Province::restore(&office.atlas, map, &checkpoint.payload).context("its checkpoint")
            }
            None => Province::begin(&office.atlas, map),
        })?;
        let (mut events, mut unpublished) = (Pen { topic: "events", last: 0 }, (0, 0));
        if let Some((last, _)) = broker.last("events", map).await? {
            let (tick, end) = (last.number("Tick")?, last.number("Offset")? + last.payload.len() as u64);
            unpublished = if end < last.number("Length")? { (tick, end as usize) } else { (tick + 1, 0) };
            events.last = last.sequence;
        }
        let checkpoint = checkpoint.map_or(0, |checkpoint| checkpoint.sequence);
        let mut owner = Self { office, province, log, events, unpublished, checkpoint };
        for entry in ticks {
            let (logged, due) = (entry.number("Tick")?, owner.province.session.next_tick);
            ensure!(logged == due, "its log has tick {logged} where tick {due} belongs");
            owner.play(&entry.payload).await?;
        }
        Ok(owner)
    }

    async fn run(&mut self) -> Result<()> {
        let (broker, map, cursors) =
            (self.office.broker.clone(), self.province.name.clone(), self.province.cursors);
        let mut commands = Reader::new(&broker, "commands", &map, cursors.commands).await?;
        let mut arrivals = Reader::new(&broker, "arrivals", &map, cursors.arrivals).await?;
        let mut clock =
            tokio::time::interval(Duration::from_secs_f64((1.0 / self.office.atlas.tick_rate).min(1e9)));
        clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // The maps take turns at their checkpoints.
        let turn = u64::from(crc32fast::hash(map.as_bytes()));
        loop {
            let stage = *self.office.stage.borrow_and_update();
            if stage != Stage::Running {
                self.write_checkpoint().await?;
            }
            if stage == Stage::Ending {
                return Ok(());
            }
            loop {
                tokio::select! {
                    biased;
                    changed = self.office.stage.changed() => break changed?,
                    _ = clock.tick() => {}
                }
                // Commands first: a traveller was stored before any command that follows it here.
                let (batches, pieces) =
                    (commands.read(BYTES_A_TICK).await?, arrivals.read(BYTES_A_TICK).await?);
                self.tick(batches, pieces).await?;
                if (self.province.session.next_tick + turn).is_multiple_of(self.office.checkpoint_every) {
                    let start = self.write_checkpoint().await?;
                    self.trim(start);
                }
            }
        }
    }

    async fn append(&mut self, entry: &str, tick: u64, read: u64, payload: &[u8]) -> Result<u64> {
        let headers =
            headers([("Entry", &entry), ("Node", &self.office.node), ("Tick", &tick), ("Read", &read)]);
        self.log.append(&self.office.broker, &self.province.name, &headers, payload, 0).await
    }

    async fn tick(&mut self, batches: Vec<Part>, pieces: Vec<Part>) -> Result<()> {
        let read = batches.last().map_or(self.province.cursors.commands, |batch| batch.sequence);
        let pieces = pieces
            .into_iter()
            .map(|Part { sequence, payload, .. }| Input::Arrival { sequence, piece: payload });
        let batches = batches.into_iter().map(|part| Input::Batch {
            sequence: part.sequence,
            sender: part.text("Sender").map(String::from),
            lines: part.payload,
        });
        let entry = log_entry(&Vec::from_iter(pieces.chain(batches)));
        self.append("tick", self.province.session.next_tick, read, &entry).await?;
        self.play(&entry).await
    }

    /// Runs a tick that is in the log, and sends whatever of it may not have been sent.
    async fn play(&mut self, entry: &[u8]) -> Result<()> {
        let tick = self.province.session.next_tick;
        let outcome = block_in_place(|| self.province.tick(entry)).with_context(|| format!("tick {tick}"))?;
        let (broker, map) = (&self.office.broker, &self.province.name);
        if tick < self.unpublished.0 {
            return Ok(());
        }
        for (to, piece) in outcome.pieces {
            broker.store("arrivals", &to, HeaderMap::new(), piece).await?;
        }
        let of_reply = headers([("Tick", &tick), ("Map", &Broker::token(map))]);
        for (sender, reply) in &outcome.replies {
            for (headers, part) in split(&of_reply, reply, 0, broker.client.max_payload()) {
                let sent = broker.client.publish_with_headers(
                    broker.subject("replies", sender),
                    headers,
                    part.into(),
                );
                timeout(PATIENCE, sent).await.context("the broker is away")??;
            }
        }
        let (headers, offset) =
            (headers([("Tick", &tick)]), if tick == self.unpublished.0 { self.unpublished.1 } else { 0 });
        self.events.append(broker, map, &headers, &outcome.events, offset).await.map(drop)
    }

    /// Returns the sequence at which it starts.
    async fn write_checkpoint(&mut self) -> Result<u64> {
        let bytes = block_in_place(|| self.province.checkpoint())?;
        self.append("checkpoint", self.province.session.next_tick - 1, self.province.cursors.commands, &bytes)
            .await
    }

    /// The checkpoint before this one stays, so that one who follows the log has time to read it.
    fn trim(&mut self, checkpoint: u64) {
        let (before, Cursors { commands, arrivals }) =
            (std::mem::replace(&mut self.checkpoint, checkpoint), self.province.cursors);
        let (broker, map) = (self.office.broker.clone(), self.province.name.clone());
        tokio::spawn(async move {
            for (topic, below) in [("log", before), ("commands", commands), ("arrivals", arrivals)] {
                if let Err(error) = broker.trim(topic, &map, below).await {
                    log::warn!("map {}: cannot trim its {topic}: {}", quoted(&map), described(&error));
                }
            }
        });
    }
}
