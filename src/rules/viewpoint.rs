//! What can be seen from where one entity stands.

use super::{Question, Reach, Trace, view_radius};
use crate::each::Each;
use crate::event::{EntityKind, Reason};
use crate::geometry::{Point, distance_squared, flat, with_z};
use crate::ids::Row;
use crate::state::{Appearance, Map};

/// Whether a subject is seen, if it is eligible.
pub(crate) type Seen = Result<(), Reason>;

/// What bears on a pair besides where the two are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    /// The client knew the subject a tick ago, so every distance has its margin.
    pub is_known: bool,
    /// It is seen at any distance, as its parent is. Whether that is seen is for the caller to find out.
    pub is_carried: bool,
    /// The pair is forced to `Near`.
    pub is_unhidden: bool,
}

/// A player, or a monster or object that has a view radius.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub row: Row,
    pub at: Point,
    /// None for one that sees by zones.
    pub radius: Option<f32>,
    pub margin: f32,
    pub looks_at: u64,
    true_sight: bool,
}

impl Viewpoint {
    #[inline(always)]
    pub fn new(Map { def, entities, .. }: &Map, row: Row, appearance: &Appearance) -> Self {
        let radius = view_radius(def, appearance);
        let &Appearance { looks_at, true_sight, .. } = appearance;
        Self { row, at: entities.at(row), radius, margin: def.margin(radius), looks_at, true_sight }
    }

    pub fn of(map @ Map { entities, .. }: &Map, row: Row) -> Option<Self> {
        let appearance = &entities.profile(row).appearance;
        let sees = entities.body(row).kind == EntityKind::Player || appearance.view_radius.is_some();
        sees.then(|| Self::new(map, row, appearance))
    }

    #[inline(always)]
    pub fn is_blind(&self) -> bool {
        self.radius == Some(0.0)
    }

    #[inline(always)]
    pub fn sees<T: Trace>(&self, map: &Map, subject: Row, look: Look, trace: &mut T) -> Seen {
        if self.is_blind() {
            trace.note(Question::HasEyes, false);
            return Err(Reason::Range);
        }
        let Map { entities, def, .. } = map;
        let margin = if look.is_known { self.margin } else { 0.0 };
        let &Appearance { visible_within, visible_from, .. } = &entities.profile(subject).appearance;
        let shows = visible_within == 0.0
            || self.true_sight
            || trace.within(
                Reach::VisibleWithin,
                entities.squared_apart((self.row, subject)),
                visible_within + margin,
            );
        if !(shows || T::THOROUGH) {
            return Err(Reason::Hidden);
        }
        let squared = distance_squared(self.at, entities.at(subject));
        let is_near = look.is_carried || self.is_near(map, subject, [squared, margin], trace);
        let is_far_visible =
            visible_from > 0.0 && trace.within(Reach::VisibleFrom, squared, visible_from + margin);
        let is_walled_off = def.view_walls && is_near & !is_far_visible && {
            let from = entities.point(self.row);
            !is_in_view(
                map,
                (from, |to| map.terrain.is_clear(from, to)),
                (subject, entities.point(subject)),
                trace,
            )
        };
        if !shows {
            Err(Reason::Hidden)
        } else if is_walled_off {
            Err(Reason::Wall)
        } else if is_near | is_far_visible {
            Ok(())
        } else {
            Err(Reason::Range)
        }
    }

    #[inline(always)]
    fn is_near<T: Trace>(&self, map: &Map, subject: Row, [squared, margin]: [f32; 2], trace: &mut T) -> bool {
        let Map { entities, def, .. } = map;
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
        is_in_range & is_level
    }
}

/// Whether the line to a subject's centre is clear, or that to either side of its body. `is_clear` traces one from `from`.
#[inline(always)]
pub(crate) fn is_in_view<T: Trace>(
    map: &Map,
    (from, is_clear): ([f32; 3], impl Fn([f32; 3]) -> bool),
    (subject, to): (Row, [f32; 3]),
    trace: &mut T,
) -> bool {
    let is_open = trace.note(Question::Clear, is_clear(to));
    if map.entities.largest_size() == 0.0 || is_open {
        return is_open;
    }
    shows_a_side(map, (from, &is_clear), to, map.entities.profile(subject).size)
        && trace.note(Question::SideShows, true)
}

#[inline(never)]
fn shows_a_side(
    Map { terrain, bounds, .. }: &Map,
    (from, is_clear): ([f32; 3], &dyn Fn([f32; 3]) -> bool),
    to: [f32; 3],
    size: f32,
) -> bool {
    let length = distance_squared(flat(from), flat(to)).sqrt();
    if size == 0.0 || length == 0.0 {
        return false;
    }
    let ahead = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
    for aside in [size, -size] {
        let side = with_z(bounds.clamp([to[0] - ahead[1] * aside, to[1] + ahead[0] * aside]), to[2]);
        // A side that sticks through a wall does not show on the other.
        if is_clear(side) && terrain.is_clear(to, side) {
            return true;
        }
    }
    false
}
