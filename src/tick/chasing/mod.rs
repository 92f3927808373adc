//! Chasing, leashes and calls for help, built on the sight events as a host's own AI would be.
//!
//! Ends come before begins: fights that end, leashes, new targets, calls for help, noises, then
//! pursuit.

mod fights;
mod help;
mod noises;
mod spacing;

use rustc_hash::FxHashMap;

pub(super) use noises::listen;

use super::walking::Outcome;
use crate::event::{AlertKind, Happening, Reason};
use crate::geometry::{Point, Rect};
use crate::ids::{Pair, Row, Time};
use crate::index::SightIndex;
use crate::state::{Curiosity, Directives, Entities, Families, FightId, Fights, Map, Sighting, Walkers};
use crate::terrain::Obstacles;

/// One map, as a round of decisions acts on it.
struct Scene<'a> {
    entities: &'a Entities,
    obstacles: &'a Obstacles,
    families: &'a Families,
    bounds: Rect,
    sightings: &'a FxHashMap<Pair, Sighting>,
    directives: &'a mut Directives,
    walkers: &'a mut Walkers,
    fights: &'a mut Fights,
    now: Time,
    happenings: &'a mut Vec<Happening>,
    /// Fights begun in this tick for callers that are no longer in theirs.
    orphaned: FxHashMap<Row, FightId>,
}

/// Has what was decided in the previous tick bear on sight in this one.
pub(super) fn before_sight(map: &mut Map, now: Time) {
    let mut shunned = std::mem::take(&mut map.directives.shunned);
    shunned.retain(|&pair, &mut version| map.shun_holds(pair, version));
    let Map { entities, directives, fights, .. } = map;
    directives.shunned = shunned;
    fights.gave_up.drain(..).for_each(|row| entities.stir(row));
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
    pub heard: Vec<(Row, Point)>,
    /// Those of sight, to which the rest are added.
    pub happenings: Vec<Happening>,
}

/// `rest` is for how many ticks a chaser that has come home spots nobody.
pub(super) fn decide(
    map: &mut Map,
    index: Option<&SightIndex>,
    news: &mut News,
    [now, rest]: [Time; 2],
    order: &mut Vec<Row>,
) {
    let Map { entities, obstacles, families, directives, walkers, fights, sightings, bounds, .. } = map;
    fights.noises.clear();
    let (happenings, orphaned) = (&mut news.happenings, FxHashMap::default());
    let scene = &mut Scene {
        entities,
        obstacles,
        families,
        bounds: *bounds,
        sightings,
        directives,
        walkers,
        fights,
        now,
        happenings,
        orphaned,
    };
    scene.read_sight(&news.lasting);
    news.outcomes.iter().for_each(|&(row, outcome)| scene.read_outcome(row, outcome, rest));

    news.heard.iter().for_each(|&(row, _)| {
        scene.fights.chasers.entry(row).or_default();
        scene.fights.awake.insert(row);
    });
    order.clear();
    order.extend(scene.fights.awake.iter());
    order.iter().for_each(|&row| scene.end_pursuit(row));
    scene.renew_leashes();
    order.iter().for_each(|&row| scene.check_leash(row));
    order.iter().for_each(|&row| scene.take_target(row));
    scene.call_for_help(index, order);
    news.heard.iter().for_each(|&(row, at)| scene.go_and_look(row, at));
    scene.find_spots(order);
    order.iter().for_each(|&row| scene.pursue(row));
}

impl Scene<'_> {
    fn read_sight(&mut self, lasting: &[Pair]) {
        let Fights { chasers, awake, .. } = self.fights;
        for &(monster, subject) in lasting {
            let chaser = chasers.entry(monster).or_default();
            if !chaser.has_spotted(subject) {
                chaser.spotted.push((subject, Reason::Sight));
            }
        }
        if !chasers.is_empty() {
            self.entities
                .edited()
                .iter()
                .filter(|row| chasers.contains_key(row))
                .for_each(|row| awake.insert(row));
        }
        for happening in self.happenings.iter().filter(|it| {
            matches!(it.kind(), AlertKind::Spotted | AlertKind::Lost)
                && self.entities.profile(it.observer()).chase
        }) {
            let (Some(subject), Some(reason)) = (happening.subject(), happening.reason()) else { continue };
            let chaser = chasers.entry(happening.observer()).or_default();
            if happening.kind() == AlertKind::Spotted {
                chaser.spotted.push((subject, reason));
            } else {
                chaser.spotted.retain(|&(spotted, _)| spotted != subject);
                chaser.lost_target |= chaser.pursuit.is_some_and(|pursuit| pursuit.target == subject);
            }
            awake.insert(happening.observer());
        }
    }

    fn read_outcome(&mut self, row: Row, outcome: Outcome, rest: Time) {
        if let Outcome::Walk(kind) = outcome {
            self.happenings.push(Happening::new(row, kind, None, None));
        }
        let Some(chaser) = self.fights.chasers.get_mut(&row) else { return };
        self.fights.awake.insert(row);
        chaser.no_route = outcome == Outcome::ErrandBlocked;
        match (outcome, &mut chaser.pursuit, chaser.curiosity) {
            (Outcome::ErrandDone, Some(pursuit), _) => _ = pursuit.searches_since.get_or_insert(self.now),
            (Outcome::ErrandDone, None, Some(Curiosity::Going(_))) => {
                chaser.curiosity = Some(Curiosity::Staying(self.now))
            }
            (Outcome::ErrandDone, None, _) => {
                if std::mem::take(&mut chaser.homing) {
                    self.directives.blind.insert(row, self.now..rest.saturating_add(self.now + 1));
                }
                (chaser.home, chaser.curiosity) = (None, None);
                self.walkers.send(row, self.entities.at(row), None);
                self.happenings.push(Happening::new(row, AlertKind::Home, None, None));
            }
            _ => {}
        }
    }
}
