//! Chasing, leashes and calls for help, built on the sight events as a host's own AI would be.
//!
//! Ends come before begins: fights that end, leashes, new targets, calls for help, noises, then
//! pursuit.

mod allies;
mod fights;
mod help;
mod noises;
mod spacing;
mod targets;

pub(super) use noises::listen;
use rustc_hash::FxHashMap;

use super::ask::Asker;
use super::walking::Outcome;
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::geometry::{Goal, Rect};
use crate::ids::{Pair, Row, Time};
use crate::index::SightIndex;
use crate::rules::Chase;
use crate::state::{Curiosity, Directives, Entities, FightId, Fights, Map, Sighting, Walkers};
use crate::store::BitSet;

/// One map, as a round of decisions acts on it.
struct Scene<'a, 'b> {
    entities: &'a Entities,
    chase: Chase<'a>,
    asker: Asker<'a, 'b>,
    bounds: Rect,
    sightings: &'a FxHashMap<Pair, Sighting>,
    directives: &'a mut Directives,
    walkers: &'a mut Walkers,
    fights: &'a mut Fights,
    now: Time,
    packed_alerts: &'a mut Vec<PackedAlert>,
    /// Fights begun in this tick for callers that are no longer in theirs.
    orphaned: FxHashMap<Pair, FightId>,
    /// Those that have engaged in this tick.
    engaged: &'a mut BitSet,
}

/// Room to work in, so that chasers at rest allocate nothing.
#[derive(Default)]
pub(super) struct Scratch {
    order: Vec<Row>,
    engaged: BitSet,
    allies: allies::Allies,
    spacing: spacing::Scratch,
}

/// Has what was decided in the previous tick bear on sight in this one.
pub(super) fn before_sight(map: &mut Map, now: Time) {
    let Map { entities, terrain, families, directives, fights, .. } = map;
    let chase = Chase { entities, terrain, families };
    let walls = terrain.walking().version;
    let has_changed = |row| entities.places.moved().contains(row) || entities.edited().contains(row);
    directives.shunned.retain(|&pair, shun| {
        if has_changed(pair.0) || has_changed(pair.1) || shun.walls != walls {
            let Some(kept) = chase.review(pair, *shun) else { return false };
            *shun = kept;
        }
        true
    });
    while let Some((pair, provocation)) = directives.provoked.pop() {
        if fights.pursuit_of(pair.0).is_some() && !directives.shuns(pair) && !chase.can_get_to(pair) {
            directives.shunned.insert(pair, chase.shun(pair));
        }
        if !directives.shuns(pair) {
            directives.set_threat(pair, provocation.applied_to(directives.threat_of(pair)));
        }
    }
    for row in fights.gave_up.drain(..) {
        entities.note_sight_change(row);
    }
    for (&helper, call) in &fights.calls {
        if entities.profile(helper).chase {
            directives.nudged.entry((helper, call.target)).or_insert(Reason::Help);
        }
    }
    directives.blind.retain(|&row, ticks| ticks.end > now && entities.is_here(row));
}

/// What a map's walkers and sight found in this tick.
#[derive(Default)]
pub(super) struct News {
    pub outcomes: Vec<(Row, Outcome)>,
    /// Pairs that last, of chasers that were given settings.
    pub lasting: Vec<Pair>,
    /// Chasers that would look at a noise, and where it was.
    pub heard: Vec<(Row, Goal)>,
    /// Chasers that were provoked by one whom they watch for, also those that were then removed.
    pub provoked: Vec<Pair>,
    /// Those of sight, to which the rest are added.
    pub packed_alerts: Vec<PackedAlert>,
}

/// `rest` is for how many ticks a chaser that has come home spots nobody.
pub(super) fn decide(
    map: &mut Map,
    index: Option<&SightIndex>,
    news: &mut News,
    asker: Asker,
    [now, rest]: [Time; 2],
    Scratch { order, engaged, allies, spacing }: &mut Scratch,
) {
    let Map { entities, terrain, families, directives, walkers, fights, sightings, bounds, .. } = map;
    fights.noises.clear();
    fights.last_calls.clear();
    engaged.clear();
    // A provocation leaves threat only on a pair that it has made live.
    for pair in
        directives.nudged.keys().filter(|pair| !matches!(sightings.get(pair), Some(Sighting::Spotted(_))))
    {
        directives.threat.remove(pair);
    }
    let packed_alerts = &mut news.packed_alerts;
    let orphaned = FxHashMap::default();
    let scene = &mut Scene {
        entities,
        chase: Chase { entities, terrain, families },
        asker,
        engaged,
        bounds: *bounds,
        sightings,
        directives,
        walkers,
        fights,
        now,
        packed_alerts,
        orphaned,
    };
    scene.read_sight(&news.lasting);
    for &(row, outcome) in news.outcomes.iter() {
        scene.read_outcome(row, outcome, rest);
    }

    for &(row, _) in news.heard.iter() {
        scene.fights.chasers.entry(row).or_default();
        scene.fights.awake.insert(row);
    }
    order.clear();
    order.extend(scene.fights.awake.iter());
    for &row in order.iter() {
        scene.end_pursuit(row);
    }
    scene.renew_leashes();
    for &row in order.iter() {
        scene.check_leash(row);
    }
    for &row in order.iter() {
        scene.take_target(row);
    }
    scene.call_for_help(index, order, &news.provoked, allies);
    for pair in news.provoked.drain(..) {
        scene.answer_provocation(pair);
    }
    for &(row, at) in news.heard.iter() {
        scene.go_and_look(row, at);
    }
    scene.find_spots(order, spacing);
    for (turn, &row) in order.iter().enumerate() {
        if let Some(&ahead) = order.get(turn + super::walking::LOOK_AHEAD) {
            scene.walkers.prefetch(ahead);
        }
        scene.pursue(row);
    }
    // The rows of those who have left are free from the next tick on.
    if !entities.edited().is_empty() {
        directives.answers.retain(|&pair, _| entities.parted(pair).is_none());
    }
}

impl Scene<'_, '_> {
    fn read_sight(&mut self, lasting: &[Pair]) {
        let Fights { chasers, awake, .. } = self.fights;
        for &(monster, subject) in lasting {
            chasers.entry(monster).or_default().spotted.entry(subject).or_insert(Reason::Sight);
        }
        if !chasers.is_empty() {
            for row in self.entities.edited().iter().filter(|row| chasers.contains_key(row)) {
                awake.insert(row);
            }
        }
        for packed_alert in self.packed_alerts.iter().filter(|it| {
            matches!(it.kind(), AlertKind::Spotted | AlertKind::Lost)
                && self.entities.profile(it.observer()).chase
        }) {
            let (Some(subject), Some(reason)) = (packed_alert.subject(), packed_alert.reason()) else {
                continue;
            };
            let chaser = chasers.entry(packed_alert.observer()).or_default();
            if packed_alert.kind() == AlertKind::Spotted {
                chaser.spotted.insert(subject, reason);
            } else {
                chaser.spotted.remove(&subject);
                chaser.lost_target |= chaser.pursuit.is_some_and(|pursuit| pursuit.target == subject);
            }
            awake.insert(packed_alert.observer());
        }
    }

    fn read_outcome(&mut self, row: Row, outcome: Outcome, rest: Time) {
        if let Outcome::Walk(kind) = outcome {
            self.packed_alerts.push(PackedAlert::new(row, kind, None, None));
        }
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        self.fights.awake.insert(row);
        chaser.no_route = outcome == Outcome::ErrandBlocked;
        match (outcome, &mut chaser.pursuit, chaser.curiosity) {
            (Outcome::ErrandDone, Some(pursuit), _) => {
                pursuit.searches_since.get_or_insert(self.now);
            }
            (Outcome::ErrandDone, None, Some(Curiosity::Going(_))) => {
                chaser.curiosity = Some(Curiosity::Staying(self.now))
            }
            (Outcome::ErrandDone, None, _) => {
                if std::mem::take(&mut chaser.homing) {
                    self.directives.blind.insert(row, self.now..rest.saturating_add(self.now + 1));
                }
                chaser.home = None;
                chaser.curiosity = None;
                self.walkers.send(row, None);
                self.packed_alerts.push(PackedAlert::new(row, AlertKind::Home, None, None));
            }
            _ => {}
        }
    }
}
