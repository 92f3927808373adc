//! One subject's messages, in order and with none left out.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{RawMessageErrorKind, Stream};
use futures_util::TryStreamExt;
use tokio::time::timeout;

use crate::broker::{Broker, PATIENCE};
use crate::parts::{HEADER_BYTES, Part};

const MESSAGES_A_FETCH: usize = 32;

/// After an error it is of no more use.
pub struct Reader {
    stream: Stream<()>,
    consumer: PullConsumer,
    delivered: u64,
    /// The sequence of the latest message that was read.
    after: u64,
}

impl Reader {
    pub async fn new(broker: &Broker, topic: &str, name: &str, after: u64) -> Result<Self> {
        let config = pull::Config {
            filter_subject: broker.subject(topic, name),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: after + 1 },
            ack_policy: AckPolicy::None,
            inactive_threshold: Duration::from_secs(60),
            memory_storage: true,
            num_replicas: 1,
            ..pull::Config::default()
        };
        let stream = broker.stream(topic).await?;
        Ok(Self { consumer: stream.create_consumer(config).await?, stream, delivered: 0, after })
    }

    /// How many there were to read when it was made.
    pub fn backlog(&self) -> u64 {
        self.consumer.cached_info().num_pending
    }

    /// All that were stored before the call, until they pass so many bytes.
    pub async fn read(&mut self, most: usize) -> Result<Vec<Part>> {
        let (mut parts, mut bytes) = (Vec::new(), 0);
        while bytes < most {
            let fetched = self.fetch().await?;
            let may_be_all = fetched.len() < MESSAGES_A_FETCH;
            let missed = if may_be_all { self.next_after(fetched.last()).await? } else { None };
            let is_all = may_be_all && missed.is_none();
            for part in fetched.into_iter().chain(missed) {
                if part.sequence > self.after {
                    (self.after, bytes) = (part.sequence, bytes + part.payload.len() + HEADER_BYTES / 4);
                    parts.push(part);
                }
            }
            if is_all {
                break;
            }
        }
        Ok(parts)
    }

    async fn fetch(&mut self) -> Result<Vec<Part>> {
        let fetch = async {
            self.consumer.fetch().max_messages(MESSAGES_A_FETCH).messages().await?.try_collect().await
        };
        let messages: Result<Vec<Message>, async_nats::Error> =
            timeout(PATIENCE, fetch).await.context("the broker is away")?;
        let part = |message: Message| {
            let info = message.info().map_err(anyhow::Error::from_boxed)?;
            self.delivered += 1;
            ensure!(
                info.consumer_sequence == self.delivered,
                "a message was lost on its way from the broker"
            );
            let (headers, payload) = (message.headers.clone().unwrap_or_default(), message.payload.to_vec());
            Ok(Part { sequence: info.stream_sequence, headers, payload })
        };
        messages.map_err(anyhow::Error::from_boxed)?.into_iter().map(part).collect()
    }

    /// A short fetch does not prove the end, since a consumer can lag behind its stream. The stream itself knows.
    async fn next_after(&self, fetched: Option<&Part>) -> Result<Option<Part>> {
        let after = self.after.max(fetched.map_or(0, |part| part.sequence));
        let subject = &self.consumer.cached_info().config.filter_subject;
        match self.stream.get_first_raw_message_by_subject(subject, after + 1).await {
            Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
            next => Ok(Some(next?.into())),
        }
    }
}
