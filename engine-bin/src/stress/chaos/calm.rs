//! What chasers come to when the world leaves them alone, judged by events and places alone: nobody resets
//! for ever, is stuck short of its target, stands on another, or stays blind. Every client ends up exactly right.

use ninegrid::{AlertKind, EntityDef, EntityKind, Reason, State, Tick, Value};

use super::commands::accepted;
use super::control::check_at_heel;
use super::ground::Land;
use super::ground::distance;
use super::model::Member;
use super::referee::gap;
use super::{Chaos, Finding};

/// Longer than any search or rest at home, and than it takes to give up on one who cannot be reached.
const QUIET_TICKS: u32 = 45;
/// In tenths. One in which a route is awaited counts as one.
const MOST_TICKS: u32 = 15_000;

impl Chaos {
    pub(super) fn calm_down(&mut self) -> Result<(), Finding> {
        for index in 0..self.model.entities.len() {
            let Member { id, map, kind, .. } = self.model.entities[index];
            let speed = 100.0 * self.model.place(map).scale;
            let mut def = EntityDef::new().speed(speed);
            // A player who goes wherever its chaser goes is never caught.
            let carries = self.model.entities.iter().any(|it| it.mount.is_some_and(|it| it.0 == id));
            if self.model.entities[index].leader.is_none() || kind != EntityKind::Monster || carries {
                def = def.wander(0.0);
            }
            self.model.entities[index].held_for = 0.0;
            accepted(self.engine.hold(id, 0.0, false))?;
            if accepted(self.engine.entity_info(id))?.state == State::Fleeing
                && let Some(other) = self.model.entities.iter().find(|it| it.id != id)
            {
                accepted(self.engine.flee(id, other.id, 0.0))?;
            }
            if kind == EntityKind::Monster {
                // A leash that is too short, a veto that flickers and monsters that hunt one another do go on for ever.
                def = def
                    .chase_speed(speed)
                    .leash(1e6)
                    .ask_host(false)
                    .hunts([])
                    .notice_time(0.0)
                    .sight_limit(0)
                    .grace(0.0)
                    .memory(f64::INFINITY)
                    .help_every(0.0)
                    .patience(0.5)
                    .host_moves(false);
            }
            (self.model.entities[index].speed, self.model.entities[index].chase_speed) = (speed, None);
            self.model.entities[index].follow(&def);
            accepted(self.engine.set(id, def))?;
        }
        let (mut quiet, mut ticks) = (0, 0);
        while quiet < QUIET_TICKS {
            let tick = self.checked_tick()?;

            let is_quiet = tick.alerts().len() + tick.snapshot().moved().count() == 0
                && tick.counters().route_backlog == 0
                && tick.views().next().is_none()
                && self.checkers.clients.are_right();
            (quiet, ticks) = (
                if is_quiet { quiet + 1 } else { 0 },
                ticks + if tick.counters().route_backlog == 0 { 10 } else { 1 },
            );
            let stirs = tick.alerts().next().map(|it| it.observer().id()).or(tick
                .snapshot()
                .moved()
                .next()
                .map(|it| it.id));
            require!(
                ticks < MOST_TICKS || is_quiet || stirs.is_none() && ticks < 2 * MOST_TICKS,
                "behaviour: it never calms down: {:?} {:?} {:?}",
                tick.alerts().next(),
                stirs.map(|id| self.engine.entity_info(id)),
                stirs.map(|id| self.engine.entity_def(id))
            );
        }
        let last = self.checked_tick()?;
        let is_chaser =
            |member: &&Member| self.engine.entity_info(member.id).is_ok_and(|info| info.leash.is_some());
        let chasers: Vec<_> = self.model.entities.iter().filter(is_chaser).copied().collect();
        chasers.iter().try_for_each(|chaser| self.check_stance(chaser, &last))?;
        for member in &self.model.entities {
            let info = accepted(self.engine.entity_info(member.id))?;
            require!(info.state == State::Idle || info.target.is_some(), "behaviour: {info:?} is stuck");
            check_at_heel(member, &self.engine, &self.model)?;
        }
        self.check_nobody_is_blind(&chasers)
    }

    fn check_stance(&self, &Member { id, map, .. }: &Member, tick: &Tick) -> Result<(), Finding> {
        let Some(&target) = self.checkers.targets.get(&id) else { return Ok(()) };
        let at = |id| tick.snapshot().get(id).map_or([f32::NAN; 2], |entity| entity.position);
        let number = |id, key| match self.engine.entity_def(id).ok().as_ref().and_then(|def| def.get(key)) {
            Some(&Value::Number(number)) => number,
            _ => 0.0,
        };
        let apart = tick
            .snapshot()
            .get(id)
            .zip(tick.snapshot().get(target))
            .map_or(0.0, |(here, there)| gap(&here, &there));
        let (land, rounding) = (self.model.place(map).land, f64::from(f32::EPSILON * at(id)[0].abs()));
        let (spacing, is_carried) =
            (number(id, "spacing"), |id| tick.snapshot().get(id).is_some_and(|it| it.parent.is_some()));
        require!(
            spacing > 0.0
                || apart
                    <= number(id, "reach") * 1.001 + rounding + if land == Land::Flat { 1e-4 } else { 1e-2 },
            "behaviour: {:?} is stuck {apart} from {:?}: {:?}",
            self.engine.entity_info(id),
            tick.snapshot().get(target),
            self.engine.entity_def(id)
        );
        let crowd = Vec::from_iter(
            self.checkers.targets.iter().filter(|&(_, &theirs)| theirs == target).map(|(&it, _)| it),
        );
        // One that came from a larger map may keep a spacing that this one is too small for.
        let ([x0, y0, x1, y1], widest) = (
            self.model.place(map).bounds,
            crowd.iter().map(|&it| number(it, "spacing") + 2.0 * number(it, "size")).fold(0.0, f64::max),
        );
        let has_room = land == Land::Flat
            && !self.model.place(map).has_gates
            && ![id, target].into_iter().any(is_carried)
            && f64::from((x1 - x0).min(y1 - y0)) >= 2.0 * widest * (crowd.len() as f64).sqrt()
            && accepted(self.engine.obstacles(map, ninegrid::Aspect::Walking))?.is_empty()
            && accepted(self.engine.obstacles(map, ninegrid::Aspect::Sight))?.is_empty();
        for &other in crowd.iter().filter(|&&other| other != id && !is_carried(other)) {
            let (apart, least) = (distance(at(id), at(other)), spacing.min(number(other, "spacing")));
            let least = if least > 0.0 { least + number(id, "size") + number(other, "size") } else { 0.0 };
            require!(
                !has_room || apart >= least * 0.999,
                "behaviour: {id:?} and {other:?} rest {apart} apart"
            );
        }
        Ok(())
    }

    fn check_nobody_is_blind(&mut self, chasers: &[Member]) -> Result<(), Finding> {
        for index in 0..self.model.maps.len() {
            let Member { id: bait, map, .. } =
                self.spawn_on(index, EntityKind::Player, (EntityDef::new().layers([7]), None))?;
            for chaser in chasers.iter().filter(|chaser| chaser.map == map) {
                accepted(self.engine.set(chaser.id, EntityDef::new().sees([7]).ignores([])))?;
                self.provoke(chaser.id, bait)?;
            }
        }
        let tick = self.checked_tick()?;
        // By number, since the engine may have been restored meanwhile.
        let spots = |chaser: &&Member| {
            tick.alerts().any(|alert| {
                (alert.kind() == AlertKind::Spotted || alert.reason() == Some(Reason::NoRoute))
                    && alert.observer().id().to_bits() == chaser.id.to_bits()
            })
        };
        // A pet does not say when it has no route.
        let may_be_silent = |chaser: &Member| {
            let place = self.model.place(chaser.map);
            chaser.leader.is_some() && (!place.is_open() || place.heights.len() > 1 || chaser.z != 0.0)
        };
        let blind =
            chasers.iter().find(|chaser| !spots(chaser) && !may_be_silent(chaser)).map(|chaser| chaser.id);
        require!(
            blind.is_none(),
            "behaviour: {:?} is left blind: {:?}",
            blind.map(|id| self.engine.entity_info(id)),
            blind.map(|id| self.engine.entity_def(id))
        );
        Ok(())
    }
}
