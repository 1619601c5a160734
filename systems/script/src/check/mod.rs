//! Finds the mistakes that show without running a script.

mod calls;
mod checker;
mod fields;
mod inference;
mod sides;

pub use checker::{Checker, NamedFile};
