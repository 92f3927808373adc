//! The library, through its public API.

mod api;
mod behaviour;
mod casters;
mod clients;
mod control;
mod crowds;
mod defaults;
mod field;
mod fights;
mod fog;
mod following;
mod ground;
mod heartbeat;
mod legs;
mod maps;
mod marks;
mod movement;
mod pairs;
mod properties;
mod queries;
mod rest;
mod saving;
mod storeys;
mod teams;
mod terrain;
mod threat;
