//! One process of a realm: it holds a lease, and claims the maps that fall to it.
//!
//! A node never gives a map up. It ticks it until another's claim fences it, so no map waits for an
//! agreement, and nodes that disagree about who is alive can only cost time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use async_nats::HeaderMap;
use ninegrid_cli::commands::interrupt;
use ninegrid_cli::input::Name;
use ninegrid_cli::text::quoted;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::atlas::Atlas;
use crate::broker::{Broker, Fenced, PATIENCE, described};
use crate::owner::{Office, Stage, own};

const POLLS_A_LEASE: u32 = 8;
/// Nodes that start together, or come back to a broker together, see one another within this many.
const POLLS_TO_SETTLE: u32 = 2;
const LEASES_TO_LEAVE: u32 = 5;

fn affinity(map: &str, node: &str) -> u64 {
    // A CRC alone is linear, and would rank the nodes alike for many maps.
    let mixed =
        u64::from(crc32fast::hash(map.as_bytes())) << 32 | u64::from(crc32fast::hash(node.as_bytes()));
    let product = u128::from(mixed ^ mixed >> 29) * 0x9E37_79B9_7F4A_7C15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Each map goes to the node it likes best among those with room, so that the shares differ by one at
/// most and few maps move when a node comes or goes.
pub fn share_out<'a>(maps: &[&'a Name], nodes: &'a [String]) -> BTreeMap<&'a Name, &'a str> {
    let mut wishes = Vec::from_iter(
        maps.iter().flat_map(|&map| nodes.iter().map(move |node| (affinity(map, node), map, node.as_str()))),
    );
    wishes.sort_unstable();
    let (mut owners, mut shares) = (BTreeMap::new(), BTreeMap::new());
    for room in [0, 1].map(|extra| maps.len() / nodes.len().max(1) + extra) {
        for &(_, map, node) in &wishes {
            let share: &mut usize = shares.entry(node).or_default();
            if *share < room && !owners.contains_key(map) {
                owners.insert(map, node);
                *share += 1;
            }
        }
    }
    owners
}

struct Node {
    office: Office,
    /// Each says whether its map is in good hands.
    tasks: BTreeMap<Name, JoinHandle<bool>>,
}

/// Runs until Ctrl-C or SIGTERM.
pub async fn run(
    broker: Broker,
    atlas: Atlas,
    name: &str,
    lease: Duration,
    checkpoint_every: u64,
) -> Result<()> {
    // Two processes that were given one name must not take each other for themselves.
    let unique = broker.client.new_inbox();
    let node = format!("{name}-{}", &unique[unique.len() - 6..]);
    let (stage, watched) = watch::channel(Stage::Running);
    let office = Office { broker, atlas: Arc::new(atlas), node, checkpoint_every, stage: watched };
    let mut node = Node { office, tasks: BTreeMap::new() };
    log::info!("this is node {}", node.office.node);

    let (mut nodes, mut steady_polls, mut share, mut is_cut_off) = (Vec::new(), 0, Vec::new(), false);
    while !interrupt::requested() {
        match node.renew().await {
            Ok(now) if now == nodes => steady_polls += 1,
            Ok(now) => {
                (share, nodes, steady_polls, is_cut_off) = (node.share(&now), now, 0, false);
                log::info!("the nodes are {}", nodes.join(", "));
            }
            Err(error) => {
                (nodes, steady_polls) = (Vec::new(), 0);
                if !std::mem::replace(&mut is_cut_off, true) {
                    log::warn!("cannot renew the lease: {}", described(&error));
                }
            }
        }
        node.tasks.retain(|_, task| !task.is_finished());
        share.iter().filter(|_| steady_polls >= POLLS_TO_SETTLE).for_each(|map| node.claim(map));
        sleep(lease / POLLS_A_LEASE).await;
    }
    node.leave(&stage, lease).await
}

impl Node {
    async fn renew(&self) -> Result<Vec<String>> {
        let Office { broker, node, .. } = &self.office;
        broker.store("nodes", node, HeaderMap::new(), Vec::new()).await?;
        timeout(PATIENCE, broker.nodes()).await?
    }

    fn share(&self, nodes: &[String]) -> Vec<Name> {
        let owners = share_out(&Vec::from_iter(self.office.atlas.sheets.keys()), nodes);
        owners.into_iter().filter(|(_, node)| *node == self.office.node).map(|(map, _)| map.clone()).collect()
    }

    fn claim(&mut self, map: &Name) {
        self.tasks.entry(map.clone()).or_insert_with(|| {
            let (office, map) = (self.office.clone(), map.clone());
            tokio::spawn(async move {
                let Err(error) = own(office, map.clone()).await else { return true };
                let level = if error.is::<Fenced>() { log::Level::Info } else { log::Level::Warn };
                log::log!(level, "map {}: {}", quoted(&map), described(&error));
                error.is::<Fenced>()
            })
        });
    }

    async fn leave(mut self, stage: &watch::Sender<Stage>, lease: Duration) -> Result<()> {
        self.tasks.retain(|_, task| !task.is_finished());
        log::info!(
            "stopping, with {} to hand over",
            ninegrid_cli::text::counted(self.tasks.len() as u64, "map")
        );
        stage.send_replace(Stage::Leaving);
        let (Office { broker, node, .. }, began) = (&self.office, Instant::now());
        let wait = async {
            broker.stream("nodes").await?.purge().filter(broker.subject("nodes", node)).await?;
            while !self.tasks.values().all(JoinHandle::is_finished) && !broker.nodes().await?.is_empty() {
                sleep(interrupt::POLL).await;
            }
            anyhow::Ok(())
        };
        if !matches!(timeout(lease * LEASES_TO_LEAVE, wait).await, Ok(Ok(()))) {
            log::warn!("after {:.1?}, not every map has been taken", began.elapsed());
        }
        stage.send_replace(Stage::Ending);
        let mut are_safe = true;
        for task in self.tasks.into_values() {
            are_safe &= task.await?;
        }
        ensure!(are_safe, "a map was left without a last checkpoint; its next owner will replay its log");
        Ok(())
    }
}
