//! Turning the world into its [stored form](crate::stored), and back.
//!
//! The checksum catches accidents. Loading refuses whatever could make the engine panic or hang.

mod check;
mod data;
mod entities;
mod family;
mod fights;
mod map;
mod rewind;
mod ties;
mod walkers;
mod world;

use crate::error::{Result, ensure};
use crate::ids::{EntityId, Row};
use crate::store::BitSet;

/// The number that each entity had, and the id that it has now.
type Renaming = Vec<(u64, EntityId)>;

/// The rows of a save as a set, provided that `is_allowed` holds for each.
fn row_set(rows: &[Row], is_allowed: impl Fn(Row) -> bool, what: &str) -> Result<BitSet> {
    ensure(rows.iter().all(|&row| is_allowed(row)), what)?;
    let mut set = BitSet::default();
    for &row in rows.iter() {
        set.insert(row);
    }
    Ok(set)
}
