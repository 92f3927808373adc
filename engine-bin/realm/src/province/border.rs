//! Hand-overs between maps, as numbered pieces.
//!
//! A map numbers the pieces that it sends to each other map, and sends one only once the one before is
//! stored. A replay sends the very same pieces again. So a map that takes only the next number from each
//! neighbour gets every traveller exactly once.

use std::collections::BTreeMap;

use anyhow::Result;
use ninegrid_cli::input::Name;
use ninegrid_cli::session::Travellers;
use serde::{Deserialize, Serialize};

/// Fixed, so that every replay cuts alike, whatever its broker's limit.
pub const PIECE_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    from: Name,
    number: u64,
    is_last: bool,
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub from: Name,
    pub travellers: Travellers,
    /// For each of them, how many hand-overs it has had with this one.
    pub handovers: Vec<u64>,
    /// That it has to wait.
    pub is_announced: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Border {
    sent: BTreeMap<Name, u64>,
    /// How many pieces, and the bytes of a parcel that is not yet whole.
    received: BTreeMap<Name, (u64, Vec<u8>)>,
    /// Parcels that have not been let in.
    pub waiting: Vec<Parcel>,
    /// Of those here who have had any.
    pub handovers: BTreeMap<Name, u64>,
}

impl Border {
    pub fn send(&mut self, to: &Name, parcel: &Parcel) -> Result<Vec<Piece>> {
        let (bytes, sent) = (postcard::to_stdvec(parcel)?, self.sent.entry(to.clone()).or_default());
        let last = *sent + bytes.len().div_ceil(PIECE_BYTES) as u64;
        let piece = |bytes: &[u8]| {
            *sent += 1;
            Piece { from: parcel.from.clone(), number: *sent, is_last: *sent == last, bytes: bytes.into() }
        };
        Ok(bytes.chunks(PIECE_BYTES).map(piece).collect())
    }

    pub fn receive(&mut self, piece: &Piece) -> Result<()> {
        let (count, bytes) = self.received.entry(piece.from.clone()).or_default();
        if piece.number <= *count {
            return Ok(());
        }
        let missing = piece.number - std::mem::replace(count, piece.number) - 1;
        bytes.extend(&piece.bytes);
        let whole = piece.is_last.then(|| std::mem::take(bytes));
        self.waiting.extend(whole.map(|bytes| postcard::from_bytes(&bytes)).transpose()?);
        anyhow::ensure!(missing == 0, "the broker has lost {missing} of the pieces before this one");
        Ok(())
    }
}
