//! Who is attached to whom on one map. A family is a tree, whose *root* carries all the rest.

use rustc_hash::FxHashMap;

use super::{Entities, Map};
use crate::ids::Row;
use crate::limits::{MAX_COORDINATE, MAX_NESTING};
use crate::store::{BitSet, rows_in};

#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub parent: Row,
    pub offset: [f32; 3],
}

#[derive(Default)]
pub(crate) struct Families {
    mounts: FxHashMap<Row, Mount>,
    /// Of those attached or detached in this tick: the parent that each had before. It decides the order of deletes.
    pub(super) former: FxHashMap<Row, Option<Row>>,
    /// In the order of spawning.
    by_parent: FxHashMap<Row, Vec<Row>>,
    parents: BitSet,
    children: BitSet,
}

impl Families {
    /// Whether nobody is attached, or was in this tick.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty() & self.former.is_empty()
    }

    #[inline(always)]
    pub fn is_child(&self, row: Row) -> bool {
        self.children.contains(row)
    }

    pub fn is_parent(&self, row: Row) -> bool {
        self.parents.contains(row)
    }

    pub fn children(&self) -> &BitSet {
        &self.children
    }

    #[inline]
    pub fn mount(&self, child: Row) -> Option<Mount> {
        self.is_child(child).then(|| self.mounts[&child])
    }

    #[inline]
    pub fn parent_of(&self, child: Row) -> Option<Row> {
        self.mount(child).map(|mount| mount.parent)
    }

    /// From its parent up.
    #[inline]
    pub fn ancestors(&self, row: Row) -> impl Iterator<Item = Row> {
        std::iter::successors(self.parent_of(row), |&row| self.parent_of(row))
    }

    #[inline]
    pub fn root_of(&self, row: Row) -> Row {
        self.ancestors(row).last().unwrap_or(row)
    }

    /// Those whose parent is another than at the end of the previous tick, in no order.
    pub fn remounted(&self) -> impl Iterator<Item = Row> {
        self.former
            .iter()
            .filter(|&(&child, &parent)| self.parent_of(child) != parent)
            .map(|(&child, _)| child)
    }

    /// How many ancestors it had at the end of the previous tick.
    pub fn former_depth(&self, row: Row) -> usize {
        let parent = |&row: &Row| self.former.get(&row).copied().unwrap_or_else(|| self.parent_of(row));
        std::iter::successors(parent(&row), parent).take(MAX_NESTING).count()
    }

    /// Visits all that an entity carries, parents first, each with its place among its siblings.
    pub fn visit_descendants(&self, row: Row, visit: &mut impl FnMut(Row, usize)) {
        for (place, &child) in self.children_of(row).iter().enumerate() {
            visit(child, place);
            if self.is_parent(child) {
                self.visit_descendants(child, visit);
            }
        }
    }

    /// Parents first.
    pub fn descendants(&self, row: Row) -> Vec<Row> {
        let mut all = Vec::new();
        self.visit_descendants(row, &mut |child, _| all.push(child));
        all
    }

    /// How many levels of children it carries.
    pub(super) fn height(&self, row: Row) -> usize {
        self.children_of(row).iter().map(|&child| 1 + self.height(child)).max().unwrap_or(0)
    }

    /// In the order of spawning.
    #[inline]
    pub fn children_of(&self, parent: Row) -> &[Row] {
        if self.is_parent(parent) { &self.by_parent[&parent] } else { &[] }
    }

    /// Whether a child is one of its parent's first `count`.
    pub fn is_among_first(&self, child: Row, count: usize) -> bool {
        self.parent_of(child)
            .is_some_and(|parent| self.children_of(parent).iter().take(count).any(|&it| it == child))
    }

    /// In order of child.
    pub(super) fn mounts(&self) -> impl Iterator<Item = (Row, Mount)> {
        self.children.iter().map(|child| (child, self.mounts[&child]))
    }

    pub(super) fn link(&mut self, entities: &Entities, child: Row, mount: Mount) {
        debug_assert!(!self.is_child(child), "a child has one parent");
        self.mounts.insert(child, mount);
        let children = self.by_parent.entry(mount.parent).or_default();
        let serial = |row| entities.body(row).serial;
        children.insert(children.partition_point(|&other| serial(other) < serial(child)), child);
        self.parents.insert(mount.parent);
        self.children.insert(child);
    }

    pub(super) fn unlink(&mut self, child: Row) {
        let Some(Mount { parent, .. }) = self.mounts.remove(&child) else { return };
        let children = self.by_parent.entry(parent).or_default();
        if let Some(index) = children.iter().rposition(|&it| it == child) {
            children.remove(index);
        }
        if children.is_empty() {
            self.by_parent.remove(&parent);
            self.parents.remove(parent);
        }
        self.children.remove(child);
    }

    pub(super) fn end_tick(&mut self) {
        self.former.clear();
    }
}

impl Map {
    pub(super) fn attach(&mut self, child: Row, mount: Mount) {
        debug_assert!(
            mount.parent != child && self.families.ancestors(mount.parent).all(|row| row != child),
            "nobody carries itself"
        );
        self.detach(child);
        self.break_ring(child, mount.parent);
        self.families.former.entry(child).or_insert(None);
        self.families.link(&self.entities, child, mount);
        self.note_remount(child);
        // One that carries someone never rests.
        self.walkers.rouse(mount.parent);
    }
    fn note_remount(&mut self, child: Row) {
        self.entities.note_edit(child, true);
        self.families.visit_descendants(child, &mut |row, _| self.entities.note_edit(row, true));
        self.review_driven(child);
    }

    pub(super) fn detach(&mut self, child: Row) {
        let Some(parent) = self.families.parent_of(child) else { return };
        self.families.unlink(child);
        self.families.former.entry(child).or_insert(Some(parent));
        self.entities.note_edit(parent, true);
        self.note_remount(child);
        // A chaser's home was aboard.
        self.walkers.stop(child);
        self.release(child);
    }

    pub(super) fn place_on(&self, Mount { parent, offset }: Mount) -> [f32; 3] {
        let [x, y, z] = self.entities.point(parent);
        let [x, y] = self.bounds.clamp([x + offset[0], y + offset[1]]);
        [x, y, (z + offset[2]).clamp(-MAX_COORDINATE, MAX_COORDINATE)]
    }

    /// Puts the children where their parents have gone. No index finds a child by its own place, so when one
    /// is edited, view looks at its ancestors again.
    pub fn carry_children(&mut self) {
        if self.families.mounts.is_empty() {
            return;
        }
        let families = std::mem::take(&mut self.families);
        for (index, word) in families.children.words() {
            for child in rows_in(index, word & self.entities.view_changed().word(index)) {
                for row in families.ancestors(child) {
                    self.entities.review(row);
                }
            }
        }
        for (index, word) in families.parents.words() {
            let changed = self.entities.places.moved().word(index) | self.entities.view_changed().word(index);
            for root in rows_in(index, word & changed & !families.children.word(index)) {
                families.visit_descendants(root, &mut |child, _| {
                    let [x, y, z] = self.place_on(families.mounts[&child]);
                    self.entities.place(child, [x, y]);
                    self.entities.raise(child, z);
                });
            }
        }
        self.families = families;
    }
}
