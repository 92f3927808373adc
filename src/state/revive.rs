//! Checking a map that comes from a save, and working out what saves leave out.
//!
//! The checksum catches accidents. This catches whatever could make the engine panic or hang.

use super::{Curiosity, Errand, Map, Sighting, Trip, Walker};
use crate::error::{Error, Result, ensure};
use crate::event::EntityKind;
use crate::geometry::Point;
use crate::ids::{Pair, Row, is_time};
use crate::limits;
use crate::settings::ViewMode;
use crate::terrain::Walls;

impl Map {
    pub(super) fn revive(&mut self, tick_rate: f64) -> Result<()> {
        let damaged = |error| Error::bad_save(format_args!("is damaged: {error}"));
        self.def.check().map_err(damaged)?;
        self.bounds = self.def.bounds();
        let open = Walls::new(self.def.origin, self.def.size, self.def.tile_size).map_err(damaged)?;
        ensure(self.obstacles.revive(&open), "the walls")?;
        self.entities.revive(tick_rate)?;
        ensure(self.has_sound_places() && is_time(self.clock), "the places")?;

        let (entities, has_view) = (&self.entities, self.def.view != ViewMode::Off);
        let is_player = |row| entities.is_taken(row) && entities.body(row).kind == EntityKind::Player;
        ensure(
            self.known.revive(|row| has_view && is_player(row), |row| entities.is_taken(row)),
            "the views",
        )?;
        (0..entities.rows()).filter(|&row| is_player(row)).for_each(|row| self.known.make_room(row));
        ensure(self.directives.reforced.iter().all(|&(viewer, _)| is_player(viewer)), "the forced pairs")?;
        ensure(self.families.revive(entities), "the attachments")?;
        ensure(self.has_sound_pairs(), "the pairs")?;
        ensure(self.has_sound_walkers(), "the walkers")?;
        ensure(self.has_sound_fights(), "the fights")?;
        for row in 0..self.entities.rows() {
            if self.entities.is_here(row) {
                self.review_driven(row);
            }
        }
        Ok(())
    }

    fn has_sound_places(&self) -> bool {
        let (places, zones, across) = (&self.entities.places, &self.zones, self.zones_across());
        let is_zone = |zone: &Point| (0..2).all(|axis| (0.0..across[axis] as f32).contains(&zone[axis]));
        places.at().iter().chain(places.was()).all(|&at| self.bounds.contains(at))
            && zones.at().len() == if self.def.view == ViewMode::Zones { places.at().len() } else { 0 }
            && zones.at().iter().chain(zones.was()).all(is_zone)
    }

    fn is_row(&self, row: Row) -> bool {
        row < self.entities.rows()
    }

    fn is_here(&self, row: Row) -> bool {
        self.is_row(row) && self.entities.is_here(row)
    }

    fn has_sound_pairs(&self) -> bool {
        let (entities, directives) = (&self.entities, &self.directives);
        let is_pair = |&(observer, subject): &Pair| self.is_row(observer) && self.is_row(subject);
        let is_live = |&(observer, subject): &Pair| entities.is_taken(observer) && entities.is_taken(subject);
        self.sightings.iter().all(|(pair, record)| {
            is_live(pair)
                && match (entities.body(pair.0).kind, *record) {
                    (EntityKind::Monster, Sighting::Spotted(since)) => since.is_none_or(is_time),
                    (EntityKind::Monster, Sighting::Suspected(_))
                    | (EntityKind::Object, Sighting::Inside) => true,
                    _ => false,
                }
        }) && directives.answers.iter().all(|(pair, answer)| is_live(pair) && is_time(answer.given))
            && directives.reforced.iter().all(is_live)
            && directives.nudged.keys().chain(directives.shunned.keys()).all(is_pair)
            && directives.blind.iter().all(|(&row, ticks)| self.is_row(row) && is_time(ticks.start))
    }

    fn has_sound_walkers(&self) -> bool {
        let walkers = &self.walkers;
        let is_near = |at: [f64; 2]| self.bounds.widened(1.0).contains(at.map(|along| along as f32));
        let is_sound = |walker: &Walker| {
            let errand = match walker.errand {
                Some(Errand::Pursue { target, spot, .. }) => {
                    self.is_row(target) && spot.into_iter().flatten().all(f32::is_finite)
                }
                Some(Errand::Look { at, .. }) => self.bounds.contains(at),
                Some(Errand::Return(home, facing)) => self.bounds.contains(home) && facing.is_unit(),
                Some(Errand::Wait) | None => true,
            };
            let trip = match walker.trip {
                Trip::Going(leg) => {
                    is_near(leg.from)
                        && self.bounds.contains(leg.to)
                        && (0.0..=leg.length).contains(&leg.done)
                        && leg.heading.iter().all(|along| along.abs() < 1.001)
                }
                Trip::Routed(_) => !walker.route.is_empty(),
                _ => true,
            };
            errand
                && trip
                && is_near(walker.at)
                && walker.duty.is_sound(self.bounds)
                && walker.route.iter().all(|&at| self.bounds.contains(at))
        };
        walkers.all.iter().all(|(row, walker)| {
            walker
                .as_deref()
                .is_none_or(|it| self.is_here(row) && !self.families.is_child(row) && is_sound(it))
        }) && walkers.active.iter().chain(walkers.stuck.iter()).all(|row| walkers.get(row).is_some())
            && walkers.streams.1 < 1 << 60
            && walkers
                .planner
                .as_deref()
                .is_none_or(|planner| planner.is_sound(self.bounds, self.obstacles.walking()))
    }

    fn has_sound_fights(&self) -> bool {
        let (fights, is_taken) = (&self.fights, |row| self.entities.is_taken(row));
        let fight_of = |row| Some(fights.chasers.get(row)?.pursuit?.fight);
        fights.chasers.iter().all(|(&row, chaser)| {
            let is_member = |fight| fights.all.get(fight).is_some_and(|it| it.members.contains(&row));
            is_taken(row)
                && chaser.spotted.iter().all(|&(subject, _)| self.sightings.contains_key(&(row, subject)))
                && chaser.pursuit.is_none_or(|it| {
                    is_taken(it.target)
                        && is_member(it.fight)
                        && self.bounds.contains(it.last_seen)
                        && it.spot.into_iter().flatten().all(f32::is_finite)
                        && [it.searches_since, it.waits_since, it.called].into_iter().flatten().all(is_time)
                })
                && chaser.home.is_none_or(|(home, facing)| self.bounds.contains(home) && facing.is_unit())
                && match chaser.curiosity {
                    Some(Curiosity::Going(at)) => self.bounds.contains(at),
                    Some(Curiosity::Staying(since)) => is_time(since),
                    _ => true,
                }
        }) && fights.all.iter().all(|(id, fight)| {
            is_taken(fight.target) && fight.members.iter().all(|row| fight_of(row) == Some(id))
        }) && fights
            .calls
            .iter()
            .all(|(&helper, call)| [helper, call.target, call.caller].into_iter().all(|row| self.is_row(row)))
            && fights.noises.iter().all(|noise| {
                self.bounds.contains([noise.at[0], noise.at[1]])
                    && noise.by.is_none_or(is_taken)
                    && limits::length("radius", noise.radius).is_ok()
            })
            && fights.awake.iter().chain(fights.gave_up.iter().copied()).all(|row| self.is_row(row))
    }
}
