//! Lowers functions from Rhai's syntax tree to closures over [`Val`](crate::Val)s, with their variables, fields and
//! natives resolved in advance.
//!
//! Rhai stays the definition of the language, in two ways. A function with a construct that has no lowered form runs
//! entirely in Rhai's interpreter. And a lowered operation knows only its common, successful cases: for any other
//! operands it uses an [`InterpreterFallback`](fallback::InterpreterFallback), in which Rhai performs that one
//! operation. So nearly every error is Rhai's own.
//!
//! Lowered code also counts operations as Rhai would, closely enough for the same limit to serve both.

mod builder;
mod builtins;
mod calls;
mod chain_walker;
mod chains;
mod copies;
mod expressions;
mod fallback;
mod frame;
mod loops;
mod natives;
mod operators;
mod program;
mod stack;
mod statements;
mod switch;

pub(crate) use frame::{Lowered, Unsupported};
pub(crate) use program::lower;
pub(crate) use stack::SlotStack;
