//! The drill on one broker: bad headers, strays, repeats, long outages, floods, and a store that loses things.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::Subscriber;
use async_nats::jetstream::consumer::pull::OrderedConfig;
use futures_util::StreamExt;
use ninegrid_realm::broker::Broker;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::gateway::send;
use crate::rig::{DEADLINE, GATEWAY, POLL, Rig, STRAY};

const WORLD: &str = "map = [{ name = 'east', size = [50, 50] }, { name = 'west', size = [50, 50] }]";

struct Drill {
    rig: Rig,
    broker: Broker,
    events: Subscriber,
    /// Since the node last started.
    heard: String,
    number: u64,
}

impl Drill {
    async fn start_node(&mut self, flags: &str) -> Result<()> {
        let flags = format!("--lease 500 --stream-size 16 {flags}");
        // All that the last node published is in by the time of this answer.
        self.broker.stream("events").await?.get_info().await.ok();
        while let Some(Some(_)) = futures_util::FutureExt::now_or_never(self.events.next()) {}
        self.heard.clear();
        self.rig.start_node("node", &self.rig.path("world.toml"), flags.trim(), &[])
    }

    async fn hear(&mut self, text: &str) -> Result<()> {
        let listen = async {
            let mut searched = 0;
            while !self.heard[searched..].contains(text) {
                searched = self.heard.len().saturating_sub(text.len());
                self.heard += str::from_utf8(&self.events.next().await.context("the events end")?.payload)?;
            }
            Ok(())
        };
        timeout(DEADLINE, listen).await.with_context(|| format!("no event has {text}"))?
    }

    /// Spawns one in the east, and sends it west.
    async fn send_traveller(&mut self, name: &str) {
        let spawn = json!({ "do": "spawn_object", "name": name, "at": [1, 1] });
        let travel = json!({ "do": "move", "name": name, "map": "west", "to": [1, 1] });
        self.number += 1;
        send(&self.broker, "east", ("gate", self.number), format!("{spawn}\n{travel}")).await;
    }

    async fn travel(&mut self, name: &str) -> Result<()> {
        self.send_traveller(name).await;
        self.hear(&format!(r#""joined","name":"{name}""#)).await
    }

    /// Stops the node and the broker, runs a shell command among the streams' folders, and starts the broker.
    async fn tamper(&mut self, command: &str) -> Result<()> {
        self.rig.stop(&["node".into()]).await?;
        self.rig.kill("broker0")?;
        let streams = self.rig.path("store0/jetstream/$G/streams");
        ensure!(
            Command::new("sh").args(["-c", command]).current_dir(streams).status()?.success(),
            "{command} fails"
        );
        self.rig.start_broker("broker0")?;
        self.broker = self.rig.gateway().await?;
        self.events = self.broker.client.subscribe("ninegrid.events.*").await?;
        Ok(())
    }

    async fn bad_header(&mut self) -> Result<()> {
        // The client would not send it.
        let mut link = std::net::TcpStream::connect(("127.0.0.1", self.rig.ports[0][0]))?;
        let (login, header) = (
            json!({ "user": GATEWAY[0], "pass": GATEWAY[1], "headers": true }),
            b"NATS/1.0\r\nSender: caf\xE9\r\n\r\n",
        );
        let publish = format!("CONNECT {login}\r\nHPUB ninegrid.commands.east {0} {0}\r\n", header.len());
        link.write_all(&[publish.as_bytes(), header, b"\r\nPING\r\n"].concat())?;
        BufReader::new(link)
            .lines()
            .map_while(Result::ok)
            .find(|line| line == "PONG")
            .context("the broker refuses it")?;
        self.hear("the Sender header is not UTF-8").await?;
        self.travel("after the header").await
    }

    /// It can read the events with a consumer, and can neither write nor read anything of the nodes'.
    async fn gateway_is_kept_in(&mut self) -> Result<()> {
        let consumer = self.broker.stream("events").await?.create_consumer(OrderedConfig::default()).await?;
        timeout(DEADLINE, consumer.messages().await?.next()).await?.context("a consumer reads nothing")??;
        let client = self.broker.client.clone();
        let subjects =
            ["log.east", "events.east", "arrivals.east", "nodes.x"].map(|it| format!("ninegrid.{it}"));
        let purge = "$JS.API.STREAM.PURGE.ninegrid_events".to_string();
        for subject in subjects.iter().chain([&purge]) {
            client.publish(subject.clone(), STRAY.into()).await?;
        }
        let secrets = ["ninegrid.log.*", "_INBOX.ninegrid.>"];
        let _subscriptions = [client.subscribe(secrets[0]).await?, client.subscribe(secrets[1]).await?];
        self.travel("after the trespass").await?;
        let log = self.rig.log_of("broker0");
        for subject in subjects.iter().chain([&purge]).map(String::as_str).chain(secrets) {
            let is_refusal = |line: &str| line.contains("Violation") && line.contains(subject);
            ensure!(log.lines().any(is_refusal), "a gateway may use {subject}");
        }
        Ok(())
    }

    /// While the node runs, and then as the last thing on each subject when it starts.
    async fn strays(&mut self) -> Result<()> {
        let operator = self.rig.operator().await?;
        let litter = async |count| {
            for topic in ["log", "events", "arrivals"] {
                for _ in 0..count {
                    operator.store(topic, "east", Default::default(), STRAY).await?;
                }
            }
            anyhow::Ok(())
        };
        litter(1).await?;
        self.travel("after a stray").await?;
        self.rig.stop(&["node".into()]).await?;
        litter(40).await?;
        ensure!(self.rig.realm("status").output()?.status.success(), "status fails");
        self.start_node("").await?;
        self.travel("after many strays").await?;
        ensure!(
            !self.heard.contains("damaged") && !self.heard.contains("after a stray"),
            "the map was harmed"
        );
        let log = self.rig.log_of("node");
        for (strays, topic) in [("1 message", "arrivals"), ("40 messages", "log"), ("40 messages", "events")]
        {
            let is_report =
                |line: &str| line.contains(&format!("skipped {strays} that")) && line.ends_with(topic);
            ensure!(log.lines().any(is_report), "strays in the {topic} are not reported");
        }
        Ok(())
    }

    async fn repeats(&mut self) -> Result<()> {
        self.tamper("true").await?;
        self.start_node("").await?;
        let bad_line = |sender: &str| json!({ "do": "despawn", "name": format!("of {sender}") }).to_string();
        for (sender, map) in [("gate", "east"), ("another", "east"), ("gate", "west")] {
            send(&self.broker, map, (sender, 1), bad_line(&format!("{sender} in the {map}"))).await;
        }
        for text in [r#""kind":"duplicate""#, "of another in the east", "of gate in the west"] {
            self.hear(text).await?;
        }
        ensure!(!self.heard.contains("of gate in the east"), "a batch was applied twice");
        Ok(())
    }

    async fn outage_longer_than_events_are_kept(&mut self) -> Result<()> {
        let flags = "--keep-events 1 --checkpoint-every 100000";
        self.rig.stop(&["node".into()]).await?;
        self.start_node(flags).await?;
        self.travel("before the outage").await?;
        let first = self.broker.last("events", "east").await?.context("there are no events")?.sequence;
        while self.broker.next("events", "east", 0).await?.is_some_and(|oldest| oldest.sequence <= first) {
            self.events.next().await;
        }
        self.rig.kill("node")?;
        sleep(Duration::from_secs(2)).await;
        self.start_node(flags).await?;
        self.travel("after the outage").await?;
        ensure!(
            !self.heard.contains("before the outage") && !self.heard.contains("damaged"),
            "old ticks came again"
        );
        Ok(())
    }

    /// Puts an older copy of a stream in its place, and sends a traveller before the node is back.
    async fn fall_back(&mut self, topic: &str) -> Result<()> {
        self.tamper(&format!("cp -r ninegrid_{topic} ../../../older")).await?;
        self.start_node("").await?;
        for count in 0..3 {
            self.travel(&format!("{topic} {count}")).await?;
        }
        self.tamper(&format!("rm -r ninegrid_{topic} && mv ../../../older ninegrid_{topic}")).await?;
        self.send_traveller(&format!("after the {topic}")).await;
        self.start_node("").await?;
        if topic == "log" {
            self.resume().await?;
        }
        self.hear(&format!(
            r#""damaged","reason":"the broker has lost its {}"#,
            if topic == "log" { "log" } else { "latest" }
        ))
        .await?;
        self.hear(&format!(r#""joined","name":"after the {topic}""#)).await?;
        ensure!(topic == "log" || !self.heard.contains(r#""refused""#), "a batch was read again");
        Ok(())
    }

    async fn resume(&mut self) -> Result<()> {
        let stand_still = async {
            while String::from_utf8(self.rig.realm("status").output()?.stdout)?.matches(" damaged ").count()
                < 2
            {
                sleep(10 * POLL).await;
            }
            anyhow::Ok(())
        };
        timeout(DEADLINE, stand_still).await.context("a map with a damaged log goes on")??;
        for map in ["east", "west"] {
            ensure!(self.rig.realm("resume").arg(map).status()?.success(), "{map} cannot be resumed");
        }
        Ok(())
    }

    async fn missing_log(&mut self) -> Result<()> {
        self.tamper("rm -r ninegrid_log").await?;
        self.start_node("").await?;
        self.resume().await?;
        self.hear("the broker has lost its log from tick 1 on").await?;
        self.travel("after the wipe").await
    }

    /// One tick of the east has more events than the stream holds.
    async fn flood(&mut self) -> Result<()> {
        let oldest =
            async |broker: &Broker| broker.next("events", "west", 0).await.map(|it| it.map(|it| it.sequence));
        let before = oldest(&self.broker).await?;
        let crowd = json!({ "do": "spawn_player", "name": "fan", "count": 600, "area": [40, 40, 41, 41] });
        send(&self.broker, "east", ("crowd", 1), crowd.to_string()).await;
        self.travel("in the flood").await?;
        self.travel("after the flood").await?;
        ensure!(
            self.heard.len() > 32 << 20 && oldest(&self.broker).await? == before,
            "the west has lost its events"
        );
        Ok(())
    }

    async fn run(&mut self) -> Result<()> {
        self.start_node("").await?;
        self.hear(r#""event":"tick""#).await?;
        self.bad_header().await.context("a header that is not UTF-8")?;
        self.gateway_is_kept_in().await.context("a gateway that strays")?;
        self.strays().await.context("what no node wrote")?;
        self.repeats().await.context("a batch that is sent again")?;
        self.outage_longer_than_events_are_kept().await.context("a long outage")?;
        for topic in ["commands", "arrivals", "events", "log"] {
            self.fall_back(topic).await.with_context(|| format!("an older copy of the {topic}"))?;
        }
        self.missing_log().await.context("a missing log")?;
        self.flood().await.context("a flood")?;
        ensure!(!self.rig.log_of("node").contains("sync"), "a broker that syncs is warned of");
        println!("all well through the accidents of one broker");
        Ok(())
    }
}

pub async fn drill() -> Result<()> {
    let rig = Rig::single()?;
    std::fs::write(rig.path("world.toml"), WORLD)?;
    let broker = rig.gateway().await?;
    let events = broker.client.subscribe("ninegrid.events.*").await?;
    let mut drill = Drill { rig, broker, events, heard: String::new(), number: 0 };
    drill.run().await.inspect_err(|_| eprint!("{}", drill.rig.logs()))
}
