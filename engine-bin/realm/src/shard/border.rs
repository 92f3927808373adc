//! Hand-overs between maps, as numbered pieces.
//!
//! A map numbers the pieces that it sends to each other map, and sends one only once the one before is
//! stored. A replay sends the very same pieces again. So a map that takes only the next number from each
//! neighbour gets every traveller exactly once. If the broker loses the end of a map's log, that map uses numbers again.
//! Its pieces then show by their later time that they are no repeats.

use std::collections::BTreeMap;

use anyhow::Result;
use ninegrid_cli::input::Name;

use super::stored::{self, Bytes, Parcel, Piece};
use super::v1;

/// Fixed, so that every replay cuts alike, whatever its broker's limit.
pub const PIECE_BYTES: usize = 32 << 10;

#[derive(Clone, Default)]
pub struct Border {
    pub sent: BTreeMap<Name, u64>,
    /// How many pieces, and the bytes of a parcel that is not yet whole.
    pub received: BTreeMap<Name, (u64, Bytes)>,
    pub received_at: BTreeMap<Name, u64>,
    /// The time of the tick.
    pub now: u64,
    /// Parcels that have not been let in.
    pub waiting: Vec<Parcel>,
    /// Of those here who have had any.
    pub handovers: BTreeMap<Name, u64>,
}

impl Border {
    pub fn send(&mut self, to: &Name, parcel: &Parcel) -> Vec<Vec<u8>> {
        let (bytes, sent) = (stored::write(parcel), self.sent.entry(to.clone()).or_default());
        let last = *sent + bytes.len().div_ceil(PIECE_BYTES) as u64;
        let piece = |bytes: &[u8]| {
            *sent += 1;
            let (from, bytes) = (parcel.from.clone(), Bytes::from(bytes));
            stored::write(&Piece {
                from,
                number: *sent,
                is_last: *sent == last,
                bytes,
                is_framed: true,
                sent_at: self.now,
            })
        };
        bytes.chunks(PIECE_BYTES).map(piece).collect()
    }

    pub fn receive(&mut self, piece: &[u8]) -> Result<()> {
        let (piece, _) = stored::read::<Piece, v1::Piece>(piece)?;
        let (count, bytes) = self.received.entry(piece.from.clone()).or_default();
        let latest = self.received_at.entry(piece.from.clone()).or_default();
        if (piece.sent_at, piece.number) <= (*latest, *count) {
            return Ok(());
        }
        let due = std::mem::replace(count, piece.number) + 1;
        *latest = piece.sent_at;
        if piece.number != due {
            bytes.clear();
        }
        bytes.extend_from_slice(&piece.bytes);
        if piece.is_last {
            let version: &[u8] = if piece.is_framed { &[] } else { &[1] };
            self.waiting.push(stored::read::<_, v1::Parcel>(&[version, &std::mem::take(bytes)].concat())?.0);
        }
        let from = ninegrid_cli::text::quoted(&piece.from);
        anyhow::ensure!(piece.number <= due, "the broker has lost travellers from {from} before this one");
        anyhow::ensure!(
            piece.number == due,
            "{from} has gone back in time, so its travellers may come twice"
        );
        Ok(())
    }
}
