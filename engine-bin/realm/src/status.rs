//! Who owns what, and how far behind each map is.

use anyhow::Result;
use async_nats::jetstream::consumer::{DeliverPolicy, pull};
use ninegrid_cli::text::printable;
use serde::Serialize;

use crate::broker::{Broker, in_time};
use crate::parts::now;

#[derive(Default, Serialize)]
pub struct MapStatus {
    pub map: String,
    /// The node that last wrote to its log.
    pub owner: Option<String>,
    /// `running`, `restoring`, `damaged`, or `unowned` if that node has no lease.
    pub state: &'static str,
    /// The latest whose events are published, and how long ago that was.
    pub tick: u64,
    pub age_ms: Option<u64>,
    /// Batches of commands that are not yet in the log; unknown while it is being restored, or a broker is down.
    pub waiting: Option<u64>,
}

#[derive(Serialize)]
pub struct Status {
    pub nodes: Vec<String>,
    pub maps: Vec<MapStatus>,
}

/// How many batches are above a sequence. Only a consumer is told that, and this one reads nothing.
async fn backlog(broker: &Broker, map: &str, after: u64) -> Result<u64> {
    let config = pull::Config {
        filter_subject: broker.subject("commands", map),
        deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: after + 1 },
        inactive_threshold: std::time::Duration::from_secs(1),
        memory_storage: true,
        num_replicas: 1,
        ..pull::Config::default()
    };
    Ok(in_time(broker.stream("commands").await?.create_consumer(config)).await?.cached_info().num_pending)
}

impl Status {
    pub async fn read(broker: &Broker) -> Result<Self> {
        let (names, nodes, mut maps) = (broker.maps().await?, broker.nodes().await?, Vec::new());
        for map in names {
            let mut status = MapStatus { state: "unowned", ..MapStatus::default() };
            let entry = broker.last_from_a_node("log", &map).await?;
            status.owner = entry.as_ref().and_then(|entry| entry.text("Node")).map(String::from);
            let is_damaged = entry.as_ref().is_some_and(|entry| entry.text("Entry") == Some("damaged"));
            let read = entry.map_or(Some(0), |entry| entry.number("Read").ok());
            if is_damaged {
                status.state = "damaged";
            } else if status.owner.as_ref().is_some_and(|owner| nodes.contains(owner)) {
                status.state = if read.is_some() { "running" } else { "restoring" };
            }
            if let Some(read) = read {
                status.waiting = backlog(broker, &map, read).await.ok();
            }
            if let Some(events) = broker.last_from_a_node("events", &map).await? {
                (status.tick, status.age_ms) =
                    (events.number("Tick")?, Some(now().saturating_sub(events.time) / 1_000_000));
            }
            maps.push(MapStatus { map, ..status });
        }
        Ok(Self { nodes, maps })
    }

    pub fn table(&self) -> String {
        let or_dash = |text: Option<String>| text.unwrap_or("-".into());
        let mut rows =
            vec![["map", "owner", "state", "tick", "ticked ago", "batches waiting"].map(String::from)];
        rows.extend(self.maps.iter().map(|it| {
            let (age, waiting) =
                (it.age_ms.map(|age| format!("{age} ms")), it.waiting.map(|count| count.to_string()));
            [
                it.map.clone(),
                or_dash(it.owner.clone()),
                it.state.into(),
                it.tick.to_string(),
                or_dash(age),
                or_dash(waiting),
            ]
            .map(|cell| printable(&cell).into())
        }));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
        let line = |row: &[String; 6]| {
            let cells = String::from_iter((0..6).map(|column| format!("{:1$}", row[column], width(column))));
            format!("{}\n", cells.trim_end())
        };
        let nodes = if self.nodes.is_empty() { "none".into() } else { self.nodes.join(", ") };
        format!("nodes: {}\n{}", printable(&nodes), String::from_iter(rows.iter().map(line)))
    }
}
