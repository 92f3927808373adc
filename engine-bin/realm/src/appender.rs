//! Appending to a subject that one node at a time may write, past whatever strangers have put there.

use anyhow::{Result, bail};
use async_nats::{HeaderMap, header};

use crate::broker::{Broker, Fenced, report_strays};

/// Strays that come faster than a node can append make it start again.
const MOST_TRIES: usize = 100;

/// The right to append to a subject, which lasts until another node does.
pub struct Appender {
    pub topic: &'static str,
    /// The sequence of the subject's latest message.
    pub last: u64,
}

impl Appender {
    /// Returns the message's sequence.
    pub async fn append(
        &mut self,
        broker: &Broker,
        name: &str,
        headers: HeaderMap,
        part: Vec<u8>,
    ) -> Result<u64> {
        let part = bytes::Bytes::from(part);
        for _ in 0..MOST_TRIES {
            let mut headers = headers.clone();
            if !(cfg!(feature = "_drill") && std::env::var_os("NINEGRID_UNFENCED").is_some()) {
                headers.insert(header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, self.last.to_string());
            }
            match broker.store(self.topic, name, headers, part.clone()).await {
                Ok(sequence) => {
                    self.last = sequence;
                    return Ok(sequence);
                }
                Err(error) if error.is::<Fenced>() && self.pass_strays(broker, name).await? => {}
                Err(error) => return Err(error),
            }
        }
        bail!("something that is no node keeps writing to its {}", self.topic)
    }

    /// Returns whether there were any. No trim removes the latest message of a node, so none can be passed unseen.
    ///
    /// # Errors
    /// [`Fenced`], if another node has appended.
    pub async fn pass_strays(&mut self, broker: &Broker, name: &str) -> Result<bool> {
        let mut last = self.last;
        let mut count = 0;
        while let Some(part) = broker.next(self.topic, name, last).await? {
            if part.is_from_a_node(self.topic) {
                return Err(Fenced.into());
            }
            last = part.sequence;
            count += 1;
        }
        if count > 0 {
            report_strays(self.topic, name, count, last);
        }
        self.last = last;
        Ok(count > 0)
    }
}
