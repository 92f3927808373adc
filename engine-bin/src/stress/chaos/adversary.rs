//! Players who look for holes: they cheat, provoke, fidget, wade, jump, kite, taunt, kill with one shot and log out.

use ninegrid::{Aspect, EntityId, EntityKind};

use super::commands::accepted;
use super::model::Member;
use super::{Chaos, Finding};
use crate::dice::clamp_to;

impl Chaos {
    pub(super) fn provoke(&mut self, monster: EntityId, by: EntityId) -> Result<(), Finding> {
        let threat = self.dice.pick(&[0.0, 0.0, 1.0, 10.0, 11.0, 100.0, -15.0]);
        self.checkers.referee.provocations.push(((monster, by), threat));
        accepted(self.engine.provoke_with(monster, by, threat))
    }

    /// Whether the chaser has spotted the subject, and whether both are still there, is left to chance.
    pub(super) fn taunt(&mut self, chaser: EntityId, subject: EntityId) {
        let seconds = self.dice.pick(&[0.0, 0.1, 1.0]);
        // The order would wait for the end of the stun, which the referee does not follow.
        let is_stunned = self.model.member(chaser).is_some_and(Member::is_stunned);
        if !is_stunned && self.engine.taunt(chaser, subject, seconds).is_ok() {
            self.checkers.referee.taunts.insert(chaser, (subject, (seconds * 20.0) as u64));
        }
    }

    /// Has a player pick on a chaser of its map, by choice one that is after it.
    pub(super) fn harass(&mut self) -> Result<(), Finding> {
        let is_player = |member: &Member| member.kind == EntityKind::Player && member.mount.is_none();
        let players =
            Vec::from_iter((0..self.model.entities.len()).filter(|&it| is_player(&self.model.entities[it])));
        let Some(&who) = players.get(self.dice.below(players.len())) else { return Ok(()) };
        if self.dice.chance(0.2) {
            return self.cheat(who);
        }
        let Member { id: player, map, .. } = self.model.entities[who];
        let chasers =
            self.model.entities.iter().enumerate().filter(|(_, it)| it.map == map && it.fights.chase);
        let mut chasers = Vec::from_iter(chasers.map(|(index, it)| (index, it.id)));
        let is_after_it = |chaser: &(usize, EntityId)| self.checkers.targets.get(&chaser.1) == Some(&player);
        if chasers.iter().any(is_after_it) && self.dice.chance(0.7) {
            chasers.retain(is_after_it);
        }
        let Some(&(victim, chaser)) = chasers.get(self.dice.below(chasers.len())) else { return Ok(()) };
        let (place, [x, y, z]) = (self.model.place(map), accepted(self.engine.entity_info(player))?.point);
        let (bounds, scale, info) = (place.bounds, place.scale, accepted(self.engine.entity_info(chaser))?);
        let to = match self.dice.below(12) {
            0 | 1 => [x + self.dice.pick(&[-0.1, 0.1]) * scale, y],
            2 => [x + (x - info.position[0]).signum() * 8.0 * scale, y],
            3 => self.dice.near(info.position, 4.0 * scale),
            4 => return self.wade(who),
            5 if place.heights.len() > 1 => {
                return accepted(
                    self.engine.push(player, [x, y, (z + self.dice.pick(&[-2.0, 2.0])).clamp(-1e6, 1e6)]),
                );
            }
            6 => return self.provoke(chaser, player).map(|()| self.taunt(chaser, player)),
            7 if self.dice.chance(0.2) => {
                return self.provoke(chaser, player).and_then(|()| self.despawn(victim));
            }
            8 if self.dice.chance(0.2) => return self.despawn(who),
            // A host that echoes a place back.
            9 if info.parent.is_none() => return accepted(self.engine.move_to(chaser, info.point)),
            _ => return self.provoke(chaser, player),
        };
        accepted(self.engine.move_to(player, clamp_to(bounds, to)))
    }

    /// Floods the tile that a player stands on, or those around it.
    fn wade(&mut self, who: usize) -> Result<(), Finding> {
        let (Member { id, map, .. }, half) = (self.model.entities[who], self.dice.pick(&[0, 0, 2]));
        let at = accepted(self.engine.entity_info(id))?.position;
        let Some(place) = self.model.maps.iter_mut().find(|place| place.id == map && place.takes_walls)
        else {
            return Ok(());
        };
        let [x, y] = [0, 1].map(|axis| ((at[axis] - place.bounds[axis]) / place.scale) as i32);
        let [columns, rows] = place.tiles().map(|count| count as i32);
        let pond =
            [(x - half).max(0), (y - half).max(0), (x + half + 1).min(columns), (y + half + 1).min(rows)];
        if pond[0] >= pond[2] || pond[1] >= pond[3] {
            return Ok(());
        }
        place.doors.push(pond);
        let area = place.block(pond, Some(Aspect::Walking), true);
        accepted(self.engine.set_obstacle(map, area, Aspect::Walking, true))
    }
}
