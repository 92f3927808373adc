//! The logs of `pipe --record`. The latest log and any save that was made since it began hold everything.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::json;

use super::{Session, begin_save};
use crate::input::Problem;

/// No log is ever overwritten: the last is `FILE.prev`, and those before it `FILE.prev.1` and on.
fn put_aside(path: &Path) -> io::Result<()> {
    let last = path.with_added_extension("prev");
    if path.metadata().is_ok_and(|old| old.len() > 0) {
        let free =
            (1u64..).map(|number| last.with_added_extension(number.to_string())).find(|name| !name.exists());
        if last.exists()
            && let Some(free) = free
        {
            std::fs::rename(&last, free)?;
        }
        std::fs::rename(path, last)?;
    }
    Ok(())
}

impl Session {
    /// Refuses logs that leave out what came after the save, or after the start.
    pub fn check_logs(&self) -> Result<(), Problem> {
        let Some((first, later)) = self.recorded_logs.split_first() else { return Ok(()) };
        let (path, now) = (Path::new(&first.name), self.next_tick);
        if let Some(log) = later.iter().find(|log| log.is_whole) {
            return Err(Problem::of_file(
                log.name.as_ref(),
                "this log holds all that came before it; give no earlier one with it",
            ));
        }
        if first.first_tick > now && (first.is_whole || now > 1) {
            let start = if now > 1 {
                format!("the save goes on with tick {now}")
            } else {
                "there is no --resume".into()
            };
            let gap = format!(
                "the log begins in tick {}, but {start}; resume the save that it began from, or a later one",
                first.first_tick
            );
            return Err(Problem::of_file(path, gap));
        }
        Ok(())
    }

    /// Writes what the coming tick has been given, and all that earlier logs still have to give.
    pub fn begin_log(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", json!({ "tick": self.next_tick, "do": "begin", "seed": self.seed }))?;
        self.given.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        for log in &mut self.recorded_logs {
            for line in log.lines_from(self.next_tick, self.given.len()) {
                writeln!(out, "{}", line.map_err(|problem| io::Error::other(problem.message))?)?;
            }
        }
        out.flush()
    }

    /// The same into a file, which takes the place of the old log only once it is whole.
    pub fn begin_log_file(&mut self, path: &Path) -> Result<(), String> {
        let mut file = begin_save(path)?;
        let written = self.begin_log(&mut BufWriter::new(&mut file));
        let placed = written.and_then(|()| put_aside(path)).and_then(|()| file.commit());
        placed.map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
