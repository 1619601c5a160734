//! Shows the meter what Rhai's interpreter does besides calling functions.
//!
//! The interpreter copies an array each time that it is read, and joins, compares and indexes strings by itself. None of
//! that passes through a callback, and to Rhai each is one operation. So its copy of the syntax tree gets a probe, a
//! node of our own, wherever a value of any size can pass.

mod insert;
mod place;
mod probe;

pub(crate) use insert::{add_probes, probed_operation};
pub(crate) use probe::{charge_copy, probed_function};
