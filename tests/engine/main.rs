//! The library, through its public API.

mod api;
mod behaviour;
mod clients;
mod crowds;
mod defaults;
mod field;
mod fights;
mod ground;
mod heartbeat;
mod legs;
mod maps;
mod marks;
mod movement;
mod pairs;
mod properties;
mod rest;
mod saving;
mod terrain;
mod threat;
