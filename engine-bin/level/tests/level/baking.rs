//! Generated houses, roofs and hills, checked against their triangles.

use std::f32::consts::TAU;

use ninegrid::Ground;
use ninegrid_level::{Agent, Level};

use crate::scenes::{Dice, Scene};
use crate::walks::{Place, Walks};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("NINEGRID_BAKE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn has_floor(level: &Level, [x, y, z]: Place) -> bool {
    level.height([x, y], z).is_some_and(|floor| (floor - z).abs() < 0.02)
}

/// A wall across a house at x = 6, with a doorway around y = 3.
fn partition(scene: &mut Scene, thickness: f32, [width, height]: [f32; 2]) {
    let [near, far] = [3.0 - width / 2.0, 3.0 + width / 2.0];
    scene.block([6.0, 0.0, 6.0 + thickness, near], [0.0, 3.0]);
    scene.block([6.0, far, 6.0 + thickness, 6.0], [0.0, 3.0]);
    scene.block([6.0, near, 6.0 + thickness, far], [height, 3.0]);
}

/// From x = 0 on the ground to a landing 3.2 up, which leads to the upper storey. Returns a place on the landing.
fn stairs(scene: &mut Scene, dice: &mut Dice, width: f32) -> Place {
    let [near, far] = [-1.0 - width, -1.0];
    let tread = dice.between(0.22, 0.4);
    let end = 16.0 * tread;
    match dice.pick(&["ramp", "solid", "open"]) {
        "ramp" => scene.face(&[[0.0, near, 0.0], [end, near, 3.2], [end, far, 3.2], [0.0, far, 0.0]]),
        sort => {
            for step in (0..16_u8).map(f32::from) {
                let top = 0.2 * (step + 1.0);
                let [back, bottom] =
                    if sort == "solid" { [end, 0.0] } else { [(step + 1.0) * tread, top - 0.05] };
                scene.block([step * tread, near, back, far], [bottom, top]);
            }
        }
    }
    scene.block([end, -4.0, 12.0, 0.0], [3.0, 3.2]);
    [10.0, -2.0, 3.2]
}

/// Two rooms with a doorway between them and no other way in, and a flat roof with stairs from the yard.
fn check_house(seed: u64) -> Result<(), String> {
    let dice = &mut Dice(seed);
    let agent =
        Agent::default().radius(dice.pick(&[0.6, 0.6, 0.5, 0.35])).max_climb(dice.pick(&[0.9, 0.4, 0.25]));
    let mut scene = Scene::anyhow(dice);
    scene.floor([-3.0, -6.0, 13.0, 7.0], 0.0);
    for wall in [[0.0, 0.0, 12.0, 0.2], [0.0, 5.8, 12.0, 6.0], [0.0, 0.0, 0.2, 6.0], [11.8, 0.0, 12.0, 6.0]] {
        scene.block(wall, [0.0, 3.0]);
    }
    scene.block([0.0, 0.0, 12.0, 6.0], [3.0, 3.2]);
    // In radii and in heights.
    let (width, height, fits) = dice.pick(&[
        (2.1, 1.0, true),
        (2.1, 1.03, true),
        (2.5, 1.05, true),
        (1.8, 1.2, false),
        (4.0, 0.97, false),
    ]);
    let thickness = dice.pick(&[0.0, 0.2, 0.5, 2.0]);
    partition(&mut scene, thickness, [width * agent.radius, height * agent.height]);
    let stairs_width = dice.pick(&[2.1, 2.5, 4.0]) * agent.radius;
    let landing = stairs(&mut scene, dice, stairs_width);

    let level = scene.bake(agent);
    scene.check_floors(&level, dice)?;
    let [west, east, yard, roof] =
        [[3.0, 2.0, 0.0], [10.0, 4.0, 0.0], [-1.5, -4.0, 0.0], [3.0, 3.0, 3.2]].map(|it| scene.place(it));
    let landing = scene.place(landing);
    if let Some(lost) = [west, east, yard, roof, landing].into_iter().find(|&it| !has_floor(&level, it)) {
        return Err(format!("there is no floor at {lost:?}"));
    }
    let walks = Walks::on(&level);
    for (name, from, to, is_open) in
        [("doorway", west, east, fits), ("stairs", yard, roof, true), ("wall", west, yard, false)]
    {
        if walks.route(from, to).is_some() != is_open {
            return Err(format!(
                "the {name}: a door of {width} by {height}, stairs of {stairs_width}, {agent:?}"
            ));
        }
    }
    if fits && !has_floor(&level, scene.place([6.0 + thickness / 2.0, 3.0, 0.0])) {
        return Err(format!("the middle of a doorway of {width} by {height}"));
    }
    for beside_wall in [[0.2 + 0.7 * agent.radius, 3.0, 0.0], [3.0, 6.0 - 0.7 * agent.radius, 3.2]] {
        if has_floor(&level, scene.place(beside_wall)) {
            return Err(format!("one can stand at {beside_wall:?}"));
        }
    }
    Ok(())
}

/// A gentle ring around a steep spire, over a yard.
fn check_roof(seed: u64) -> Result<(), String> {
    let dice = &mut Dice(seed);
    let mut scene = Scene::anyhow(dice);
    scene.floor([-10.0, -10.0, 10.0, 10.0], 0.0);
    let sides = dice.pick(&[3_u8, 4, 5, 6, 8, 12, 24]);
    let inner = dice.between(0.3, 2.0);
    let outer = inner + dice.between(1.0, 6.0);
    let rise = dice.between(0.0, 0.45) * (outer - inner);
    let tip = [0.0, 0.0, 4.0 + rise + inner * dice.between(1.2, 4.0)];
    let around = |index: u8, radius: f32, z: f32| {
        let (sin, cos) = (TAU * f32::from(index % sides) / f32::from(sides)).sin_cos();
        [radius * cos, radius * sin, z]
    };
    for index in 0..sides {
        let [a, b] = [index, index + 1].map(|it| around(it, outer, 4.0));
        let [d, c] = [index, index + 1].map(|it| around(it, inner, 4.0 + rise));
        scene.face(&[a, b, c, d]);
        scene.face(&[d, c, tip]);
    }

    let level = scene.bake(Agent::default());
    scene.check_floors(&level, dice)?;
    let walks = Walks::on(&level);
    let [west, east] = [[-9.0, 0.0, 0.0], [9.0, 0.0, 0.0]].map(|it| scene.place(it));
    if walks.route(west, east).is_none_or(|corners| corners.len() > 1) {
        return Err("the yard is not open".into());
    }
    let ring = [0, sides / 2].map(|it| scene.place(around(it, inner.midpoint(outer), 4.0 + rise / 2.0)));
    let is_wide = (outer - inner) * (TAU / 2.0 / f32::from(sides)).cos() > 1.5;
    if is_wide && walks.route(ring[0], ring[1]).is_none() {
        return Err("there is no way around the spire".into());
    }
    Ok(())
}

fn check_hills(seed: u64, count: u16, side: f32) -> Result<(), String> {
    let dice = &mut Dice(seed);
    let mut scene = Scene::anyhow(dice);
    let steepness = dice.pick(&[0.2, 0.6, 2.0]);
    let [across, along] = [(); 2].map(|()| dice.between(1.5, 4.0) * side);
    scene.land(count, side, |x, y| steepness * (across * (x / across).sin() + along * (y / along).cos()));

    let level = scene.bake(Agent::default());
    scene.check_floors(&level, dice)?;
    if steepness > 1.0 {
        return Ok(());
    }
    let walks = Walks::on(&level);
    for _ in 0..20 {
        let [from, to] = [(); 2].map(|()| {
            let [x, y] = [(); 2].map(|()| dice.between(1.0, f32::from(count) * side - 1.0));
            let place = scene.place([x, y, 0.0]);
            [place[0], place[1], scene.heights_at(place, 1e-6)[0]]
        });
        if !has_floor(&level, from) || walks.route(from, to).is_none_or(|corners| corners.len() > 1) {
            return Err(format!("the way from {from:?} to {to:?} is not straight"));
        }
    }
    Ok(())
}

fn check_all(seeds: impl Iterator<Item = u64>, check: impl Fn(u64) -> Result<(), String>) {
    let faults =
        Vec::from_iter(seeds.filter_map(|seed| Some(format!("seed {seed}: {}", check(seed).err()?))));
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
}

#[test]
fn in_a_house_what_the_agent_fits_through_is_open_and_the_rest_is_shut() {
    check_all(seeds(150), check_house);
}

#[test]
fn a_roof_of_any_shape_bakes_and_keeps_its_floors() {
    check_all(seeds(100), check_roof);
}

#[test]
fn on_hills_the_floor_is_on_the_triangles() {
    check_all(seeds(50), |seed| check_hills(seed, 12, 2.5));
    check_all(0..2, |seed| check_hills(seed, 30, 10.0));
}

#[test]
fn a_soup_of_triangles_bakes_and_no_route_passes_through_one() {
    // In the last two, a floor winds round to lie beside itself.
    check_all(seeds(30).chain([163, 587]), |seed| {
        let dice = &mut Dice(seed);
        let mut scene = Scene::anyhow(dice);
        scene.floor([0.0, 0.0, 30.0, 30.0], 0.0);
        for _ in 0..40 {
            let middle = [dice.between(0.0, 30.0), dice.between(0.0, 30.0), dice.between(0.0, 5.0)];
            let size = [4.0, 4.0, dice.between(0.0, 2.0)];
            scene.face(&[(); 3].map(|()| [0, 1, 2].map(|it| middle[it] + dice.between(-size[it], size[it]))));
        }
        let level = scene.bake(Agent::default());
        for corners in level.polygons() {
            let [a, b] = [corners[0], corners[corners.len() / 2]];
            let mut z = a[2];
            let mut last = [a[0], a[1], z + 1.5];
            for share in (1..=200_u8).map(|step| f32::from(step) / 200.0) {
                let [x, y] = [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]));
                z = level.height([x, y], z).ok_or("a polygon has a hole")?;
                if !level.is_clear(last, [x, y, z + 1.5]) {
                    let heights = scene.heights_at(last, 0.0);
                    return Err(format!(
                        "a head passes through a triangle from {last:?} to {}; {heights:?}",
                        z + 1.5
                    ));
                }
                last = [x, y, z + 1.5];
            }
        }
        Ok(())
    });
}

#[test]
fn the_ground_does_not_show_through_the_cracks_of_a_bridge() {
    let mut scene = Scene::default();
    scene.floor([0.0, 0.0, 30.0, 4.0], 0.0);
    for plank in (0..40_u8).map(f32::from) {
        scene.floor([5.0 + 0.5 * plank, 0.0, 5.45 + 0.5 * plank, 4.0], 0.1 * plank);
    }
    let level = scene.bake(Agent::default());
    assert_eq!(Walks::on(&level).route([2.0, 2.0, 0.0], [23.2, 2.0, 3.6]), Some(vec![[23.2, 2.0]]));
    for (x, z) in [(9.47, 0.8), (20.47, 3.0)] {
        assert!((level.height([x, 2.0], z - 0.7).unwrap() - z).abs() < 0.11, "{x}");
    }
}

#[test]
fn a_heap_of_faces_bakes_if_it_is_small_and_else_is_refused() {
    let heap = |count: u16, side: f32, gap: f32| {
        let mut scene = Scene::default();
        for number in 0..count {
            scene.floor([0.0, 0.0, side, side], f32::from(number) * gap);
        }
        Level::bake(scene.mesh(), Agent::default(), |_, _| {})
    };
    assert_eq!(heap(3000, 30.0, 0.0).unwrap().islands().areas().len(), 1);
    assert_eq!(heap(400, 8.0, 3.0).unwrap().islands().areas().len(), 400);
    for (count, side, gap) in [(400, 300.0, 3.0), (3000, 30.0, 1e-4), (3000, 3000.0, 1.0)] {
        assert!(heap(count, side, gap).unwrap_err().to_string().contains("lie over one another"));
    }
}

#[test]
fn centimetres_and_a_navmesh_that_is_baked_again_are_told_from_ordinary_levels() {
    let room = |scale: f32| {
        let mut scene = Scene::default();
        scene.floor([0.0, 0.0, 30.0 * scale, 30.0 * scale], 0.0);
        scene.block([14.0 * scale, 0.0, 14.2 * scale, 25.0 * scale], [0.0, 3.0 * scale]);
        scene
    };
    let mut land = Scene::default();
    land.land(20, 3.0, |x, y| 6.0 * (x / 4.0).sin() * (y / 4.0).sin());
    assert!(room(100.0).mesh().dwarfs(Agent::default()));
    assert!(!room(100.0).mesh().dwarfs(Agent::default().height(200.0)));
    for scene in [room(1.0), land] {
        assert!(!scene.mesh().dwarfs(Agent::default()) && !scene.bake(Agent::default()).seems_shrunk_twice());
    }
    assert!(
        Level::bake(crate::navmeshes::exported(), Agent::default(), |_, _| {}).unwrap().seems_shrunk_twice()
    );
}
