//! Islands: the polygons between which one can walk both ways. They tell that there is no route without a search.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::navmesh::{Crossing, Jump};
use crate::walkable::Walkable;

/// For each of so many polygons, the lowest number of any on its island.
pub(crate) fn label_islands<I: Iterator<Item = u32>>(
    count: usize,
    neighbours: impl Fn(usize) -> I,
) -> Vec<u32> {
    let mut islands = vec![u32::MAX; count];
    let mut reached = Vec::new();
    for first in 0..count as u32 {
        reached.push(first);
        while let Some(number) = reached.pop() {
            if islands[number as usize] == u32::MAX {
                islands[number as usize] = first;
                reached.extend(neighbours(number as usize));
            }
        }
    }
    islands
}

/// In order. Each jump comes with the polygons of its ends.
pub(crate) fn crossings<'a>(
    jumps: impl Iterator<Item = (&'a Jump, [u32; 2])>,
    island: impl Fn(u32) -> u32,
) -> Vec<Crossing> {
    let mut crossings = Vec::new();
    for (jump, ends) in jumps {
        if !jump.is_two_way && island(ends[0]) != island(ends[1]) {
            crossings.push(ends.map(&island));
        }
    }
    crossings.sort_unstable();
    crossings.dedup();
    crossings
}

/// Floods that spread from several polygons at once, and merge where they meet.
struct Floods {
    /// For each: the flood that it has merged with, or itself; and how many of its polygons wait to spread.
    merged: Vec<usize>,
    waiting: Vec<u32>,
}

impl Floods {
    fn root(&mut self, mut flood: usize) -> usize {
        while self.merged[flood] != flood {
            self.merged[flood] = self.merged[self.merged[flood]];
            flood = self.merged[flood];
        }
        flood
    }
}

/// The polygons that walls have parted from the rest of one island, each with its new island.
///
/// `seeds` are all of that island's polygons whose links have changed, so every part holds one. The floods stop when only
/// one is left, whose part keeps the old island. So a door that parts nothing costs only the way round it.
pub(crate) fn parted(walkable: Walkable, seeds: &[u32]) -> Vec<[u32; 2]> {
    let mut floods = Floods { merged: (0..seeds.len()).collect(), waiting: vec![1; seeds.len()] };
    let mut flooded: FxHashMap<u32, usize> = seeds.iter().copied().zip(0..).collect();
    let mut queue = VecDeque::from_iter(seeds.iter().copied());
    let mut spreading = seeds.len();
    while spreading > 1
        && let Some(number) = queue.pop_front()
    {
        let ours = floods.root(flooded[&number]);
        for link in &walkable.polygon(number).links {
            if !walkable.navmesh.is_two_way(link) {
                continue;
            }
            let Some(&theirs) = flooded.get(&link.to) else {
                flooded.insert(link.to, ours);
                floods.waiting[ours] += 1;
                queue.push_back(link.to);
                continue;
            };
            let theirs = floods.root(theirs);
            if theirs != ours {
                floods.merged[theirs] = ours;
                floods.waiting[ours] += floods.waiting[theirs];
                spreading -= 1;
            }
        }
        floods.waiting[ours] -= 1;
        if floods.waiting[ours] == 0 {
            spreading -= 1;
        }
    }
    let mut parted = Vec::new();
    for (number, flood) in flooded {
        let root = floods.root(flood);
        if floods.waiting[root] == 0 {
            // Counted from the top, so that it is no island of the whole navmesh.
            parted.push([number, u32::MAX - seeds[root]]);
        }
    }
    parted
}
