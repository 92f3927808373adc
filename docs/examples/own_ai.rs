//! A host that drives its own monsters from the alerts. `cargo run --example own_ai`
//!
//! Deer flee from whoever they have spotted. The engine only reports; the host keeps the state,
//! finds it again by tag, and moves the deer itself.

use ninegrid::{AlertKind, Config, Engine, EntityDef, EntityId, MapDef};

const RADIUS: f32 = 8.0;
const CALM_AT: f32 = 20.0;
const STRIDE: f32 = 0.6;

struct Deer {
    id: EntityId,
    flees_from: Option<EntityId>,
}

/// Returns how far each deer ends up from the hunter.
fn hunt() -> ninegrid::Result<Vec<f32>> {
    let mut engine = Engine::new(Config::default())?;
    let meadow = engine.add_map(MapDef::new([200.0, 200.0]))?;
    let hunter = engine.spawn_player(meadow, [70.0, 100.0], EntityDef::new().path([[100.0, 100.0]]))?;
    let mut herd = Vec::new();
    for (index, at) in (0..).zip([[100.0, 97.0], [103.0, 104.0], [105.0, 99.0]]) {
        let def = EntityDef::new().radius(RADIUS).lose_radius(CALM_AT).tag(index);
        herd.push(Deer { id: engine.spawn_monster(meadow, at, def)?, flees_from: None });
    }

    let mut distances = Vec::new();
    for _ in 0..300 {
        let tick = engine.tick()?;
        for alert in tick.alerts() {
            let deer = &mut herd[alert.observer().tag() as usize];
            match alert.kind() {
                AlertKind::Spotted => deer.flees_from = alert.subject().map(|subject| subject.id()),
                AlertKind::Lost => deer.flees_from = None,
                _ => {}
            }
        }
        // The tick is owned, so the engine takes commands while it is read.
        let place = |id| tick.snapshot().get(id).map(|entity| entity.position);
        distances.clear();
        for deer in &herd {
            let Some(([x, y], from)) = place(deer.id).zip(place(deer.flees_from.unwrap_or(hunter))) else {
                continue;
            };
            let (dx, dy) = (x - from[0], y - from[1]);
            let distance = dx.hypot(dy).max(0.01);
            if deer.flees_from.is_some() {
                engine.move_to(deer.id, [x + dx / distance * STRIDE, y + dy / distance * STRIDE])?;
            }
            distances.push(distance);
        }
    }
    Ok(distances)
}

fn main() -> ninegrid::Result<()> {
    hunt().map(|distances| println!("the deer come to rest {distances:.1?} from the hunter"))
}

#[test]
fn every_deer_flees_and_then_calms_down() {
    let distances = hunt().unwrap();
    assert_eq!(distances.len(), 3);
    assert!(distances.iter().all(|distance| (RADIUS..CALM_AT + 1.0).contains(distance)), "{distances:?}");
}
