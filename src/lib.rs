//! Tickstone.
