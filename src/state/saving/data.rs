//! The host's own bytes in a save.

use crate::error::{Result, ensure};
use crate::ids::Row;
use crate::limits::{DATA_SLOTS, MAX_DATA, MAX_MESSAGE};
use crate::state::data::{Data, Datum};
use crate::stored;

impl Data {
    /// `rows` gives the number that each entity goes by, if it is among those saved.
    pub(super) fn store(
        &self,
        rows: impl Iterator<Item = Row>,
        number: impl Fn(Row) -> Option<u32>,
    ) -> stored::Data {
        let mut stored = stored::Data::default();
        for row in rows {
            for Datum { slot, is_changed, bytes } in self.of(row).iter().cloned() {
                if let Some(owner) = number(row) {
                    stored.slots.push(stored::Datum { owner, slot, is_changed, bytes });
                }
            }
        }
        for (row, bytes) in &self.said {
            if let Some(speaker) = number(*row) {
                stored.said.push((speaker, bytes.clone()));
            }
        }
        stored
    }

    pub(super) fn check(stored: &stored::Data, is_saved: impl Fn(u32) -> bool) -> Result<()> {
        let fits = |it: &stored::Datum| {
            is_saved(it.owner)
                && it.slot < DATA_SLOTS
                && it.bytes.len() <= MAX_DATA
                && (it.is_changed || !it.bytes.is_empty())
        };
        ensure(stored.slots.iter().all(fits), "the data")?;
        ensure(stored.said.iter().all(|it| is_saved(it.0) && it.1.len() <= MAX_MESSAGE), "the messages")
    }

    /// Adds what has been [checked](Self::check).
    pub(super) fn load(&mut self, stored: stored::Data, row_of: impl Fn(u32) -> Row) {
        for stored::Datum { owner, slot, is_changed, bytes } in stored.slots {
            self.put(row_of(owner), Datum { slot, is_changed, bytes });
        }
        for (speaker, bytes) in stored.said {
            self.said.push((row_of(speaker), bytes));
        }
    }
}
