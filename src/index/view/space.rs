//! Where view's index takes entities to be.
//!
//! On a map with zones that is the column and row of their zone. A step within a zone then changes nothing, and a
//! viewer's nine zones are just those whose centres lie in a circle.

use std::f32::consts::SQRT_2;

use super::ViewRange;
use crate::geometry::{Point, Rect};
use crate::ids::Row;
use crate::settings::{MapSettings, ViewMode};
use crate::state::Map;

/// In zones: more than the way to a corner's neighbour, and less than that to any zone beyond.
const NEIGHBOURS: f32 = 1.5;

#[derive(Clone, Copy)]
pub(crate) struct Space {
    pub has_zones: bool,
    /// The length on the map of one unit here.
    pub unit: f32,
    /// How much further apart the zones of two can be than they are themselves.
    blur: f32,
}

impl Space {
    pub fn new(def: &MapSettings) -> Self {
        if def.view != ViewMode::Zones {
            return Self { has_zones: false, unit: 1.0, blur: 0.0 };
        }
        let blur = SQRT_2 * (1.0 + 2.0 * def.usual_margin() / def.zone_size);
        Self { has_zones: true, unit: def.zone_size, blur }
    }

    #[inline(always)]
    pub fn at(&self, map: &Map, row: Row) -> Point {
        if self.has_zones { map.zones.at()[row as usize] } else { map.entities.at(row) }
    }

    #[inline(always)]
    pub fn was(&self, map: &Map, row: Row) -> Point {
        if self.has_zones { map.zones.was()[row as usize] } else { map.entities.places.was()[row as usize] }
    }

    pub fn area(&self, map: &Map, area: Rect) -> Rect {
        if self.has_zones { Rect { min: map.zone_at(area.min), max: map.zone_at(area.max) } } else { area }
    }

    /// How far apart two can be here that are within some length on the map.
    #[inline(always)]
    pub fn span(&self, length: f32) -> f32 {
        length / self.unit + self.blur
    }

    /// How far from a viewer a plain subject can be that it knows.
    #[inline(always)]
    pub fn reach(&self, range: &ViewRange) -> f32 {
        if range.is_by_zones { NEIGHBOURS } else { self.span(range.furthest) }
    }
}
