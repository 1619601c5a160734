//! Rhai's own interpreter, set up to be deterministic and bounded. It is the definition of the language.

mod bridge;
mod engine;
mod extension;
mod float_bytes;
mod json;
mod library_costs;
mod metered_library;
mod overrides;
mod parse_cost;
mod scoped_sim;
mod sorting;
mod standard_library;
mod text_places;
mod this;
mod usage;

pub(crate) use engine::{Interpreter, WriteBackProbe};
pub(crate) use extension::{extension, with_body};
pub(crate) use library_costs::is_small;
pub(crate) use standard_library::StandardLibrary;
pub(crate) use text_places::clamp_range;
pub(crate) use this::{FieldAccess, This, hook_result};
pub(crate) use usage::{Usage, audit_if_due, in_function, refund_operations, size_of_variables};
