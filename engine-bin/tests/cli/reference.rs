//! The manual's reference of settings follows from their declarations. `NINEGRID_GENERATE=1` writes it anew.

use ninegrid::{Domain, EntityKind};
use ninegrid_cli::input::keys::{self, Key, Shape};

use crate::desk::in_package;

const INTRODUCTION: &str = "# Settings

<!-- Generated from the declarations of the settings. Do not edit. -->

The settings that most games use come first, in bold. The keys are spelt as in a [scenario](scenarios.md). In Rust \
and C++ those of maps and entities are methods, with `looped` for `loop`; Node and C# spell them in their own case. Those \
that are for files alone come last, and a program gets them by [opening the file](importing.md).

A *unit* is your world's unit of length, and the defaults suit metres unless the map has `units_per_metre`. A *chaser* is a \
monster with `chase`, and a *subject* is whoever is looked at.
";

/// Those that most games use.
const COMMON: &str = "size view_radius walls view_walls view_limit units_per_metre speed path loop wander hidden team \
    radius fov chase chase_speed reach leash help_radius trigger_radius file navmesh heights agent_radius";

fn unit_and_range(key: &Key) -> (&'static str, String) {
    let unit = match key.name {
        "facing" | "fov" | "max_slope" => "degrees",
        "speed" | "chase_speed" => "units a second",
        "tick_rate" => "ticks a second",
        "stealth" | "threat_switch" | "height_scale" => "",
        _ => "units",
    };
    let (unit, range) = match (key.shape, key.domain) {
        _ if key.name == "threat_switch" => (unit, "1 or more"),
        _ if key.name == "route_budget" => ("steps", "64 or more"),
        _ if key.name == "area_costs" => ("", "list of `[area, cost]`"),
        _ if key.name == "update_rings" => ("units, ticks", "list of `[distance, period]`"),
        (_, Some(Domain::UpTo(most))) => return (unit, format!("0 to {most}")),
        (_, Some(Domain::Length)) => (unit, "0 or more"),
        (_, Some(Domain::Size)) => (unit, "above 0"),
        (Shape::Number, _) => (unit, "a number"),
        (Shape::Seconds, _) => ("seconds", "0 or more, or `inf`"),
        (Shape::Reach, _) => (unit, "0 or more, or `inf`"),
        (Shape::Flag, _) => ("", "true or false"),
        (Shape::UpTo(most @ ..=65_535), _) => return ("", format!("0 to {most}")),
        (Shape::ListOf(Shape::UpTo(most @ ..=65_535)), _) => return ("", format!("list of 0 to {most}")),
        (Shape::Whole | Shape::UpTo(_), _) => ("", "a whole number"),
        (Shape::ListOf(Shape::UpTo(_)), _) => ("", "list of whole numbers"),
        (Shape::OneOf(words), _) => return ("", format!("`\"{}\"`", words.join("\"`, `\""))),
        (Shape::Name, _) => ("", "text"),
        (Shape::ListOf(Shape::Name), _) => ("", "list of texts"),
        (Shape::Point | Shape::Place, _) => (unit, "`[x, y]`"),
        (Shape::ListOf(Shape::Point), _) => (unit, "list of `[x, y]`"),
        (Shape::ListOf(Shape::Place), _) => (unit, "list of `[x, y]` or `[x, y, z]`"),
        (Shape::Area, _) => (unit, "`[x0, y0, x1, y1]`"),
        (Shape::ListOf(Shape::Area), _) => (unit, "list of `[x0, y0, x1, y1]`"),
        (Shape::Bytes, _) => ("", "text, or list of 0 to 255"),
        (Shape::Grid, _) => (unit, "rows of numbers, or a file"),
        (Shape::ListOf(_), _) => ("", "list of tables"),
        (Shape::Table | Shape::Columns, _) => ("", "a table"),
    };
    (unit, range.into())
}

fn table(title: &str, lead: &str, keys: impl IntoIterator<Item = Key>) -> String {
    let is_common = |key: &Key| COMMON.split_whitespace().any(|name| name == key.name);
    let mut keys = Vec::from_iter(keys);
    keys.sort_by_key(|key| !is_common(key));
    let row = |key: Key| {
        let (meaning, default) = key.doc.split_once(" Default").unwrap_or((key.doc, ""));
        let default = if key.required { "required" } else { default.trim_matches([':', ' ', '.']) };
        let (unit, range) = unit_and_range(&key);
        let bold = if is_common(&key) { "**" } else { "" };
        let meaning = meaning
            .trim_start_matches("Monsters: ")
            .trim_start_matches("Players: ")
            .trim_start_matches("Objects: ");
        let (initial, rest) = meaning.split_at(1);
        format!(
            "| {bold}`{}`{bold} | {unit} | {range} | {default} | {}{rest} |\n",
            key.name,
            initial.to_uppercase()
        )
    };
    let rows = String::from_iter(keys.into_iter().map(row));
    format!(
        "\n## {title}\n\n{lead}\n\n| key | unit | range | default | meaning |\n|---|---|---|---|---|\n{rows}"
    )
}

fn of_engine() -> String {
    let mut text = String::from(
        "\n## The engine\n\nA program gives these as it makes or restores an engine. A save holds only `tick_rate` and `seed`. \
         In Node, `threads` is 1 by default.\n\n| key | default | meaning |\n|---|---|---|\n",
    );
    for setting in ninegrid::calls::ENGINE_SETTINGS {
        let (meaning, default) = setting.doc.split_once(" Default ").unwrap();
        text += &format!("| `{}` | {} | {meaning} |\n", setting.key, default.trim_end_matches('.'));
    }
    text
}

fn reference() -> String {
    let [players, monsters, objects] =
        [EntityKind::Player, EntityKind::Monster, EntityKind::Object].map(keys::of_entity);
    let has = |keys: &[Key], key: &Key| keys.iter().any(|it| it.name == key.name);
    let but =
        |keys: &[Key], others: &[Key]| Vec::from_iter(keys.iter().copied().filter(|key| !has(others, key)));
    let shared =
        Vec::from_iter(players.iter().copied().filter(|key| has(&monsters, key) && has(&objects, key)));
    let is_of_files = |key: &Key| ["name", "map", "at", "count", "area", "kind"].contains(&key.name);
    let of_files = Vec::from_iter(monsters.iter().copied().filter(is_of_files));
    let not_of_kinds = but(&Vec::from_iter(keys::of_imported_monster()), &keys::of_kind_table());
    let not_of_kinds = String::from_iter(not_of_kinds.iter().map(|key| format!("`{}`, ", key.name)));
    let in_scenarios = format!(
        "These keys are for each `[[player]]`, `[[monster]]` or `[[object]]`. A table `[kind.NAME]` holds settings \
         that several monsters share: any but {not_of_kinds}and `path`."
    );
    [
        INTRODUCTION.into(),
of_engine(),
        table("Maps", "Only in a scenario does a map have a `name`.", keys::of_map()),
        table(
            "Every entity",
            "A program may also give a `tag`: its own number for the entity, which comes back in every event.",
            but(&shared, &of_files),
        ),
        table("Monsters", "See [sight](rules.md#sight) and [fights](fights.md).", but(&but(&monsters, &shared), &of_files)),
        table("Players", "See [crowds](clients.md#crowds).", but(&players, &shared)),
        table(
            "Objects",
            "An object with a shape is a [trigger](rules.md#triggers). It also takes `vertical`, `column`, `ignores` and `hunts`.",
            but(&objects, &monsters),
        ),
        table("Entities in a scenario", &in_scenarios, of_files),
        table("The top of a scenario", "These keys stand before its first table.", keys::TOP.to_vec()),
        table(
            "Maps from files",
            "These keys of a `[[map]]` are for [Tiled maps](importing.md#tiled-maps) and for [ground](ground.md). A `file` \
             or a `navmesh` takes the place of `size` and `origin`.",
            but(&keys::of_declared_map(), &keys::of_map()),
        ),
    ]
    .concat()
}

#[test]
fn the_reference_of_settings_is_current() {
    let page = in_package("../docs/settings.md");
    if std::env::var_os("NINEGRID_GENERATE").is_some() {
        std::fs::write(&page, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(page).unwrap() == reference(), "run this with NINEGRID_GENERATE=1");
}
