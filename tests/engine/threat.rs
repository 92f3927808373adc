//! Threat, bodies, and hosts that move or correct their monsters.

use ninegrid::{AlertKind, Aspect, Config, ErrorKind, Result, Rule};

use crate::field::{Field, chaser, def};

#[test]
fn a_chaser_turns_to_one_whose_threat_passes_its_targets_by_a_tenth() -> Result<()> {
    let mut field = Field::new(&[]);
    let boss = field.monster("boss", [0.0; 2], chaser().speed(0.0));
    let [tank, mage] = [("tank", 8.0), ("mage", 3.0)].map(|(name, x)| field.player(name, [x, 0.0], def()));
    field.engine.provoke_with(boss, tank, 100.0)?;
    assert_eq!(field.tick()[2], "boss engaged tank (provoked)");
    field.engine.provoke_with(boss, mage, -50.0).and(field.engine.provoke_with(boss, mage, 110.0))?;
    assert_eq!(field.tick(), [""; 0]);
    assert!(field.engine.explain(boss, mage)?.findings.iter().any(|it| it.rule == Rule::Threat && !it.holds));
    field.engine.provoke_with(boss, mage, 1.0)?;
    assert_eq!(field.tick(), ["boss disengaged tank (threat)", "boss engaged mage (threat)"]);

    field.engine.taunt(boss, tank, 1.0)?;
    assert_eq!(field.tick(), ["boss disengaged mage (ordered)", "boss engaged tank (ordered)"]);
    field.engine.provoke_with(boss, mage, 900.0)?;
    assert_eq!(field.run(19), [""; 0]);
    let threats =
        |field: &Field| Vec::from_iter(field.engine.threat_of(boss).unwrap().into_iter().map(|it| it.1));
    assert_eq!((threats(&field), field.tick().len()), (vec![1011.0, 111.0], 2));

    field.engine.forget(boss, mage, 0.0)?;
    field.run(3);
    assert_eq!(threats(&field), [111.0]);
    assert_eq!(field.engine.provoke_with(boss, mage, f64::NAN).unwrap_err().kind(), ErrorKind::InvalidValue);
    Ok(())
}

#[test]
fn those_with_threat_keep_their_places_under_a_sight_limit() -> Result<()> {
    let mut field = Field::new(&[]);
    let tower = field.monster("tower", [0.0; 2], def().sight_limit(1));
    let [_, far] = [("near", 1.0), ("far", 9.0)].map(|(name, x)| field.player(name, [x, 0.0], def()));
    field.tick();
    field.engine.provoke_with(tower, far, 1.0)?;
    assert_eq!(field.run(5), ["tower lost near (crowd)", "tower spotted far (provoked)"]);
    Ok(())
}

#[test]
fn bodies_count_in_reach_spacing_and_area_queries() -> Result<()> {
    let mut field = Field::with(Config::new().verify(true), &[]);
    let dragon = field.player("dragon", [0.0; 2], def().size(5.0));
    let ogres = [(); 2].map(|()| field.monster("ogre", [9.5, 0.0], chaser().size(1.0).spacing(0.5)));
    assert_eq!(field.run(40).iter().filter(|alert| *alert == "ogre reached dragon").count(), 2);
    let [[x, y], [other_x, other_y]] = ogres.map(|ogre| field.at(ogre));
    assert!((6.0..=7.0).contains(&x.hypot(y)) && (x - other_x).hypot(y - other_y) >= 2.5);

    let snapshot = field.engine.snapshots().latest();
    let [touching, apart] =
        [1.0, 0.9].map(|radius| snapshot.within(field.map, [-6.0, 0.0], radius).unwrap().count());
    let inside = snapshot.inside(field.map, [-9.0, -9.0, -3.0, -4.0])?.count();
    assert_eq!([touching, apart, inside], [1, 0, 1]);
    assert_eq!(snapshot.nearest(field.map, [4.0, 0.0], |_| true)?.unwrap().id, dragon);
    Ok(())
}

#[test]
fn the_engine_runs_the_fight_of_a_monster_that_the_host_moves() -> Result<()> {
    let mut field = Field::new(&[]);
    let wolf = field.monster("wolf", [0.0; 2], chaser().host_moves(true).leash(12.0));
    let ada = field.player("ada", [6.0, 0.0], def());
    let mut story = field.run(5);
    assert_eq!((field.at(wolf), field.engine.entity_info(wolf)?.goal), ([0.0; 2], Some([6.0, 0.0, 0.0])));
    for tick in 0..60 {
        if tick == 10 {
            field.engine.move_to(ada, [90.0, 0.0])?;
        }
        if let (Some([goal, ..]), [x, _]) = (field.engine.entity_info(wolf)?.goal, field.at(wolf)) {
            field.engine.move_many(&[(wolf, [x + (goal - x).clamp(-0.75, 0.75), 0.0])])?;
        }
        story.extend(field.tick());
    }
    assert_eq!(
        story[2..],
        [
            "wolf reached ada",
            "wolf out_of_reach ada",
            "wolf disengaged ada (leash)",
            "wolf returning (leash)",
            "wolf lost ada (leash)",
            "wolf home"
        ]
    );
    assert_eq!(field.at(wolf), [0.75, 0.0]);
    Ok(())
}

#[test]
fn a_host_that_repeats_itself_in_every_tick_changes_nothing() -> Result<()> {
    let run = |meddles: bool| -> Result<_> {
        let mut field = Field::new(&[[10.0, -20.0, 11.0, 20.0]]);
        let walker = field.player("walker", [9.0, 0.0], def().hidden(true));
        let stroller = field.player("stroller", [-90.0; 2], def().wander(20.0));
        let wolf = field.monster("wolf", [0.0, 90.0], chaser().speed(3.0));
        field.player("ada", [5.0, 90.0], def().speed(2.0).path([[30.0, 90.0]]));
        field.engine.walk(walker, [12.0, 0.0])?;
        for tick in 0..150 {
            if meddles {
                field.engine.walk(walker, [12.0, 0.0]).and(field.engine.move_to(wolf, field.at(wolf)))?;
                for id in [walker, stroller] {
                    let [x, y] = field.at(id);
                    field.engine.push(id, [x, y, tick as f32])?;
                }
            }
            field.tick();
        }
        Ok(([walker, stroller, wolf].map(|id| field.at(id)), field.log))
    };
    let [(places, alerts), (unbroken_places, unbroken_alerts)] = [run(true)?, run(false)?];
    assert_eq!(alerts, unbroken_alerts);
    // Each change of height begins a new leg, from a place that is rounded.
    for (along, unbroken) in places.as_flattened().iter().zip(unbroken_places.as_flattened()) {
        assert!((along - unbroken).abs() < 1e-3, "{places:?} against {unbroken_places:?}");
    }
    Ok(())
}

#[test]
fn a_walker_that_is_jostled_in_every_tick_gets_round_a_long_wall() -> Result<()> {
    let mut field = Field::new(&[[10.0, -20.0, 11.0, 20.0]]);
    let walker = field.player("walker", [9.0, 0.0], def());
    field.engine.walk(walker, [12.0, 0.0])?;
    for tick in 0..200 {
        let [x, y] = field.at(walker);
        field.engine.push(walker, [x + [0.01, -0.01][tick % 2], y])?;
        field.tick();
    }
    assert!(field.tick_of("walker arrived") < 190);
    Ok(())
}

#[test]
fn the_hosts_no_stops_reached_and_calls_for_help() -> Result<()> {
    for is_clear in [true, false] {
        let mut field = Field::new(&[]);
        let def_of_both = chaser().ask_host(true).radius(0.0).reach(30.0).speed(0.0).help_radius(9.0);
        let [caster, _] = [0.0, -5.0].map(|x| field.monster("caster", [x, 0.0], def_of_both.clone()));
        let ada = field.player("ada", [20.0, 0.0], def());
        field.engine.provoke(caster, ada)?;
        let ticks = Result::<Vec<_>>::from_iter((0..5).map(|_| field.engine.tick_with(|_| is_clear)))?;
        let count = |kind| ticks.iter().flat_map(|tick| tick.alerts()).filter(|it| it.kind() == kind).count();
        assert_eq!(
            [AlertKind::Engaged, AlertKind::Reached].map(count),
            if is_clear { [2, 2] } else { [1, 0] }
        );
    }
    Ok(())
}

#[test]
fn casters_line_the_shore_and_come_home_to_their_height() -> Result<()> {
    let mut field = Field::new(&[]);
    field.engine.set_obstacle(field.map, [10.0, -200.0, 16.0, 200.0], Aspect::Walking, true)?;
    let casters = [(); 3]
        .map(|()| field.monster("caster", [0.0; 2], chaser().z(2.0).radius(30.0).reach(9.0).spacing(1.0)));
    let ada = field.player("ada", [18.0, 0.0], def().z(5.0));
    assert_eq!(field.run(100).iter().filter(|alert| *alert == "caster reached ada").count(), 3);
    assert!(
        casters.iter().all(|&it| (9.0..=10.0).contains(&field.at(it)[0]))
            && field.at(casters[0]) != field.at(casters[1])
    );
    field.engine.despawn(ada)?;
    field.run(40);
    assert_eq!(field.engine.entity_info(casters[2])?.point, [0.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn help_passes_a_door_and_no_wall_however_many_call() {
    let mut field = Field::new(&[[0.0, -30.0, 1.0, -1.0], [0.0, 1.0, 1.0, 30.0]]);
    let (mut dice, wolf) = (ninegrid_cli::dice::Dice::new(1), chaser().speed(0.0).help_radius(12.0));
    let callers = [[-4.0, 3.0], [-2.0, -7.0], [-6.0, 0.5]];
    callers.iter().for_each(|&at| _ = field.monster("caller", at, wolf.clone().radius(20.0)));
    let allies =
        Vec::from_iter((0..400).map(|_| {
            field.monster("ally", dice.point_in([1.5, -12.0, 12.0, 12.0]), wolf.clone().radius(0.0))
        }));
    field.player("ada", [-9.0, 0.0], def());
    field.run(2);
    let hears = |[x, y]: [f32; 2]| {
        callers.iter().any(|&from| {
            (from[0] - x).hypot(from[1] - y) <= 12.0
                && field.engine.line_of_sight(field.map, from, [x, y]).unwrap()
        })
    };
    let infos = Vec::from_iter(allies.iter().map(|&ally| field.engine.entity_info(ally).unwrap()));
    assert!(
        infos.iter().all(|it| it.target.is_some() == hears(it.position))
            && infos.iter().any(|it| it.target.is_some())
    );
}

#[test]
fn a_provocation_by_a_faction_that_is_not_hunted_gets_a_warning() {
    let mut field = Field::new(&[]);
    ninegrid::calls::keep_warnings(&mut field.engine);
    let hound = field.monster("hound", [0.0; 2], chaser().hunts([2]));
    for (faction, warnings) in [(2, 0), (0, 1), (0, 0)] {
        let boar = field.monster("boar", [5.0, 0.0], chaser().faction(faction));
        field.engine.provoke(hound, boar).unwrap();
        assert_eq!(ninegrid::calls::take_warnings(&mut field.engine, |_| String::new()).len(), warnings);
    }
}
