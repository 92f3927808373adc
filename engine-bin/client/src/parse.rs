//! From a frame's bytes to its records. Nothing here knows the world.

use std::fmt;

const VERSION: u8 = 1;
/// No number has more bytes, so JavaScript holds each exactly.
const LONGEST_NUMBER: usize = 7;
const IDS: u64 = 1 << 24;
pub(crate) const SLOTS: usize = 8;

/// What an entity was spawned as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A player.
    Player,
    /// A monster.
    Monster,
    /// An object.
    Object,
}

/// Why a frame was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damaged {
    pub(crate) byte: usize,
    pub(crate) cause: &'static str,
}

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the frame is refused at byte {}: {}", self.byte, self.cause)
    }
}

impl std::error::Error for Damaged {}

/// What a client is told on entering a map.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub tick_rate: f64,
    pub precision: f64,
    pub is_y_up: bool,
    /// Each a distance and a period.
    pub rings: Vec<(f64, f64)>,
}

/// In multiples of the precision, with the height last.
pub(crate) struct Place {
    /// Unless it is whole, only the low 16 bits of each.
    pub at: [i64; 3],
    pub has_height: bool,
    pub is_whole: bool,
    pub is_teleport: bool,
    /// In degrees.
    pub facing: f64,
    /// How far it goes, and in how many ticks.
    pub leg: Option<([i64; 3], f64)>,
    pub is_link: bool,
}

pub(crate) enum What<'a> {
    Enter(Map),
    Leave,
    Delete,
    Create { kind: Kind, parent: Option<u32>, place: Place, data: Box<[&'a [u8]; SLOTS]> },
    Place(Place),
    Parent(Option<u32>),
    Data(u8, &'a [u8]),
    Message(&'a [u8]),
}

pub(crate) struct Record<'a> {
    /// Where it starts.
    pub byte: usize,
    pub id: u32,
    pub what: What<'a>,
}

pub(crate) struct Frame<'a> {
    pub tick: u64,
    pub is_crowded: bool,
    pub records: Vec<Record<'a>>,
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

const CUT_SHORT: &str = "it ends too early";

impl<'a> Cursor<'a> {
    fn require(&self, holds: bool, cause: &'static str) -> Result<(), Damaged> {
        if holds { Ok(()) } else { Err(Damaged { byte: self.at, cause }) }
    }

    fn take(&mut self, count: u64) -> Result<&'a [u8], Damaged> {
        self.require(count <= (self.bytes.len() - self.at) as u64, CUT_SHORT)?;
        let start = self.at;
        self.at += count as usize;
        Ok(&self.bytes[start..self.at])
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damaged> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N as u64)?);
        Ok(array)
    }

    fn byte(&mut self) -> Result<u8, Damaged> {
        Ok(self.take(1)?[0])
    }

    fn number(&mut self) -> Result<u64, Damaged> {
        let mut number = 0;
        for index in 0..LONGEST_NUMBER {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << (7 * index);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Damaged { byte: self.at, cause: "a number is too long" })
    }

    fn signed(&mut self) -> Result<i64, Damaged> {
        let number = self.number()?;
        self.require(number < 1 << 33, "a place is too far out")?;
        Ok((number >> 1) as i64 ^ -((number & 1) as i64))
    }

    fn sized(&mut self) -> Result<&'a [u8], Damaged> {
        let count = self.number()?;
        self.take(count)
    }

    fn id(&self, number: u64) -> Result<u32, Damaged> {
        self.require(number < IDS, "an id is too large")?;
        Ok(number as u32)
    }

    fn parent(&mut self) -> Result<Option<u32>, Damaged> {
        match self.number()? {
            0 => Ok(None),
            number => Ok(Some(self.id(number - 1)?)),
        }
    }

    fn short(&mut self) -> Result<i64, Damaged> {
        Ok(u16::from_le_bytes(self.array()?).into())
    }

    fn facing(&mut self) -> Result<f64, Damaged> {
        Ok(f64::from(self.byte()? as i8) * (360.0 / 256.0))
    }

    fn step(&mut self, has_height: bool) -> Result<Place, Damaged> {
        let [x, y] = [self.short()?, self.short()?];
        let facing = self.facing()?;
        let at = [x, y, if has_height { self.short()? } else { 0 }];
        Ok(Place { at, has_height, is_whole: false, is_teleport: false, facing, leg: None, is_link: false })
    }

    fn place(&mut self) -> Result<Place, Damaged> {
        let flags = self.byte()?;
        self.require(flags < 32, "a place has an unknown flag")?;
        let [has_height, is_whole, is_teleport, has_leg, is_link] =
            [1, 2, 4, 8, 16].map(|flag| flags & flag != 0);
        let axes = if has_height { 3 } else { 2 };
        let mut at = [0; 3];
        for along in &mut at[..axes] {
            *along = if is_whole { self.signed()? } else { self.short()? };
        }
        let facing = self.facing()?;
        let mut leg = None;
        if has_leg {
            let mut way = [0; 3];
            for along in &mut way[..axes] {
                *along = self.signed()?;
            }
            leg = Some((way, self.number()? as f64 / 256.0));
        }
        Ok(Place { at, has_height, is_whole, is_teleport, facing, leg, is_link })
    }

    fn create(&mut self, kind: Kind) -> Result<What<'a>, Damaged> {
        let parent = self.parent()?;
        let place = self.place()?;
        self.require(place.is_whole, "a create has only part of its place")?;
        let filled = self.byte()?;
        let mut data = Box::new([&[][..]; SLOTS]);
        for (slot, bytes) in data.iter_mut().enumerate() {
            if filled >> slot & 1 == 1 {
                *bytes = self.sized()?;
            }
        }
        Ok(What::Create { kind, parent, place, data })
    }

    fn map(&mut self) -> Result<Map, Damaged> {
        let tick_rate = f64::from_le_bytes(self.array()?);
        let precision = f64::from(f32::from_le_bytes(self.array()?));
        let up = self.byte()?;
        let is_sound =
            tick_rate > 0.0 && tick_rate <= 1000.0 && precision > 0.0 && precision <= 1_048_576.0 && up < 2;
        self.require(is_sound, "its map cannot be")?;
        let mut rings = Vec::new();
        for _ in 0..self.number()? {
            let distance = f32::from_le_bytes(self.array()?).into();
            let period = self.byte()?;
            self.require(period > 0, "its map cannot be")?;
            rings.push((distance, period.into()));
        }
        Ok(Map { tick_rate, precision, is_y_up: up == 1, rings })
    }

    fn record(&mut self) -> Result<Record<'a>, Damaged> {
        let byte = self.at;
        let first = self.number()?;
        let id = self.id(first >> 2)?;
        let what = match first & 3 {
            0 => What::Place(self.step(false)?),
            1 => What::Place(self.step(true)?),
            2 => What::Place(self.place()?),
            _ => match self.byte()? {
                0 => What::Delete,
                1 => self.create(Kind::Player)?,
                2 => self.create(Kind::Monster)?,
                3 => self.create(Kind::Object)?,
                4 => What::Parent(self.parent()?),
                5 => What::Message(self.sized()?),
                6 => What::Enter(self.map()?),
                7 => What::Leave,
                what @ 8..16 => What::Data(what - 8, self.sized()?),
                _ => return Err(Damaged { byte: self.at, cause: "a record is of an unknown sort" }),
            },
        };
        Ok(Record { byte, id, what })
    }

    /// Of the whole frame.
    fn length(&mut self) -> Result<u64, Damaged> {
        let version = self.byte()?;
        self.require(version == VERSION, "it is of another version than 1")?;
        Ok(self.number()? + self.at as u64)
    }
}

/// How many bytes the frame has that a stream starts with, or `None` while too few have come to tell.
///
/// # Errors
/// If no frame starts like that.
pub fn frame_length(start: &[u8]) -> Result<Option<u64>, Damaged> {
    match (Cursor { bytes: start, at: 0 }).length() {
        Err(Damaged { cause: CUT_SHORT, .. }) => Ok(None),
        length => length.map(Some),
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Frame<'_>, Damaged> {
    let mut cursor = Cursor { bytes, at: 0 };
    let length = cursor.length()?;
    cursor.require(length == bytes.len() as u64, "it is not as long as it says")?;
    let tick = cursor.number()?;
    let mut records = vec![cursor.record()?];
    while cursor.at < bytes.len() {
        records.push(cursor.record()?);
    }
    Ok(Frame { tick: tick >> 1, is_crowded: tick & 1 == 1, records })
}
