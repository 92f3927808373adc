//! Pets, escorts and formations.

use ninegrid::{EntityDef, ErrorKind, MapDef, Result, State};

use crate::field::{Field, chaser, def};

fn is_near(one: [f32; 2], other: [f32; 2]) -> bool {
    (one[0] - other[0]).hypot(one[1] - other[1]) < 0.02
}

fn pet() -> EntityDef {
    chaser().radius(0.0).faction(1).ignores([0]).hunts([2])
}

fn boar() -> EntityDef {
    def().faction(2).radius(0.0)
}

#[test]
fn a_formation_keeps_its_leaders_pace_turns_with_it_and_takes_few_legs() -> Result<()> {
    let mut field = Field::new(&[]);
    let captain = field.monster("captain", [0.0; 2], def().speed(8.0).path([[40.0, 0.0], [40.0, 40.0]]));
    // Too slow to keep up by itself.
    let guard = field.monster("guard", [-2.0, 3.0], def().speed(1.0));
    field.engine.follow(guard, captain, [-2.0, 3.0])?;
    field.run(10);
    let mut legs = 0;
    for _ in 0..80 {
        legs += field.engine.tick()?.legs().count();
        assert!(is_near(field.at(guard), [field.at(captain)[0] - 2.0, 3.0]));
    }
    assert_eq!(legs, 0);
    field.run(150);
    assert!(is_near(field.at(guard), [37.0, 38.0]));
    assert_eq!(field.engine.entity_info(guard)?.facing, 90.0);
    Ok(())
}

#[test]
fn a_pet_stays_at_the_heel_of_one_that_the_host_moves_and_catches_up_at_its_chase_speed() -> Result<()> {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0; 2], def());
    let dog = field.monster("dog", [-1.0, 0.0], pet().speed(1.0).chase_speed(20.0));
    field.engine.follow(dog, ada, [-1.0, 0.0])?;
    for step in 1..20 {
        field.engine.move_to(ada, [0.3 * step as f32, 0.0])?;
        field.tick();
        assert!(is_near(field.at(dog), [0.3 * step as f32 - 1.0, 0.0]));
    }
    field.engine.move_to(ada, [105.7, 0.0])?;
    field.run(10);
    assert!(is_near(field.at(dog), [14.7, 0.0]));
    field.run(91);
    assert!(is_near(field.at(dog), [104.7, 0.0]));
    Ok(())
}

#[test]
fn a_follower_goes_round_walls_and_is_put_in_its_place_when_it_cannot() -> Result<()> {
    let mut field = Field::new(&[[10.0, -5.0, 11.0, 5.0], [50.0, -200.0, 51.0, 200.0]]);
    let ada = field.player("ada", [12.0, 0.0], def());
    let dog = field.monster("dog", [0.0; 2], pet());
    // That place is behind the wall, so it takes one nearer.
    field.engine.follow(dog, ada, [-3.0, 0.0])?;
    field.run(60);
    assert!(is_near(field.at(dog), [11.25, 0.0]));

    field.engine.move_to(ada, [60.0, 0.0])?;
    field.run(60);
    assert!(field.at(dog)[0] < 50.0);
    field.engine.tick()?;
    assert!(is_near(field.at(dog), [57.0, 0.0]));
    Ok(())
}

#[test]
fn followers_change_map_with_their_leader_and_stand_when_it_is_gone() -> Result<()> {
    let mut field = Field::new(&[]);
    let cave = field.engine.add_map(MapDef::new([50.0; 2]))?;
    let ada = field.player("ada", [0.0; 2], def());
    let dog = field.monster("dog", [0.0; 2], pet());
    let flea = field.object("flea", [0.0; 2], def());
    field.engine.follow(dog, ada, [-2.0, 0.0])?;
    field.engine.follow(flea, dog, [-1.0, 0.0])?;
    assert_eq!(field.engine.follow(ada, flea, [0.0; 2]).unwrap_err().kind(), ErrorKind::InvalidValue);
    field.engine.move_to_map(ada, cave, [20.0, 20.0])?;
    let info = field.engine.entity_info(flea)?;
    assert_eq!((info.map, info.position, info.leader.map(|it| it.id())), (cave, [17.0, 20.0], Some(dog)));

    field.engine.despawn(ada)?;
    field.run(20);
    assert_eq!((field.at(dog), field.engine.entity_info(dog)?.leader), ([18.0, 20.0], None));
    Ok(())
}

#[test]
fn a_pet_can_be_sent_at_the_next_target_on_its_way_back() -> Result<()> {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0; 2], def());
    let dog = field.monster("dog", [0.0; 2], pet());
    let first = field.monster("first", [20.0, 0.0], boar());
    let second = field.monster("second", [24.0, 0.0], boar());
    field.engine.follow(dog, ada, [-1.0, 0.0])?;
    field.engine.provoke_with(dog, first, 10.0)?;
    field.until("dog reached first");
    field.engine.despawn(first)?;
    assert_eq!(field.run(5)[2..], ["dog returning (done)"]);

    assert!(!field.engine.would_evade(dog, second)?);
    field.engine.provoke_with(dog, second, 10.0)?;
    field.engine.target(dog, second)?;
    assert_eq!(field.tick(), ["dog spotted second (provoked)", "dog engaged second (ordered)"]);
    field.engine.despawn(second)?;
    field.engine.move_to(ada, [0.0, 10.0])?;
    field.until("dog home");
    assert!(is_near(field.at(dog), [-1.0, 10.0]));
    Ok(())
}

#[test]
fn a_recalled_pet_leaves_its_foes_alone_until_it_is_provoked() -> Result<()> {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0; 2], def());
    let dog = field.monster("dog", [0.0; 2], pet().radius(10.0));
    let foe = field.monster("boar", [8.0, 0.0], boar());
    field.engine.follow(dog, ada, [0.0; 2])?;
    field.engine.provoke_with(dog, foe, 5.0)?;
    field.until("dog reached boar");
    field.engine.follow(dog, ada, [0.0; 2])?;
    assert_eq!(field.run(200), ["dog disengaged boar (ordered)", "dog returning (done)", "dog home"]);
    assert_eq!((field.engine.entity_info(dog)?.state, field.engine.threat_of(dog)?), (State::Idle, vec![]));
    field.engine.provoke(dog, foe)?;
    assert_eq!(field.tick(), ["dog engaged boar (provoked)"]);
    Ok(())
}

#[test]
fn the_leash_of_a_follower_goes_with_its_leader() -> Result<()> {
    let mut field = Field::new(&[]);
    let ada = field.player("ada", [0.0; 2], def().path([[100.0, 0.0]]));
    let dog = field.monster("dog", [0.0; 2], pet().leash(10.0));
    let foe = field.monster("boar", [5.0, 0.0], boar().path([[60.0, 0.0]]));
    field.engine.follow(dog, ada, [0.0; 2])?;
    field.engine.provoke(dog, foe)?;
    let told = field.until("dog home");
    assert_eq!(told[told.len() - 3..], ["dog disengaged boar (leash)", "dog returning (leash)", "dog home"]);
    assert!(field.tick_of("dog returning (leash)") > 270);
    Ok(())
}
