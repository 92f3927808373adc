//! A host that knows its own terrain, and is asked whether each line of sight clears it.

use ninegrid::{AlertKind, Config, Engine, EntityDef, MapDef, Result, Sightline};

const EYE_HEIGHT: f32 = 1.7;

/// Heights at whole units of x: a ridge that runs along y.
struct Heightmap(Vec<f32>);

impl Heightmap {
    fn at(&self, x: f32) -> f32 {
        self.0[x.round() as usize]
    }

    fn is_clear(&self, line: &Sightline) -> bool {
        (1..32).map(|step| step as f32 / 32.0).all(|share| {
            let [x, _, z] = [0, 1, 2].map(|axis| line.from[axis] + (line.to[axis] - line.from[axis]) * share);
            z + EYE_HEIGHT > self.at(x)
        })
    }
}

/// Where the scout is when the guard spots it.
fn cross_the_ridge() -> Result<Option<f32>> {
    let ground = Heightmap((0..=60).map(|x| (6.0 - (x as f32 - 30.0).abs()).max(0.0)).collect());
    let mut engine = Engine::new(Config::default())?;
    let map = engine.add_map(MapDef::new([60.0, 20.0]))?;
    engine.spawn_monster(map, [45.0, 10.0], EntityDef::new().radius(40.0).ask_host(true))?;
    let scout = engine.spawn_player(map, [10.0, 10.0], EntityDef::new())?;
    for x in (10..45).map(|x| x as f32) {
        engine.move_to(scout, [x, 10.0, ground.at(x)])?;
        let tick = engine.tick_with(|line| ground.is_clear(line))?;
        if tick.alerts().any(|alert| alert.kind() == AlertKind::Spotted) {
            return Ok(Some(x));
        }
    }
    Ok(None)
}

fn main() -> Result<()> {
    println!("in range from x = 10, and spotted at x = {:?}", cross_the_ridge()?);
    Ok(())
}

#[test]
fn the_scout_is_spotted_only_as_its_head_clears_the_ridge() {
    assert_eq!(cross_the_ridge(), Ok(Some(29.0)));
}
