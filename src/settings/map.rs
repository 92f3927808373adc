//! The settings of a map.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Domain::{Areas, Flag, Length, Points, Reach, Seconds, Size, Whole, Word};
use super::pace::Pace::{Plain, ViewHeight, ViewRings, ViewWalls};
use super::value::Stored;
use super::{Domain, Setting, Value, index_of, settings};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::named::named_enum;
use crate::terrain::{Ground, SharedGround};

pub(crate) const USUAL_LONGEST_STEP: f32 = 4.0;
/// In units: the lengths of a metre with which every default is within its limits.
const METRES: std::ops::RangeInclusive<f32> = 1.0 / 16.0..=4096.0;

named_enum! {
    /// How a map decides what each player's client knows.
    #[derive(Default)]
    ViewMode {
        /// A player sees its own zone and the eight around it, unless it names a view radius. The cheapest.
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
    pub(crate) settings: MapSettings,
    pub(crate) ground: Option<SharedGround>,
    /// A bit for each setting that has been named, by its index.
    named: u64,
}

settings! {
    MapDef, MapSettings;

    /// Width and height, both above 0.
    size: Point = [1.0; 2], Domain::Point, &[], Plain;
    /// The low corner. Default: the point 0, 0.
    origin(impl Into<[f32; 2]> => Value::point): Point = [0.0; 2], Domain::Point, &[], Plain;
    /// How many of its units make a metre, from 1/16 to 4,096: about 32 for a map in pixels. Every default that is a
    /// length or a speed, here and of the entities that are spawned here, is multiplied by it. Default 1.
    units_per_metre(f32): f32 = 1.0, Size, &[], Plain;
    /// The side of the finest map pieces. It changes the cost of a tick, and no event.
    /// Default: fitted to the monsters' radii.
    piece_size(f32): Option<f32> = None, Size, &[], Plain;
    /// How view is decided. Default: by radius if the map names a `view_radius`, and else by zones.
    view(ViewMode): ViewMode = ViewMode::Zones, Word(&["zones", "radius", "off"]), &[], Plain;
    /// The side of a zone. Default 20.
    zone_size(f32): f32 = 20.0, Size, &[], Plain;
    /// How far a player without its own view radius sees, in radius view. Default 30.
    view_radius(f32): f32 = 30.0, Length, &[], Plain;
    /// How far past a zone border or a view radius an entity goes before that counts, which stops
    /// flicker. With zones it must be less than half of `zone_size`. Default: a tenth of the player's view
    /// radius, or of `zone_size`.
    view_margin(f32): Option<f32> = None, Length, &[], Plain;
    /// How far above or below a player an entity may be and still be in view. Default: any height.
    view_vertical(f32): Option<f32> = None, Length, &[], ViewHeight;
    /// The most entities that a client knows: chasers of its player, then by priority, then the
    /// nearest. 0 is no limit. Default 1,000; with over 20,000 players on the map, 20 million divided by their number.
    view_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), &[], Plain;
    /// Whether what bars a monster's sight bars view too, so that no client is told who is behind a wall. Default off.
    view_walls(bool): bool = false, Flag, &[], ViewWalls;
    /// For how many seconds a client goes on knowing one that a wall has hidden, with no updates of it. Default 0.5.
    view_linger(f64): f64 = 0.5, Seconds, &[], Plain;
    /// The most creates that a client gets in a tick. The rest wait, in the order of rank. 0 is no limit. Default 0.
    create_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), &[], Plain;
    /// The most updates that a client gets in a tick. The rest wait, and grow more urgent. 0 is no limit. Default 0.
    update_limit(u32): Option<u32> = None, Whole(u32::MAX as u64), &[], Plain;
    /// The most subjects that a monster has spotted or suspects: its target, then the nearest. 0 is no limit.
    /// Default 256.
    sight_limit(u32): u32 = 256, Whole(u32::MAX as u64), &[], Plain;
    /// Rising distances, each with the period in ticks at which what is within it gets updates: a
    /// power of two up to 64. The last holds beyond. Default: none, so every move is an update.
    update_rings(impl IntoIterator<Item = (f32, u8)> => rings): Arc<[Point]> = Arc::default(), Points, &[], ViewRings;

    /// Frames round each place to a multiple of this, which is at least 1/1024. Default 1/64.
    precision(f32): f32 = 1.0 / 64.0, Size, &[], Plain;

    /// The longest move in one tick that counts as a step, and so sets off the triggers that it passes through.
    /// A longer one is a teleport. Default 4; with 0, only where a move ends counts.
    longest_step(f32): f32 = USUAL_LONGEST_STEP, Length, &[], Plain;
    /// A wanderer begins a stroll only while a player, or anything that sees for a team, is about this near to its home;
    /// may be infinite. Default: so far that no client sees one rest, and no player is within its radius.
    wake_radius(f32): Option<f32> = None, Reach, &[], Plain;
    /// How many steps its route searches may take in a tick, at least 64. A step is about one place where a route could
    /// turn. Default 65,536.
    route_budget(u32): u32 = 65_536, Whole(u32::MAX as u64), &[], Plain;
    /// On a map with ground, how far above each of its ends a line of sight runs. Default 1.6.
    eye_height(f32): Option<f32> = None, Length, &[], Plain;
    /// The side of a wall tile. Default 1.
    tile_size(f32): f32 = 1.0, Size, &[], Plain;
    /// Rectangles that block the tiles whose centres they hold. Default none.
    walls: Vec<[f32; 4]> = Vec::new(), Areas, &[], Plain;
    /// Like walls, but they bar only walking: water, a cliff. Default none.
    barriers: Vec<[f32; 4]> = Vec::new(), Areas, &[], Plain;
    /// Like walls, but they bar only sight: smoke, a hedge. Default none.
    screens: Vec<[f32; 4]> = Vec::new(), Areas, &[], Plain;
}

fn rings(rings: impl IntoIterator<Item = (f32, u8)>) -> Value {
    Value::points(rings.into_iter().map(|(distance, period)| [distance, period.into()]))
}

impl MapDef {
    /// A map that covers `origin` to `origin + size`, edges included. Both sizes must be above 0.
    pub fn new(size: impl Into<[f32; 2]>) -> Self {
        Self { settings: MapSettings { size: size.into(), ..MapSettings::default() }, ground: None, named: 0 }
    }

    /// Gives the map floors and geometry. Walls work on top of any ground.
    pub fn ground(self, ground: Arc<dyn Ground>) -> Self {
        Self { ground: Some(SharedGround(ground)), ..self }
    }

    /// Adds walls: each `[x0, y0, x1, y1]` blocks the tiles whose centres it holds, and must hold one.
    pub fn walls(mut self, areas: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.settings.walls.extend(areas);
        self
    }

    /// Adds rectangles like [walls](Self::walls) that bar only walking: water, a cliff.
    pub fn barriers(mut self, areas: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.settings.barriers.extend(areas);
        self
    }

    /// Adds rectangles like [walls](Self::walls) that bar only sight: smoke, a hedge.
    pub fn screens(mut self, areas: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.settings.screens.extend(areas);
        self
    }

    /// Names any [setting](Self::SETTINGS) by its key. As with the builders, a number is checked
    /// when the def is used, and rectangles are added to those it has.
    ///
    /// # Errors
    /// `InvalidValue` if there is no such setting, or it takes another sort of value.
    pub fn with(self, key: &str, value: impl Into<Value>) -> Result<Self> {
        let index = index_of(Self::SETTINGS, key)?;
        let value = value.into();
        let setting = &Self::SETTINGS[index];
        // These are narrowed when stored, so their range is checked here.
        if matches!(value, Value::Unset | Value::Whole(_)) {
            setting.check(&value)?;
        } else {
            setting.domain.check_sort(setting.key, &value)?;
        }
        let value = match (self.settings.values().nth(index), value) {
            (Some(Value::Areas(had)), Value::Areas(more)) => Value::Areas([had, more].concat()),
            (_, value) => value,
        };
        Ok(self.name(index, value))
    }

    /// Every setting, with its value.
    pub fn settings(&self) -> impl Iterator<Item = (&'static Setting, Value)> {
        Self::SETTINGS.iter().zip(self.settings.values())
    }

    fn name(mut self, index: usize, value: Value) -> Self {
        self.settings.set(index, &value);
        self.named |= 1 << index;
        let is_named = |index: usize| self.named >> index & 1 == 1;
        if index == Index::view_radius as usize && !is_named(Index::view as usize) {
            self.settings.view = ViewMode::Radius;
        }
        if index == Index::units_per_metre as usize && METRES.contains(&self.settings.units_per_metre) {
            let mut defaults = MapSettings::defaults(self.settings.units_per_metre);
            for ((index, length), (_, default)) in self.settings.lengths().into_iter().zip(defaults.lengths())
            {
                if !is_named(index as usize) {
                    *length = *default;
                }
            }
        }
        self
    }
}

impl MapSettings {
    /// The settings whose defaults are in metres.
    fn lengths(&mut self) -> [(Index, &mut f32); 5] {
        [
            (Index::zone_size, &mut self.zone_size),
            (Index::view_radius, &mut self.view_radius),
            (Index::precision, &mut self.precision),
            (Index::longest_step, &mut self.longest_step),
            (Index::tile_size, &mut self.tile_size),
        ]
    }

    pub(super) fn defaults(units_per_metre: f32) -> Self {
        let mut defaults = Self { units_per_metre, ..Self::default() };
        for (_, length) in defaults.lengths() {
            *length *= units_per_metre;
        }
        defaults
    }
    pub fn bounds(&self) -> Rect {
        Rect { min: self.origin, max: [self.origin[0] + self.size[0], self.origin[1] + self.size[1]] }
    }

    /// That of a player that names none. None is by zones.
    #[inline(always)]
    pub fn usual_view_radius(&self) -> Option<f32> {
        (self.view != ViewMode::Zones).then_some(self.view_radius)
    }

    /// The view margin of one with this view radius.
    #[inline(always)]
    pub fn margin(&self, view_radius: Option<f32>) -> f32 {
        self.view_margin.unwrap_or(view_radius.unwrap_or(self.zone_size) / 10.0)
    }

    /// How far on the ground one with this view radius can know an entity that has no `visible_from`.
    pub fn furthest_view(&self, view_radius: Option<f32>) -> f32 {
        let margin = self.margin(view_radius);
        view_radius.unwrap_or((2.0 * self.zone_size + 2.0 * margin) * std::f32::consts::SQRT_2) + margin
    }

    /// That of a player without a view radius of its own.
    pub fn usual_margin(&self) -> f32 {
        self.margin(self.usual_view_radius())
    }

    /// Checks everything but the rectangles, which depend on the tiles.
    pub fn check(&self) -> Result<()> {
        for &side in self.size.iter() {
            limits::size("size", side)?;
        }
        if !METRES.contains(&self.units_per_metre) {
            let complaint = format_args!("must be from 1/16 to 4,096, not {}", self.units_per_metre);
            return Err(Error::invalid("units_per_metre", complaint));
        }
        for (setting, value) in MapDef::SETTINGS.iter().zip(self.values()) {
            setting.check(&value)?;
        }
        limits::point("origin + size", self.bounds().max).map_err(|error| error.about("size"))?;
        limits::squares("zone_size", self.zone_size, self.size)?;
        if let Some(piece_size) = self.piece_size {
            limits::squares("piece_size", piece_size, self.size)?;
        }
        if self.precision < limits::FINEST_PRECISION {
            let complaint = format_args!("must be at least 1/1024, not {}", self.precision);
            return Err(Error::invalid("precision", complaint));
        }
        if self.route_budget < 64 {
            return Err(Error::invalid(
                "route_budget",
                format_args!("must be at least 64, not {}", self.route_budget),
            ));
        }
        let mut nearer = -1.0;
        for &[distance, period] in &*self.update_rings {
            limits::length("update_rings", distance)?;
            if distance <= std::mem::replace(&mut nearer, distance) {
                return Err(Error::invalid(
                    "update_rings",
                    format_args!("must rise in distance from ring to ring, which {distance} does not"),
                ));
            }
            if !(0..=6).any(|power| period == f32::from(1u8 << power)) {
                let complaint = format_args!("takes periods of 1, 2, 4, 8, 16, 32 or 64 ticks, not {period}");
                return Err(Error::invalid("update_rings", complaint));
            }
        }
        let margin = self.view_margin.unwrap_or(0.0);
        let zone = self.zone_size;
        if self.view == ViewMode::Zones && margin >= zone / 2.0 {
            return Err(Error::invalid(
                "view_margin",
                format_args!("must be less than half of zone_size ({zone}), but is {margin}"),
            ));
        }
        Ok(())
    }
}

impl From<ViewMode> for Value {
    fn from(mode: ViewMode) -> Self {
        Self::Word(mode.name().into())
    }
}

impl Stored for ViewMode {
    fn from_value(value: &Value) -> Self {
        Self::ALL.iter().copied().find(|&mode| Value::from(mode) == *value).unwrap_or_default()
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }

    fn digest(&self, hasher: &mut impl Hasher) {
        self.hash(hasher);
    }
}
