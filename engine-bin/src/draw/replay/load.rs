//! How long each tick took, and how much each client was told.

use std::collections::{BTreeMap, HashMap};

use ninegrid::Tick;
use serde::Serialize;

use super::timeline::Moment;
use crate::session::Session;

/// Its creates, deletes and updates in all; the most in one tick, and that tick.
#[derive(Default, Serialize)]
struct Told(u64, u64, Moment);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Load {
    /// For each tick. None where a recording does not say.
    micros: Vec<Option<u64>>,
    /// Whether those are the times of a recording's host.
    is_of_host: bool,
    has_updates: bool,
    /// By player.
    told: BTreeMap<u32, Told>,
}

impl Load {
    pub fn record(
        &mut self,
        now: Moment,
        tick: &Tick,
        session: &Session,
        index_of: impl Fn(u64) -> Option<u32>,
    ) {
        self.micros.push(session.time_of(tick).map(|time| time.as_micros() as u64));
        self.is_of_host = session.is_recording();
        let mut counts = HashMap::<u64, usize>::new();
        for batch in tick.views() {
            *counts.entry(batch.viewer().tag()).or_default() +=
                batch.appeared().len() + batch.disappeared().len();
        }
        if let Ok(batches) = tick.updates() {
            self.has_updates = true;
            for batch in batches {
                *counts.entry(batch.viewer().tag()).or_default() += batch.moves().len();
            }
        }
        for (tag, count) in counts {
            let Some(player) = index_of(tag) else { continue };
            let Told(all, most, when) = self.told.entry(player).or_default();
            *all += count as u64;
            if count as u64 > *most {
                *most = count as u64;
                *when = now;
            }
        }
    }
}
