//! Which column of a table, or property of an object, is which.

use super::keys::{self, Key};
use super::problem::Place;
use crate::text::{quoted, suggestion};

/// The axis of a table that is its height.
#[derive(Clone, Copy, PartialEq)]
pub enum Up {
    Y,
    Z,
}

/// What the times of a trace count.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeUnit {
    S,
    Ms,
}

impl Up {
    pub fn named(word: &str) -> Self {
        if word == "y" { Self::Y } else { Self::Z }
    }
}

impl TimeUnit {
    pub fn named(word: &str) -> Self {
        if word == "ms" { Self::Ms } else { Self::S }
    }
}

/// The user's word that a key stands in a column.
#[derive(Clone)]
pub struct Mapping {
    pub key: &'static str,
    pub column: String,
    pub place: Option<Place>,
}

/// `key=column`, or `key` for the column of its own name.
impl std::str::FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, column) = text.split_once('=').unwrap_or((text, text));
        let known = keys::of_columns().map(|key| key.name);
        let unknown =
            || format!("unknown key {}{}; write KEY=COLUMN", quoted(key), suggestion(key, known.clone()));
        let key = known.clone().find(|&known| known == key.trim()).ok_or_else(unknown)?;
        Ok(Self { key, column: column_name(column), place: None })
    }
}

/// In lower case, with `_` for spaces and hyphens.
pub fn column_name(text: &str) -> String {
    let words = text.trim_start_matches('#').split(|c: char| c.is_whitespace() || c == '-');
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_").to_lowercase()
}

/// What a reader looks for in a header.
#[derive(Clone, Copy)]
pub struct Role {
    pub key: &'static str,
    /// Its own names, with spaces between.
    own: &'static str,
    /// Names that other tools use for it. They are taken with a note.
    usual: &'static str,
}

/// `*` stands for the axis.
const AXIS: &str = "pos_* loc_* position_* location_* coord_* world_* spawn_* pos* loc* pos.* position.* \
    *_pos *pos *_position *_loc *_location *_coord *_coordinate";

impl Role {
    pub const X: Self = Self { key: "x", own: "x", usual: AXIS };
    pub const Y: Self = Self { key: "y", own: "y", usual: AXIS };
    pub const Z: Self = Self { key: "z", own: "z", usual: AXIS };
    pub const MAP: Self = Self {
        key: "map",
        own: "map",
        usual: "map_name mapname map_id mapid zone zone_name zone_id zoneid terrain scene",
    };
    pub const KIND: Self = Self {
        key: "kind",
        own: "kind type",
        usual: "class npc npc_id npcid mob mob_id monster monster_id creature entry",
    };
    pub const NAME: Self = Self { key: "name", own: "name", usual: "" };
    pub const COUNT: Self = Self { key: "count", own: "count", usual: "" };
    pub const PLAYER: Self = Self {
        key: "name",
        own: "name id",
        usual: "player_name player player_id playerid username user user_id steamid player_index actor actor_id actor_index agent_id",
    };
    /// Beside a player's name, this only shows whether two players share that.
    pub const ID: Self = Self { key: "id", own: "id", usual: "" };
    pub const TIME: Self = Self { key: "time", own: "time", usual: "timestamp seconds game_time elapsed t" };
    pub const TICK: Self =
        Self { key: "tick", own: "tick", usual: "frame frame_index frame_number frame_id tick_index" };
    /// Two corners of the rectangle in which a row's monsters are scattered. They are read only where they are mapped.
    pub const AREA: [Self; 4] =
        [Self::mapped("x0"), Self::mapped("y0"), Self::mapped("x1"), Self::mapped("y1")];

    const fn mapped(key: &'static str) -> Self {
        Self { key, own: "", usual: "" }
    }

    pub fn of_setting(Key { name, .. }: &Key) -> Self {
        Self { key: name, own: name, usual: "" }
    }
}

/// Why a column is thought to have a role, from the surest on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grounds {
    Mapped,
    Own,
    Usual,
}

#[derive(Clone, Default)]
pub struct Columns {
    /// Of two for one key, the first that a table has counts.
    pub mappings: Vec<Mapping>,
    pub up: Option<Up>,
    pub time_unit: Option<TimeUnit>,
}

impl Columns {
    pub fn find(&self, header: &[String], role: Role) -> Option<(usize, Grounds)> {
        let position = |name: &str| header.iter().position(|column| column == name);
        let is_free = |name: &String| self.mappings.iter().all(|mapping| mapping.column != *name);
        let among = |names: &str, grounds| {
            let names = names.split_whitespace().map(|name| name.replace('*', role.key));
            Some((names.filter(is_free).find_map(|name| position(&name))?, grounds))
        };
        let mut mappings = self.mappings.iter().filter(|mapping| mapping.key == role.key);
        mappings
            .find_map(|mapping| Some((position(&mapping.column)?, Grounds::Mapped)))
            .or_else(|| among(role.own, Grounds::Own))
            .or_else(|| among(role.usual, Grounds::Usual))
    }
}
