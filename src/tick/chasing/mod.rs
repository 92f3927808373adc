//! Chasing, leashes and calls for help, built on the sight events as a host's own AI would be.
//!
//! Each step here moves chasers through their [stances](crate::state::Stance). Ends come before begins: orders and lost
//! targets, leashes, new targets, calls for help, noises, and then where to go.

mod allies;
mod giving_up;
mod help;
mod listening;
mod orders;
mod room;
mod spacing;
mod steering;
mod targets;

pub(super) use listening::listen;
use rustc_hash::FxHashMap;

use super::ask::Asker;
use super::walking::{LOOK_AHEAD, Outcome};
use crate::event::{AlertKind, PackedAlert, Reason};
use crate::geometry::{Goal, Rect};
use crate::ids::{Pair, Row, Time};
use crate::index::SightIndex;
use crate::rules::Chase;
use crate::state::{Curiosity, Directives, Entities, FightId, Fights, Holds, Map, Sighting, Stance, Walkers};
use crate::store::BitSet;

/// One map, as a round of decisions acts on it.
struct Scene<'a, 'b> {
    entities: &'a Entities,
    chase: Chase<'a>,
    asker: Asker<'a, 'b>,
    bounds: Rect,
    sightings: &'a FxHashMap<Pair, Sighting>,
    holds: &'a Holds,
    directives: &'a mut Directives,
    walkers: &'a mut Walkers,
    fights: &'a mut Fights,
    now: Time,
    /// In ticks.
    second: Time,
    packed_alerts: &'a mut Vec<PackedAlert>,
    /// Those that have lost their target, and will spot another in the next tick. In order.
    see_another: &'a [Row],
    /// Fights begun in this tick for callers that are no longer in theirs.
    orphaned: FxHashMap<Pair, FightId>,
    /// Those that have engaged in this tick.
    engaged: &'a mut BitSet,
    /// Members of packs that have come to the map, or home, in this tick.
    arrivals: Vec<Row>,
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
            let Some(kept) = chase.review(pair, *shun) else {
                fights.turned_away.push(pair.0);
                return false;
            };
            *shun = kept;
        }
        true
    });
    while let Some((pair, provocation)) = directives.provoked.pop() {
        if let Some(shun) = directives.shunned.remove(&pair) {
            match chase.review_provoked(pair, shun) {
                Some(kept) => _ = directives.shunned.insert(pair, kept),
                None => fights.turned_away.push(pair.0),
            }
        }
        if fights.fighting.contains(pair.0) && !directives.shuns(pair) && !chase.can_get_to(pair) {
            directives.shunned.insert(pair, chase.shun(pair));
        }
        if !directives.shuns(pair) {
            directives.set_threat(pair, provocation.applied_to(directives.threat_of(pair)));
        }
    }
    for row in fights.turned_away.drain(..) {
        entities.note_sight_change(row);
    }
    for row in fights.ordered.drain(..) {
        let Some(chaser) = fights.chasers.get(row) else { continue };
        if let Some(target) = chaser.pending.target.filter(|&target| !chaser.has_spotted(target)) {
            directives.nudged.entry((row, target)).or_insert(Reason::Ordered);
        }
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
    /// Chasers that have lost their target, and could spot another from where they stand.
    pub see_another: Vec<Row>,
    /// Those of sight, to which the rest are added.
    pub packed_alerts: Vec<PackedAlert>,
}

/// `second` is so many ticks.
pub(super) fn decide(
    map: &mut Map,
    index: Option<&SightIndex>,
    news: &mut News,
    asker: Asker,
    [now, second]: [Time; 2],
    Scratch { order, engaged, allies, spacing }: &mut Scratch,
) {
    let Map { entities, terrain, families, directives, walkers, fights, sightings, bounds, holds, .. } = map;
    fights.noises.clear();
    fights.last_calls.clear();
    engaged.clear();
    // A provocation leaves threat only on a pair that it has made live.
    for pair in directives.nudged.keys() {
        if !matches!(sightings.get(pair), Some(Sighting::Spotted(_))) {
            directives.threat.remove(pair);
        }
    }
    let scene = &mut Scene {
        entities,
        chase: Chase { entities, terrain, families },
        asker,
        engaged,
        bounds: *bounds,
        sightings,
        holds,
        directives,
        walkers,
        fights,
        now,
        second,
        packed_alerts: &mut news.packed_alerts,
        see_another: &news.see_another,
        orphaned: FxHashMap::default(),
        arrivals: Vec::new(),
    };
    scene.read_edits(&news.lasting);
    scene.read_sight();
    for &(row, outcome) in &news.outcomes {
        scene.read_outcome(row, outcome);
    }
    for &(row, _) in &news.heard {
        scene.fights.chasers.entry(row);
        scene.fights.awake.insert(row);
    }
    for &(row, _) in &news.provoked {
        scene.fights.wake(row);
    }

    order.clear();
    order.extend(scene.fights.awake.iter());
    scene.for_each(order, Scene::take_orders);
    for &pair in &news.provoked {
        scene.take_offence(pair);
    }
    scene.for_each(order, Scene::check_leash);
    scene.for_each(order, Scene::take_target);
    scene.call_for_help(index, order, &news.provoked, allies);
    for pair in news.provoked.drain(..) {
        scene.answer_provocation(pair);
    }
    scene.join_packs();
    for &(row, at) in &news.heard {
        scene.go_and_look(row, at);
    }
    scene.find_spots(order, spacing);
    for (turn, &row) in order.iter().enumerate() {
        scene.prefetch_for_steering(&order[turn..]);
        scene.steer(row);
    }
    // The rows of those who have left are free from the next tick on.
    if !entities.edited().is_empty() {
        directives.answers.retain(|&pair, _| entities.parted(pair).is_none());
    }
}

impl Scene<'_, '_> {
    fn tell(&mut self, row: Row, kind: AlertKind, subject: Option<Row>, reason: Option<Reason>) {
        self.packed_alerts.push(PackedAlert::new(row, kind, subject, reason));
    }

    fn for_each(&mut self, rows: &[Row], mut step: impl FnMut(&mut Self, Row)) {
        for (turn, &row) in rows.iter().enumerate() {
            self.fights.chasers.prefetch(&rows[turn..]);
            if let Some(&ahead) = rows.get(turn + LOOK_AHEAD) {
                self.entities.prefetch(ahead);
            }
            step(self, row);
        }
    }

    fn prefetch_for_steering(&self, rows: &[Row]) {
        self.fights.chasers.prefetch(rows);
        if let Some(&ahead) = rows.get(2 * LOOK_AHEAD) {
            self.entities.prefetch_point(ahead);
            self.walkers.prefetch(ahead);
        }
        if let Some(&ahead) = rows.get(LOOK_AHEAD) {
            self.walkers.prefetch_errand(ahead);
            if self.fights.pursuit_of(ahead).is_some_and(|it| it.reached) {
                self.chase.terrain.prefetch(self.entities.at(ahead));
            }
        }
    }

    fn read_edits(&mut self, lasting: &[Pair]) {
        for &(monster, subject) in lasting {
            self.fights.chasers.entry(monster).spotted.entry(subject).or_insert(Reason::Sight);
        }
        let has_fights = !self.fights.all.is_empty();
        for row in self.entities.edited().iter() {
            self.fights.wake(row);
            if has_fights && self.entities.is_newcomer(row) && self.entities.profile(row).pack.is_some() {
                self.arrivals.push(row);
            }
        }
    }

    fn read_sight(&mut self) {
        for alert in self.packed_alerts.iter() {
            let row = alert.observer();
            if !matches!(alert.kind(), AlertKind::Spotted | AlertKind::Lost)
                || !self.entities.profile(row).chase
            {
                continue;
            }
            let (Some(subject), Some(reason)) = (alert.subject(), alert.reason()) else { continue };
            let chaser = self.fights.chasers.entry(row);
            if alert.kind() == AlertKind::Spotted {
                chaser.spotted.insert(subject, reason);
            } else {
                chaser.spotted.remove(&subject);
                chaser.spared.remove(&subject);
                chaser.pending.lost_target |= chaser.pursuit().is_some_and(|it| it.target == subject);
            }
            self.fights.awake.insert(row);
        }
    }

    fn read_outcome(&mut self, row: Row, outcome: Outcome) {
        if let Outcome::Walk(kind) = outcome {
            self.tell(row, kind, None, None);
        }
        let Some(chaser) = self.fights.wake(row) else { return };
        chaser.pending.no_route = outcome == Outcome::ErrandBlocked;
        if outcome != Outcome::ErrandDone {
            return;
        }
        match &mut chaser.stance {
            Stance::Fighting(pursuit) => pursuit.searches_since = pursuit.searches_since.or(Some(self.now)),
            Stance::Curious(curiosity) => *curiosity = Curiosity::Staying(self.now),
            Stance::Returning(_) => self.come_home(row),
            Stance::Idle | Stance::Between | Stance::Obeying => {}
        }
    }
}
