//! The hash by which a save names its level.
//!
//! It is taken of what a level is made from, never of what baking makes of that, so saves outlast a better bake.

/// FNV-1a over the bits of numbers.
#[derive(Clone, Copy)]
pub(crate) struct Fingerprint(pub u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xCBF2_9CE4_8422_2325)
    }
}

impl Fingerprint {
    pub fn add(&mut self, numbers: &[f32]) {
        for number in numbers {
            self.0 = (self.0 ^ u64::from(number.to_bits())).wrapping_mul(0x0100_0000_01B3);
        }
    }
}
