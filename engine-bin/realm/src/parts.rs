//! Payloads of any size, as messages within the broker's limit.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use async_nats::HeaderMap;
use async_nats::jetstream::stream::RawMessage;
use base64::prelude::{BASE64_STANDARD, Engine};

/// Kept free for the headers.
pub const HEADER_BYTES: usize = 4 << 10;

/// One message of a stream.
#[derive(Default)]
pub struct Part {
    pub sequence: u64,
    /// When the broker stored it, in nanoseconds since 1970.
    pub time: u64,
    /// What is not UTF-8 in them has been replaced.
    pub headers: BTreeMap<String, String>,
    pub payload: Vec<u8>,
}

impl TryFrom<RawMessage> for Part {
    type Error = base64::DecodeError;

    fn try_from(
        RawMessage { sequence, time, headers, payload, .. }: RawMessage,
    ) -> Result<Self, Self::Error> {
        let headers = BASE64_STANDARD.decode(headers.unwrap_or_default())?;
        let header =
            |line: &str| line.split_once(':').map(|(name, value)| (name.into(), value.trim().into()));
        let headers = String::from_utf8_lossy(&headers).lines().filter_map(header).collect();
        Ok(Self {
            sequence,
            time: time.unix_timestamp_nanos() as u64,
            headers,
            payload: BASE64_STANDARD.decode(payload)?,
        })
    }
}

pub fn headers<const N: usize>(all: [(&'static str, &dyn ToString); N]) -> HeaderMap {
    let mut headers = HeaderMap::new();
    all.into_iter().for_each(|(name, value)| headers.insert(name, value.to_string()));
    headers
}

/// By this machine's clock, like [`Part::time`].
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}

impl Part {
    pub fn text(&self, header: &str) -> Option<&str> {
        self.headers.get(header).map(|value| value.as_str())
    }

    /// Whether it has the headers that a node gives to all that it publishes on a topic.
    pub fn is_from_a_node(&self, topic: &str) -> bool {
        let has_number = |header| self.number(header).is_ok();
        let is_a_part = has_number("Offset") && has_number("Length");
        match topic {
            "log" => is_a_part && self.text("Entry").is_some() && self.text("Node").is_some(),
            "events" => is_a_part && has_number("Tick"),
            // The first release sent each piece bare, beginning with its version.
            _ => self.text("Entry").is_some() || self.payload.first() == Some(&1),
        }
    }

    pub fn number(&self, header: &str) -> Result<u64> {
        let number = self.text(header).and_then(|text| text.parse().ok());
        number.with_context(|| format!("message {} has no number in its header {header}", self.sequence))
    }
}

/// Those from `offset` on, of at most `most` bytes. An empty payload has one.
pub fn split<'a>(
    headers: &'a HeaderMap,
    payload: &'a [u8],
    offset: usize,
    most: usize,
) -> impl Iterator<Item = (HeaderMap, Vec<u8>)> + 'a {
    let most = most.saturating_sub(HEADER_BYTES).max(1);
    (offset..payload.len().max(1)).step_by(most).map(move |offset| {
        let mut headers = headers.clone();
        headers.insert("Offset", offset.to_string());
        headers.insert("Length", payload.len().to_string());
        (headers, payload[offset..payload.len().min(offset + most)].to_vec())
    })
}

/// Puts the parts of one subject together again. A payload whose start or end is missing is passed over.
#[derive(Default)]
pub struct Joiner(Option<Part>);

impl Joiner {
    /// A whole payload has the sequence and the headers of its first part.
    pub fn take(&mut self, part: Part) -> Result<Option<Part>> {
        let (offset, length) = (part.number("Offset")?, part.number("Length")?);
        self.0 = match self.0.take() {
            _ if offset == 0 => Some(part),
            Some(mut begun)
                if begun.payload.len() as u64 == offset && begun.text("Tick") == part.text("Tick") =>
            {
                begun.payload.extend(part.payload);
                Some(begun)
            }
            _ => None,
        };
        Ok(self.0.take_if(|begun| begun.payload.len() as u64 == length))
    }
}
