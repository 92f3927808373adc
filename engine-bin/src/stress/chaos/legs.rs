//! A client that is told only the legs has every walker's place right, and none knows a wanderer that rests.

use std::collections::BTreeMap;

use ninegrid::{Engine, EntityId, EntityKind, Leg, MapId, Tick};

use super::Finding;
use super::client::Clients;
use super::commands::accepted;
use super::model::Model;

/// Each walker's latest leg, and the map that it is on.
#[derive(Default)]
pub struct Legs(BTreeMap<EntityId, (MapId, Leg)>);

/// Worked out here, and not by the library's `Leg::at`.
fn place_on(leg: &Leg, time: f64) -> [f64; 3] {
    let share = if time >= leg.arrives { 1.0 } else { (time - leg.starts) / (leg.arrives - leg.starts) };
    [0, 1, 2].map(|axis| f64::from(leg.from[axis]) * (1.0 - share) + f64::from(leg.to[axis]) * share)
}

fn is_at(place: [f32; 3], leg: &Leg, time: f64) -> bool {
    let expected = place_on(leg, time);
    (0..3).all(|axis| {
        let rounding = 4.0 * f32::EPSILON * leg.from[axis].abs().max(leg.to[axis].abs()) + 1e-6;
        (f64::from(place[axis]) - expected[axis]).abs() <= rounding.into()
    })
}

impl Legs {
    pub fn rename(&mut self, entity: impl Fn(EntityId) -> EntityId, map: impl Fn(MapId) -> MapId) {
        self.0 = self.0.iter().map(|(&walker, &(on, leg))| (entity(walker), (map(on), leg))).collect();
    }

    pub fn follow(&mut self, tick: &Tick, model: &Model) -> Result<(), Finding> {
        let now = tick.number() as f64;
        let snapshot = tick.snapshot();
        // A client creates anew one who has changed map.
        self.0.retain(|&id, (map, leg)| !leg.is_stop() && snapshot.get(id).is_some_and(|it| it.map == *map));
        for leg in tick.legs() {
            let walker = snapshot.get(leg.walker.id()).ok_or_else(|| format!("legs: {leg:?} is nobody's"))?;
            require!(
                (now - 1.0..=now).contains(&leg.starts) && leg.arrives >= leg.starts,
                "legs: {leg:?} has the wrong times"
            );
            self.0.insert(walker.id, (walker.map, leg));
        }

        for member in &model.entities {
            let place = snapshot.get(member.id).ok_or("legs: an entity is missing")?.point;
            let leg = self.0.get(&member.id).map(|(_, leg)| leg);
            let is_right = match leg {
                _ if member.mount.is_some() => leg.is_none_or(Leg::is_stop),
                Some(leg) => is_at(place, leg, now),
                None => place == [member.at[0], member.at[1], member.z],
            };
            require!(is_right, "legs: {:?} is at {place:?}, and was last on {leg:?}", member.id);

            let under_way = leg.filter(|leg| !leg.is_stop()).map(|leg| (leg.from, leg.to));
            let for_newcomers = snapshot.leg_of(member.id);
            require!(
                for_newcomers.map(|leg| (leg.from, leg.to)) == under_way,
                "legs: a new client is told {for_newcomers:?}, and the others {leg:?}"
            );
        }
        Ok(())
    }
}

pub fn check_rest(tick: &Tick, engine: &Engine, model: &Model, clients: &Clients) -> Result<(), Finding> {
    let mut resting = 0;
    for member in &model.entities {
        let info = accepted(engine.entity_info(member.id))?;
        if !info.is_resting {
            continue;
        }
        resting += 1;
        require!(tick.snapshot().leg_of(member.id).is_none(), "rest: {info:?} rests, and walks");
        match model.place(member.map).wake_radius {
            Some(radius) => require!(radius.is_finite(), "rest: {info:?} rests on a map where nobody does"),
            None => {
                let viewer = clients.known.keys().find(|pair| pair.1 == member.id);
                require!(viewer.is_none(), "rest: {info:?} rests in the view of {viewer:?}");
                for other in model.entities.iter().filter(|it| !it.is_spectator()) {
                    let Some(other) = tick.snapshot().get(other.id) else { continue };
                    let apart = super::ground::distance(other.position, info.position);
                    let is_player_here = other.kind == EntityKind::Player && other.map == info.map;
                    require!(
                        !is_player_here
                            || member.has_levels
                            || info.radius.is_none_or(|radius| apart > radius.into()),
                        "rest: {info:?} rests with {other:?} in its radius"
                    );
                }
            }
        }
    }
    require!(tick.counters().resting == resting, "rest: {resting} rest, against {:?}", tick.counters());
    Ok(())
}
