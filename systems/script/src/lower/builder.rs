//! The [`Builder`], which holds what is known while one function is lowered. The other files of this module add a
//! method to it for each construct of the language.

use rhai::{Expr, Position};

use super::frame::{Code, Lowered, Unsupported};
use crate::api::Api;
use crate::interpreter::Interpreter;
use crate::program::{Function, Program};

pub(super) type LowerResult<T = Code> = Result<T, Unsupported>;

/// Gives up on lowering the function. `reason` completes the sentence "it ...".
pub(super) fn unsupported<T>(reason: &str, position: Position) -> LowerResult<T> {
    Err(Unsupported { reason: reason.to_owned(), position })
}

pub(super) struct Builder<'a> {
    pub program: &'a Program,
    pub api: &'a Api,
    pub interpreter: &'a Interpreter,
    /// What each slot in use holds: a variable, or with `None` an argument.
    slots: Vec<Option<Variable<'a>>>,
    max_slots: usize,
    /// The operations that Rhai would count for what has been built of the innermost block.
    pub operations: u64,
    /// The functions that it calls on `this`, by index, and where.
    pub helpers: Vec<(usize, Position)>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    name: &'a str,
    pub slot: usize,
    pub is_constant: bool,
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a Program, api: &'a Api, interpreter: &'a Interpreter) -> Self {
        Self { program, api, interpreter, slots: Vec::new(), max_slots: 0, operations: 0, helpers: Vec::new() }
    }

    pub fn function(mut self, function: &'a Function) -> LowerResult<Lowered> {
        // With such a method, which function a call means depends on the receiver's type at run time.
        if let Some(typed) = self.program.functions.iter().find(|function| function.is_typed) {
            return unsupported("shares its file with a method of one type", typed.position);
        }
        for name in &function.params {
            self.declare(name, false);
        }
        let body = self.expression(&function.body)?;
        Ok(Lowered { body, slots: self.max_slots, helpers: self.helpers })
    }

    /// Frees the slots that `build` takes, and forgets the variables that it declares.
    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let used = self.slots.len();
        let built = build(self);
        self.slots.truncate(used);
        built
    }

    /// Takes `count` slots in a row, and gives the first.
    pub fn reserve(&mut self, count: usize) -> usize {
        let first = self.slots.len();
        self.slots.resize(first + count, None);
        self.max_slots = self.max_slots.max(self.slots.len());
        first
    }

    /// Takes a slot for a variable, and returns it.
    pub fn declare(&mut self, name: &'a str, is_constant: bool) -> usize {
        let slot = self.reserve(1);
        self.slots[slot] = Some(Variable { name, slot, is_constant });
        slot
    }

    /// The local variable that `expr` is, if it is one.
    pub fn local(&self, expr: &Expr) -> Option<Variable<'a>> {
        let Expr::Variable(variable, ..) = expr else { return None };
        let (_, name, namespace, _) = &**variable;
        if !namespace.is_empty() {
            return None;
        }
        // Search backwards, because a later `let` hides an earlier one.
        self.slots.iter().rev().flatten().find(|local| local.name == name.as_str()).copied()
    }

    /// The index of the file's own function that a call means. It hides the engine's of the same name.
    pub fn own_function(&self, name: &str, arguments: usize) -> Option<usize> {
        self.program.functions.iter().position(|function| function.is(name, arguments))
    }

    /// Whether Rhai's own library has a function of this name for so many arguments.
    pub fn is_standard(&self, name: &str, arguments: usize) -> bool {
        self.interpreter.standard_library().contains(name, arguments)
    }
}
