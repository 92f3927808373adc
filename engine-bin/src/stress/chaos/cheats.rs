//! A client that lies about its place, to get through walls, off the floor and past its speed.

use std::collections::HashSet;

use ninegrid::{AlertKind, Pose, Tick};

use super::commands::accepted;
use super::ground::{Land, distance};
use super::model::{Advances, Member, Model, Place};
use super::{Chaos, Finding};

const MOST_TICKS_SAVED: f64 = 20.0;
/// A longer way is not searched for.
const MOST_TILES: f64 = 48.0;

impl Member {
    /// After any command. One that has travelled starts afresh.
    pub fn settle_advances(&mut self) {
        if self.advances.made_as != Some((self.id, self.map)) {
            self.advances.made_as = None;
            self.advances.used = 0.0;
        }
    }

    /// A hold that is ended leaves it the coming tick.
    pub fn free_to_advance(&mut self) {
        self.advances.used = self.advances.used.min(MOST_TICKS_SAVED - 1.0);
    }

    pub fn save_time(&mut self) {
        self.advances.used = (self.advances.used - 1.0).max(0.0);
        self.advances.is_cut_short = false;
    }
}

impl Chaos {
    pub(super) fn cheat(&mut self, who: usize) -> Result<(), Finding> {
        let member = self.model.entities[who];
        let scale = self.model.place(member.map).scale;
        let [dx, dy] = {
            let length = self.dice.pick(&[0.05, 0.4, 0.4, 3.0, 500.0]) * scale;
            self.dice.heading(length)
        };
        for _ in 0..self.dice.pick(&[1, 2, 8, 30]) {
            let [x, y, z] = accepted(self.engine.entity_info(member.id))?.point;
            let asked = match self.dice.below(16) {
                0 => Pose::new([f32::NAN, y]),
                1 => Pose::new([f32::INFINITY, y + dy]).facing(f32::NAN),
                2 => Pose::new([x + dx, y + dy, z + 4.0]),
                3 => Pose::new([x + dx, y]).facing(45.0),
                _ => Pose::new([x + dx, y + dy]),
            };
            if self.dice.chance(0.5) {
                accepted(self.engine.advance(member.id, asked))?;
            } else {
                accepted(self.engine.advance_many(&[(member.id, asked)]))?;
            }
            self.check_advance(who, [x, y, z], asked)?;
        }
        Ok(())
    }

    fn check_advance(&mut self, who: usize, from: [f32; 3], asked: Pose) -> Result<(), Finding> {
        let member = self.model.entities[who];
        let info = accepted(self.engine.entity_info(member.id))?;
        let place = self.model.place(member.map);
        let (start, end) = ([from[0], from[1]], info.position);
        let story =
            || format!("{:?} asked for {asked:?}, and went from {from:?} to {:?}", member.id, info.point);

        let pace = f64::from(member.speed) / 20.0;
        let allowed =
            if member.held_for > 0.0 { 0.0 } else { (MOST_TICKS_SAVED - member.advances.used) * pace };
        let rounding = 8.0 * f64::from(f32::EPSILON) * (distance(start, [0.0; 2]) + distance(end, [0.0; 2]));
        let way = (0.998 * distance(start, end) - rounding).max(0.0);
        require!(way <= allowed, "speed: {}, with {allowed} allowed", story());
        require!(crate::dice::clamp_to(place.bounds, end) == end, "walls: {}, off the map", story());
        if start != end {
            require!(
                place.is_barred(start) || has_open_way(place, start, end, allowed),
                "walls: {}, through a wall",
                story()
            );
            if place.land.carries(from) {
                place.land.check_step(from, info.point, allowed as f32)?;
            }
        }
        require!(info.z == from[2] || place.land != Land::Flat, "walls: {}, upward", story());

        let [dx, dy] = [end[0] - asked.at[0], end[1] - asked.at[1]];
        let has_arrived = dx * dx + dy * dy <= place.precision * place.precision;
        let advances = &mut self.model.entities[who].advances;
        advances.made_as = Some((member.id, member.map));
        advances.is_cut_short |= !has_arrived;
        if way > 0.0 {
            advances.used += way / pace;
        }
        Ok(())
    }
}

/// Whether open tiles that share sides lead from the one place to the other, within `longest` of the first.
fn has_open_way(place: &Place, from: [f32; 2], to: [f32; 2], longest: f64) -> bool {
    let reach = longest / f64::from(place.scale) + 2.0;
    if place.is_open() || reach > MOST_TILES {
        return !place.is_barred(to);
    }
    let origin = place.tiles_touching(from)[0];
    let goals = place.tiles_touching(to);
    let mut open = Vec::from(place.tiles_touching(from));
    let mut seen = HashSet::new();
    while let Some(tile @ [x, y]) = open.pop() {
        let is_near = f64::from((x - origin[0]).abs().max((y - origin[1]).abs())) <= reach;
        if !is_near || x < 0 || y < 0 || place.bars_walking(tile) || !seen.insert(tile) {
            continue;
        }
        if goals.contains(&tile) {
            return true;
        }
        open.extend([[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]]);
    }
    false
}

/// The host hears of every advance that was cut short, and of no other.
pub fn check_alerts(tick: &Tick, model: &Model) -> Result<(), Finding> {
    for member in &model.entities {
        let is_its =
            |it: &&ninegrid::Alert| it.kind() == AlertKind::CutShort && it.observer().id() == member.id;
        let told = tick.alerts().filter(is_its).count();
        let Advances { made_as, is_cut_short, .. } = member.advances;
        require!(
            told == usize::from(is_cut_short) || told == 0 && made_as.is_none(),
            "advance: {:?} had cut_short {told} times",
            member.id
        );
    }
    Ok(())
}
