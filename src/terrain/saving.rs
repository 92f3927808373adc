//! Walls, and searches that are under way, in a save.

use std::cmp::Reverse;

use super::front::{Front, Node};
use super::route::Ends;
use super::{Field, RouteRequest, Search, Terrain, Walls};
use crate::error::{Result, ensure};
use crate::geometry::Squares;
use crate::mirror::{Mirror, mirror};
use crate::stored;

mirror! {
    struct RouteRequest { from, to, leash, heights, reach }
    struct Search { forward, backward, ends, steps }
    struct Ends { start, goal, exit }
    struct Field { front, goal, version, steps }
}

impl Mirror for Front {
    type Stored = stored::Front;

    fn store(&self) -> stored::Front {
        let &Self { ref nodes, ref open, source, target } = self;
        let node = |(tile, Node { cost, arrived_by, closed })| (tile, (cost, arrived_by, closed));
        let mut open = Vec::from_iter(open.iter().map(|entry| entry.0));
        open.sort_unstable();
        stored::Front { nodes: nodes.sorted().into_iter().map(node).collect(), open, source, target }
    }

    fn load(stored::Front { nodes, open, source, target }: stored::Front) -> Self {
        let node = |(tile, (cost, arrived_by, closed))| (tile, Node { cost, arrived_by, closed });
        let nodes = nodes.into_iter().map(node).collect();
        let open = open.into_iter().map(Reverse).collect();
        Self { nodes, open, source, target }
    }
}

impl Walls {
    fn store(&self) -> stored::Walls {
        let built_up = self.built_up.map(|tiles| (tiles.min, tiles.max));
        stored::Walls { patches: self.patches.sorted(), built_up, version: self.version }
    }

    fn load(&mut self, stored::Walls { patches, built_up, version }: stored::Walls) -> Result<()> {
        self.patches = patches.into_iter().collect();
        self.built_up = built_up.map(|(min, max)| Squares { min, max });
        self.version = version;
        ensure(self.is_sound(), "the walls")
    }
}

impl Terrain {
    /// What bars sight, and what bars walking unless that is the same.
    pub fn store(&self) -> (stored::Walls, Option<stored::Walls>) {
        (self.sight.store(), self.walking.as_deref().map(Walls::store))
    }

    /// In place of those that the map has.
    pub fn load(&mut self, sight: stored::Walls, walking: Option<stored::Walls>) -> Result<()> {
        if let Some(walking) = walking {
            self.walking.insert(Box::new(self.sight.clone())).load(walking)?;
        }
        self.sight.load(sight)
    }
}
