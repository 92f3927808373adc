//! What each setting asks of the indexes.
//!
//! An index names a pair only when its verdict can have changed, so it must know what a setting makes that depend on.
//! Every declaration says so, and each fast path lists the paces that it can keep up with. A setting at its default
//! asks nothing.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    /// Neither sight, view nor a fight reads it, so a change of it has no pair judged again.
    Unread,
    /// No pair changes by it but through a command, a radius that is crossed, or a timer that the rule itself reports.
    /// For an entity's view, `is_plain` in the index has the last word.
    Plain,
    /// Of a watcher: a pair can change whenever either moves within `sight_bounds`.
    Shapes,
    /// The same, of a subject.
    Evades,
    /// Of a map: when an update is due depends on a distance.
    ViewRings,
    /// Of a map: view also ends at a difference in height.
    ViewHeight,
    /// Of a map: view also needs a clear line.
    ViewWalls,
    /// Right for any rule of sight, and slow: every pair that it could touch is judged in every tick, at any distance.
    AllPairs,
}

/// The paces of the settings that an entity or a map has in use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Paces(u8);

impl Paces {
    #[inline(always)]
    pub fn with(self, pace: Pace) -> Self {
        Self(self.0 | 1 << pace as u8)
    }

    #[inline(always)]
    pub fn has(self, pace: Pace) -> bool {
        self.0 & 1 << pace as u8 != 0
    }

    /// Whether all are unread, plain, or among these.
    #[inline(always)]
    pub fn are_plain_or(self, others: &[Pace]) -> bool {
        let mut allowed = Self::default().with(Pace::Unread).with(Pace::Plain);
        for &pace in others {
            allowed = allowed.with(pace);
        }
        self.0 & !allowed.0 == 0
    }

    /// Of a map: whether view has to ask the rule about a pair in range whenever either moves.
    #[inline(always)]
    pub fn view_needs_rule(self) -> bool {
        !self.are_plain_or(&[Pace::ViewRings, Pace::ViewHeight])
    }
}
