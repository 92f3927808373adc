//! Who is attached to whom on one map. A family has one parent and one level of children.

use std::collections::{BTreeMap, BTreeSet};

use super::Map;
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
    pub(super) mounts: BTreeMap<Row, Mount>,
    /// Parents and children that were parted in this tick. View still has to look at them together.
    pub(super) parted: BTreeSet<(Row, Row)>,
    by_parent: BTreeSet<(Row, Row)>,
    parents: BitSet,
    children: BitSet,
    former_children: BitSet,
}

fn of_parent(pairs: &BTreeSet<(Row, Row)>, parent: Row) -> impl Iterator<Item = Row> {
    pairs.range((parent, 0)..=(parent, Row::MAX)).map(|&(_, child)| child)
}

impl Families {
    /// Whether nobody is attached, or was in this tick.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty() & self.parted.is_empty()
    }

    pub fn len(&self) -> usize {
        self.mounts.len()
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

    pub fn children_of(&self, parent: Row) -> impl Iterator<Item = Row> {
        self.is_parent(parent).then(|| of_parent(&self.by_parent, parent)).into_iter().flatten()
    }

    /// With those that it had in this tick.
    pub fn dependants_of(&self, parent: Row) -> impl Iterator<Item = Row> {
        self.children_of(parent).chain(of_parent(&self.parted, parent))
    }

    pub fn has_any_of(&self, rows: &BitSet) -> bool {
        !self.is_empty()
            && rows
                .words()
                .any(|(index, word)| word & (self.parents.word(index) | self.children.word(index)) != 0)
    }

    pub(super) fn note_parting(&mut self, parent: Row, child: Row) {
        self.parted.insert((parent, child));
        self.former_children.insert(child);
    }

    pub(super) fn link(&mut self, child: Row, mount: Mount) {
        self.mounts.insert(child, mount);
        self.by_parent.insert((mount.parent, child));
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
        self.families.link(child, mount);
        self.entities.note_edit(child, true);
        self.review_driven(child);
    }

    pub(super) fn detach(&mut self, child: Row) {
        let families = &mut self.families;
        let Some(Mount { parent, .. }) = families.mounts.remove(&child) else { return };
        families.by_parent.remove(&(parent, child));
        families.parents.set(parent, of_parent(&families.by_parent, parent).next().is_some());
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
            for child in bits(word & changed).flat_map(|bit| families.children_of(index * 64 + bit)) {
                let [x, y, z] = self.place_on(families.mounts[&child]);
                self.entities.place(child, [x, y]);
                self.entities.raise(child, z);
            }
        }
        self.families = families;
    }
}
