//! Records a run for the replay page. `viewer/recording.js` describes the format.
//!
//! Everything is kept as a timeline of changes, so that the page can show any tick directly. The tick before
//! the first is recorded too, since events of the first may name those who are gone by then.

mod entities;
mod findings;
mod limits;
mod load;
mod maps;
mod pairs;
mod timeline;

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use ninegrid::{Result, Snapshot, Tick};
use serde::Serialize;

use crate::output::events;
use crate::session::Session;
use crate::text::xml_escaped;
use entities::Entities;
use findings::Findings;
use limits::Limits;
use load::Load;
use maps::Maps;
use pairs::{FORGETS, LivePairs};
use timeline::{Moment, Table};

/// The recording stops when it holds about this much, besides the findings of close pairs.
const MOST_MEGABYTES: usize = 60;
const BYTES_PER_NUMBER: usize = 7;
const ENDS: [&str; 6] = ["lost", "disappear", "dismissed", "exited", "disengaged", FORGETS];

const PAGE: &str = include_str!("../viewer/page.html");
const STYLE: &str = include_str!("../viewer/page.css");
const SCRIPT: &str = concat!(
    include_str!("../viewer/recording.js"),
    include_str!("../viewer/dom.js"),
    include_str!("../viewer/camera.js"),
    include_str!("../viewer/marks.js"),
    include_str!("../viewer/shadows.js"),
    include_str!("../viewer/paint.js"),
    include_str!("../viewer/details.js"),
    include_str!("../viewer/events.js"),
    include_str!("../viewer/busy.js"),
    include_str!("../viewer/search.js"),
    include_str!("../viewer/link.js"),
    include_str!("../viewer/app.js"),
);

/// What to record.
pub struct Plan<'a> {
    pub file: &'a Path,
    /// What `explain` needs besides the file, to run the same world.
    pub flags: Vec<String>,
    pub ticks: RangeInclusive<u64>,
    pub only_map: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recorder {
    title: String,
    file: String,
    flags: Vec<String>,
    tick_rate: f64,
    first_tick: u64,
    ticks: Moment,
    shortfall: Option<String>,
    words: Table<&'static str>,
    #[serde(flatten)]
    maps: Maps,
    #[serde(flatten)]
    entities: Entities,
    #[serde(flatten)]
    findings: Findings,
    #[serde(flatten)]
    limits: Limits,
    #[serde(flatten)]
    load: Load,
    events: Vec<i32>,
    #[serde(skip)]
    last_tick: u64,
    #[serde(skip)]
    only_map: Option<String>,
    #[serde(skip)]
    numbers: usize,
    #[serde(skip)]
    pairs: LivePairs,
    #[serde(skip)]
    map_count: usize,
}

impl Recorder {
    pub fn new(Plan { file, flags, ticks, only_map }: Plan, session: &Session) -> Result<Self> {
        let mut recorder = Self {
            title: file.file_name().unwrap_or_default().to_string_lossy().into(),
            file: file.to_string_lossy().into(),
            flags,
            tick_rate: session.tick_rate,
            first_tick: *ticks.start(),
            last_tick: *ticks.end(),
            only_map,
            entities: Entities::new()?,
            ..Self::default()
        };
        let saved = session.engine.snapshots().latest();
        if saved.tick() > 0 {
            recorder.lead_in(&saved, session)?;
        }
        Ok(recorder)
    }

    /// Why the recording is not the whole run, and what to do about it.
    pub fn shortfall(&self) -> Option<String> {
        let empty = "the replay is empty: no tick was run from --replay-from on, or there is no such map";
        self.shortfall.clone().or((self.ticks == 0 || !self.maps.keeps_any()).then(|| empty.into()))
    }

    pub fn record(&mut self, tick: &Tick, session: &Session) -> Result<()> {
        if tick.number() < self.first_tick {
            return self.lead_in(tick.snapshot(), session);
        }
        if self.numbers * BYTES_PER_NUMBER > MOST_MEGABYTES * 1_000_000 || self.ticks >= 1 << 24 {
            self.shortfall.get_or_insert_with(|| {
                let last = tick.number() - 1;
                format!("The replay stops after tick {last}, at its limit of about {MOST_MEGABYTES} MB. Narrow it with --replay-from TICK, --ticks N or --replay-map NAME.")
            });
            return Ok(());
        }
        let (now, mut entities) = (self.ticks, self.record_world(self.ticks, tick.snapshot(), session)?);

        for event in events(tick).filter(|event| event.name != "moved") {
            self.record_event(now, event.name, event.observer, event.subject, event.reason);
        }
        self.pairs.follow(tick);
        let map_count = session.engine.maps().count();
        if std::mem::replace(&mut self.map_count, map_count) != map_count || !self.pairs.agrees_with(tick) {
            self.read_pairs(now, tick.snapshot(), session)?;
        }
        let index_of = |tag| self.entities.index_if_kept(tag, false);
        let kept = session.engine.maps().filter(|&map| self.maps.keeps(map));
        self.numbers += self.limits.record(now, &session.engine, kept, index_of)?;
        self.load.record(now, tick, session, index_of);
        entities.retain(|entity| self.maps.keeps(entity.map));
        let (time, index_of) =
            ((now, self.last_tick.saturating_sub(tick.number()) + 1), |tag| self.entities.index_of(tag));
        let bytes = self.findings.record(
            time,
            (&session.engine, tick),
            (&entities, &self.entities.reaches),
            index_of,
        )?;
        self.numbers += bytes / BYTES_PER_NUMBER;
        self.ticks += 1;
        Ok(())
    }

    fn read_pairs(&mut self, now: Moment, snapshot: &Snapshot, session: &Session) -> Result<()> {
        for ((observer, subject), event) in self.pairs.read(&session.engine, snapshot)? {
            self.record_event(now, event, observer, Some(subject), None);
        }
        Ok(())
    }

    /// If it is the tick before the first, records it as if all its pairs began in it.
    fn lead_in(&mut self, snapshot: &Snapshot, session: &Session) -> Result<()> {
        if snapshot.tick() + 1 == self.first_tick {
            self.record_world(-1, snapshot, session)?;
            self.read_pairs(-1, snapshot, session)?;
        }
        Ok(())
    }

    fn record_world(
        &mut self,
        now: Moment,
        snapshot: &Snapshot,
        session: &Session,
    ) -> Result<Vec<ninegrid::Entity>> {
        let entities = Vec::from_iter(snapshot.entities());
        self.numbers += self.maps.record(now, session, self.only_map.as_deref())?;
        self.numbers += self.entities.record(now, &entities, session, &self.maps)?;
        Ok(entities)
    }

    fn record_event(
        &mut self,
        now: Moment,
        name: &'static str,
        observer: u64,
        subject: Option<u64>,
        reason: Option<&'static str>,
    ) {
        let index_of = |tag| self.entities.index_if_kept(tag, ENDS.contains(&name)).map(|index| index as i32);
        if let (Some(observer), Some(subject)) = (index_of(observer), subject.map_or(Some(-1), index_of)) {
            let [name, reason] =
                [Some(name), reason].map(|word| word.map_or(-1, |word| self.words.index_of(word) as i32));
            self.events.extend([now, name, observer, subject, reason]);
            self.numbers += 3;
        }
    }

    pub fn write_page(&self, out: &mut impl Write) -> io::Result<()> {
        // With no `<` in the data, no name can close the script that holds it.
        let data = serde_json::to_string(self)?.replace('<', "\\u003c");
        let title = xml_escaped(&self.title);
        let mut fillings = [&title, STYLE, &data, SCRIPT].into_iter();
        PAGE.split("{{}}").try_for_each(|part| write!(out, "{part}{}", fillings.next().unwrap_or_default()))
    }
}
