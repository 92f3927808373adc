//! A short list of circles, searched eight at a time.

use super::bits;

const LANES: usize = 8;

#[derive(Clone, Copy)]
struct Block {
    x: [f32; LANES],
    y: [f32; LANES],
    radius: [f32; LANES],
}

#[derive(Default)]
pub(crate) struct Discs {
    blocks: Vec<Block>,
    len: usize,
}

impl Discs {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.len = 0;
    }

    #[inline]
    pub fn push(&mut self, [x, y]: [f32; 2], radius: f32) {
        let lane = self.len % LANES;
        if lane == 0 {
            self.blocks.push(Block { x: [f32::NAN; LANES], y: [0.0; LANES], radius: [0.0; LANES] });
        }
        let block = &mut self.blocks[self.len / LANES];
        [block.x[lane], block.y[lane], block.radius[lane]] = [x, y, radius];
        self.len += 1;
    }

    /// Whether `test` holds for the number of one that meets a circle. They are tried in order.
    #[inline(always)]
    pub fn any_meeting(&self, [x, y]: [f32; 2], radius: f32, mut test: impl FnMut(usize) -> bool) -> bool {
        for (number, block) in self.blocks.iter().enumerate() {
            let mut lanes = 0u32;
            for lane in 0..LANES {
                let [dx, dy, reach] = [block.x[lane] - x, block.y[lane] - y, block.radius[lane] + radius];
                lanes |= u32::from(dx * dx + dy * dy <= reach * reach) << lane;
            }
            for lane in bits(lanes.into()) {
                if test(number * LANES + lane as usize) {
                    return true;
                }
            }
        }
        false
    }
}
