//! Reads version 1 of saves, and writes the same as version 2 was first written. **Frozen.**
//!
//! It imports nothing from the crate. Each type is read from postcard by position, and written to
//! MessagePack by name. The defaults that version 1 left out are spelt out here.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

/// `sort` is that of the envelope: a world, a map or an entity.
#[inline]
pub(super) fn upgrade(sort: u8, bytes: &[u8]) -> Result<Vec<u8>, String> {
    fn transcode<'a, T: Deserialize<'a> + Serialize>(bytes: &'a [u8]) -> Result<Vec<u8>, String> {
        let read: T = postcard::from_bytes(bytes).map_err(|error| error.to_string())?;
        rmp_serde::to_vec_named(&read).map_err(|error| error.to_string())
    }
    [transcode::<World>, transcode::<LoneMap>, transcode::<Family>][usize::from(sort)](bytes)
}

type Row = u32;
type Pair = (u32, u32);
type Point = [f32; 2];
type Tile = [i32; 2];

/// Types that kept their shape.
macro_rules! kept {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize)] $item)* };
}

/// Types that are written by hand.
macro_rules! reshaped {
    ($($item:item)*) => { $(#[derive(Deserialize)] #[allow(dead_code, reason = "read by position")] $item)* };
}

macro_rules! record {
    ($to:expr, $($name:literal: $value:expr),* $(,)?) => {{
        let mut record = $to.serialize_map(Some([$($name),*].len()))?;
        $(record.serialize_entry($name, &$value)?;)*
        record.end()
    }};
}

macro_rules! written {
    ($($type:ty: |$it:ident, $to:ident| $body:expr;)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, $to: S) -> Result<S::Ok, S::Error> {
                let $it = self;
                $body
            }
        }
    )*};
}

fn damage<E: serde::ser::Error>() -> E {
    E::custom("its lists do not fit one another")
}

kept! {
    struct LoneMap { tick_rate: f64, now: i64, map: Map, ties: Ties }
    struct Ids { versions: Vec<u32>, free: Vec<u32> }
    struct Ties { forced: Vec<(Pair, Force)>, provoked: Vec<Pair>, forgotten: Vec<(Pair, u64)> }
    enum Force { Auto, Show, Hide, Far }
    #[derive(Clone, Copy, PartialEq)]
    enum Kind { Player, Monster, Object }
    struct Walls { patches: Vec<(Tile, u64)>, built_up: Option<(Tile, Tile)>, version: u64 }
    enum Sighting { Spotted(Option<i64>), Suspected(i64), Inside }
    enum Cause { Sight, Provoked, Help }
    struct Answer { is_clear: bool, given: i64 }
    struct Mount { parent: Row, offset: [f32; 3] }
    struct Walker {
        at: [f64; 2], duty: Duty, errand: Option<Errand>, trip: Trip, route: Vec<Point>, target_at: Point,
        told_blocked: bool,
    }
    #[allow(dead_code, reason = "read by position")]
    enum Duty {
        None,
        Path { waypoints: Vec<Point>, #[serde(skip_serializing)] distances: Vec<f64>, next: u64 },
        Wander { centre: Point, radius: f32, stream: (u64, u64) },
        Walk(Point),
    }
    enum Errand {
        Pursue { target: Row, centre: Point, spot: Option<Point> },
        Look { at: Point, centre: Option<Point> },
        Return(Point, [f64; 2]),
        Wait,
    }
    enum Trip { None, Waiting(u64), Routed(u64), Going(Leg), Blocked(u64), Pausing(i64) }
    struct Leg { from: [f64; 2], to: Point, heading: [f64; 2], length: f64, done: f64, checked: u64 }
    struct Planner { queues: [RouteQueue; 3], fields: Vec<(Row, Vec<(Field, u8)>)>, tickets: u64 }
    struct RouteJob {
        row: Row, ticket: u64, request: RouteRequest, shares: Option<Row>, is_patient: bool, retries: u8,
    }
    struct RouteRequest { from: Point, to: Point, leash: Option<(Point, f32)> }
    struct Search { forward: Front, backward: Front, ends: Ends, steps: u32 }
    struct Ends { start: Tile, goal: Tile, exit: Option<Point> }
    struct Field { front: Front, goal: Point, version: u64, steps: u32 }
    struct Front { nodes: Vec<(Tile, (u64, u8, bool))>, open: Vec<(u64, u64, Tile)>, source: Tile, target: Tile }
    struct Chaser {
        spotted: Vec<(Row, Cause)>, pursuit: Option<Pursuit>, home: Option<(Point, [f64; 2])>,
        centre: Option<Point>, curiosity: Option<Curiosity>, homing: bool, obeying: bool, released: bool,
        ordered_target: Option<Row>, next_target: Option<Row>, lost_target: bool, no_route: bool,
        dropped_out: bool, abandoned: bool,
    }
    #[allow(dead_code, reason = "read by position")]
    struct Pursuit {
        target: Row, fight: u32, #[serde(skip_serializing)] fight_version: u32, reached: bool, spot: Option<Point>,
        last_seen: Point, searches_since: Option<i64>, waits_since: Option<i64>, called: Option<i64>,
    }
    enum Curiosity { Going(Point), Staying(i64), Returning }
    struct Call { target: Row, caller: Row }
    struct Noise { at: [f32; 3], radius: f32, by: Option<Row> }
}

/// Each fight that is going on has a target and members, in a slot with a version.
type FightSlots = Vec<(Option<(Row, Vec<Row>)>, u32)>;

reshaped! {
    struct World {
        tick_rate: f64, seed: u64, max_pairs: Option<u64>, tick: u64, serials: u64, ids: [Ids; 2],
        maps: Vec<(u16, Map)>, ties: Ties, travellers: Vec<(u32, Address)>, removed: Vec<u32>,
    }
    struct Address { version: u32, row: Row, map: u16 }
    struct Family { members: Vec<Member>, ties: Ties }
    struct Member { id: u64, kind: Kind, settings: Settings, offset: [f32; 3] }
    struct Map {
        entities: Entities, version: u32, removed: bool, serial: u64, clock: i64, settings: Settings,
        sight_walls: Walls, walking_walls: Option<Walls>, zones: Trail<Point>, newcomers: Bits,
        known: Vec<Paged<Vec<u32>>>, sightings: Vec<(Pair, Sighting)>, overloaded: bool,
        nudged: Vec<(Pair, Cause)>, blind: Vec<(Row, i64, i64)>, shunned: Vec<(Pair, u64)>, reforced: Vec<Pair>,
        answers: Vec<(Pair, Answer)>, mounts: Vec<(Row, Mount)>, parted: Vec<Pair>, walkers: Walkers,
        fights: Fights,
    }
    struct Entities {
        bodies: Vec<Body>, born: Vec<i64>, places: Trail<Point>, heights: Trail<f32>, facings: Paged<[f64; 2]>,
        profiles: Vec<(Kind, Settings)>, free: Vec<Row>, edited: Bits, recast: Bits, stirred: Bits,
    }
    struct Body { tag: u64, serial: u64, slot: u32, version: u32, profile: u32, kind: Kind, presence: Presence, is_new: bool }
    #[derive(PartialEq)]
    enum Presence { Here, Departed, Despawned, Vacant }
    struct Walkers { all: Paged<Option<Walker>>, active: Bits, stuck: Bits, planner: Option<Planner>, streams: (u64, u64) }
    struct RouteQueue { jobs: Vec<RouteJob>, search: Search, started: Option<(u64, u64)> }
    struct Fights {
        chasers: Vec<(Row, Chaser)>, all: FightSlots, awake: Bits, calls: Vec<(Row, Call)>, noises: Vec<Noise>,
        gave_up: Vec<Row>,
    }
    /// Each row's value, and the earlier one of those that changed.
    struct Trail<T> { at: Vec<T>, moves: Vec<(Row, T)> }
    struct Paged<T>(Vec<Option<Vec<T>>>);
    struct Bits(Vec<u64>);
    /// Those that differ from their default.
    struct Settings(Vec<(String, Value)>);
    #[derive(Clone)]
    enum Value {
        Unset, Flag(bool), Number(f64), Whole(u64), Set(Vec<u8>), Point(Point), Points(Vec<Point>),
        Areas(Vec<[f32; 4]>), Word(String),
    }
}

impl<T> Paged<T> {
    fn rows(&self) -> impl Iterator<Item = (u64, &T)> {
        (0..).step_by(64).zip(&self.0).flat_map(|(first, page)| (first..).zip(page.iter().flatten()))
    }
}

impl Settings {
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(named, _)| named == key).map(|(_, value)| value)
    }

    fn number(&self, key: &str) -> f32 {
        if let Some(&Value::Number(number)) = self.get(key) { number as f32 } else { 0.0 }
    }

    fn over(&self, defaults: &[(&'static str, Value)]) -> Vec<(&'static str, Value)> {
        defaults.iter().map(|(key, usual)| (*key, self.get(key).unwrap_or(usual).clone())).collect()
    }
}

fn map_defaults() -> [(&'static str, Value); 14] {
    use Value::{Number, Point, Points, Unset, Whole, Word};
    [
        ("size", Point([1.0; 2])), ("origin", Point([0.0; 2])), ("piece_size", Unset),
        ("view", Word("zones".into())), ("zone_size", Number(20.0)), ("view_radius", Number(30.0)),
        ("view_margin", Number(0.0)), ("view_vertical", Unset), ("view_limit", Whole(0)),
        ("update_rings", Points(Vec::new())), ("shed_above", Unset), ("shed_to", Whole(256)),
        ("route_budget", Whole(16_384)), ("tile_size", Number(1.0)),
    ]
}

fn entity_defaults() -> Vec<(&'static str, Value)> {
    use Value::{Flag, Number, Points, Set, Unset, Whole};
    let alike = [
        ("speed", Number(5.0)), ("radius", Number(10.0)), ("fov", Number(360.0)), ("leash", Number(40.0)),
        ("reach", Number(1.0)), ("layers", Set(vec![0])), ("trigger_polygon", Points(Vec::new())),
        ("requires ignores hunts", Set(Vec::new())),
        ("level faction priority", Whole(0)),
        ("loop hidden column ask_host true_sight chase leash_renews hears", Flag(false)),
        ("sees view_radius view_limit max_radius vertical memory chase_speed pack", Unset),
        ("pause visible_from visible_within stealth radius_per_level min_radius lose_radius near_radius grace \
          notice_time ask_every trigger_radius trigger_margin help_radius help_every spacing patience search",
         Number(0.0)),
    ];
    alike.into_iter().flat_map(|(keys, value)| keys.split(' ').map(move |key| (key, value.clone()))).collect()
}

struct Profiles<'a>(Vec<(Kind, &'a Settings)>);
struct Traveller<'a>(usize, &'a Member);
struct Population<'a>(&'a Map);
struct Packed(Vec<u8>);
struct View<'a>(u64, &'a [u32]);

written! {
    Value: |it, to| match it {
        Value::Unset => to.serialize_unit(),
        Value::Flag(flag) => flag.serialize(to),
        Value::Number(number) => number.serialize(to),
        Value::Whole(whole) => whole.serialize(to),
        Value::Set(members) => to.collect_seq(members.iter().map(|&member| f32::from(member))),
        Value::Point(point) => point.serialize(to),
        Value::Points(points) => points.as_flattened().serialize(to),
        Value::Areas(areas) => areas.as_flattened().serialize(to),
        Value::Word(word) => word.serialize(to),
    };

    Packed: |it, to| to.serialize_bytes(&it.0);

    Bits: |it, to| {
        let ones = |(first, &word): (u64, &u64)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit);
        Vec::from_iter((0..).step_by(64).zip(&it.0).flat_map(ones)).serialize(to)
    };

    Profiles<'_>: |it, to| {
        let defaults = entity_defaults();
        let values = |&(kind, settings): &(Kind, &Settings)| {
            // A round trigger had no top or bottom.
            let is_round = settings.number("trigger_radius") > 0.0;
            let value = |(key, value)| match value {
                _ if key == "column" && is_round => Value::Flag(true),
                value => value,
            };
            (kind, Vec::from_iter(settings.over(&defaults).into_iter().map(value)))
        };
        record!(to,
            "keys": Vec::from_iter(defaults.iter().map(|(key, _)| key)),
            "values": Vec::from_iter(it.0.iter().map(values)),
        )
    };

    World: |it, to| record!(to,
        "tick_rate": it.tick_rate, "seed": it.seed, "tick": it.tick, "serials": it.serials,
        "entity_ids": it.ids[0], "map_ids": it.ids[1], "maps": it.maps, "ties": it.ties, "removed": it.removed,
        "travellers": Vec::from_iter(it.travellers.iter().map(|(slot, origin)| (slot, origin.map, origin.row))),
    );

    Family: |it, to| record!(to,
        "profiles": Profiles(it.members.iter().map(|member| (member.kind, &member.settings)).collect()),
        "members": Vec::from_iter(it.members.iter().enumerate().map(|(index, member)| Traveller(index, member))),
        "ties": it.ties,
    );

    Traveller<'_>: |it, to| {
        let Traveller(profile, Member { id, settings, offset, .. }) = it;
        record!(to,
            "id": id, "profile": profile, "offset": offset, "tag": settings.get("tag").unwrap_or(&Value::Whole(0)),
            "z": settings.number("z"), "facing": settings.number("facing"),
        )
    };

    Map: |it, to| {
        // Viewers were dealt into 16 shards, 64 rows at a time.
        let views = (0..).zip(&it.known).flat_map(|(shard, views): (u64, _)| {
            views.rows().map(move |(index, view)| View((index / 64 * 16 + shard) * 64 + index % 64, view))
        });
        record!(to,
            "version": it.version, "serial": it.serial, "clock": it.clock, "removed": it.removed,
            "settings": it.settings.over(&map_defaults()), "sight_walls": it.sight_walls,
            "walking_walls": it.walking_walls, "entities": Population(it),
            "views": Vec::from_iter(views.filter(|view| !view.1.is_empty())), "sightings": it.sightings,
            "overloaded": it.overloaded, "nudged": it.nudged, "blind": it.blind, "shunned": it.shunned,
            "answers": it.answers, "mounts": it.mounts, "parted": it.parted, "walkers": it.walkers,
            "fights": it.fights,
        )
    };

    View<'_>: |it, to| {
        let entries = || it.1.iter().map(|&entry| (entry >> 8, entry as u8));
        record!(to,
            "viewer": it.0,
            "knows": Vec::from_iter(entries().map(|(subject, _)| subject)),
            "owed": Vec::from_iter(entries().filter(|&(_, due_in)| due_in > 0)),
        )
    };

    Population<'_>: |it, to| {
        let Map { entities: Entities { bodies, born, places, heights, facings, profiles, free, edited, .. }, zones, newcomers, .. } = it.0;
        let fits = |column: usize| column == bodies.len();
        let is_sound = fits(born.len()) && fits(places.at.len())
            && [heights.at.len(), zones.at.len()].iter().all(|&column| column == 0 || fits(column))
            && places.moves.iter().all(|&(row, _)| (row as usize) < bodies.len());
        if !is_sound {
            return Err(damage());
        }
        let rows = |holds: fn(&Body) -> bool| Vec::from_iter((0..bodies.len()).filter(|&row| holds(&bodies[row])));
        let taken = rows(|body| body.presence != Presence::Vacant);
        macro_rules! column {
            ($row:ident => $value:expr) => { Vec::from_iter(taken.iter().filter_map(|&$row| $value)) };
        }
        let pack = |bytes, &row: &usize| {
            let Body { slot, version, tag, serial, profile, .. } = bodies[row];
            postcard::to_extend(&(slot, version, tag, serial, born[row], profile, places.at[row]), bytes)
        };
        let raised = BTreeMap::from_iter(heights.moves.iter().copied());
        let was = |&(row, [x, y]): &(Row, Point)| {
            (row, [x, y, raised.get(&row).or(heights.at.get(row as usize)).copied().unwrap_or(0.0)])
        };
        record!(to,
            "free": free,
            "bodies": Packed(taken.iter().try_fold(Vec::new(), pack).map_err(|_| damage())?),
            "z": column!(row => heights.at.get(row)),
            "zone": column!(row => zones.at.get(row).map(|zone| zone.map(|along| along as u32))),
            "profiles": Profiles(profiles.iter().map(|(kind, settings)| (*kind, settings)).collect()),
            "facings": Vec::from_iter(facings.rows().filter(|&(_, &facing)| facing != [1.0, 0.0])),
            "moved": Vec::from_iter(places.moves.iter().map(was)),
            "edited": edited,
            "spawned": rows(|body| body.is_new),
            "arrived": newcomers,
            "departed": rows(|body| body.presence == Presence::Departed),
            "despawned": rows(|body| body.presence == Presence::Despawned),
        )
    };

    Walkers: |it, to| record!(to,
        "all": Vec::from_iter(it.all.rows().filter_map(|(row, walker)| Some((row, walker.as_ref()?)))),
        "active": it.active, "stuck": it.stuck, "planner": it.planner, "streams": it.streams,
    );

    RouteQueue: |it, to| record!(to,
        "jobs": it.jobs,
        "started": it.started.map(|(ticket, walls)| (ticket, walls, &it.search)),
    );

    Fights: |it, to| record!(to, "chasers": it.chasers, "awake": it.awake, "calls": it.calls, "noises": it.noises);
}
