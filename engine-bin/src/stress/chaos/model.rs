//! What the simulator believes the world to be, kept apart from the engine.

use std::collections::{HashMap, HashSet};

use ninegrid::{Aspect, Engine, EntityDef, EntityId, EntityKind, MapId, State, Value};

use super::Finding;
use super::ground::Land;

pub type Pair = (EntityId, EntityId);
pub type Rings = &'static [(f32, u8)];

/// The `create_limit` and `update_limit`, where they are named.
pub type Budgets = [Option<u64>; 2];

pub struct Place {
    pub id: MapId,
    pub bounds: [f32; 4],
    /// The length that plays the part of one unit on this map, and the side of its tiles.
    pub scale: f32,
    pub rings: Rings,
    pub budgets: Budgets,
    /// What an entity's height is drawn from.
    pub heights: &'static [f32],
    pub takes_walls: bool,
    pub has_fog: bool,
    pub precision: f32,
    /// Where it is named.
    pub wake_radius: Option<f32>,
    pub land: Land,
    /// For walking, and for sight.
    pub blocked: [HashSet<[i32; 2]>; 2],
    /// The ranges of height at which a tile bars walking; and whether the map has ever had such a wall.
    pub gates: HashMap<[i32; 2], Vec<[f32; 2]>>,
    pub has_gates: bool,
    /// Wall rectangles so far, in tiles, to open and shut again.
    pub doors: Vec<[i32; 4]>,
}

impl Place {
    /// Whether nothing is ever in anyone's way.
    pub fn is_open(&self) -> bool {
        !self.takes_walls && self.land == Land::Flat
    }

    /// How many tiles can be blocked along each axis. The last stay open, as the far edge may cut them short.
    pub fn tiles(&self) -> [usize; 2] {
        [0, 1].map(|axis| ((self.bounds[axis + 2] - self.bounds[axis]) / self.scale - 0.5) as usize)
    }

    pub fn area(&self, tiles: [i32; 4]) -> [f32; 4] {
        [0, 1, 2, 3].map(|index| self.bounds[index % 2] + tiles[index] as f32 * self.scale)
    }

    /// Blocks or opens tiles, and returns their area.
    pub fn block(
        &mut self,
        tiles @ [x0, y0, x1, y1]: [i32; 4],
        only: Option<Aspect>,
        blocked: bool,
    ) -> [f32; 4] {
        let sets = self.blocked.iter_mut().zip([Aspect::Walking, Aspect::Sight]);
        for (set, _) in sets.filter(|&(_, aspect)| only.is_none_or(|only| only == aspect)) {
            for tile in (x0..x1).flat_map(|x| (y0..y1).map(move |y| [x, y])) {
                _ = if blocked { set.insert(tile) } else { set.remove(&tile) };
            }
        }
        if !blocked {
            self.gate(tiles, [f32::MIN, f32::MAX], only, false);
        }
        self.area(tiles)
    }

    /// The same, between two heights.
    pub fn gate(
        &mut self,
        tiles @ [x0, y0, x1, y1]: [i32; 4],
        z_range: [f32; 2],
        only: Option<Aspect>,
        blocked: bool,
    ) -> [f32; 4] {
        self.has_gates |= blocked;
        if self.has_gates && only != Some(Aspect::Sight) {
            for tile in (x0..x1).flat_map(|x| (y0..y1).map(move |y| [x, y])) {
                let ranges = self.gates.entry(tile).or_default();
                if blocked {
                    ranges.push(z_range);
                } else {
                    ranges.retain(|range| range[1] <= z_range[0] || range[0] >= z_range[1]);
                }
            }
        }
        self.area(tiles)
    }

    /// In a wall of any sort that reaches this height.
    pub fn is_shut_at(&self, at: [f32; 2], z: f32) -> bool {
        let is_gated = |tile| {
            self.gates.get(&tile).is_some_and(|ranges| ranges.iter().any(|it| it[0] <= z && z <= it[1]))
        };
        self.is_surrounded(at, |tile| self.bars_walking(tile) || is_gated(tile))
    }

    pub fn bars_walking(&self, tile: [i32; 2]) -> bool {
        self.blocked[0].contains(&tile) || self.land.is_cliff(tile)
    }

    /// In a wall or a barrier, or on a cliff.
    pub fn is_barred(&self, at: [f32; 2]) -> bool {
        self.is_surrounded(at, |tile| self.bars_walking(tile))
    }

    pub fn in_wall(&self, at: [f32; 2]) -> bool {
        self.is_surrounded(at, |tile| self.bars_walking(tile) && self.blocked[1].contains(&tile))
    }

    /// Whether every tile of the map that touches the point is blocked.
    fn is_surrounded(&self, at: [f32; 2], is_blocked: impl Fn([i32; 2]) -> bool) -> bool {
        self.tiles_touching(at).into_iter().all(is_blocked)
    }

    /// Inside a tile, that one four times.
    pub fn tiles_touching(&self, at: [f32; 2]) -> [[i32; 2]; 4] {
        let [x, y] = [0, 1].map(|axis| {
            let along = (f64::from(at[axis]) - f64::from(self.bounds[axis])) / f64::from(self.scale);
            [along.floor() as i32, (along.ceil() as i32 - 1).max(0)]
        });
        [[x[0], y[0]], [x[1], y[0]], [x[0], y[1]], [x[1], y[1]]]
    }
}

/// What is known of a member's advances.
#[derive(Clone, Copy, Default)]
pub struct Advances {
    /// Its id and its map when it last advanced, for as long as it keeps both.
    pub made_as: Option<(EntityId, MapId)>,
    /// The ticks of its saved time that it has used at the least.
    pub used: f64,
    pub is_cut_short: bool,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub id: EntityId,
    pub kind: EntityKind,
    pub map: MapId,
    /// Where it stood after the tick's commands, before anything walked.
    pub at: [f32; 2],
    pub z: f32,
    pub speed: f32,
    pub chase_speed: Option<f32>,
    pub fights: FightSettings,
    /// It may have been told to walk to a height.
    pub may_climb: bool,
    /// Its radius may depend on the subject's level.
    pub has_levels: bool,
    /// It has stood in a wall, and not in the open since.
    pub is_breaking_out: bool,
    pub team: u64,
    pub is_hidden: bool,
    /// Its `view_radius` is 0.
    pub is_blind: bool,
    pub budgets: Budgets,
    /// The step that the host gives it each tick, if the host moves it.
    pub step: Option<[f32; 2]>,
    /// Its parent, and its offset from that.
    pub mount: Option<(EntityId, [f32; 3])>,
    /// The same of its leader.
    pub leader: Option<(EntityId, [f32; 2])>,
    pub has_followed: bool,
    pub has_fled: bool,
    /// In ticks, from the coming one on.
    pub held_for: f64,
    pub is_stun: bool,
    pub advances: Advances,
    /// Like its place, after the tick's commands.
    pub facing: f32,
    pub state: State,
}

#[derive(Clone, Copy)]
pub struct FightSettings {
    pub chase: bool,
    pub host_moves: bool,
    pub column: bool,
    pub ask_host: bool,
    pub reach: f64,
    pub leash: f64,
    pub leash_time: f64,
    pub threat_switch: f64,
    pub search: f64,
    pub spacing: f64,
}

impl FightSettings {
    pub const DEFAULT: Self = Self {
        chase: false,
        host_moves: false,
        column: false,
        ask_host: false,
        reach: 1.0,
        leash: 40.0,
        leash_time: 5.0,
        threat_switch: 1.1,
        search: 0.0,
        spacing: 0.0,
    };
}

impl Member {
    pub fn is_stunned(&self) -> bool {
        self.is_stun && self.held_for > 0.0
    }
    pub fn is_spectator(&self) -> bool {
        self.is_hidden && self.is_blind
    }

    /// Takes in the settings that the checkers need.
    pub fn follow(&mut self, def: &EntityDef) {
        let whole = |key| if let Some(&Value::Whole(whole)) = def.get(key) { Some(whole) } else { None };
        if let Some(&Value::Number(speed)) = def.get("chase_speed") {
            self.chase_speed = Some(speed as f32);
        }
        let FightSettings {
            chase,
            host_moves,
            column,
            ask_host,
            reach,
            leash,
            leash_time,
            threat_switch,
            search,
            spacing,
        } = &mut self.fights;
        for (key, flag) in
            [("chase", chase), ("host_moves", host_moves), ("column", column), ("ask_host", ask_host)]
        {
            if let Some(&Value::Flag(named)) = def.get(key) {
                *flag = named;
            }
        }
        for (key, number) in [
            ("reach", reach),
            ("leash", leash),
            ("leash_time", leash_time),
            ("threat_switch", threat_switch),
            ("search", search),
            ("spacing", spacing),
        ] {
            if let Some(&Value::Number(named)) = def.get(key) {
                *number = named;
            }
        }
        self.has_levels |= def.get("radius_per_level").is_some();
        if let Some(&Value::Flag(hidden)) = def.get("hidden") {
            self.is_hidden = hidden;
        }
        if let Some(radius) = def.get("view_radius") {
            self.is_blind = *radius == Value::Number(0.0);
        }
        self.team = whole("team").unwrap_or(self.team);
        self.budgets = [whole("create_limit").or(self.budgets[0]), whole("update_limit").or(self.budgets[1])];
    }
}

#[derive(Default)]
pub struct Model {
    pub maps: Vec<Place>,
    pub entities: Vec<Member>,
    pub next_tag: u64,
    pub last_removed: Option<EntityId>,
    pub last_removed_map: Option<MapId>,
}

impl Model {
    pub fn place(&self, map: MapId) -> &Place {
        self.maps.iter().find(|place| place.id == map).expect("a member's map is in the model")
    }

    pub fn member(&self, id: EntityId) -> Option<&Member> {
        self.entities.iter().find(|member| member.id == id)
    }

    pub fn count(&self, kind: EntityKind) -> usize {
        self.entities.iter().filter(|member| member.kind == kind).count()
    }

    pub fn rename(&mut self, name: impl Fn(EntityId) -> EntityId) {
        for member in &mut self.entities {
            (member.id, member.mount) =
                (name(member.id), member.mount.map(|(parent, offset)| (name(parent), offset)));
            member.leader = member.leader.map(|(leader, offset)| (name(leader), offset));
        }
    }

    /// After the commands: children are on their parents' maps, and those of a parent that is gone are free.
    pub fn settle_families(&mut self) {
        let ids: HashSet<_> = self.entities.iter().map(|member| member.id).collect();
        self.entities
            .iter_mut()
            .for_each(|member| _ = member.mount.take_if(|(parent, _)| !ids.contains(parent)));
        for index in 0..self.entities.len() {
            if let Some(map) = self.ancestors(&self.entities[index]).last().map(|root| root.map) {
                self.entities[index].map = map;
            }
        }
    }

    /// From its parent up.
    pub fn ancestors<'a>(&'a self, member: &Member) -> impl Iterator<Item = &'a Member> + use<'a> {
        let parent =
            |child: &Member| child.mount.and_then(|(id, _)| self.entities.iter().find(|it| it.id == id));
        std::iter::successors(parent(member), move |child| parent(child))
    }

    pub fn note_places(&mut self, engine: &Engine) -> Result<(), Finding> {
        self.entities.iter_mut().try_for_each(|member| {
            let info = engine.entity_info(member.id).map_err(|error| format!("commands: {error}"))?;
            (member.at, member.z) = (info.position, info.z);
            member.facing = info.facing;
            member.state = info.state;
            let mut places = self.maps.iter().filter(|place| place.id == member.map);
            member.is_breaking_out =
                places.any(|it| it.in_wall(member.at) || member.is_breaking_out && it.is_barred(member.at));
            Ok(())
        })
    }
}
