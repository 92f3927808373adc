//! The keys of scenarios, but for those that `calls` takes from the library's tables. Reading, suggestions and the
//! JSON Schema all follow the two.

use std::sync::LazyLock;

use ninegrid::{Domain, EntityDef, EntityKind, MapDef, Setting};

pub const MAX_COORDINATE: f32 = 1_048_576.0;
pub const MAX_ENTITIES: u64 = 16_000_000;

/// What a key takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Flag,
    Number,
    Seconds,
    /// A length, which may be infinite.
    Reach,
    Whole,
    /// A whole number from 0 to this.
    UpTo(u64),
    Name,
    Point,
    /// Two numbers or three.
    Place,
    Area,
    /// Text, or numbers from 0 to 255.
    Bytes,
    /// A file, or rows of numbers.
    Grid,
    OneOf(&'static [&'static str]),
    ListOf(&'static Shape),
    /// Checked by its own reader.
    Table,
    /// A table with the keys [`of_columns`].
    Columns,
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub doc: &'static str,
    /// Narrows the shape. The engine checks it.
    pub domain: Option<Domain>,
}

pub(super) const fn key(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, required: false, doc, domain: None }
}

const fn required(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { required: true, ..key(name, shape, doc) }
}

use Shape::{Area, Flag, ListOf, Name, Number, OneOf, Point, Seconds, Table, UpTo, Whole};

pub const SEED: Key = key("seed", Whole, "Seeds places and strolls. Default 1.");

/// Keys that stored files may have and that are ignored, each with what there is in its place.
pub const RETIRED: &[(&str, &str)] = &[("max_pairs", LIMITS), ("shed_above", LIMITS), ("shed_to", LIMITS)];
const LIMITS: &str = "view_limit and sight_limit bound a crowd where it stands";

pub const TOP: &[Key] = &[
    key("version", Whole, "The version of this format. Default 1."),
    key("tick_rate", Number, "Ticks a second: above 0, at most 1000. Default 20."),
    key("ticks", Whole, "How many ticks to run. Default 200."),
    SEED,
    key("spawns", ListOf(&Name), "Spawn tables (CSV), relative to this file."),
    key("traces", ListOf(&Name), "Recorded player traces (CSV), relative to this file."),
    key(
        "columns",
        Shape::Columns,
        "For each key, the column of a table or the property of a Tiled object that holds it.",
    ),
    key("up", OneOf(&["y", "z"]), "Which column is the height, in tables with x, y and z."),
    key("time_unit", OneOf(&["s", "ms"]), "What the times of traces count. Default: seconds."),
    key("map", ListOf(&Table), "The maps."),
    key("kind", Table, "Kinds of monster, by name."),
    key("monster", ListOf(&Table), "Monsters, spawned in tick 1."),
    key("player", ListOf(&Table), "Players, spawned in tick 1."),
    key("object", ListOf(&Table), "Things such as loot, doors and triggers, spawned in tick 1."),
    key("command", ListOf(&Table), "Commands, each for one tick."),
];

const MAP_FILE: Key = key(
    "file",
    Name,
    "A Tiled map or Moving AI grid that gives the size, walls and spawns; or a mesh, .obj, .glb or .gltf; or a baked .level.",
);

pub const GROUND: [Key; 10] = [
    key(
        "navmesh",
        Name,
        "In place of baking: Detour's tiles, or a mesh whose faces are walked as they are. Beside a mesh or alone.",
    ),
    key(
        "area_costs",
        ListOf(&Point),
        "For Detour's tiles: what a unit of a route costs in each area. Default: 1 in all.",
    ),
    key(
        "exclude_flags",
        UpTo(65_535),
        "For Detour's tiles: polygons and links with any of these flags are left out. Default 0x10, RecastDemo's \"disabled\".",
    ),
    key("up", OneOf(&["y", "z"]), "Which axis of the mesh is up. Default: the scenario's `up`, or else y."),
    key("agent_radius", Number, "For baking: how far walkers keep from walls and ledges. Default 0.6."),
    key(
        "agent_height",
        Number,
        "For baking, or a mesh as the navmesh: the headroom that they need. Default 2.",
    ),
    key(
        "max_climb",
        Number,
        "For baking, or a mesh as the navmesh: the highest step that they take. Default 0.9.",
    ),
    key(
        "max_slope",
        Number,
        "The steepest slope that they walk, in degrees, on a mesh or on heights. Default 45.",
    ),
    key(
        "heights",
        Shape::Grid,
        "Hills that span the map: rows of numbers, or a file of them, a grey PNG, or a .raw or .r16 heightmap.",
    ),
    key(
        "height_scale",
        Number,
        "Multiplies the heights. In a PNG or a raw heightmap, black is 0 and white is 255. Default 1.",
    ),
];

/// For walls, barriers and screens, in that order.
pub const TILED_LAYERS: [Key; 3] = [
    key(
        "wall_layers",
        ListOf(&Name),
        "The layers or groups of a Tiled map that are walls, in place of those named collision.",
    ),
    key("barrier_layers", ListOf(&Name), "The layers or groups of a Tiled map that bar only walking."),
    key("screen_layers", ListOf(&Name), "The layers or groups of a Tiled map that bar only sight."),
];
pub const TILED_TILES: [Key; 3] = [
    key(
        "tile_walls",
        Flag,
        "Whether tiles with a true `collides` property, or with collision shapes, are walls. Default: only if no layer has walls.",
    ),
    key(
        "wall_tiles",
        ListOf(&UpTo(0x0FFF_FFFF)),
        "The tiles of the wall layers that are walls, by their numbers in the layer. Default: all.",
    ),
    key(
        "wall_property",
        Name,
        "The property that makes a tile a wall, in place of `collides`. A blank one counts as true.",
    ),
];

const NAME: Key = required("name", Name, "The entity's name.");
const ON_MAP: Key = key("map", Name, "The map. Default: the only one.");
const KIND: Key = key("kind", Name, "The kind whose settings it starts from.");
const PLACING: &[Key] = &[
    NAME,
    ON_MAP,
    key("at", Point, "Where it is spawned."),
    key("count", Whole, "With area, in place of at: how many, named NAME-1, NAME-2 and so on."),
    key(
        "area",
        Area,
        "With count: the rectangle [x0, y0, x1, y1] to scatter them over, off the walls and on the floor.",
    ),
];

/// Settings of one monster's place in the world, which a kind does not take.
const NOT_OF_KINDS: &[&str] =
    &["path", "loop", "wander", "layers", "hidden", "visible_from", "stealth", "sees", "facing", "pack"];

impl From<&Setting> for Key {
    fn from(setting: &Setting) -> Self {
        let shape = match setting.domain() {
            _ if setting.key() == "pack" => Name,
            Domain::Flag => Flag,
            Domain::Seconds => Seconds,
            Domain::Reach => Shape::Reach,
            Domain::Whole(most) => UpTo(most),
            Domain::Set(63) => ListOf(&UpTo(63)),
            Domain::Set(_) => ListOf(&UpTo(65_535)),
            Domain::Point => Point,
            Domain::Points => ListOf(&Point),
            Domain::Waypoints => ListOf(&Shape::Place),
            Domain::Areas => ListOf(&Area),
            Domain::Word(words) => OneOf(words),
            _ => Number,
        };
        Key { domain: Some(setting.domain()), ..key(setting.key(), shape, setting.doc()) }
    }
}

/// Tags are how the session knows entities, so they are not the user's to set.
pub fn entity_settings() -> impl Iterator<Item = &'static Setting> + Clone {
    EntityDef::SETTINGS.iter().filter(|setting| setting.key() != "tag")
}

static UNSETTABLE: LazyLock<Shape> = LazyLock::new(|| {
    OneOf(Vec::from_iter(entity_settings().filter(|setting| setting.may_be_unset()).map(Setting::key)).leak())
});

fn settings_of(kind: EntityKind) -> impl Iterator<Item = Key> + Clone {
    entity_settings().filter(move |setting| setting.is_for(kind)).map(Key::from)
}

pub fn of_map() -> Vec<Key> {
    [required("name", Name, "The map's name.")]
        .into_iter()
        .chain(MapDef::SETTINGS.iter().map(Key::from))
        .collect()
}

pub fn of_declared_map() -> Vec<Key> {
    [&of_map()[..], &[MAP_FILE], &TILED_TILES, &TILED_LAYERS, &GROUND].concat()
}

pub fn of_kind_table() -> Vec<Key> {
    settings_of(EntityKind::Monster).filter(|key| !NOT_OF_KINDS.contains(&key.name)).collect()
}

pub fn of_entity(kind: EntityKind) -> Vec<Key> {
    let of_kind = (kind == EntityKind::Monster).then_some(KIND);
    PLACING.iter().copied().chain(of_kind).chain(settings_of(kind)).collect()
}

/// The settings that one cell or property can give a monster.
pub fn of_imported_monster() -> impl Iterator<Item = Key> + Clone {
    settings_of(EntityKind::Monster).filter(|key| key.name != "path")
}

pub fn of_columns() -> impl Iterator<Item = Key> + Clone {
    let names = ["x", "y", "map", "kind", "name", "count", "time", "tick", "x0", "y0", "x1", "y1"]
        .into_iter()
        .chain(of_imported_monster().map(|key| key.name));
    names.map(|name| key(name, Name, "The column or property that holds it."))
}

pub const TICK: Key = required("tick", Whole, "The tick in which it is applied, from 1.");
pub const DO: Key = required("do", Name, "The command.");

const MOVES: [Key; 3] = [
    Key { required: true, ..key("names", Shape::ListOf(&Shape::Name), "The entities.") },
    Key {
        required: true,
        ..key(
            "to",
            Shape::ListOf(&Shape::Number),
            "Their places in one flat list: two numbers for each, or three for each.",
        )
    },
    key("facings", Shape::ListOf(&Shape::Number), "In degrees, one for each."),
];

/// The keys of a command that is not in the library's table, besides `tick` and `do`.
pub(super) fn of_own_command(command: &str) -> Option<Vec<Key>> {
    Some(match command {
        "spawn_player" => of_entity(EntityKind::Player),
        "spawn_monster" => of_entity(EntityKind::Monster),
        "spawn_object" => of_entity(EntityKind::Object),
        "set" => {
            let unset =
                key("unset", ListOf(&UNSETTABLE), "Settings that go back to following their default.");
            [NAME, unset].into_iter().chain(entity_settings().map(Key::from)).collect()
        }
        "add_map" => {
            [&of_map()[..], &[key("ground", Name, "A declared map whose size, units and ground it shares.")]]
                .concat()
        }
        "move_many" | "advance_many" => MOVES.into(),
        "tick" | "begin" => vec![],
        "save" => vec![required("file", Name, "Where to save the world.")],
        _ => return None,
    })
}
