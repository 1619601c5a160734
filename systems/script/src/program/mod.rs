//! A compiled script file, and what can be done with one.

mod compiled;
mod eval_state;
mod evaluate;
mod explain;
mod exports;
mod field;
mod interpreted;
pub(crate) mod rewrite;
mod schema;
pub(crate) mod syntax;
mod var_conversion;

pub(crate) use compiled::{CLOSURE_PREFIX, Function, Program};
pub(crate) use eval_state::EvalState;
pub(crate) use exports::{NestedImports, error_in_call, exports};
pub use field::{Field, FieldKind};
pub(crate) use interpreted::{interpreted_form, is_read_only};
pub(crate) use schema::Schema;
pub(crate) use var_conversion::Resolver;
