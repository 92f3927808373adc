//! Saving a running engine, and handing maps and entities over between two of its ticks.

use super::Handle;
use crate::engine::{Arrival, Engine};
use crate::error::Result;
use crate::event::EntityRef;
use crate::ids::{EntityId, MapId};
use crate::pose::IntoPose;
use crate::recording::Recorder;
use crate::stored::{seal, write};

/// These act between two ticks, and wait as [`ask`](Self::ask) does. They come before any batch that is
/// still waiting for its tick.
impl Handle {
    /// [Saves](Engine::save) the world between two ticks, and returns the number of the earlier. The engine
    /// waits only while the world is copied; this thread encodes and writes it.
    ///
    /// # Errors
    /// Those of [`ask`](Self::ask); `Io`.
    pub fn save(&self, to: impl std::io::Write) -> Result<u64> {
        let world = self.ask(|engine| engine.world.store(&engine.ids))?;
        write(&seal(&world), to)?;
        Ok(world.tick - 1)
    }

    /// Writes the [flight recording](Engine::save_recording). The engine does not wait for that.
    /// After a failure, get the engine with [`stop_and_take`](crate::Heartbeat::stop_and_take) and ask that.
    ///
    /// # Errors
    /// Those of that call and of [`ask`](Self::ask).
    pub fn save_recording(&self, to: impl std::io::Write) -> Result<()> {
        let contents = self.ask(|engine| Recorder::contents(engine.recorder.as_deref()))??;
        write(&contents.into_file(), to)
    }

    /// Calls [`Engine::take_map`], and appends the map to `to`.
    ///
    /// # Errors
    /// Those of that call and of [`ask`](Self::ask).
    #[inline]
    pub fn take_map(&self, map: MapId, to: &mut Vec<u8>) -> Result<()> {
        self.take(to, move |engine, bytes| engine.take_map(map, bytes))
    }

    /// Calls [`Engine::put_map`].
    ///
    /// # Errors
    /// Those of that call and of [`ask`](Self::ask).
    #[inline]
    pub fn put_map(&self, from: &[u8]) -> Result<Arrival> {
        let bytes = from.to_vec();
        self.between_ticks(move |engine| engine.put_map(&bytes[..]))?
    }

    /// Calls [`Engine::take_entity`], and appends the entity to `to`. Returns those taken,
    /// and the number of the tick that will end their pairs.
    ///
    /// # Errors
    /// Those of that call and of [`ask`](Self::ask).
    #[inline]
    pub fn take_entity(&self, entity: EntityId, to: &mut Vec<u8>) -> Result<(Vec<EntityRef>, u64)> {
        self.take(to, move |engine, bytes| Ok((engine.take_entity(entity, bytes)?, engine.world.tick)))
    }

    /// Calls [`Engine::put_entity`].
    ///
    /// # Errors
    /// Those of that call and of [`ask`](Self::ask).
    pub fn put_entity<const N: usize>(
        &self,
        from: &[u8],
        map: MapId,
        at: impl IntoPose<N>,
    ) -> Result<Arrival> {
        let bytes = from.to_vec();
        let at = at.into_pose();
        self.between_ticks(move |engine| engine.put_entity(&bytes[..], map, at))?
    }

    /// Only memory is written to, so that nothing can be lost once it has been taken.
    fn take<T: Send + 'static>(
        &self,
        to: &mut Vec<u8>,
        take: impl FnOnce(&mut Engine, &mut Vec<u8>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (taken, bytes) = self.between_ticks(|engine| {
            let mut bytes = Vec::new();
            (take(engine, &mut bytes), bytes)
        })?;
        if taken.is_ok() {
            to.extend(bytes);
        }
        taken
    }
}
