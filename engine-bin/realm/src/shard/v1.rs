//! Version 1 of what a realm keeps in its broker. **Frozen.**

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    commands: u64,
    arrivals: u64,
    sent: BTreeMap<String, u64>,
    received: BTreeMap<String, (u64, Vec<u8>)>,
    waiting: Vec<Parcel>,
    handovers: BTreeMap<String, u64>,
}

#[derive(Serialize, Deserialize)]
pub enum Input {
    Batch { sequence: u64, sender: Option<String>, lines: Vec<u8> },
    Arrival { sequence: u64, piece: Vec<u8> },
}

#[derive(Serialize, Deserialize)]
pub struct Piece {
    from: String,
    number: u64,
    is_last: bool,
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Parcel {
    from: String,
    names: Vec<String>,
    saved: Vec<u8>,
    to: [f32; 2],
    z: Option<f32>,
    handovers: Vec<u64>,
    is_announced: bool,
}
