//! How a map's tiles, its objects' pixels and the screen's pixels relate.

pub type Pixels = [f64; 2];

#[derive(Clone, Copy)]
pub struct Projection {
    /// A tile's size on the screen.
    pub tile: Pixels,
    pub is_isometric: bool,
}

impl Projection {
    /// A tile's size in the pixels that objects are placed by. An isometric map counts them along its grid.
    pub fn unit(self) -> Pixels {
        if self.is_isometric { [self.tile[1]; 2] } else { self.tile }
    }

    pub fn to_screen(self, [x, y]: Pixels) -> Pixels {
        if self.is_isometric {
            [(x - y) * self.tile[0] / (2.0 * self.tile[1]), x.midpoint(y)]
        } else {
            [x, y]
        }
    }

    pub fn to_map(self, [x, y]: Pixels) -> Pixels {
        let across = x * self.tile[1] / self.tile[0];
        if self.is_isometric { [y + across, y - across] } else { [x, y] }
    }
}
