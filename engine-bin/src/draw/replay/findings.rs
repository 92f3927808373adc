//! What `explain` says of the closest pairs of each tick, within a budget.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use ninegrid::{Engine, Entity, EntityId, EntityKind, Explanation, MapId, Result, Tick};
use serde::Serialize;

use super::timeline::{Moment, Table, Timeline};
use crate::output::explanation::{answer, question, verdict};

const MOST_BYTES: usize = 12_000_000;
const BYTES_A_ROW: usize = 60;
/// Findings that stay the same take no room, but time.
const PAIRS_A_TICK: std::ops::RangeInclusive<usize> = 64..=4000;
/// A pair is close within this many times the observer's radius.
const CLOSE: f32 = 1.5;
/// Bounds the search for close pairs in a crowd.
const TRIES_A_PAIR: usize = 200;

/// First and last moment, the index of its form, and the numbers for that, with spaces between.
#[derive(Serialize)]
struct Row(Moment, Moment, u32, String);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// Explanations with `#` for each number: the question, a line for each finding, and the verdict.
    forms: Table<String>,
    /// By observer and then by subject.
    findings: BTreeMap<u32, BTreeMap<u32, Vec<Row>>>,
    /// 1 in the ticks in which no close pair was left out.
    has_all_close: Timeline,
    #[serde(skip)]
    bytes: usize,
}

/// Splits the numbers off, since the rest repeats.
fn form_and_numbers(observer: EntityKind, explanation: &Explanation) -> (String, String) {
    let mut text = format!("{}\n", question(explanation));
    for finding in &explanation.findings {
        _ = writeln!(text, "{}\t{}\t{}", answer(finding), finding.rule, finding.detail);
    }
    text += verdict(observer, explanation);
    let (mut form, mut numbers, mut rest) = (String::new(), String::new(), text.as_str());
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let end = rest[start..]
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .map_or(rest.len(), |length| start + length);
        form.extend([&rest[..start], "#"]);
        numbers.extend([&rest[start..end], " "]);
        rest = &rest[end..];
    }
    (form + rest, numbers)
}

/// The nearest for their observer's radius come first, and sight before view. Also says if those are all.
fn close_pairs(engine: &Engine, entities: &[Entity], most: usize) -> Result<(Vec<[Entity; 2]>, bool)> {
    let key = |entity: &Entity| (entity.map.to_bits(), entity.position[0]);
    let mut everyone = entities.to_vec();
    everyone
        .sort_by(|a, b| a.map.to_bits().cmp(&b.map.to_bits()).then(a.position[0].total_cmp(&b.position[0])));
    let players = Vec::from_iter(everyone.iter().copied().filter(|entity| entity.kind == EntityKind::Player));
    let (mut pairs, mut tries) = (Vec::new(), most * TRIES_A_PAIR);
    let watchers = everyone.iter().filter(|entity| entity.kind != EntityKind::Player);
    for &observer in watchers.chain(&players) {
        let (reach, (map, x)) = (CLOSE * reach_of(engine, observer.id, observer.map)?, key(&observer));
        let (subjects, rank) =
            if observer.kind == EntityKind::Player { (&everyone, 0.5) } else { (&players, 0.0) };
        let from = subjects.partition_point(|subject| key(subject) < (map, x - reach));
        for &subject in
            subjects[from..].iter().take_while(|subject| key(subject) <= (map, x + reach)).take(tries)
        {
            let share = (subject.position[0] - x).hypot(subject.position[1] - observer.position[1]) / reach;
            pairs.extend(
                (share <= 1.0 && subject.id != observer.id).then_some((share + rank, [observer, subject])),
            );
            tries -= 1;
        }
    }
    let are_all = tries > 0 && pairs.len() <= most;
    if pairs.len() > most {
        pairs.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
    }
    Ok((pairs.into_iter().take(most).map(|(_, pair)| pair).collect(), are_all))
}

fn reach_of(engine: &Engine, entity: EntityId, map: MapId) -> Result<f32> {
    let (entity, map) = (engine.entity_info(entity)?, engine.map_info(map)?);
    Ok(match entity.view_radius {
        Some(_) if map.view == ninegrid::ViewMode::Zones => 2.0 * map.zone_size,
        // A trigger's size is not at hand.
        view_radius => view_radius.or(entity.radius).unwrap_or(map.piece_size),
    })
}

impl Findings {
    /// `entities` are those on the maps of the recording.
    pub fn record(
        &mut self,
        (now, ticks_left): (Moment, u64),
        (engine, tick): (&Engine, &Tick),
        entities: &[Entity],
        index_of: impl Fn(u64) -> Option<u32>,
    ) -> Result<()> {
        if self.bytes >= MOST_BYTES {
            self.has_all_close.set(now, &[0.0]);
            return Ok(());
        }
        let share = ((MOST_BYTES - self.bytes) / BYTES_A_ROW) as u64 / ticks_left.max(1);
        let most = (share as usize).clamp(*PAIRS_A_TICK.start(), *PAIRS_A_TICK.end());
        let (pairs, are_all) = if entities.len().pow(2) <= most {
            (
                entities
                    .iter()
                    .flat_map(|&observer| entities.iter().map(move |&subject| [observer, subject]))
                    .collect(),
                true,
            )
        } else {
            close_pairs(engine, entities, most)?
        };
        self.has_all_close.set(now, &[are_all.into()]);
        // Whoever reads an alert will ask why.
        let snapshot = tick.snapshot();
        let alerted = tick.alerts().filter_map(|alert| {
            Some([snapshot.get(alert.observer().id())?, snapshot.get(alert.subject()?.id())?])
        });
        let mut done = HashSet::new();
        for [observer, subject] in alerted.take(most).chain(pairs) {
            let Some(pair) = index_of(observer.tag)
                .zip(index_of(subject.tag))
                .filter(|&pair| pair.0 != pair.1 && done.insert(pair))
            else {
                continue;
            };
            // It is refused for an object that is no trigger.
            let Ok(explanation) = engine.explain(observer.id, subject.id) else { continue };
            let (form, numbers) = form_and_numbers(observer.kind, &explanation);
            let (size, count, form) = (form.len(), self.forms.len(), self.forms.index_of(form));
            self.bytes += (self.forms.len() - count) * size;
            let rows = self.findings.entry(pair.0).or_default().entry(pair.1).or_default();
            match rows.last_mut() {
                Some(row) if (row.1 + 1, row.2, &row.3) == (now, form, &numbers) => row.1 = now,
                _ => {
                    self.bytes += numbers.len() + 16;
                    rows.push(Row(now, now, form, numbers));
                }
            }
        }
        Ok(())
    }
}
