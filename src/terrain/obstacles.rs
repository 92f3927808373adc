//! What bars sight and what bars walking: one set of tiles, until a map has a barrier or a screen.

use parking_lot::Mutex;

use super::gates::{Gate, Gates};
use super::passage::WideBodies;
use super::regions::Regions;
use super::storeys::Storeys;
use super::surface::Surface;
use super::{Search, SharedGround, Walls};
use crate::each::Each;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Squares};
use crate::limits;
use crate::named::named_enum;
use crate::pose::Up;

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
    pub(super) regions: Mutex<Regions>,
    pub(super) wide_bodies: WideBodies,
    pub sight_gates: Gates,
    pub walking_gates: Gates,
    pub(super) storeys: Storeys,
    /// Room for the host's questions.
    pub(super) search: Mutex<Option<Box<Search>>>,
    pub(super) surface: Option<Box<Surface>>,
    /// The ground's own barriers, which no command opens.
    cliffs: Vec<Squares>,
}

impl Terrain {
    pub fn new(open: Walls) -> Self {
        Self {
            sight_gates: Gates::new(&open),
            walking_gates: Gates::new(&open),
            storeys: Storeys::default(),
            sight: open,
            walking: None,
            regions: Mutex::default(),
            wide_bodies: WideBodies::default(),
            search: Mutex::new(None),
            surface: None,
            cliffs: Vec::new(),
        }
    }

    /// The map must have no walls yet.
    pub fn lay(&mut self, ground: SharedGround, up: Up, eye_height: f32) -> Result<()> {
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

    /// Whether anything but the ground could bar a line within an area.
    pub fn may_screen(&self, area: Rect) -> bool {
        self.sight.any_near(area) || self.sight_gates.any_near(area)
    }

    /// The same as [`set`](Self::set), between two heights.
    pub fn set_gate(
        &mut self,
        area: [f32; 4],
        z_range: [f32; 2],
        only: Option<Aspect>,
        blocked: bool,
    ) -> Result<()> {
        let tiles = self.sight.covered_by(area)?;
        limits::point("z_range", z_range)?;
        if z_range[0] >= z_range[1] {
            return Err(Error::invalid("z_range", format_args!("must go from low to high, not {z_range:?}")));
        }
        if blocked {
            self.sight_gates.check_room(area, tiles)?;
            self.walking_gates.check_room(area, tiles)?;
        }
        self.change_gates(tiles, only, |gates| {
            if blocked { gates.shut(Gate { tiles, z_range }) } else { gates.open(tiles, z_range) }
        });
        Ok(())
    }

    /// `change` returns whether it made one.
    fn change_gates(&mut self, tiles: Squares, only: Option<Aspect>, change: impl Fn(&mut Gates) -> bool) {
        if only != Some(Aspect::Walking) && change(&mut self.sight_gates) {
            self.sight.version += 1;
        }
        if only != Some(Aspect::Sight) && change(&mut self.walking_gates) {
            let walls = self.walking.as_deref_mut().unwrap_or(&mut self.sight);
            walls.version += 1;
            // Searches go no further out than this.
            walls.built_up = Some(walls.built_up.map_or(tiles, |built_up| built_up.union(tiles)));
            self.note_walking_changed(tiles);
        }
    }

    pub(super) fn note_walking_changed(&mut self, tiles: Squares) {
        self.regions.get_mut().note_change(tiles);
        self.wide_bodies.note_change(self.walking.as_deref().unwrap_or(&self.sight), tiles);
        self.redo_storeys(tiles);
        if let Some(surface) = &mut self.surface {
            surface.walls.take();
        }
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
            self.note_walking_changed(tiles);
        }
        if !blocked {
            self.change_gates(tiles, only, |gates| gates.open(tiles, [f32::NEG_INFINITY, f32::INFINITY]));
        }
        Ok(())
    }
}
