//! A long list of short records, as one run of bytes.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The records are postcard, one after another, so `T` can never change. A million entities save twice as fast
/// this way.
pub(crate) struct Packed<T>(Vec<u8>, PhantomData<T>);

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

/// A byte is its own record.
impl Packed<u8> {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes, PhantomData)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl<T: Serialize> Packed<T> {
    pub fn push(&mut self, record: &T) {
        self.0 = postcard::to_extend(record, std::mem::take(&mut self.0)).expect("a record is plain numbers");
    }
}

impl<T: Serialize> FromIterator<T> for Packed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(records: I) -> Self {
        let mut packed = Self::default();
        for record in records {
            packed.push(&record);
        }
        packed
    }
}

impl<T: DeserializeOwned> Packed<T> {
    pub fn unpack(&self) -> postcard::Result<Vec<T>> {
        let mut records = Vec::new();
        let mut rest = &self.0[..];
        while !rest.is_empty() {
            let record;
            (record, rest) = postcard::take_from_bytes(rest)?;
            records.push(record);
        }
        Ok(records)
    }
}

impl<T> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&self.0)
    }
}

impl<'de, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(from).map(|bytes| Self(bytes.into(), PhantomData))
    }
}
