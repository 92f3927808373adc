//! Looking back: explaining a tick after commands have come, and playing the flight recording.

use ninegrid::{Config, EntityId, ErrorKind, Explanation, Replay, Rule, Tick};

use super::ground::unpack_ground;
use super::{Chaos, Finding};
use crate::stress::digest::EventHash;

/// More than a recording has.
const TICKS_KEPT: usize = 64;

pub(super) type Asked = Vec<([EntityId; 2], Explanation)>;

/// Those about the fight and the host's ground are as of now.
fn of_the_tick(explanation: &Explanation) -> Vec<(Rule, bool, Option<&str>)> {
    let is_of_now = |it: &ninegrid::Finding| {
        [Rule::Reach, Rule::Route, Rule::Threat, Rule::Leash, Rule::Kept, Rule::Rest, Rule::State]
            .contains(&it.rule)
            || it.detail.ends_with("their eyes")
    };
    let findings = explanation.findings.iter().filter(|it| !is_of_now(it));
    // A snapshot has a facing in fewer digits.
    findings.map(|it| (it.rule, it.holds, (it.rule != Rule::Cone).then_some(&*it.detail))).collect()
}

fn hash_of(tick: &Tick) -> EventHash {
    let mut hash = EventHash::default();
    hash.read(tick);
    hash
}

impl Chaos {
    /// Now and then, someone and those nearest to it.
    pub(super) fn explain_some(&mut self) -> Asked {
        let (mut members, is_due) = (Vec::from_iter(&self.model.entities), self.checker_dice.chance(0.1));
        let Some(&one) = members.get(self.checker_dice.below(members.len())).filter(|_| is_due) else {
            return Vec::new();
        };
        members.sort_by_key(|other| {
            (other.map != one.map, (other.at[0] - one.at[0]).hypot(other.at[1] - one.at[1]).to_bits())
        });
        let pairs = members.iter().take(3).flat_map(|other| [[one.id, other.id], [other.id, one.id]]);
        pairs.filter_map(|pair| Some((pair, self.engine.explain(pair[0], pair[1]).ok()?))).collect()
    }

    pub(super) fn check_explained_alike(&self, asked: Asked) -> Result<(), Finding> {
        for (pair, before) in asked {
            let now = match self.engine.explain(pair[0], pair[1]) {
                // Its map has been taken out.
                Err(error) if error.kind() == ErrorKind::UnknownEntity => continue,
                now => now.map_err(|error| format!("explain: after commands, {error}"))?,
            };
            let was_blind = before.findings.iter().any(|it| it.rule == Rule::Leash);
            require!(
                now.verdict == before.verdict && (was_blind || of_the_tick(&now) == of_the_tick(&before)),
                "explain: for {pair:?} commands have made {before:?} into {now:?}"
            );
        }
        Ok(())
    }

    /// The replay has only the grounds that the recording holds, no reference, and other threads.
    pub(super) fn check_recording(&mut self, tick: &Tick) -> Result<(), Finding> {
        let mut file = Vec::new();
        self.hashes.push_front(hash_of(tick));
        self.hashes.truncate(TICKS_KEPT);
        if !self.checker_dice.chance(0.02) || self.engine.save_recording(&mut file).is_err() {
            return Ok(());
        }
        let failed = |error| format!("recording: up to tick {}, {error}", tick.number());
        let (mut engine, mut replay) =
            Replay::open(&file, Config::new().threads(1).frames(true), |tag| tag, unpack_ground)
                .map_err(failed)?;
        for number in engine.snapshots().latest().tick() + 1..=tick.number() {
            let (again, age) = (replay.tick(&mut engine).map_err(failed)?, tick.number() - number);
            require!(
                self.hashes.get(age as usize) == Some(&hash_of(&again)),
                "recording: tick {number} has other events"
            );
        }
        Ok(())
    }
}
