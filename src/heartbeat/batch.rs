//! Commands that are gathered on any thread and applied together.

use std::fmt;
use std::sync::Arc;

use crate::engine::Engine;
use crate::error::Result;
use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{EntityId, Ids, MapId};
use crate::settings::{EntityDef, MapDef};
use crate::snapshot::Refusal;
use crate::state::Force;
use crate::terrain::Aspect;

type Call = Box<dyn FnOnce(&mut Engine) -> Result<()> + Send + Sync>;

enum Command {
    /// Moves are by far the most frequent, so they take no box.
    Move(EntityId, Point),
    Move3d(EntityId, [f32; 3]),
    Spawn(EntityId, Box<(EntityKind, MapId, Point, EntityDef)>),
    AddMap(MapId, Box<MapDef>),
    Other(Call),
}

/// Commands for a running engine, made by [`Handle::batch`](crate::Handle::batch). Once sent, they
/// are applied in order within one tick.
///
/// Each method queues the [`Engine`] call of the same name. A command is checked when it is applied,
/// and one that is refused shows in [`Tick::refusals`](crate::Tick::refusals). New ids can be used
/// at once, in this batch or any sent after it; they lapse if the batch is dropped unsent.
pub struct Batch {
    pub(super) ids: Arc<Ids>,
    commands: Vec<Command>,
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

    /// Queues [`Engine::add_map`].
    ///
    /// # Errors
    /// `Limit` past 65,535 maps.
    pub fn add_map(&mut self, def: MapDef) -> Result<MapId> {
        self.ids.new_map().inspect(|&id| self.commands.push(Command::AddMap(id, Box::new(def))))
    }

    /// Queues [`Engine::spawn_player`].
    ///
    /// # Errors
    /// `Limit` past 16 million entities.
    pub fn spawn_player(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Player, map, at.into(), def)
    }

    /// Queues [`Engine::spawn_monster`].
    ///
    /// # Errors
    /// `Limit` past 16 million entities.
    pub fn spawn_monster(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Monster, map, at.into(), def)
    }

    /// Queues [`Engine::spawn_object`].
    ///
    /// # Errors
    /// `Limit` past 16 million entities.
    pub fn spawn_object(&mut self, map: MapId, at: impl Into<[f32; 2]>, def: EntityDef) -> Result<EntityId> {
        self.spawn(EntityKind::Object, map, at.into(), def)
    }

    /// Queues [`Engine::remove_map`].
    pub fn remove_map(&mut self, map: MapId) {
        self.call(move |engine| engine.remove_map(map));
    }

    /// Queues [`Engine::set_wall`].
    pub fn set_wall(&mut self, map: MapId, area: [f32; 4], blocked: bool) {
        self.call(move |engine| engine.set_wall(map, area, blocked));
    }

    /// Queues [`Engine::set_obstacle`].
    pub fn set_obstacle(&mut self, map: MapId, area: [f32; 4], only: Aspect, blocked: bool) {
        self.call(move |engine| engine.set_obstacle(map, area, only, blocked));
    }

    /// Queues [`Engine::despawn`].
    pub fn despawn(&mut self, entity: EntityId) {
        self.call(move |engine| engine.despawn(entity));
    }

    /// Queues [`Engine::set`].
    pub fn set(&mut self, entity: EntityId, def: EntityDef) {
        self.call(move |engine| engine.set(entity, def));
    }

    /// Queues [`Engine::move_to`].
    pub fn move_to(&mut self, entity: EntityId, to: impl Into<[f32; 2]>) {
        self.commands.push(Command::Move(entity, to.into()));
    }

    /// Queues [`Engine::move_many`], as one command.
    pub fn move_many(&mut self, moves: &[(EntityId, [f32; 2])]) {
        let moves = moves.to_vec();
        self.call(move |engine| engine.move_many(&moves));
    }

    /// Queues [`Engine::move_to_3d`].
    pub fn move_to_3d(&mut self, entity: EntityId, to: impl Into<[f32; 3]>) {
        self.commands.push(Command::Move3d(entity, to.into()));
    }

    /// Queues [`Engine::move_many_3d`], as one command.
    pub fn move_many_3d(&mut self, moves: &[(EntityId, [f32; 3])]) {
        let moves = moves.to_vec();
        self.call(move |engine| engine.move_many_3d(&moves));
    }

    /// Queues [`Engine::move_to_map`].
    pub fn move_to_map(&mut self, entity: EntityId, map: MapId, to: impl Into<[f32; 2]>) {
        let to = to.into();
        self.call(move |engine| engine.move_to_map(entity, map, to));
    }

    /// Queues [`Engine::push`].
    pub fn push(&mut self, entity: EntityId, to: impl Into<[f32; 2]>, z: Option<f32>) {
        let to = to.into();
        self.call(move |engine| engine.push(entity, to, z));
    }

    /// Queues [`Engine::noise`].
    pub fn noise(&mut self, map: MapId, at: impl Into<[f32; 3]>, radius: f32, by: Option<EntityId>) {
        let at = at.into();
        self.call(move |engine| engine.noise(map, at, radius, by));
    }

    /// Queues [`Engine::walk`].
    pub fn walk(&mut self, entity: EntityId, to: impl Into<[f32; 2]>) {
        let to = to.into();
        self.call(move |engine| engine.walk(entity, to));
    }

    /// Queues [`Engine::attach`].
    pub fn attach(&mut self, child: EntityId, parent: EntityId, offset: impl Into<[f32; 3]>) {
        let offset = offset.into();
        self.call(move |engine| engine.attach(child, parent, offset));
    }

    /// Queues [`Engine::detach`].
    pub fn detach(&mut self, child: EntityId) {
        self.call(move |engine| engine.detach(child));
    }

    /// Queues [`Engine::forget`].
    pub fn forget(&mut self, monster: EntityId, subject: EntityId, seconds: f64) {
        self.call(move |engine| engine.forget(monster, subject, seconds));
    }

    /// Queues [`Engine::force`].
    pub fn force(&mut self, viewer: EntityId, subject: EntityId, force: Force) {
        self.call(move |engine| engine.force(viewer, subject, force));
    }

    /// Queues [`Engine::provoke`].
    pub fn provoke(&mut self, monster: EntityId, by: EntityId) {
        self.call(move |engine| engine.provoke(monster, by));
    }

    /// Queues [`Engine::target`].
    pub fn target(&mut self, chaser: EntityId, subject: EntityId) {
        self.call(move |engine| engine.target(chaser, subject));
    }

    fn spawn(&mut self, kind: EntityKind, map: MapId, at: Point, def: EntityDef) -> Result<EntityId> {
        self.ids
            .new_entity()
            .inspect(|&id| self.commands.push(Command::Spawn(id, Box::new((kind, map, at, def)))))
    }

    fn call(&mut self, call: impl FnOnce(&mut Engine) -> Result<()> + Send + Sync + 'static) {
        self.commands.push(Command::Other(Box::new(call)));
    }

    pub(super) fn apply(mut self, number: u64, engine: &mut Engine) {
        for (index, command) in self.commands.drain(..).enumerate() {
            let outcome = match command {
                Command::Move(entity, to) => engine.move_to(entity, to),
                Command::Move3d(entity, to) => engine.move_to_3d(entity, to),
                Command::Spawn(id, spawn) => engine.spawn_as(id, spawn.0, spawn.1, spawn.2, &spawn.3),
                Command::AddMap(id, def) => engine.add_map_as(id, *def),
                Command::Other(call) => call(engine),
            };
            engine.ticker.report.refusals.extend(outcome.err().map(|error| Refusal {
                batch: number,
                index,
                error,
            }));
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        for command in &self.commands {
            match *command {
                Command::Spawn(id, _) => self.ids.free_entity(id.slot),
                Command::AddMap(id, _) => self.ids.free_map(id.slot),
                _ => {}
            }
        }
    }
}
