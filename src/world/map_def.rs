//! The settings of a map, as a host gives them.

use crate::error::{Error, Result};
use crate::event::named_enum;
use crate::geometry::{Point, Rect};
use crate::limits;

named_enum! {
    /// How a map decides what each player's client knows.
    #[derive(Default)]
    ViewMode {
        /// A player sees its own zone and the eight around it. The cheapest.
        #[default]
        Zones = "zones",
        /// A player sees what is within its view radius.
        Radius = "radius",
        /// No view events at all.
        Off = "off",
    }
}

/// Settings for a map, checked by [`Engine::add_map`](crate::Engine::add_map).
///
/// No coordinate or length may be larger than 1,048,576, and no axis may have more than 2^24
/// pieces, zones or tiles.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct MapDef {
    pub(crate) size: Point,
    pub(crate) origin: Point,
    pub(crate) piece_size: Option<f32>,
    pub(crate) view: ViewMode,
    pub(crate) zone_size: f32,
    pub(crate) view_radius: f32,
    pub(crate) view_margin: f32,
    pub(crate) tile_size: f32,
    pub(crate) walls: Vec<[f32; 4]>,
}

impl MapDef {
    /// A map that covers `origin` to `origin + size`, edges included. Both sizes must be above 0.
    pub fn new(size: impl Into<[f32; 2]>) -> Self {
        Self {
            size: size.into(),
            origin: [0.0; 2],
            piece_size: None,
            view: ViewMode::Zones,
            zone_size: 20.0,
            view_radius: 30.0,
            view_margin: 0.0,
            tile_size: 1.0,
            walls: Vec::new(),
        }
    }

    /// The low corner. Default `[0, 0]`.
    pub fn origin(self, origin: impl Into<[f32; 2]>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The side of the finest map pieces. It changes the cost of a tick, and no event.
    /// By default the engine fits it to the monsters' radii.
    pub fn piece_size(self, piece_size: f32) -> Self {
        Self { piece_size: Some(piece_size), ..self }
    }

    /// How view is decided. Default [`ViewMode::Zones`].
    pub fn view(self, view: ViewMode) -> Self {
        Self { view, ..self }
    }

    /// The side of a zone. Default 20.
    pub fn zone_size(self, zone_size: f32) -> Self {
        Self { zone_size, ..self }
    }

    /// How far a player without its own view radius sees, in radius view. Default 30.
    /// The index is scaled to it, so a tick is fastest when most players see about this far.
    pub fn view_radius(self, view_radius: f32) -> Self {
        Self { view_radius, ..self }
    }

    /// How far past a zone border or a view radius an entity goes before that counts, which stops
    /// flicker. With zones it must be less than half of `zone_size`. Default 0.
    pub fn view_margin(self, view_margin: f32) -> Self {
        Self { view_margin, ..self }
    }

    /// The side of a wall tile. Default 1.
    pub fn tile_size(self, tile_size: f32) -> Self {
        Self { tile_size, ..self }
    }

    /// Adds walls: each `[x0, y0, x1, y1]` blocks the tiles whose centres it holds, and must hold one.
    pub fn walls(mut self, areas: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.walls.extend(areas);
        self
    }

    pub(crate) fn bounds(&self) -> Rect {
        Rect { min: self.origin, max: [self.origin[0] + self.size[0], self.origin[1] + self.size[1]] }
    }

    /// Checks everything but the walls and their tile size.
    pub(super) fn check(&self) -> Result<()> {
        self.size.iter().try_for_each(|&side| limits::size("size", side))?;
        limits::point("origin", self.origin)?;
        limits::point("origin + size", self.bounds().max).map_err(|error| error.about("size"))?;
        limits::length("view_radius", self.view_radius)?;
        limits::length("view_margin", self.view_margin)?;
        limits::squares("zone_size", self.zone_size, self.size)?;
        if let Some(piece_size) = self.piece_size {
            limits::squares("piece_size", piece_size, self.size)?;
        }
        if self.view == ViewMode::Zones && self.view_margin >= self.zone_size / 2.0 {
            let (margin, zone) = (self.view_margin, self.zone_size);
            return Err(Error::invalid(
                "view_margin",
                format_args!("must be less than half of zone_size ({zone}), but is {margin}"),
            ));
        }
        Ok(())
    }
}
