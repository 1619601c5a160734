//! Scripts as a game uses them, with nothing but the simulation's core around them.

mod checker;
mod differential;
mod errors;
mod generator;
mod hidden_state;
mod library;
mod limits;
mod lowering;
mod pipeline;
mod reload;
mod state;
mod support;
