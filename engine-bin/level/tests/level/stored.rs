//! Levels that are written out and read back.

use ninegrid::Ground;
use ninegrid_level::Level;

use crate::fights::KEEP;
use crate::navmeshes::river_with_rope;
use crate::scenes::Dice;
use crate::walks::Walks;

#[test]
fn a_level_that_is_read_back_gives_the_same_answers() {
    for level in [KEEP.clone(), river_with_rope()] {
        let copy = Level::from_bytes(&level.to_bytes()).unwrap();
        assert_eq!(copy.fingerprint(), level.fingerprint());
        assert!(copy.to_bytes() == level.to_bytes());
        let walks = [&level, &copy].map(Walks::on);
        let dice = &mut Dice(1);
        let mut routes = 0;
        for _ in 0..200 {
            let [from, to] =
                [(); 2].map(|()| [dice.between(1.0, 29.0), dice.between(1.0, 9.0), dice.pick(&[0.0, 4.0])]);
            assert_eq!(copy.height([to[0], to[1]], to[2]), level.height([to[0], to[1]], to[2]));
            assert_eq!(copy.blocker(from, to), level.blocker(from, to));
            assert_eq!(walks[1].route(from, to), walks[0].route(from, to));
            routes += usize::from(walks[1].route(from, to).is_some());
        }
        assert!(routes > 40);
    }
}

#[test]
fn a_stored_level_that_is_damaged_is_refused() {
    let bytes = river_with_rope().to_bytes();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x45;
        assert!(Level::from_bytes(&damaged).is_err() && Level::from_bytes(&bytes[..at]).is_err(), "{at}");
    }
}
