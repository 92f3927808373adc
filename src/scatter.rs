//! Multipliers that scatter neighbouring numbers over the high bits of a word: the word's range over the golden ratio.
//!
//! Strolls, links between engines and the turns of updates follow from them, so they never change.

pub(crate) const GOLDEN_64: u64 = 0x9E37_79B9_7F4A_7C15;
pub(crate) const GOLDEN_32: u32 = (GOLDEN_64 >> 32) as u32;
