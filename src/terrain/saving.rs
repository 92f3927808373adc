//! Walls, and searches that are under way, in a save.

use super::gates::Gate;
use super::jumps::{Jumps, Node};
use super::passage::Ends;
use super::{RouteRequest, Search, Terrain, Walls};
use crate::error::{Result, ensure};
use crate::geometry::{Rect, Square, Squares};
use crate::mirror::{Mirror, mirror};
use crate::store::bits;
use crate::stored;

/// A save has tiles in patches of eight by eight, one bit each, row by row.
const PATCH_SHIFT: u32 = 3;

mirror! {
    struct RouteRequest { from, to, size, leash, heights, reach }
    struct Search { jumps, ends, steps }
    struct Ends { start, goal, exit, to }
}

impl Mirror for Jumps {
    type Stored = stored::Jumps;

    fn store(&self) -> stored::Jumps {
        let node = |&Node { tile, cost, previous, is_closed }| (tile, cost, previous, is_closed);
        stored::Jumps { nodes: self.nodes.iter().map(node).collect(), goal: self.goal }
    }

    fn load(stored::Jumps { nodes, goal }: stored::Jumps) -> Self {
        let node = |(tile, cost, previous, is_closed)| Node { tile, cost, previous, is_closed };
        Self::resumed(nodes.into_iter().map(node).collect(), goal)
    }
}

impl Walls {
    /// Those that have walls and that `tiles` touch, in order.
    fn patches(&self, tiles: Squares) -> Vec<(Square, u64)> {
        let wanted = tiles.coarser(PATCH_SHIFT);
        let mut patches = Vec::new();
        for [x, y] in self.bits.blocks_in(tiles) {
            for patch in (Squares { min: [4 * x, 4 * y], max: [4 * x + 3, 4 * y + 3] }).within(wanted).iter()
            {
                let mut word = 0;
                for row in 0..8 {
                    let line = self.bits.word(0, 8 * patch[1] + row, x);
                    word |= u64::from((line >> (8 * (patch[0] & 3))) as u8) << (8 * row);
                }
                if word != 0 {
                    patches.push((patch, word));
                }
            }
        }
        patches.sort_unstable_by_key(|&(patch, _)| patch);
        patches
    }

    /// The patches that an area touches, and those of them that have walls.
    pub fn patches_under(&self, area: Rect) -> (Squares, Vec<(Square, u64)>) {
        let tiles = self.tiles_under(area);
        (tiles.coarser(PATCH_SHIFT), self.patches(tiles))
    }

    fn store(&self) -> stored::Walls {
        let built_up = self.built_up.map(|tiles| (tiles.min, tiles.max));
        stored::Walls { patches: self.patches(self.tiles), built_up, version: self.version }
    }

    fn load(&mut self, stored::Walls { patches, built_up, version }: stored::Walls) -> Result<()> {
        self.bits.set(self.tiles, false);
        for (patch @ [x, y], word) in patches {
            ensure(self.tiles.coarser(PATCH_SHIFT).contains(patch), "the walls")?;
            // Each run along a row, by its first tile and its last.
            let firsts = word & !(word << 1 & 0xFEFE_FEFE_FEFE_FEFE);
            let lasts = word & !(word >> 1 & 0x7F7F_7F7F_7F7F_7F7F);
            let tile = |bit: u32| [8 * x + bit as i32 % 8, 8 * y + bit as i32 / 8];
            for (first, last) in bits(firsts).zip(bits(lasts)) {
                ensure(self.tiles.contains(tile(last)), "the walls")?;
                self.bits.set(Squares { min: tile(first), max: tile(last) }, true);
            }
        }
        self.built_up = built_up.map(|(min, max)| Squares { min, max });
        self.version = version;
        let is_on_map = |it: Squares| self.tiles.contains(it.min) && self.tiles.contains(it.max);
        ensure(version < 1 << 60 && self.built_up.map_or(self.is_empty(), is_on_map), "the walls")
    }
}

impl Terrain {
    /// What bars sight, and what bars walking unless that is the same.
    pub fn store(&self) -> (stored::Walls, Option<stored::Walls>) {
        (self.sight.store(), self.walking.as_deref().map(Walls::store))
    }

    /// Those that bar sight, and those that bar walking.
    pub fn store_gates(&self) -> [Vec<stored::Gate>; 2] {
        let store = |&Gate { tiles, z_range }| stored::Gate { tiles: (tiles.min, tiles.max), z_range };
        [&self.sight_gates, &self.walking_gates].map(|gates| gates.all.iter().map(store).collect())
    }

    /// Call it after the walls are loaded.
    pub fn load_gates(&mut self, stored: [Vec<stored::Gate>; 2]) -> Result<()> {
        let all_tiles = self.sight.tiles;
        for (gates, stored) in [&mut self.sight_gates, &mut self.walking_gates].into_iter().zip(stored) {
            for stored::Gate { tiles: (min, max), z_range } in stored {
                let tiles = Squares { min, max };
                let is_on_map = all_tiles.contains(min) && all_tiles.contains(max) && tiles.count() > 0;
                let has_room = || gates.check_room([0.0; 4], tiles).is_ok();
                ensure(is_on_map && has_room() && z_range[0] < z_range[1], "the walls")?;
                gates.shut(Gate { tiles, z_range });
            }
        }
        self.redo_storeys(all_tiles);
        Ok(())
    }

    /// In place of those that the map has.
    pub fn load(&mut self, sight: stored::Walls, walking: Option<stored::Walls>) -> Result<()> {
        if let Some(walking) = walking {
            self.walking.insert(Box::new(self.sight.clone())).load(walking)?;
        }
        self.sight.load(sight)
    }
}
