//! One process of a realm: it reports itself to the others, and claims the maps that fall to it.
//!
//! A node never gives a map up. It ticks it until another's claim fences it, so no map waits for an
//! agreement, and nodes that disagree about who is alive can only cost time. They hear one another by a plain
//! subscription, which needs no leader; the stream of the same reports is for `status`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use async_nats::Subscriber;
use futures_util::{FutureExt, StreamExt};
use ninegrid_cli::commands::interrupt;
use ninegrid_cli::input::Name;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::broker::{Broker, in_time};
use crate::owner::{NodeContext, Stage, own};
use crate::setup::RealmSetup;
use crate::sharing::{Load, Owned, Report, share_out};
use crate::streams::Limits;

const POLLS_A_LEASE: u32 = 8;
/// Nodes that start together hear one another within this many.
const POLLS_TO_START: u32 = 3;
const LEASES_TO_LEAVE: u32 = 5;
/// How long a map that was moved for its load stays.
const SETTLING: Duration = Duration::from_secs(60);

struct Task {
    /// It says whether its map is in good hands.
    handle: JoinHandle<bool>,
    load: Arc<Load>,
    settled: Instant,
}

struct Node {
    context: NodeContext,
    tasks: BTreeMap<Name, Task>,
    subscription: Subscriber,
    /// Of the nodes whose lease has not run out, with when each was last heard.
    reports: BTreeMap<String, Report>,
    heard: BTreeMap<String, Instant>,
    /// Every map's, as last reported.
    loads: BTreeMap<Name, f64>,
}

/// Runs until Ctrl-C or SIGTERM.
pub async fn run(
    broker: Broker,
    setup: RealmSetup,
    name: &str,
    limits: Limits,
    checkpoint_every: u64,
) -> Result<()> {
    // Two processes that were given one name must not take each other for themselves.
    let unique = broker.client.new_inbox();
    let me = format!("{name}-{}", &unique[unique.len() - 6..]);
    let ((stage, watched), poll) = (watch::channel(Stage::Running), limits.lease / POLLS_A_LEASE);
    let mut node = Node {
        subscription: broker.client.subscribe(format!("{}.nodes.*", broker.realm)).await?,
        loads: setup.maps.keys().map(|map| (map.clone(), 0.0)).collect(),
        context: NodeContext {
            broker,
            setup: Arc::new(setup),
            node: me.clone(),
            checkpoint_every,
            limits,
            stage: watched,
        },
        tasks: BTreeMap::new(),
        reports: BTreeMap::new(),
        heard: BTreeMap::new(),
    };
    log::info!("this is node {me}");

    let (mut polls_to_wait, mut connections) = (POLLS_TO_START, node.context.broker.connections());
    while !interrupt::requested() {
        let began = Instant::now();
        node.report(node.own_report()).await;
        sleep(poll).await;
        node.listen();
        // One that has been paused or cut off has not heard the others, who may need a lease to come back too.
        let is_in_touch =
            node.heard.get(&me).is_some_and(|heard| heard.elapsed() < 2 * poll) && began.elapsed() < 4 * poll;
        if !is_in_touch
            | (std::mem::replace(&mut connections, node.context.broker.connections()) != connections)
        {
            polls_to_wait = POLLS_A_LEASE;
        }
        polls_to_wait = polls_to_wait.saturating_sub(1);
        if polls_to_wait == 0 {
            node.claim_share();
        }
    }
    node.leave(&stage).await
}

impl Node {
    fn own_report(&self) -> Report {
        let running = self.tasks.iter().filter(|(_, task)| !task.handle.is_finished());
        let owned =
            |task: &Task| Owned { load: task.load.cores(), is_settling: Instant::now() < task.settled };
        Report {
            cores: crate::cores::count(),
            maps: running.map(|(map, task)| (map.clone(), owned(task))).collect(),
        }
    }

    /// One that is lost is made up for by the next.
    async fn report(&self, report: Report) {
        let NodeContext { broker, node, .. } = &self.context;
        let report = serde_json::to_vec(&report).unwrap_or_default();
        _ = in_time(broker.client.publish(broker.subject("nodes", node), report.into())).await;
    }

    fn listen(&mut self) {
        let before = Vec::from_iter(self.reports.keys().cloned());
        while let Some(Some(message)) = self.subscription.next().now_or_never() {
            let Ok(report) = serde_json::from_slice::<Report>(&message.payload) else { continue };
            for (map, owned) in &report.maps {
                self.loads.entry(map.clone()).and_modify(|load| *load = owned.load);
            }
            self.heard.insert(Broker::name_in(&message.subject), Instant::now());
            self.reports.insert(Broker::name_in(&message.subject), report);
        }
        self.heard.retain(|_, heard| heard.elapsed() < self.context.limits.lease);
        self.reports.retain(|node, report| self.heard.contains_key(node) && report.cores > 0);
        if !self.reports.keys().eq(&before) {
            let names = Vec::from_iter(self.reports.keys().map(String::as_str)).join(", ");
            log::info!("the nodes that it hears are [{}]", ninegrid_cli::text::printable(&names));
        }
    }

    fn claim_share(&mut self) {
        self.tasks.retain(|_, task| !task.handle.is_finished());
        for (map, _) in
            share_out(&self.loads, &self.reports).into_iter().filter(|(_, node)| *node == self.context.node)
        {
            let is_moved = self.reports.values().any(|report| report.maps.contains_key(map));
            self.tasks.entry(map.clone()).or_insert_with(|| {
                let load = Arc::new(Load::new(self.loads[map]));
                let settled = Instant::now() + if is_moved { SETTLING } else { Duration::ZERO };
                Task {
                    handle: tokio::spawn(own(self.context.clone(), map.clone(), load.clone())),
                    load,
                    settled,
                }
            });
        }
    }

    async fn leave(mut self, stage: &watch::Sender<Stage>) -> Result<()> {
        self.tasks.retain(|_, task| !task.handle.is_finished());
        log::info!(
            "stopping, with {} to hand over",
            ninegrid_cli::text::counted(self.tasks.len() as u64, "map")
        );
        stage.send_replace(Stage::Leaving);
        self.report(Report::default()).await;
        let (NodeContext { broker, node, limits, .. }, began) = (self.context.clone(), Instant::now());
        let wait = async {
            while !self.tasks.values().all(|task| task.handle.is_finished()) && !self.reports.is_empty() {
                sleep(interrupt::POLL).await;
                self.listen();
            }
        };
        if timeout(limits.lease * LEASES_TO_LEAVE, wait).await.is_err() {
            log::warn!("after {:.1?}, not every map has been taken", began.elapsed());
        }
        stage.send_replace(Stage::Ending);
        let mut are_safe = true;
        for task in self.tasks.into_values() {
            are_safe &= task.handle.await?;
        }
        // Otherwise `status` shows it until its lease runs out.
        _ = in_time(broker.stream("nodes").await?.purge().filter(broker.subject("nodes", &node))).await;
        ensure!(are_safe, "a map was left without a last checkpoint; its next owner will replay its log");
        Ok(())
    }
}
