//! Owning one map: claim its log, catch up with it, then tick until another node claims it.
//!
//! A tick is logged before it is run. Then its travellers, its replies and its events are sent, in that
//! order, and only then may a checkpoint follow. So whatever a dead owner left unsent is in a tick that
//! the next one replays. After any error the map is dropped, to be restored like a dead node's.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use ninegrid_cli::input::Name;
use ninegrid_cli::text::quoted;
use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::{Instant, MissedTickBehavior, sleep, sleep_until, timeout};

use crate::broker::{Broker, Fenced, described, in_time};
use crate::history::History;
use crate::inbox::{Inbox, send_pieces, store_barrier};
use crate::map_log::{Contents, Log};
use crate::parts::{headers, split};
use crate::setup::RealmSetup;
use crate::shard::{Cursors, Shard, log_entry};
use crate::sharing::Load;
use crate::streams::{Limits, check_version};

/// How often a map that waits for the broker asks.
const PROBE_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Running,
    /// The node has given up its lease, and waits for others to take its maps.
    Leaving,
    /// Nobody will.
    Ending,
}

/// What the maps of one node share.
#[derive(Clone)]
pub struct NodeContext {
    pub broker: Broker,
    pub setup: Arc<RealmSetup>,
    pub node: String,
    pub checkpoint_every: u64,
    pub limits: Limits,
    pub stage: watch::Receiver<Stage>,
}

struct Owner {
    context: NodeContext,
    shard: Shard,
    log: Log,
    history: History,
    /// The sequence at which the latest checkpoint starts.
    checkpoint: u64,
    load: Arc<Load>,
}

/// Takes the map up again after each error, for as long as nobody else has. Returns whether it is in good hands.
pub async fn own(context: NodeContext, map: Name, load: Arc<Load>) -> bool {
    let NodeContext { broker, node, stage, .. } = &context;
    loop {
        let earliest_retry = Instant::now() + Duration::from_secs(1);
        let Err(error) = Owner::run(context.clone(), &map, load.clone()).await else { return true };
        let level = if error.is::<Fenced>() { log::Level::Info } else { log::Level::Warn };
        log::log!(level, "map {}: {}", quoted(&map), described(&error));
        let mut patience = PROBE_EVERY;
        loop {
            let probe = async {
                try_join_all(
                    ["commands", "arrivals", "events"].map(|topic| broker.next(topic, &map, 1 << 62)),
                )
                .await?;
                broker.last_from_a_node("log", &map).await
            };
            let next_probe = Instant::now() + PROBE_EVERY;
            match timeout(patience, probe).await {
                Ok(Ok(last)) if last.as_ref().and_then(|last| last.text("Node")) != Some(node) => {
                    return true;
                }
                Ok(Ok(_)) if *stage.borrow() != Stage::Ending => break,
                _ if *stage.borrow() == Stage::Ending => return false,
                _ => sleep_until(next_probe).await,
            }
            // It grows slowly, so that a far broker is heard in the end and a new leader soon.
            patience = (patience + PROBE_EVERY / 10).min(crate::broker::PATIENCE);
        }
        sleep_until(earliest_retry).await;
    }
}

impl Owner {
    async fn run(context: NodeContext, map: &Name, load: Arc<Load>) -> Result<()> {
        let (broker, connections) = (context.broker.clone(), context.broker.connections());
        check_version(&broker)?;
        let log = Log::claim(&broker, map, &context.node).await?;
        let contents = log.read().await?;
        let shard = block_in_place(|| match &contents.checkpoint {
            Some(checkpoint) => {
                Shard::restore(&context.setup, map, &checkpoint.payload).context("its checkpoint")
            }
            None => Shard::begin(&context.setup, map),
        })?;
        let history = History::take_over(&broker, map, context.limits, context.setup.maps.len()).await?;
        let checkpoint = contents.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.sequence);
        let mut owner = Self { context, shard, log, history, checkpoint, load };
        let Some(inbox) = owner.catch_up(&contents).await? else { return Ok(()) };
        log::info!("map {}: owned from tick {}", quoted(map), owner.shard.session.next_tick);
        owner.tick_on(inbox, connections).await
    }

    /// Replays the log. Returns nothing if the map is damaged, once the node ends.
    async fn catch_up(
        &mut self,
        Contents { checkpoint, ticks, is_resumed }: &Contents,
    ) -> Result<Option<Inbox>> {
        let (broker, map, first) =
            (self.context.broker.clone(), self.shard.name.clone(), self.shard.session.next_tick);
        let whole = ticks
            .iter()
            .zip(first..)
            .take_while(|(entry, due)| entry.number("Tick").ok() == Some(*due))
            .count();
        let end = first + whole as u64;
        let published = self.history.unpublished.map_or(0, |(tick, offset)| tick + u64::from(offset > 0));
        let barrier =
            broker.last_from_a_node("arrivals", &map).await?.and_then(|last| last.number("Tick").ok());
        let reached = published.max(barrier.unwrap_or(0));
        let mut loss = None;
        if whole < ticks.len() || reached > end {
            let reason =
                format!("the broker has lost its log from tick {end} on, though the map had run past that");
            if !is_resumed {
                return self.stand_still(&reason).await.map(|()| None);
            }
            (loss, self.history.unpublished) =
                (Some(format!("{reason}; it goes on from there")), Some((end, 0)));
        }
        // Only the last tick can be unsent, unless a checkpoint follows it. Any before it were sent, and then lost.
        let unsent = if whole > 0 { end - 1 } else { end };
        let is_behind = self.history.unpublished.get_or_insert((unsent, 0)).0 < unsent;
        for entry in &ticks[..whole] {
            self.play(&entry.payload).await?;
        }
        if loss.is_some() {
            store_barrier(&broker, &map, end).await?;
            self.write_checkpoint().await?;
        }
        let logged = ticks.last().or(checkpoint.as_ref()).map_or(0, |entry| entry.time);
        let mut inbox = Inbox::open(&broker, &map, self.shard.cursors, logged).await?;
        inbox.losses.extend(loss);
        inbox.losses.extend(
            is_behind
                .then(|| "the broker has lost its latest events; some may come twice, or not at all".into()),
        );
        inbox.losses.iter().for_each(|loss| log::error!("map {}: {loss}", quoted(&map)));
        Ok(Some(inbox))
    }

    /// Going on could lose or double travellers, so that is for an operator to decide.
    async fn stand_still(&mut self, reason: &str) -> Result<()> {
        self.log.append("damaged", headers([]), reason.as_bytes()).await?;
        let map = quoted(&self.shard.name);
        log::error!(
            "map {map} stands still: {reason}. Restore the broker's store, or run `ninegrid-realm resume {map}`"
        );
        while *self.context.stage.borrow() != Stage::Ending {
            sleep(PROBE_EVERY).await;
            self.log.check_held().await?;
        }
        Ok(())
    }

    async fn tick_on(&mut self, mut inbox: Inbox, connections: u64) -> Result<()> {
        let mut clock =
            tokio::time::interval(Duration::from_secs_f64((1.0 / self.context.setup.tick_rate).min(1e9)));
        clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // The maps take turns at their checkpoints.
        let turn = u64::from(crc32fast::hash(self.shard.name.as_bytes()));
        loop {
            let stage = *self.context.stage.borrow_and_update();
            if stage != Stage::Running {
                self.write_checkpoint().await?;
            }
            if stage == Stage::Ending {
                return Ok(());
            }
            loop {
                tokio::select! {
                    biased;
                    changed = self.context.stage.changed() => break changed?,
                    _ = clock.tick() => {}
                }
                let tick = self.shard.session.next_tick;
                let entry = log_entry(&inbox.take(tick).await?);
                // Its streams may have fallen back, which only a take-over finds out.
                ensure!(self.context.broker.connections() == connections, "the broker has been away");
                self.append("tick", tick, inbox.cursors, &entry).await?;
                self.play(&entry).await?;
                if (tick + turn).is_multiple_of(self.context.checkpoint_every) {
                    let start = self.write_checkpoint().await?;
                    self.trim(start);
                }
            }
        }
    }

    async fn append(&mut self, sort: &str, tick: u64, cursors: Cursors, payload: &[u8]) -> Result<u64> {
        self.log.append(sort, headers([("Tick", &tick), ("Read", &cursors.commands.sequence)]), payload).await
    }

    /// Runs a tick that is in the log, and sends whatever of it may not have been sent.
    async fn play(&mut self, entry: &[u8]) -> Result<()> {
        let (tick, began) = (self.shard.session.next_tick, Instant::now());
        let outcome = block_in_place(|| self.shard.tick(entry)).with_context(|| format!("tick {tick}"))?;
        let (broker, map) = (&self.context.broker, &self.shard.name);
        if self.history.unpublished.is_some_and(|(first, _)| tick < first) {
            return Ok(());
        }
        self.load.measure(began.elapsed(), self.context.setup.tick_rate);
        try_join_all(outcome.pieces.iter().map(|(to, pieces)| send_pieces(broker, to, pieces))).await?;
        let of_reply = headers([("Tick", &tick), ("Map", &Broker::token(map))]);
        for (sender, reply) in &outcome.replies {
            for (headers, part) in split(&of_reply, reply, 0, broker.max_payload()) {
                in_time(broker.client.publish_with_headers(
                    broker.subject("replies", sender),
                    headers,
                    part.into(),
                ))
                .await?;
            }
        }
        self.history.publish(broker, map, tick, &outcome.events).await
    }

    /// Returns the sequence at which it starts.
    async fn write_checkpoint(&mut self) -> Result<u64> {
        let bytes = block_in_place(|| self.shard.checkpoint())?;
        self.append("checkpoint", self.shard.session.next_tick - 1, self.shard.cursors, &bytes).await
    }

    /// The checkpoint before this one stays, so that one who follows the log has time to read it.
    fn trim(&mut self, checkpoint: u64) {
        let (before, Cursors { commands, arrivals }) =
            (std::mem::replace(&mut self.checkpoint, checkpoint), self.shard.cursors);
        let (broker, map) = (self.context.broker.clone(), self.shard.name.clone());
        tokio::spawn(async move {
            for (topic, below) in
                [("log", before), ("commands", commands.sequence), ("arrivals", arrivals.sequence)]
            {
                if let Err(error) = broker.trim(topic, &map, below).await {
                    log::warn!("map {}: cannot trim its {topic}: {}", quoted(&map), described(&error));
                }
            }
        });
    }
}
