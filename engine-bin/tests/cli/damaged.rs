//! Damaged input is refused or read, and never panics.

use ninegrid::Config;
use ninegrid_cli::input::{Options, Problems, load};
use ninegrid_cli::session::Session;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::desk::{Desk, in_package};

const TMX: &str = r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8" infinite="0"><layer name="collision" width="3" height="2"><data encoding="csv">0,1,0,0,0,1</data></layer><objectgroup name="collision" offsetx="1"><object x="1" y="9" rotation="10"><polygon points="0,0 9,0 0,9"/></object><object type="spawn" x="0" y="0" width="8" height="8"><properties><property name="count" value="2"/></properties></object></objectgroup></map>"#;
const TMJ: &str = r#"{"infinite":true,"width":2,"height":2,"tilewidth":8,"tileheight":8,"layers":[{"type":"tilelayer","name":"collision","chunks":[{"x":-2,"y":0,"width":2,"height":1,"data":[1,0]}]},{"type":"objectgroup","objects":[{"type":"spawn","x":4,"y":4,"point":true}]}]}"#;
const SPLINTERS: &[&str] = &[
    "",
    "0",
    "-",
    "99",
    "e38",
    "e-45",
    ".",
    "nan",
    "inf",
    "\"",
    "[",
    "]",
    "{",
    "}",
    ",",
    "=",
    "\n",
    "\r",
    "\0",
    "é",
    "\u{FEFF}",
    "\u{1b}",
    "4294967296",
    "true",
    "<",
    ";",
];

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let read = |path: &str| std::fs::read(in_package(path)).unwrap();
    vec![
        ("w.toml", read("scenarios/starter.toml")),
        ("w.toml", read("scenarios/stealth.toml")),
        ("w.toml", read("tests/v1/every-command.toml")),
        ("log", read("tests/v1/every-command.commands")),
        ("w.csv", "map;kind;x;y;count;radius\na;rat;1,5;2;3;4\nb;;7;8;;\n".into()),
        ("w.csv", read("tests/v1/every-command.trace.csv")),
        ("w.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n".into()),
        ("w.tmx", TMX.into()),
        ("w.tmj", TMJ.into()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases * 8, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_files_never_panic(sample: Index, wounds in prop::collection::vec((any::<Index>(), 0usize..4, prop::sample::select(SPLINTERS), any::<u8>()), 1..4)) {
        let (desk, (name, mut bytes)) = (Desk::new(), sample.get(&samples()).clone());
        for (at, length, splinter, byte) in wounds {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), splinter.bytes().chain((byte > 240).then_some(byte)));
        }
        for file in ["toml", "spawns.csv", "trace.csv"].map(|suffix| format!("every-command.{suffix}")) {
            desk.file(&file, std::fs::read(in_package("tests/v1").join(&file)).unwrap());
        }
        let (world, commands) = if name == "log" { ("every-command.toml", vec![desk.path(name)]) } else { (name, vec![]) };
        let mut problems = Problems::default();
        let scenario = load(&desk.file(name, &bytes).path(world), &Options { commands, ..Options::default() }, &mut problems);
        let session = Session::new(scenario, Config::new().threads(1), &mut problems, |_, _| {});
        for shown in problems.drain().take(100).map(|problem| problem.render(false)) {
            prop_assert!(shown.contains(desk.path("").to_str().unwrap()) && !shown.contains(['\u{1b}', '\0']), "{}", shown);
        }
        if let Some(mut session) = session.filter(|_| problems.errors == 0) {
            prop_assert_eq!((0..30).find_map(|_| session.tick().err()).map(|it| it.reason), None);
        }
    }
}
