//! Payloads of any size, as messages within the broker's limit.

use anyhow::{Context, Result};
use async_nats::HeaderMap;
use async_nats::jetstream::message::StreamMessage;

/// Kept free for the headers.
pub const HEADER_BYTES: usize = 4 << 10;

/// One message of a stream.
pub struct Part {
    pub sequence: u64,
    pub headers: HeaderMap,
    pub payload: Vec<u8>,
}

impl From<StreamMessage> for Part {
    fn from(StreamMessage { sequence, headers, payload, .. }: StreamMessage) -> Self {
        Self { sequence, headers, payload: payload.into() }
    }
}

impl Part {
    pub fn text(&self, header: &str) -> Option<&str> {
        self.headers.get(header).map(|value| value.as_str())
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
