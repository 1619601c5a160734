//! The standard library: all that scripts can do with nothing but the simulation's core.

mod colors;
mod components;
mod declarations;
mod entities;
mod game;
mod input;
mod local;
mod maths;
mod messages;
mod poses;
mod rotations;
mod standard;
mod vectors;
