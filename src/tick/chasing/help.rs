//! Calls for help: to a chaser's pack, and to its faction nearby.
//!
//! When thousands engage at once, each calls thousands. So allies are put in *huddles*, which forget those
//! that have been called and treat a whole fight as one, and a call costs what it changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use crate::geometry::{PAD, Point, Rect, Square, Squares, floor};
use crate::ids::Row;
use crate::index::SightIndex;
use crate::rules::Gap;
use crate::state::{Call, FightId};

/// The chasers of one faction in one square.
#[derive(Default)]
struct Huddle {
    idle: Vec<Row>,
    /// By target: lists whose members are in one fight.
    fighting: FxHashMap<Row, Vec<Vec<Row>>>,
}

/// A square's side is two to the power of its `scale`, and at least the radius of those who call through it.
#[derive(Default)]
struct Huddles {
    by_square: FxHashMap<(u8, u16, Square), Huddle>,
    /// Each a scale, and a group of the index.
    filed: FxHashSet<(u8, u32)>,
}

fn square(scale: u8, at: Point) -> Square {
    at.map(|along| floor(f64::from(along)) >> scale)
}

impl Scene<'_> {
    /// Replaces the calls that were answered in this tick with those of the chasers whose turn it is.
    pub(super) fn call_for_help(&mut self, index: Option<&SightIndex>, chasers: &[Row]) {
        self.fights.calls.clear();
        let (entities, mut huddles, mut packs_called) =
            (self.entities, Huddles::default(), FxHashSet::default());
        for &caller in chasers {
            let Some(pursuit) = self.fights.chasers.get_mut(&caller).and_then(|it| it.pursuit.as_mut())
            else {
                continue;
            };
            let (profile, target) = (entities.profile(caller), pursuit.target);
            let is_due = |called: &mut _| {
                *called == self.now || profile.help_ticks.is_some_and(|every| self.now - *called >= every)
            };
            if pursuit.called.take_if(is_due).is_none() {
                continue;
            }
            pursuit.called = Some(self.now);
            if let Some(pack) = profile.pack.filter(|&pack| packs_called.insert((pack, target))) {
                entities.pack(pack).for_each(|ally| self.call(ally, Call { target, caller }));
            }
            if let Some(index) = index.filter(|_| profile.help_radius > 0.0) {
                self.call_nearby(Call { target, caller }, index, &mut huddles);
            }
        }
    }

    fn call_nearby(
        &mut self,
        call @ Call { target, caller }: Call,
        index: &SightIndex,
        huddles: &mut Huddles,
    ) {
        let (entities, walls) = (self.entities, self.obstacles.sight());
        let (here, profile, radius) =
            (entities.at(caller), entities.profile(caller), entities.profile(caller).help_radius);
        let scale = (radius.ceil() as u32).next_power_of_two().ilog2() as u8;
        index.groups_near(here, radius, |group, rows| {
            let is_new = huddles.filed.insert((scale, group));
            for row in rows.take_while(|_| is_new).filter(|&row| entities.profile(row).chase) {
                let huddle = huddles
                    .by_square
                    .entry((scale, entities.profile(row).faction, square(scale, entities.at(row))))
                    .or_default();
                match self.fights.target_of(row) {
                    Some(theirs) => huddle.fighting.entry(theirs).or_default().push(vec![row]),
                    None => huddle.idle.push(row),
                }
            }
        });
        let hears = |ally: Row| {
            let Gap { squared, dz } = Gap::of(entities, (caller, ally));
            squared <= radius * radius
                && profile.vertical.is_none_or(|most| dz.abs() <= most)
                && !walls.between(here, entities.at(ally))
        };
        let Rect { min, max } = Rect::around(here, radius * PAD + 0.25);
        for square in (Squares { min: square(scale, min), max: square(scale, max) }).iter() {
            let Some(huddle) = huddles.by_square.get_mut(&(scale, profile.faction, square)) else { continue };
            huddle.idle.extract_if(.., |ally| hears(*ally)).for_each(|ally| self.call(ally, call));
            let Some(fights) = huddle.fighting.get_mut(&target) else { continue };
            let mut ours = Vec::new();
            fights.retain_mut(|allies| {
                let joins = self.fight_of(allies[0]) == self.fight_of(caller)
                    || allies.iter().any(|&ally| hears(ally));
                if joins {
                    self.merge_fights(caller, allies[0]);
                    if allies.len() > ours.len() {
                        std::mem::swap(allies, &mut ours);
                    }
                    ours.append(allies);
                }
                !joins
            });
            fights.extend((!ours.is_empty()).then_some(ours));
        }
    }

    /// An idle ally answers in the next tick. One already after the target joins the caller's fight.
    fn call(&mut self, ally: Row, call: Call) {
        let chaser = self.fights.chasers.get(&ally);
        match chaser.and_then(|chaser| chaser.pursuit) {
            Some(pursuit) if pursuit.target == call.target => self.merge_fights(call.caller, ally),
            None if chaser.is_none_or(|chaser| !chaser.homing && !chaser.obeying) => {
                _ = self.fights.calls.entry(ally).or_insert(call)
            }
            _ => {}
        }
    }

    fn fight_of(&self, row: Row) -> Option<FightId> {
        Some(self.fights.pursuit_of(row)?.fight)
    }

    fn merge_fights(&mut self, one: Row, other: Row) {
        let Some((mut kept, mut merged)) =
            self.fight_of(one).zip(self.fight_of(other)).filter(|(one, other)| one != other)
        else {
            return;
        };
        let (chasers, fights) = (&mut self.fights.chasers, &mut self.fights.all);
        if fights[kept].members.len() < fights[merged].members.len() {
            std::mem::swap(&mut kept, &mut merged);
        }
        for member in fights.remove(merged).into_iter().flat_map(|fight| fight.members) {
            if let Some(pursuit) = chasers.get_mut(&member).and_then(|chaser| chaser.pursuit.as_mut()) {
                pursuit.fight = kept;
                fights[kept].members.insert(member);
            }
        }
    }
}
