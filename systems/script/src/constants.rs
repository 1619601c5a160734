//! Makes sure that a constant is only a value. Constants live outside the `Sim`, and all games of a process share them.

use rhai::{Dynamic, Expr, FnPtr};

use crate::fault::{Fault, Outcome};
use crate::limits::{Limits, MAX_STORED_NESTING};
use crate::program::syntax::{Link, Node, walk};
use crate::program::{Function, Program};

/// The methods of Rhai's library that are called only to change their receiver.
const CHANGING_METHODS: [&str; 17] = [
    "append",
    "clear",
    "drain",
    "fill_with",
    "insert",
    "mixin",
    "pad",
    "pop",
    "push",
    "remove",
    "retain",
    "reverse",
    "set",
    "shift",
    "sort",
    "take",
    "truncate",
];

/// Replaces each variable that a closure in `value` has captured with a copy of what it holds. Every use of the constant
/// clones that copy, so nothing is kept from one call to the next.
pub(crate) fn copy_captured_variables(
    program: &Program,
    constant: &str,
    value: &mut Dynamic,
    limits: &Limits,
) -> Outcome<()> {
    // There is room for a few variables that are each as large as they can be.
    Copier { program, constant, items_left: limits.items.saturating_mul(4) }.visit(value, 0)
}

struct Copier<'a> {
    program: &'a Program,
    /// The constant's name.
    constant: &'a str,
    items_left: usize,
}

impl Copier<'_> {
    /// `captures` is how many captured variables lie around `value`.
    fn visit(&mut self, value: &mut Dynamic, mut captures: usize) -> Outcome<()> {
        if value.is_shared() {
            captures += 1;
            *value = value.flatten_clone();
        }
        // Closures can capture themselves, or each capture the one before twice, so copying needs bounds.
        if captures > 0 {
            let items = value.as_blob_ref().map_or(0, |bytes| bytes.len()) + 1;
            if items > self.items_left || captures > MAX_STORED_NESTING {
                let fault = self.closure_that("captures itself, or too much");
                return Err(fault.help("write it as a function, which can call itself and read `global::NAME`"));
            }
            self.items_left -= items;
        }

        if let Ok(mut items) = value.as_array_mut() {
            return self.visit_all(&mut items.iter_mut(), captures);
        }
        if let Ok(mut map) = value.as_map_mut() {
            return self.visit_all(&mut map.values_mut(), captures);
        }
        if let Some(mut closure) = value.write_lock::<FnPtr>() {
            self.refuse_changes(&closure)?;
            return self.visit_all(&mut closure.iter_curry_mut(), captures);
        }
        Ok(())
    }

    fn visit_all(&mut self, values: &mut dyn Iterator<Item = &mut Dynamic>, captures: usize) -> Outcome<()> {
        for value in values {
            self.visit(value, captures)?;
        }
        Ok(())
    }

    /// A change to a copy is harmless, but it is lost. So a closure that plainly counts on one is an error.
    fn refuse_changes(&self, closure: &FnPtr) -> Outcome<()> {
        if !closure.iter_curry().any(Dynamic::is_shared) {
            return Ok(());
        }
        let files = self.program.with_imports();
        let mut functions = files.iter().flat_map(|file| &file.functions);
        let Some(code) = functions.find(|code| code.is_closure() && code.name == closure.fn_name()) else {
            return Ok(());
        };
        // Rhai passes the captured variables as a closure's first arguments.
        for (name, argument) in code.params.iter().zip(closure.iter_curry()) {
            if argument.is_shared() && changes_parameter(code, name) {
                let fault = self.closure_that(&format!("changes the captured variable `{name}`"));
                return Err(fault.help("keep what changes in `this` or `game`, where it is saved and rolled back"));
            }
        }
        Ok(())
    }

    fn closure_that(&self, does: &str) -> Fault {
        Fault::new(format!("the constant `{}` holds a closure that {does}", self.constant))
    }
}

fn changes_parameter(function: &Function, name: &str) -> bool {
    let mut is_changed = false;
    let mut is_hidden = false;
    walk(&function.body, &mut |node| match node {
        Node::Let(declared, _) => is_hidden |= declared == name,
        Node::Chain { root: Expr::Variable(variable, ..), links, assignment } if variable.1 == name => {
            let calls_changing_method = links
                .iter()
                .any(|link| matches!(link, Link::Method(call, _) if CHANGING_METHODS.contains(&call.name.as_str())));
            is_changed |= !is_hidden && (assignment.is_some() || calls_changing_method);
        }
        _ => {}
    });
    is_changed
}
