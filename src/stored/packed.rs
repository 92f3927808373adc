//! A long list of short records, as one run of bytes.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The records are postcard, one after another, so `T` can never change. A million entities save twice as fast
/// this way.
pub(crate) struct Packed<T> {
    bytes: Vec<u8>,
    /// These follow, and are encoded only when it is written, since the engine waits for a copy and not for that.
    records: Vec<T>,
}

fn encode<T: Serialize>(record: &T, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(record, bytes).expect("a record is plain numbers")
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self { bytes: Vec::new(), records: Vec::new() }
    }
}

/// A byte is its own record.
impl Packed<u8> {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes, records: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<T: Serialize> Packed<T> {
    /// Encodes it at once.
    pub fn push(&mut self, record: &T) {
        debug_assert!(self.records.is_empty(), "it would come before those that wait");
        self.bytes = encode(record, std::mem::take(&mut self.bytes));
    }

    fn encoded(&self) -> Cow<'_, [u8]> {
        let mut bytes = Cow::from(&self.bytes);
        for record in &self.records {
            bytes = encode(record, bytes.into_owned()).into();
        }
        bytes
    }
}

impl<T> FromIterator<T> for Packed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(records: I) -> Self {
        let records = records.into_iter();
        let mut all = Vec::with_capacity(records.size_hint().1.unwrap_or(0));
        all.extend(records);
        Self { bytes: Vec::new(), records: all }
    }
}

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn unpack(&self) -> postcard::Result<Vec<T>> {
        let mut records = Vec::new();
        let bytes = self.encoded();
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let record;
            (record, rest) = postcard::take_from_bytes(rest)?;
            records.push(record);
        }
        Ok(records)
    }
}

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&self.encoded())
    }
}

impl<'de, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(from).map(|bytes| Self { bytes: bytes.into(), records: Vec::new() })
    }
}
