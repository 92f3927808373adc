//! A map's log: claiming it, reading it back, and appending to it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use async_nats::HeaderMap;

use crate::appender::Appender;
use crate::broker::{Broker, Fenced, PATIENCE};
use crate::parts::{Joiner, Part, headers, split};
use crate::reader::Reader;
use crate::shard::Cursor;

/// Its entries are of the sorts `claim`, `tick`, `checkpoint`, `damaged` and `resume`.
pub struct Log {
    broker: Broker,
    map: String,
    node: String,
    appender: Appender,
}

/// The latest whole checkpoint, and the whole ticks after it.
#[derive(Default)]
pub struct Contents {
    pub checkpoint: Option<Part>,
    pub ticks: Vec<Part>,
    /// An operator has accepted its damage since the last tick.
    pub is_resumed: bool,
}

impl Log {
    fn after(broker: &Broker, map: &str, node: &str, last: u64) -> Self {
        Self {
            broker: broker.clone(),
            map: map.into(),
            node: node.into(),
            appender: Appender { topic: "log", last },
        }
    }

    /// Fences the owner, who may be alive and win the race a few times.
    pub async fn claim(broker: &Broker, map: &str, node: &str) -> Result<Self> {
        for _ in 0..20 {
            let last = broker.last_from_a_node("log", map).await?;
            let mut log = Self::after(broker, map, node, last.map_or(0, |last| last.sequence));
            match log.append("claim", HeaderMap::new(), &[]).await {
                Err(error) if error.is::<Fenced>() => {}
                claimed => return claimed.map(|_| log),
            }
        }
        Err(Fenced.into())
    }

    /// Has a damaged map go on from what its log still holds.
    pub async fn resume(broker: &Broker, map: &str) -> Result<()> {
        let last =
            broker.last_from_a_node("log", map).await?.filter(|last| last.text("Entry") == Some("damaged"));
        let last = last.context("there is no damaged map of that name; `status` lists them")?;
        let mut log = Self::after(broker, map, last.text("Node").unwrap_or_default(), last.sequence);
        log.append("resume", headers([]), &[]).await.map(drop)
    }

    /// Returns the sequence at which the entry starts.
    pub async fn append(&mut self, sort: &str, mut headers: HeaderMap, payload: &[u8]) -> Result<u64> {
        headers.insert("Entry", sort);
        headers.insert("Node", &*self.node);
        let mut first = None;
        for (headers, part) in split(&headers, payload, 0, self.broker.max_payload()) {
            first.get_or_insert(self.appender.append(&self.broker, &self.map, headers, part).await?);
        }
        Ok(first.unwrap_or(self.appender.last))
    }

    /// Fails if another node has claimed it.
    pub async fn check_held(&mut self) -> Result<()> {
        self.appender.pass_strays(&self.broker, &self.map).await.map(drop)
    }

    /// All before the claim that was just made.
    pub async fn read(&self) -> Result<Contents> {
        let (mut reader, claim) =
            (Reader::new(&self.broker, "log", &self.map, Cursor::default()), self.appender.last);
        let (mut contents, mut joiner, mut heard) = (Contents::default(), Joiner::default(), Instant::now());
        loop {
            for part in reader.read(4 << 20, claim).await? {
                heard = Instant::now();
                if part.sequence >= claim {
                    return if part.sequence == claim { Ok(contents) } else { Err(Fenced.into()) };
                }
                // Whoever appended next has reported it.
                if !part.is_from_a_node("log") {
                    continue;
                }
                let Some(entry) = joiner.take(part)? else { continue };
                match entry.text("Entry") {
                    Some("checkpoint") => (contents.checkpoint, contents.ticks) = (Some(entry), Vec::new()),
                    Some("resume") => contents.is_resumed = true,
                    Some("tick") => {
                        contents.ticks.push(entry);
                        contents.is_resumed = false;
                    }
                    _ => {}
                }
            }
            ensure!(heard.elapsed() < PATIENCE, "the log ends before this node's claim");
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}
