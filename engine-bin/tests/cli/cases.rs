//! Small scenarios that each show one rule, beside their events.

use crate::compatibility::check_folder;

#[test]
fn every_case_gives_its_events() {
    check_folder("tests/cases", 1, |_| true);
}
