//! Tickstone's Rhai behaviours.
