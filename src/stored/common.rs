//! What the parts of the schema share.

use serde::{Deserialize, Serialize};

macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        $item
    )*};
}
pub(super) use stored;

pub(super) type Row = u32;
pub(super) type Time = i64;
pub(super) type Point = [f32; 2];
pub(super) type Tile = [i32; 2];

stored! {
    /// Perhaps with a height.
    #[serde(untagged)]
    pub(crate) enum Goal { Flat(Point), High([f32; 3]) }
}
