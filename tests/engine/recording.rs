//! What a flight recording holds of a ground, and what it says when it cannot hold what was asked.

use std::sync::Arc;

use ninegrid::{Config, Engine, Ground, Heights, MapDef, Result, RouteQuery, calls};

use crate::field::def;

struct Plain;

impl Ground for Plain {
    fn fingerprint(&self) -> u64 {
        1
    }

    fn height(&self, _: [f32; 2], _: f32) -> Option<f32> {
        Some(0.0)
    }

    fn is_clear(&self, _: [f32; 3], _: [f32; 3]) -> bool {
        true
    }

    fn route(&self, query: &RouteQuery) -> Option<Vec<[f32; 3]>> {
        Some(vec![query.to])
    }
}

/// The size of the recording and the warnings, after 15 ticks in which 60 players walk under fog.
fn record(ground: Arc<dyn Ground>) -> Result<(usize, Vec<String>)> {
    let mut engine = Engine::new(Config::new().threads(1).record(600.0))?;
    calls::keep_warnings(&mut engine);
    let map = engine.add_map(MapDef::new([60.0; 2]).view_walls(true).view_radius(90.0).ground(ground))?;
    for index in 0..60 {
        let x = index as f32;
        engine.spawn_player(map, [x, 1.0], def().speed(5.0).path([[x, 59.0]]))?;
    }
    for _ in 0..15 {
        engine.tick()?;
    }
    let mut file = Vec::new();
    engine.save_recording(&mut file)?;
    Ok((file.len(), calls::take_warnings(&mut engine, |_| String::new())))
}

#[test]
fn our_own_ground_needs_no_answers_kept() -> Result<()> {
    let (size, warnings) = record(Arc::new(Heights::new([0.0, 0.0, 60.0, 60.0], 2, vec![0.0; 4], 45.0)?))?;
    assert!(size < 30_000 && warnings.is_empty(), "{size} bytes, and {warnings:?}");
    Ok(())
}

#[test]
fn a_recording_that_will_not_fit_says_so_at_once() -> Result<()> {
    let (_, warnings) = record(Arc::new(Plain))?;
    assert!(
        matches!(&warnings[..], [it] if it.contains("of the 600 seconds") && it.contains("256 MiB")),
        "{warnings:?}"
    );
    Ok(())
}

#[test]
fn what_is_said_counts_toward_its_size() -> Result<()> {
    let mut engine = Engine::new(Config::new().threads(1).record(600.0))?;
    calls::keep_warnings(&mut engine);
    let map = engine.add_map(MapDef::new([10.0; 2]))?;
    let crier = engine.spawn_object(map, [5.0; 2], def())?;
    for _ in 0..15 {
        for _ in 0..10 {
            engine.say(crier, vec![0; 4096])?;
        }
        engine.tick()?;
    }
    assert_eq!(calls::take_warnings(&mut engine, |_| String::new()).len(), 1);
    Ok(())
}
