//! Puts the commands of a scenario and of its logs on the timeline, and checks the maps that they name.

use std::collections::BTreeSet;
use std::path::Path;

use super::command::Line;
use super::loader::{BULK, Loader};
use super::log::{Lines, RecordedLog, Stream, is_streamable};
use super::model::{Command, Timed, unknown_map};
use super::node::Node;

impl Loader<'_> {
    pub(super) fn read_command(&mut self, node: &Node) -> Option<Timed> {
        match Line::read(node, true, &self.scenario.catalog, self.problems) {
            Some((tick, Line::Command(command))) => {
                let timed = Timed { tick, command, place: node.place.clone() };
                self.note_map(&timed);
                return Some(timed);
            }
            Some(_) => self.problems.push(
                node.place.error("`tick` and `begin` are for pipes and their logs; a scenario sets `ticks`"),
            ),
            None => {}
        }
        None
    }

    /// Takes note of the map that a command adds or names.
    fn note_map(&mut self, Timed { command, place, .. }: &Timed) {
        if let Command::AddMap(map) = command {
            self.maps_added.insert(map.name.clone());
        }
        for name in command.names().1 {
            self.maps_named.entry(name.clone()).or_insert_with(|| place.clone());
        }
    }

    /// Refuses the first command that names each map which never exists.
    pub(super) fn check_commands(&mut self) {
        let declared = self.scenario.maps.iter().map(|map| &map.name);
        let known: BTreeSet<&str> = declared.chain(&self.maps_added).map(|name| &**name).collect();
        // A map that could not be read has been reported already, and a save has maps of its own.
        if (self.problems.errors == 0 || !self.scenario.maps.is_empty()) && !self.options.resumes {
            for (map, place) in self.maps_named.iter().filter(|(map, _)| !known.contains(&***map)) {
                self.problems.push(place.error(unknown_map(map, known.iter().copied())));
            }
        }
    }

    pub(super) fn read_command_log(&mut self, path: &Path) -> Option<()> {
        let streams = is_streamable(path);
        let text = if streams { None } else { Some(self.open(path, &BULK, None)?) };
        self.scenario.files.extend(streams.then(|| path.into()));
        let read = || text.as_ref().map_or_else(|| Lines::of_file(path), |text| Ok(Lines::of_text(text)));
        let (mut lines, mut first_tick, mut is_whole) = (self.problems.ok(read())?, None, false);
        let (mut held, mut latest, mut last, mut recorded_ticks) = (Vec::new(), 0, 0, None);
        let mut earliest = u64::MAX;
        while let Some(text) = self.problems.ok(lines.next())?
            && !self.problems.is_hopeless()
        {
            if text.is_torn() {
                self.problems.push(text.place.error("the last line is cut short, and is left out").warning());
                break;
            }
            match Line::from_json(text.json(), &text.place, true, &self.scenario.catalog, self.problems) {
                Some((tick, Line::Command(command))) => {
                    let timed = Timed { tick, command, place: text.place };
                    self.note_map(&timed);
                    earliest = earliest.min(tick);
                    if streams && tick >= latest {
                        (latest, last) = (tick, lines.number)
                    } else {
                        held.push(timed)
                    }
                }
                Some((tick, Line::Tick { seed })) => {
                    (first_tick, recorded_ticks) =
                        (first_tick.or(Some(tick)), recorded_ticks.max(Some(tick)));
                    self.scenario.seed = seed.unwrap_or(self.scenario.seed);
                }
                Some((tick, Line::Begin { seed })) => {
                    (first_tick, is_whole) = (first_tick.or(Some(tick)), true);
                    self.scenario.seed = seed.unwrap_or(self.scenario.seed);
                }
                _ => {}
            }
        }
        // A recorded log has a line for every tick; one written by hand may only say how long the run is.
        if let Some(first_tick) = first_tick.filter(|&first| is_whole || first <= earliest) {
            let (name, lines) = (path.display().to_string(), self.problems.ok(read())?);
            self.scenario.recorded_logs.push(RecordedLog { name, first_tick, is_whole, lines });
        }
        self.scenario.ticks = recorded_ticks.unwrap_or(self.scenario.ticks);
        if last > 0 {
            self.scenario.commands.follow(Stream::new(self.problems.ok(Lines::of_file(path))?, last));
        }
        // Of one tick's commands, those out of order stood later in the log.
        self.scenario.commands.hold(held);
        Some(())
    }
}
