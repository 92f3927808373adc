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
    for (keys, words) in [
        ("heights = 'ragged.csv'", &["ragged.csv:2", "this row has 2 heights"][..]),
        ("file = 'empty.obj'", &["w.toml:3", "no triangles"]),
        ("navmesh = 'junk.bin'", &["w.toml:3", "no tile set"]),
        ("file = 'keep.obj'\nmax_slope = 100", &["w.toml:4", "max_slope must be from 0 to 90"]),
        ("size = [9, 9]\nmax_climb = 1", &["w.toml:4", "needs a mesh"]),
        (
            "file = 'keep.obj'\n[[monster]]\nname = 'rat'\ncount = 1\narea = [22.2, 17.2, 23, 18]",
            &["no floor"],
        ),
    ] {
        desk.file("w.toml", format!("[[map]]\nname = 'm'\n{keys}")).run("run w.toml").fails(2, words);
    }
}
