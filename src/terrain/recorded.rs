//! A ground whose answers are written down, and one that gives those answers again.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::{Ground, RouteQuery, SharedGround};
use crate::pose::Up;
use crate::scatter::GOLDEN_32;
use crate::stored::GroundAnswer;

fn height_key([x, y]: [f32; 2], near: f32) -> [u32; 3] {
    [x, y, near].map(f32::to_bits)
}

fn line_key([a, b, c]: [f32; 3], [x, y, z]: [f32; 3]) -> [u32; 6] {
    [a, b, c, x, y, z].map(f32::to_bits)
}

fn route_key(query: &RouteQuery) -> [u32; 8] {
    let mix = |hash: u32, edge: &f32| (hash.rotate_left(5) ^ edge.to_bits()).wrapping_mul(GOLDEN_32);
    let [a, b, c, x, y, z] = line_key(query.from, query.to);
    let mut limits = query.walls.as_flattened().iter().fold(0, mix);
    for edge in query.wall_heights.as_flattened().iter().filter(|it| it.is_finite()) {
        limits = mix(limits, edge);
    }
    if query.longest.is_finite() {
        limits = mix(limits, &query.longest);
    }
    [a, b, c, x, y, z, query.reach.to_bits(), limits]
}

/// What the grounds of one engine have said since it was last taken.
#[derive(Clone, Default)]
pub(crate) struct GroundLog {
    answers: Arc<Mutex<Vec<(u64, GroundAnswer)>>>,
    /// Those that have been given to maps, and are kept whole in place of their answers.
    whole: Arc<Mutex<Vec<SharedGround>>>,
}

impl std::fmt::Debug for GroundLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("GroundLog")
    }
}

impl GroundLog {
    pub fn take_whole(&self) -> Vec<SharedGround> {
        std::mem::take(&mut self.whole.lock())
    }

    pub fn take_answers(&self) -> Vec<(u64, GroundAnswer)> {
        let mut answers = self.answers.lock();
        let room = Vec::with_capacity(answers.len() + answers.len() / 8);
        std::mem::replace(&mut answers, room)
    }

    /// `up` is the engine's.
    pub fn watch(&self, SharedGround(ground): SharedGround, up: Up) -> SharedGround {
        if ground.can_pack() {
            self.whole.lock().push(SharedGround(Arc::clone(&ground)));
            return SharedGround(ground);
        }
        let fingerprint = ground.fingerprint();
        let up = ground.up().unwrap_or(up);
        SharedGround(Arc::new(Watched { ground, fingerprint, up, log: self.clone() }))
    }
}

struct Watched {
    ground: Arc<dyn Ground>,
    fingerprint: u64,
    up: Up,
    log: GroundLog,
}

impl Watched {
    fn note<T: Clone>(&self, answer: T, entry: impl FnOnce(T) -> GroundAnswer) -> T {
        self.log.answers.lock().push((self.fingerprint, entry(answer.clone())));
        answer
    }
}

impl Ground for Watched {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], near: f32) -> Option<f32> {
        self.note(self.ground.height(at, near), |height| GroundAnswer::Height(height_key(at, near), height))
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.note(self.ground.is_clear(from, to), |is_clear| GroundAnswer::Line(line_key(from, to), is_clear))
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        let corners = self.ground.route(query);
        if query.steps.get() > 0 {
            self.note(query.steps.get(), |steps| GroundAnswer::Steps(route_key(query), steps));
        }
        if !query.links.borrow().is_empty() {
            self.note(query.links.borrow().clone(), |links| GroundAnswer::Links(route_key(query), links));
        }
        self.note(corners, |corners| GroundAnswer::Route(route_key(query), corners))
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.note(self.ground.tile_barriers(), |barriers| GroundAnswer::Nature {
            is_y_up: self.up == Up::Y,
            barriers,
        })
    }

    fn blocker(&self, from: [f32; 3], to: [f32; 3]) -> Option<String> {
        self.ground.blocker(from, to)
    }

    fn prefetch(&self, at: [f32; 2]) {
        self.ground.prefetch(at);
    }

    fn up(&self) -> Option<Up> {
        Some(self.up)
    }
}

#[derive(Default)]
struct Answers {
    is_y_up: bool,
    barriers: Option<Vec<[f32; 4]>>,
    heights: FxHashMap<[u32; 3], Option<f32>>,
    lines: FxHashMap<[u32; 6], bool>,
    routes: FxHashMap<[u32; 8], Option<Vec<[f32; 3]>>>,
    steps: FxHashMap<[u32; 8], u32>,
    links: FxHashMap<[u32; 8], Vec<u32>>,
}

/// Where the host's ground was never asked, it has no floor, no clear line and no route.
pub(crate) struct RecordedGround {
    fingerprint: u64,
    answers: RwLock<Answers>,
}

impl RecordedGround {
    pub fn new(fingerprint: u64) -> Self {
        Self { fingerprint, answers: RwLock::default() }
    }

    pub fn learn(&self, answer: &GroundAnswer) {
        let known = &mut *self.answers.write();
        match *answer {
            GroundAnswer::Nature { is_y_up, ref barriers } => {
                known.is_y_up = is_y_up;
                known.barriers = barriers.clone();
            }
            GroundAnswer::Height(key, height) => {
                known.heights.insert(key, height);
            }
            GroundAnswer::Steps(key, steps) => {
                known.steps.insert(key, steps);
            }
            GroundAnswer::Links(key, ref links) => {
                known.links.insert(key, links.clone());
            }
            GroundAnswer::Line(key, is_clear) => {
                known.lines.insert(key, is_clear);
            }
            GroundAnswer::Route(key, ref corners) => {
                known.routes.insert(key, corners.clone());
            }
        }
    }
}

impl Ground for RecordedGround {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn height(&self, at: [f32; 2], near: f32) -> Option<f32> {
        *self.answers.read().heights.get(&height_key(at, near))?
    }

    fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.answers.read().lines.get(&line_key(from, to)) == Some(&true)
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        let answers = self.answers.read();
        query.charge(answers.steps.get(&route_key(query)).copied().unwrap_or(0));
        if let Some(links) = answers.links.get(&route_key(query)) {
            query.links.borrow_mut().clone_from(links);
        }
        answers.routes.get(&route_key(query))?.clone()
    }

    fn tile_barriers(&self) -> Option<Vec<[f32; 4]>> {
        self.answers.read().barriers.clone()
    }

    fn blocker(&self, from: [f32; 3], to: [f32; 3]) -> Option<String> {
        let is_unknown = !self.answers.read().lines.contains_key(&line_key(from, to));
        is_unknown.then(|| "the host's ground was never asked, so it is not known what".into())
    }

    fn up(&self) -> Option<Up> {
        Some(if self.answers.read().is_y_up { Up::Y } else { Up::Z })
    }
}
