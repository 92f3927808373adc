//! Commands that are gathered on any thread and applied together.

use std::fmt;
use std::sync::Arc;

use crate::command::{Added, Command, shorthands};
use crate::engine::Engine;
use crate::error::Result;
use crate::event::EntityKind;
use crate::ids::{EntityId, Ids, MapId};
use crate::pose::{IntoPose, Pose};
use crate::settings::{EntityDef, MapDef};
use crate::snapshot::Refusal;
use crate::table::commands;
use crate::terrain::Aspect;

/// Of a shorthand: nothing is checked until the batch is applied.
type Outcome = ();

enum Queued {
    /// Moves are by far the most frequent, so they take no box.
    Move(EntityId, Pose),
    Other(Box<(Command, Added)>),
}

/// Commands for a running engine, made by [`Handle::batch`](crate::Handle::batch). Once sent, they
/// are applied in order within one tick.
///
/// A command is checked when it is applied,
/// and one that is refused shows in [`Tick::refusals`](crate::Tick::refusals). New ids can be used
/// at once, in this batch or any sent after it; they lapse if the batch is dropped unsent.
pub struct Batch {
    pub(super) ids: Arc<Ids>,
    commands: Vec<Queued>,
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl Batch {
    pub(super) fn new(ids: Arc<Ids>) -> Self {
        Self { ids, commands: Vec::new() }
    }

    /// How many commands it holds, which is also the [index](Refusal::index) of the next.
    pub fn len(&self) -> usize {
        self.commands.len()
    }

    /// Whether it holds no command.
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Queues a command, and returns the id that it will use.
    ///
    /// # Errors
    /// `Limit` past 65,535 maps or 16 million entities.
    pub fn apply(&mut self, command: Command) -> Result<Added> {
        let added = command.reserve(&self.ids)?;
        self.submit(command, added);
        Ok(added)
    }

    commands!(shorthands);

    /// Short for [`Command::MoveMany`].
    pub fn move_many<const N: usize>(&mut self, moves: &[(EntityId, impl IntoPose<N> + Copy)]) {
        let moves = moves.iter().map(|&(entity, to)| (entity, to.into_pose())).collect();
        self.submit(Command::MoveMany { moves }, Added::Nothing);
    }

    /// Short for [`Command::AdvanceMany`].
    pub fn advance_many<const N: usize>(&mut self, moves: &[(EntityId, impl IntoPose<N> + Copy)]) {
        let moves = moves.iter().map(|&(entity, to)| (entity, to.into_pose())).collect();
        self.submit(Command::AdvanceMany { moves }, Added::Nothing);
    }

    #[inline]
    fn submit(&mut self, command: Command, added: Added) {
        self.commands.push(match command {
            Command::Move { entity, map: None, to } => Queued::Move(entity, to),
            _ => Queued::Other(Box::new((command, added))),
        });
    }

    pub(super) fn carry_out(mut self, number: u64, engine: &mut Engine) {
        for (index, command) in self.commands.drain(..).enumerate() {
            let outcome = match command {
                Queued::Move(entity, to) => engine.move_to(entity, to),
                Queued::Other(other) => engine.submit(other.0, other.1),
            };
            if let Err(error) = outcome {
                engine.ticker.report.refusals.push(Refusal { batch: number, index, error });
            }
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        for command in &self.commands {
            if let Queued::Other(other) = command {
                other.1.release(&self.ids);
            }
        }
    }
}
