//! Finds the mistakes that show without running a script.

mod calls;
mod checker;
mod fields;

pub use checker::{Checker, NamedFile};
