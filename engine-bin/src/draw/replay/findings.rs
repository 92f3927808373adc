//! What `explain` says in each tick: of every alert, of every pair of a small world, and else of the closest pairs within a budget.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use ninegrid::{Engine, Entity, EntityDef, EntityId, EntityKind, Explanation, Result, Tick, Value};
use serde::Serialize;

use super::timeline::{Moment, Table};
use crate::output::explanation::{answer, question, verdict};

const MOST_BYTES: usize = 12_000_000;
/// A world with at most so many entities is small.
const SMALL: usize = 32;
const BYTES_A_ROW: usize = 60;
/// Findings that stay the same take no room, but time.
const PAIRS_A_TICK: std::ops::RangeInclusive<usize> = 64..=4000;
/// A pair is close within this many times the observer's radius.
const CLOSE: f32 = 1.5;
const NEUTRAL_RADIUS: f32 = 10.0;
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
    #[serde(skip)]
    bytes: usize,
}

/// What decides which of an entity's pairs are close, besides its view.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// Of its senses, or of its trigger.
    senses: f32,
    hunts: bool,
    visible_from: f32,
}

impl Reach {
    pub fn of(def: &EntityDef) -> Self {
        let length = |key| if let Some(&Value::Number(length)) = def.get(key) { length as f32 } else { 0.0 };
        let corners =
            if let Some(Value::Points(corners)) = def.get("trigger_polygon") { &corners[..] } else { &[] };
        let radii = ["radius", "lose_radius", "max_radius", "trigger_radius"].map(length).into_iter();
        let senses = radii.chain(corners.iter().map(|[x, y]| x.hypot(*y))).fold(0.0, f32::max);
        Self {
            // A neutral monster has no radius, and is asked about all the more.
            senses: if senses == 0.0 && def.get("radius").is_some() { NEUTRAL_RADIUS } else { senses },
            hunts: matches!(def.get("hunts"), Some(Value::Set(factions)) if !factions.is_empty()),
            visible_from: length("visible_from"),
        }
    }
}

type Reaches = HashMap<EntityId, Reach>;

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

/// The nearest for their observer's radius come first, and sight before view.
fn close_pairs(
    engine: &Engine,
    (entities, reaches): (&[Entity], &Reaches),
    most: usize,
) -> Result<Vec<[Entity; 2]>> {
    let key = |entity: &Entity| (entity.map.to_bits(), entity.position[0]);
    let mut everyone = entities.to_vec();
    everyone
        .sort_by(|a, b| a.map.to_bits().cmp(&b.map.to_bits()).then(a.position[0].total_cmp(&b.position[0])));
    let players = Vec::from_iter(everyone.iter().copied().filter(|entity| entity.kind == EntityKind::Player));
    let (mut pairs, mut tries) = (Vec::new(), most * TRIES_A_PAIR);
    let reach_of = |entity: &Entity| reaches.get(&entity.id).copied().unwrap_or_default();
    // Each looks around itself: for those that it may spot or see, or for players who may see it from afar.
    let mut searches = Vec::new();
    for entity in everyone.iter().filter(|entity| entity.kind != EntityKind::Player).chain(&players) {
        let Reach { senses, hunts, visible_from } = reach_of(entity);
        searches.push(match entity.kind {
            EntityKind::Player => (*entity, view_reach(engine, entity)?, &everyone, false),
            _ => (*entity, senses, if hunts { &everyone } else { &players }, false),
        });
        searches.push((*entity, visible_from, &players, true));
    }
    for (observer, reach, subjects, is_seen) in searches.into_iter().filter(|search| search.1 > 0.0) {
        let (reach, (map, x)) = (CLOSE * reach, key(&observer));
        let rank = if is_seen || observer.kind == EntityKind::Player { 0.5 } else { 0.0 };
        let from = subjects.partition_point(|subject| key(subject) < (map, x - reach));
        for &subject in
            subjects[from..].iter().take_while(|subject| key(subject) <= (map, x + reach)).take(tries)
        {
            let share = (subject.position[0] - x).hypot(subject.position[1] - observer.position[1]) / reach;
            pairs.extend(
                (share <= 1.0 && subject.id != observer.id).then_some((
                    share + rank,
                    if is_seen { [subject, observer] } else { [observer, subject] },
                )),
            );
            tries -= 1;
        }
    }
    if pairs.len() > most {
        pairs.select_nth_unstable_by(most, |a, b| a.0.total_cmp(&b.0));
    }
    Ok(pairs.into_iter().take(most).map(|(_, pair)| pair).collect())
}

fn view_reach(engine: &Engine, player: &Entity) -> Result<f32> {
    let (radius, map) = (engine.entity_info(player.id)?.view_radius, engine.map_info(player.map)?);
    let names_radius =
        matches!(engine.entity_def(player.id)?.get("view_radius"), Some(ninegrid::Value::Number(_)));
    let is_by_zones = map.view == ninegrid::ViewMode::Zones && !names_radius;
    Ok(if is_by_zones { 2.0 * map.zone_size } else { radius.unwrap_or_default() })
}

impl Findings {
    /// `entities` are those on the maps of the recording. Returns the bytes that it has added outside its own budget.
    pub fn record(
        &mut self,
        (now, ticks_left): (Moment, u64),
        (engine, tick): (&Engine, &Tick),
        (entities, reaches): (&[Entity], &Reaches),
        index_of: impl Fn(u64) -> Option<u32>,
    ) -> Result<usize> {
        let share = (MOST_BYTES.saturating_sub(self.bytes) / BYTES_A_ROW) as u64 / ticks_left.max(1);
        let (most, is_small) =
            ((share as usize).clamp(*PAIRS_A_TICK.start(), *PAIRS_A_TICK.end()), entities.len() <= SMALL);
        let mut pairs = Vec::new();
        if is_small {
            for &observer in entities {
                pairs.extend(entities.iter().map(|&subject| [observer, subject]));
            }
        } else if self.bytes < MOST_BYTES {
            pairs = close_pairs(engine, (entities, reaches), most)?;
        }
        // Whoever reads an alert will ask why.
        let snapshot = tick.snapshot();
        let alerted = tick.alerts().filter_map(|alert| {
            Some([snapshot.get(alert.observer().id())?, snapshot.get(alert.subject()?.id())?])
        });
        let (mut done, mut outside) = (HashSet::new(), 0);
        for ([observer, subject], is_promised) in
            alerted.map(|pair| (pair, true)).chain(pairs.into_iter().map(|pair| (pair, is_small)))
        {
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
            let bytes = if is_promised { &mut outside } else { &mut self.bytes };
            *bytes += (self.forms.len() - count) * size;
            let rows = self.findings.entry(pair.0).or_default().entry(pair.1).or_default();
            match rows.last_mut() {
                Some(row) if (row.1 + 1, row.2, &row.3) == (now, form, &numbers) => row.1 = now,
                _ => {
                    *bytes += numbers.len() + 16;
                    rows.push(Row(now, now, form, numbers));
                }
            }
        }
        Ok(outside)
    }
}
