//! The commands of one round, good and bad.

use ninegrid::{Aspect, EntityDef, EntityKind, ErrorKind, Force, MapDef, Pose};

use super::ground::Land;
use super::model::{FightSettings, Member, Place};
use super::settings::{HEIGHTS, LIMIT};
use super::{Chaos, Finding};
use crate::dice::clamp_to;

pub(super) fn accepted<T>(result: ninegrid::Result<T>) -> Result<T, Finding> {
    result.map_err(|error| format!("commands: a good command was refused: {error}"))
}

pub(super) fn refused<T>(result: ninegrid::Result<T>, expected: ErrorKind) -> Result<(), Finding> {
    match result.err().map(|error| error.kind()) {
        Some(kind) if kind == expected => Ok(()),
        other => Err(format!("commands: a bad command gave {other:?}, not {expected:?}")),
    }
}

impl Chaos {
    pub(super) fn command(&mut self) -> Result<(), Finding> {
        if self.dice.chance(0.01) {
            self.carry_map()?;
            self.settle()?;
        }
        self.step_hosted()?;
        for _ in 0..self.dice.below((10.0 * self.exoticism) as usize + 2) {
            self.harass()?;
            self.settle()?;
        }
        let crowd = self.spec.players + self.spec.monsters;
        let storm = self.dice.chance(0.02).then(|| self.dice.below(5));
        for _ in 0..if storm.is_some() { crowd } else { self.dice.below(3 + crowd / 25) } {
            self.talk()?;
            let choice = storm.unwrap_or_else(|| self.dice.below(20));
            let who = self.dice.below(self.model.entities.len());
            match choice {
                _ if self.model.entities.is_empty() => self.spawn(EntityKind::Player),
                2 | 3 | 9 if self.model.entities[who].mount.is_some() => self.move_child(who),
                0 | 5 => self.top_up(),
                1 => self.despawn(who),
                2 => self.teleport(who, false),
                3 => self.teleport(who, true),
                4 | 6 => self.change(who),
                7 | 8 => self.meddle_with_pair(who),
                9 => self.walk(who),
                10 | 11 => self.door(),
                12 => self.churn_maps(),
                13 => self.carry_entity(who),
                14 => self.attach_or_detach(who),
                15 => self.reconnect(who),
                16..=18 => self.control(who),
                _ => self.misbehave(who),
            }?;
            self.settle()?;
        }
        Ok(())
    }

    fn map_index(&self, member: &Member) -> usize {
        self.model.maps.iter().position(|place| place.id == member.map).unwrap_or_default()
    }

    fn step_hosted(&mut self) -> Result<(), Finding> {
        for index in 0..self.model.entities.len() {
            let member = self.model.entities[index];
            let (Some(step), None) = (member.step, member.mount) else { continue };
            let (place, at) =
                (self.model.place(member.map), accepted(self.engine.entity_info(member.id))?.position);
            let to = [at[0] + step[0], at[1] + step[1]];
            let ([x, y], climb) =
                (clamp_to(place.bounds, to), if place.heights.len() > 1 { step[1] } else { 0.0 });
            let pose = match climb == 0.0 || index % 2 == 0 {
                true => Pose::new([x, y]),
                false => Pose::new([x, y, (member.z + climb).clamp(-LIMIT, LIMIT)]),
            };
            accepted(match self.dice.chance(self.exoticism) {
                true => self
                    .engine
                    .move_to(member.id, Pose::new(at).facing(self.dice.pick(&[0.0, 77.7, 180.0, -900.0]))),
                false if index % 3 == 0 => {
                    self.engine.move_many(&[(member.id, pose.facing(step[0] * 400.0))])
                }
                false => self.engine.move_to(member.id, pose),
            })?;
            if self.dice.chance(0.03) || clamp_to(place.bounds, to) != to {
                let length = self.dice.pick(&[0.1, 0.35, 1.0, 4.0]) * place.scale;
                self.model.entities[index].step = Some(self.dice.heading(length));
            }
        }
        Ok(())
    }

    pub(super) fn add_map(&mut self) -> Result<(), Finding> {
        let land = self.dice.pick(&[
            Land::Flat,
            Land::Flat,
            Land::Flat,
            Land::Flat,
            Land::Keep,
            Land::Keep,
            Land::Hills,
        ]);
        let (mut def, scale, rings) = self.random_map(land);
        let wake_radius =
            self.dice.pick(&[None, None, None, Some(0.0), Some(12.0 * scale), Some(f32::INFINITY)]);
        if let Some(radius) = wake_radius {
            def = def.wake_radius(radius);
        }
        let budgets = [(); 2].map(|()| self.dice.chance(0.2).then(|| self.dice.pick(&[0, 1, 3, 8])));
        let def = budgets[0].into_iter().fold(def, MapDef::create_limit);
        let def = budgets[1].into_iter().fold(def, MapDef::update_limit);
        // With the finest, a frame's short numbers wrap around within a map.
        let precision = self.talk_dice.pick(&[1.0 / 64.0, 1.0 / 1024.0, 1.0 / 1024.0, 0.3]);
        let id = accepted(self.engine.add_map(def.precision(precision)))?;
        let ninegrid::MapInfo { bounds, view_walls, .. } = accepted(self.engine.map_info(id))?;
        self.model.maps.push(Place {
            id,
            bounds,
            scale,
            rings,
            budgets: budgets.map(|limit| limit.map(u64::from)),
            land,
            heights: if land != Land::Flat {
                &[0.2, 0.2, 4.2, 4.2, 1.5, 30.0]
            } else if self.exoticism > 0.0 || self.dice.chance(0.5) {
                self.dice.pick(HEIGHTS)
            } else {
                &[0.0]
            },
            wake_radius,
            precision,
            takes_walls: view_walls || self.dice.chance(0.5),
            has_fog: view_walls,
            blocked: Default::default(),
            gates: Default::default(),
            has_gates: false,
            doors: Vec::new(),
        });
        Ok(())
    }

    fn churn_maps(&mut self) -> Result<(), Finding> {
        if !self.dice.chance(0.15) {
            return Ok(());
        }
        if self.model.maps.len() < 3 {
            return self.add_map();
        }
        let index = self.dice.below(self.model.maps.len());
        let map = self.model.maps[index].id;
        while let Some(player) = self
            .model
            .entities
            .iter()
            .position(|member| member.map == map && member.kind == EntityKind::Player)
        {
            refused(self.engine.remove_map(map), ErrorKind::NotNow)?;
            self.detach(player)?;
            self.teleport(player, true)?;
            self.settle()?;
        }
        accepted(self.engine.remove_map(map))?;
        self.model.maps.remove(index);
        self.model.entities.retain(|member| member.map != map);
        self.model.last_removed_map = Some(map);
        Ok(())
    }

    fn top_up(&mut self) -> Result<(), Finding> {
        let wanted = [
            (EntityKind::Player, self.spec.players),
            (EntityKind::Monster, self.spec.monsters),
            (EntityKind::Object, self.spec.players / 4),
        ];
        wanted.into_iter().try_for_each(|(kind, count)| {
            if self.model.count(kind) < count + count / 4 { self.spawn(kind) } else { Ok(()) }
        })
    }

    pub(super) fn spawn(&mut self, kind: EntityKind) -> Result<(), Finding> {
        let index = self.dice.below(self.model.maps.len());
        let settings = self.random_def(kind, index);
        self.spawn_on(index, kind, settings).map(drop)
    }

    pub(super) fn spawn_on(
        &mut self,
        index: usize,
        kind: EntityKind,
        (def, speed): (EntityDef, Option<f32>),
    ) -> Result<Member, Finding> {
        let (map, at) = (self.model.maps[index].id, self.random_place(index));
        self.model.next_tag += 1;
        let (settings, def) = (def.clone(), def.tag(self.model.next_tag));
        let id = accepted(match kind {
            EntityKind::Player => self.engine.spawn_player(map, at, def),
            EntityKind::Monster => self.engine.spawn_monster(map, at, def),
            _ => self.engine.spawn_object(map, at, def),
        })?;
        let step = self
            .dice
            .chance(if kind == EntityKind::Player { 0.5 } else { 0.15 })
            .then(|| self.dice.heading(0.5));
        let member = self.model.entities.push_mut(Member {
            id,
            kind,
            map,
            at,
            z: 0.0,
            mount: None,
            leader: None,
            has_followed: false,
            has_fled: false,
            is_hidden: false,
            is_blind: false,
            held_for: 0.0,
            is_stun: false,
            advances: Default::default(),
            facing: 0.0,
            state: ninegrid::State::Idle,
            may_climb: false,
            has_levels: false,
            is_breaking_out: false,
            chase_speed: None,
            fights: FightSettings::DEFAULT,
            team: 0,
            budgets: [None; 2],
            speed: speed.unwrap_or(5.0),
            step,
        });
        member.follow(&settings);
        Ok(*member)
    }

    pub(super) fn despawn(&mut self, who: usize) -> Result<(), Finding> {
        let id = self.model.entities.swap_remove(who).id;
        self.model.last_removed = Some(id);
        accepted(self.engine.despawn(id))
    }

    fn teleport(&mut self, who: usize, any_map: bool) -> Result<(), Finding> {
        let index = if any_map {
            self.dice.below(self.model.maps.len())
        } else {
            self.map_index(&self.model.entities[who])
        };
        let (map, to) = (self.model.maps[index].id, self.random_place(index));
        let member = &mut self.model.entities[who];
        (member.map, member.at) = (map, to);
        accepted(if any_map {
            self.engine.move_to_map(member.id, map, to)
        } else {
            self.engine.move_to(member.id, to)
        })
    }

    fn change(&mut self, who: usize) -> Result<(), Finding> {
        let member = self.model.entities[who];
        let (def, speed) = self.random_def(member.kind, self.map_index(&member));
        let moves = ["z", "path", "wander"].iter().any(|key| def.get(key).is_some());
        if moves {
            self.detach(who)?;
        }
        self.model.entities[who].follow(&def);
        self.model.entities[who].speed = speed.unwrap_or(member.speed);
        self.model.entities[who].step = member.step.filter(|_| self.dice.chance(0.7));
        accepted(self.engine.set(member.id, def))
    }

    fn walk(&mut self, who: usize) -> Result<(), Finding> {
        self.model.entities[who].may_climb = true;
        let (Member { id, map, z, .. }, to) =
            (self.model.entities[who], self.random_place(self.map_index(&self.model.entities[who])));
        accepted(match self.dice.below(4) {
            0 => self.engine.push(id, to),
            1 => self.engine.noise(
                map,
                [to[0], to[1], z],
                30.0 * self.model.place(map).scale,
                self.dice.chance(0.5).then_some(id),
            ),
            2 if self.model.place(map).heights.len() > 1 => {
                self.engine.walk(id, [to[0], to[1], self.dice.pick(self.model.place(map).heights)])
            }
            _ => self.engine.walk(id, to),
        })
    }

    fn reconnect(&mut self, who: usize) -> Result<(), Finding> {
        let Member { id, kind, .. } = self.model.entities[who];
        if kind != EntityKind::Player {
            return refused(self.engine.resend(id), ErrorKind::WrongKind);
        }
        self.checkers.clients.reconnected.push(id);
        accepted(self.engine.resend(id))
    }

    fn meddle_with_pair(&mut self, who: usize) -> Result<(), Finding> {
        let (observer, subject) = (self.model.entities[who], self.dice.pick(&self.model.entities));
        match observer.kind {
            _ if observer.id == subject.id || self.exoticism == 0.0 => Ok(()),
            EntityKind::Player => {
                let (viewer, subject) = self
                    .checkers
                    .some_view_pair(&mut self.dice)
                    .filter(|_| self.dice.chance(0.5))
                    .unwrap_or((observer.id, subject.id));
                let force = self.dice.pick(Force::ALL);
                if self.engine.force(viewer, subject, force).is_ok() {
                    self.checkers.leaks.note_force((viewer, subject), force);
                }
                Ok(())
            }
            EntityKind::Monster if subject.kind != EntityKind::Object => {
                if let Some((chaser, subject)) = self.checkers.some_sight_pair(&mut self.dice) {
                    if self.dice.chance(0.7) {
                        self.taunt(chaser, subject);
                    } else {
                        _ = self.engine.forget(
                            chaser,
                            subject,
                            self.dice.pick(&[0.0, 0.1, 1.0, f64::INFINITY]),
                        );
                    }
                }
                self.provoke(observer.id, subject.id)
            }
            _ => refused(self.engine.provoke(observer.id, subject.id), ErrorKind::WrongKind),
        }
    }

    fn door(&mut self) -> Result<(), Finding> {
        let (index, dice) = (self.dice.below(self.model.maps.len()), &mut self.dice);
        let place = &mut self.model.maps[index];
        if !place.takes_walls {
            return Ok(());
        }
        let [columns, rows] = place.tiles();
        if place.doors.len() < columns {
            let (x, y, [width, height]) = (
                dice.below(columns),
                dice.below(rows),
                dice.pick(&[[1, 1], [1, 12], [14, 1], [3, 3], [1, 200]]),
            );
            place
                .doors
                .push([x, y, (x + width).min(columns), (y + height).min(rows)].map(|along| along as i32));
        }
        let (door, blocked) = (dice.pick(&place.doors), dice.chance(0.6));
        let only = dice.chance(self.exoticism).then(|| dice.pick(&[Aspect::Walking, Aspect::Sight]));
        if dice.chance(self.exoticism) {
            let z_range = dice.pick(&[[-1.0, 3.0], [3.5, 7.0], [-500.0, 1.0]]);
            let area = place.gate(door, z_range, only, blocked);
            return accepted(self.engine.set_wall_between(place.id, area, z_range, only, blocked));
        }
        let area = place.block(door, only, blocked);
        accepted(match only {
            Some(only) => self.engine.set_obstacle(place.id, area, only, blocked),
            None => self.engine.set_wall(place.id, area, blocked),
        })
    }

    /// The other checkers notice if one of these changes anything.
    fn misbehave(&mut self, who: usize) -> Result<(), Finding> {
        let (Member { id, map, .. }, engine) = (self.model.entities[who], &mut self.engine);
        // Not the member's own place: a child's may still be on the map that its parent left.
        let [x, y, ..] = self.model.place(map).bounds;
        let (at, outside) = ([x, y], [x.abs().max(1e6) * -x.signum(), y]);
        match (self.dice.below(8), self.model.last_removed, self.model.last_removed_map) {
            (0, Some(gone), _) => refused(engine.move_to(gone, at), ErrorKind::UnknownEntity),
            (1, Some(gone), _) => refused(engine.despawn(gone), ErrorKind::UnknownEntity),
            (2, _, Some(gone)) => refused(engine.move_to_map(id, gone, at), ErrorKind::UnknownMap),
            (3, ..) => refused(engine.move_to(id, [f32::NAN, at[1]]), ErrorKind::InvalidValue),
            (4, ..) => {
                refused(engine.set(id, EntityDef::new().speed(1e6).path([outside])), ErrorKind::OffMap)
            }
            (5, ..) => {
                refused(engine.spawn_player(map, at, EntityDef::new().radius(1.0)), ErrorKind::WrongKind)
            }
            (6, ..) => refused(engine.add_map(MapDef::new([2e6, 1.0])), ErrorKind::Limit),
            _ => refused(engine.move_to(id, outside), ErrorKind::OffMap),
        }
    }
}
