//! A realm's subjects and streams, and the few ways in which they are used.
//!
//! Messages are asked for by their sequence, from the leader of their stream. A consumer would be lost with its
//! server, and would hand a gateway's headers to the client, which drops its connection over one that is not UTF-8.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::publish::PublishAck;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::{RawMessage, Stream};
use async_nats::jetstream::{self, ErrorCode};
use async_nats::{Client, HeaderMap};
use bytes::Bytes;
use futures_util::TryStreamExt;
use ninegrid_cli::text::{counted, printable, quoted};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::address::Address;
use crate::parts::{HEADER_BYTES, Part};
use crate::shard::PIECE_BYTES;

/// A broker that takes longer to answer counts as away.
pub const PATIENCE: Duration = Duration::from_secs(3);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// The error with its causes, each once: the client's errors repeat theirs.
pub fn described(error: &anyhow::Error) -> String {
    let new =
        |told: String, cause: String| if told.contains(&cause) { told } else { format!("{told}: {cause}") };
    printable(&error.chain().map(ToString::to_string).reduce(new).unwrap_or_default()).into()
}

/// `last` is the sequence of the latest of them.
pub fn report_strays(topic: &str, map: &str, count: u64, last: u64) {
    let strays = counted(count, "message");
    log::warn!(
        "map {}: skipped {strays} that no node wrote, up to sequence {last} of the {topic}",
        quoted(map)
    );
}

/// Another has appended to the subject.
#[derive(Debug)]
pub struct Fenced;

impl std::fmt::Display for Fenced {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("another node has taken it")
    }
}

impl std::error::Error for Fenced {}

/// The call's outcome, unless the broker takes too long.
pub async fn in_time<T, E: Into<anyhow::Error>>(call: impl IntoFuture<Output = Result<T, E>>) -> Result<T> {
    timeout(PATIENCE, call).await.context("the broker is away")?.map_err(Into::into)
}

#[derive(Clone)]
pub struct Broker {
    pub client: Client,
    pub context: jetstream::Context,
    pub realm: String,
}

impl Broker {
    pub async fn connect(address: Address) -> Result<Self> {
        let client =
            address.options().await?.connect(address.nats).await.context("cannot connect to the broker")?;
        Self::around(client, address.realm)
    }

    pub fn around(client: Client, realm: String) -> Result<Self> {
        let least = PIECE_BYTES + HEADER_BYTES;
        ensure!(client.max_payload() >= least, "the broker's max_payload must be at least {least}");
        let mut context = jetstream::new(client.clone());
        context.set_timeout(PATIENCE);
        Ok(Self { client, context, realm })
    }

    pub fn max_payload(&self) -> usize {
        if cfg!(feature = "_drill") && std::env::var_os("NINEGRID_SMALL_PARTS").is_some() {
            return 40 << 10;
        }
        self.client.max_payload()
    }

    /// A name is one token, whatever it holds.
    pub fn token(name: &str) -> String {
        utf8_percent_encode(name, ESCAPED).to_string()
    }

    pub fn subject(&self, topic: &str, name: &str) -> String {
        format!("{}.{topic}.{}", self.realm, Self::token(name))
    }

    pub fn name_in(subject: &str) -> String {
        percent_decode_str(subject.rsplit('.').next().unwrap_or_default()).decode_utf8_lossy().into()
    }

    pub async fn stream(&self, topic: &str) -> Result<Stream<()>> {
        Ok(self.context.get_stream_no_info(format!("{}_{topic}", self.realm)).await?)
    }

    /// It goes up whenever the client has had to connect again.
    pub fn connections(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }

    pub async fn maps(&self) -> Result<Vec<String>> {
        let info = self.stream("commands").await?.get_info().await;
        let info = info.with_context(|| format!("the broker has no realm {}", self.realm))?;
        Ok(info.config.subjects.iter().map(|subject| Self::name_in(subject)).collect())
    }

    /// Those whose lease has not run out, in order.
    pub async fn nodes(&self) -> Result<Vec<String>> {
        let leases = self.stream("nodes").await?.info_with_subjects(">").await?;
        let mut nodes: Vec<_> = leases.map_ok(|(subject, _)| Self::name_in(&subject)).try_collect().await?;
        nodes.sort();
        Ok(nodes)
    }

    /// Returns once the broker has stored it, with its sequence.
    pub async fn store(
        &self,
        topic: &str,
        name: &str,
        headers: HeaderMap,
        payload: impl Into<Bytes>,
    ) -> Result<u64> {
        let stored = async {
            let answer =
                in_time(self.client.request_with_headers(self.subject(topic, name), headers, payload.into()));
            anyhow::Ok(serde_json::from_slice::<Response<PublishAck>>(&answer.await?.payload)?)
        };
        let context = || format!("cannot add to the {topic}");
        match stored.await.with_context(context)? {
            Response::Ok(stored) => Ok(stored.sequence),
            Response::Err { error } => match error.error_code() {
                ErrorCode::STREAM_WRONG_LAST_SEQUENCE | ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT => {
                    Err(Fenced.into())
                }
                _ => Err(error).with_context(context),
            },
        }
    }

    async fn get(&self, topic: &str, request: Value) -> Result<Option<Part>> {
        #[derive(serde::Deserialize)]
        struct Found {
            message: RawMessage,
        }
        let answer =
            in_time(self.context.request(format!("STREAM.MSG.GET.{}_{topic}", self.realm), &request));
        let context = || format!("cannot read the {topic}");
        match answer.await.with_context(context)? {
            Response::Ok(Found { message }) => Ok(Some(message.try_into()?)),
            Response::Err { error } if error.error_code() == ErrorCode::NO_MESSAGE_FOUND => Ok(None),
            Response::Err { error } => Err(error).with_context(context),
        }
    }

    /// The subject's first message above a sequence.
    pub async fn next(&self, topic: &str, name: &str, after: u64) -> Result<Option<Part>> {
        self.get(topic, json!({ "seq": after + 1, "next_by_subj": self.subject(topic, name) })).await
    }

    pub async fn last(&self, topic: &str, name: &str) -> Result<Option<Part>> {
        self.get(topic, json!({ "last_by_subj": self.subject(topic, name) })).await
    }

    /// The latest message that a node wrote.
    pub async fn last_from_a_node(&self, topic: &str, name: &str) -> Result<Option<Part>> {
        let Some(last) = self.last(topic, name).await? else { return Ok(None) };
        if last.is_from_a_node(topic) {
            return Ok(Some(last));
        }
        // A subject can be read only forwards, so ever longer stretches before the strays are.
        let mut end = last.sequence;
        let mut span = 16;
        while end > 1 {
            let start = end.saturating_sub(span).max(1);
            let mut after = start - 1;
            let mut found = None;
            while let Some(part) = self.next(topic, name, after).await?
                && part.sequence < end
            {
                after = part.sequence;
                if part.is_from_a_node(topic) {
                    found = Some(part);
                }
            }
            if found.is_some() {
                return Ok(found);
            }
            end = start;
            span *= 2;
        }
        Ok(None)
    }

    /// Removes the subject's messages below a sequence.
    pub async fn trim(&self, topic: &str, name: &str, below: u64) -> Result<()> {
        // To the broker, a low one means all.
        if below > 1 {
            in_time(self.stream(topic).await?.purge().filter(self.subject(topic, name)).sequence(below))
                .await?;
        }
        Ok(())
    }
}
