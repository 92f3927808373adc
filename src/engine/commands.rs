//! Carrying out the commands that a host gives between ticks.

use super::Engine;
use crate::command::sorts::Level;
use crate::command::{Added, Command, shorthands};
use crate::error::{Error, Result};
use crate::event::EntityKind;
use crate::ids::{EntityId, MapId};
use crate::pose::{IntoPose, Pose};
use crate::recording::store_command;
use crate::rules::Sight;
use crate::settings::{EntityDef, MapDef};
use crate::state::World;
use crate::stored::Step;
use crate::table::commands;
use crate::terrain::Aspect;

/// Of a shorthand.
type Outcome = Result<()>;

macro_rules! carry_out {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(as $verb:literal)? $(fn $method:ident $(<$n:ident>)?)? {$(
            $(#[$field_doc:meta])*
            $field:ident $(as $key:literal)?: $sort:ident $(<$inner:ident>)? $(= $default:ident)?,
        )*} => $logic:path;
    )*) => {
        fn carry_out(&mut self, command: Command, added: Added) -> Result<()> {
            let up = self.world.config.up;
            let world = self.sound()?;
            match (command, added) {
                (Command::AddMap { def }, Added::Map(id)) => world.add_map(id, *def),
                (Command::Spawn { kind, map, at, def }, Added::Entity(id)) => {
                    world.spawn(id, kind, map, up.level(at), def)
                }
                (Command::AddMap { .. } | Command::Spawn { .. }, _) => unreachable!("the command reserved its id"),
                (Command::Set { entity, def }, _) => world.set(entity, &def),
                (Command::MoveMany { moves }, _) => self.move_many(&moves),
                (Command::AdvanceMany { moves }, _) => self.advance_many(&moves),
                $((Command::$variant { $($field),* }, _) => $logic(world, $($field.level(up)),*),)*
            }
        }
    };
}

impl Engine {
    /// Checks a command and carries it out. Its events come in the next tick.
    ///
    /// # Errors
    /// The [refusals](Command) of that command, and then nothing has changed.
    pub fn apply(&mut self, command: Command) -> Result<Added> {
        let added = command.reserve(&self.ids)?;
        self.submit(command, added)?;
        Ok(added)
    }

    commands!(shorthands);

    /// Short for [`Command::MoveMany`], and it copies nothing.
    ///
    /// # Errors
    /// Those of [`apply`](Self::apply).
    pub fn move_many<const N: usize>(&mut self, moves: &[(EntityId, impl IntoPose<N> + Copy)]) -> Result<()> {
        match Error::of_moves(self.make_moves(moves, false)?) {
            Some(error) => Err(error),
            None => Ok(()),
        }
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

    /// Short for [`Command::AdvanceMany`], and it copies nothing.
    ///
    /// # Errors
    /// Those of [`apply`](Self::apply).
    pub fn advance_many<const N: usize>(
        &mut self,
        moves: &[(EntityId, impl IntoPose<N> + Copy)],
    ) -> Result<()> {
        let up = self.world.config.up;
        self.sound()?.advance_many(moves.iter().map(|&(entity, to)| (entity, up.level(to.into_pose()))))?;
        if let Some(recorder) = self.recorder() {
            for &(entity, to) in moves {
                if let Some(stored) = store_command(&Command::Advance { entity, to: to.into_pose() }, up) {
                    recorder.add(Step::Command(stored, None));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn make_moves<const N: usize>(
        &mut self,
        moves: &[(EntityId, impl IntoPose<N> + Copy)],
        in_part: bool,
    ) -> Result<Vec<(usize, Error)>> {
        let up = self.world.config.up;
        let started = (moves.len() >= 64).then(crate::clock::Instant::now);
        let moves = moves.iter().map(|&(entity, to)| (entity, up.level(to.into_pose())));
        let refused = self.sound()?.move_many(moves.clone(), in_part);
        if let Some(recorder) = self.recorder() {
            if refused.is_empty() {
                recorder.add_moves(moves);
            } else if in_part {
                let is_made = |index: &usize| refused.binary_search_by_key(index, |it| it.0).is_err();
                recorder
                    .add_moves(moves.enumerate().filter(|(index, _)| is_made(index)).map(|(_, step)| step));
            }
        }
        if let Some(started) = started {
            self.ticker.report.timings.commands += started.elapsed();
        }
        Ok(refused)
    }

    /// Uses the id that was reserved for the command, or frees it.
    #[inline(always)]
    pub(crate) fn submit(&mut self, command: Command, added: Added) -> Result<()> {
        match command {
            Command::Move { entity, map: None, to }
                if self.world.try_step(entity, self.world.config.up.level(to)) =>
            {
                if self.recorder.is_some() {
                    self.record_step(entity, to);
                }
                Ok(())
            }
            _ => self.carry_out_and_record(command, added),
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
        let mut stored = None;
        if self.recorder().is_some() {
            stored = store_command(&command, self.world.config.up);
        }
        if let Err(error) = self.carry_out(command, added) {
            added.release(&self.ids);
            return Err(error);
        }
        if let Some(stored) = stored
            && let Some(recorder) = self.recorder()
        {
            let added = match added {
                Added::Nothing => None,
                Added::Map(map) => Some(map.slot.into()),
                Added::Entity(entity) => Some(entity.slot),
            };
            recorder.add(Step::Command(stored, added));
        }
        Ok(())
    }

    commands!(carry_out);
}

/// The world knows no rules, so it is told whom a provocation would have it spot.
fn order_target(world: &mut World, chaser: EntityId, subject: EntityId, seconds: f64) -> Result<()> {
    world.order_target(chaser, subject, seconds, |world, map, pair, is_provoked| {
        let map = world.map(map);
        let fighting = &Default::default();
        let sight = Sight { map, now: map.time(world.tick), forgotten: &world.forgotten, fighting };
        if is_provoked {
            sight.can_be_provoked(pair)
        } else {
            map.fights.fighting.contains(pair.0) && sight.could_spot(pair)
        }
    })
}
