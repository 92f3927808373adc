//! Settings that can have no effect where they stand.

use super::{EntityDef, MapDef, MapSettings, Setting, Settings, ViewMode};
use crate::event::EntityKind;

/// Keys, whether they lack what they need, and what that is.
type Need = (&'static str, bool, &'static str);

fn idle(table: &[Setting], needs: &[Need], is_unusual: impl Fn(usize) -> bool) -> Vec<String> {
    let unmet = needs.iter().filter(|need| need.1);
    let keys = unmet.flat_map(|&(keys, _, what)| keys.split(' ').map(move |key| (key, what)));
    keys.filter(|(key, _)| table.iter().position(|setting| setting.key == *key).is_some_and(&is_unusual))
        .map(|(key, what)| format!("{key} has no effect {what}"))
        .collect()
}

impl Settings {
    pub fn warnings(&self, kind: EntityKind, view: ViewMode, units_per_metre: f32) -> Vec<String> {
        let is_object = kind == EntityKind::Object;
        let is_off = view == ViewMode::Off;
        let is_player = kind == EntityKind::Player;
        let is_trigger = self.trigger_radius > 0.0 || !self.trigger_polygon.is_empty();
        let needs = [
            ("view_radius", is_player && view == ViewMode::Off, "while the map has view = \"off\""),
            ("view_radius", !is_player && self.team == 0, "without a team to see for"),
            ("true_sight", is_object && self.view_radius.is_none(), "on an object without view_radius"),
            ("team create_limit update_limit", is_off, "on a map whose view is off"),
            ("view_limit priority visible_from visible_within", is_off, "on a map whose view is off"),
            ("true_sight", is_off && is_player, "on a map whose view is off"),
            ("min_radius max_radius", self.radius_per_level == 0.0, "without radius_per_level"),
            ("ask_every", !self.ask_host, "without ask_host"),
            ("stealth level faction", is_object, "on an object, since nobody watches for one"),
            (
                "trigger_margin vertical sees ignores hunts",
                is_object && !is_trigger,
                "on an object that is no trigger",
            ),
            ("column", is_object && self.trigger_radius == 0.0, "on an object without trigger_radius"),
            ("reach min_reach help_radius help_every spacing watches_in_fight", !self.chase, "without chase"),
            ("leash", !self.chase, "without chase, unless it flees"),
            ("chase_speed patience", !self.chase, "without chase, unless it flees or follows"),
            ("min_reach", self.chase && self.min_reach > 0.85 * self.reach, "beyond 85% of reach"),
            ("leash_renews leash_time threat_switch host_moves search pack", !self.chase, "without chase"),
            (
                "help_every",
                self.chase && self.help_radius == 0.0 && self.pack.is_none(),
                "without help_radius or a pack",
            ),
            ("speed chase_speed pause loop", self.chase && self.host_moves, "beside host_moves"),
            ("memory", self.chase && self.search > 0.0, "beside search"),
        ];
        let values = Vec::from_iter(self.values());
        let defaults = Vec::from_iter(Self::defaults(units_per_metre).values());
        idle(EntityDef::SETTINGS, &needs, |index| values[index] != defaults[index])
    }
}

impl EntityDef {
    /// A sentence for each setting that can have no effect on such an entity, on a map in metres with this view. The
    /// engine writes the same to its log.
    pub fn warnings(&self, kind: EntityKind, view: ViewMode) -> Vec<String> {
        self.over(Settings::default()).warnings(kind, view, 1.0)
    }
}

impl MapDef {
    /// A sentence for each setting that can have no effect on this map. The engine writes the same to its log.
    pub fn warnings(&self) -> Vec<String> {
        let view = self.settings.view;
        let needs = [
            ("eye_height", self.ground.is_none(), "on a map without ground"),
            ("view_linger", !self.settings.view_walls, "without view_walls"),
            ("zone_size", view != ViewMode::Zones, "unless view is \"zones\""),
            ("view_radius", view != ViewMode::Radius, "unless view is \"radius\""),
            (
                "view_margin view_vertical view_limit update_rings view_walls create_limit update_limit",
                view == ViewMode::Off,
                "while view is \"off\"",
            ),
        ];
        let defaults = MapSettings::defaults(self.settings.units_per_metre);
        let is_unusual = |index| self.settings.values().nth(index) != defaults.values().nth(index);
        idle(Self::SETTINGS, &needs, is_unusual)
    }
}
