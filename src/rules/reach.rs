//! Whether a chaser has a subject within its reach, and whether it could get there.

use crate::geometry::{distance_squared, squared_apart};
use crate::ids::Pair;
use crate::state::{Entities, Families, Map, Shun};
use crate::terrain::Terrain;

/// A search that found no route is trusted until the subject has gone so many tiles, or by a ground so many eye heights.
const TRUSTED_TILES: f32 = 2.0;
const TRUSTED_EYE_HEIGHTS: f32 = 0.3125;

/// What reach reads of a map.
#[derive(Clone, Copy)]
pub(crate) struct Chase<'a> {
    pub entities: &'a Entities,
    pub terrain: &'a Terrain,
    pub families: &'a Families,
}

/// Whether a climb is steeper than one in one, by more than rounding.
#[inline]
pub(crate) fn is_too_steep(dz: f32, length: f64) -> bool {
    f64::from(dz.abs()) > length * 1.001 + 1e-4
}

/// Between the centres: where the two bodies touch, and the chaser's reach beyond that.
#[inline]
pub(crate) fn reach_of(entities: &Entities, (chaser, subject): Pair) -> [f32; 2] {
    let profile = entities.profile(chaser);
    [profile.size + entities.profile(subject).size, profile.reach]
}

impl<'a> Chase<'a> {
    pub fn of(Map { entities, terrain, families, .. }: &'a Map) -> Self {
        Self { entities, terrain, families }
    }

    #[inline]
    pub fn reach(&self, pair: Pair) -> f32 {
        reach_of(self.entities, pair).iter().sum()
    }

    /// Along a clear line.
    #[inline]
    pub fn is_in_reach(&self, pair @ (chaser, subject): Pair) -> bool {
        let entities = self.entities;
        let reach = self.reach(pair);
        entities.squared_apart(pair) <= reach * reach
            && self.terrain.is_clear(entities.point(chaser), entities.point(subject))
    }

    /// Whether the gap is over its reach by a quarter, or the line is barred.
    pub fn has_got_away(&self, pair @ (chaser, subject): Pair) -> bool {
        let entities = self.entities;
        let [bodies, reach] = reach_of(entities, pair);
        entities.squared_apart(pair) > (bodies + 1.25 * reach).powi(2)
            || !self.terrain.is_clear(entities.point(chaser), entities.point(subject))
    }

    /// Whether walking brings it no nearer: it is carried, or carries the subject.
    #[inline]
    pub fn is_carried(&self, (chaser, subject): Pair) -> bool {
        self.families.is_child(chaser) || self.families.root_of(subject) == chaser
    }

    /// As far as can be told without a search over tiles. One who is a little above the floor is taken to have jumped.
    pub fn can_get_to(&self, pair: Pair) -> bool {
        self.can_get_near(pair, || self.terrain.aim(self.entities.point(pair.1), self.reach(pair)))
    }

    /// The same, for one who stays where it is.
    pub fn can_get_at(&self, pair: Pair) -> bool {
        self.can_get_near(pair, || self.entities.point(pair.1))
    }

    fn can_get_near(&self, pair @ (chaser, subject): Pair, aim: impl Fn() -> [f32; 3]) -> bool {
        let entities = self.entities;
        let profile = entities.profile(chaser);
        let has_approach =
            || self.terrain.approach(entities.point(chaser), aim(), self.reach(pair), profile.size).is_some();
        let here = self.entities.at(chaser);
        let there = self.entities.at(subject);
        let is_steep = || {
            !self.terrain.has_ground()
                && is_too_steep(
                    entities.z(subject) - entities.z(chaser),
                    distance_squared(here, there).sqrt().into(),
                )
                && !self.terrain.passage(0.0, entities.z(chaser)).bars(here, there)
        };
        self.is_in_reach(pair)
            || !self.is_carried(pair) && (profile.host_moves || !is_steep() && has_approach())
    }

    /// For a pair that has just turned out to have no route.
    pub fn shun(&self, pair: Pair) -> Shun {
        let shun = self.shun_unreachable(pair);
        if shun.searched.is_none() && self.can_get_at(pair) {
            return Shun { searched: Some(self.entities.point(pair.1)), ..shun };
        }
        shun
    }

    /// For one of which that can be told without a search over tiles.
    pub fn shun_unreachable(&self, pair: Pair) -> Shun {
        let searched = self.terrain.has_own_routes().then(|| self.entities.point(pair.1));
        Shun { walls: self.terrain.walking().version, searched }
    }

    /// [`review`](Self::review) for a provocation. A ground answers at once, so it is asked again after any step.
    pub fn review_provoked(&self, pair: Pair, mut shun: Shun) -> Option<Shun> {
        if self.terrain.has_own_routes() && shun.searched != Some(self.entities.point(pair.1)) {
            shun.searched = None;
        }
        self.review(pair, shun)
    }

    /// The mark as it now stands, if there is still no route.
    pub fn review(&self, pair: Pair, shun @ Shun { walls, searched }: Shun) -> Option<Shun> {
        let has_routes = self.terrain.has_own_routes();
        let trusted = if has_routes {
            TRUSTED_EYE_HEIGHTS * self.terrain.eye_height()
        } else {
            TRUSTED_TILES * self.terrain.walking().tile_size as f32
        };
        let is_as_searched = searched.is_some_and(|was| {
            walls == self.terrain.walking().version
                && squared_apart(was, self.entities.point(pair.1)) <= trusted * trusted
        });
        if self.entities.parted(pair).is_some() || !self.entities.profile(pair.0).chase {
            None
        } else if is_as_searched && !self.is_in_reach(pair) {
            Some(shun)
        } else {
            (!self.can_get_at(pair)).then(|| if has_routes { self.shun(pair) } else { shun })
        }
    }
}
