//! What a person reads of a run: the first alerts, and a summary.

use std::fmt::Write;

use ninegrid::{Alert, AlertKind, Counters, Tick};

use super::Times;
use crate::session::{Names, Session};
use crate::text::{counted, grouped, printable};

const ALERTS_SHOWN: u64 = 16;
const EVENT_ORDER: [&str; 20] = [
    "spotted",
    "lost",
    "appear",
    "disappear",
    "moved",
    "engaged",
    "reached",
    "out_of_reach",
    "disengaged",
    "returning",
    "home",
    "arrived",
    "blocked",
    "cut_short",
    "suspects",
    "dismissed",
    "entered",
    "exited",
    "heard",
    "evades",
];

#[derive(Default)]
pub struct Account {
    pub ticks: u64,

    alerts: u64,
    counts: [u64; EVENT_ORDER.len()],
    times: Times,
    tested: u128,
    possible: u128,
    strolls: u64,
    last: Counters,
}

fn sentence(alert: &Alert, names: &Names) -> String {
    let observer = printable(names.of(alert.observer().tag()));
    let subject = alert.subject().map(|subject| printable(names.of(subject.tag()))).unwrap_or_default();
    let reason = alert.reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
    match alert.kind() {
        AlertKind::Home => format!("{observer} is home"),
        AlertKind::Returning => format!("{observer} sets off home{reason}"),
        AlertKind::OutOfReach => format!("{subject} is out of the reach of {observer}"),
        AlertKind::Blocked => format!("{observer} is blocked"),
        AlertKind::CutShort => format!("{observer} is cut short"),
        AlertKind::Heard if subject.is_empty() => format!("{observer} heard a noise"),
        AlertKind::Arrived => format!("{observer} arrived"),
        AlertKind::Disengaged => format!("{observer} disengaged from {subject}{reason}"),
        kind @ (AlertKind::Entered | AlertKind::Exited) => format!("{subject} {kind} {observer}{reason}"),
        kind => format!("{observer} {kind} {subject}{reason}"),
    }
}

impl Account {
    /// Counts a tick, and returns the lines it adds to the timeline.
    pub fn take(&mut self, tick: &Tick, session: &Session) -> String {
        let mut lines = String::new();
        let mut count = |name: &str, more: usize| {
            EVENT_ORDER.iter().position(|&known| known == name).map(|index| self.counts[index] += more as u64)
        };
        for alert in tick.alerts() {
            count(alert.kind().name(), 1);
            self.alerts += 1;
            if self.alerts <= ALERTS_SHOWN {
                let seconds = tick.number() as f64 / session.tick_rate;
                _ = writeln!(
                    lines,
                    "  tick {:<5}{seconds:>7.2} s   {}",
                    tick.number(),
                    sentence(alert, &session.names)
                );
            }
        }
        count("appear", tick.views().map(|batch| batch.appeared().len()).sum());
        count("disappear", tick.views().map(|batch| batch.disappeared().len()).sum());
        count("moved", tick.updates().into_iter().flatten().map(|batch| batch.moves().len()).sum());

        (self.ticks, self.last) = (tick.number(), *tick.counters());
        self.times.record(tick.timings().total);
        self.strolls += self.last.strolls;
        self.tested += u128::from(self.last.pairs_tested);
        self.possible += u128::from(self.last.pairs_possible);
        lines
    }

    /// Says so, if the run had wanderers and none of them woke.
    pub fn note_on_rest(&self) -> Option<String> {
        if self.strolls > 0 || self.last.resting == 0 {
            return None;
        }
        Some(format!(
            "{} never woke, since no player came near; a map's wake_radius = inf keeps them strolling",
            counted(self.last.resting, "wanderer")
        ))
    }

    /// The end of the timeline and the summary, with `more` rows after its own.
    pub fn summary(&self, session: &Session, more: &[(&str, String)]) -> String {
        let mut text = match self.alerts {
            0 => "  no alerts\n".into(),
            1..=ALERTS_SHOWN => String::new(),
            _ => {
                format!("  and {} more; --events FILE writes them all\n", grouped(self.alerts - ALERTS_SHOWN))
            }
        };
        let Counters { players, monsters, objects, .. } = self.last;
        let maps = counted(session.names.maps().count() as u64, "map");
        let world = format!(
            "{maps}, {}, {}, {}",
            counted(monsters, "monster"),
            counted(players, "player"),
            counted(objects, "object")
        );
        let events = EVENT_ORDER
            .iter()
            .zip(self.counts)
            .enumerate()
            .filter(|&(index, (_, count))| index < 4 || count > 0);
        let events: Vec<_> = events.map(|(_, (name, count))| format!("{} {name}", grouped(count))).collect();
        let [p50, p99, max] = self.times.percentiles();
        let [tested, possible] =
            [self.tested, self.possible].map(|pairs| grouped(pairs.try_into().unwrap_or(u64::MAX)));
        let share = 100.0 * self.tested as f64 / self.possible.max(1) as f64;
        let rows = [
            ("world", world),
            (
                "ticks",
                format!(
                    "{} at {} a second ({:.1} s)",
                    grouped(self.ticks),
                    session.tick_rate,
                    self.ticks as f64 / session.tick_rate
                ),
            ),
            ("events", events.join(", ")),
            ("tick time", format!("p50 {p50:.3} ms, p99 {p99:.3} ms, max {max:.3} ms")),
            ("pairs", format!("{tested} tested of {possible} possible ({share:.2}%)")),
        ];
        text.push('\n');
        rows.iter().chain(more).for_each(|(label, value)| _ = writeln!(text, "{label:<11}{value}"));
        text
    }
}
