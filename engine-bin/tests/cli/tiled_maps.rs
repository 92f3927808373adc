//! Tiled maps, with the `tiled` crate as an independent reader of the XML.

use std::collections::BTreeSet;
use std::io::Write;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use ninegrid::{Config, Engine};
use ninegrid_cli::input::{Options, Problems, load};
use serde_json::json;

use crate::desk::Desk;

pub type Tiles = BTreeSet<(i32, i32)>;

const GIDS: [u32; 12] = [0, 1, 0, 0, 0x8000_0001, 0, 0, 2, 0, 0, 0, 1];
const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="8" tilecount="4" columns="2"><image source="absent.png" width="32" height="16"/><tile id="2" type="spawn"/></tileset>"#;

fn xml(size: i32, infinite: u8, layers: &str) -> String {
    format!(
        "<map version=\"1.10\" orientation=\"orthogonal\" width=\"{size}\" height=\"{size}\" tilewidth=\"16\" tileheight=\"8\" infinite=\"{infinite}\">\n{TILESET}\n{layers}\n</map>"
    )
}

pub fn walls(desk: &Desk, file: &str) -> Tiles {
    let (mut problems, mut engine) = (Problems::default(), Engine::new(Config::new().threads(1)).unwrap());
    let scenario = load(&desk.path(file), &Options::default(), &mut problems);
    let messages = problems.drain().map(|problem| problem.message);
    assert_eq!(Vec::from_iter(messages.filter(|it| !it.contains("sorts"))), [""; 0]);
    let map = engine.add_map(scenario.maps[0].def.clone()).unwrap();
    let walls = engine.walls(map).unwrap().into_iter().map(|wall| wall.map(|edge| edge as i32));
    walls.flat_map(|[x0, y0, x1, y1]| (x0..x1).flat_map(move |x| (y0..y1).map(move |y| (x, y)))).collect()
}

fn by_the_tiled_crate(desk: &Desk) -> Tiles {
    let map = tiled::Loader::new().load_tmx_map(desk.path("m.tmx")).unwrap();
    let layer = map.layers().last().unwrap().as_tile_layer().unwrap();
    (-20..20)
        .flat_map(|x| (-20..20).map(move |y| (x, y)))
        .filter(|&(x, y)| layer.get_tile(x, y).is_some())
        .collect()
}

fn packed(compression: &str) -> String {
    let raw: Vec<u8> = GIDS.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut bytes = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut bytes, Default::default()).write_all(&raw).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut bytes, Default::default()).write_all(&raw).unwrap(),
        "zstd" => {
            ruzstd::encoding::compress(&raw[..], &mut bytes, ruzstd::encoding::CompressionLevel::Fastest)
        }
        _ => bytes = raw,
    }
    BASE64_STANDARD.encode(bytes)
}

#[test]
fn every_layer_encoding_gives_the_same_walls_in_xml_and_json() {
    let (desk, expected) = (Desk::new(), Tiles::from([(1, 0), (0, 1), (3, 1), (3, 2)]));
    let layer = |data: &str| {
        xml(
            4,
            0,
            &format!(
                r#"<layer name="Ground" width="1" height="1"><data encoding="csv">1</data></layer><layer name="My COLLISION" width="4" height="3">{data}</layer>"#
            ),
        )
    };
    let as_json = |mut layer: serde_json::Value| {
        layer.as_object_mut().unwrap().extend(
            [("type", json!("tilelayer")), ("name", json!("a")), ("width", json!(4)), ("height", json!(3))]
                .map(|(key, value)| (key.to_owned(), value)),
        );
        json!({ "type": "map", "width": 4, "height": 4, "tilewidth": 16, "tileheight": 8, "layers": [{ "type": "group", "name": "Collisions", "layers": [layer] }] }).to_string()
    };
    desk.file(
        "m.tmx",
        layer(&format!("<data encoding=\"csv\">\n{}\n</data>", GIDS.map(|gid| gid.to_string()).join(","))),
    )
    .file("m.tmj", as_json(json!({ "data": GIDS })));
    assert_eq!(
        [walls(&desk, "m.tmx"), walls(&desk, "m.tmj"), by_the_tiled_crate(&desk)],
        [&expected; 3].map(Clone::clone)
    );
    assert_eq!(
        walls(
            desk.file(
                "m.tmx",
                layer(&format!("<data>{}</data>", GIDS.map(|gid| format!("<tile gid=\"{gid}\"/>")).concat()))
            ),
            "m.tmx"
        ),
        expected
    );
    for compression in ["", "zlib", "gzip", "zstd"] {
        desk.file(
            "m.tmx",
            layer(&format!(
                "<data encoding=\"base64\" compression=\"{compression}\">\n  {}\n</data>",
                packed(compression)
            )),
        );
        desk.file(
            "m.json",
            as_json(json!({ "encoding": "base64", "compression": compression, "data": packed(compression) })),
        );
        assert_eq!(
            [walls(&desk, "m.tmx"), walls(&desk, "m.json")],
            [&expected; 2].map(Clone::clone),
            "{compression}"
        );
    }
}

#[test]
fn an_infinite_map_reaches_as_far_as_its_chunks() {
    let desk = Desk::new();
    desk.file("m.tmx", xml(2, 1, &format!(r#"<layer name="collision" width="2" height="2"><data encoding="base64" compression="zlib"><chunk x="-16" y="16" width="4" height="3">{}</chunk></data></layer>"#, packed("zlib"))));
    let layer = json!({ "type": "tilelayer", "name": "collision", "chunks": [{ "x": -16, "y": 16, "width": 4, "height": 3, "data": GIDS }] });
    desk.file("m.tmj", json!({ "infinite": true, "width": 2, "height": 2, "tilewidth": 16, "tileheight": 8, "layers": [layer] }).to_string());
    let expected = Tiles::from([(-15, 16), (-16, 17), (-13, 17), (-13, 18)]);
    assert_eq!(
        [walls(&desk, "m.tmx"), walls(&desk, "m.tmj"), by_the_tiled_crate(&desk)],
        [&expected; 3].map(Clone::clone)
    );
}

#[test]
fn a_layer_offset_moves_its_chunks_and_the_edge_of_an_infinite_map() {
    let layer = r#"<layer name="collision" offsetx="-32"><data encoding="csv"><chunk x="0" y="0" width="2" height="1">1,0</chunk></data></layer>"#;
    assert_eq!(walls(Desk::new().file("m.tmx", xml(2, 1, layer)), "m.tmx"), Tiles::from([(-2, 0)]));
}

#[test]
fn shapes_cover_the_tiles_whose_centres_they_hold() {
    let desk = Desk::new();
    desk.file("parts/block.tx", r#"<template><object width="32" height="8"/></template>"#);
    for (object, expected) in [
        (r#"<object x="9" y="0" width="32" height="8"/>"#, vec![(1, 0), (2, 0)]),
        (r#"<object x="32" y="0" width="16" height="16" rotation="90"/>"#, vec![(1, 0), (1, 1)]),
        (
            r#"<object x="4" y="2" width="40" height="20"><ellipse/></object>"#,
            vec![(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)],
        ),
        (r#"<object x="0" y="0"><polygon points="0,0 33,0 0,17"/></object>"#, vec![(0, 0), (1, 0), (0, 1)]),
        (r#"<object gid="1" x="16" y="24" width="16" height="8"/>"#, vec![(1, 2)]),
        (r#"<object template="parts/block.tx" x="0" y="16"/>"#, vec![(0, 2), (1, 2)]),
    ] {
        desk.file("m.tmx", xml(4, 0, &format!(r#"<group offsetx="16"><objectgroup name="collision" offsetx="-16">{object}</objectgroup></group>"#)));
        assert_eq!(walls(&desk, "m.tmx"), Tiles::from_iter(expected), "{object}");
    }
}

#[test]
fn spawn_objects_become_monsters_off_the_walls() {
    let objects = r#"<objectgroup name="collision"><object x="0" y="0" width="64" height="80"/></objectgroup><objectgroup name="things">
        <object name="rat" type="spawn" x="0" y="0"><properties><property name="max_beings" value="20"/></properties></object>
        <object name="rat" class="spawn" x="48" y="8" width="16" height="8"><properties><property name="radius" type="float" value="0.5"/></properties></object>
        <object name="owl" gid="3" x="144" y="80" width="16" height="8"/>
        <object name="door" type="warp" x="1" y="1"/></objectgroup>"#;
    let desk = Desk::new();
    desk.file("m.tmx", xml(10, 0, objects))
        .file("w.toml", "[[map]]\nname = \"m\"\nfile = \"m.tmx\"\n[kind.owl]\nradius = 3\n");
    let spawned = desk.spawned("w.toml");
    assert_eq!((spawned.len(), spawned[20].as_str()), (22, "rat-21,m,4.5,1.5"));
    assert!(
        spawned[21].starts_with("owl-1,m,9.")
            && spawned.iter().all(|row| row.split(',').nth(2).unwrap().parse::<f32>().unwrap() >= 4.0)
    );
    assert!(
        desk.run("explain w.toml --tick 1 rat-21 owl-1")
            .fails(0, &["nearest open"])
            .out
            .contains("beyond 0.5 (radius)")
    );
    assert!(desk.run("explain w.toml --tick 1 owl-1 rat-21").ok().out.contains("beyond 3 (radius)"));
    desk.run("run m.tmx --players 5 --verify").ok();
}

#[test]
fn what_cannot_be_represented_is_refused_by_name() {
    let layer =
        |data: &str| xml(2, 0, &format!(r#"<layer name="collision" width="2" height="2">{data}</layer>"#));
    for (map, words) in [
        (xml(2, 0, "").replace("orthogonal", "hexagonal"), ["m.tmx:1", "hexagonal"]),
        (layer(r#"<data encoding="csv">1,1,1</data>"#), ["m.tmx:3", "there are 3"]),
        (layer(r#"<data encoding="base64" compression="lzma">AAAA</data>"#), ["m.tmx:3", "lzma"]),
        (xml(2, 0, r#"<objectgroup><object template="absent.tx"/></objectgroup>"#), ["m.tmx:3", "absent.tx"]),
        (xml(20_000, 0, ""), ["m.tmx:1", "268435456 tiles"]),
        (xml(2, 0, &"<group>".repeat(50_000)), ["m.tmx:3", "nested deeper"]),
    ] {
        Desk::new().file("m.tmx", map).run("run m.tmx").fails(2, &words);
    }
}
