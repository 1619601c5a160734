//! Checks what the renderer draws, on a headless context. Set `TICKSTONE_PICTURES` to a folder to keep the pictures.

mod atmosphere;
mod debugging;
mod effects;
mod extending;
mod interface;
mod lights;
mod materials;
mod meshes;
mod models;
mod shadows;
mod studio;
mod surroundings;
mod views;
mod voxels;
