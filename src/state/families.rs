//! Who is attached to whom on one map. A family has one parent and one level of children.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Entities, Map};
use crate::ids::Row;
use crate::limits::MAX_COORDINATE;
use crate::store::{BitSet, bits};

#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub parent: Row,
    pub offset: [f32; 3],
}

#[derive(Default)]
pub(crate) struct Families {
    mounts: FxHashMap<Row, Mount>,
    /// Parents and children that were parted in this tick, which decides the order of their deletes.
    pub(super) parted: BTreeSet<(Row, Row)>,
    /// In the order of spawning.
    by_parent: FxHashMap<Row, Vec<Row>>,
    parents: BitSet,
    children: BitSet,
    former_children: BitSet,
}

impl Families {
    /// Whether nobody is attached, or was in this tick.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty() & self.parted.is_empty()
    }

    #[inline(always)]
    pub fn is_child(&self, row: Row) -> bool {
        self.children.contains(row)
    }

    pub fn is_parent(&self, row: Row) -> bool {
        self.parents.contains(row)
    }

    /// In this tick, but no longer, or to another.
    pub fn was_child(&self, row: Row) -> bool {
        self.former_children.contains(row)
    }

    #[inline]
    pub fn mount(&self, child: Row) -> Option<Mount> {
        self.is_child(child).then(|| self.mounts[&child])
    }

    #[inline]
    pub fn parent_of(&self, child: Row) -> Option<Row> {
        self.mount(child).map(|mount| mount.parent)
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

    pub(super) fn note_parting(&mut self, parent: Row, child: Row) {
        self.parted.insert((parent, child));
        self.former_children.insert(child);
    }

    pub(super) fn link(&mut self, entities: &Entities, child: Row, mount: Mount) {
        self.mounts.insert(child, mount);
        let (children, serial) =
            (self.by_parent.entry(mount.parent).or_default(), |row| entities.body(row).serial);
        children.insert(children.partition_point(|&other| serial(other) < serial(child)), child);
        self.parents.insert(mount.parent);
        self.children.insert(child);
    }

    pub(super) fn end_tick(&mut self) {
        self.parted.clear();
        self.former_children.clear();
    }
}

impl Map {
    pub(super) fn attach(&mut self, child: Row, mount: Mount) {
        self.detach(child);
        self.families.link(&self.entities, child, mount);
        self.entities.note_edit(child, true);
        self.review_driven(child);
    }

    pub(super) fn detach(&mut self, child: Row) {
        let families = &mut self.families;
        let Some(Mount { parent, .. }) = families.mounts.remove(&child) else { return };
        let children = families.by_parent.entry(parent).or_default();
        children.iter().rposition(|&it| it == child).inspect(|&index| _ = children.remove(index));
        if children.is_empty() {
            families.by_parent.remove(&parent);
            families.parents.remove(parent);
        }
        families.children.remove(child);
        families.note_parting(parent, child);
        [parent, child].into_iter().for_each(|row| self.entities.note_edit(row, true));
        self.review_driven(child);
    }

    pub(super) fn place_on(&self, Mount { parent, offset }: Mount) -> [f32; 3] {
        let [x, y, z] = self.entities.point(parent);
        let [x, y] = self.bounds.clamp([x + offset[0], y + offset[1]]);
        [x, y, (z + offset[2]).clamp(-MAX_COORDINATE, MAX_COORDINATE)]
    }

    /// Puts the children where their parents have gone. No index finds a child by its own place, so when one
    /// is edited, view looks at its parent again.
    pub fn carry_children(&mut self) {
        if self.families.mounts.is_empty() {
            return;
        }
        let families = std::mem::take(&mut self.families);
        for (index, word) in families.children.words() {
            for child in bits(word & self.entities.recast().word(index)).map(|bit| index * 64 + bit) {
                self.entities.review(families.mounts[&child].parent);
            }
        }
        for (index, word) in families.parents.words() {
            let changed = self.entities.places.moved().word(index) | self.entities.recast().word(index);
            for &child in bits(word & changed).flat_map(|bit| families.children_of(index * 64 + bit)) {
                let [x, y, z] = self.place_on(families.mounts[&child]);
                self.entities.place(child, [x, y]);
                self.entities.raise(child, z);
            }
        }
        self.families = families;
    }
}
