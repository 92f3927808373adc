//! Ids, tags and places, as JavaScript's numbers.

use napi::bindgen_prelude::FromNapiValue;
use napi::sys::{napi_env, napi_value};
use ninegrid::{Engine, EntityId, MapId, Pose};

use crate::failure::{Outcome, invalid};

const LARGEST_WHOLE: u64 = (1 << 53) - 1;
const ENTITY_SLOT_BITS: u32 = 24;
const MAP_SLOT_BITS: u32 = 16;

pub fn whole(name: &str, number: f64) -> Outcome<u64> {
    match number as u64 {
        whole if whole as f64 == number && whole <= LARGEST_WHOLE => Ok(whole),
        _ => Err(invalid(format!("{name} must be a whole number from 0 to 2^53 - 1, not {number}"))),
    }
}

/// A save from another language may have a tag that no number holds exactly.
#[inline]
pub fn exactly(whole: u64) -> f64 {
    if whole <= LARGEST_WHOLE { whole as i64 as f64 } else { f64::NAN }
}

/// An id's bits are a version, which is odd, over a slot. Without the unused ones they fit in a number, and
/// most fit in V8's small integers.
#[inline]
fn pack(bits: u64, slot_bits: u32) -> f64 {
    ((bits >> 33 << slot_bits | bits & 0xFFFF_FFFF) + 1) as i64 as f64
}

#[inline]
fn unpack(number: f64, slot_bits: u32) -> Outcome<u64> {
    let packed = number as i64;
    if packed as f64 != number || !(1..1 << (31 + slot_bits)).contains(&packed) {
        return Err(invalid(format!("{number} is not an id")));
    }
    let packed = packed as u64 - 1;
    Ok((packed >> slot_bits) << 33 | 1 << 32 | packed & ((1 << slot_bits) - 1))
}

#[inline]
pub fn entity_number(bits: u64) -> f64 {
    pack(bits, ENTITY_SLOT_BITS)
}

pub fn map_number(map: MapId) -> f64 {
    pack(map.to_bits(), MAP_SLOT_BITS)
}

#[inline]
pub fn entity(engine: &Engine, number: f64) -> Outcome<EntityId> {
    unpack(number, ENTITY_SLOT_BITS).map(|bits| engine.entity_id(bits))
}

pub fn map(engine: &Engine, number: f64) -> Outcome<MapId> {
    unpack(number, MAP_SLOT_BITS).map(|bits| engine.map_id(bits))
}

pub fn choose<T: Copy>(what: &str, word: &str, all: &[T], name: fn(T) -> &'static str) -> Outcome<T> {
    all.iter().copied().find(|&it| name(it) == word).ok_or_else(|| {
        invalid(format!("{what} is one of {:?}, not {word:?}", Vec::from_iter(all.iter().copied().map(name))))
    })
}

/// An array of exactly so many numbers.
pub struct Numbers<const N: usize>(pub [f32; N]);

/// An array of two numbers or three.
pub struct Place(pub Pose);

fn wrong_length(wanted: impl std::fmt::Display, numbers: &[f64]) -> napi::Error {
    napi::Error::new(napi::Status::InvalidArg, format!("expected {wanted} numbers, not {}", numbers.len()))
}

impl<const N: usize> FromNapiValue for Numbers<N> {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let numbers = unsafe { Vec::<f64>::from_napi_value(env, value) }?;
        let fixed = <[f64; N]>::try_from(&*numbers).map_err(|_| wrong_length(N, &numbers))?;
        Ok(Self(fixed.map(|it| it as f32)))
    }
}

impl FromNapiValue for Place {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        match *unsafe { Vec::<f64>::from_napi_value(env, value) }? {
            [x, y] => Ok(Self(Pose::new([x as f32, y as f32]))),
            [x, y, z] => Ok(Self(Pose::new([x as f32, y as f32, z as f32]))),
            ref numbers => Err(wrong_length("2 or 3", numbers)),
        }
    }
}

impl Place {
    pub fn facing(self, degrees: Option<f64>) -> Pose {
        degrees.map_or(self.0, |degrees| self.0.facing(degrees as f32))
    }
}
