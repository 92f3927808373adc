//! Walls that reach only between two heights: a door on one storey, a parapet.
//!
//! They are few, and kept as a list of boxes beside the tiles, which are infinitely tall.

use super::Walls;
use crate::each::Each;
use crate::geometry::{Rect, Squares, flat};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Gate {
    pub tiles: Squares,
    pub z_range: [f32; 2],
}

/// Those that bar one aspect.
#[derive(Clone)]
pub(crate) struct Gates {
    /// Those of one range do not overlap.
    pub all: Vec<Gate>,
    /// Holds the tiles of all, so that most lines are settled without the list.
    footprint: Walls,
}

/// What is left of some tiles without others.
fn without(tiles: Squares, cut: Squares) -> impl Iterator<Item = Squares> {
    let Squares { min, max } = tiles;
    let cut = cut.within(tiles);
    let pieces = [
        Squares { min, max: [max[0], cut.min[1] - 1] },
        Squares { min: [min[0], cut.max[1] + 1], max },
        Squares { min: [min[0], cut.min[1]], max: [cut.min[0] - 1, cut.max[1]] },
        Squares { min: [cut.max[0] + 1, cut.min[1]], max: [max[0], cut.max[1]] },
    ];
    pieces.into_iter().filter(|piece| piece.count() > 0)
}

impl Gates {
    pub(super) fn new(walls: &Walls) -> Self {
        Self { all: Vec::new(), footprint: walls.open_copy(false) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn any_near(&self, area: Rect) -> bool {
        self.footprint.any_near(area)
    }

    pub fn outline(&self, gate: &Gate) -> Rect {
        self.footprint.outline(gate.tiles)
    }

    pub(super) fn check_room(&self, area: [f32; 4], tiles: Squares) -> crate::error::Result<()> {
        self.footprint.check_room(area, tiles)
    }

    /// Returns whether anything changed.
    pub(super) fn shut(&mut self, gate: Gate) -> bool {
        let is_alike = |other: &Gate| other.z_range == gate.z_range;
        let shared: u64 =
            self.all.iter().filter(|it| is_alike(it)).map(|it| it.tiles.within(gate.tiles).count()).sum();
        if shared == gate.tiles.count() {
            return false;
        }
        self.cut(gate.tiles, is_alike);
        self.all.push(gate);
        self.footprint.set(gate.tiles, true);
        true
    }

    /// Opens these tiles of each whose heights overlap the range. Returns whether there were any.
    pub(super) fn open(&mut self, tiles: Squares, [low, high]: [f32; 2]) -> bool {
        self.cut(tiles, |gate| gate.z_range[0] < high && low < gate.z_range[1])
    }

    fn cut(&mut self, tiles: Squares, is_meant: impl Fn(&Gate) -> bool) -> bool {
        let is_hit = |gate: &mut Gate| gate.tiles.within(tiles).count() > 0 && is_meant(gate);
        let hit = Vec::from_iter(self.all.extract_if(.., is_hit));
        for gate in &hit {
            self.all.extend(without(gate.tiles, tiles).map(|tiles| Gate { tiles, ..*gate }));
        }
        if !hit.is_empty() {
            self.footprint.set(tiles, false);
            for shared in self.all.iter().map(|gate| gate.tiles.within(tiles)).filter(|it| it.count() > 0) {
                self.footprint.set(shared, true);
            }
        }
        !hit.is_empty()
    }

    /// The first that some stretch of a line is in, if it is lowered by up to `depth`. The answer is the same both ways.
    pub fn in_the_way(&self, one: [f32; 3], other: [f32; 3], depth: f32) -> Option<&Gate> {
        if one == other || !self.any_near(Rect::spanning(flat(one), flat(other))) {
            return None;
        }
        let [from, to] =
            if one <= other { [one, other] } else { [other, one] }.each(|end| end.each(f64::from));
        self.all.iter().find(|gate| {
            let Rect { min, max } = self.outline(gate);
            let low = [min[0], min[1], gate.z_range[0] - depth].each(f64::from);
            let high = [max[0], max[1], gate.z_range[1]].each(f64::from);
            let mut inside = [0.0f64, 1.0];
            for axis in 0..3 {
                let step = to[axis] - from[axis];
                if step != 0.0 {
                    let [enters, leaves] = [low[axis], high[axis]].each(|face| (face - from[axis]) / step);
                    inside = [inside[0].max(enters.min(leaves)), inside[1].min(enters.max(leaves))];
                } else if !(low[axis]..=high[axis]).contains(&from[axis]) {
                    return false;
                }
            }
            inside[0] < inside[1]
        })
    }

    /// Whether a place is in this one, if that reaches `depth` further down.
    pub fn holds(&self, gate: &Gate, place: [f32; 3], depth: f32) -> bool {
        self.outline(gate).contains(flat(place))
            && (gate.z_range[0] - depth..=gate.z_range[1]).contains(&place[2])
    }
}
