//! The bits of ids as JavaScript's numbers, and back.

const ENTITY_SLOT_BITS: u32 = 24;
const MAP_SLOT_BITS: u32 = 16;

/// An id's bits are a version, which is odd, over a slot. Without the unused ones they fit in a number, and
/// most fit in V8's small integers.
#[inline]
fn pack(bits: u64, slot_bits: u32) -> f64 {
    ((bits >> 33 << slot_bits | bits & 0xFFFF_FFFF) + 1) as i64 as f64
}

#[inline]
fn unpack(number: f64, slot_bits: u32) -> Option<u64> {
    let packed = number as i64;
    if packed as f64 != number || !(1..1 << (31 + slot_bits)).contains(&packed) {
        return None;
    }
    let packed = packed as u64 - 1;
    Some((packed >> slot_bits) << 33 | 1 << 32 | packed & ((1 << slot_bits) - 1))
}

#[inline]
pub fn entity_number(bits: u64) -> f64 {
    pack(bits, ENTITY_SLOT_BITS)
}

pub fn map_number(bits: u64) -> f64 {
    pack(bits, MAP_SLOT_BITS)
}

#[inline]
pub fn entity_bits(number: f64) -> Option<u64> {
    unpack(number, ENTITY_SLOT_BITS)
}

pub fn map_bits(number: f64) -> Option<u64> {
    unpack(number, MAP_SLOT_BITS)
}
