//! Calls for help: to a chaser's pack, and to its faction nearby.

use rustc_hash::FxHashSet;

use super::{Behaviour, Call, Scene};
use crate::event::Reason;
use crate::geometry::within;
use crate::ids::Slot;
use crate::sight::Sight;
use crate::world::World;

impl Behaviour {
    /// Replaces the calls that were answered in this tick with those of the chasers that have just
    /// engaged, whose alerts start at `first_engagement`.
    pub(super) fn call_for_help(&mut self, scene: &mut Scene, sight: &Sight, first_engagement: usize) {
        self.calls.clear();
        self.orphaned.clear();
        let (world, mut allies, mut packs_called) = (&mut *scene.world, Vec::new(), FxHashSet::default());
        for alert in &scene.alerts[first_engagement..] {
            let (Some(target), Some(Reason::Sight | Reason::Provoked)) = (alert.subject, alert.reason) else {
                continue;
            };
            let call = Call { target: target.id.slot, caller: alert.observer.id.slot };
            let (map, here, profile) =
                (world.body(call.caller).map, world.position(call.caller), world.profile(call.caller));
            if let Some(pack) = profile.pack.filter(|&pack| packs_called.insert((map, pack, call.target))) {
                allies.extend(
                    self.packs.range((map, pack, 0)..=(map, pack, Slot::MAX)).map(|&(.., member)| member),
                );
            }
            if profile.help_radius > 0.0 {
                sight.monsters_near(world, map, here, profile.help_radius, |ally| {
                    let (theirs, there) = (world.profile(ally), world.position(ally));
                    if theirs.chase
                        && theirs.faction == profile.faction
                        && within(here, there, profile.help_radius)
                        && !world.map(map).walls.between(here, there)
                    {
                        allies.push(ally);
                    }
                });
            }
            allies.sort_unstable();
            allies.drain(..).for_each(|ally| self.call(world, ally, call));
        }
    }

    /// An idle ally answers in the next tick. One already after the target joins the caller's fight.
    fn call(&mut self, world: &mut World, ally: Slot, call: Call) {
        let chaser = self.chasers.get(&ally);
        match chaser.and_then(|chaser| chaser.pursuit) {
            Some(pursuit) if pursuit.target == call.target => self.merge_fights(world, call.caller, ally),
            None if chaser.is_none_or(|chaser| !chaser.homing && !chaser.obeying) => {
                _ = self.calls.entry(ally).or_insert(call)
            }
            _ => {}
        }
    }

    fn merge_fights(&mut self, world: &mut World, one: Slot, other: Slot) {
        let fights = &mut world.directives.fights;
        let [Some(mut kept), Some(mut merged)] =
            [one, other].map(|slot| Some(self.chasers.get(&slot)?.pursuit?.fight))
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
            if let Some(pursuit) = self.chasers.get_mut(&member).and_then(|chaser| chaser.pursuit.as_mut()) {
                pursuit.fight = kept;
                fights[kept].members.push(member);
            }
        }
    }
}
