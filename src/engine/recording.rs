//! Keeping the flight recording, and writing it out.

use std::io::Write;

use super::Engine;
use crate::error::Result;
use crate::event::Sightline;
use crate::recording::Recorder;
use crate::snapshot::Tick;
use crate::stored::{TickRecord, seal, write};
use crate::tick::Veto;

/// What a replay has to arrive at too.
pub(super) fn counts_of(tick: &Tick) -> [u64; 3] {
    [tick.alerts().len() as u64, tick.counters().sight_pairs, tick.counters().view_pairs]
}

impl Engine {
    /// Writes the flight recording that [`Config::record`](crate::Config::record) keeps, up to the latest tick. The
    /// `ninegrid` command runs, explains and draws it, and needs neither the host nor its ground for that.
    ///
    /// It also works on an engine that has failed, and then ends with the tick that did.
    ///
    /// # Errors
    /// `NotEnabled` without that setting; `NotNow` before the first tick; `Io`.
    pub fn save_recording(&self, to: impl Write) -> Result<()> {
        write(&seal(&Recorder::contents(self.recorder.as_deref())?), to)
    }

    /// None while there is nothing to note.
    #[inline(always)]
    pub(super) fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_deref_mut().filter(|recorder| recorder.has_begun())
    }

    pub(super) fn run_recorded(&mut self, recorder: &mut Recorder, veto: Option<&mut Veto>) -> Result<Tick> {
        let mut rebuilt = Vec::new();
        let mut vetoes = Vec::new();
        if recorder.is_due(self.world.tick) {
            recorder.begin_segment(self.world.store(&self.ids));
            // A replay starts with no indexes, and so asks about pairs that this engine had settled long ago.
            rebuilt
                .extend(self.world.maps().filter(|(_, map)| map.terrain.has_ground()).map(|(slot, _)| slot));
            for &slot in &rebuilt {
                self.ticker.forget_map(slot);
                self.world.map_mut(slot).terrain.ask_ground_afresh();
            }
        }
        let outcome = match veto {
            Some(veto) => self.run(Some(&mut |line: &Sightline| {
                let is_clear = veto(line);
                vetoes.push(is_clear);
                is_clear
            })),
            None => self.run(None),
        };
        recorder.end_stretch(Some(TickRecord {
            rebuilt,
            vetoes,
            counts: outcome.as_ref().ok().map(counts_of),
        }));
        outcome
    }
}
