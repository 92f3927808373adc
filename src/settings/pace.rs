//! Which settings the index of sight understands.
//!
//! The index names a pair only when its verdict can have changed, so it must know what each setting makes that
//! depend on. **A setting that is not listed here is safe, and slow:** while it is not at its default, every
//! pair that it could touch is judged in every tick, at any distance.

use super::{EntityDef, MapDef, MapSettings, Setting, Settings, Value};

/// Ordered from the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    /// A pair changes only when it crosses a radius.
    Plain,
    /// It can change whenever either moves within `sight_bounds`.
    NeedsRule,
    Unlisted,
}

/// Who watches for whom, and how far. A change of these takes a command, which has the entity judged anew.
const PLAIN: &str =
    "radius lose_radius layers sees requires hidden faction ignores hunts level true_sight sight_limit";
/// The rule itself reports the pairs that wait for these, to be judged in each tick.
const TIMED: &str = "memory grace notice_time search ask_host ask_every";
/// Of the watcher.
const SHAPED: &str = "fov near_radius radius_per_level min_radius max_radius trigger_radius trigger_polygon trigger_margin \
    vertical column";
/// Of the subject.
const EVASIVE: &str = "stealth";

/// Sight does not read these.
const OF_ENTITIES: &str = "speed pause loop visible_from visible_within view_radius view_limit priority chase leash \
    reach help_radius help_every chase_speed spacing patience leash_renews hears pack team create_limit update_limit \
    size leash_time threat_switch host_moves";
/// The index allows for these, or sight does not read them.
const OF_MAPS: &str = "size origin piece_size tile_size eye_height longest_step route_budget view zone_size view_radius \
    view_margin view_vertical view_limit update_rings sight_limit view_walls create_limit update_limit";

/// How an entity's pairs are found.
#[derive(Clone, Copy)]
pub(crate) struct Paces {
    pub as_watcher: Pace,
    pub as_subject: Pace,
}

fn has(list: &str, key: &str) -> bool {
    list.split(' ').any(|listed| listed == key)
}

fn unusual(
    table: &'static [Setting],
    values: impl Iterator<Item = Value>,
    defaults: impl Iterator<Item = Value>,
) -> impl Iterator<Item = &'static str> {
    table.iter().zip(values.zip(defaults)).filter(|(_, (value, usual))| value != usual).map(|(it, _)| it.key)
}

impl Settings {
    /// `is_listed` lets a test strike a setting off the lists.
    pub fn paces(&self, is_listed: impl Fn(&str) -> bool) -> Paces {
        use Pace::{NeedsRule, Plain, Unlisted};
        let pace = |key| match key {
            _ if !is_listed(key) => [Unlisted; 2],
            _ if [PLAIN, TIMED, OF_ENTITIES].iter().any(|list| has(list, key)) => [Plain; 2],
            _ if has(SHAPED, key) => [NeedsRule, Plain],

            _ if has(EVASIVE, key) => [Plain, NeedsRule],
            _ => [Unlisted; 2],
        };
        let paces = unusual(EntityDef::SETTINGS, self.values(), Self::default().values()).map(pace);
        let [as_watcher, as_subject] = paces.fold([Plain; 2], |a, b| [0, 1].map(|role| a[role].max(b[role])));
        Paces { as_watcher, as_subject }
    }
}

impl MapSettings {
    pub fn has_unlisted(&self) -> bool {
        unusual(MapDef::SETTINGS, self.values(), Self::default().values()).any(|key| !has(OF_MAPS, key))
    }
}
