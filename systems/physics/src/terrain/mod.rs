//! Blocks as obstacles. Rays and shape queries read the grid itself; the solver gets boxes, only where bodies are.

mod blocks;
mod seams;
mod tiles;

pub(crate) use blocks::SolidBlocks;
pub(crate) use seams::{only_grazes, remove_hidden_contacts};
pub(crate) use tiles::Terrain;
