//! Tickstone's renderer.
