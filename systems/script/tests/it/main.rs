//! Scripts as a game uses them, with nothing but the simulation's core around them.

mod checker;
mod errors;
mod generator;
mod library;
mod lowering;
mod pipeline;
mod reload;
mod state;
mod support;
