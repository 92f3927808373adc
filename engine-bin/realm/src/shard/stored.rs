//! What a realm keeps in its broker: checkpoints, the entries of logs, and parcels between maps.

use std::collections::{BTreeMap, BTreeSet};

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
    /// Of those latest inputs, and of the latest tick.
    #[serde(default)]
    pub times: [u64; 3],
    /// When the latest piece from each map was sent.
    #[serde(default)]
    pub received_at: BTreeMap<Name, u64>,
    #[serde(default)]
    pub senders: BTreeMap<String, Sender>,
}

/// The numbers that a sender's batches have had.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sender {
    /// The latest ones. Any below `floor` counts as had.
    pub numbers: BTreeSet<u64>,
    pub floor: u64,
    /// The tick of its latest batch.
    pub tick: u64,
}

/// A message of a stream, and when the broker stored it; 0 where that is not known.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cursor {
    pub sequence: u64,
    pub time: u64,
}

/// The latest inputs.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cursors {
    pub commands: Cursor,
    pub arrivals: Cursor,
}

pub type Bytes = serde_bytes::ByteBuf;

/// A message of the broker's, with its number in its stream. An entry of a log is a list of these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Input {
    Batch {
        sequence: u64,
        sender: Option<String>,
        /// The header, as it came.
        #[serde(default)]
        number: Option<String>,
        #[serde(with = "serde_bytes")]
        lines: Vec<u8>,
    },
    Arrival {
        sequence: u64,
        #[serde(with = "serde_bytes")]
        piece: Vec<u8>,
    },
    /// What the owner found the broker to have lost.
    Loss { reason: String },
    /// How far the owner had read, and the time by its clock.
    Stamp { cursors: Cursors, time: u64 },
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
    /// The time of the tick that sent it, which rises with each tick of a map.
    #[serde(default)]
    pub sent_at: u64,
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

/// Pieces as messages of at most so many bytes.
pub fn bundle(mut pieces: &[Vec<u8>], most: usize) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let sizes = pieces.iter().scan(0, |size, piece| {
            *size += piece.len() + 8;
            Some(*size)
        });
        let count = sizes.take_while(|&size| size <= most).count().max(1);
        let bundle = pieces.split_off(..count)?.iter().map(|piece| serde_bytes::Bytes::new(piece));
        Some(write(&Vec::from_iter(bundle)))
    })
}

pub fn unbundle(bytes: &[u8]) -> Result<Vec<Vec<u8>>> {
    Ok(read::<Vec<Bytes>, Vec<Bytes>>(bytes)?.0.into_iter().map(Bytes::into_vec).collect())
}
