//! What bars sight and what bars walking: one set of tiles, until a map has a barrier or a screen.

use super::regions::Regions;
use super::{RouteRequest, Walls};
use crate::error::Result;
use crate::geometry::{Point, Rect, Square, Squares, distance_squared, within};
use crate::named::named_enum;
use parking_lot::Mutex;

/// These bound the search for a place within reach of a target.
const MOST_TILES_AWAY: f32 = 256.0;
const MOST_LINES_TRIED: usize = 1024;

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

    /// Whether a walker can get from one open tile to another, however far round.
    pub(super) fn joins(&self, one: Square, other: Square) -> bool {
        self.regions.lock().are_joined(self.walking(), one, other)
    }

    /// Whether there is a route, however far round. It takes no search.
    pub fn has_route(&self, from: Point, to: Point) -> bool {
        self.walking().is_empty() || RouteRequest { from, to, leash: None }.ends(self).is_some()
    }

    /// Where a walker has to go to have a target within reach and in sight: to the target if it can, and else to the
    /// nearest place that it can get to.
    pub fn approach(&self, from: Point, target: Point, reach: f32) -> Option<Point> {
        if self.has_route(from, target) {
            return Some(target);
        }
        let walls = self.walking();
        let start = walls.open_tile_at(from).or_else(|| walls.nearest_open(from, target))?;
        let area =
            walls.tiles_under(Rect::around(target, reach.min(MOST_TILES_AWAY * walls.tile_size as f32)));
        let nearest = |tiles| walls.outline(tiles).widened(-walls.tile_size as f32 / 64.0).clamp(target);
        let (mut best, mut tries) = (None, MOST_LINES_TRIED);
        let mut offer = |place: Point| {
            let rank = [target, from].map(|to| distance_squared(place, to).to_bits());
            if !(within(place, target, reach) && best.is_none_or(|(least, _)| rank < least))
                || walls.holds(place)
            {
                return false;
            }
            let is_screened = self.sight.between(place, target);
            best = if is_screened { best } else { Some((rank, place)) };
            is_screened
        };
        self.regions.lock().visit_joined(walls, start, area, |run| {
            // A window may show the target from further along.
            if offer(nearest(run)) {
                for tile in run.iter().take(tries) {
                    offer(nearest(Squares::spanning(tile, tile)));
                    tries -= 1;
                }
            }
        });
        best.map(|(_, place)| place)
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
