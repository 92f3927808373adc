//! What is new of each entity of one map in this tick, encoded once for all its clients.

use super::records::{self, Cell, Place, TICK_PARTS, Way};
use crate::each::Each;
use crate::geometry::{facing_byte, squared_apart};
use crate::ids::{Row, Time};
use crate::settings::USUAL_LONGEST_STEP;
use crate::state::{Map, World};
use crate::store::{BitSet, Buffer, prefetch, recycle, rows_in};

/// It began a leg, stopped or turned on one. No update needs to be due for that to be sent.
pub(super) const WALKED: u8 = 1;
/// It went to another block, or further than a short record tells.
pub(super) const STRAYED: u8 = 2;
pub(super) const TELEPORTED: u8 = 4;
pub(super) const OF_PLACE: u8 = WALKED | STRAYED | TELEPORTED;
pub(super) const NEW_DATA: u8 = 8;
pub(super) const NEW_PARENT: u8 = 16;
pub(super) const SPOKE: u8 = 32;

/// A short record has 16 bits of each number. A block and a step together are less than half of that range.
const BLOCK_BITS: u32 = 14;
const SHORT_STEP: u32 = 1 << 13;
/// Under `view_walls`, how many seconds of a leg are told.
const SECONDS_AHEAD: f64 = 0.5;
/// Otherwise, in ticks: some years.
const TICKS_AHEAD: Time = 1 << 32;

/// A record of up to 15 bytes, and then its length; or where a longer one is, and then [`Self::LONG`].
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Record([u8; 16]);

impl Record {
    const LONG: u8 = u8::MAX;

    #[inline(always)]
    fn new((bytes, len): (u128, u32)) -> Self {
        Self((bytes | u128::from(len) << 120).to_le_bytes())
    }
}

#[derive(Default)]
pub(in crate::tick) struct News {
    /// By row: what an update of it says. That is nothing for one that goes on along its leg.
    records: Vec<Record>,
    long_records: Buffer<u8>,
    /// A bit for each row whose record is known to be empty, which saves loading it. None while nobody walks.
    silent: Vec<u64>,
    /// By row.
    flags: Vec<u8>,
    flagged: BitSet,
    /// Their records hold for this tick only.
    passing: BitSet,
    /// Those with news that no update stands for.
    pub unannounced: BitSet,
    /// Each who spoke and the number of its message, in order.
    messages: Vec<(Row, u32)>,
    now: Time,
    cells_in_unit: f64,
    /// How many ticks of a leg are told. With 0, walkers take steps.
    ahead: Time,
    longest_step: f32,
    tick_rate: f64,
}

impl News {
    pub fn update(&mut self, world: &World, map @ Map { entities, walkers, def, .. }: &Map) {
        let is_new = self.records.is_empty();
        self.now = map.time(world.tick);
        self.tick_rate = world.config.tick_rate;
        self.cells_in_unit = 1.0 / f64::from(def.precision);
        self.longest_step =
            if def.longest_step > 0.0 { def.longest_step } else { USUAL_LONGEST_STEP * def.units_per_metre };
        self.ahead = if def.view_walls { (SECONDS_AHEAD * self.tick_rate) as Time } else { TICKS_AHEAD };
        self.records.resize(entities.rows() as usize, Record::default());
        self.flags.resize(entities.rows() as usize, 0);
        self.long_records.recycle_for(self.long_records.len());
        for row in self.flagged.iter() {
            self.flags[row as usize] = 0;
        }
        self.flagged.clear();
        self.unannounced.clear();
        self.silent.clear();

        let mut passing = std::mem::take(&mut self.passing);
        if is_new {
            for row in entities.taken() {
                passing.insert(row);
            }
        }
        passing.extend(entities.edited());
        for row in passing.iter() {
            self.records[row as usize] = if self.is_on_leg(map, row) {
                Record::default()
            } else {
                Record::new(records::step(
                    row,
                    self.cell(entities.point(row)),
                    facing_byte(entities.angle(row)),
                ))
            };
        }
        passing.clear();
        self.passing = passing;

        for (index, moved) in entities.places.moved().words() {
            let on_legs =
                if self.ahead > 0 { walkers.moving.word(index) | walkers.relaid.word(index) } else { 0 };
            for row in rows_in(index, moved & !on_legs) {
                self.note_step(map, row);
            }
        }
        if self.ahead > 0 {
            self.note_legs(map);
            self.note_silent(map);
        }
        self.note_the_rest(map);
    }

    fn note_silent(&mut self, Map { entities, walkers, .. }: &Map) {
        if !walkers.moving.is_empty() {
            self.silent.resize(entities.rows().div_ceil(64) as usize, 0);
        }
        for (index, moving) in walkers.moving.words() {
            self.silent[index as usize] = moving & !self.passing.word(index);
        }
    }

    #[inline(always)]
    fn cell(&self, point: [f32; 3]) -> Cell {
        // Adding this leaves the nearest whole number in the low bits.
        const SHIFT: f64 = 6_755_399_441_055_744.0;
        point.each(|along| (f64::from(along) * self.cells_in_unit + SHIFT).to_bits() as i32)
    }

    #[inline(always)]
    pub fn is_on_leg(&self, map: &Map, row: Row) -> bool {
        self.ahead > 0 && map.walkers.moving.contains(row)
    }

    fn flag(&mut self, row: Row, flags: u8) {
        self.flags[row as usize] |= flags;
        self.flagged.insert(row);
    }

    #[inline(always)]
    fn note_step(&mut self, map @ Map { entities, .. }: &Map, row: Row) {
        let [was, is] = [entities.earlier_point(row), entities.point(row)];
        let [from, to] = [self.cell(was), self.cell(is)];
        self.records[row as usize] = Record::new(records::step(row, to, facing_byte(entities.angle(row))));
        // Blocks are centred on 0, where many stand.
        let block = |along: i32| (along + (1 << (BLOCK_BITS - 1))) >> BLOCK_BITS;
        let strays = (block(from[0]) ^ block(to[0]))
            | (block(from[1]) ^ block(to[1]))
            | (block(from[2]) ^ block(to[2]));
        if strays != 0 {
            self.flag(row, STRAYED);
        }
        let is_far = squared_apart(was, is) > self.longest_step * self.longest_step;
        if is_far | is_beyond_short(from, to) {
            self.note_place(map, row, STRAYED);
        }
    }

    fn note_legs(&mut self, map @ Map { entities, walkers, .. }: &Map) {
        for row in walkers.relaid.iter() {
            if !entities.is_here(row) {
                continue;
            }
            if self.has_come_as_told(map, row) {
                self.records[row as usize] = Record::default();
                self.passing.insert(row);
            } else {
                self.note_place(map, row, WALKED);
            }
        }
        for (index, turned) in entities.turned().words() {
            for row in rows_in(index, turned & walkers.moving.word(index) & !walkers.relaid.word(index)) {
                self.note_place(map, row, WALKED);
            }
        }
        if map.def.view_walls {
            for (index, moving) in walkers.moving.words() {
                if (self.now + Time::from(index)) % self.ahead == 0 {
                    for row in rows_in(index, moving & !self.flagged.word(index)) {
                        self.note_place(map, row, WALKED);
                    }
                }
            }
        }
    }

    /// Whether it has stopped just where and when its clients expect.
    fn has_come_as_told(&self, Map { entities, walkers, def, .. }: &Map, row: Row) -> bool {
        let leg = walkers.legs.value(row);
        !(def.view_walls || walkers.moving.contains(row) || entities.turned().contains(row))
            && leg.arrives > (self.now - 1) as f64
            && leg.arrives <= self.now as f64
            && leg.to == entities.point(row)
    }

    /// Gives an entity a record that says all about its place.
    #[inline(never)]
    fn note_place(&mut self, map @ Map { entities, .. }: &Map, row: Row, mut flags: u8) {
        let mut place = self.place(map, row);
        place.is_teleport = self.has_teleported(map, row);
        // Without ground a leg may be so steep that its rounded time leaves a client far off in height.
        let may_be_off = flags & WALKED != 0 && entities.is_tall() && !map.terrain.has_ground();
        place.is_whole = place.is_teleport
            || may_be_off
            || is_beyond_short(self.cell(entities.earlier_point(row)), place.at);
        if place.is_teleport {
            flags |= TELEPORTED;
        }
        self.flag(row, flags);
        if !entities.places.moved().contains(row) {
            self.unannounced.insert(row);
        }
        self.passing.insert(row);
        let record = &mut self.records[row as usize];
        if !place.is_whole && place.way.is_none() {
            *record = Record::new(records::step(row, place.at, place.facing));
            return;
        }
        let start = self.long_records.len();
        records::place(&mut self.long_records, row, &place);
        let end = self.long_records.len();
        *record = Record::new((start as u128 | (end as u128) << 56, Record::LONG.into()));
    }

    /// A step may be as long as the speed of whoever carries it allows.
    fn has_teleported(&self, Map { entities, families, .. }: &Map, row: Row) -> bool {
        let squared = squared_apart(entities.earlier_point(row), entities.point(row));
        if squared <= self.longest_step * self.longest_step {
            return false;
        }
        let profile = entities.profile(families.root_of(row));
        let step = f64::from(profile.speed.max(profile.chase_speed.unwrap_or(0.0))) / self.tick_rate;
        f64::from(squared) > 2.0 * step * step
    }

    fn note_the_rest(&mut self, Map { data, families, .. }: &Map) {
        recycle(&mut self.messages);
        self.messages.extend((0..).zip(&data.said).map(|(number, said)| (said.0, number)));
        self.messages.sort_unstable();
        let with_data = data.changed.iter().map(|row| (row, NEW_DATA));
        let speakers = data.said.iter().map(|said| (said.0, SPOKE));
        for (row, flag) in with_data.chain(speakers).chain(families.remounted().map(|row| (row, NEW_PARENT)))
        {
            self.flag(row, flag);
            self.unannounced.insert(row);
        }
    }

    /// Whole, and with the rest of its leg.
    #[inline(always)]
    pub(super) fn place(&self, map @ Map { entities, walkers, .. }: &Map, row: Row) -> Place {
        let mut way = None;
        if self.is_on_leg(map, row) {
            let leg = walkers.legs.value(row);
            let until = leg.arrives.min((self.now + self.ahead) as f64);
            let parts = ((until - self.now as f64) * TICK_PARTS + 0.5) as u64;
            way = Some(Way { to: self.cell(leg.at(until)), parts: parts.max(1), is_link: leg.is_link });
        }
        let at = self.cell(entities.point(row));
        Place { at, facing: facing_byte(entities.angle(row)), way, is_whole: true, is_teleport: false }
    }

    pub(super) fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    pub(super) fn flags(&self) -> &[u8] {
        &self.flags
    }

    pub fn is_any(&self) -> bool {
        !self.flagged.is_empty()
    }

    /// The numbers of an entity's messages.
    pub(super) fn messages_of(&self, row: Row) -> impl Iterator<Item = u32> {
        let first = self.messages.partition_point(|message| message.0 < row);
        self.messages[first..].iter().take_while(move |message| message.0 == row).map(|message| message.1)
    }

    pub fn has_silent(&self) -> bool {
        !self.silent.is_empty()
    }

    /// Lists those whose records may say something.
    #[inline(always)]
    pub fn sift(&self, rows: &[Row], into: &mut Buffer) {
        let room = into.room(rows.len());
        let mut count = 0;
        for &row in rows {
            room[count] = row;
            count += usize::from(self.silent[row as usize / 64] >> (row % 64) & 1 == 0);
        }
        into.keep(count);
    }

    /// Starts loading the first few of some records. A crowd's stay in the cache by themselves.
    #[inline(always)]
    pub fn prefetch(&self, rows: &[Row]) {
        for &row in rows.iter().take(8) {
            prefetch(&self.records[row as usize]);
        }
    }

    /// Starts loading what a create reads.
    #[inline(always)]
    pub fn prefetch_create(&self, Map { entities, walkers, data, .. }: &Map, row: Row) {
        entities.prefetch_pose(row);
        data.prefetch(row);
        if walkers.moving.contains(row)
            && let Some(leg) = walkers.legs.get(row)
        {
            crate::store::prefetch_all(leg);
        }
    }

    /// Copies the records of some entities.
    #[inline(always)]
    pub(super) fn copy(&self, mut rows: &[Row], out: &mut Buffer<u8>) {
        while !rows.is_empty() {
            let room = out.room(size_of::<Record>() * rows.len());
            let mut len = 0;
            let mut long = None;
            while let Some(&row) = rows.split_off_first() {
                let Record(bytes) = &self.records[row as usize];
                if bytes[15] == Record::LONG {
                    long = Some(u128::from_le_bytes(*bytes));
                    break;
                }
                room[len..len + 16].copy_from_slice(bytes);
                len += usize::from(bytes[15]);
            }
            out.keep(len);
            if let Some(long) = long {
                let [start, end] = [long, long >> 56].each(|bits| (bits % (1 << 56)) as usize);
                out.extend(&self.long_records[start..end]);
            }
        }
    }
}

#[inline(always)]
fn is_beyond_short(from: Cell, to: Cell) -> bool {
    (from[0].abs_diff(to[0]) | from[1].abs_diff(to[1]) | from[2].abs_diff(to[2])) >= SHORT_STEP
}
