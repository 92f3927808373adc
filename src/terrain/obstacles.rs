//! What bars sight and what bars walking: one set of tiles, until a map has a barrier or a screen.

use parking_lot::Mutex;

use super::regions::Regions;
use super::surface::Surface;
use super::walls::MAX_DEPTH_IN_WALL;
use super::{RouteRequest, SharedGround, Walls};
use crate::each::Each;
use crate::error::Result;
use crate::geometry::{Point, Rect, Square, Squares, distance_squared, within};
use crate::named::named_enum;
use crate::pose::Up;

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

/// A map's tiles, and the ground that they stand on if it has any.
pub(crate) struct Terrain {
    pub(super) sight: Walls,
    /// None while it is the same.
    pub(super) walking: Option<Box<Walls>>,
    regions: Mutex<Regions>,
    pub(super) surface: Option<Box<Surface>>,
    /// The ground's own barriers, which no command opens.
    cliffs: Vec<Squares>,
}

impl Terrain {
    pub fn new(open: Walls) -> Self {
        Self { sight: open, walking: None, regions: Mutex::default(), surface: None, cliffs: Vec::new() }
    }

    /// The map must have no walls yet.
    pub fn lay(&mut self, ground: SharedGround, up: Up, eye_height: Option<f32>) -> Result<()> {
        let barriers = ground.0.tile_barriers();
        self.surface = Some(Box::new(Surface::new(ground, up, eye_height, barriers.is_none())));
        for (area, tiles) in barriers
            .into_iter()
            .flatten()
            .map(|area| (area, self.sight.overlapped_by(area)))
            .filter(|it| it.1.count() > 0)
        {
            let walking = self.walking.get_or_insert_with(|| Box::new(self.sight.clone()));
            walking.check_room(area, tiles)?;
            walking.set(tiles, true);
            self.cliffs.push(tiles);
        }
        Ok(())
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
            (None, Some(walking)) => Owned(self.sight.shared_with(walking, walking.tiles)),
            _ => Borrowed(&self.sight),
        }
    }

    /// What a walker may not cross on its way out of a blocked tile: the walls around it, if it stands in a barrier.
    /// From a wall itself any way will do.
    pub(super) fn walls_around(&self, point: Point, reach: f32) -> Walls {
        let area = Rect::around(point, reach);
        let walls = self.walking.as_ref().map(|it| self.sight.shared_with(it, it.tiles_under(area)));
        walls.filter(|walls| !walls.holds(point)).unwrap_or_default()
    }

    /// The open tile by which a walker leaves a blocked one; of equals, the one nearer `towards`.
    pub fn way_out(&self, point: Point, towards: Point) -> Option<Square> {
        let reach = 2.0 * MAX_DEPTH_IN_WALL as f32 * self.sight.tile_size as f32;
        self.walking().nearest_open(point, towards, &self.walls_around(point, reach))
    }

    /// Whether a walker can get from one open tile to another, however far round.
    pub(super) fn joins(&self, one: Square, other: Square) -> bool {
        self.regions.lock().are_joined(self.walking(), one, other)
    }

    /// Whether there is a route, however far round. It takes no search.
    pub fn has_route(&self, from: Point, to: Point) -> bool {
        self.walking().is_empty() || RouteRequest::between(from, to).ends(self).is_some()
    }

    /// [`approach`](Self::approach), among the places that `will_do` besides.
    pub(super) fn approach_on_tiles(
        &self,
        from: Point,
        target: Point,
        reach: f32,
        will_do: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        if self.has_route(from, target) && will_do(target) {
            return Some(target);
        }
        let walls = self.walking();
        let start = walls.open_tile_at(from).or_else(|| self.way_out(from, target))?;
        let area =
            walls.tiles_under(Rect::around(target, reach.min(MOST_TILES_AWAY * walls.tile_size as f32)));
        let nearest = |tiles| walls.outline(tiles).widened(-walls.tile_size as f32 / 64.0).clamp(target);
        let mut best = None;
        let mut tries = MOST_LINES_TRIED;
        let mut offer = |place: Point| {
            let rank = [target, from].each(|to| distance_squared(place, to).to_bits());
            if !(within(place, target, reach) && best.is_none_or(|(least, _)| rank < least))
                || walls.holds(place)
            {
                return false;
            }
            let is_screened = self.sight.between(place, target) || !will_do(place);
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
            [Aspect::Walking, Aspect::Sight].each(|aspect| only.is_none_or(|only| only == aspect));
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
        if walking && let Some(walls) = &mut self.walking {
            walls.set(tiles, blocked);
            if !blocked {
                for cliff in &self.cliffs {
                    if cliff.within(tiles).count() > 0 {
                        walls.set(cliff.within(tiles), true);
                    }
                }
            }
        }
        let sight_version = self.sight.version;
        if sight {
            self.sight.set(tiles, blocked);
        }
        // A barrier that becomes a wall, or stops being one, changes the ways out of it.
        let has_sight_changed = self.sight.version != sight_version;
        if let Some(walls) = self.walking.as_mut().filter(|it| has_sight_changed && it.any_blocked(tiles)) {
            walls.version = version + 1;
        }
        if self.walking().version != version {
            self.regions.get_mut().note_change(tiles);
            for surface in self.surface.iter_mut() {
                surface.walls.take();
            }
        }
        Ok(())
    }
}
