//! Moves that clients ask for.

use ninegrid::{AlertKind, Config, Engine, ErrorKind, MapDef, Pose, Result, Up};

use crate::field::{Field, def};

const WALL: [f32; 4] = [2.0, -10.0, 3.0, 10.0];

fn is_near([x, y]: [f32; 2], [wanted_x, wanted_y]: [f32; 2]) -> bool {
    (x - wanted_x).abs() < 0.05 && (y - wanted_y).abs() < 0.05
}

#[test]
fn an_honest_client_is_where_it_says_even_if_its_packets_come_bunched() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0, 0.0], def().speed(5.0));
    for bunch in 0..10 {
        for step in 1..=8 {
            field.engine.advance(ada, [0.25 * (8 * bunch + step) as f32, 0.0]).unwrap();
        }
        assert_eq!(field.run(8), [""; 0]);
    }
    assert_eq!(field.at(ada), [20.0, 0.0]);
}

#[test]
fn no_number_of_packets_gains_more_than_a_second() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0, 0.0], def().speed(5.0));
    field.run(200);
    for _ in 0..41 {
        for _ in 0..10 {
            field.engine.advance(ada, [190.0, 0.0]).unwrap();
        }
        assert_eq!(field.tick(), ["ada cut_short"]);
    }
    assert!(is_near(field.at(ada), [15.0, 0.0]), "{:?}", field.at(ada));
}

#[test]
fn it_slides_along_a_wall_and_is_spotted_there() {
    let mut field = Field::new(&[WALL]);
    let ada = field.player("ada", [1.0, 0.0], def().speed(5.0));
    field.monster("guard", [-5.0, 2.0], def().radius(20.0));
    field.engine.advance(ada, [2.1, 2.0]).unwrap();
    let alerts = field.tick();
    assert!(is_near(field.at(ada), [1.97, 2.0]), "{:?}", field.at(ada));
    assert!(alerts.contains(&"guard spotted ada (sight)".into()) && alerts.contains(&"ada cut_short".into()));
}

#[test]
fn a_body_keeps_its_size_from_a_wall_and_slips_through_no_corner() {
    let mut field = Field::new(&[WALL, [20.0, 20.0, 21.0, 21.0], [21.0, 21.0, 22.0, 22.0]]);
    let ogre = field.player("ogre", [0.0, 0.0], def().size(0.5));
    let imp = field.player("imp", [20.5, 21.5], def());
    field.engine.advance_many(&[(ogre, [3.5, 0.0]), (imp, [21.5, 20.5])]).unwrap();
    assert!(is_near(field.at(ogre), [1.5, 0.0]), "{:?}", field.at(ogre));
    assert!(field.at(imp)[0] < 21.0 && field.at(imp)[1] > 21.0, "{:?}", field.at(imp));
}

#[test]
fn nonsense_is_cut_short_and_not_refused() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [199.0, 0.0], def());
    field.engine.advance(ada, Pose::new([f32::NAN, 0.0]).facing(f32::INFINITY)).unwrap();
    assert_eq!((field.tick(), field.at(ada)), (vec!["ada cut_short".into()], [199.0, 0.0]));
    field.engine.advance(ada, [f32::INFINITY, 0.0, 50.0]).unwrap();
    assert_eq!(field.engine.entity_info(ada).unwrap().point, [200.0, 0.0, 0.0]);
}

#[test]
fn one_that_is_held_stays_and_saves_no_time() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0, 0.0], def().speed(5.0));
    field.engine.hold(ada, 1.0, true).unwrap();
    for _ in 0..20 {
        field.engine.advance(ada, Pose::new([3.0, 0.0]).facing(90.0)).unwrap();
        field.tick();
    }
    let info = field.engine.entity_info(ada).unwrap();
    assert_eq!((info.position, info.facing), ([0.0, 0.0], 0.0));
    field.engine.advance(ada, [3.0, 0.0]).unwrap();
    assert_eq!(field.at(ada), [0.25, 0.0]);
}

#[test]
fn saved_time_jumps_over_no_trigger() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0, 0.0], def().speed(10.0));
    field.object("wire", [2.0, 0.0], def().trigger_radius(0.2));
    field.tick();
    field.engine.advance(ada, [9.0, 0.0]).unwrap();
    assert!(field.tick().iter().any(|alert| alert.starts_with("wire entered ada")));
}

#[test]
fn a_save_keeps_the_time_that_was_spent() {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0, 0.0], def().speed(2.0));
    field.engine.advance(ada, [9.0, 0.0]).unwrap();
    let mut save = Vec::new();
    field.engine.save(&mut save).unwrap();
    field.engine = Engine::restore(&save[..], Config::new().verify(true)).unwrap();
    assert_eq!(field.tick(), ["ada cut_short"]);
    let ada = field.engine.entity_id(ada.to_bits());
    field.engine.advance(ada, [9.0, 0.0]).unwrap();
    assert!(is_near(field.at(ada), [2.1, 0.0]), "{:?}", field.at(ada));
}

#[test]
fn of_many_none_is_made_if_one_is_refused() {
    let mut field = Field::new(&[]);
    let [ada, gone] = ["ada", "gone"].map(|name| field.player(name, [0.0, 0.0], def()));
    field.engine.despawn(gone).unwrap();
    let error = field.engine.advance_many(&[(ada, [0.1, 0.0]), (gone, [0.1, 0.0])]).unwrap_err();
    assert_eq!((error.kind(), field.at(ada)), (ErrorKind::UnknownEntity, [0.0, 0.0]));
}

#[test]
fn a_passenger_only_turns_and_holds_up_nobody() {
    let mut field = Field::new(&[]);
    let [ada, rider] = ["ada", "rider"].map(|name| field.player(name, [0.0, 0.0], def()));
    field.engine.attach(rider, ada, [0.0; 3]).unwrap();
    field.tick();
    let moves = [(rider, Pose::new([0.0, 0.2]).facing(90.0)), (ada, Pose::new([0.1, 0.0]))];
    field.engine.advance_many(&moves).unwrap();
    assert_eq!(field.tick(), ["rider cut_short"]);
    assert_eq!([field.at(ada), field.at(rider)], [[0.1, 0.0]; 2]);
    assert_eq!(field.engine.entity_info(rider).unwrap().facing, 90.0);
}

#[test]
fn with_y_up_the_second_number_is_ignored() {
    let mut engine = Engine::new(Config::new().up(Up::Y)).unwrap();
    let map = engine.add_map(MapDef::new([10.0, 10.0])).unwrap();
    let ada = engine.spawn_player(map, [1.0, 7.0, 1.0], def()).unwrap();
    engine.advance(ada, [1.0, 9.0, 2.0]).unwrap();
    assert_eq!(engine.entity_info(ada).unwrap().point, [1.0, 7.0, 2.0]);
}

#[test]
fn neither_saved_time_nor_several_moves_in_a_tick_pass_a_trigger_by() -> Result<()> {
    let corner = [[0.0, 0.0, 4.0, 20.0], [5.0, 5.0, 20.0, 20.0], [4.0, 0.0, 20.0, 4.0]];
    let dash = (&[][..], 60.0, [2.5, 4.5], &[[19.0, 4.5]][..]);
    let turn = (&corner[..], 6.0, [4.5, 6.5], &[[4.5, 4.5], [6.4, 4.5]][..]);
    for (walls, speed, start, places) in [dash, turn] {
        let mut engine = Engine::new(Config::new().threads(1))?;
        let map = engine.add_map(MapDef::new([20.0; 2]).walls(walls.iter().copied()))?;
        let player = engine.spawn_player(map, start, def().speed(speed))?;
        engine.spawn_object(map, [4.5, 4.5], def().trigger_radius(0.5))?;
        engine.tick()?;
        for &place in places {
            engine.advance(player, place)?;
        }
        assert!(engine.tick()?.alerts().any(|alert| alert.kind() == AlertKind::Entered), "{places:?}");
    }
    Ok(())
}
