//! What a Tiled map takes from its tilesets and properties, and isometric maps.

use ninegrid::Value;
use ninegrid_cli::input::{Options, Problems, load};
use serde_json::json;

use crate::desk::Desk;
use crate::tiled_maps::{Tiles, walls};

fn xml(inside: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="20" height="20" tilewidth="16" tileheight="16">{inside}</map>"#
    )
}

fn isometric(inside: &str) -> String {
    xml(inside).replacen("orthogonal", "isometric", 1).replacen(r#"tilewidth="16""#, r#"tilewidth="32""#, 1)
}

fn tileset([width, height]: [u32; 2], inside: &str) -> String {
    format!(r#"<tileset firstgid="1" tilewidth="{width}" tileheight="{height}">{inside}</tileset>"#)
}

/// With one tile, at 5, 5.
fn layer(name: &str, gid: u32) -> String {
    format!(
        r#"<layer name="{name}" width="6" height="6"><data encoding="csv">{}{gid}</data></layer>"#,
        "0,".repeat(35)
    )
}

fn colliding(object: &str) -> String {
    format!(r#"<objectgroup name="collision">{object}</objectgroup>"#)
}

fn shaped(shape: &str) -> String {
    format!(r#"<tile id="0"><objectgroup><object {shape}/></objectgroup></tile>"#)
}

/// A setting of the only monster.
fn setting(desk: &Desk, file: &str, key: &str) -> Option<Value> {
    let scenario = load(&desk.path(file), &Options::default(), &mut Problems::default());
    assert_eq!(scenario.spawns.len(), 1);
    scenario.spawns[0].def.get(key).cloned()
}

fn spawn(attributes: &str, properties: &str) -> String {
    format!(
        r#"<objectgroup><object x="88" y="88" {attributes}><properties>{properties}</properties></object></objectgroup>"#
    )
}

#[test]
fn objects_cover_what_tiled_draws() {
    let (desk, tile) = (Desk::new(), r#"<object gid="1" x="80" y="96" width="16" height="16"/>"#);
    let (plain, shifted) = (tileset([16, 16], ""), tileset([16, 16], r#"<tileoffset x="32" y="16"/>"#));
    for (map, expected) in [
        (xml(&(shifted.clone() + &colliding(tile))), vec![(7, 6)]),
        (
            xml(&(shifted + &colliding(r#"<object gid="1" x="80" y="96" width="32" height="16"/>"#))),
            vec![(9, 6), (10, 6)],
        ),
        (xml(&(plain + &colliding(r#"<object gid="1" x="80" y="96"/>"#))), vec![(5, 5)]),
        (
            xml(&(tileset([64, 64], r#"<tile id="0"><image width="16" height="32"/></tile>"#)
                + &colliding(r#"<object gid="1" x="80" y="96"/>"#))),
            vec![(5, 4), (5, 5)],
        ),
        (
            xml(&colliding(r#"<object x="80" y="96" width="32" height="16"><editorhint/></object>"#)),
            vec![(5, 6), (6, 6)],
        ),
        (isometric(&layer("collision", 1)), vec![(5, 5)]),
        // One tile to the right on the screen is one along x and one back along y.
        (isometric(&layer("collision", 1).replace("<layer", r#"<layer offsetx="32""#)), vec![(6, 4)]),
        (isometric(&colliding(r#"<object x="80" y="96" width="32" height="16"/>"#)), vec![(5, 6), (6, 6)]),
        (
            isometric(&colliding(r#"<object x="80" y="96" width="32" height="16" rotation="180"/>"#)),
            vec![(3, 5), (4, 5)],
        ),
        (
            isometric(&(tileset([32, 64], "") + &colliding(r#"<object gid="1" x="96" y="96"/>"#))),
            vec![(5, 5)],
        ),
    ] {
        assert_eq!(walls(desk.file("m.tmx", &map), "m.tmx"), Tiles::from_iter(expected), "{map}");
    }
}

#[test]
fn without_a_collision_layer_the_tileset_gives_the_walls() {
    let collides = |value| {
        format!(r#"<tile id="0"><properties><property name="collides" value="{value}"/></properties></tile>"#)
    };
    let (desk, trunk) = (Desk::new(), tileset([32, 32], &shaped(r#"x="0" y="16" width="16" height="16""#)));
    let diamond = tileset(
        [32, 48],
        &(String::from(r#"<grid orientation="isometric" width="32" height="16"/>"#)
            + &shaped(r#"width="16" height="16""#)),
    );
    let object = r#"<objectgroup><object gid="1" x="80" y="96" width="64" height="32"/></objectgroup>"#;
    for (map, expected) in [
        (xml(&(tileset([16, 16], &collides("true")) + &layer("World", 1))), vec![(5, 5)]),
        (xml(&(tileset([16, 16], &shaped(r#"width="16" height="16""#)) + &layer("World", 1))), vec![(5, 5)]),
        (xml(&(trunk.clone() + &layer("World", 1))), vec![(5, 5)]),
        (xml(&(trunk.clone() + &layer("World", 0x8000_0001))), vec![(6, 5)]),
        (xml(&(trunk.clone() + &layer("World", 0x4000_0001))), vec![(5, 4)]),
        (xml(&(trunk.clone() + &layer("World", 0x2000_0001))), vec![(6, 4)]),
        (xml(&(trunk.clone() + &layer("World", 0xA000_0001))), vec![(5, 4)]),
        (xml(&(trunk.clone() + object)), vec![(5, 5), (6, 5)]),
        (
            xml(&(trunk + &layer("World", 1) + &colliding(r#"<object width="16" height="16"/>"#))),
            vec![(0, 0)],
        ),
        (isometric(&(diamond + &layer("World", 1))), vec![(5, 5)]),
    ] {
        assert_eq!(walls(desk.file("m.tmx", &map), "m.tmx"), Tiles::from_iter(expected), "{map}");
    }
    let new = json!({ "firstgid": 1, "tiles": [{ "id": 1, "properties": [{ "name": "collides", "value": true }] }] });
    let old = json!({ "firstgid": 1, "tiles": { "1": { "terrain": [0] } }, "tileproperties": { "1": { "collides": true } } });
    let shapes = json!({ "firstgid": 1, "tiles": [{ "id": 1, "objectgroup": { "objects": [{ "width": 8, "height": 8 }] } }] });
    for tileset in [new, old, shapes] {
        let layer = json!({ "type": "tilelayer", "width": 2, "height": 1, "data": [1, 2] });
        let map = json!({ "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8, "tilesets": [tileset], "layers": [layer] });
        assert_eq!(walls(desk.file("m.json", map.to_string()), "m.json"), Tiles::from([(1, 0)]));
    }

    desk.file("w.toml", "[[map]]\nname = 'm'\nfile = 'm.json'\n");
    assert_eq!(walls(&desk, "w.toml"), Tiles::from([(1, 0)]));
    desk.file("w.toml", desk.read("w.toml") + "tile_walls = false\n")
        .run("check w.toml")
        .fails(0, &["no walls"]);
    desk.file("m.tmx", xml(&(tileset([16, 16], &collides("false")) + &layer("World", 1))))
        .run("check m.tmx")
        .fails(0, &["no walls"]);
    desk.file("m.tmx", xml(&(tileset([16, 16], &shaped(r#"width="16" height="2""#)) + &layer("World", 1))));
    desk.run("check m.tmx").fails(0, &["no wall comes of 1 collision shape"]);
}

#[test]
fn a_scenario_names_its_layers_outright() {
    let block = |name: &str, x: u32| {
        format!(r#"<objectgroup name="{name}"><object x="{}" width="16" height="16"/></objectgroup>"#, 16 * x)
    };
    let layers = [
        block("Collision", 0),
        format!(r#"<group name="Rock">{}</group>"#, block("a", 1)),
        block("water collision", 2),
        block("Fog", 3),
    ];
    let desk = Desk::new();
    desk.file("m.tmx", xml(&layers.concat()));
    let obstacles = |keys: &str| {
        desk.file("w.toml", format!("[[map]]\nname = 'm'\nfile = 'm.tmx'\n{keys}\n"));
        let scenario = load(&desk.path("w.toml"), &Options::default(), &mut Problems::default());
        let areas = scenario.maps[0]
            .def
            .settings()
            .filter_map(|(_, value)| if let Value::Areas(areas) = value { Some(areas) } else { None });
        Vec::from_iter(areas.map(|areas| Vec::from_iter(areas.iter().map(|area| area[0] as u32))))
    };
    assert_eq!(obstacles(""), [vec![0, 2], vec![], vec![]]);
    assert_eq!(obstacles("wall_layers = ['Rock']"), [vec![1], vec![], vec![]]);
    assert_eq!(obstacles("barrier_layers = ['water collision']\nscreen_layers = ['Fog']"), [[0], [2], [3]]);
    desk.file("w.toml", desk.read("w.toml") + "wall_layers = ['rock']\n")
        .run("check w.toml")
        .fails(2, &["w.toml:6", "did you mean `Rock`?"]);
    desk.file("w.toml", "[[map]]\nname = 'm'\nsize = [5, 5]\ntile_walls = true\n")
        .run("check w.toml")
        .fails(2, &["needs a Tiled map"]);
}

#[test]
fn lists_and_the_members_of_classes_apply() {
    let desk = Desk::new();
    let list = r#"<property name="ignores" type="list"><item type="int" value="1"/><item type="int" value="4"/></property>"#;
    let class = r#"<property name="senses" type="class"><properties><property name="radius" value="1"/><property name="fov" value="9"/></properties></property>"#;
    desk.file(
        "m.tmx",
        xml(&spawn(r#"type="spawn""#, &format!(r#"{list}{class}<property name="fov" value="90"/>"#))),
    );
    let properties = json!([
        { "name": "ignores", "type": "list", "value": [{ "type": "int", "value": 1 }, { "type": "int", "value": 4 }] },
        { "name": "senses", "type": "class", "value": { "radius": 1, "fov": 9 } },
        { "name": "fov", "value": 90 },
    ]);
    let layer = json!({ "type": "objectgroup", "objects": [{ "type": "spawn", "properties": properties }] });
    desk.file(
        "m.tmj",
        json!({ "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "layers": [layer] }).to_string(),
    );
    for file in ["m.tmx", "m.tmj"] {
        let expected = [Value::Set(vec![1, 4]), Value::Number(1.0), Value::Number(90.0)].map(Some);
        assert_eq!(["ignores", "radius", "fov"].map(|key| setting(&desk, file, key)), expected);
    }
}

#[test]
fn what_an_object_has_hides_what_it_inherits() {
    let desk = Desk::new();
    desk.file("a.tx", r#"<template><object type="spawn"><properties><property name="ignores" value="1"/></properties></object></template>"#);
    let ignores =
        |own| setting(desk.file("m.tmx", xml(&spawn(r#"template="a.tx""#, own))), "m.tmx", "ignores");
    assert_eq!(
        ["", r#"<property name="ignores" value=""/>"#].map(ignores),
        [Some(Value::Set(vec![1])), None]
    );
    desk.file(
        "m.tmx",
        xml(&(tileset([16, 16], r#"<tile id="0" type="creature"/>"#)
            + &spawn(r#"class="spawn" gid="1""#, ""))),
    );
    assert_eq!(desk.spawned("m.tmx").len(), 1);
}

#[test]
fn a_property_named_like_any_setting_is_read() {
    let desk = Desk::new();
    desk.file("m.tmx", xml(&spawn(r#"type="spawn""#, r#"<property name="z" value="7"/>"#)));
    assert!(desk.run("run m.tmx --ticks 1 --positions - --with-z").ok().out.ends_with(",7\n"));
}

#[test]
fn a_thin_wall_bars_the_tiles_that_it_runs_through() {
    let desk = Desk::new();
    let of = |object: &str| walls(desk.file("m.tmx", xml(&colliding(object))), "m.tmx");
    assert_eq!(of(r#"<object x="16" y="33" width="48" height="2"/>"#), Tiles::from([(1, 2), (2, 2), (3, 2)]));
    assert_eq!(
        of(r#"<object x="18" y="16" width="32" height="2" rotation="90"/>"#),
        Tiles::from([(1, 1), (1, 2)])
    );
    assert_eq!(
        of(r#"<object x="20" y="20"><polyline points="0,0 16,0 48,32"/></object>"#),
        Tiles::from([(1, 1), (2, 1), (3, 2), (4, 3)])
    );
    desk.file("m.tmx", xml(&colliding(r#"<object x="17" y="17" width="3" height="3"/>"#)));
    desk.run("check m.tmx").fails(0, &["no wall comes of 1 collision shape"]);
}
