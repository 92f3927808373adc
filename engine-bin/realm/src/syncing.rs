//! Asking each broker's monitoring port whether it has every message on its disk before it acknowledges it.

use std::collections::BTreeSet;

use anyhow::Result;
use futures_util::future::join_all;
use ninegrid_cli::text::printable;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::broker::{described, in_time};

/// What a broker says of itself.
pub async fn state_of(monitor: &str) -> Result<Value> {
    let mut link = tokio::net::TcpStream::connect(monitor).await?;
    let mut answer = String::new();
    link.write_all(b"GET /varz HTTP/1.0\r\n\r\n").await?;
    link.take(1 << 20).read_to_string(&mut answer).await?;
    Ok(serde_json::from_str(answer.split_once("\r\n\r\n").unwrap_or_default().1)?)
}

/// Each reason to think that some broker does not sync. There are at least `brokers` of them.
pub async fn doubts(monitors: &[String], mut brokers: u64) -> Vec<String> {
    if monitors.is_empty() {
        return vec!["without --monitor, this node cannot tell whether the brokers sync".into()];
    }
    let states = join_all(monitors.iter().map(|monitor| in_time(state_of(monitor)))).await;
    let mut doubts = Vec::new();
    let mut asked = BTreeSet::new();
    for (monitor, state) in monitors.iter().zip(states) {
        let monitor = printable(monitor);
        match state {
            Ok(state) => {
                asked.insert(state["server_id"].to_string());
                brokers = brokers.max(state["jetstream"]["meta"]["cluster_size"].as_u64().unwrap_or(1));
                if state["jetstream"]["config"]["sync_always"] != true {
                    doubts.push(format!("the broker at {monitor} does not sync"));
                }
            }
            Err(error) => {
                asked.insert(monitor.to_string());
                doubts.push(format!(
                    "cannot tell whether the broker at {monitor} syncs ({})",
                    described(&error)
                ));
            }
        }
    }
    if (asked.len() as u64) < brokers {
        doubts
            .push(format!("--monitor names {} of {brokers} brokers, so the rest may not sync", asked.len()));
    }
    doubts
}
