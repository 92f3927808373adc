//! Calls for help: to a chaser's pack, and to its faction nearby.

use rustc_hash::FxHashSet;

use super::Scene;
use crate::event::Reason;

use crate::ids::Row;
use crate::index::SightIndex;
use crate::rules::Gap;
use crate::state::Call;

impl Scene<'_> {
    /// Replaces the calls that were answered in this tick with those of the chasers that have just
    /// engaged, whose alerts start at `first_engagement`.
    pub(super) fn call_for_help(&mut self, index: Option<&SightIndex>, first_engagement: usize) {
        self.fights.calls.clear();
        let (entities, mut allies, mut packs_called) = (self.entities, Vec::new(), FxHashSet::default());
        for at in first_engagement..self.happenings.len() {
            let happening = self.happenings[at];
            let (Some(target), Some(Reason::Sight | Reason::Provoked)) =
                (happening.subject(), happening.reason())
            else {
                continue;
            };
            let call = Call { target, caller: happening.observer() };
            let (here, profile) = (entities.at(call.caller), entities.profile(call.caller));
            if let Some(pack) = profile.pack.filter(|&pack| packs_called.insert((pack, target))) {
                allies.extend(entities.pack(pack));
            }
            if let Some(index) = index.filter(|_| profile.help_radius > 0.0) {
                index.watchers_near(here, profile.help_radius, |ally| {
                    let (theirs, there) = (entities.profile(ally), entities.at(ally));
                    let Gap { squared, dz } = Gap::of(entities, (call.caller, ally));
                    if theirs.chase
                        && theirs.faction == profile.faction
                        && squared <= profile.help_radius * profile.help_radius
                        && profile.vertical.is_none_or(|most| dz.abs() <= most)
                        && !self.obstacles.sight().between(here, there)
                    {
                        allies.push(ally);
                    }
                });
            }
            allies.sort_unstable();
            allies.drain(..).for_each(|ally| self.call(ally, call));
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

    fn merge_fights(&mut self, one: Row, other: Row) {
        let (chasers, fights) = (&mut self.fights.chasers, &mut self.fights.all);
        let [Some(mut kept), Some(mut merged)] =
            [one, other].map(|row| Some(chasers.get(&row)?.pursuit?.fight))
        else {
            return;
        };
        if kept == merged {
            return;
        }
        if fights[kept].members.len() < fights[merged].members.len() {
            std::mem::swap(&mut kept, &mut merged);
        }
        for member in fights.remove(merged).into_iter().flat_map(|fight| fight.members) {
            if let Some(pursuit) = chasers.get_mut(&member).and_then(|chaser| chaser.pursuit.as_mut()) {
                pursuit.fight = kept;
                fights[kept].members.push(member);
            }
        }
    }
}
