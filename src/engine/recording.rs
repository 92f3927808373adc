//! Keeping the flight recording, and writing it out.

use std::io::Write;

use super::Engine;
use crate::error::Result;
use crate::event::Sightline;
use crate::ids::MapSlot;
use crate::recording::{MOST_BYTES, Recorder};
use crate::settings::Config;
use crate::snapshot::Tick;
use crate::stored::{TickRecord, write};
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
        write(&Recorder::contents(self.recorder.as_deref())?.into_file(), to)
    }

    /// None while there is nothing to note.
    #[inline(always)]
    pub(super) fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_deref_mut().filter(|recorder| recorder.has_begun())
    }

    /// Returns the maps whose indexes it has thrown away.
    fn begin_segment(&mut self, recorder: &mut Recorder) -> Vec<MapSlot> {
        let mut whole = Vec::new();
        let mut of_host = Vec::new();
        for (slot, map) in self.world.maps() {
            match map.terrain.shared_ground() {
                Some(ground) if ground.0.can_pack() => whole.push(ground.clone()),
                Some(_) => of_host.push(slot),
                None => {}
            }
        }
        recorder.begin_segment(self.world.store(&self.ids), whole);
        // A replay starts with no indexes, and so needs answers about pairs that this engine had settled long ago.
        for &slot in &of_host {
            self.ticker.forget_map(slot);
            self.world.map_mut(slot).terrain.ask_ground_afresh();
        }
        of_host
    }

    fn warn_of_shortfall(&mut self, ticks: u64) {
        let Config { record, tick_rate, .. } = self.world.config;
        self.world.warn_of_engine(format!(
            "the flight recording has room for about {:.1} of the {record} seconds that it was asked for: it keeps at \
             most {} MiB of commands, and of the answers of a ground of your own",
            ticks as f64 / tick_rate,
            MOST_BYTES >> 20
        ));
    }

    pub(super) fn run_recorded(&mut self, recorder: &mut Recorder, veto: Option<&mut Veto>) -> Result<Tick> {
        let mut rebuilt = Vec::new();
        let mut vetoes = Vec::new();
        if recorder.is_due(self.world.tick) {
            rebuilt = self.begin_segment(recorder);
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
            micros: outcome.as_ref().ok().map(|tick| tick.timings().total.as_micros() as u64),
        }));
        if outcome.is_ok()
            && let Some(ticks) = recorder.shortfall(self.world.tick)
        {
            self.warn_of_shortfall(ticks);
        }
        outcome
    }
}
