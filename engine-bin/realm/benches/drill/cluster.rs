//! The drill on three brokers: travellers go on while nodes and brokers are harmed.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use ninegrid_cli::input::Name;
use ninegrid_realm::broker::Broker;
use ninegrid_realm::setup::RealmSetup;
use ninegrid_realm::syncing::doubts;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::gateway::{self, Progress, SIDE, departures, send_all};
use crate::rig::{DEADLINE, POLL, Rig, STRAY};
use crate::tape::{self, Tape, lines};
use crate::verdict;

/// Names that a subject cannot hold as they are.
const MAPS: [&str; 6] = ["town", "town.inn", "dark wood", "*", ">", "höhle"];
const FLAGS: &str = "--moves --checkpoint-every 100";
const BROKERS: [&str; 3] = ["broker0", "broker1", "broker2"];
const GHOSTS: usize = 5000;

#[derive(Clone, Copy, Debug)]
enum Fault {
    NodePausesPastItsLease,
    NodeIsKilled,
    BrokerFreezes,
    NodeStops,
    BrokerIsKilled,
    AllNodesAndABrokerAreKilled,
    AllBrokersAreKilled,
}

pub const FAULTS: usize = 7;
const IN_TURN: [Fault; FAULTS] = {
    use Fault::*;
    [
        NodePausesPastItsLease,
        NodeIsKilled,
        BrokerFreezes,
        NodeStops,
        BrokerIsKilled,
        AllNodesAndABrokerAreKilled,
        AllBrokersAreKilled,
    ]
};

fn scenario() -> String {
    let map = |(index, name)| {
        format!(
            "[[map]]\nname = '{name}'\nsize = [{SIDE}, {SIDE}]\nview = 'radius'\nview_radius = 20\nwalls = [[30, 0, 32, 50]]\n\
             [[monster]]\nname = 'wolf{index}'\nmap = '{name}'\ncount = 12\narea = [0, 0, {SIDE}, {SIDE}]\n\
             chase = true\nwander = 6\nspacing = 1\nhelp_radius = 8\n"
        )
    };
    MAPS.iter().enumerate().map(map).collect()
}

struct Drill {
    rig: Rig,
    broker: Broker,
    /// With only the rights of one.
    gateway: Broker,
    tape: Tape,
    is_fenced: bool,
    /// Those that run, the oldest first.
    nodes: Vec<String>,
    started: usize,
}

impl Drill {
    fn start_node(&mut self) -> Result<()> {
        self.started += 1;
        let (scenario, name) =
            (self.rig.path("world.toml"), self.nodes.push_mut(format!("n{}", self.started)));
        // Small parts have payloads split.
        let switches = ["NINEGRID_SMALL_PARTS", "NINEGRID_UNFENCED"];
        self.rig.start_node(name, &scenario, FLAGS, &switches[..if self.is_fenced { 1 } else { 2 }])
    }

    /// Each map's latest tick and its owner, as heard.
    fn standing(&self) -> [(usize, String); 6] {
        let tape = self.tape.lock().unwrap();
        MAPS.map(|map| {
            let owner = tape[&("log", map.into())]
                .entries
                .last()
                .and_then(|(_, entry)| entry.text("Node")?.split('-').next());
            (tape[&("events", map.into())].entries.len(), owner.unwrap_or_default().into())
        })
    }

    /// Waits until just these nodes have the maps, and each map has had some ticks since.
    async fn settle(&self, nodes: &[String]) -> Result<()> {
        let (began, mut since) = (Instant::now(), None);
        while began.elapsed() < DEADLINE {
            sleep(20 * POLL).await;
            verdict::check_logs(&self.tape)?;
            let now = self.standing();
            if !(now.iter().all(|map| nodes.contains(&map.1))
                && nodes.iter().all(|node| now.iter().any(|map| map.1 == *node)))
            {
                since = None;
            } else if now
                .iter()
                .zip(&*since.get_or_insert(now.clone()))
                .all(|(now, then)| now.0 > then.0 + 30)
            {
                return Ok(());
            }
        }
        bail!("the maps did not settle on the nodes {nodes:?}, but are at {:?}", self.standing())
    }

    /// The longest that any map was silent, by the brokers' clocks.
    fn longest_silence(&self, since: Instant) -> Duration {
        let tape = self.tape.lock().unwrap();
        let pairs = MAPS.iter().flat_map(|&map| tape[&("events", map.into())].entries.windows(2));
        let gaps =
            pairs.filter(|pair| pair[1].0 > since).map(|pair| pair[1].1.time.saturating_sub(pair[0].1.time));
        Duration::from_nanos(gaps.max().unwrap_or_default())
    }

    /// Sends bad lines, which must be refused to their sender, and times their way back as events.
    async fn probe(&self) -> Result<()> {
        let (broker, mut delays) = (&self.gateway, Vec::new());
        let mut replies = broker.client.subscribe(broker.subject("replies", "probe")).await?;
        let mut events = broker.client.subscribe(broker.subject("events", MAPS[0])).await?;
        for probe in 0..40 {
            sleep(Duration::from_millis(probe * 7 % 50)).await;
            let began = Instant::now();
            gateway::send(broker, MAPS[0], ("probe", probe), "\n{oops".into()).await;
            let is_refusal =
                |payload: &[u8]| String::from_utf8_lossy(payload).contains(r#""kind":"malformed""#);
            while !is_refusal(&timeout(DEADLINE, events.next()).await?.context("the events end")?.payload) {}
            delays.push(began.elapsed());
            let reply = timeout(DEADLINE, replies.next()).await?.context("the replies end")?;
            ensure!(
                lines(&reply.payload).all(|it| it["line"] == 2 && it["map"] == MAPS[0]),
                "the refusal is wrong"
            );
        }
        delays.sort();
        println!("from command to event: {:.0?} at the median, {:.0?} at most", delays[20], delays[39]);
        let astray = broker.store("commands", "nowhere", Default::default(), Vec::new()).await;
        ensure!(astray.is_err(), "a batch for no map was taken");
        Ok(())
    }

    /// A crowd travels to a map whose node is paused, and each is despawned there as soon as it has left.
    async fn chase_a_crowd_with_commands(&self) -> Result<()> {
        let standing = self.standing();
        let other =
            standing.iter().position(|map| map.1 != standing[0].1).context("one node has every map")?;
        let (from, to, mut number, mut heard) = (Name::from(MAPS[0]), MAPS[other], 1, 0);
        let ghosts = || (0..GHOSTS).map(|ghost| (format!("ghost{ghost}"), [ghost % 100, ghost / 100]));
        let spawns = ghosts().map(|(name, at)| json!({ "do": "spawn_player", "name": name, "at": at, "hidden": true, "view_radius": 0 }));
        send_all(&self.gateway, &from, ("crowd", &mut number), &Vec::from_iter(spawns)).await;
        self.rig.signal(&standing[other].1, "STOP")?;
        let travel = async {
            let moves = ghosts().map(|(name, at)| json!({ "do": "move", "name": name, "map": to, "to": at }));
            send_all(&self.gateway, &from, ("crowd", &mut number), &Vec::from_iter(moves)).await;
            let mut left = 0;
            while left < GHOSTS {
                let gone = departures(&self.tape, &from, &mut heard, r#""left","name":"ghost"#);
                let despawns =
                    Vec::from_iter(gone.iter().map(|it| json!({ "do": "despawn", "name": it["name"] })));
                send_all(&self.gateway, to, ("crowd", &mut number), &despawns).await;
                left += gone.len();
                sleep(POLL).await;
            }
        };
        let wake = async {
            sleep(Duration::from_millis(1900)).await;
            self.rig.signal(&standing[other].1, "CONT")
        };
        let (travelled, woken) = tokio::join!(timeout(DEADLINE, travel), wake);
        travelled.context("the crowd does not leave").and(woken)?;
        self.settle(&self.nodes).await
    }

    /// The one that leads the logs, which every map needs.
    async fn leader(&self) -> Result<String> {
        let began = Instant::now();
        while began.elapsed() < DEADLINE {
            if let Some(leader) =
                self.broker.stream("log").await?.get_info().await.ok().and_then(|info| info.cluster?.leader)
            {
                return Ok(leader);
            }
            sleep(20 * POLL).await;
        }
        bail!("the logs have no leader")
    }

    async fn harm(&mut self, fault: Fault) -> Result<()> {
        let (oldest, leader) = (self.nodes[0].clone(), self.leader().await?);
        // A stray must neither stop a map, nor let a node that has been replaced go on.
        for topic in ["log", "events"] {
            _ = self.broker.store(topic, MAPS[self.started % MAPS.len()], Default::default(), STRAY).await;
        }
        match fault {
            Fault::NodePausesPastItsLease | Fault::BrokerFreezes => {
                let (victim, awake) =
                    if let Fault::BrokerFreezes = fault { (leader, 0) } else { (oldest, 1) };
                self.rig.signal(&victim, "STOP")?;
                self.settle(&self.nodes[awake..]).await?;
                self.rig.signal(&victim, "CONT")?;
            }
            Fault::NodeIsKilled | Fault::NodeStops => {
                self.nodes.remove(0);
                if let Fault::NodeStops = fault {
                    self.rig.stop(&[oldest]).await?
                } else {
                    self.rig.kill(&oldest)?
                }
                self.settle(&self.nodes).await?;
                self.start_node()?;
            }
            Fault::BrokerIsKilled => {
                self.rig.kill(&leader)?;
                self.settle(&self.nodes).await?;
                let doubts = doubts(&self.rig.monitors(), 3).await;
                ensure!(
                    matches!(&doubts[..], [it] if it.contains("cannot tell")),
                    "of a dead broker: {doubts:?}"
                );
                self.rig.start_broker(&leader)?;
            }
            Fault::AllNodesAndABrokerAreKilled => {
                self.rig.signal(&oldest, "STOP")?;
                sleep(Duration::from_millis(2500)).await;
                self.nodes.drain(..).chain([leader.clone()]).try_for_each(|name| self.rig.kill(&name))?;
                self.rig.start_broker(&leader)?;
                (0..3).try_for_each(|_| self.start_node())?;
            }
            Fault::AllBrokersAreKilled => {
                BROKERS.iter().try_for_each(|name| self.rig.kill(name))?;
                BROKERS.iter().try_for_each(|name| self.rig.start_broker(name))?;
            }
        }
        self.settle(&self.nodes).await
    }

    async fn hear_the_rest(&self) -> Result<()> {
        for (topic, map) in ["log", "events"].into_iter().flat_map(|topic| MAPS.map(|map| (topic, map))) {
            let (last, began) =
                (self.broker.last(topic, map).await?.context("a subject is empty")?.sequence, Instant::now());
            while self.tape.lock().unwrap()[&(topic, map.into())].sequence < last {
                ensure!(began.elapsed() < DEADLINE, "the {topic} of {map} cannot be read");
                sleep(POLL).await;
            }
            let first = self.broker.next(topic, map, 0).await?.and_then(|first| first.number("Tick").ok());
            ensure!(topic != "log" || first > Some(1), "the log of {map} was never trimmed");
        }
        Ok(())
    }

    async fn run(&mut self, setup: &Arc<RealmSetup>, faults: usize, journeys: u64) -> Result<()> {
        (0..3).try_for_each(|_| self.start_node())?;
        let (maps, progress) = (Vec::from_iter(MAPS.map(Name::from)), Arc::new(Progress::default()));
        for map in &maps {
            tape::record(&self.broker, &self.tape, "log", map);
            tape::record(&self.gateway, &self.tape, "events", map);
        }
        self.settle(&self.nodes).await?;
        ensure!(!self.rig.log_of(&self.nodes[0]).contains("sync"), "brokers that sync are warned of");
        let of_one = doubts(&self.rig.monitors()[..1], 1).await;
        ensure!(
            of_one.concat().contains("1 of 3 brokers"),
            "two brokers that were not asked are not warned of"
        );
        self.probe().await?;
        self.chase_a_crowd_with_commands().await?;
        let gateway =
            tokio::spawn(gateway::play(self.gateway.clone(), self.tape.clone(), maps, progress.clone()));
        let mut done = 0;
        while done < faults || progress.journeys.load(Ordering::Relaxed) < journeys {
            let (fault, began) = (IN_TURN[done % FAULTS], Instant::now());
            self.harm(fault).await.with_context(|| format!("{fault:?}"))?;
            let (silence, so_far) = (self.longest_silence(began), progress.journeys.load(Ordering::Relaxed));
            println!("{fault:?}: no map was silent for more than {silence:.2?}; {so_far} journeys so far");
            done += 1;
        }
        progress.is_over.store(true, Ordering::Relaxed);
        timeout(DEADLINE, gateway).await???;
        self.settle(&self.nodes).await?;

        let status = String::from_utf8(self.rig.realm("status").output()?.stdout)?;
        ensure!(
            status.contains(" running ") && status.lines().count() == 2 + MAPS.len(),
            "status does not show every map"
        );
        let other = self.rig.realm("node").arg(self.rig.path("world.toml")).output()?;
        ensure!(
            String::from_utf8(other.stderr)?.contains("another scenario"),
            "a node with other flags was let in"
        );
        self.rig.stop(&self.nodes).await?;
        self.hear_the_rest().await?;
        println!("all well through {done} faults, in {}", verdict::judge(setup, &self.tape)?);
        Ok(())
    }
}

/// Goes on until it has had at least so many faults and journeys.
pub async fn drill(faults: usize, journeys: u64, is_fenced: bool) -> Result<()> {
    let rig = Rig::cluster().await?;
    std::fs::write(rig.path("world.toml"), scenario())?;
    let setup = Arc::new(crate::rig::load(&rig.path("world.toml"))?);
    let (broker, gateway) = (rig.operator().await?, rig.gateway().await?);
    let mut drill =
        Drill { broker, gateway, rig, tape: Tape::default(), is_fenced, nodes: Vec::new(), started: 0 };
    let outcome = drill.run(&setup, faults, journeys).await;
    // A forked log is the cause of whatever else went wrong.
    verdict::check_logs(&drill.tape).and(outcome).inspect_err(|_| eprint!("{}", drill.rig.logs()))
}
