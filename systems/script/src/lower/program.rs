//! Lowers all the functions of a file.

use rhai::Position;

use super::builder::{Builder, LowerResult, unsupported};
use super::frame::Lowered;
use crate::api::Api;
use crate::interpreter::Interpreter;
use crate::program::Program;

/// Lowers every function of `program` that can be lowered, and records why the others cannot.
pub(crate) fn lower(program: &mut Program, api: &Api, interpreter: &Interpreter) {
    let mut results = Vec::new();
    for function in &program.functions {
        results.push(Builder::new(program, api, interpreter).function(function));
    }

    // An interpreted helper needs `this` as a map. Converting it once for the whole hook costs less than for each call
    // of the helper, so its callers are interpreted too, and then theirs.
    while let Some((caller, helper, position)) = find_call_of_interpreted_helper(&results) {
        let reason = format!("calls `{}`, which is not lowered", program.functions[helper].name);
        results[caller] = unsupported(&reason, position);
    }

    for (function, lowered) in program.functions.iter_mut().zip(results) {
        function.lowered = lowered;
    }
}

/// The indices of a lowered function and of an interpreted helper that it calls on `this`, and where it does.
fn find_call_of_interpreted_helper(results: &[LowerResult<Lowered>]) -> Option<(usize, usize, Position)> {
    for (caller, result) in results.iter().enumerate() {
        let Ok(lowered) = result else { continue };
        for &(helper, position) in &lowered.helpers {
            if results[helper].is_err() {
                return Some((caller, helper, position));
            }
        }
    }
    None
}
