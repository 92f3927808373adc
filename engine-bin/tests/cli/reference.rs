//! The manual's reference of settings follows from their declarations. `NINEGRID_GENERATE=1` writes it anew.

use ninegrid::{Domain, EntityKind};
use ninegrid_cli::input::keys::{self, Key, Shape};

use crate::desk::in_package;

const INTRODUCTION: &str = "# Settings

<!-- Generated from the declarations of the settings. Do not edit. -->

The keys are spelt as in a [scenario](scenarios.md), and as in C, C++ and C#. In Rust each setting of a map or an entity \
is a method of `MapDef` or `EntityDef`, with `looped` for `loop`, and Node spells them in camel case.

A *unit* is your world's unit of length, and the defaults suit metres unless the map has `units_per_metre`. No length or coordinate may be larger than \
1,048,576. A *chaser* is a monster with `chase`, and a *subject* is whoever is looked at.
";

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
        _ if key.name == "route_budget" => ("tiles", "64 or more"),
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
    let row = |key: Key| {
        let (meaning, default) = key.doc.split_once(" Default").unwrap_or((key.doc, ""));
        let default = if key.required { "required" } else { default.trim_matches([':', ' ', '.']) };
        let (unit, range) = unit_and_range(&key);
        format!("| `{}` | {unit} | {range} | {default} | {meaning} |\n", key.name)
    };
    let rows = String::from_iter(keys.into_iter().map(row));
    format!(
        "\n## {title}\n\n{lead}\n\n| key | unit | range | default | meaning |\n|---|---|---|---|---|\n{rows}"
    )
}

fn reference() -> String {
    let [players, monsters, objects] =
        [EntityKind::Player, EntityKind::Monster, EntityKind::Object].map(keys::of_entity);
    let has = |keys: &[Key], key: &Key| keys.iter().any(|it| it.name == key.name);
    let but =
        |keys: &[Key], others: &[Key]| Vec::from_iter(keys.iter().copied().filter(|key| !has(others, key)));
    let shared =
        Vec::from_iter(players.iter().copied().filter(|key| has(&monsters, key) && has(&objects, key)));
    let not_of_kinds = but(&Vec::from_iter(keys::of_imported_monster()), &keys::of_kind_table());
    let not_of_kinds = String::from_iter(not_of_kinds.iter().map(|key| format!("`{}`, ", key.name)));
    let of_monsters = format!(
        "[Sight](rules.md#sight) and [fights](fights.md) have the rules. In a scenario, a table `[kind.NAME]` holds settings \
         that several monsters share: any but {not_of_kinds}and `path`."
    );
    [
        INTRODUCTION.into(),
        table("Maps", "Each is a `[[map]]` in a scenario. Outside scenarios a map has no `name`.", keys::of_map()),
        table(
            "Every entity",
            "Each is a `[[player]]`, `[[monster]]` or `[[object]]` in a scenario. The first five keys are for scenarios \
             alone. A program gives the map and the place as it spawns, and perhaps a `tag`: its own number for the \
             entity, which comes back in every event.",
            shared.clone(),
        ),
        table("Players", "[Serving clients](clients.md) and [crowds](crowds.md) have the rules.", but(&players, &shared)),
        table("Monsters", &of_monsters, but(&monsters, &shared)),
        table("Objects", "An object with a shape is a [trigger](rules.md#triggers).", but(&objects, &shared)),
        table("The top of a scenario", "A program sets `tick_rate` and `seed` on its `Config`.", keys::TOP.to_vec()),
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
