//! Meshes and heights, from the command line.

use crate::desk::{Desk, finish, in_package};

fn desk() -> Desk {
    let desk = Desk::new();
    for name in ["keep.obj", "keep.toml"] {
        desk.file(name, std::fs::read(in_package(&format!("scenarios/{name}"))).unwrap());
    }
    desk
}

fn ask(desk: &Desk, file: &str, lines: &str) -> Vec<serde_json::Value> {
    finish(&mut desk.ninegrid(&format!("pipe {file}")), lines.as_bytes()).ok().json()
}

#[test]
fn a_mesh_runs_by_itself_with_everyone_on_the_floor() {
    let desk = desk();
    let [one, two] = [1, 2].map(|threads| {
        desk.run(&format!("run keep.obj --players 5 --monsters 20 --verify --events - --threads {threads}"))
            .ok()
            .out
    });
    assert!(one == two && one.contains("reached"));
    assert!(!desk.run("check keep.obj --monsters 200").ok().err.contains("floor"));
}

#[test]
fn a_level_is_drawn_floor_by_floor_and_names_what_blocks_a_line() {
    let desk = desk();
    let svg = desk.run("plot keep.toml -o - --tick 40").ok().out;
    assert!(
        svg.contains("floor 2: z from")
            && !svg.contains("floor 3")
            && svg.contains("<polyline class=\"route\"")
    );
    let why = desk.run("explain keep.toml sentry ada --tick 10").ok().out;
    assert!(why.contains("of \"bridge\""), "{why}");
}

#[test]
fn a_run_on_a_level_goes_on_from_a_save_but_not_on_another_level() {
    let desk = desk();
    let whole = desk.run("run keep.toml --events -").ok().out;
    let first = desk.run("run keep.toml --events - --ticks 230 --save half").ok().out;
    assert_eq!(first + &desk.run("run keep.toml --events - --resume half").ok().out, whole);
    desk.file("keep.toml", desk.read("keep.toml").replace("view_radius", "agent_radius = 0.5\nview_radius"));
    desk.run("run keep.toml --resume half").fails(2, &["half", "ground"]);
}

#[test]
fn an_instance_shares_a_declared_level_and_queries_take_heights() {
    let answers = ask(
        &desk(),
        "keep.toml",
        r#"{"do":"add_map","name":"copy","ground":"keep"}
{"do":"line_of_sight","map":"copy","from":[20,8],"to":[26,8],"from_z":4,"to_z":4}
{"do":"line_of_sight","map":"copy","from":[20,8],"to":[26,8],"from_z":0,"to_z":4}
{"do":"route","map":"copy","from":[20,8],"to":[20,8],"to_z":4,"from_z":0}
{"do":"floor","map":"copy","at":[20,8],"z":9}
"#,
    );
    let last = &answers[answers.len() - 4..];
    assert!(last[0]["clear"] == true && last[1]["clear"] == false, "{answers:?}");
    assert!(last[2]["route"].as_array().unwrap().len() > 3 && last[3]["floor"].as_f64() > Some(3.9));
}

#[test]
fn heights_come_from_rows_text_or_a_grey_picture() {
    let (desk, mut picture) = (Desk::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut picture, 3, 2);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&[0, 0, 5, 5, 0, 0, 0, 0, 5, 5, 0, 0]))
        .unwrap();
    desk.file("h.png", picture)
        .file("h.csv", "0;2,5;0\r\n0;2,5;0\r\n")
        .file("h.txt", " 0  2.5 0\n0 2.5 0\n\n");
    for heights in ["[[0, 2.5, 0], [0, 2.5, 0]]", "'h.csv'", "'h.txt'", "'h.png'\nheight_scale = 0.5"] {
        desk.file("w.toml", format!("[[map]]\nname = 'm'\nsize = [40, 9]\nheights = {heights}"));
        assert_eq!(
            ask(&desk, "w.toml", "{\"do\":\"floor\",\"at\":[10,1]}\n").last().unwrap()["floor"],
            1.25,
            "{heights}"
        );
    }
}

#[test]
fn bad_ground_is_refused_with_its_place_and_cause() {
    let desk = desk();
    desk.file("ragged.csv", "1,2,3\n1,2\n").file("empty.obj", "# nothing").file("junk.bin", "junk");
    desk.file("junk.level", "junk").file("junk.nav", "junk").file("odd.r16", [0; 6]);
    for (keys, words) in [
        ("heights = 'ragged.csv'", &["ragged.csv:2", "this row has 2 heights"][..]),
        ("file = 'empty.obj'", &["w.toml:3", "no triangles"]),
        ("navmesh = 'junk.bin'", &["w.toml:3", "no tile set"]),
        ("file = 'keep.obj'\nmax_slope = 100", &["w.toml:4", "max_slope must be from 0 to 90"]),
        ("file = 'junk.level'", &["w.toml:3", "no level that ninegrid has baked"]),
        ("navmesh = 'junk.level'", &["w.toml:3", "must be named as the `file`"]),
        ("file = 'junk.nav'", &["w.toml:3", "must be named as the `navmesh`"]),
        ("file = 'odd.r16'", &["w.toml:3", "must be named as the `heights`"]),
        ("heights = 'odd.r16'", &["w.toml:3", "6 bytes are no square"]),
        ("navmesh = 'junk.nav'\narea_costs = [[1.5, 2]]", &["w.toml:4", "areas are 0 to 63"]),
        ("navmesh = 'junk.nav'\narea_costs = [[1, 0]]", &["w.toml:4", "area 1 costs 0"]),
        ("file = 'keep.obj'\nexclude_flags = 2", &["w.toml:4", "needs Detour's tiles"]),
        ("size = [9, 9]\nmax_climb = 1", &["w.toml:4", "needs a mesh"]),
        (
            "file = 'keep.obj'\n[[monster]]\nname = 'rat'\ncount = 1\narea = [22.2, 17.2, 23, 18]",
            &["no floor"],
        ),
    ] {
        desk.file("w.toml", format!("[[map]]\nname = 'm'\n{keys}")).run("run w.toml").fails(2, words);
    }
}

/// An OBJ file of level rectangles `[x0, y0, x1, y1, z]`.
fn floors(rectangles: &[[f32; 5]]) -> String {
    let face = |&[x0, y0, x1, y1, z]: &[f32; 5]| {
        format!("v {x0} {z} {y0}\nv {x0} {z} {y1}\nv {x1} {z} {y1}\nv {x1} {z} {y0}\nf -4 -3 -2 -1\n")
    };
    rectangles.iter().map(face).collect()
}

#[test]
fn a_raw_heightmap_has_8_or_16_bits_in_either_order() {
    let desk = Desk::new();
    let samples = || (0..17 * 17_u16).map(|index| 1234 * (index % 17) + 99 * (index / 17));
    desk.file("little.r16", Vec::from_iter(samples().flat_map(u16::to_le_bytes)));
    desk.file("big.raw", Vec::from_iter(samples().flat_map(u16::to_be_bytes)));
    desk.file("small.raw", Vec::from_iter(samples().map(|sample| (sample / 257) as u8)));
    for (file, expected) in [("little.r16", 5134.0 / 257.0), ("big.raw", 5134.0 / 257.0), ("small.raw", 19.0)]
    {
        desk.file("w.toml", format!("[[map]]\nname = 'm'\nheights = '{file}'"));
        let answers = ask(&desk, "w.toml", "{\"do\":\"floor\",\"at\":[4,2]}\n");
        assert!((answers.last().unwrap()["floor"].as_f64().unwrap() - expected).abs() < 1e-3, "{file}");
    }
}

#[test]
fn a_text_gltf_finds_its_buffer_beside_it() {
    let desk = Desk::new();
    let corners = [0.0, 0.0, 0.0, 0.0, 0.0, 20.0, 30.0, 0.0, 0.0_f32];
    desk.file(
        "yard.gltf",
        r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[30,0,20]}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,"uri":"yard.data"}]}"#,
    );
    desk.run("check yard.gltf").fails(2, &["yard.gltf", "yard.data"]);
    desk.file("yard.data", corners.map(f32::to_le_bytes).as_flattened());
    assert!(desk.run("check yard.gltf").ok().out.contains("32 x 22"));
}

#[test]
fn detours_tiles_run_by_themselves_and_take_a_filter() {
    let desk = Desk::new();
    let tiles = std::fs::read(in_package("level/tests/level/keep.bin")).unwrap();
    desk.file("keep.nav", &tiles).file("keep.navmesh", &tiles[4..]);
    for file in ["keep.nav", "keep.navmesh"] {
        assert!(
            desk.run(&format!("run {file} --players 5 --monsters 20 --events -"))
                .ok()
                .out
                .contains("reached")
        );
    }
    desk.file(
        "w.toml",
        "[[map]]\nname = 'm'\nnavmesh = 'keep.nav'\narea_costs = [[63, 2]]\nexclude_flags = 1",
    );
    desk.run("check w.toml").fails(2, &["w.toml:3", "nothing is walkable"]);
}

#[test]
fn an_exported_navmesh_is_walked_as_it_is_and_baking_it_gets_a_warning() {
    let desk = Desk::new();
    desk.file(
        "n.obj",
        floors(&[[0.0, 0.0, 8.0, 8.0, 0.0], [8.0, 3.6, 12.0, 4.4, 0.0], [12.0, 0.0, 20.0, 8.0, 0.0]]),
    );
    for (key, event) in [("navmesh", "arrived"), ("file", "blocked")] {
        let walk = "monster = [{ name = 'w', at = [4, 4] }]\ncommand = [{ tick = 2, do = 'walk', name = 'w', to = [16, 4] }]";
        let ran = desk
            .file("w.toml", format!("map = [{{ name = 'm', {key} = 'n.obj' }}]\n{walk}"))
            .run("run w.toml --events -")
            .ok();
        assert!(ran.out.contains(event), "{}", ran.out);
        assert_eq!(ran.err.contains("name it as the `navmesh`"), key == "file");
    }
}

#[test]
fn a_level_in_centimetres_gets_a_hint_that_works() {
    let desk = Desk::new();
    desk.file("hall.obj", floors(&[[0.0, 0.0, 3000.0, 600.0, 0.0]]));
    let keys = "units_per_metre = 100";
    desk.file("w.toml", format!("map = [{{ name = 'm', file = 'hall.obj', {keys} }}]"));
    assert!(desk.run("check hall.obj").ok().err.contains("if its units are centimetres"));
    assert!(desk.run("check w.toml").ok().out.contains("0 warnings"));
}

#[test]
fn check_counts_islands_and_names_what_is_cut_off_or_far_from_any_floor() {
    let desk = Desk::new();
    desk.file("two.obj", floors(&[[0.0, 0.0, 30.0, 30.0, 0.0], [40.0, 0.0, 50.0, 21.0, 5.0]])).file(
        "w.toml",
        "map = [{ name = 'm', file = 'two.obj' }]
        monster = [
          { name = 'fine', at = [0.1, 5], path = [[20, 20], [29.9, 5]] },
          { name = 'marooned', at = [45, 5] },
          { name = 'aloft', at = [5, 5], z = 9 },
          { name = 'guard', at = [9, 9], path = [[20, 20], [45, 5], [35, 20]] },
        ]
        object = [{ name = 'lamp', at = [5, 5], z = 9 }]",
    );
    let ran = desk.run("check w.toml").ok();
    assert!(
        ran.out.contains("2 islands; the largest has 83%") && ran.out.contains("4 warnings"),
        "{}",
        ran.out
    );
    for words in [
        "w.toml:4: monster `marooned` is cut off from the rest",
        "w.toml:5: monster `aloft` is far from any floor",
        "waypoint 2 of monster `guard`, at [45, 5], is cut off",
        "waypoint 3 of monster `guard`, at [35, 20], is far from any floor",
    ] {
        assert!(ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn a_baked_file_stands_in_for_its_mesh_even_for_a_save() {
    let desk = desk();
    let whole = desk.run("run keep.toml --events -").ok().out;
    let first = desk.run("run keep.toml --events - --ticks 230 --save half").ok().out;
    desk.run("bake keep.toml -o keep.bin").fails(2, &["must end in .level"]);
    desk.run("bake keep.toml -o keep.level").ok();
    desk.file("keep.toml", desk.read("keep.toml").replace("keep.obj", "keep.level"));
    assert_eq!(first + &desk.run("run keep.toml --events - --resume half").ok().out, whole);
    assert!(desk.run("check keep.level").ok().out.contains("navmesh: "));
}

#[test]
fn an_instance_has_the_units_of_its_level() {
    let desk = Desk::new();
    desk.file("hall.obj", floors(&[[0.0, 0.0, 3000.0, 600.0, 0.0]])).file(
        "w.toml",
        "map = [{ name = 'm', file = 'hall.obj', units_per_metre = 100 }]
         command = [
           { tick = 1, do = 'add_map', name = 'copy', ground = 'm' },
           { tick = 1, do = 'spawn_monster', name = 'rat', map = 'copy', at = [300, 300], chase = true, min_reach = 50 },
           { tick = 1, do = 'spawn_player', name = 'ada', map = 'copy', at = [900, 300] },
           { tick = 1, do = 'spawn_monster', name = 'bat', map = 'm', at = [300, 300], chase = true, min_reach = 50 },
         ]",
    );
    assert!(desk.run("run w.toml --ticks 1").ok().out.contains("rat spotted ada"));
    assert!(!desk.run("check w.toml").ok().err.contains("`bat`: min_reach"));
}
