//! Faults that the tests plant, to show that the checks can fail. Other builds hold none.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The first mark the manager would write is left out of its cell.
    DropMark,
    /// A player who leaves a cell keeps a live mark there.
    MissUnmark,
    /// Players drift further than their slack allows before they are checked again.
    ShortSlack,
    /// Every seventh hand-off loses its list of cells to read.
    SkipHandOff,
    /// Stale marks are never pruned.
    NeverPrune,
    /// When something that stood goes away, the viewers at its old place are not told.
    ForgetStills,
    /// In radius view, nobody is filed again on leaving its slack.
    EndlessSlack,
    /// Viewers are not told that a subject has changed zone.
    SilentZones,
    /// A viewer in a crowd takes all who were in range a tick ago for known.
    ClosedCrowds,
    /// A team is not told of those who come near its players.
    DeafTeams,
    /// A client goes on getting updates of one that a wall has hidden.
    LeakyFog,
    /// Walkers do not notice a door closing.
    IgnoreDoors,
    /// A player who walks up to a resting wanderer does not wake it.
    SoundSleep,
    /// A walker that the host takes over gets no stop.
    SilentStops,
    /// A frame forgets a teleport or a leg that it has to put off.
    ShortFrames,
    /// Cones and stealth have the pace of a new rule. This must change no event.
    AllPairs,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Planted(#[cfg(feature = "_planted-faults")] Option<Fault>);

#[cfg(not(feature = "_planted-faults"))]
impl Planted {
    pub fn from_environment() -> Self {
        Self()
    }

    #[inline(always)]
    pub fn is(self, _: Fault) -> bool {
        false
    }
}

#[cfg(feature = "_planted-faults")]
impl Planted {
    pub fn from_environment() -> Self {
        Self::named(&std::env::var("NINEGRID_PLANTED_FAULT").unwrap_or_default())
    }

    pub fn named(name: &str) -> Self {
        use Fault::*;
        let all = [
            DropMark,
            MissUnmark,
            ShortSlack,
            SkipHandOff,
            NeverPrune,
            ForgetStills,
            EndlessSlack,
            SilentZones,
            ClosedCrowds,
            DeafTeams,
            LeakyFog,
            IgnoreDoors,
            SoundSleep,
            SilentStops,
            ShortFrames,
            AllPairs,
        ];
        Self(all.into_iter().find(|fault| format!("{fault:?}") == name))
    }

    #[inline(always)]
    pub fn is(self, fault: Fault) -> bool {
        self.0 == Some(fault)
    }
}
