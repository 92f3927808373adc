//! Things that change from tick to tick, kept as their changes.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;

/// Counted from the recording's first, which keeps it exact in an `f32`. The tick before that is -1.
pub type Moment = i32;

/// Rows of numbers, laid end to end. The first number of a row is the moment from which it holds.
#[derive(Default)]
pub struct Timeline(Vec<f32>);

impl Timeline {
    /// Adds a row unless it says what the last one does. Returns how many numbers were added.
    pub fn set(&mut self, now: Moment, row: &[f32]) -> usize {
        if self.0.ends_with(row) && !self.0.is_empty() {
            return 0;
        }
        self.0.push(now as f32);
        self.0.extend(row);
        row.len() + 1
    }
}

impl Serialize for Timeline {
    /// Whole numbers lose their ".0", which is a fifth of the page.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for number in &self.0 {
            if number.fract() == 0.0 {
                list.serialize_element(&(*number as i64))?
            } else {
                list.serialize_element(number)?
            }
        }
        list.end()
    }
}

/// A rectangle, the first and last moment in which it is there, and how it changes meanwhile.
#[derive(Serialize)]
pub struct Span([f32; 4], Moment, Moment, pub Timeline);

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Spans {
    all: Vec<Span>,
    /// By the bits of its rectangle.
    #[serde(skip)]
    latest: HashMap<[u32; 4], usize>,
}

impl Spans {
    /// The span of a rectangle that was there a tick ago, or else a new one, which adds to `numbers`.
    pub fn keep(&mut self, now: Moment, rect: [f32; 4], numbers: &mut usize) -> &mut Span {
        let index = self.latest.entry(rect.map(f32::to_bits)).or_insert(usize::MAX);
        if self.all.get(*index).is_none_or(|span| span.2 + 1 < now) {
            *index = self.all.len();
            self.all.push(Span(rect, now, now, Timeline::default()));
            *numbers += 7;
        }
        self.all[*index].2 = now;
        &mut self.all[*index]
    }

    pub fn keep_all(&mut self, now: Moment) {
        self.all.iter_mut().filter(|span| span.2 + 1 == now).for_each(|span| span.2 = now);
    }
}

/// Values that are written once, and referred to by their index.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Table<T> {
    all: Vec<T>,
    #[serde(skip)]
    indexes: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn index_of(&mut self, value: T) -> u32 {
        *self.indexes.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            self.all.len() as u32 - 1
        })
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }
}
