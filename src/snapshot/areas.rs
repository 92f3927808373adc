//! The questions about who is near a place. Each counts an entity's body; walls, layers and hiding play no part.

use super::grid::Grid;
use super::places::MapPlaces;
use super::{Entity, Snapshot};
use crate::each::Each;
use crate::error::Result;
use crate::geometry::{PAD, Point, Rect, direction, distance_squared, widen, within};
use crate::ids::{MapId, Row};
use crate::limits;

/// Lets one that is exactly on the edge of a cone, or on a line, count as inside, whatever the rounding.
const TOLERANCE: f64 = 1e-9;

/// One map that can be searched.
#[derive(Clone, Copy)]
struct Searched<'a> {
    places: &'a MapPlaces,
    grid: &'a Grid,
}

impl<'a> Searched<'a> {
    /// Those whose body could touch an area, and some others.
    #[inline(always)]
    fn near(self, area: Rect) -> impl Iterator<Item = Entity> + 'a {
        let Rect { min, max } = area.widened(self.places.roster.largest_size * PAD);
        let area = Rect { min: min.each(f32::next_down), max: max.each(f32::next_up) };
        let rows = self.grid.near(area).filter(move |&row| area.contains(self.places.at[row as usize]));
        rows.map(move |row| self.places.entity_in(row))
    }

    #[inline(always)]
    fn rows_in_circle(self, centre: Point, radius: f32) -> impl Iterator<Item = Row> + 'a {
        let places = self.places;
        let at = &places.at[..];
        let most = radius + places.roster.largest_size;
        // The constant covers distances so small that their squares round to zero.
        let Rect { min, max } = Rect::around(centre, most * PAD + 1e-18);
        let area = Rect { min: min.each(f32::next_down), max: max.each(f32::next_up) };
        self.grid.near(area).filter(move |&row| {
            within(at[row as usize], centre, most)
                && (most == radius || within(at[row as usize], centre, radius + places.size(row)))
        })
    }
}

/// The best so far.
struct Nearest<'a> {
    places: &'a MapPlaces,
    to: Point,
    gap: f64,
    row: Option<Row>,
}

impl Nearest<'_> {
    #[inline(always)]
    fn consider(&mut self, row: Row, accept: &mut impl FnMut(&Entity) -> bool) {
        let entity = self.places.entity_in(row);
        if !accept(&entity) {
            return;
        }
        let gap = f64::from(distance_squared(entity.position, self.to)).sqrt() - f64::from(entity.size);
        if gap < self.gap
            || gap == self.gap && self.row.is_some_and(|best| entity.id < self.places.entity_ref(best).id)
        {
            self.gap = gap;
            self.row = Some(row);
        }
    }
}

/// How far a point is along a direction from `start`, and how far to the left of it.
#[inline]
fn along_and_aside(start: Point, [cos, sin]: [f64; 2], point: Point) -> [f64; 2] {
    let [dx, dy] = [0, 1].each(|axis| f64::from(point[axis]) - f64::from(start[axis]));
    [dx * cos + dy * sin, dy * cos - dx * sin]
}

impl Snapshot {
    #[inline(always)]
    fn searched(&self, map: MapId) -> Result<Searched<'_>> {
        if let Some(places) = self.0.places.map(map.slot)
            && places.id == map
            && !places.is_removed
            && let Some(grid) = self.0.lookups.grid(places)
        {
            return Ok(Searched { places, grid });
        }
        Err(map.unknown_to(self.0.places.engine))
    }

    /// Every entity whose body is within `radius` of a point, the border included. Walls, layers and hiding play
    /// no part, in this or any other question about an area.
    ///
    /// # Errors
    /// `UnknownMap`; `InvalidValue` or `Limit` for a bad number.
    #[inline]
    pub fn within(
        &self,
        map: MapId,
        centre: impl Into<[f32; 2]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let centre = centre.into();
        limits::point("at", centre)?;
        limits::length("radius", radius)?;
        let searched = self.searched(map)?;
        Ok(searched.rows_in_circle(centre, radius).map(move |row| searched.places.entity_in(row)))
    }

    /// Like [`within`](Self::within), around a point with a height.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn within_sphere(
        &self,
        map: MapId,
        centre: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let [x, y, z] = self.searched(map)?.places.up.reorder(centre.into());
        limits::coordinate("z", z)?;
        Ok(self.within(map, [x, y], radius)?.filter(move |it| {
            distance_squared(it.position, [x, y]) + (it.z - z) * (it.z - z)
                <= (radius + it.size) * (radius + it.size)
        }))
    }

    /// Every entity whose body touches a cone on the ground: a swing or a breath. It opens `fov` degrees wide around
    /// `facing`, and is `radius` long. One that stands at its apex is in it.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn within_cone(
        &self,
        map: MapId,
        apex: impl Into<[f32; 2]>,
        facing: f32,
        fov: f32,
        radius: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let apex = apex.into();
        limits::coordinate("facing", facing)?;
        limits::up_to("fov", fov, 360.0)?;
        let facing = direction(facing);
        let [cos, sin] = direction(fov / 2.0);
        Ok(self.within(map, apex, radius)?.filter(move |it| {
            // Folded onto the cone's left half, and measured from its edge.
            let [ahead, aside] = along_and_aside(apex, facing, it.position);
            let along_edge = ahead * cos + aside.abs() * sin;
            let past_edge = aside.abs() * cos - ahead * sin;
            let tolerance = TOLERANCE * (ahead.abs() + aside.abs());
            let beyond_end = along_edge - along_edge.clamp(0.0, radius.into());
            past_edge <= tolerance && (ahead >= 0.0 || cos < 0.5)
                || past_edge * past_edge + beyond_end * beyond_end <= f64::from(it.size).powi(2)
        }))
    }

    /// Every entity whose body a circle touches that is `width` across and goes from one point to another: a shot or a
    /// charge. They come in the order in which it would touch them; of equals, that with the lowest id first.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn along(
        &self,
        map: MapId,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
        width: f32,
    ) -> Result<impl Iterator<Item = Entity>> {
        let [from, to] = [from.into(), to.into()];
        limits::point("from", from)?;
        limits::point("to", to)?;
        limits::length("width", width)?;
        let [dx, dy] = [0, 1].each(|axis| widen(to)[axis] - widen(from)[axis]);
        let length = (dx * dx + dy * dy).sqrt();
        let heading = if length > 0.0 { [dx / length, dy / length] } else { [1.0, 0.0] };
        let mut touched = Vec::new();
        for entity in self.searched(map)?.near(Rect::spanning(from, to).widened(width / 2.0 * PAD)) {
            let [along, aside] = along_and_aside(from, heading, entity.position);
            let reach = f64::from(width) / 2.0 + f64::from(entity.size) + TOLERANCE * along.abs();
            let beyond_end = along - along.clamp(0.0, length);
            if aside * aside + beyond_end * beyond_end <= reach * reach {
                touched.push(((along - (reach * reach - aside * aside).sqrt()).max(0.0), entity));
            }
        }
        touched.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
        Ok(touched.into_iter().map(|(_, entity)| entity))
    }

    /// Every entity whose body touches the closed rectangle `[x0, y0, x1, y1]`.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn inside(&self, map: MapId, area: [f32; 4]) -> Result<impl Iterator<Item = Entity>> {
        limits::point("area", [area[0], area[1]])?;
        limits::point("area", [area[2], area[3]])?;
        let area = Rect::from_corners(area);
        Ok(self.searched(map)?.near(area).filter(move |it| {
            area.contains(it.position)
                || it.size > 0.0 && within(it.position, area.clamp(it.position), it.size)
        }))
    }

    /// The entity whose body is nearest, of those on the map that `accept` takes; of equals, the one with the lowest id.
    /// `accept` may be asked about an entity more than once.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    #[inline]
    pub fn nearest(
        &self,
        map: MapId,
        to: impl Into<[f32; 2]>,
        mut accept: impl FnMut(&Entity) -> bool,
    ) -> Result<Option<Entity>> {
        let to = to.into();
        let searched @ Searched { places, grid } = self.searched(map)?;
        limits::point("at", to)?;
        let mut nearest = Nearest { places, to, gap: f64::INFINITY, row: None };
        // Once a circle has a quarter as many cells as the map has entities, a look at all costs less.
        let widest = grid.side() * (places.at.len() as f32).sqrt() / 4.0;
        let mut radius = grid.side() / 2.0;
        while nearest.row.is_none() && radius < widest {
            for row in searched.rows_in_circle(to, radius) {
                nearest.consider(row, &mut accept);
            }
            radius *= 2.0;
        }
        if nearest.row.is_none() {
            for (row, _) in (0..).zip(&places.roster.kinds).filter(|(_, kind)| kind.is_some()) {
                nearest.consider(row, &mut accept);
            }
        }
        Ok(nearest.row.map(|row| places.entity_in(row)))
    }
}
