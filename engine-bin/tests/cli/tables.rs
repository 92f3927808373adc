//! Spawn tables, traces and grids, and text files as people save them.

use encoding_rs::{GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use crate::desk::{Desk, FIELD};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// The same text in the forms that any text file takes.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (format!("\u{FEFF}{text}"), text.replace('\n', "\r\n"));
    let spaced = format!("\n\n{}", text.replace('\n', "\n\n"));
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&format!("\u{FEFF}{windows}"), u16::to_le_bytes),
        marked.into(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        spaced.into(),
    ]
}

/// And in those that only a sheet takes.
fn as_exported(text: &str) -> Vec<Vec<u8>> {
    let (header, rows) = text.split_once('\n').unwrap();
    let each_row = |change: &dyn Fn(Vec<&str>) -> String| {
        text.lines().map(|row| change(row.split(',').collect()) + "\n").collect::<String>()
    };
    let sheets = [
        text.replace(',', ";"),
        text.replace(',', ";").replace('.', ","),
        text.replace(',', "\t").replace('.', ","),
        format!("sep=;\n{}", text.replace(',', ";")),
        format!("Our world; draft 2,,\n,,\n{text},,,\n"),
        format!("{}\n{rows}", header.to_uppercase().replace(',', " , ")),
        each_row(&|cells| cells.iter().rev().copied().collect::<Vec<_>>().join(",")),
        each_row(&|cells| format!("\"{}\",,", cells.join("\",\"").replace('.', ","))),
    ];
    sheets.into_iter().map(Vec::from).chain(as_saved(text)).collect()
}

#[test]
fn a_spawn_table_reads_the_same_however_it_was_saved() {
    let (desk, table) = (
        Desk::new(),
        "map,type,name,count,x,y,radius,notes\ncave,rat,,2,1.5,-2,,a\n,rat,,,3,4.25,2.5,\ncave,,Žofie,,1000,0.125,,\ncave,,,,7,7,,\n",
    );
    let expected = [
        "rat-1,cave,1.5,-2",
        "rat-2,cave,1.5,-2",
        "rat-3,world,3,4.25",
        "Žofie,cave,1000,0.125",
        "monster-1,cave,7,7",
    ];
    for saved in as_exported(table) {
        assert_eq!(
            desk.file("t.csv", &saved).spawned("t.csv"),
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
        assert!(desk.run("explain t.csv --tick 1 rat-3 rat-1").ok().out.contains("different maps"));
    }
    assert_eq!(
        desk.file("t.csv", table).run("check t.csv").ok().err.matches("ignoring the columns `notes`").count(),
        1
    );
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    desk.file("w.toml", "tick_rate = 2\nticks = 9\ntraces = [\"t.csv\"]\n");
    let trace = "time,id,map,x,y\n11.5,7,a,9,9\n13,7,b,-5,0\n10.5,7,a,0,0\n11.5,7,a,3,1.5\n12,8,a,1,1\n";
    let expected = "tick,name,map,x,y\n1,7,a,0,0\n2,7,a,1.5,0.75\n3,7,a,3,1.5\n4,8,a,1,1\n6,7,b,-5,0\n";
    for saved in as_exported(trace) {
        assert_eq!(desk.file("t.csv", &saved).run("run w.toml --positions - --verify").ok().out, expected);
    }
}

#[test]
fn scenarios_and_logs_read_the_same_however_they_were_saved() {
    let desk = Desk::new();
    let scenario = format!("spawns = [\"怪物/表.csv\"]\n{FIELD}[[player]]\nname = \"勇者\"\nat = [50, 50]\n");
    let log = "{\"tick\":2,\"do\":\"despawn\",\"name\":\"勇者\"}\n{\"tick\":1,\"do\":\"move\",\"name\":\"勇者\",\"to\":[5,5]}\n";
    desk.file("世界/怪物/表.csv", "x,y\n1,1\n");
    for (scenario, log) in as_saved(&scenario).into_iter().zip(as_saved(log)) {
        let ran =
            desk.file("世界/w.toml", scenario).file("log", log).run("run 世界/w.toml --commands log").ok();
        assert!(
            ran.out.contains("monster-1 spotted 勇者") && ran.out.contains("monster-1 lost 勇者 (despawn)")
        );
    }
}

#[test]
fn a_legacy_encoding_is_guessed_aloud_and_can_be_overridden() {
    let desk = Desk::new();
    for (encoding, names) in [
        (GBK, &["野猪", "哥布林战士", "骷髅弓箭手", "黑熊", "蝙蝠"][..]),
        (SHIFT_JIS, &["おおかみ", "ゴブリンの戦士", "こうもり"]),
        (WINDOWS_1252, &["Bär", "Größe", "Araña", "Crâne d'œuf", "Élan"]),
        (WINDOWS_1250, &["Łoś", "Żółty wąż", "Niedźwiedź", "Pająk", "Strażnik", "Książę", "Wściekły pies"]),
        (WINDOWS_1251, &["Серый волк", "Медведь", "Летучая мышь"]),
        (UTF_8, &["Як"]),
    ] {
        let rows = String::from_iter(names.iter().map(|name| format!("{name},1,2\n")));
        desk.file("t.csv", encoding.encode(&format!("name,x,y\n{rows}")).0);
        assert_eq!(
            desk.spawned("t.csv"),
            Vec::from_iter(names.iter().map(|name| format!("{name},world,1,2")))
        );
        let note = format!("read as {}, a guess that --encoding overrides", encoding.name());
        assert_eq!(desk.run("check t.csv").ok().err.contains(&note), encoding != UTF_8);
    }
    desk.file("t.csv", utf16("name,x,y\nBär,1,2\n", u16::to_le_bytes))
        .run("check t.csv")
        .fails(2, &["--encoding utf-16le"]);
    assert_eq!(desk.spawned("t.csv --encoding utf-16le"), ["Bär,world,1,2"]);
    desk.file("t.csv", GBK.encode("kind,x,y\n狼,1,2\n").0);
    desk.file("w.toml", format!("spawns = ['t.csv']\n{FIELD}[kind.'狼']\nradius = 1\n"));
    assert!(
        desk.run("explain w.toml --encoding gbk --players 1 --tick 1 狼-1 player-1")
            .ok()
            .out
            .contains(" 1 (radius)")
    );
    assert_eq!(
        desk.file("t.csv", b"name,x,y\n\xC0\xC7,1,2\n").spawned("t.csv --encoding windows-1252"),
        ["ÀÇ,world,1,2"]
    );
    desk.run("check t.csv --encoding utf-8").fails(2, &["t.csv:2", "not valid UTF-8"]);
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (table, words) in [
        ("x,y\n1,2\n1,5,2,5\n", ["t.csv:3", "4 cells"]),
        ("x\ty\n\n1,234\t2\n", ["t.csv:3", "thousands separator"]),
        ("x,y\n1,\n", ["t.csv:2", "`y` is blank"]),
        ("x,y\n1,ten\n", ["t.csv:2", "not a number"]),
        ("x,y,X\n1,2,3\n", ["t.csv:1", "two columns"]),
        ("x,y,notes\n1,2,\"open\n3,4,\n", ["t.csv:2", "never closes"]),
        ("x,y,name\n1,2,\"a\n3,4,b\"\n", ["t.csv:2", "runs on"]),
        ("x;y\n900;1.200\n", ["t.csv:2", "thousands separator"]),
        ("kind,x,y\nrat,1,2\n//a,\"b\nrat,3,4\"\n", ["t.csv:3", "quote"]),
        ("kind,x,y\n#rat,1,2\n", ["t.csv:2", "start a comment with //"]),
        ("time,id,name,x,y\n0,1,bo,0,0\n1,2,bo,5,5\n", ["t.csv:3", "two ids"]),
        ("x,y,name\n1,2,a\n3,4,a\n", ["t.csv:3", "taken"]),
        ("x,y,chase\n1,2,maybe\n", ["t.csv:2", "neither true nor false"]),
        ("a,b\n1,2\n", ["t.csv:1", "`x` and `y`"]),
    ] {
        Desk::new().file("t.csv", table).run("run t.csv").fails(2, &words);
    }
}

#[test]
fn a_table_in_a_scenario_takes_its_kinds_and_overrides_them() {
    let desk = Desk::new();
    desk.file(
        "w.toml",
        format!(
            "spawns = [\"t.csv\"]\n{FIELD}[kind.owl]\nradius = 40\n[[player]]\nname = \"ada\"\nat = [30, 0]\n"
        ),
    );
    desk.file("t.csv", "Kind,X,Y,Radius,Lose Radius\nowl,0,0,,\nowl,0,0,5,\nmole,0,0,,\nmole,0,0,35,50\n");
    let events = desk.run("run w.toml --events -").ok().json();
    assert_eq!(
        events
            .iter()
            .filter(|event| event["event"] == "spotted")
            .map(|event| &event["observer"])
            .collect::<Vec<_>>(),
        ["owl-1", "mole-2"]
    );
}

#[test]
fn a_direct_run_adds_players_and_takes_its_scale() {
    let desk = Desk::new();
    let ran = desk
        .file("t.csv", "x,y\n0,0\n90000,-70000\n")
        .run("run t.csv --players 30 --radius 500 --view-radius 1500 --verify")
        .ok();
    assert!(ran.out.contains("2 monsters, 30 players") && ran.out.contains("spotted player-"), "{}", ran.out);
    desk.run("run camp.toml --radius 5").fails(2, &["direct runs"]);
}

#[test]
fn a_grid_gives_its_walls() {
    let desk = Desk::new();
    for grid in as_saved("type octile\nheight 2\nwidth 4\nmap\n.G@T\nSW..\n") {
        let ran = desk.file("g.map", grid).run("check g.map --players 3").ok();
        assert!(
            ran.out.contains("4 x 2 from [0, 0]") && ran.out.contains("3 players, 0 objects, 3 wall tiles"),
            "{}",
            ran.out
        );
    }
    desk.file("g.map", "type octile\nheight 2\nwidth 4\nmap\n....\n...\n")
        .run("run g.map")
        .fails(2, &["g.map:6", "3 tiles"]);
}

#[test]
fn names_that_differ_by_a_slip_get_a_warning() {
    let desk = Desk::new();
    desk.file("t.csv", "map,x,y\ncave,1,2\nCave,3,4\n")
        .run("run t.csv")
        .fails(0, &["t.csv:3", "are two maps"]);
    desk.file("t.csv", "time,name,x,y\n0,ada,1,2\n1,ada,2,2\n2,ada.,3,4\n")
        .run("run t.csv")
        .fails(0, &["t.csv:4", "`ada` and `ada.` are two players"]);
}

#[test]
fn names_that_only_look_alike_get_a_warning() {
    let desk = Desk::new();
    for (one, other) in [("Fusilae\u{301}", "Fusila\u{E9}"), ("cave1", "ｃａｖｅ１")] {
        desk.file("t.csv", format!("map,x,y\n{one},1,2\n{other},3,4\n"))
            .run("check t.csv")
            .fails(0, &["t.csv:3", "look alike"]);
        desk.file("t.csv", format!("kind,x,y\n{one},1,2\n"))
            .file("w.toml", format!("spawns = ['t.csv']\n[kind.'{other}']\n"));
        desk.run("check w.toml").fails(0, &["t.csv:2", "are two kinds"]);
    }
}

#[test]
fn comments_and_a_row_of_types_are_skipped_aloud_and_a_sum_is_a_name() {
    let desk = Desk::new();
    desk.file("t.csv", "Map,X,Y,Count,Class\nTEXT,float32,REAL,INT,TEXT\n//old,0,0,9,SLIME\nfield,50,50,2,HORNET\n // and so on\nSum,1,1,1,Total\n");
    assert_eq!(desk.spawned("t.csv"), ["HORNET-1,field,50,50", "HORNET-2,field,50,50", "Total-1,Sum,1,1"]);
    desk.run("check t.csv")
        .fails(0, &["t.csv:2: skipping this row of types", "t.csv:3: skipping 2 rows starting with //"]);
    desk.file("t.csv", "x,y\n1,2\nREAL,REAL\n").run("check t.csv").fails(2, &["t.csv:3", "not a number"]);
}

#[test]
fn rows_that_a_quoted_cell_swallows_are_named() {
    let desk = Desk::new();
    desk.file("t.csv", "name,x,y,note\na,1,2,\"oops\nb,3,4,x\nc,5,6,\"also\nd,7,8,z\n");
    desk.run("check t.csv").fails(0, &["warning: t.csv:2", "swallows lines 3 to 4"]);
    let ran = desk.file("t.csv", "name,x,y,note\na,1,2,\"a note\nof two lines\"\n").run("check t.csv").ok();
    assert!(ran.out.ends_with("0 warnings\n"), "{}", ran.err);
}

#[test]
fn a_language_has_both_its_flags_or_neither() {
    let desk = Desk::new();
    for (yes, no) in [
        ("VERO", "FALSO"),
        ("VERDADEIRO", "FALSO"),
        ("VERDADERO", "FALSO"),
        ("WAHR", "FALSCH"),
        ("VRAI", "FAUX"),
    ] {
        desk.file("t.csv", format!("name;x;y;hidden\nghost;1,5;1;{yes}\nrat;1;1;{no}\n"));
        let events = desk.run("run t.csv --players 1 --ticks 1 --events -").ok().json();
        let seen = events.iter().filter(|event| event["event"] == "appear").map(|event| &event["subject"]);
        assert_eq!(Vec::from_iter(seen), ["rat"]);
    }
}

#[test]
fn a_file_of_another_extension_is_read_for_what_it_is_or_refused_by_name() {
    let desk = Desk::new();
    assert_eq!(desk.file("t.dat", "name\tx\ty\nrat\t1\t2\n").spawned("t.dat"), ["rat,world,1,2"]);
    assert_eq!(
        desk.file("w", format!("# name,x,y\n{FIELD}[[player]]\nname = 'a'\nat = [1, 2]\n")).spawned("w"),
        ["a,field,1,2"]
    );
    desk.file("w.scene", format!("{FIELD}size = \n")).run("check w.scene").fails(2, &["w.scene:4"]);
    for (file, text, words) in [
        ("a.ldtk", "{}", "LDtk"),
        ("a.json", r#"{"__header__": {}, "levels": []}"#, "LDtk"),
        ("a.xlsx", "PK\u{3}\u{4}\0", "workbook"),
        ("a.SQL", "INSERT INTO spawns (id, x, y, z) VALUES (1, 2, 3, 4);", "SQL"),
        ("a.xml", "<spawns/>", "not a Tiled map"),
        ("a.lua", "return { x = 1 }", "no header row"),
    ] {
        desk.file(file, text).run(&format!("run {file}")).fails(2, &[file, words]);
    }
    desk.file("w.toml", "spawns = ['a.xlsx']\n").run("check w.toml").fails(2, &["w.toml:1", "workbook"]);
}
