//! What a realm keeps in its broker: checkpoints, the entries of logs, and parcels between maps.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use ninegrid_cli::input::Name;
use ninegrid_cli::stored;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use stored::write;

/// Also returns the bytes that follow.
pub fn read<T: DeserializeOwned, V1: DeserializeOwned + Serialize>(bytes: &[u8]) -> Result<(T, &[u8])> {
    stored::read::<T, V1>(bytes).map_err(Error::msg)
}

/// The session's save follows it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The numbers of the latest inputs.
    pub commands: u64,
    pub arrivals: u64,
    /// How many pieces, by the map they went to.
    pub sent: BTreeMap<Name, u64>,
    /// How many pieces, and the bytes of a parcel that is not yet whole.
    pub received: BTreeMap<Name, (u64, Bytes)>,
    pub waiting: Vec<Parcel>,
    pub handovers: BTreeMap<Name, u64>,
}

pub type Bytes = serde_bytes::ByteBuf;

/// A message of the broker's, with its number in its stream. An entry of a log is a list of these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Input {
    Batch {
        sequence: u64,
        sender: Option<String>,
        #[serde(with = "serde_bytes")]
        lines: Vec<u8>,
    },
    Arrival {
        sequence: u64,
        #[serde(with = "serde_bytes")]
        piece: Vec<u8>,
    },
}

/// A part of a parcel's bytes.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Piece {
    pub from: Name,
    pub number: u64,
    pub is_last: bool,
    pub bytes: Bytes,
    /// Whether the parcel opens with its version. Those of version 1 do not.
    #[serde(default)]
    pub is_framed: bool,
}

/// An entity and whatever is attached to it, on their way to another map.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parcel {
    pub from: Name,
    pub names: Vec<Name>,
    /// The engine's save of them.
    pub saved: Bytes,
    pub to: [f32; 2],
    pub z: Option<f32>,
    /// For each of them, how many hand-overs it has had with this one.
    pub handovers: Vec<u64>,
    /// That it has to wait.
    pub is_announced: bool,
}
