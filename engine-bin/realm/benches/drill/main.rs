//! Harms a realm in every way that it promises to survive, and checks what it published. Run by `../../drill`.

mod capacity;
mod gateway;
mod rig;
mod tape;
mod verdict;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use ninegrid_cli::input::{Name, Problems};
use ninegrid_realm::atlas::{Atlas, Output};
use ninegrid_realm::broker::Broker;
use ninegrid_realm::reader::Reader;
use ninegrid_realm::status::Status;
use tokio::time::{sleep, timeout};

use gateway::{SENDER, SIDE};
use rig::{POLL, Rig};
use tape::{Tape, lines};

/// Names that a subject cannot hold as they are.
const MAPS: [&str; 6] = ["town", "town.inn", "dark wood", "*", ">", "höhle"];
const FLAGS: &str = "--moves --checkpoint-every 100";
const DEADLINE: Duration = Duration::from_secs(30);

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

fn load(scenario: &Path) -> Result<Atlas> {
    let mut problems = Problems::default();
    let atlas = Atlas::load(scenario, Output { moves: true, no_queries: false }, &mut problems);
    ensure!(problems.errors == 0, String::from_iter(problems.drain().map(|problem| problem.render(false))));
    Ok(atlas)
}

struct Drill {
    rig: Rig,
    broker: Broker,
    tape: Tape,
    is_fenced: bool,
}

impl Drill {
    fn start_node(&mut self, name: &str) -> Result<()> {
        let scenario = self.rig.path("world.toml");
        self.rig.start_node(name, &scenario, FLAGS, self.is_fenced)
    }

    /// Waits until these nodes share the maps evenly, and each map has had some ticks since.
    async fn settle(&self, nodes: &[&str]) -> Result<()> {
        let (began, mut since) = (Instant::now(), None);
        while began.elapsed() < DEADLINE {
            sleep(20 * POLL).await;
            verdict::check_logs(&self.tape)?;
            let Ok(Status { maps, .. }) = Status::read(&self.broker).await else { continue };
            let share = |node: &&str| {
                let owns = |owner: &String| owner.starts_with(&format!("{node}-"));
                maps.iter()
                    .filter(|map| map.state == "running" && map.owner.as_ref().is_some_and(owns))
                    .count()
            };
            let ticks = Vec::from_iter(maps.iter().map(|map| map.tick));
            if !nodes.iter().all(|node| share(node) == MAPS.len() / nodes.len()) {
                since = None;
            } else if ticks
                .iter()
                .zip(&*since.get_or_insert(ticks.clone()))
                .all(|(now, then)| *now > then + 25)
            {
                return Ok(());
            }
        }
        bail!("the maps did not settle on the nodes {nodes:?}")
    }

    /// Prints the longest that any map was silent.
    fn report(&self, what: &str, since: Instant) {
        let tape = self.tape.lock().unwrap();
        let pairs = MAPS.iter().flat_map(|&map| tape[&("events", map.into())].entries.windows(2));
        let longest = pairs.filter(|pair| pair[1].0 > since).map(|pair| pair[1].0 - pair[0].0).max();
        println!(
            "{what}: no map was silent for more than {:.2} s",
            longest.unwrap_or_default().as_secs_f64()
        );
    }

    /// Sends bad lines, which must be refused to their sender, and times their way back as events.
    async fn probe(&self) -> Result<()> {
        let (broker, mut delays) = (&self.broker, Vec::new());
        let mut replies = broker.client.subscribe(broker.subject("replies", SENDER)).await?;
        let mut events = broker.client.subscribe(broker.subject("events", MAPS[0])).await?;
        for probe in 0..40 {
            sleep(Duration::from_millis(probe * 7 % 50)).await;
            let began = Instant::now();
            gateway::send(broker, MAPS[0], u64::MAX - probe, "\n{oops".into()).await;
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

    async fn harm(&mut self) -> Result<()> {
        let mut since = Instant::now();
        self.rig.signal("b", "STOP")?;
        self.settle(&["a", "c"]).await?;
        self.rig.signal("b", "CONT")?;
        self.settle(&["a", "b", "c"]).await?;
        self.report("a pause past the lease", std::mem::replace(&mut since, Instant::now()));

        self.rig.kill("a")?;
        self.settle(&["b", "c"]).await?;
        self.report("kill -9", std::mem::replace(&mut since, Instant::now()));
        self.start_node("d")?;
        self.settle(&["b", "c", "d"]).await?;
        self.report("a node joins", std::mem::replace(&mut since, Instant::now()));

        self.rig.kill("broker")?;
        self.rig.start_broker()?;
        self.settle(&["b", "c", "d"]).await?;
        self.report("a restart of the broker", std::mem::replace(&mut since, Instant::now()));

        self.stop(&["c"]).await?;
        self.settle(&["b", "d"]).await?;
        self.report("a node stops", since);
        Ok(())
    }

    async fn stop(&mut self, nodes: &[&str]) -> Result<()> {
        nodes.iter().try_for_each(|node| self.rig.signal(node, "TERM"))?;
        let began = Instant::now();
        for node in nodes {
            while !self.rig.has_ended(node)? {
                ensure!(began.elapsed() < DEADLINE, "node {node} does not stop");
                sleep(POLL).await;
            }
        }
        Ok(())
    }

    async fn hear_the_rest(&self) -> Result<()> {
        for (topic, map) in ["log", "events"].into_iter().flat_map(|topic| MAPS.map(|map| (topic, map))) {
            let (last, began) = (
                self.broker.last(topic, map).await?.context("a subject is empty")?.0.sequence,
                Instant::now(),
            );
            while self.tape.lock().unwrap()[&(topic, map.into())].sequence < last {
                ensure!(began.elapsed() < DEADLINE, "the {topic} of {map} cannot be read");
                sleep(POLL).await;
            }
            let first = Reader::new(&self.broker, topic, map, 0)
                .await?
                .read(1)
                .await?
                .into_iter()
                .find_map(|part| part.number("Tick").ok());
            ensure!(topic != "log" || first > Some(1), "the log of {map} was never trimmed");
        }
        Ok(())
    }

    async fn run(&mut self, atlas: &Arc<Atlas>) -> Result<()> {
        ["a", "b", "c"].into_iter().try_for_each(|name| self.start_node(name))?;
        let maps = Vec::from_iter(MAPS.map(Name::from));
        for topic in ["log", "events"] {
            maps.iter().for_each(|map| tape::record(&self.broker, &self.tape, topic, map));
        }
        self.settle(&["a", "b", "c"]).await?;
        let goes_on = Arc::new(AtomicBool::new(true));
        let gateway =
            tokio::spawn(gateway::play(self.broker.clone(), self.tape.clone(), maps, goes_on.clone()));
        self.probe().await?;
        self.harm().await?;
        goes_on.store(false, Ordering::Relaxed);
        timeout(DEADLINE, gateway).await???;
        self.settle(&["b", "d"]).await?;

        let status = self.rig.realm("status").output()?.stdout;
        ensure!(
            String::from_utf8(status)?.matches(" running ").count() == MAPS.len(),
            "status does not show every map"
        );
        let other = self.rig.realm("node").arg(self.rig.path("world.toml")).output()?;
        ensure!(
            String::from_utf8(other.stderr)?.contains("another scenario"),
            "a node with other flags was let in"
        );
        self.stop(&["b", "d"]).await?;
        self.hear_the_rest().await?;
        println!("all well in {}", verdict::judge(atlas, &self.tape)?);
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let is_fenced = match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => true,
        ["--unfenced"] => false,
        ["--capacity", scenario] => {
            return capacity::measure(scenario.as_ref(), &load(scenario.as_ref())?).await;
        }
        _ => bail!("usage: drill [--unfenced | --capacity SCENARIO]"),
    };
    // So low a limit has payloads split.
    let mut rig = Rig::new(40 << 10)?;
    std::fs::write(rig.path("world.toml"), scenario())?;
    let atlas = Arc::new(load(&rig.path("world.toml"))?);
    rig.start_broker()?;
    let mut drill = Drill { broker: rig.connect().await?, rig, tape: Tape::default(), is_fenced };
    drill.run(&atlas).await.inspect_err(|_| eprint!("{}", drill.rig.logs()))
}
