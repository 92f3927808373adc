//! Carrying out the commands that a host gives between ticks.

use super::Engine;
use crate::command::{Added, Command, shorthands};
use crate::error::{Error, Result};
use crate::event::EntityKind;
use crate::ids::{EntityId, MapId};
use crate::pose::{IntoPose, Pose};
use crate::recording::store_command;
use crate::rules::Sight;
use crate::settings::{EntityDef, MapDef};
use crate::state::Force;
use crate::stored::Step;
use crate::terrain::Aspect;

impl Engine {
    /// Checks a command and carries it out. Its events come in the next tick.
    ///
    /// # Errors
    /// The [refusals](Command) of that command, and then nothing has changed.
    pub fn apply(&mut self, command: Command) -> Result<Added> {
        let added = command.reserve(&self.ids)?;
        self.carry_out(command, added).map(|()| added)
    }

    shorthands!(Result<()>, carry_out, "# Errors\nThose of [`apply`](Self::apply).");

    /// Short for [`Command::MoveMany`], and it copies nothing.
    ///
    /// # Errors
    /// Those of [`apply`](Self::apply).
    pub fn move_many<const N: usize>(&mut self, moves: &[(EntityId, impl IntoPose<N> + Copy)]) -> Result<()> {
        Error::of_moves(self.make_moves(moves, false)?).map_or(Ok(()), Err)
    }

    /// Like [`move_many`](Self::move_many), but it makes every move that can be made. Returns the index of each
    /// of the others, and why it was refused.
    ///
    /// # Errors
    /// Only that of an engine that has failed.
    pub fn move_each<const N: usize>(
        &mut self,
        moves: &[(EntityId, impl IntoPose<N> + Copy)],
    ) -> Result<Vec<(usize, Error)>> {
        self.make_moves(moves, true)
    }

    #[inline]
    fn make_moves<const N: usize>(
        &mut self,
        moves: &[(EntityId, impl IntoPose<N> + Copy)],
        in_part: bool,
    ) -> Result<Vec<(usize, Error)>> {
        let up = self.world.config.up;
        let started = (moves.len() >= 64).then(std::time::Instant::now);
        let moves = moves.iter().map(|&(entity, to)| (entity, up.level(to.into_pose())));
        let refused = self.sound()?.move_many(moves.clone(), in_part);
        match self.recorder() {
            Some(recorder) if refused.is_empty() => recorder.add_moves(moves),
            Some(recorder) if in_part => {
                let is_made = |index: &usize| refused.binary_search_by_key(index, |it| it.0).is_err();
                recorder
                    .add_moves(moves.enumerate().filter(|(index, _)| is_made(index)).map(|(_, step)| step));
            }
            _ => {}
        }
        self.ticker.report.timings.commands += started.map(|it| it.elapsed()).unwrap_or_default();
        Ok(refused)
    }

    /// Uses the id that was reserved for the command, or frees it.
    #[inline(always)]
    pub(crate) fn carry_out(&mut self, command: Command, added: Added) -> Result<()> {
        match command {
            Command::Move { entity, map: None, to }
                if self.world.try_step(entity, self.world.config.up.level(to)) =>
            {
                if self.recorder.is_some() {
                    self.record_step(entity, to);
                }
                Ok(())
            }
            _ => self.carry_out_and_record(command, added).inspect_err(|_| added.release(&self.ids)),
        }
    }

    #[inline(never)]
    fn record_step(&mut self, entity: EntityId, to: Pose) {
        let to = self.world.config.up.level(to);
        if let Some(recorder) = self.recorder() {
            recorder.add_moves([(entity, to)].into_iter());
        }
    }

    #[inline(never)]
    fn carry_out_and_record(&mut self, command: Command, added: Added) -> Result<()> {
        // Many moves record themselves.
        let is_recorded = self.recorder().is_some() && !matches!(command, Command::MoveMany { .. });
        let stored = is_recorded.then(|| store_command(&command, self.world.config.up));
        self.carry_out_in_full(command, added)?;
        let added = match added {
            Added::Nothing => None,
            Added::Map(map) => Some(map.slot.into()),
            Added::Entity(entity) => Some(entity.slot),
        };
        if let Some((recorder, it)) = self.recorder().zip(stored) {
            recorder.add(Step::Command(it, added));
        }
        Ok(())
    }

    fn carry_out_in_full(&mut self, command: Command, added: Added) -> Result<()> {
        let up = self.world.config.up;
        let world = self.sound()?;
        match (command, added) {
            (Command::AddMap { def }, Added::Map(id)) => world.add_map(id, *def),
            (Command::Spawn { kind, map, at, def }, Added::Entity(id)) => {
                world.spawn(id, kind, map, up.level(at), def)
            }
            (Command::AddMap { .. } | Command::Spawn { .. }, _) => {
                unreachable!("the command reserved its id")
            }
            (Command::RemoveMap { map }, _) => world.remove_map(map),
            (Command::Wall { map, area, only, blocked }, _) => world.set_wall(map, area, only, blocked),
            (Command::Despawn { entity }, _) => world.despawn(entity),
            (Command::Set { entity, def }, _) => world.set(entity, &def),
            (Command::Move { entity, map, to }, _) => world.move_to(entity, map, up.level(to)),
            (Command::MoveMany { moves }, _) => self.move_many(&moves),
            (Command::Push { entity, to }, _) => world.push(entity, up.level(to)),
            (Command::Walk { entity, to }, _) => world.walk(entity, up.level(to)),
            (Command::GroundChanged { map, area }, _) => world.ground_changed(map, area),
            (Command::Attach { child, parent, offset }, _) => world.attach(child, parent, up.reorder(offset)),
            (Command::Detach { child }, _) => world.detach(child),
            (Command::Force { viewer, subject, force }, _) => world.force(viewer, subject, force),
            (Command::Resend { player }, _) => world.resend(player),
            (Command::Provoke { monster, by, threat }, _) => world.provoke(monster, by, threat),
            (Command::Noise { map, at, radius, by }, _) => world.noise(map, up.level(at), radius, by),
            (Command::Forget { monster, subject, seconds }, _) => world.forget(monster, subject, seconds),
            (Command::Target { chaser, subject, seconds }, _) => {
                world.order_target(chaser, subject, seconds, |world, map, pair| {
                    let map = world.map(map);
                    let fighting = &Default::default();
                    Sight { map, now: map.time(world.tick), forgotten: &world.forgotten, fighting }
                        .can_be_provoked(pair)
                })
            }
        }
    }
}
