//! Every key of scenarios and commands. Reading, suggestions and the JSON Schema all follow this.

use ninegrid::{EntityDef, EntityKind};

/// What a key takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Flag,
    Number,
    Seconds,
    Whole,
    /// A layer or faction.
    Small,
    Name,
    Point,
    Area,
    OneOf(&'static [&'static str]),
    ListOf(&'static Shape),
    /// Checked by its own reader.
    Table,
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub doc: &'static str,
}

const fn key(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, required: false, doc }
}

const fn required(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, required: true, doc }
}

use Shape::{Area, Flag, ListOf, Name, Number, OneOf, Point, Seconds, Small, Table, Whole};

pub const SEED: Key = key("seed", Whole, "Seeds places and strolls. Default 1.");

pub const TOP: &[Key] = &[
    key("version", Whole, "The version of this format. Default 1."),
    key("tick_rate", Number, "Ticks a second: above 0, at most 1000. Default 20."),
    key("ticks", Whole, "How many ticks to run. Default 200."),
    SEED,
    key("max_pairs", Whole, "The most live sight and view pairs. Default 20 million."),
    key("spawns", ListOf(&Name), "Spawn tables (CSV), relative to this file."),
    key("traces", ListOf(&Name), "Recorded player traces (CSV), relative to this file."),
    key("map", ListOf(&Table), "The maps."),
    key("kind", Table, "Kinds of monster, by name."),
    key("monster", ListOf(&Table), "Monsters, spawned in tick 1."),
    key("player", ListOf(&Table), "Players, spawned in tick 1."),
    key("object", ListOf(&Table), "Things that are seen and never see, spawned in tick 1."),
    key("command", ListOf(&Table), "Commands, each for one tick."),
];

pub const MAP: &[Key] = &[
    required("name", Name, "The map's name."),
    key("size", Point, "Width and height."),
    key("origin", Point, "The low corner. Default [0, 0]."),
    key(
        "piece_size",
        Number,
        "The side of a map piece; changes only the cost. Default: fitted to the radii.",
    ),
    key("view", OneOf(&["zones", "radius", "off"]), "How view is decided. Default zones."),
    key("zone_size", Number, "The side of a zone. Default 20."),
    key("view_radius", Number, "How far players see in radius view. Default 30."),
    key("view_margin", Number, "How far past a border an entity goes before that counts. Default 0."),
    key("tile_size", Number, "The side of a wall tile. Default 1."),
    key("walls", ListOf(&Area), "Rectangles [x0, y0, x1, y1] that block the tiles whose centres they hold."),
];
pub const MAP_FILE: Key =
    key("file", Name, "A Tiled map or Moving AI grid that gives the size, walls and spawns.");

const NAME: Key = required("name", Name, "The entity's name.");
const ON_MAP: Key = key("map", Name, "The map; may be left out if there is only one.");
const TO: Key = required("to", Point, "The place.");
const AT: Key = required("at", Point, "The place.");
const KIND: Key = key("kind", Name, "The kind whose settings it starts from.");
const PLACING: &[Key] = &[
    NAME,
    ON_MAP,
    key("at", Point, "Where it is spawned."),
    key("count", Whole, "With area, in place of at: how many, named NAME-1, NAME-2 and so on."),
    key("area", Area, "With count: the rectangle [x0, y0, x1, y1] to scatter them over, off the walls."),
];

/// How a value reaches an [`EntityDef`].
#[derive(Clone, Copy)]
pub enum Setter {
    Number(fn(EntityDef, f32) -> EntityDef),
    Seconds(fn(EntityDef, f64) -> EntityDef),
    Flag(fn(EntityDef, bool) -> EntityDef),
    Smalls(fn(EntityDef, Vec<u8>) -> EntityDef),
    Faction,
    Path,
    Pack,
}

pub struct Setting {
    pub key: Key,
    pub setter: Setter,
    scope: u8,
}

const PLAYERS: u8 = 1 << EntityKind::Player as u8;
const MONSTERS: u8 = 1 << EntityKind::Monster as u8;
const ALL: u8 = PLAYERS | MONSTERS | 1 << EntityKind::Object as u8;
/// Monsters, and the kinds they start from.
const KINDS: u8 = MONSTERS | 0x80;

const fn setting(name: &'static str, scope: u8, setter: Setter, doc: &'static str) -> Setting {
    let shape = match setter {
        Setter::Number(_) => Number,
        Setter::Seconds(_) => Seconds,
        Setter::Flag(_) => Flag,
        Setter::Smalls(_) => ListOf(&Small),
        Setter::Faction => Small,
        Setter::Path => ListOf(&Point),
        Setter::Pack => Name,
    };
    Setting { key: key(name, shape, doc), setter, scope }
}

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    setting("speed", ALL | KINDS, Setter::Number(EntityDef::speed), "Units a second. Default 5."),
    setting("path", ALL, Setter::Path, "Waypoints to walk."),
    setting("loop", ALL, Setter::Flag(EntityDef::looped), "Go on from the last waypoint to the first. Default false."),
    setting("wander", ALL, Setter::Number(EntityDef::wander), "Stroll within this distance of the start."),
    setting("layers", ALL, Setter::Smalls(EntityDef::layers), "The layers it is on, from 0 to 63. Default [0]."),
    setting("hidden", ALL, Setter::Flag(EntityDef::hidden), "Nobody sees or spots it. Default false."),
    setting("visible_from", ALL, Setter::Number(EntityDef::visible_from), "Above 0, it is visible within this distance too."),
    setting("stealth", ALL, Setter::Number(EntityDef::stealth), "From 0 to 1: the share of a monster's radius that it evades."),
    setting("faction", ALL | KINDS, Setter::Faction, "From 0 to 63. Default 0."),
    setting("sees", PLAYERS | MONSTERS, Setter::Smalls(EntityDef::sees), "The layers it sees. Default: those it is on."),
    setting("view_radius", PLAYERS, Setter::Number(EntityDef::view_radius), "In place of the map's."),
    setting("facing", MONSTERS, Setter::Number(EntityDef::facing), "Degrees: 0 is +x, 90 is +y. Default 0."),
    setting("pack", MONSTERS, Setter::Pack, "Chasers of one pack on one map fight together."),
    setting("radius", KINDS, Setter::Number(EntityDef::radius), "How far it spots. Default 10."),
    setting("lose_radius", KINDS, Setter::Number(EntityDef::lose_radius), "How far it keeps what it has spotted, if more than radius."),
    setting("fov", KINDS, Setter::Number(EntityDef::fov), "The width of its view cone in degrees. Default 360."),
    setting("near_radius", KINDS, Setter::Number(EntityDef::near_radius), "Within this, neither cone nor stealth helps. Default 0."),
    setting("memory", KINDS, Setter::Seconds(EntityDef::memory), "Seconds it keeps whom it no longer senses. Default 0; unlimited for a chaser."),
    setting("grace", KINDS, Setter::Seconds(EntityDef::grace), "Seconds after its spawn before it spots. Default 0."),
    setting("true_sight", KINDS, Setter::Flag(EntityDef::true_sight), "It sees through stealth. Default false."),
    setting("ignores", KINDS, Setter::Smalls(EntityDef::ignores), "Factions of players it does not watch for."),
    setting("hunts", KINDS, Setter::Smalls(EntityDef::hunts), "Factions of monsters it watches for."),
    setting("chase", KINDS, Setter::Flag(EntityDef::chase), "It chases what it spots. Default false."),
    setting("leash", KINDS, Setter::Number(EntityDef::leash), "How far from where a fight began it gives up. Default 40."),
    setting("reach", KINDS, Setter::Number(EntityDef::reach), "How near its target it stops. Default 1."),
    setting("help_radius", KINDS, Setter::Number(EntityDef::help_radius), "How far it calls chasers of its faction. Default 0."),
];

fn settings_in(scope: u8) -> impl Iterator<Item = Key> {
    SETTINGS.iter().filter(move |setting| setting.scope & scope != 0).map(|setting| setting.key)
}

pub fn of_kind_table() -> Vec<Key> {
    settings_in(KINDS & !MONSTERS).collect()
}

pub fn of_entity(kind: EntityKind) -> Vec<Key> {
    PLACING
        .iter()
        .copied()
        .chain((kind == EntityKind::Monster).then_some(KIND))
        .chain(settings_in(1 << kind as u8))
        .collect()
}

/// The setting that a column or property of this name gives a monster, if any.
pub fn monster_setting(name: &str) -> Option<&'static Setting> {
    SETTINGS
        .iter()
        .find(|setting| setting.key.name == name && setting.scope & MONSTERS != 0 && name != "path")
}

pub const TICK: Key = required("tick", Whole, "The tick in which it is applied, from 1.");
pub const DO: Key = required("do", Name, "The command.");

pub const COMMANDS: &[&str] = &[
    "spawn_player",
    "spawn_monster",
    "spawn_object",
    "despawn",
    "move",
    "set",
    "force",
    "provoke",
    "wall",
    "walk",
    "target",
    "add_map",
    "remove_map",
];
pub const QUERIES: &[&str] = &[
    "viewers_of",
    "view_of",
    "moved_in_view_of",
    "spotted_by",
    "within",
    "inside",
    "nearest",
    "line_of_sight",
    "route",
];

/// The keys of a command or query, besides `tick` and `do`.
pub fn of_command(command: &str) -> Option<Vec<Key>> {
    let other = |name, doc| required(name, Name, doc);
    let area = required("area", Area, "The rectangle [x0, y0, x1, y1].");
    let only = key("only", OneOf(&["player", "monster", "object"]), "Leave out the other kinds of entity.");
    Some(match command {
        "spawn_player" => of_entity(EntityKind::Player),
        "spawn_monster" => of_entity(EntityKind::Monster),
        "spawn_object" => of_entity(EntityKind::Object),
        "despawn" | "viewers_of" | "view_of" | "moved_in_view_of" | "spotted_by" => vec![NAME],
        "move" => vec![NAME, TO, key("map", Name, "Another map to put it on.")],
        "set" => [NAME].into_iter().chain(settings_in(ALL)).collect(),
        "force" => vec![
            other("observer", "The player."),
            other("subject", "What it sees."),
            required("view", OneOf(&["show", "hide", "auto"]), "The override."),
        ],
        "provoke" => vec![NAME, other("by", "Who provokes the monster.")],
        "wall" => vec![ON_MAP, area, required("blocked", Flag, "True shuts it, false opens it.")],
        "walk" => vec![NAME, TO],
        "target" => vec![NAME, other("subject", "Someone the chaser has spotted.")],
        "add_map" => MAP.to_vec(),
        "remove_map" => vec![other("name", "The map's name.")],
        "tick" => vec![],
        "within" => vec![ON_MAP, AT, required("radius", Number, "How far to look."), only],
        "inside" => vec![ON_MAP, area, only],
        "nearest" => vec![ON_MAP, AT, only, key("except", Name, "An entity to leave out.")],
        "line_of_sight" | "route" => vec![ON_MAP, required("from", Point, "The start."), TO],
        _ => return None,
    })
}
