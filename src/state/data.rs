//! The host's own bytes on one map: each entity's data, and what has been said since the latest tick.

use super::{Address, Entities, World};
use crate::error::{Error, Result};
use crate::ids::{EntityId, Row};
use crate::limits::{self, DATA_SLOTS, MAX_DATA, MAX_MESSAGE};
use crate::store::{BitSet, Paged, recycle};

#[derive(Clone)]
pub(crate) struct Datum {
    pub slot: u8,
    /// Since the latest tick. Only then can it be empty.
    pub is_changed: bool,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Data {
    /// In order of slot.
    pub(super) by_row: Paged<Vec<Datum>>,
    pub changed: BitSet,
    /// In order, each with who said it.
    pub said: Vec<(Row, Vec<u8>)>,
}

impl Data {
    #[inline]
    pub fn of(&self, row: Row) -> &[Datum] {
        self.by_row.get(row).map_or(&[], |data| data)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: Row) {
        if let Some(data) = self.by_row.get(row) {
            crate::store::prefetch(data);
        }
    }

    pub fn bytes(&self, row: Row, slot: u8) -> &[u8] {
        self.of(row).iter().find(|datum| datum.slot == slot).map_or(&[], |datum| &datum.bytes)
    }

    pub(super) fn put(&mut self, row: Row, datum: Datum) {
        if datum.is_changed {
            self.changed.insert(row);
        }
        let data = self.by_row.entry(row);
        match data.binary_search_by_key(&datum.slot, |it| it.slot) {
            Ok(found) => data[found] = datum,
            Err(place) => data.insert(place, datum),
        }
    }

    /// What an entity has said since the latest tick.
    pub(super) fn said_by(&self, row: Row) -> Vec<Vec<u8>> {
        self.said.iter().filter(|said| said.0 == row).map(|said| said.1.clone()).collect()
    }

    /// For one that comes from another map, perhaps back to the row that it left in this tick.
    pub(super) fn take_in(&mut self, row: Row, data: Vec<Datum>, said: Vec<Vec<u8>>) {
        for datum in data {
            self.put(row, datum);
        }
        if !said.is_empty() {
            self.said.retain(|said| said.0 != row);
            self.said.extend(said.into_iter().map(|bytes| (row, bytes)));
        }
    }

    /// Before the entities end theirs.
    pub(super) fn end_tick(&mut self, entities: &Entities) {
        for row in self.changed.iter() {
            let data = self.by_row.entry(row);
            data.retain(|datum| !datum.bytes.is_empty());
            for datum in data {
                datum.is_changed = false;
            }
        }
        for row in entities.edited().iter() {
            if !entities.is_here(row) {
                self.by_row.take(row);
            }
        }
        self.changed.clear();
        recycle(&mut self.said);
    }
}

pub(crate) fn check_slot(slot: u8) -> Result<()> {
    if slot >= DATA_SLOTS {
        return Err(Error::invalid("slot", format_args!("must be from 0 to {}, not {slot}", DATA_SLOTS - 1)));
    }
    Ok(())
}

fn check_size(bytes: &[u8], most: usize) -> Result<()> {
    if bytes.len() > most {
        let message = format!("{} bytes are past the limit of {most}", bytes.len());
        return Err(limits::past_limit("bytes", message));
    }
    Ok(())
}

impl World {
    pub fn set_data(&mut self, id: EntityId, slot: u8, bytes: Vec<u8>) -> Result<()> {
        let Address { map, row, .. } = self.address(id)?;
        check_slot(slot)?;
        check_size(&bytes, MAX_DATA)?;
        if self.map(map).data.bytes(row, slot) != bytes {
            self.map_mut(map).data.put(row, Datum { slot, is_changed: true, bytes });
        }
        Ok(())
    }

    pub fn say(&mut self, id: EntityId, bytes: Vec<u8>) -> Result<()> {
        let Address { map, row, .. } = self.address(id)?;
        check_size(&bytes, MAX_MESSAGE)?;
        self.map_mut(map).data.said.push((row, bytes));
        Ok(())
    }
}
