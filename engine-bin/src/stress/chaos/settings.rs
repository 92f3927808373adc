//! Random maps, places and entity settings.

use ninegrid::{EntityDef, EntityKind, MapDef, ViewMode};

use super::Chaos;
use super::ground::Land;
use super::model::Rings;
use crate::dice::clamp_to;

pub const LIMIT: f32 = 1_048_576.0;
/// Flat, hills, and two towers.
pub const HEIGHTS: &[&[f32]] = &[
    &[0.0],
    &[0.0, 3.0, -4.0, 6.0, 8.0],
    &[0.0, 5.0, 100.0, 104.0, 640.0, -320.0],
    &[0.0, 1.0, LIMIT, -LIMIT],
];
const POLYGONS: &[&[[f32; 2]]] = &[
    &[],
    &[[0.0, -20.0], [0.1, -20.0], [0.1, 20.0], [0.0, 20.0]],
    &[[0.0, 0.0], [10.0, 0.0], [10.0, 4.0], [4.0, 4.0], [4.0, 10.0], [0.0, 10.0]],
    &[[-10.0, -10.0], [10.0, 10.0], [10.0, -10.0], [-10.0, 10.0], [-10.0, 10.0]],
];

impl Chaos {
    fn sometimes(&mut self) -> bool {
        self.dice.chance(self.exoticism)
    }

    /// A map and its scale: around zero, off any lattice, or against the coordinate limit.
    pub(super) fn random_map(&mut self, land: Land) -> (MapDef, f32, Rings) {
        let (crowd, dice) = ((self.spec.players + self.spec.monsters) as f32, &mut self.dice);
        let scale = if land == Land::Flat { dice.pick(&[1.0, 1.0, 1.0, 0.5, 1.3, 16.0]) } else { 1.0 };
        let side = (dice.pick(&[4.0, 8.0, 20.0]) * crowd.sqrt()).max(20.0).round() * scale;
        let origin = dice.pick(&[0.0, -side / 2.0, -side / 3.0 + 0.013, (LIMIT - side).floor(), -LIMIT]);
        let view =
            dice.pick(&[ViewMode::Zones, ViewMode::Zones, ViewMode::Radius, ViewMode::Radius, ViewMode::Off]);
        let rings = dice.pick::<Rings>(&[
            &[],
            &[],
            &[(3.0, 4)],
            &[(5.0, 1), (10.0, 2), (20.0, 8)],
            &[(0.0, 64), (12.0, 2), (13.0, 16)],
        ]);
        let mut def = land
            .map(self.model.maps.len() % 2 == 1)
            .unwrap_or(MapDef::new([side, side * 0.75]).origin([origin; 2]))
            .view(view)
            .zone_size(dice.pick(&[5.0, 7.3, 20.0]) * scale)
            .view_radius(dice.pick(&[0.0, 10.0, 17.7, 30.0]) * scale)
            .update_rings(rings.iter().copied())
            .route_budget(dice.pick(&[64, 16_384, 16_384]))
            .tile_size(scale);
        if dice.chance(0.6) {
            def = def.view_margin(dice.pick(&[0.0, 0.0, 1.0, 2.4]) * scale);
        }
        if dice.chance(0.5) {
            def = def.longest_step(dice.pick(&[0.0, 1.0, 60.0]) * scale);
        }
        if dice.chance(0.4) {
            def = def.view_vertical(dice.pick(&[0.0, 3.0, 5.0]));
        }
        if dice.chance(0.3) {
            def = def.view_walls(true).view_linger(dice.pick(&[0.0, 0.1, 0.5]));
        }
        if dice.chance(0.25) {
            def = def.sight_limit(dice.pick(&[0, 1, 3]));
        }
        if dice.chance(0.6) {
            def = def.view_limit(dice.pick(&[0, 1, 4, 12]));
        }
        (self.spec.piece_size.into_iter().fold(def, MapDef::piece_size), scale, rings)
    }

    /// Often exactly on a tile corner, an edge of the map, or the rim of someone's radius.
    pub(super) fn random_place(&mut self, map: usize) -> [f32; 2] {
        let (place, dice) = (&self.model.maps[map], &mut self.dice);
        let anywhere = dice.point_in(place.bounds);
        let other = self
            .model
            .entities
            .get(dice.below(self.model.entities.len()))
            .filter(|other| other.map == place.id);
        let point = match (dice.below(8), other) {
            (0 | 1, _) => [0, 1].map(|axis| {
                place.bounds[axis]
                    + ((anywhere[axis] - place.bounds[axis]) / place.scale * 2.0).round() * place.scale / 2.0
            }),
            (2, _) => [dice.pick(&[place.bounds[0], place.bounds[2], 1e-7]), anywhere[1]],
            (3 | 4, Some(other)) => {
                let offset =
                    dice.pick(&[[6.0, 8.0], [-10.0, 0.0], [0.0, 30.0], [5.0, 5.0], [0.0, 0.0], [-3.0, 4.0]]);
                let [x, y] = [0, 1].map(|axis| other.at[axis] + offset[axis] * place.scale);
                [dice.pick(&[x, x, x.next_up(), x.next_down()]), y]
            }
            _ => anywhere,
        };
        clamp_to(place.bounds, point)
    }

    fn numbers(&mut self) -> Vec<u8> {
        self.dice.pick::<&[u8]>(&[&[0], &[0], &[1], &[0, 1], &[63], &[0, 63], &[]]).to_vec()
    }

    fn factions(&mut self) -> Vec<u16> {
        self.dice.pick::<&[u16]>(&[&[0], &[0], &[1], &[0, 1], &[65_535], &[0, 65_535], &[]]).to_vec()
    }

    /// Some settings, and the speed if they name one.
    pub(super) fn random_def(&mut self, kind: EntityKind, map: usize) -> (EntityDef, Option<f32>) {
        let (mut def, scale) = (EntityDef::new(), self.model.maps[map].scale);
        macro_rules! sometimes {
            ($($setting:ident: $value:expr,)*) => {$(if self.sometimes() { def = def.$setting($value); })*};
        }
        sometimes! {
            layers: self.numbers(),
            hidden: self.dice.chance(0.4),
            stealth: self.dice.pick(&[0.0, 0.3, 0.5, 1.0]),
            faction: self.dice.pick(&[0, 1, 65_535]),
            level: self.dice.pick(&[0, 3, 10, 65_535]),
            requires: self.numbers(),
            visible_within: self.dice.pick(&[0.0, 0.0, 5.0, 10.0, 50.0]) * scale,
            pause: self.dice.pick(&[0.0, 0.05, 1.0]),
            priority: self.dice.pick(&[0, 1, 255]),
            visible_from: self.dice.pick(&[0.0, 0.0, 0.0, 5.0, 30.0, 70.0]) * scale,
        }
        if self.dice.chance(0.5) && self.model.maps[map].heights.len() > 1 {
            def = def.z(self.dice.pick(self.model.maps[map].heights));
        }
        sometimes! {
            sees: self.numbers(),
            size: self.dice.pick(&[0.0, 0.5, 3.0]) * scale,
            team: self.dice.pick(&[0, 1, 1, 2, u32::MAX]),
            view_radius: self.dice.pick(&[0.0, 5.0, 30.0, 200.0]) * scale,
            true_sight: self.dice.chance(0.5),
            facing: self.dice.pick(&[0.0, 45.0, 90.0, -180.0, 123.4]),
        }
        if kind != EntityKind::Player {
            sometimes! {
                ignores: self.factions(),
                hunts: self.factions(),
                vertical: self.dice.pick(&[0.0, 3.0, 6.0, 200.0]),
                column: self.dice.chance(0.5),
            }
        }
        if kind == EntityKind::Object {
            if self.dice.chance(0.5) {
                def = def.trigger_radius(self.dice.pick(&[0.0, 0.3, 5.0, 10.0, 40.0]) * scale);
            }
            sometimes! {
                trigger_polygon: self.dice.pick(POLYGONS).iter().map(|corner| corner.map(|along| along * scale)),
                trigger_margin: self.dice.pick(&[0.0, 1.0, 5.0]) * scale,
            }
        }
        if kind == EntityKind::Player {
            sometimes! {
                view_limit: self.dice.pick(&[0, 1, 3, 9]),
                create_limit: self.dice.pick(&[0, 1, 2]),
                update_limit: self.dice.pick(&[0, 1, 2]),
            }
        }
        if kind == EntityKind::Monster {
            def = def.radius(self.dice.pick(&[10.0, 10.0, 10.0, 5.0, 7.77, 0.0, 30.0, 90.0]) * scale);
            if self.sometimes() || self.sometimes() {
                def = def
                    .chase(self.dice.chance(0.9))
                    .leash(self.dice.pick(&[0.0, 6.0, 15.0, 40.0, f32::INFINITY]) * scale);
            }
            sometimes! {
                lose_radius: self.dice.pick(&[0.0, 12.0, 45.0]) * scale,
                near_radius: self.dice.pick(&[0.0, 2.0, 50.0]) * scale,
                fov: self.dice.pick(&[0.0, 60.0, 90.0, 180.0, 270.0, 360.0]),
                memory: self.dice.pick(&[0.0, 0.025, 0.2, 1.5, f64::INFINITY]),
                grace: self.dice.pick(&[0.0, 0.1, 2.0]),
                radius_per_level: self.dice.pick(&[0.0, 0.5, 2.0]) * scale,
                min_radius: self.dice.pick(&[0.0, 5.0, 50.0]) * scale,
                max_radius: self.dice.pick(&[0.0, 10.0, 30.0]) * scale,
                notice_time: self.dice.pick(&[0.0, 0.05, 0.3, f64::INFINITY]),
                sight_limit: self.dice.pick(&[0, 1, 2, 5]),
                ask_host: self.dice.chance(0.8),
                ask_every: self.dice.pick(&[0.0, 0.1, 1.0]),
                reach: self.dice.pick(&[0.0, 1.0, 5.0]) * scale,
                help_radius: self.dice.pick(&[0.0, 10.0, 25.0]) * scale,
                help_every: self.dice.pick(&[0.0, 0.05, 1.0]),
                chase_speed: self.dice.pick(&[0.0, 8.0, 40.0]) * scale,
                spacing: self.dice.pick(&[0.0, 0.8, 3.0]) * scale,
                patience: self.dice.pick(&[0.0, 0.1, 0.5]),
                leash_renews: self.dice.chance(0.5),
                search: self.dice.pick(&[0.0, 0.1, 0.5]),
                hears: self.dice.chance(0.9),
                leash_time: self.dice.pick(&[0.0, 0.3, f64::INFINITY]),
                threat_switch: self.dice.pick(&[1.0, 2.0]),
                host_moves: self.dice.chance(0.4),
                pack: self.dice.pick(&[1, 2]),
                min_reach: self.dice.pick(&[0.0, 0.5, 3.0]) * scale,
                watches_in_fight: self.dice.chance(0.7),
            }
        }
        match self.dice.below(8) {
            0 => def = def.wander(self.dice.pick(&[0.0, 3.0, 20.0]) * scale),
            1 => {
                def = def
                    .path((0..self.dice.below(5)).map(|_| self.random_place(map)).collect::<Vec<_>>())
                    .looped(self.dice.chance(0.7))
            }
            _ => {}
        }
        let speed =
            self.dice.chance(0.7).then(|| self.dice.pick(&[0.0, 5.0, 12.0, 12.0, 40.0, 900.0]) * scale);
        (speed.into_iter().fold(def, EntityDef::speed), speed)
    }
}
