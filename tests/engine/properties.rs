//! Seeded random worlds against the all-pairs reference and the chaos checkers.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose how many worlds, and which.

use ninegrid::Config;
use ninegrid_cli::stress::chaos::{Chaos, ChaosSpec};
use ninegrid_cli::stress::digest::EventHash;
use proptest::prelude::*;

pub fn cases(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::default();
    ProptestConfig {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { defaults.cases } else { cases },
        failure_persistence: None,
        max_shrink_iters: 0,
        ..defaults
    }
}

fn run(spec: ChaosSpec, config: Config, ticks: u32) -> Result<EventHash, TestCaseError> {
    play(Chaos::new(spec, config).map_err(TestCaseError::fail)?, ticks)
}

fn play(mut chaos: Chaos, ticks: u32) -> Result<EventHash, TestCaseError> {
    let mut hash = EventHash::default();
    for _ in 0..ticks {
        hash.read(&chaos.step().map_err(TestCaseError::fail)?);
    }
    chaos.finish().map_err(TestCaseError::fail)?;
    Ok(hash)
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn random_worlds_pass_every_checker(seed: u64, players in 1usize..30, monsters in 0usize..90, piece_size in prop::option::of(0.5f32..120.0)) {
        run(ChaosSpec { players, monsters, piece_size, ..ChaosSpec::new(seed) }, Config::new().threads(1), 300)?;
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn events_are_identical_for_any_threads_kernel_piece_size_and_upheavals(seed: u64, piece_size in 0.5f32..60.0) {
        let spec = ChaosSpec { players: 40, monsters: 100, ..ChaosSpec::new(seed) };
        let mut unbroken = Chaos::new(spec, Config::new().threads(1)).map_err(TestCaseError::fail)?;
        unbroken.upheavals = false;
        let expected = play(unbroken, 150)?;
        prop_assert!(expected.events > 0);
        for threads in [2, 3, 8] { prop_assert_eq!(run(spec, Config::new().threads(threads), 150)?, expected); }
        prop_assert_eq!(run(spec, Config::new().threads(1).plant("AllPairs"), 150)?, expected);
        prop_assert_eq!(run(ChaosSpec { piece_size: Some(piece_size), ..spec }, Config::new().vector_kernel(false), 150)?, expected);
        prop_assert_eq!(run(ChaosSpec { piece_size: Some(5000.0), ..spec }, Config::new().threads(1), 150)?, expected);
    }
}
