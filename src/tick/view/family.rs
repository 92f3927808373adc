//! Children in a view. No index finds one by its place: it is judged whenever its parent is.

use rustc_hash::FxHashSet;

use super::decide::Survey;
use crate::event::{EntityKind, Reason, ViewChange};
use crate::ids::{Pair, Row};
use crate::rules::{Grounds, Rank};
use crate::state::{Lookup, Map, View, World};

/// The parents that were edited, each with those who may see it from afar: its family, and the forced.
pub(super) fn pairs_in_doubt(world: &World, Map { entities, families, .. }: &Map, mut ask: impl FnMut(Pair)) {
    for parent in entities.recast().iter().filter(|&row| families.dependants_of(row).next().is_some()) {
        let family = families.dependants_of(parent).chain([parent]);
        family
            .filter(|&row| entities.body(row).kind == EntityKind::Player)
            .for_each(|viewer| ask((viewer, parent)));
        let slot = entities.body(parent).slot;
        for viewer in world.forced.observers_of(slot).filter(|_| entities.is_here(parent)) {
            world
                .row_on(world.directory()[slot as usize].map, viewer)
                .inspect(|&viewer| ask((viewer, parent)));
        }
    }
}

impl Survey<'_> {
    /// Once all the others have their places. On an overloaded map, the children then compete with them.
    pub(super) fn settle_children(&mut self, view: &View, shed_to: Option<u32>) {
        let (viewer, families) = (self.viewer, &self.viewer.map.families);
        let ranked = self.decision.selection.cut().to_vec();
        let mut kept: FxHashSet<Row> =
            ranked.iter().map(|rank| rank.row()).chain(self.decision.unranked.iter().copied()).collect();
        let children: Vec<Row> = kept.iter().flat_map(|&parent| families.children_of(parent)).collect();
        let carried = children.into_iter().map(|child| view.find(child)).filter(|child| {
            matches!(viewer.sees(child.subject, child.is_known, &mut ()), Ok(Grounds::CarriedBy(_)))
        });
        let mut carried: Vec<Lookup> = carried.collect();
        let mut crowded = FxHashSet::default();
        if let Some(places) = shed_to {
            let mut ranks: Vec<Rank> =
                carried.iter().map(|child| self.rank(child.subject, child.is_known)).chain(ranked).collect();
            ranks.sort_unstable();
            crowded.extend(ranks.iter().skip(places as usize).map(|rank| rank.row()));
            self.decision.selection.retain(|rank| !crowded.contains(&rank.row()));
            kept.retain(|row| !crowded.contains(row));
        }
        let has_parent = |child| families.parent_of(child).is_some_and(|parent| kept.contains(&parent));
        carried.retain(|child| {
            !child.is_known && has_parent(child.subject) && !crowded.contains(&child.subject)
        });
        self.decision.unsorted.extend(carried.iter().map(|child| (child.subject, Reason::View)));
        for &child in
            self.decision.carried.iter().filter(|child| !has_parent(**child) || crowded.contains(child))
        {
            self.decision
                .unsorted
                .push((child, if has_parent(child) { Reason::Crowd } else { Reason::Parent }));
        }
    }
}

/// Puts one batch's `changes`, whose ends come first, in the order that a client needs: children are deleted
/// before their parents, and created after them.
#[cold]
pub(super) fn put_in_order(Map { families, .. }: &Map, lookups: &[Lookup], changes: &mut [ViewChange]) {
    let rows =
        [true, false].into_iter().flat_map(|ends| lookups.iter().filter(move |it| it.is_known == ends));
    let turn = |&Lookup { subject, is_known, .. }: &Lookup| match is_known {
        true => [!families.was_child(subject), !families.is_child(subject)].map(u8::from),
        false => [2, families.is_child(subject).into()],
    };
    let mut ordered: Vec<_> = rows.map(turn).zip(changes.iter().copied()).collect();
    ordered.sort_by_key(|&(turn, _)| turn);
    changes.iter_mut().zip(ordered).for_each(|(change, (_, next))| *change = next);
}
