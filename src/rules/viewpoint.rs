//! What can be seen from where one entity stands, and from where the members of a team do.

use super::{Question, Reach, Trace, view_radius};
use crate::each::Each;
use crate::event::{EntityKind, Reason};
use crate::geometry::{Point, distance_squared};
use crate::ids::Row;
use crate::settings::ViewMode;
use crate::state::{Appearance, Map};

/// Whether a subject is seen, if it is eligible.
pub(crate) type Seen = Result<(), Reason>;

/// A player, or a monster or object that has a view radius.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub row: Row,
    pub at: Point,
    /// None for a player on a map with zones.
    pub radius: Option<f32>,
    pub margin: f32,
    true_sight: bool,
}

impl Viewpoint {
    #[inline(always)]
    pub fn of_player(Map { def, entities, .. }: &Map, row: Row, appearance: &Appearance) -> Self {
        let radius = view_radius(def, appearance);
        let true_sight = appearance.true_sight;
        let margin = def.margin(radius);
        Self {
            row,
            at: entities.at(row),
            radius: (def.view != ViewMode::Zones).then_some(radius),
            margin,
            true_sight,
        }
    }

    pub fn of(map @ Map { def, entities, .. }: &Map, row: Row) -> Option<Self> {
        let appearance = &entities.profile(row).appearance;
        if entities.body(row).kind == EntityKind::Player {
            return Some(Self::of_player(map, row, appearance));
        }
        let radius = appearance.view_radius?;
        let true_sight = appearance.true_sight;
        let margin = def.view_margin.unwrap_or(radius / 10.0);
        Some(Self { row, at: entities.at(row), radius: Some(radius), margin, true_sight })
    }

    /// A child is seen wherever its parent is, which is for the caller to find out.
    #[inline(always)]
    pub fn sees<T: Trace>(&self, map: &Map, subject: Row, known: bool, trace: &mut T) -> Seen {
        let Map { entities, def, .. } = map;
        let margin = if known { self.margin } else { 0.0 };
        let &Appearance { visible_within, visible_from, .. } = &entities.profile(subject).appearance;
        let shows = visible_within == 0.0
            || self.true_sight
            || trace.within(
                Reach::VisibleWithin,
                entities.squared_apart((self.row, subject)),
                visible_within + margin,
            );
        if !(shows || T::THOROUGH) || map.families.is_child(subject) {
            return if shows { Ok(()) } else { Err(Reason::Hidden) };
        }
        let squared = distance_squared(self.at, entities.at(subject));
        let is_in_range = match self.radius {
            Some(radius) => trace.within(Reach::ViewRadius, squared, radius + margin),
            None => {
                let [here, there] = [self.row, subject].each(|row| map.zones.at()[row as usize]);
                trace.note(
                    Question::Neighbours,
                    ((here[0] - there[0]).abs() <= 1.0) & ((here[1] - there[1]).abs() <= 1.0),
                )
            }
        };
        let is_level = def.view_vertical.is_none_or(|most| {
            trace.vertical(entities.z(subject) - entities.z(self.row), Some(most + margin))
        });
        let is_far_visible =
            visible_from > 0.0 && trace.within(Reach::VisibleFrom, squared, visible_from + margin);
        let is_walled_off = def.view_walls
            && is_in_range & is_level & !is_far_visible
            && !trace.note(Question::Clear, map.is_clear((self.row, subject)));
        if !shows {
            Err(Reason::Hidden)
        } else if is_walled_off {
            Err(Reason::Wall)
        } else if is_in_range & is_level | is_far_visible {
            Ok(())
        } else {
            Err(Reason::Range)
        }
    }
}

/// What a team makes of one subject in one tick.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse {
    pub subject: Row,
    /// For a client that does not know it, and for one that does.
    pub seen: [Seen; 2],
    /// See [`Team::distances`].
    pub distances: [f32; 2],
    /// The layers that it can be seen on.
    pub layers: u64,
    /// Those layers and `seen` are all that the rule comes to, and it has no family.
    pub is_plain: bool,
}

/// The members of a team on one map, in one tick.
#[derive(Default)]
pub(crate) struct Team {
    pub members: Vec<Row>,
    pub viewpoints: Vec<Viewpoint>,
    /// The members' x, y and z.
    points: [Vec<f32>; 3],
    /// Answers worked out once for all its players, in order of subject.
    pub glimpses: Vec<Glimpse>,
}

/// How close a verdict comes to seeing.
#[inline(always)]
fn progress(seen: Seen) -> u8 {
    match seen {
        Err(Reason::Hidden) => 0,
        Err(Reason::Wall) => 2,
        Err(_) => 1,
        Ok(()) => 3,
    }
}

impl Team {
    /// Takes in where the [`members`](Self::members) now stand, and forgets the glimpses.
    #[inline]
    pub fn look_around(&mut self, map: &Map) {
        self.glimpses.clear();
        self.viewpoints.clear();
        self.viewpoints.extend(self.members.iter().filter_map(|&row| Viewpoint::of(map, row)));
        for (axis, column) in self.points.iter_mut().enumerate() {
            column.clear();
            column.extend(self.members.iter().map(|&row| map.entities.point(row)[axis]));
        }
    }

    /// Squared, from the nearest member: on the ground, and in space.
    #[inline(always)]
    pub fn distances(&self, [x, y, z]: [f32; 3]) -> [f32; 2] {
        // Such numbers order as their bits do, and for whole numbers the compiler takes several at once.
        let mut nearest = [u32::MAX; 2];
        let [xs, ys, zs] = &self.points;
        for ((&their_x, &their_y), &their_z) in xs.iter().zip(ys).zip(zs) {
            let ground = distance_squared([their_x, their_y], [x, y]);
            nearest = [
                nearest[0].min(ground.to_bits()),
                nearest[1].min((ground + (their_z - z) * (their_z - z)).to_bits()),
            ];
        }
        nearest.each(f32::from_bits)
    }

    #[inline]
    pub fn glimpse(&self, subject: Row) -> Option<&Glimpse> {
        self.glimpses.binary_search_by_key(&subject, |it| it.subject).ok().map(|found| &self.glimpses[found])
    }

    /// The viewpoint that comes closest to seeing a subject, and its verdict.
    #[inline(always)]
    pub fn best_viewpoint(&self, map: &Map, subject: Row, known: bool) -> (usize, Seen) {
        let mut best = (0, Err(Reason::Hidden));
        for (index, viewpoint) in self.viewpoints.iter().enumerate() {
            match viewpoint.sees(map, subject, known, &mut ()) {
                Ok(()) => return (index, Ok(())),
                seen if progress(seen) > progress(best.1) => best = (index, seen),
                _ => {}
            }
        }
        best
    }

    #[inline(never)]
    pub fn sees<T: Trace>(&self, map: &Map, subject: Row, known: bool, trace: &mut T) -> Seen {
        if let Some(glimpse) = self.glimpse(subject) {
            return glimpse.seen[usize::from(known)];
        }
        let (index, seen) = self.best_viewpoint(map, subject, known);
        if T::THOROUGH {
            trace.note(Question::SeenFrom(self.viewpoints[index].row), seen.is_ok());
            _ = self.viewpoints[index].sees(map, subject, known, trace);
        }
        seen
    }
}
