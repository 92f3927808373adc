//! For each map, the means to find the pairs whose verdict may have changed.
//!
//! Nothing here is state. An index may name too many pairs but never too few, so it can be thrown
//! away and built again between any two ticks, and how it is cut changes only the cost.
//!
//! View has an [index of its own](view). For sight, a [`Grid`] files *members* in groups, by square *pieces*. Its
//! [`Visitors`] are *marked* in the cell of every group that they could reach, and a [scan](scan)
//! tries the visitors of a group against its members, sixteen at once, before and after the tick.

mod cell;
mod circles;
mod company;
mod grid;
mod group;
mod hits;
mod kernel;
mod layer_mask;
mod pieces;
mod scan;
mod shape;
mod sight;
mod tree;
mod validate;
mod view;
mod visitors;

pub(crate) use circles::Circle;
pub(crate) use company::Company;
pub(crate) use hits::FoundPairs;
pub(crate) use scan::Scratch;
pub(crate) use sight::SightIndex;
pub(crate) use tree::{NearestQuery, TreeCache};
pub(crate) use view::{
    CarryOver, Offer, Packed, Path, Rim, Search, TeamView, ViewIndex, ViewRange, ViewerInfo,
};
