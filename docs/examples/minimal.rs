//! The smallest embedding: a scout walks past a guard. `cargo run --example minimal`

use ninegrid::{Config, Engine, EntityDef, MapDef};

fn story() -> ninegrid::Result<Vec<String>> {
    let mut engine = Engine::new(Config::default())?;
    let camp = engine.add_map(MapDef::new([200.0, 200.0]))?;
    engine.spawn_monster(camp, [100.0, 60.0], EntityDef::new().radius(10.0).tag(1))?;
    let scout = engine.spawn_player(camp, [50.0, 60.0], EntityDef::new().tag(2))?;

    let mut lines = Vec::new();
    for step in 1..=100 {
        engine.move_to(scout, [50.0 + step as f32, 60.0])?;
        let tick = engine.tick()?;
        for alert in tick.alerts() {
            lines.push(format!(
                "tick {}: monster {} {}",
                tick.number(),
                alert.observer().tag(),
                alert.kind()
            ));
        }
        for view in tick.views() {
            for (verb, changes) in [("deletes", view.disappeared()), ("creates", view.appeared())] {
                lines.extend(changes.iter().map(|change| {
                    format!("tick {}: the client {verb} {}", tick.number(), change.subject().tag())
                }));
            }
        }
    }
    Ok(lines)
}

fn main() -> ninegrid::Result<()> {
    story().map(|lines| println!("{}", lines.join("\n")))
}

#[test]
fn the_guard_appears_spots_loses_and_disappears() {
    let expected = [
        "tick 32: the client creates 1",
        "tick 40: monster 1 spotted",
        "tick 62: monster 1 lost",
        "tick 92: the client deletes 1",
    ];
    assert_eq!(story().unwrap(), expected);
}
