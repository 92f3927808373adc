//! The bytes of a frame.

use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::Row;
use crate::pose::Up;
use crate::state::Datum;
use crate::store::Buffer;

const VERSION: u8 = 1;

// The low two bits of a record's first number.
const STEP: u32 = 0;
const HIGH_STEP: u32 = 1;
const PLACE: u32 = 2;
const OTHER: u32 = 3;

// The byte that follows `OTHER`.
const DELETE: u8 = 0;
const CREATE: u8 = 1;
const PARENT: u8 = 4;
const MESSAGE: u8 = 5;
const ENTER: u8 = 6;
const LEAVE: u8 = 7;
const DATA: u8 = 8;

// The flags of a place.
const HAS_HEIGHT: u8 = 1;
const IS_WHOLE: u8 = 2;
const IS_TELEPORT: u8 = 4;
const HAS_LEG: u8 = 8;
const IS_LINK: u8 = 16;

/// A leg's time is counted in so many parts of a tick.
pub(super) const TICK_PARTS: f64 = 256.0;
/// No record is longer, but for the host's bytes and the rings.
const LONGEST: usize = 64;
/// A frame's version and length take no more.
const LONGEST_START: usize = 8;

/// A place in multiples of the map's precision, with its height last.
pub(super) type Cell = [i32; 3];

/// The rest of a leg, from the end of the tick on.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub to: Cell,
    pub parts: u64,
    pub is_link: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: Cell,
    pub facing: u8,
    pub way: Option<Way>,
    pub is_whole: bool,
    pub is_teleport: bool,
}

/// The record of a plain move, in the low bytes, and how many those are.
#[inline(always)]
pub(super) fn step(row: Row, [x, y, z]: Cell, facing: u8) -> (u128, u32) {
    let first = row << 2 | if z == 0 { STEP } else { HIGH_STEP };
    let (head, head_len) = varint(first);
    let body =
        u64::from(x as u16) | u64::from(y as u16) << 16 | u64::from(facing) << 32 | u64::from(z as u16) << 40;
    (u128::from(head) | u128::from(body) << (8 * head_len), head_len + if z == 0 { 5 } else { 7 })
}

/// The bytes of a number below 2^28, and how many they are. It takes no branch.
#[inline(always)]
fn varint(number: u32) -> (u32, u32) {
    let spread =
        number & 0x7F | (number & 0x3F80) << 1 | (number & 0x1F_C000) << 2 | (number & 0xFE0_0000) << 3;
    let more = (spread | 1).ilog2() / 8;
    (spread | 0x80_8080 & ((1 << (8 * more)) - 1), more + 1)
}

/// Writes one record into room that has been made for it.
struct Pen<'a> {
    room: &'a mut [u8],
    len: usize,
}

impl Pen<'_> {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.room[self.len..self.len + N].copy_from_slice(&bytes);
        self.len += N;
    }

    #[inline(always)]
    fn number(&mut self, mut number: u64) {
        while number >> 28 != 0 {
            self.put([number as u8 | 0x80]);
            number >>= 7;
        }
        let (bytes, len) = varint(number as u32);
        self.put(bytes.to_le_bytes());
        self.len -= 4 - len as usize;
    }

    #[inline(always)]
    fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63) as u64);
    }

    #[inline(always)]
    fn other(&mut self, row: Row, what: u8) {
        self.number((row << 2 | OTHER).into());
        self.put([what]);
    }

    #[inline(always)]
    fn sized(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.room[self.len..self.len + bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    fn parent(&mut self, parent: Option<Row>) {
        self.number(parent.map_or(0, |row| u64::from(row) + 1));
    }

    #[inline(always)]
    fn place(&mut self, &Place { at, facing, way, is_whole, is_teleport }: &Place) {
        let has_height = at[2] != 0 || way.is_some_and(|way| way.to[2] != 0);
        let axes = if has_height { 3 } else { 2 };
        let flag = |is_set: bool, flag: u8| u8::from(is_set) * flag;
        self.put([flag(has_height, HAS_HEIGHT)
            | flag(is_whole, IS_WHOLE)
            | flag(is_teleport, IS_TELEPORT)
            | flag(way.is_some(), HAS_LEG)
            | flag(way.is_some_and(|way| way.is_link), IS_LINK)]);
        for &along in &at[..axes] {
            if is_whole {
                self.signed(along.into());
            } else {
                self.put((along as u16).to_le_bytes());
            }
        }
        self.put([facing]);
        if let Some(Way { to, parts, .. }) = way {
            for axis in 0..axes {
                self.signed(i64::from(to[axis]) - i64::from(at[axis]));
            }
            self.number(parts);
        }
    }
}

/// `more` is how many bytes the record may have beyond the [`LONGEST`].
#[inline(always)]
fn record(out: &mut Buffer<u8>, more: usize, write: impl FnOnce(&mut Pen)) {
    let mut pen = Pen { room: out.room(LONGEST + more), len: 0 };
    write(&mut pen);
    let len = pen.len;
    out.keep(len);
}

#[inline]
pub(super) fn place(out: &mut Buffer<u8>, row: Row, place: &Place) {
    record(out, 0, |pen| {
        pen.number((row << 2 | PLACE).into());
        pen.place(place);
    });
}

#[inline(always)]
pub(super) fn delete(out: &mut Buffer<u8>, row: Row) {
    record(out, 0, |pen| pen.other(row, DELETE));
}

#[inline(always)]
pub(super) fn create(
    out: &mut Buffer<u8>,
    (row, kind): (Row, EntityKind),
    parent: Option<Row>,
    place: &Place,
    data: &[Datum],
) {
    let held = || data.iter().filter(|datum| !datum.bytes.is_empty());
    let number = match kind {
        EntityKind::Player => 0,
        EntityKind::Monster => 1,
        EntityKind::Object => 2,
    };
    record(out, 0, |pen| {
        pen.other(row, CREATE + number);
        pen.parent(parent);
        pen.place(place);
        pen.put([held().map(|datum| 1 << datum.slot).sum()]);
    });
    for Datum { bytes, .. } in held() {
        record(out, bytes.len(), |pen| pen.sized(bytes));
    }
}

pub(super) fn parent(out: &mut Buffer<u8>, row: Row, parent: Option<Row>) {
    record(out, 0, |pen| {
        pen.other(row, PARENT);
        pen.parent(parent);
    });
}

#[inline]
pub(super) fn datum(out: &mut Buffer<u8>, row: Row, Datum { slot, bytes, .. }: &Datum) {
    record(out, bytes.len(), |pen| {
        pen.other(row, DATA + slot);
        pen.sized(bytes);
    });
}

#[inline]
pub(super) fn message(out: &mut Buffer<u8>, row: Row, bytes: &[u8]) {
    record(out, bytes.len(), |pen| {
        pen.other(row, MESSAGE);
        pen.sized(bytes);
    });
}

pub(super) fn enter(out: &mut Buffer<u8>, row: Row, tick_rate: f64, precision: f32, up: Up, rings: &[Point]) {
    record(out, 5 * rings.len(), |pen| {
        pen.other(row, ENTER);
        pen.put(tick_rate.to_le_bytes());
        pen.put(precision.to_le_bytes());
        pen.put([u8::from(up == Up::Y)]);
        pen.number(rings.len() as u64);
        for &[distance, period] in rings {
            pen.put(distance.to_le_bytes());
            pen.put([period as u8]);
        }
    });
}

pub(super) fn leave(out: &mut Buffer<u8>, row: Row) {
    record(out, 0, |pen| pen.other(row, LEAVE));
}

/// A frame that is being written at the end of a buffer.
pub(super) struct OpenFrame {
    /// Where its tick is, and where its records start.
    tick: usize,
    records: usize,
}

impl OpenFrame {
    /// Leaves room for what can be written only when the length is known.
    #[inline(always)]
    pub fn new(out: &mut Buffer<u8>, tick: u64, is_crowded: bool) -> Self {
        let start = out.len();
        record(out, 0, |pen| {
            pen.len = LONGEST_START;
            pen.number(tick << 1 | u64::from(is_crowded));
        });
        Self { tick: start + LONGEST_START, records: out.len() }
    }

    /// Where it starts. One without records is taken back.
    #[inline(always)]
    pub fn close(self, out: &mut Buffer<u8>) -> Option<usize> {
        if out.len() == self.records {
            out.truncate(self.tick - LONGEST_START);
            return None;
        }
        let mut length = out.len() - self.tick;
        let mut bytes = u64::from(VERSION);
        let mut count = 1;
        while length >= 0x80 {
            bytes |= u64::from(length as u8 | 0x80) << (8 * count);
            length >>= 7;
            count += 1;
        }
        bytes |= (length as u64) << (8 * count);
        count += 1;
        let start = bytes << (8 * (LONGEST_START - count));
        out[self.tick - LONGEST_START..self.tick].copy_from_slice(&start.to_le_bytes());
        Some(self.tick - count)
    }
}
