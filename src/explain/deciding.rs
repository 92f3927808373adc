//! Which findings decide a verdict. A rule that fails decides, unless a later one makes up for it.

use super::{Explanation, Finding, Rule};
use crate::rules::{Question, Reach};

const RANGE: &[Rule] = &[Rule::Distance, Rule::Zones, Rule::Height];

/// The rules whose failures no longer count once this holds. None, if it is no rule of that sort.
fn makes_up_for(question: Question) -> Option<&'static [Rule]> {
    use Rule::{Area, Cone, Distance, Grace, Height, Host, Stealth, VisibleFrom, Wall, Zones};
    Some(match question {
        Question::Nudged(_) => &[Distance, Height, Stealth, Cone, Wall, Grace, Host],
        Question::AllySenses | Question::Remembers { .. } | Question::Searches { .. } => {
            &[Distance, Height, Wall, Host]
        }
        Question::Within { reach: Reach::VisibleFrom, .. } => RANGE,
        Question::Brought | Question::Lingers { .. } => &[Distance, Zones, Height, VisibleFrom, Wall],
        Question::SideShows => &[Wall],
        Question::InPolygon => &[Area],
        Question::PassedThrough => &[Area, Height],
        _ => return None,
    })
}

impl Explanation {
    /// Adds the answer to a question. Until the verdict is [settled](Self::settled), a finding that holds decides if
    /// it overrides others, and one that fails if nothing has made up for it.
    pub(super) fn weigh(&mut self, question: Question, mut finding: Finding) {
        finding.decides = !finding.holds
            || matches!(
                question,
                Question::Forced(_) | Question::Family | Question::Attacks | Question::Teammate
            );
        if finding.holds {
            for earlier in &mut self.findings {
                let is_made_up_for =
                    makes_up_for(question).is_some_and(|rules| rules.contains(&earlier.rule));
                if is_made_up_for && !earlier.holds && earlier.decides {
                    earlier.decides = false;
                    finding.decides = true;
                }
            }
        } else if finding.rule == Rule::VisibleFrom {
            // It matters only to one who is out of range.
            finding.decides = self.findings.iter().any(|it| !it.holds && RANGE.contains(&it.rule));
        }
        self.findings.push(finding);
    }

    /// Adds a finding that has the last word.
    pub(super) fn overrule(&mut self, rule: Rule, holds: bool, detail: String) {
        let changes_verdict = std::mem::replace(&mut self.verdict, holds) != holds;
        if changes_verdict {
            for earlier in &mut self.findings {
                earlier.decides = false;
            }
        }
        self.findings.push(Finding {
            rule,
            holds,
            decides: changes_verdict,
            numbers: None,
            tile: None,
            detail,
        });
    }

    /// Only what agrees with the verdict can have decided it.
    pub(super) fn settled(mut self) -> Self {
        for finding in &mut self.findings {
            finding.decides &= finding.holds == self.verdict;
        }
        self
    }
}
