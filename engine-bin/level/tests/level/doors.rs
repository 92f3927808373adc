//! Walls and doors on a navmesh, and what routes among them cost.
