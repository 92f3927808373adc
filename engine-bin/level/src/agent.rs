//! The one for whom a level is baked.

use crate::error::{Error, Result};
use crate::plane::{MOST, Place, normal};

/// Who walks a level. Lengths are in the level's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// How far it keeps from walls and ledges. Default 0.6.
    pub radius: f32,
    /// The headroom that it needs. Default 2.
    pub height: f32,
    /// The highest step that it takes. Default 0.9.
    pub max_climb: f32,
    /// The steepest slope that it walks, in degrees. Default 45.
    pub max_slope: f32,
}

impl Default for Agent {
    fn default() -> Self {
        Self { radius: 0.6, height: 2.0, max_climb: 0.9, max_slope: 45.0 }
    }
}

impl Agent {
    /// Sets [`radius`](field@Self::radius).
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets [`height`](field@Self::height).
    #[must_use]
    pub fn height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// Sets [`max_climb`](field@Self::max_climb).
    #[must_use]
    pub fn max_climb(self, max_climb: f32) -> Self {
        Self { max_climb, ..self }
    }

    /// Sets [`max_slope`](field@Self::max_slope).
    #[must_use]
    pub fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("agent_height", self.height, 0.001, MOST),
            ("agent_radius", self.radius, 0.0, MOST),
            ("max_climb", self.max_climb, 0.0, self.height),
            ("max_slope", self.max_slope, 0.0, 90.0),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((key, value, least, most)) => {
                Err(Error::new(format_args!("{key} must be from {least} to {most}, not {value}")))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn can_stand_on(&self, triangle: [Place; 3]) -> bool {
        let [x, y, z] = normal(triangle);
        // A ramp that is built to the very limit is not lost to rounding.
        z > 0.0 && libm::atan2((x * x + y * y).sqrt(), z).to_degrees() <= f64::from(self.max_slope) + 0.01
    }
}
