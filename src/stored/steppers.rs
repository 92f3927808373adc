//! Walkers as releases up to 0.2 stored them, when they went step by step; and the same as today's.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::common::Goal;
use super::walkers::{self as today, Corner, Errand, Mission};

#[derive(Deserialize)]
pub(crate) struct Stepper {
    duty: Duty,
    errand: Option<Errand>,
    trip: Trip,
    /// After the present leg, last first.
    route: Vec<Goal>,
    /// With any, the route leads only to the end of one stage of a long walk.
    #[serde(default)]
    stages: Vec<IgnoredAny>,
    target_at: Goal,
    told_blocked: bool,
    #[serde(default)]
    was_pushed: bool,
}

#[derive(Deserialize)]
enum Duty {
    None,
    Path { waypoints: Vec<Goal>, next: u64 },
    Wander { centre: [f32; 2], radius: f32, stream: (u64, u64) },
    Walk(Goal),
}

#[derive(Deserialize)]
enum Trip {
    None,
    Waiting(IgnoredAny),
    Routed(IgnoredAny),
    Going(Leg),
    Blocked(u64),
    /// For so many more ticks.
    Pausing(i64),
}

#[derive(Deserialize)]
struct Leg {
    to: [f32; 2],
    #[serde(default)]
    z: Option<f32>,
}

fn corner(goal: Goal) -> Corner {
    match goal {
        Goal::Flat(at) => (at, None),
        Goal::High([x, y, z]) => ([x, y], Some(z)),
    }
}

impl Stepper {
    /// It goes on from where it stands, along the route that it had. `now` is the time of the coming tick.
    pub fn upgrade(self, row: u32, now: i64) -> (today::Walker, Option<Mission>) {
        let duty = match self.duty {
            Duty::None => today::Duty::None,
            Duty::Path { waypoints, next } => {
                today::Duty::Path { waypoints: waypoints.into_iter().map(corner).collect(), next }
            }
            Duty::Wander { centre, radius, stream } => today::Duty::Wander {
                centre,
                radius,
                stream: [stream.0.to_le_bytes(), stream.1.to_le_bytes()],
            },
            Duty::Walk(to) => today::Duty::Walk(corner(to)),
        };
        let mut route = Vec::from_iter(self.route.into_iter().map(corner));
        match self.trip {
            _ if !self.stages.is_empty() || matches!(self.errand, Some(Errand::Pursue { .. })) => {
                route.clear()
            }
            Trip::Going(Leg { to, z }) => route.push((to, z)),
            Trip::Routed(_) => {}
            _ => route.clear(),
        }
        let trip = match self.trip {
            Trip::Blocked(walls) if self.stages.is_empty() => today::Trip::Blocked(walls),
            Trip::Pausing(left) => today::Trip::Pausing(now.saturating_add(left)),
            _ => today::Trip::Ready,
        };
        let Self { told_blocked, was_pushed, .. } = self;
        // Under no version of the walls, so that each leg is tried against them.
        let walker = today::Walker {
            row,
            duty,
            trip,
            route,
            checked: u64::MAX,
            failures: 0,
            told_blocked,
            was_pushed,
        };
        (walker, self.errand.map(|errand| Mission { errand, goal: self.target_at, aimed: None }))
    }
}
