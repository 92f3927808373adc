//! What a tick reports.

use std::fmt;

use crate::ids::{EntityId, MapId, MapSlot, Row};
use crate::named::named_enum;

named_enum! {
    /// What an entity is.
    EntityKind {
        /// Has a view, and is watched for by monsters.
        Player = "player",
        /// Spots players, and the monsters it hunts.
        Monster = "monster",
        /// Is seen: loot, a vendor, a portal. It may be a trigger, or see for a team.
        Object = "object",
    }
}

named_enum! {
    /// What an [`Alert`] says.
    AlertKind {
        /// The monster no longer has the subject spotted.
        Lost = "lost",
        /// The chaser dropped its target.
        Disengaged = "disengaged",
        /// The chaser is back where its fight began.
        Home = "home",
        /// The walker came to the end of a [`walk`](crate::Engine::walk).
        Arrived = "arrived",
        /// The walker has no route to the goal of its walk, or to its next waypoint.
        Blocked = "blocked",
        /// The monster spotted the subject.
        Spotted = "spotted",
        /// The chaser took the subject as its target.
        Engaged = "engaged",
        /// The chaser came within `reach` of its target.
        Reached = "reached",
        /// The monster sees the subject, and spots it if that lasts for its `notice_time`.
        Suspects = "suspects",
        /// The monster no longer suspects the subject, and has not spotted it.
        Dismissed = "dismissed",
        /// The subject came into the trigger's area.
        Entered = "entered",
        /// The subject is no longer in the trigger's area.
        Exited = "exited",
        /// The monster heard a [noise](crate::Engine::noise). The subject is who made it, if that was named.
        Heard = "heard",
        /// The chaser ignored a provocation by the subject, so the host should void its damage.
        Evades = "evades",
        /// The chaser set off home, so the host can reset it.
        Returning = "returning",
        /// The target that the chaser had reached is a quarter beyond its reach, or the line to it is barred.
        OutOfReach = "out_of_reach",
        /// An [`advance`](crate::Engine::advance) did not get where it was asked to.
        CutShort = "cut_short",
    }
}

impl AlertKind {
    /// Whether it begins something. An observer's other alerts come before these.
    pub fn is_begin(self) -> bool {
        matches!(
            self,
            Self::Spotted | Self::Engaged | Self::Reached | Self::Suspects | Self::Entered | Self::Heard
        )
    }
}

named_enum! {
    /// Why something began or ended.
    Reason {
        /// The monster saw the subject.
        Sight = "sight",
        /// The host called [`provoke`](crate::Engine::provoke).
        Provoked = "provoked",
        /// An ally called for help.
        Help = "help",
        /// The host named a target, or moved the chaser.
        Ordered = "ordered",
        /// The subject was spawned in this tick.
        Spawn = "spawn",
        /// The subject came into view.
        View = "view",
        /// One of the two was removed.
        Despawn = "despawn",
        /// One of the two changed map.
        Map = "map",
        /// The subject is hidden, on a layer the observer does not see, or no longer watched for.
        Hidden = "hidden",
        /// The chaser or its target passed the leash; or, having given up, it spots nobody.
        Leash = "leash",
        /// The two are too far apart.
        Range = "range",
        /// A wall is between the two.
        Wall = "wall",
        /// The chaser lost its target.
        Lost = "lost",
        /// Others took its place under a view limit or a sight limit.
        Crowd = "crowd",
        /// The monster did not see the subject for long enough.
        Unseen = "unseen",
        /// What the subject is attached to is not in view.
        Parent = "parent",
        /// The host called [`resend`](crate::Engine::resend).
        Resend = "resend",
        /// The chaser has no route to the subject.
        NoRoute = "no_route",
        /// Another subject has more threat.
        Threat = "threat",
        /// The chaser has nobody left to fight.
        Done = "done",
    }
}

/// An entity as an event names it. The tag stays good after the entity is gone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed(4))] // 20 bytes rather than 24, which leaves room for a reason beside it.
pub struct EntityRef {
    pub(crate) tag: u64,
    pub(crate) id: EntityId,
}

impl EntityRef {
    /// The entity's handle.
    #[inline]
    pub fn id(self) -> EntityId {
        self.id
    }

    /// The [tag](crate::EntityDef::tag) it was spawned with.
    #[inline]
    pub fn tag(self) -> u64 {
        self.tag
    }
}

impl fmt::Debug for EntityRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} (tag {})", self.id(), self.tag())
    }
}

/// Something that a monster noticed or did, or that befell a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alert {
    pub(crate) kind: AlertKind,
    pub(crate) observer: EntityRef,
    pub(crate) subject: Option<EntityRef>,
    pub(crate) reason: Option<Reason>,
}

impl Alert {
    /// What happened.
    #[inline]
    pub fn kind(&self) -> AlertKind {
        self.kind
    }

    /// The monster, the trigger or the walker.
    #[inline]
    pub fn observer(&self) -> EntityRef {
        self.observer
    }

    /// Whom it is about; `None` for `Returning`, `Home`, `Arrived`, `Blocked`, `CutShort` and a noise by nobody.
    #[inline]
    pub fn subject(&self) -> Option<EntityRef> {
        self.subject
    }

    /// Why; given for `Spotted`, `Lost`, `Engaged`, `Disengaged`, `Returning`, `Suspects`, `Dismissed`, `Exited` and
    /// `Evades`.
    #[inline]
    pub fn reason(&self) -> Option<Reason> {
        self.reason
    }
}

/// One entity that a client must create or delete.
#[derive(Clone, Copy)]
pub struct ViewChange {
    pub(crate) subject: EntityRef,
    pub(crate) reason: Reason,
    /// Where the snapshot has the subject, which is no part of the event.
    pub(crate) map: MapSlot,
    pub(crate) row: Row,
}

impl PartialEq for ViewChange {
    fn eq(&self, other: &Self) -> bool {
        (self.subject, self.reason) == (other.subject, other.reason)
    }
}

impl Eq for ViewChange {}

impl std::hash::Hash for ViewChange {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.subject, self.reason).hash(hasher);
    }
}

impl std::fmt::Debug for ViewChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ViewChange").field("subject", &self.subject).field("reason", &self.reason).finish()
    }
}

impl ViewChange {
    /// The entity to create or delete.
    #[inline]
    pub fn subject(&self) -> EntityRef {
        self.subject
    }

    /// `Spawn`, `View` or `Resend` when it appears; `Despawn`, `Map`, `Hidden`, `Range`, `Wall`, `Crowd` or
    /// `Parent` when it disappears.
    #[inline]
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

/// What the host is asked by [`Engine::tick_with`](crate::Engine::tick_with): is this line clear?
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sightline {
    /// The monster.
    pub observer: EntityRef,
    /// Whom it would see.
    pub subject: EntityRef,
    /// The map that both are on.
    pub map: MapId,
    /// Where the monster stands in this tick, in the [host's order](crate::Config::up).
    pub from: [f32; 3],
    /// Where the subject does.
    pub to: [f32; 3],
}

/// An [`Alert`] by rows, packed so that sorting orders by observer, ends first, then subject.
///
/// ```text
/// | observer: 24 bits | begins: 1 | kind: 6 | subject + 1: 25 | reason + 1: 8 |
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PackedAlert(u64);

impl PackedAlert {
    #[inline]
    pub fn new(observer: Row, kind: AlertKind, subject: Option<Row>, reason: Option<Reason>) -> Self {
        debug_assert!(observer.max(subject.unwrap_or(0)) < 1 << 24, "rows fit in 24 bits");
        let subject = subject.map_or(0, |row| row + 1);
        let reason = reason.map_or(0, |reason| reason as u64 + 1);
        Self(
            u64::from(observer) << 40
                | u64::from(kind.is_begin()) << 39
                | (kind as u64) << 33
                | u64::from(subject) << 8
                | reason,
        )
    }

    #[inline]
    pub fn observer(self) -> Row {
        (self.0 >> 40) as Row
    }

    #[inline]
    pub fn kind(self) -> AlertKind {
        AlertKind::ALL[(self.0 >> 33 & 0x3F) as usize]
    }

    #[inline]
    pub fn subject(self) -> Option<Row> {
        ((self.0 >> 8) as Row & 0x1FF_FFFF).checked_sub(1)
    }

    #[inline]
    pub fn reason(self) -> Option<Reason> {
        Some(Reason::ALL[(self.0 as u8).checked_sub(1)? as usize])
    }
}
