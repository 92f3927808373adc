//! Reach, spacing at range, and what a chaser attends to in a fight.

use ninegrid::{Result, State};

use crate::field::{Field, chaser, def};

fn apart(one: [f32; 2], other: [f32; 2]) -> f32 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}

#[test]
fn a_target_is_out_of_reach_past_a_quarter_more_or_behind_a_pillar() -> Result<()> {
    let mut field = Field::new(&[[10.0, -7.0, 13.0, -3.0]]);
    let mob = field.monster("mob", [0.0; 2], chaser().reach(20.0).radius(20.0));
    let ada = field.player("ada", [14.0, 0.0], def());
    field.until("mob reached ada");
    field.engine.hold(mob, f64::INFINITY, false)?;
    for (x, told) in
        [(25.0, None), (25.1, Some("mob out_of_reach ada")), (21.0, None), (20.0, Some("mob reached ada"))]
    {
        field.engine.move_to(ada, [x, 0.0])?;
        assert_eq!(field.tick(), Vec::from_iter(told));
    }
    field.engine.hold(mob, 0.0, false)?;
    field.engine.move_to(ada, [14.0, -5.5])?;
    assert_eq!(field.run(60), ["mob out_of_reach ada", "mob reached ada"]);
    Ok(())
}

#[test]
fn spacing_moves_casters_only_as_far_as_it_must() -> Result<()> {
    let caster = || chaser().radius(12.0).reach(30.0).size(0.5).spacing(0.2);
    let mut field = Field::new(&[]);
    let first = field.monster("first", [0.0; 2], caster());
    let ada = field.player("ada", [10.0, 0.0], def().size(0.5));
    field.run(50);
    field.engine.walk(ada, [-17.0, 0.0])?;
    assert_eq!(field.run(200), ["ada arrived"]);
    assert_eq!(field.at(first), [0.0; 2]);

    let others = [(); 5].map(|()| field.monster("other", [0.0; 2], caster().radius(20.0)));
    field.run(40);
    assert_eq!(field.at(first), [0.0; 2]);
    for (index, &one) in others.iter().enumerate() {
        assert!((1.2..2.5).contains(&apart(field.at(one), [0.0; 2])));
        assert!(others[..index].iter().all(|&other| apart(field.at(one), field.at(other)) >= 1.2));
    }
    Ok(())
}

#[test]
fn an_archer_backs_off_where_it_can_and_never_past_its_leash() -> Result<()> {
    let mut field = Field::new(&[[-200.0, 3.0, 200.0, 4.0], [-200.0, -4.0, 200.0, -3.0]]);
    let archer = field.monster("archer", [0.0; 2], chaser().reach(15.0).min_reach(6.0).leash(20.0));
    let ada = field.player("ada", [2.0, 0.0], def());
    assert_eq!(field.run(40).len(), 3);
    assert!((6.0..7.0).contains(&apart(field.at(archer), [2.0, 0.0])));
    field.engine.walk(ada, [-18.0, 0.0])?;
    assert_eq!(field.run(200), ["ada arrived"]);
    assert!((18.0..=20.0).contains(&apart(field.at(archer), [0.0; 2])));
    Ok(())
}

#[test]
fn a_bystander_is_passed_by_unless_the_chaser_watches_in_a_fight() -> Result<()> {
    for watches in [false, true] {
        let mut field = Field::new(&[]);
        let mob = field.monster("mob", [0.0; 2], chaser().watches_in_fight(watches));
        let puller = field.player("puller", [30.0, 0.0], def());
        field.player("afk", [16.0, 8.0], def());
        field.engine.provoke_with(mob, puller, 10.0)?;
        assert_eq!(field.until("mob reached puller").contains(&"mob spotted afk (sight)".into()), watches);
        field.engine.despawn(puller)?;
        assert_eq!(field.tick()[2], if watches { "mob engaged afk (sight)" } else { "mob returning (done)" });
    }
    Ok(())
}

#[test]
fn after_a_kill_it_takes_one_that_it_can_spot_from_where_it_stands() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser());
    let first = field.player("first", [8.0, 0.0], def());
    // Spotted at the start, and long gone.
    field.player("runner", [-9.0, 0.0], def().path([[-90.0, 0.0]]));
    field.player("near", [15.0, 0.0], def());
    field.run(100);
    field.engine.despawn(first)?;
    assert_eq!(field.tick(), ["mob lost first (despawn)", "mob disengaged first (lost)"]);
    assert_eq!(field.engine.entity_info(mob)?.state, State::Fighting);
    assert_eq!(field.tick(), ["mob spotted near (sight)", "mob engaged near (sight)"]);
    Ok(())
}

#[test]
fn a_chaser_in_a_fight_can_be_ordered_at_one_whom_it_would_see() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser());
    field.player("ada", [1.0, 0.0], def());
    field.tick();
    let [near, far] = [("near", 5.0), ("far", 50.0)].map(|(name, y)| field.player(name, [0.0, y], def()));
    assert_eq!(field.tick(), [""; 0]);
    assert!(field.engine.target(mob, far).is_err());
    field.engine.target(mob, near)?;
    assert_eq!(
        field.tick(),
        ["mob disengaged ada (ordered)", "mob spotted near (ordered)", "mob engaged near (ordered)"]
    );
    Ok(())
}

#[test]
fn turning_from_a_walled_off_target_is_no_reset() -> Result<()> {
    let mut field = Field::new(&[]);
    let mob = field.monster("mob", [0.0; 2], chaser().radius(0.0).leash(f32::INFINITY));
    let tank = field.player("tank", [130.0, 0.0], def());
    let healer = field.player("healer", [-10.0, 0.0], def());
    field.engine.provoke_with(mob, tank, 100.0)?;
    field.engine.provoke_with(mob, healer, 10.0)?;
    field.run(150);
    assert!(!field.engine.would_evade(mob, tank)?);
    field.engine.set_wall(field.map, [120.0, -200.0, 121.0, 200.0], true)?;
    assert!(field.engine.would_evade(mob, tank)? && !field.engine.would_evade(mob, healer)?);
    assert_eq!(field.run(3), ["mob disengaged tank (no_route)", "mob engaged healer (provoked)"]);

    field.engine.despawn(healer)?;
    let told = field.until("mob returning (no_route)");
    assert_eq!(told[told.len() - 2], "mob disengaged tank (no_route)");
    assert!(field.engine.would_evade(mob, tank)?);
    Ok(())
}

#[test]
fn one_that_is_spawned_or_gets_home_while_its_pack_fights_joins_in() -> Result<()> {
    let member = || chaser().radius(0.0).pack(1);
    let mut field = Field::new(&[]);
    let first = field.monster("first", [0.0; 2], member());
    let ada = field.player("ada", [16.0, 0.0], def());
    field.engine.provoke(first, ada)?;
    field.run(50);
    let second = field.monster("second", [0.0; 2], member());
    field.monster("far", [-100.0, 0.0], member());
    assert_eq!(field.run(2), ["second spotted ada (help)", "second engaged ada (help)"]);

    field.run(20);
    field.engine.forget(second, ada, 0.0)?;
    assert_eq!(field.until("second home").len(), 4);
    assert_eq!(field.tick(), ["second spotted ada (help)", "second engaged ada (help)"]);
    Ok(())
}
