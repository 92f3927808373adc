//! Files that are easily taken for something that they are not.

use crate::desk::Desk;

fn wall_tiles(desk: &Desk, file: &str, keys: &str) -> String {
    desk.file("w.toml", format!("[[map]]\nname = 'm'\nfile = '{file}'\n{keys}"));
    let out = desk.run("check w.toml").ok().out;
    out.split(", ")
        .find(|part| part.contains(" wall tile"))
        .map_or("0", |part| part.split(' ').next().unwrap())
        .into()
}

fn tmx(tileset: &str, layers: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="4" height="4" tilewidth="32" tileheight="32">{tileset}{layers}</map>"#
    )
}

fn layer(name: &str, tiles: &str) -> String {
    format!(r#"<layer name="{name}" width="4" height="4"><data encoding="csv">{tiles}</data></layer>"#)
}

#[test]
fn a_scenario_says_which_tiles_are_walls() {
    let desk = Desk::new();
    desk.file("a.tmx", tmx("", &layer("Collision", "2,2,2,2,2,1,1,2,2,1,1,2,2,2,2,2")));
    desk.run("check a.tmx").fails(0, &["warning", "4 of number 1, 12 of number 2", "wall_tiles"]);
    assert_eq!(wall_tiles(&desk, "a.tmx", "wall_tiles = [2]"), "12");
    assert_eq!(wall_tiles(&desk, "a.tmx", "wall_tiles = [2, 3]"), "12");
    desk.run("check w.toml").fails(0, &["no wall layer has this tile"]);

    let json = r#"{"width":3,"height":1,"tilewidth":32,"tileheight":32,"tilesets":[{"firstgid":1,"tileproperties":{"1":{"c":""}}}],
        "layers":[{"name":"ground","type":"tilelayer","width":3,"height":1,"data":[1,2,1]}]}"#;
    assert_eq!(wall_tiles(desk.file("b.json", json), "b.json", "wall_property = 'c'"), "1");
}

#[test]
fn walls_lie_where_tiled_draws_them() {
    let desk = Desk::new();
    let tileset = |side: u32, keys: &str| {
        let shape = format!(
            r#"<tile id="0"><objectgroup><object x="0" y="0" width="{side}" height="{side}"/></objectgroup></tile>"#
        );
        format!(r#"<tileset firstgid="1" tilewidth="{side}" tileheight="{side}" {keys}>{shape}</tileset>"#)
    };
    let corner = layer("ground", "0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0");
    let wide = r#"<objectgroup><object gid="1" x="0" y="64" width="96" height="32"/></objectgroup>"#;
    let note = r#"<objectgroup name="collision"><object x="0" y="0" width="64" height="64"><text>to do</text></object></objectgroup>"#;
    for (map, walls) in [
        (tmx(&tileset(128, ""), &corner), "16"),
        (tmx(&tileset(128, r#"tilerendersize="grid""#), &corner), "1"),
        (tmx(&tileset(32, ""), wide), "3"),
        (tmx(&tileset(32, r#"fillmode="preserve-aspect-fit""#), wide), "1"),
        (tmx("", note), "0"),
    ] {
        assert_eq!(wall_tiles(desk.file("a.tmx", &map), "a.tmx", ""), walls, "{map}");
    }
}

#[test]
fn spawn_areas_are_read_once_they_are_mapped() {
    let desk = Desk::new();
    desk.file(
        "t.csv",
        "npc_id,count,loc_x,loc_y,ax,ay,bx,by\n7,1,30010,30020,0,0,0,0\n8,15,0,0,30000,30000,30100,30050\n",
    );
    desk.run("check t.csv").fails(0, &["warning", "15 monsters stand at 0, 0"]);
    desk.run("check t.csv --columns x0=ax").fails(2, &["all of `x0`"]);
    let rows = desk.spawned("t.csv --columns x0=ax,y0=ay,x1=bx,y1=by");
    let places =
        std::collections::BTreeSet::from_iter(rows.iter().map(|row| row.split_once("world,").unwrap().1));
    assert!(
        rows[0].ends_with("30010,30020")
            && places.len() == 16
            && places.iter().all(|at| at.starts_with("300")),
        "{rows:?}"
    );
}

#[test]
fn traces_are_told_from_tables() {
    let desk = Desk::new();
    for (table, players) in [
        ("frame_index,actor_index,x,y\n0,0,10,10\n0,1,20,10\n1,0,10.5,10\n1,1,20,10.5\n", "2 players"),
        ("timestamp;x;y\n0,5;1,25;0\n1,0;2,25;0\n1,5;3,25;0\n", "1 player"),
        ("time,name,x_position,y_position\n0,ada,10,10\n1,ada,15,10\n", "1 player"),
    ] {
        let out = desk.file("t.csv", table).run("run t.csv").fails(0, &["read as a trace"]).out;
        assert!(out.contains(&format!("0 monsters, {players}")), "{out}");
    }
    desk.file("t.csv", "time,x,y\n0,1,1\n0,2,2\n")
        .run("run t.csv --columns time")
        .fails(2, &["times repeat"]);
    desk.file("t.csv", "timestamp,player,x,y\n0,ada,10,10\n120000,ada,310,310\n");
    desk.run("run t.csv --ticks 1").fails(0, &["warning", "33 hours", "--time-unit ms"]);
    assert!(desk.run("run t.csv --time-unit ms").ok().out.contains("2,401 at 20 a second"));
}

#[test]
fn a_slip_is_called_by_its_name() {
    let desk = Desk::new();
    for (name, text, status, words) in [
        ("t.csv", "map,type,x,y\ncave,rat,12,40\ncave,bat,30,44\nTotal,,42,84\n", 0, "row of totals"),
        ("t.csv", "x,y\n#DIV/0!,4\n", 2, "spreadsheet's error"),
        ("t.csv", "x,y,type\n1,4,#N/A\n", 0, "spreadsheet's error"),
        ("t.csv", "share,x,y\n#DIV/0!,1,4\n", 0, "ignoring"),
        ("s.xml", "<spawns><spawn centerx='100'/></spawns>", 2, "convert it to a CSV table"),
        ("w.toml", "ticks =\u{A0}400\n", 2, "a no-break space"),
        ("w.toml", "[[map]]\nname = \u{201C}m\u{201D}\n", 2, "a curly quote"),
    ] {
        desk.file(name, text).run(&format!("check {name}")).fails(status, &[words]);
    }
}
