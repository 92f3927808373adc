//! The words around an explanation's findings, for `explain` and the replay page alike.

use ninegrid::{EntityKind, Explanation, Finding};

pub fn question(explanation: &Explanation) -> &'static str {
    if explanation.was_live {
        "The pair was live a tick earlier. Does it last?"
    } else {
        "The pair was not live a tick earlier. Does it begin?"
    }
}

/// In capitals, if the verdict hangs on it.
pub fn answer(finding: &Finding) -> &'static str {
    match (finding.holds, finding.decides) {
        (true, true) => "YES",
        (true, false) => "yes",
        (false, true) => "NO",
        (false, false) => "no",
    }
}

/// What stands between the two names.
pub fn verdict(observer: EntityKind, explanation: &Explanation) -> &'static str {
    let [no, yes] = match observer {
        EntityKind::Monster => ["has not spotted", "has spotted"],
        EntityKind::Player => ["does not see", "sees"],
        _ => ["does not hold", "holds"],
    };
    if explanation.verdict { yes } else { no }
}
