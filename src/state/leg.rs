//! A straight line in space, walked evenly between two times.

use crate::geometry::lerp;

/// Times are by the map's clock. At the end of tick t, the time is t.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Leg {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub starts: f64,
    pub arrives: f64,
    /// It crosses an off-mesh link, and is never given up halfway.
    pub is_link: bool,
}

impl Leg {
    pub fn stop(at: [f32; 3], time: f64) -> Self {
        Self { from: at, to: at, starts: time, arrives: time, is_link: false }
    }

    /// For a time from its start on.
    #[inline(always)]
    pub fn at(&self, time: f64) -> [f32; 3] {
        if time < self.arrives { self.on_the_way(time) } else { self.to }
    }

    #[inline(always)]
    pub fn on_the_way(&self, time: f64) -> [f32; 3] {
        lerp(self.from, self.to, (time - self.starts) / (self.arrives - self.starts))
    }
}
