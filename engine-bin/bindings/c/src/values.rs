//! The plain values that cross the boundary. Their layouts and numbers never change.

use ninegrid::{Aspect, Force};

use crate::status::{Result, Status, bad_argument, choose};

/// A place on the ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// A place with a height, which is z unless the engine has the setting `up` at "y".
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Point3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// Where a move puts an entity. Make one with ng_xy() or ng_xyz(), and perhaps ng_facing().
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pose {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// In degrees.
    pub facing: f32,
    /// Without it, z must be 0, x and y are on the ground, and the entity keeps its height.
    pub has_z: bool,
    /// Without it, facing must be 0, and the entity keeps its own.
    pub has_facing: bool,
}

impl Pose {
    #[inline]
    pub(crate) fn checked(self) -> Result<ninegrid::Pose> {
        let pose = match self {
            Self { x, y, z, has_z: true, .. } => ninegrid::Pose::new([x, y, z]),
            Self { x, y, z: 0.0, .. } => ninegrid::Pose::new([x, y]),
            _ => return Err(bad_argument("a pose", "has a z, but not has_z")),
        };
        match self {
            Self { facing, has_facing: true, .. } => Ok(pose.facing(facing)),
            Self { facing: 0.0, .. } => Ok(pose),
            _ => Err(bad_argument("a pose", "has a facing, but not has_facing")),
        }
    }
}

/// A rectangle, by two opposite corners.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Area {
    pub x0: f32,
    pub y0: f32,
    pub x1: f32,
    pub y1: f32,
}

impl From<[f32; 4]> for Area {
    fn from([x0, y0, x1, y1]: [f32; 4]) -> Self {
        Self { x0, y0, x1, y1 }
    }
}

/// An entity as an event names it. The tag stays good after the entity is gone.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EntityRef {
    pub id: u64,
    pub tag: u64,
}

/// What an entity is.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum EntityKind {
    /// Has a view, and is watched for by monsters.
    Player = 1,
    /// Spots players, and the monsters it hunts.
    Monster = 2,
    /// Is seen: loot, a vendor, a portal. It may be a trigger, or see for a team.
    Object = 3,
}

/// What an alert says.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum AlertKind {
    /// The monster no longer has the subject spotted.
    Lost = 1,
    /// The chaser dropped its target.
    Disengaged = 2,
    /// The chaser is back where its fight began.
    Home = 3,
    /// The walker came to the end of a walk.
    Arrived = 4,
    /// The walker has no route to the goal of its walk, or to its next waypoint.
    Blocked = 5,
    /// The monster spotted the subject.
    Spotted = 6,
    /// The chaser took the subject as its target.
    Engaged = 7,
    /// The chaser came within reach of its target.
    Reached = 8,
    /// The monster sees the subject, and spots it if that lasts for its notice_time.
    Suspects = 9,
    /// The monster no longer suspects the subject, and has not spotted it.
    Dismissed = 10,
    /// The subject came into the trigger's area.
    Entered = 11,
    /// The subject is no longer in the trigger's area.
    Exited = 12,
    /// The monster heard a noise. The subject is who made it, if that was named.
    Heard = 13,
    /// The chaser ignored a provocation by the subject, so the host should void its damage.
    Evades = 14,
    /// The chaser set off home, so the host can reset it.
    Returning = 15,
    /// The target that the chaser had reached is a quarter beyond its reach, or the line to it is barred.
    OutOfReach = 16,
    /// An advance did not get where it was asked to.
    CutShort = 17,
}

/// Why something began or ended.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Reason {
    /// The event has no reason.
    None = 0,
    /// The monster saw the subject.
    Sight = 1,
    /// The host called provoke.
    Provoked = 2,
    /// An ally called for help.
    Help = 3,
    /// The host named a target, or moved the chaser.
    Ordered = 4,
    /// The subject was spawned in this tick.
    Spawn = 5,
    /// The subject came into view.
    View = 6,
    /// One of the two was removed.
    Despawn = 7,
    /// One of the two changed map.
    Map = 8,
    /// The subject is hidden, on a layer the observer does not see, or no longer watched for.
    Hidden = 9,
    /// The chaser or its target passed the leash; or, having given up, it spots nobody.
    Leash = 10,
    /// The two are too far apart.
    Range = 11,
    /// A wall is between the two.
    Wall = 12,
    /// The chaser lost its target.
    Lost = 13,
    /// Others took its place under a view limit or a sight limit.
    Crowd = 14,
    /// The monster did not see the subject for long enough.
    Unseen = 15,
    /// What the subject is attached to is not in view.
    Parent = 16,
    /// The host called resend.
    Resend = 17,
    /// The chaser has no route to the subject.
    NoRoute = 18,
    /// Another subject has more threat.
    Threat = 19,
    /// The chaser has nobody left to fight.
    Done = 20,
}

/// What a monster is about.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum State {
    /// At its post, path or wander, following someone, or looking into a noise.
    Idle = 1,
    /// In a fight, which need not have a target at every moment.
    Fighting = 2,
    /// Running from someone.
    Fleeing = 3,
    /// On its way home.
    Returning = 4,
}

/// An override of whether one player sees one entity.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Visibility {
    /// No override.
    Auto = 1,
    /// Visible whenever both are on one map, hidden or not.
    Show = 2,
    /// Never visible.
    Hide = 3,
    /// Visible at any distance whenever the pair is eligible.
    Far = 4,
    /// Judged as if the subject were not hidden.
    Near = 5,
}

/// What a tile bars.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// Walking and sight.
    Wall = 1,
    /// Walking only.
    Barrier = 2,
    /// Sight only.
    Screen = 3,
}

impl EntityKind {
    pub(crate) fn chosen(name: &str, number: u32) -> Result<ninegrid::EntityKind> {
        let kinds = [
            (Self::Player as u32, ninegrid::EntityKind::Player),
            (Self::Monster as u32, ninegrid::EntityKind::Monster),
            (Self::Object as u32, ninegrid::EntityKind::Object),
        ];
        choose(name, number, &kinds)
    }
}

impl Visibility {
    pub(crate) fn force(number: u32) -> Result<Force> {
        // The length keeps a new override from being left out.
        let forces: [_; Force::ALL.len()] = [
            (Self::Auto as u32, Force::Auto),
            (Self::Show as u32, Force::Show),
            (Self::Hide as u32, Force::Hide),
            (Self::Far as u32, Force::Far),
            (Self::Near as u32, Force::Near),
        ];
        choose("visibility", number, &forces)
    }
}

impl Obstacle {
    /// The aspect that it bars, if it bars only one.
    pub(crate) fn only(number: u32) -> Result<Option<Aspect>> {
        let aspects = [
            (Self::Wall as u32, None),
            (Self::Barrier as u32, Some(Aspect::Walking)),
            (Self::Screen as u32, Some(Aspect::Sight)),
        ];
        choose("obstacle", number, &aspects)
    }
}

/// The library's enums may grow, so a `match` cannot be made to name all their variants. Each is tried while
/// this is compiled instead.
macro_rules! same_variants {
    ($name:ident: $($variant:ident)*) => {
        impl $name {
            const fn of(theirs: ninegrid::$name) -> Self {
                match theirs {
                    $(ninegrid::$name::$variant => Self::$variant,)*
                    _ => panic!(concat!("the C library lacks a variant of ", stringify!($name))),
                }
            }
        }

        const _: () = {
            let mut rest = ninegrid::$name::ALL;
            while let [variant, others @ ..] = rest {
                $name::of(*variant);
                rest = others;
            }
        };

        impl From<ninegrid::$name> for $name {
            #[inline]
            fn from(theirs: ninegrid::$name) -> Self {
                Self::of(theirs)
            }
        }
    };
}

same_variants!(EntityKind: Player Monster Object);
same_variants!(AlertKind:
    Lost Disengaged Home Arrived Blocked Spotted Engaged Reached Suspects Dismissed Entered Exited Heard Evades Returning OutOfReach
    CutShort);
same_variants!(State: Idle Fighting Fleeing Returning);
same_variants!(Reason:
    Sight Provoked Help Ordered Spawn View Despawn Map Hidden Leash Range Wall Lost Crowd Unseen Parent Resend
    NoRoute Threat Done);

impl From<Point> for [f32; 2] {
    fn from(Point { x, y }: Point) -> Self {
        [x, y]
    }
}

impl From<Point3> for [f32; 3] {
    fn from(Point3 { x, y, z }: Point3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 3]> for Point3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Area> for [f32; 4] {
    fn from(Area { x0, y0, x1, y1 }: Area) -> Self {
        [x0, y0, x1, y1]
    }
}

impl From<ninegrid::EntityRef> for EntityRef {
    #[inline]
    fn from(entity: ninegrid::EntityRef) -> Self {
        Self { id: entity.id().to_bits(), tag: entity.tag() }
    }
}

/// A move that was refused.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Refusal {
    /// Which of the steps.
    pub index: usize,
    pub status: Status,
}

/// An entity's id in the engine it came from, and in this one.
#[repr(C)]
pub struct Renamed {
    pub before: u64,
    pub now: u64,
}
