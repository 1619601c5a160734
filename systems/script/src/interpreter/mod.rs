//! Rhai's own interpreter, set up to be deterministic and bounded. It is the definition of the language.

mod bridge;
mod engine;
mod extension;
mod float_bytes;
mod nesting;
mod overrides;
mod scoped_sim;
mod sorting;
mod standard_library;
mod this;
mod usage;

pub(crate) use engine::{Interpreter, WriteBackProbe};
pub(crate) use extension::{extension, with_body};
pub(crate) use standard_library::StandardLibrary;
pub(crate) use this::{FieldAccess, This, hook_result};
pub(crate) use usage::{Usage, stack_too_deep};
