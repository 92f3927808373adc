//! Records a run for the replay page. `viewer/recording.js` describes the format.
//!
//! Everything is kept as a timeline of changes, so that the page can show any tick directly.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use ninegrid::{Engine, EntityId, MapId, Tick};
use serde::Serialize;

use crate::output::events;
use crate::session::Session;
use crate::text::xml_escaped;

/// The recording stops when it holds about this much.
const MOST_MEGABYTES: usize = 60;
const BYTES_PER_NUMBER: usize = 7;

const PAGE: &str = include_str!("viewer/page.html");
const STYLE: &str = include_str!("viewer/page.css");
const SCRIPT: &str = concat!(
    include_str!("viewer/recording.js"),
    include_str!("viewer/camera.js"),
    include_str!("viewer/paint.js"),
    include_str!("viewer/panels.js"),
    include_str!("viewer/app.js"),
);

/// Rows of numbers, laid end to end. The first number of a row is the tick from which it holds.
#[derive(Default)]
struct Timeline(Vec<f32>);

impl Timeline {
    /// Adds a row unless it says what the last one does. Returns how many numbers were added.
    fn set(&mut self, tick: u32, row: &[f32]) -> usize {
        if self.0.ends_with(row) && !self.0.is_empty() {
            return 0;
        }
        self.0.push(tick as f32);
        self.0.extend(row);
        row.len() + 1
    }
}

impl Serialize for Timeline {
    /// Whole numbers lose their ".0", which is a fifth of the page.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for number in &self.0 {
            if number.fract() == 0.0 {
                list.serialize_element(&(*number as i64))?
            } else {
                list.serialize_element(number)?
            }
        }
        list.end()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MapRecord {
    name: String,
    bounds: [f32; 4],
    view: &'static str,
    zone_size: f32,
    piece_sizes: Timeline,
    walls: Vec<Span>,
    groups: Vec<Span>,
}

/// A rectangle, the first and last tick in which it is there, and how it changes meanwhile.
#[derive(Serialize)]
struct Span([f32; 4], u32, u32, Timeline);

/// Name, kind, last tick, places and states.
#[derive(Serialize)]
struct EntityRecord(String, u8, u32, Timeline, Timeline);

/// Ticks count from 0 here, which keeps them exact in an `f32`.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Recording {
    title: String,
    tick_rate: f64,
    first_tick: u64,
    ticks: u32,
    shortfall: Option<String>,
    words: Vec<&'static str>,
    maps: Vec<MapRecord>,
    entities: Vec<EntityRecord>,
    live_at_start: Vec<u32>,
    events: Vec<i32>,
}

#[derive(Default)]
pub struct Recorder {
    recording: Recording,
    only_map: Option<String>,
    numbers: usize,
    maps: HashMap<MapId, usize>,
    entities: HashMap<EntityId, u32>,
    /// The record that each tag last stood for.
    by_tag: HashMap<u64, u32>,
    /// Where the rectangles of the latest tick are, by map and bits, for walls and for groups.
    spans: [HashMap<(usize, [u32; 4]), usize>; 2],
    wall_edits: Option<u64>,
    /// Until the recording starts: the live pairs, by tags.
    live: BTreeSet<(u64, u64)>,
}

impl Recorder {
    pub fn new(title: &str, tick_rate: f64, first_tick: u64, only_map: Option<String>) -> Self {
        let recording = Recording {
            title: title.into(),
            tick_rate,
            first_tick: first_tick.max(1),
            ..Recording::default()
        };
        Self { recording, only_map, ..Self::default() }
    }

    /// Why the recording is not the whole run, and what to do about it.
    pub fn shortfall(&self) -> Option<String> {
        let empty = || {
            "the replay is empty: no tick was run from --replay-from on, or there is no such map".to_owned()
        };
        self.recording.shortfall.clone().or((self.recording.ticks == 0 || self.maps.is_empty()).then(empty))
    }

    pub fn record(&mut self, tick: &Tick, session: &Session) -> ninegrid::Result<()> {
        if tick.number() < self.recording.first_tick {
            self.follow_pairs(tick);
            return Ok(());
        }
        if self.numbers * BYTES_PER_NUMBER > MOST_MEGABYTES * 1_000_000 || self.recording.ticks >= 1 << 24 {
            self.recording.shortfall.get_or_insert_with(|| {
                let last = tick.number() - 1;
                format!("The replay stops after tick {last}, at its limit of about {MOST_MEGABYTES} MB. Narrow it with --replay-from TICK, --ticks N or --replay-map NAME.")
            });
            return Ok(());
        }
        self.record_maps(session)?;
        self.record_entities(tick, session)?;
        self.record_groups(&session.engine)?;
        for (observer, subject) in std::mem::take(&mut self.live) {
            self.recording.live_at_start.extend(
                self.by_tag
                    .get(&observer)
                    .zip(self.by_tag.get(&subject))
                    .into_iter()
                    .flat_map(|(&a, &b)| [a, b]),
            );
        }
        self.record_events(tick);
        self.recording.ticks += 1;
        Ok(())
    }

    fn follow_pairs(&mut self, tick: &Tick) {
        for event in events(tick) {
            match (event.name, event.subject) {
                ("spotted" | "appear", Some(subject)) => _ = self.live.insert((event.observer, subject)),
                ("lost" | "disappear", Some(subject)) => _ = self.live.remove(&(event.observer, subject)),
                _ => {}
            }
        }
    }

    /// The span of a rectangle that was there a tick ago, or else a new one.
    fn span(&mut self, is_group: bool, map: usize, rect: [f32; 4]) -> &mut Span {
        let (now, record) = (self.recording.ticks, &mut self.recording.maps[map]);
        let spans = if is_group { &mut record.groups } else { &mut record.walls };
        let index =
            self.spans[usize::from(is_group)].entry((map, rect.map(f32::to_bits))).or_insert(usize::MAX);
        if spans.get(*index).is_none_or(|span| span.2 + 1 < now) {
            *index = spans.len();
            spans.push(Span(rect, now, now, Timeline::default()));
            self.numbers += 7;
        }
        spans[*index].2 = now;
        &mut spans[*index]
    }

    fn record_maps(&mut self, session: &Session) -> ninegrid::Result<()> {
        let (now, walls_changed) =
            (self.recording.ticks, self.wall_edits.replace(session.wall_edits) != Some(session.wall_edits));
        for (name, map) in session.names.maps() {
            if self.only_map.as_deref().is_some_and(|only| only != name) {
                continue;
            }
            let (info, maps) = (session.engine.map_info(map)?, &mut self.recording.maps);
            let index = *self.maps.entry(map).or_insert(maps.len());
            if index == maps.len() {
                let (name, view, piece_sizes) = (name.into(), info.view.name(), Timeline::default());
                maps.push(MapRecord {
                    name,
                    bounds: info.bounds,
                    view,
                    zone_size: info.zone_size,
                    piece_sizes,
                    walls: Vec::new(),
                    groups: Vec::new(),
                });
            }
            maps[index].piece_sizes.set(now, &[info.piece_size]);
            if walls_changed {
                session.engine.walls(map)?.into_iter().for_each(|wall| _ = self.span(false, index, wall));
            } else {
                maps[index].walls.iter_mut().filter(|span| span.2 + 1 == now).for_each(|span| span.2 = now);
            }
        }
        Ok(())
    }

    fn record_entities(&mut self, tick: &Tick, session: &Session) -> ninegrid::Result<()> {
        let (now, records) = (self.recording.ticks, &mut self.recording.entities);
        for entity in tick.snapshot().entities() {
            if self.entities.contains_key(&entity.id) {
                continue;
            }
            // The tag may have been another's, who was recorded.
            self.by_tag.remove(&entity.tag);
            if self.maps.contains_key(&entity.map) {
                self.entities.insert(entity.id, records.len() as u32);
                self.by_tag.insert(entity.tag, records.len() as u32);
                records.push(EntityRecord(
                    session.names.of(entity.tag).into(),
                    entity.kind as u8,
                    now,
                    Timeline::default(),
                    Timeline::default(),
                ));
                self.numbers += 4;
            }
        }
        for entity in tick.snapshot().entities() {
            let Some(&index) = self.entities.get(&entity.id) else { continue };
            let (info, EntityRecord(_, _, last, places, states)) =
                (session.engine.entity_info(entity.id)?, &mut records[index as usize]);
            let map = self.maps.get(&entity.map).map_or(-1.0, |&map| map as f32);
            let target = info
                .target
                .and_then(|target| self.entities.get(&target.id()))
                .map_or(-1.0, |&target| target as f32);
            let ([column, row], reach) = (
                info.zone.unwrap_or_default().map(|along| along as f32),
                info.radius.or(info.view_radius).unwrap_or(0.0),
            );
            *last = now;
            self.numbers += places.set(now, &entity.position);
            self.numbers += states.set(
                now,
                &[map, reach, info.fov, info.facing.round(), info.hidden.into(), target, column, row],
            ) / 2;
        }
        Ok(())
    }

    fn record_groups(&mut self, engine: &Engine) -> ninegrid::Result<()> {
        let now = self.recording.ticks;
        for group in engine.groups()? {
            let Some(&map) = self.maps.get(&group.map) else { continue };
            let [x0, y0, x1, y1] = group.bounds;
            self.numbers += self
                .span(true, map, group.alert_area)
                .3
                .set(now, &[x0, y0, x1, y1, group.intruders.len() as f32]);
        }
        Ok(())
    }

    fn record_events(&mut self, tick: &Tick) {
        let Recording { words, events: rows, ticks: now, .. } = &mut self.recording;
        let mut word = |word: &'static str| {
            words.iter().position(|&known| known == word).unwrap_or_else(|| {
                words.push(word);
                words.len() - 1
            }) as i32
        };
        let record = |tag| self.by_tag.get(&tag).map(|&index| index as i32);
        for event in events(tick) {
            if let (Some(observer), Some(subject)) =
                (record(event.observer), event.subject.map_or(Some(-1), record))
            {
                rows.extend([
                    *now as i32,
                    word(event.name),
                    observer,
                    subject,
                    event.reason.map_or(-1, &mut word),
                ]);
                self.numbers += 3;
            }
        }
    }

    pub fn write_page(&self, out: &mut impl Write) -> io::Result<()> {
        // With no `<` in the data, no name can close the script that holds it.
        let data = serde_json::to_string(&self.recording)?.replace('<', "\\u003c");
        let title = xml_escaped(&self.recording.title);
        let mut fillings = [&title, STYLE, &data, SCRIPT].into_iter();
        PAGE.split("{{}}").try_for_each(|part| write!(out, "{part}{}", fillings.next().unwrap_or_default()))
    }
}
