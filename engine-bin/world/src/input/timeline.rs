//! The commands of a scenario and its logs, by tick and otherwise in the order they were read.

use std::collections::VecDeque;

use super::entity::Catalog;
use super::log::Stream;
use super::model::Timed;
use super::problem::Problem;

/// Commands in order of tick. A stream is read one command ahead.
struct Feed {
    held: VecDeque<Timed>,
    stream: Option<Stream>,
}

#[derive(Default)]
pub struct Timeline(Vec<Feed>);

impl Timeline {
    pub(super) fn hold(&mut self, mut commands: Vec<Timed>) {
        commands.sort_by_key(|timed| timed.tick);
        self.0.push(Feed { held: commands.into(), stream: None });
    }

    pub(super) fn follow(&mut self, stream: Stream) {
        self.0.push(Feed { held: VecDeque::new(), stream: Some(stream) });
    }

    /// Whether there is no command at all.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|feed| feed.held.is_empty() && feed.stream.is_none())
    }

    /// The next command, unless it is for a tick after `tick`. A log that has changed since it was checked
    /// gives an error, and ends.
    pub fn next_until(&mut self, tick: u64, catalog: &Catalog) -> Option<Result<Timed, Problem>> {
        for feed in self.0.iter_mut().filter(|feed| feed.held.is_empty()) {
            match feed.stream.as_mut().and_then(|stream| stream.next(catalog)) {
                Some(Ok(timed)) => feed.held.push_back(timed),
                ended => {
                    feed.stream = None;
                    if ended.is_some() {
                        return ended;
                    }
                }
            }
        }
        let feeds =
            self.0.iter_mut().filter(|feed| feed.held.front().is_some_and(|timed| timed.tick <= tick));
        feeds.min_by_key(|feed| feed.held[0].tick)?.held.pop_front().map(Ok)
    }
}
