//! Paths, strolls, ordered walks, following, flight, and the errands of fights.
//!
//! Whatever the engine walks goes by legs, for which walls and floors are read once. A tick steps all who are on a leg
//! in one loop, and takes a [stride](stride) only for those whose leg ends or who are due.
//!
//! Invariant: a walker only follows legs that are clear under the walls as they are now.

mod flight;
mod following;
mod legs;
mod planner;
mod pursuit;
mod stride;

use std::cmp::Reverse;

use stride::{Footing, Next, Stride};

use crate::event::AlertKind;
use crate::fault::Fault;
use crate::geometry::{Rect, flat};
use crate::ids::{Row, Time};
use crate::index::Company;
use crate::state::{Facing, Leg, Map, Planner, Trip, Walkers, World};
use crate::stats::Counters;
use crate::store::{BitSet, bits, prefetch, rows_in};

/// How a trip ended, for those who are told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// `Arrived` or `Blocked`, for the host.
    Walk(AlertKind),
    ErrandDone,
    ErrandBlocked,
}

/// How many turns before its own a walker is fetched from memory.
pub(super) const LOOK_AHEAD: usize = 6;

/// What the engine keeps for one map's walking, besides its state.
#[derive(Default)]
pub(super) struct MapWalking {
    company: Option<Box<Company>>,
    /// Those to take a stride, and those of them that were due.
    turns: Vec<Row>,
    were_due: BitSet,
    ended: BitSet,
}

/// One map's walking in one tick.
struct Round<'a> {
    world: &'a World,
    map: &'a mut Map,
    now: Time,
    company: Option<&'a mut Company>,
    planner: &'a mut Planner,
    were_due: &'a BitSet,
    outcomes: &'a mut Vec<(Row, Outcome)>,
    strolls: u64,
}

impl MapWalking {
    /// Also carries the children.
    pub fn advance(
        &mut self,
        world: &World,
        map: &mut Map,
        outcomes: &mut Vec<(Row, Outcome)>,
        counters: &mut Counters,
    ) {
        let now = map.time(world.tick);
        map.end_holds(now);
        map.follow_flights(now);
        map.walkers.rouse_followers(&map.entities);
        // What questions and commands have asked of the ground is the host's to pay.
        map.terrain.take_route_steps();
        match &mut self.company {
            _ if !Company::is_needed(map) => self.company = None,
            Some(company) => {
                company.follow_edits(map);
                company.follow(map);
            }
            None => self.company = Some(Box::new(Company::new(map))),
        }
        if self.company.is_none() && !map.walkers.are_busy() {
            map.walkers.blocked.clear();
            return map.carry_children();
        }
        let mut planner = map.walkers.planner.take().unwrap_or_default();
        planner.begin_tick(map.def.route_budget, &map.terrain, &mut map.walkers);
        if let Some(company) = &mut self.company {
            if world.config.planted.is(Fault::SoundSleep) {
                company.woken.clear();
            }
            wake(company, map);
        }
        ring_alarms(map, now);
        if !world.config.planted.is(Fault::IgnoreDoors) {
            mind_walls(map);
        }
        map.walkers.blocked.clear();
        self.were_due.clear();
        std::mem::swap(&mut self.were_due, &mut map.walkers.due);
        self.step(map, now);

        let Self { company, turns, were_due, .. } = self;
        let mut round = Round {
            world,
            map,
            now,
            company: company.as_deref_mut(),
            planner: &mut planner,
            were_due,
            outcomes,
            strolls: 0,
        };
        round.take_turns(turns, now - 1);
        round.take_followers_turns(turns);
        // Pursuers go last, so that they can catch a target that runs.
        turns.clear();
        turns.extend(round.map.walkers.pursuing.iter());
        round.take_turns(turns, now - 1);
        round.map.carry_children();
        round.wake_for_walkers(turns);
        // A leader may have moved after its follower's turn.
        round.map.walkers.rouse_followers(&round.map.entities);

        counters.strolls = round.strolls;
        counters.route_backlog = planner.end_tick(map.def.route_budget, &map.terrain, &mut map.walkers);
        counters.route_steps = planner.spent;
        // The room that searches took goes when nobody has a use for it.
        if !planner.is_idle() || map.walkers.are_busy() {
            map.walkers.planner = Some(planner);
        }
    }

    /// Moves those who stay on their legs throughout this tick, and lists the turns of the others but followers and
    /// pursuers.
    fn step(&mut self, Map { walkers, entities, .. }: &mut Map, now: Time) {
        let time = now as f64;
        let go_last = |index| walkers.pursuing.word(index) | walkers.following.word(index);
        self.ended.clear();
        self.ended.extend(&self.were_due);
        for (index, moving) in walkers.moving.words() {
            let legs = walkers.legs.page(index).expect("each that moves has a leg");
            if let Some(later) = walkers.legs.page(index + 2) {
                for bit in bits(walkers.moving.word(index + 2)) {
                    prefetch(&later[bit as usize % 64].arrives);
                }
            }
            let mut others =
                moving & (self.were_due.word(index) | walkers.grazing.word(index) | go_last(index));
            for bit in bits(moving) {
                others |= u64::from(legs[bit as usize % 64].arrives <= time) << bit;
            }
            entities.place_word(index, moving & !others, |bit| legs[bit].on_the_way(time));
            self.ended.insert_word(index, others);
        }
        self.ended.retain_words(|index| !go_last(index));
        self.turns.clear();
        self.turns.extend(self.ended.iter());
    }
}

fn wake(company: &mut Company, map: &mut Map) {
    for row in company.woken.drain(..) {
        if map.walkers.resting.contains(row) {
            map.walkers.rouse(row);
        }
    }
}

/// Makes those due whose pause is over.
fn ring_alarms(Map { walkers, entities, .. }: &mut Map, now: Time) {
    let is_set =
        |walkers: &Walkers, until, row| walkers.get(row).is_some_and(|it| it.trip == Trip::Pausing(until));
    while let Some(&Reverse((until, row))) = walkers.alarms.peek()
        && until <= now
    {
        walkers.alarms.pop();
        if is_set(walkers, until, row) {
            walkers.due.insert(row);
        }
    }
    if walkers.alarms.len() > 2 * entities.rows() as usize {
        let mut alarms = std::mem::take(&mut walkers.alarms).into_sorted_vec();
        alarms.dedup();
        alarms.retain(|&Reverse((until, row))| is_set(walkers, until, row));
        walkers.alarms = alarms.into();
    }
}

/// Has those whose leg is barred, where walls have changed, plan it anew.
fn mind_walls(Map { walkers, entities, terrain, .. }: &mut Map) {
    if walkers.blocked.is_empty() {
        return;
    }
    let largest = entities.largest_size();
    let mut touched = Vec::new();
    for area in &walkers.blocked {
        let area = area.widened(largest);
        for (index, moving) in walkers.moving.words() {
            let legs = walkers.legs.page(index).expect("each that moves has a leg");
            for bit in bits(moving) {
                let Leg { from, to, .. } = legs[bit as usize % 64];
                if Rect::spanning(flat(from), flat(to)).meets(&area) {
                    touched.push(index * 64 + bit);
                }
            }
        }
    }
    for row in touched {
        let passage = terrain.passage(entities.profile(row).size, entities.z(row));
        let [from, to] = [entities.at(row), flat(walkers.legs.value(row).to)];
        if !passage.bars(from, to) {
            walkers.grazing.insert(row);
        } else if walkers.get(row).is_some_and(|walker| walker.trip == Trip::Going)
            && let Some(walker) = walkers.rouse(row)
        {
            walker.leave_leg();
        }
    }
}

impl Round<'_> {
    /// Each sets off at this time, unless it is on a leg.
    fn take_turns(&mut self, rows: &[Row], time: Time) {
        for (turn, &row) in rows.iter().enumerate() {
            if let Some(&ahead) = rows.get(turn + 2 * LOOK_AHEAD) {
                self.map.walkers.prefetch(ahead);
                self.map.entities.prefetch_stance(ahead);
            }
            if let Some(&ahead) = rows.get(turn + LOOK_AHEAD) {
                self.map.walkers.prefetch_errand(ahead);
                self.map.terrain.prefetch(self.map.entities.at(ahead));
            }
            self.take_turn(row, time);
        }
    }

    /// Of those that walk, were due, or whose leader has just moved.
    fn take_followers_turns(&mut self, turns: &mut Vec<Row>) {
        let Map { walkers, entities, .. } = &mut *self.map;
        if walkers.following.is_empty() {
            return;
        }
        walkers.rouse_followers(entities);
        turns.clear();
        for (index, word) in walkers.following.words() {
            let stirs = walkers.moving.word(index) | walkers.due.word(index) | self.were_due.word(index);
            turns.extend(rows_in(index, word & stirs));
        }
        for &row in &*turns {
            walkers.due.remove(row);
        }
        self.take_turns(turns, self.now - 1);
    }

    /// Wakes those to whom a looker has walked or been carried in this tick. They set off when it is over.
    fn wake_for_walkers(&mut self, turns: &mut Vec<Row>) {
        let Some(company) = &mut self.company else { return };
        company.follow(self.map);
        turns.clear();
        turns.extend(company.woken.iter().filter(|&&row| self.map.walkers.resting.contains(row)));
        turns.sort_unstable();
        wake(company, self.map);
        for &row in &*turns {
            self.map.walkers.due.remove(row);
        }
        self.take_turns(turns, self.now);
    }

    fn take_turn(&mut self, row: Row, time: Time) {
        let map = &mut *self.map;
        let Some(mut walker) = map.walkers.all.take(row) else {
            // The host has stopped it, or taken it away.
            if self.world.config.planted.is(Fault::SilentStops) {
                map.walkers.moving.remove(row);
            } else if map.walkers.moving.contains(row) {
                self.list_stop(row, time as f64);
            }
            return;
        };
        let mut begun = std::mem::take(&mut map.walkers.begun);
        let first_leg = begun.len();
        let stride = Stride::new(
            (self.world, map, self.company.as_deref()),
            row,
            &mut walker,
            time,
            self.planner,
            &mut begun,
        );
        let Footing { place, heading, leg, grazes, stops_at, outcome, next, strolls } =
            stride.take(self.were_due.contains(row));
        let Map { walkers, entities, .. } = map;
        let has_new_leg = begun.len() > first_leg;
        walkers.begun = begun;
        let trip = walker.trip;
        *walkers.all.entry(row) = Some(walker);

        entities.place(row, flat(place));
        entities.raise(row, place[2]);
        if let Some(heading) = heading {
            entities.face(row, Facing(heading));
        }
        if let Some(leg) = leg {
            if has_new_leg {
                entities.make_room_for_height(leg.to[2]);
                *walkers.legs.entry(row) = leg;
                walkers.moving.insert(row);
                walkers.relaid.insert(row);
            }
            walkers.grazing.set(row, grazes);
        }
        if let Some(outcome) = outcome {
            self.outcomes.push((row, outcome));
        }
        self.strolls += u64::from(strolls);
        match (next, trip) {
            (Next::Tick, _) => walkers.due.insert(row),
            (Next::Walls, _) => walkers.stuck.insert(row),
            (Next::Event, Trip::Pausing(until)) if until != Time::MAX => {
                walkers.alarms.push(Reverse((until, row)))
            }
            (Next::Event, Trip::Resting) => {
                walkers.resting.insert(row);
                self.company.as_mut().expect("only those who lack company rest").lay_to_rest(map, row);
            }
            (Next::Event, _) => {}
        }
        if let Some(time) = stops_at {
            self.list_stop(row, time);
        }
    }

    fn list_stop(&mut self, row: Row, time: f64) {
        let Map { walkers, entities, .. } = &mut *self.map;
        // Frames compare a stop with the leg that clients were told of, which this would not be.
        if !walkers.moving.contains(row) {
            walkers.legs.take(row);
        }
        walkers.moving.remove(row);
        walkers.relaid.insert(row);
        if entities.is_here(row) {
            walkers.begun.push((row, Leg::stop(entities.point(row), time)));
        }
    }
}
