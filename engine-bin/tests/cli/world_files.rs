//! The crate that opens for a server whatever `run` opens.

use ninegrid::{Config, Engine, ErrorKind, Up, Value};
use ninegrid_world::{Error, WorldFile};

use crate::desk::{Desk, in_package};

const TOWN: &str = r#"<map orientation="orthogonal" width="20" height="10" tilewidth="16" tileheight="16">
 <properties><property name="Music" value="harp.ogg"/></properties>
 <objectgroup name="collision">
  <object id="1" x="160" y="0" width="16" height="64"/>
  <object id="2" name="gate" x="160" y="64" width="16" height="32"/>
 </objectgroup>
 <objectgroup name="things" offsetx="16">
  <object id="3" name="to the cave" type="warp" x="0" y="16" width="32" height="32">
   <properties>
    <property name="targetMap" value="007"/><property name="locked" type="bool" value="false"/>
   </properties>
  </object>
  <object id="4" x="48" y="16" rotation="90"><polyline points="0,0 32,0 32,-16"/></object>
  <object id="5" name="guard" type="spawn" x="48" y="16">
   <properties><property name="path" type="object" value="4"/><property name="HP" type="int" value="30"/></properties>
   <point/>
  </object>
  <object id="6" name="rat" type="spawn" x="96" y="0" width="96" height="64">
   <properties><property name="count" value="3"/><property name="leash" value="3"/></properties>
  </object>
 </objectgroup>
</map>"#;

fn open(name: &str, text: &str) -> Result<WorldFile, Error> {
    WorldFile::open(Desk::new().file(name, text).path(name))
}

#[test]
fn a_tiled_map_gives_what_it_holds_for_the_game() {
    let file = open("town.tmx", TOWN).unwrap();
    let [map] = file.maps() else { panic!("{file:?}") };
    assert_eq!((&*map.name, map.properties.text("Music")), ("town", Some("harp.ogg")));
    let [gate, warp, line] = &map.markers[..] else { panic!("{:?}", map.markers) };
    assert_eq!((&*gate.name, &*gate.layer, gate.area), ("gate", "collision", [10.0, 4.0, 11.0, 6.0]));
    assert_eq!((&*warp.kind, warp.at, warp.properties.text("targetMap")), ("warp", [2.0, 2.0], Some("007")));
    assert_eq!(warp.properties.get("locked"), Some(&Value::Flag(false)));
    assert_eq!(line.points, [[4.0, 1.0], [4.0, 3.0], [5.0, 3.0]]);

    let [guard, rat, ..] = file.spawns() else { panic!("{file:?}") };
    assert_eq!((&*guard.kind, guard.area), ("guard", None));
    assert_eq!(Vec::from_iter(guard.properties.iter()), [("HP", &Value::Number(30.0))]);
    let patrol = ninegrid::EntityDef::new().path([[4.0, 1.0], [4.0, 3.0], [5.0, 3.0], [4.0, 3.0]]);
    assert_eq!(guard.def(Up::Z), patrol.looped(true).tag(1));
    assert_eq!((&*rat.name, rat.area), ("rat-1", Some([7.0, 0.0, 13.0, 4.0])));
    let [warning] = file.warnings() else { panic!("{:?}", file.warnings()) };
    assert!(warning.contains("town.tmx:18: monster `rat`: leash has no effect"), "{warning}");
}

#[test]
fn a_table_keeps_its_other_columns_and_tells_only_of_a_slip() {
    let file =
        open("mobs.csv", "map,kind,x,y,Loot Table,raduis\ncave,bat,1,2,0012,\nhill,elk,3,4,,5\n").unwrap();
    let [bat, elk] = file.spawns() else { panic!("{file:?}") };
    assert_eq!((bat.properties.text("Loot Table"), &*file.maps()[elk.map].name), (Some("0012"), "hill"));
    let [warning] = file.warnings() else { panic!("{:?}", file.warnings()) };
    assert!(warning.ends_with("the column `raduis` is no setting; did you mean `radius`?"), "{warning}");
}

#[test]
fn every_error_is_named_with_its_line() {
    let text = "[[map]]\nname = 'm'\nsize = [9, 9]\n[[monster]]\nname = 'a'\nat = [50, 1]\n[[monster]]\nname = 'b'\nat = [1, 50]";
    let message = open("w.toml", text).unwrap_err().to_string();
    let [first, second] = Vec::from_iter(message.lines())[..] else { panic!("{message}") };
    assert!(first.contains("w.toml:6: monster `a`") && second.contains("w.toml:9: monster `b`"), "{message}");
}

#[test]
fn everyone_goes_where_run_has_them_go_with_either_axis_up() {
    let desk = Desk::new();
    desk.file("town.tmx", TOWN);
    for path in [desk.path("town.tmx"), in_package("bindings/cpp/examples/keep.toml")] {
        let file = WorldFile::open(&path).unwrap();
        let ran = desk.run(&format!("run {} --ticks 60 --positions - --with-z", path.display())).ok().out;
        for up in [Up::Y, Up::Z] {
            let mut engine = Engine::new(file.config().up(up)).unwrap();
            let entities = file.spawn_all(&mut engine).unwrap().entities;
            for _ in 0..60 {
                engine.tick().unwrap();
            }
            for (spawn, id) in file.spawns().iter().zip(entities) {
                let info = engine.entity_info(id).unwrap();
                let [x, y] = info.position;
                let row = ran.lines().rfind(|row| row.contains(&format!(",{},", spawn.name))).unwrap();
                assert!(row.ends_with(&format!(",{x},{y},{}", info.z)), "{row}, against {info:?}");
            }
        }
    }
}

#[test]
fn a_respawn_takes_a_new_open_place_in_its_area() {
    let file = open("town.tmx", TOWN).unwrap();
    let mut engine = Engine::new(Config::new()).unwrap();
    let map = file.spawn_all(&mut engine).unwrap().maps[0];
    engine.set_wall(map, [7.0, 0.0, 10.0, 4.0], true).unwrap();
    let mut before = [0.0; 2];
    for _ in 0..20 {
        engine.tick().unwrap();
        let rat = file.respawn(&mut engine, 2, map).unwrap();
        let at @ [x, y] = engine.entity_info(rat).unwrap().position;
        assert!(at != before && (11.0..=13.0).contains(&x) && y <= 4.0, "{at:?}");
        before = at;
    }
    assert!(matches!(file.respawn(&mut engine, 5, map), Err(Error::Spawn(ErrorKind::InvalidValue, _))));
}

#[test]
fn a_refused_spawn_all_leaves_nothing() {
    let file = open("town.tmx", TOWN).unwrap();
    let mut engine = Engine::new(Config::new()).unwrap();
    let error = file.spawn_all_with(&mut engine, |_| ninegrid::MapDef::new([6.0, 6.0])).unwrap_err();
    assert!(matches!(error, Error::Engine(error) if error.kind() == ErrorKind::OffMap));
    assert_eq!((engine.maps().count(), engine.tick().unwrap().counters().monsters), (0, 0));
}

#[test]
fn two_files_share_an_engine_without_sharing_tags() -> Result<(), Error> {
    let desk = Desk::new();
    let path = desk.file("town.tmx", TOWN).path("town.tmx");
    let [one, other] = [WorldFile::open(&path)?, WorldFile::open_with_tags(&path, 1000)?];
    let mut engine = Engine::new(Config::new())?;
    one.spawn_all(&mut engine)?;
    let spawned = other.spawn_all(&mut engine)?;
    assert_eq!(engine.find(1001), Some(spawned.entities[1]));
    assert_eq!(other.spawn_of(1001).map(|it| &it.name), one.spawn_of(2).map(|it| &it.name));
    assert!(other.spawn_of(2).is_none() && other.respawn(&mut engine, 1001, spawned.maps[0]).is_ok());
    assert!(WorldFile::open_with_tags(&path, u64::MAX).is_err());
    Ok(())
}

#[test]
fn a_property_that_is_nearly_a_setting_gets_a_warning() -> Result<(), Error> {
    let desk = Desk::new();
    let map = TOWN.replace(r#"name="HP""#, r#"name="raduis""#);
    let file = WorldFile::open(desk.file("town.tmx", map).path("town.tmx"))?;
    assert!(file.warnings().iter().any(|it| it.contains("`raduis` is no setting; did you mean `radius`?")));
    assert_eq!(WorldFile::open(in_package("bindings/node/examples/game/fort.tmx"))?.warnings(), [""; 0]);
    Ok(())
}
