//! A workload from a real spawn table, where camps are not tidy.

use std::collections::BTreeMap;
use std::path::Path;

use ninegrid_cli::dice::{Dice, clamp_to};
use ninegrid_cli::input::{Options, Problems, Spot, load};
use ninegrid_cli::stress::workload::{OPEN, Spec, VIEW_RADIUS, Workload};

const PLAYERS: usize = 2000;

/// The peers know one plane, so the table's maps are laid out on it side by side. The players all
/// move, and start near monsters.
pub fn workload(table: &Path) -> Workload {
    let (mut problems, mut maps) = (Problems::default(), BTreeMap::<_, Vec<_>>::new());
    for spawn in load(table, &Options::default(), &mut problems).spawns {
        if let Spot::At(at) = spawn.spot {
            maps.entry(spawn.map.clone()).or_default().extend(vec![at; spawn.count()]);
        }
    }
    problems.drain().for_each(|problem| eprintln!("{}", problem.render(false)));
    assert!(problems.errors == 0 && !maps.is_empty(), "the spawn table cannot be used");

    let along = || maps.values().flatten().flatten().copied();
    let low = along().fold(f32::MAX, f32::min) - 4.0 * VIEW_RADIUS;
    let (pitch, across) =
        (along().fold(f32::MIN, f32::max) + 4.0 * VIEW_RADIUS - low, (maps.len() - 1).isqrt() + 1);
    let monsters = maps.values().enumerate().flat_map(|(index, posts)| {
        posts.iter().map(move |[x, y]| {
            [x - low + (index % across) as f32 * pitch, y - low + (index / across) as f32 * pitch]
        })
    });
    let (monsters, side, mut dice) =
        (monsters.collect::<Vec<_>>(), pitch * across as f32, Dice::new(crate::SEED));
    let mut start: Vec<_> = (0..PLAYERS).map(|_| dice.pick(&monsters)).collect();
    start.iter_mut().for_each(|at| *at = clamp_to([0.0, 0.0, side, side], dice.near(*at, VIEW_RADIUS)));
    let spec = Spec { name: "table", side, players: PLAYERS, monsters: monsters.len(), ..OPEN };
    start.extend(monsters);
    Workload::starting_at(spec, start, dice)
}
