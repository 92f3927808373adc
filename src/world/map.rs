//! One map: its settings, walls and members, and how its indexes are scaled.

use super::profile::Profile;
use crate::error::{Error, ErrorKind, Result};
use crate::event::EntityKind;
use crate::geometry::{Point, Rect, Square, floor};
use crate::ids::Slot;
use crate::limits;
use crate::settings::{MapDef, MapSettings, ViewMode};
use crate::terrain::Walls;

/// A piece of this side suits radius 10 and a step of about a third of a unit.
const PIECE_FOR_RADIUS_TEN: f32 = 64.0;
/// Leaves room in a piece for a radius of half its side, and two slacks.
const SLACK_PER_PIECE: f32 = 0.24;
/// Keeps piece numbers within an `i32` anywhere in range.
const FINEST_PIECE: f32 = 1.0 / 16.0;

/// What the indexes of a map depend on. When it changes, every member is indexed again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tuning {
    pub piece: f32,
    pub slack: f32,
    /// The map has had a monster. Until then sight does no work here.
    pub has_sight: bool,
    /// View is by radius, or the map has had something with `visible_from`.
    pub has_distance_view: bool,
    pub has_walls: bool,
    /// The factions that a monster here has hunted.
    pub hunted: u64,
}

pub(crate) struct Map {
    pub bounds: Rect,
    /// 0 once removed.
    pub version: u32,
    pub def: MapSettings,
    pub zones: [i32; 2],
    pub walls: Walls,
    pub tuning: Tuning,
    /// As of the end of the previous tick.
    pub tuning_before: Tuning,
    pub members: Vec<Slot>,
    /// Members by [`EntityKind`].
    pub census: [u32; 3],
    /// The monsters with a radius, and the sum of their radii's binary exponents.
    sighted: u32,
    radius_exponents: i64,
    sighted_when_fitted: u32,
}

impl Default for Map {
    fn default() -> Self {
        Self::unchecked(MapSettings::default(), 0, [0; 2], Walls::default())
    }
}

impl Map {
    pub fn new(MapDef(mut def): MapDef, version: u32) -> Result<Self> {
        def.check()?;
        let mut walls = Walls::new(def.origin, def.size, def.tile_size)?;
        for area in std::mem::take(&mut def.walls) {
            walls.set(area, true).map_err(|error| error.about("walls"))?;
        }
        let zones = limits::squares("zone_size", def.zone_size, def.size)?;
        Ok(Self::unchecked(def, version, zones, walls))
    }

    fn unchecked(def: MapSettings, version: u32, zones: [i32; 2], walls: Walls) -> Self {
        let has_distance_view = def.view == ViewMode::Radius;
        let mut tuning = Tuning { has_distance_view, has_walls: !walls.is_empty(), ..Tuning::default() };
        tuning.scale_to(def.piece_size.unwrap_or(fitting_piece(&def, None)));
        Self {
            bounds: def.bounds(),
            version,
            def,
            zones,
            walls,
            tuning,
            tuning_before: tuning,
            members: Vec::new(),
            census: [0; 3],
            sighted: 0,
            radius_exponents: 0,
            sighted_when_fitted: 0,
        }
    }

    #[inline(always)]
    pub fn check_holds(&self, setting: &'static str, point: Point) -> Result<()> {
        if self.bounds.contains(point) { Ok(()) } else { Err(self.off_map(setting, point)) }
    }

    #[cold]
    fn off_map(&self, setting: &'static str, point: Point) -> Error {
        let Rect { min, max } = self.bounds;
        let message = format!("{point:?} is off the map, which covers {min:?} to {max:?}");
        limits::point(setting, point)
            .err()
            .unwrap_or_else(|| Error::new(ErrorKind::OffMap, message).about(setting))
    }

    /// The zone that a point stands in.
    #[inline]
    pub fn zone_at(&self, point: Point) -> Square {
        [0, 1].map(|axis| {
            let offset = f64::from(point[axis]) - f64::from(self.def.origin[axis]);
            floor(offset / f64::from(self.def.zone_size)).clamp(0, self.zones[axis] - 1)
        })
    }

    pub fn pairs_possible(&self) -> u64 {
        let [players, monsters, objects] = self.census.map(u64::from);
        let others =
            if self.def.view == ViewMode::Off { 0 } else { (players + monsters + objects).saturating_sub(1) };
        players * (monsters + others)
    }

    /// Adds a member to the counts (`1`), or takes it out of them (`-1`).
    pub(super) fn count(&mut self, profile: &Profile, change: i32) {
        let of_kind = &mut self.census[profile.kind as usize];
        *of_kind = of_kind.wrapping_add_signed(change);
        self.tuning.has_distance_view |= profile.visible_from > 0.0 && self.def.view != ViewMode::Off;
        if profile.kind == EntityKind::Monster {
            self.tuning.has_sight = true;
            self.tuning.hunted |= profile.hunts.0;
            if profile.outer_radius > 0.0 {
                self.sighted = self.sighted.wrapping_add_signed(change);
                self.radius_exponents += i64::from(change * libm::ilogbf(profile.outer_radius));
            }
        }
    }

    /// Fits the pieces to the typical radius. Only when the monsters have doubled, so that indexing
    /// everyone again stays rare.
    pub(super) fn refit(&mut self) {
        if self.def.piece_size.is_none() && self.sighted > 2 * self.sighted_when_fitted {
            self.sighted_when_fitted = self.sighted;
            let exponent = (self.radius_exponents as f64 / f64::from(self.sighted)).round();
            self.tuning.scale_to(fitting_piece(&self.def, Some(exponent as i32)));
        }
    }
}

impl Tuning {
    fn scale_to(&mut self, piece: f32) {
        self.piece = piece.max(FINEST_PIECE);
        self.slack = self.piece * SLACK_PER_PIECE;
    }
}

/// View distance tells the map's scale too, being about three sight radii.
fn fitting_piece(def: &MapSettings, radius_exponent: Option<i32>) -> f32 {
    let of_view = match def.view {
        ViewMode::Radius => Some(def.view_radius / 3.0),
        ViewMode::Zones => Some(def.zone_size / 2.0),
        ViewMode::Off => None,
    };
    let of_view = of_view.filter(|&scale| scale > 0.0).map(libm::ilogbf);
    let ten = libm::ilogbf(10.0);
    libm::scalbnf(PIECE_FOR_RADIUS_TEN, radius_exponent.max(of_view).unwrap_or(ten) - ten)
}
