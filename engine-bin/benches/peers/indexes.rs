//! A hand-written grid and the spatial libraries behind one interface, each used in the way that suits it.

use flat_spatial::Grid;
use flat_spatial::grid::GridHandle;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::RTree;
use rstar::primitives::GeomWithData;

pub type Entry = (u32, [f32; 2]);

pub trait Index {
    /// Whether it has to be given every entry that can move, and not only those that did.
    const IS_REBUILT: bool = false;

    /// `ids` is one more than the highest id there will be. Only the grids have a cell size.
    fn new(entries: &[Entry], ids: usize, cell_size: i32) -> Self;
    /// Gives a new place to entries.
    fn move_all(&mut self, moves: impl Iterator<Item = Entry>);
    fn replace(&mut self, old: Entry, new: Entry);
    /// Visits everything within the radius, with its squared distance.
    fn around(&self, centre: [f32; 2], radius: f32, visit: impl FnMut(u32, f32));
}

#[inline(always)]
fn distance_squared(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

pub struct FlatSpatial {
    grid: Grid<u32, [f32; 2]>,
    handles: Vec<GridHandle>,
    /// By the handle's slot, which saves the grid's own look-up for each hit.
    ids: Vec<u32>,
}

fn slot(handle: GridHandle) -> usize {
    slotmapd::Key::data(&handle).as_ffi() as u32 as usize
}

impl FlatSpatial {
    fn insert(&mut self, (id, at): Entry) {
        self.handles[id as usize] = self.grid.insert(at, id);
        self.ids[slot(self.handles[id as usize])] = id;
    }
}

impl Index for FlatSpatial {
    fn new(entries: &[Entry], ids: usize, cell_size: i32) -> Self {
        let mut index = Self {
            grid: Grid::new(cell_size),
            handles: vec![GridHandle::default(); ids],
            ids: vec![0; ids + 2],
        };
        entries.iter().for_each(|&entry| index.insert(entry));
        index
    }

    fn move_all(&mut self, moves: impl Iterator<Item = Entry>) {
        moves.for_each(|(id, to)| self.grid.set_position(self.handles[id as usize], to));
        self.grid.maintain();
    }

    fn replace(&mut self, (old, _): Entry, new: Entry) {
        self.grid.remove_maintain(self.handles[old as usize]);
        self.insert(new);
    }

    /// The library's own circle query leaves the border out.
    #[inline]
    fn around(&self, centre @ [x, y]: [f32; 2], radius: f32, mut visit: impl FnMut(u32, f32)) {
        self.grid.query_visitor([x - radius, y - radius], [x + radius, y + radius], |(handle, at)| {
            let squared = distance_squared(at, centre);
            if squared <= radius * radius {
                visit(self.ids[slot(handle)], squared);
            }
        });
    }
}

/// The immutable tree, which is the fastest to query. Replacements go to a small second tree until
/// there are enough of them to build the large one again.
pub struct Kiddo {
    entries: Vec<Entry>,
    tree: Option<ImmutableKdTree<f32, 2>>,
    recent: RTree<GeomWithData<[f32; 2], u32>>,
    /// Ids whose entry in the large tree no longer counts.
    removed: Vec<bool>,
}

impl Kiddo {
    fn build(&mut self) {
        self.tree = (!self.entries.is_empty())
            .then(|| ImmutableKdTree::new_from_entries(&self.entries).expect("the entries fit a tree"));
    }
}

impl Index for Kiddo {
    const IS_REBUILT: bool = true;

    fn new(entries: &[Entry], ids: usize, _: i32) -> Self {
        let mut index =
            Self { entries: entries.to_vec(), tree: None, recent: RTree::new(), removed: vec![false; ids] };
        index.build();
        index
    }

    fn move_all(&mut self, moves: impl Iterator<Item = Entry>) {
        self.entries.clear();
        self.entries.extend(moves);
        self.build();
    }

    fn replace(&mut self, (old, was_at): Entry, (new, at): Entry) {
        self.recent.remove(&GeomWithData::new(was_at, old));
        self.removed[old as usize] = true;
        self.recent.insert(GeomWithData::new(at, new));
        if self.recent.size() * 50 > self.entries.len() {
            self.entries.retain(|&(id, _)| !self.removed[id as usize]);
            self.entries.extend(self.recent.drain().map(|entry| (entry.data, *entry.geom())));
            self.recent = RTree::new();
            self.removed.fill(false);
            self.build();
        }
    }

    #[inline]
    fn around(&self, centre: [f32; 2], radius: f32, mut visit: impl FnMut(u32, f32)) {
        let Some(tree) = &self.tree else { return };
        let pristine = self.recent.size() == 0;
        tree.query(&centre).within::<SquaredEuclidean<f32>>(radius * radius).unsorted().visit(|hit| {
            if pristine || !self.removed[hit.item as usize] {
                visit(hit.item, hit.distance);
            }
        });
        if !pristine {
            rtree_around(&self.recent, centre, radius, visit);
        }
    }
}

#[inline]
fn rtree_around(
    tree: &RTree<GeomWithData<[f32; 2], u32>>,
    centre @ [x, y]: [f32; 2],
    radius: f32,
    mut visit: impl FnMut(u32, f32),
) {
    let square = rstar::AABB::from_corners([x - radius, y - radius], [x + radius, y + radius]);
    _ = tree.locate_in_envelope_int(square, |entry| {
        let squared = distance_squared(*entry.geom(), centre);
        if squared <= radius * radius {
            visit(entry.data, squared);
        }
        std::ops::ControlFlow::<()>::Continue(())
    });
}

/// What a server author writes in an afternoon: a dense array of lists, kept up in place.
pub struct HandGrid {
    per_unit: f32,
    across: usize,
    cells: Vec<Vec<Entry>>,
    /// By id: its cell, and where in that.
    seats: Vec<(u32, u32)>,
}

impl HandGrid {
    #[inline(always)]
    fn along(&self, at: f32) -> usize {
        ((at * self.per_unit) as usize).min(self.across - 1)
    }

    #[inline(always)]
    fn cell(&self, [x, y]: [f32; 2]) -> usize {
        self.along(y) * self.across + self.along(x)
    }

    fn insert(&mut self, entry @ (id, at): Entry) {
        let cell = self.cell(at);
        self.seats[id as usize] = (cell as u32, self.cells[cell].len() as u32);
        self.cells[cell].push(entry);
    }

    fn remove(&mut self, id: u32) {
        let (cell, index) = self.seats[id as usize];
        let list = &mut self.cells[cell as usize];
        list.swap_remove(index as usize);
        list.get(index as usize).inspect(|&&(other, _)| self.seats[other as usize].1 = index);
    }
}

impl Index for HandGrid {
    fn new(entries: &[Entry], ids: usize, cell_size: i32) -> Self {
        let per_unit = 1.0 / cell_size as f32;
        let across = (entries.iter().flat_map(|entry| entry.1).fold(0.0, f32::max) * per_unit) as usize + 1;
        let mut grid =
            Self { per_unit, across, cells: vec![Vec::new(); across * across], seats: vec![(0, 0); ids] };
        entries.iter().for_each(|&entry| grid.insert(entry));
        // Copied in order, so that neighbours are near one another in memory.
        Self { cells: grid.cells.clone(), ..grid }
    }

    fn move_all(&mut self, moves: impl Iterator<Item = Entry>) {
        for entry @ (id, to) in moves {
            let (cell, index) = self.seats[id as usize];
            if self.cell(to) == cell as usize {
                self.cells[cell as usize][index as usize] = entry
            } else {
                self.replace(entry, entry)
            }
        }
    }

    fn replace(&mut self, (old, _): Entry, new: Entry) {
        self.remove(old);
        self.insert(new);
    }

    #[inline]
    fn around(&self, centre @ [x, y]: [f32; 2], radius: f32, mut visit: impl FnMut(u32, f32)) {
        // Candidates are written down first and kept by arithmetic, since a branch on each would be mispredicted.
        let (mut near, mut count) = ([(0, 0.0); 64], 0);
        for row in (self.along(y - radius)..self.along(y + radius) + 1).map(|row| row * self.across) {
            for cell in &self.cells[row + self.along(x - radius)..row + self.along(x + radius) + 1] {
                for &(id, at) in cell {
                    let squared = distance_squared(at, centre);
                    near[count % 64] = (id, squared);
                    count += usize::from(squared <= radius * radius);
                    if count == 64 {
                        near.iter().for_each(|&(id, squared)| visit(id, squared));
                        count = 0;
                    }
                }
            }
        }
        near[..count].iter().for_each(|&(id, squared)| visit(id, squared));
    }
}
