//! What bars sight and what bars walking: one set of tiles, until a map has a barrier or a screen.

use super::Walls;
use super::regions::Regions;
use crate::error::Result;
use crate::geometry::{Point, Square};
use crate::named::named_enum;
use parking_lot::Mutex;

named_enum! {
    /// One of the two things that a wall bars.
    Aspect {
        /// A tile that bars only this is a barrier.
        Walking = "walking",
        /// A tile that bars only this is a screen.
        Sight = "sight",
    }
}

pub(crate) struct Obstacles {
    pub(super) sight: Walls,
    /// None while it is the same.
    pub(super) walking: Option<Box<Walls>>,
    regions: Mutex<Regions>,
}

impl Obstacles {
    pub fn new(open: Walls) -> Self {
        Self { sight: open, walking: None, regions: Mutex::default() }
    }

    #[inline(always)]
    pub fn sight(&self) -> &Walls {
        &self.sight
    }

    #[inline(always)]
    pub fn walking(&self) -> &Walls {
        self.walking.as_deref().unwrap_or(&self.sight)
    }

    /// The tiles that bar an aspect, or else both.
    pub fn barring(&self, only: Option<Aspect>) -> std::borrow::Cow<'_, Walls> {
        use std::borrow::Cow::{Borrowed, Owned};
        match (only, &self.walking) {
            (Some(Aspect::Walking), _) => Borrowed(self.walking()),
            (None, Some(walking)) => Owned(self.sight.shared_with(walking)),
            _ => Borrowed(&self.sight),
        }
    }

    /// Whether an obstacle of any sort is between two points.
    #[inline]
    pub fn between(&self, a: Point, b: Point) -> bool {
        self.sight.between(a, b) || self.walking.as_ref().is_some_and(|walking| walking.between(a, b))
    }

    /// Whether a walker can get from one open tile to another, however far round.
    pub(super) fn joins(&self, one: Square, other: Square) -> bool {
        self.regions.lock().are_joined(self.walking(), one, other)
    }

    /// Blocks or opens the tiles whose centres lie in `area`: for one aspect, or else for both.
    pub fn set(&mut self, area: [f32; 4], only: Option<Aspect>, blocked: bool) -> Result<()> {
        let tiles = self.sight.covered_by(area)?;
        let [walking, sight] =
            [Aspect::Walking, Aspect::Sight].map(|aspect| only.is_none_or(|only| only == aspect));
        if blocked && sight {
            self.sight.check_room(area, tiles)?;
        }
        if blocked && walking {
            self.walking().check_room(area, tiles)?;
        }
        if only.is_some() {
            self.walking.get_or_insert_with(|| Box::new(self.sight.clone()));
        }
        let version = self.walking().version;
        self.walking.iter_mut().filter(|_| walking).for_each(|walls| walls.set(tiles, blocked));
        if sight {
            self.sight.set(tiles, blocked);
        }
        if self.walking().version != version {
            self.regions.get_mut().note_change(tiles);
        }
        Ok(())
    }
}
