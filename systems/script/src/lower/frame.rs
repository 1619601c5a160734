//! Lowered code, and the state that it runs on.

use std::rc::Rc;

use rhai::{EvalAltResult, Position};
use tickstone_sim::Sim;

use super::copies::Copies;
use crate::fault::RhaiResult;
use crate::interpreter::{Interpreter, This, Usage};
use crate::limits::Limits;
use crate::meter::{self, Exceeded, LOWERED_OPERATION, Metered};
use crate::program::Program;
use crate::value::{Val, ValueSize};

/// A function's body, ready to run.
pub(crate) struct Lowered {
    pub(super) body: Code,
    /// How many slots its parameters, variables and arguments need at once.
    pub(super) slots: usize,
    /// The functions that it calls on `this`, by index, and where.
    pub(super) helpers: Vec<(usize, Position)>,
}

/// Why a function cannot be lowered, and is left to Rhai's interpreter.
#[derive(Default)]
pub(crate) struct Unsupported {
    /// Completes the sentence "it ...", as in "uses `try`".
    pub reason: String,
    pub position: Position,
}

impl Lowered {
    /// Runs the body on `slots`, which start with its arguments.
    #[inline]
    pub(super) fn run(&self, run: &mut HookRun, slots: &mut [Val], this: Option<&mut This>) -> RhaiResult<Val> {
        if slots.len() < self.slots {
            return self.run(run, &mut move_to_larger_stack(slots, self.slots), this);
        }
        let result = match this {
            Some(This { fields, entity, input }) => {
                // Borrowing the parts again gives `this` the shorter lifetime of the frame.
                let this = Some(This { fields, entity: *entity, input });
                self.body.eval(&mut Frame { run, slots, this })
            }
            None => self.body.eval(&mut Frame { run, slots, this: None }),
        };
        clear(&mut slots[..self.slots]);
        match result {
            Ok(value) => Ok(value),
            Err(Interrupt::Error(error)) => Err(error),
            // The parser allows `break` and `continue` only in loops, so this is a `return`.
            Err(_) => Ok(run.take_jump_value()),
        }
    }
}

/// Moves the contents of `slots` to a new stack, with room for some further calls.
#[cold]
fn move_to_larger_stack(slots: &mut [Val], needed: usize) -> Vec<Val> {
    let mut larger = vec![Val::Unit; 4 * needed];
    larger[..slots.len()].swap_with_slice(slots);
    larger
}

/// Why code ended without a value.
///
/// The value of a `break` or a `return` is in [`HookRun::jump_value`], which keeps every result small.
pub(super) enum Interrupt {
    Break,
    Continue,
    Return,
    Error(Box<EvalAltResult>),
}

impl From<Box<EvalAltResult>> for Interrupt {
    fn from(error: Box<EvalAltResult>) -> Self {
        Self::Error(error)
    }
}

impl From<EvalAltResult> for Interrupt {
    #[cold]
    fn from(error: EvalAltResult) -> Self {
        Self::Error(error.into())
    }
}

impl From<Exceeded> for Interrupt {
    #[cold]
    fn from(limit: Exceeded) -> Self {
        Self::Error(limit.into())
    }
}

/// Gives a failed charge the position in the source that it was for.
#[inline]
pub(super) fn at<T>(charged: Metered<T>, position: Position) -> EvalResult<T> {
    charged.map_err(|limit| limit.at(position).into())
}

pub(super) type EvalResult<T = Val> = Result<T, Interrupt>;

/// Stands in for `dyn Fn`, whose vtable also holds `call_once`, and so a second copy of every closure's code.
pub(super) trait Closure {
    fn invoke(&self, frame: &mut Frame) -> EvalResult;
}

impl<F: Fn(&mut Frame) -> EvalResult> Closure for F {
    fn invoke(&self, frame: &mut Frame) -> EvalResult {
        self(frame)
    }
}

/// An expression or a statement. Constants and local variables are the commonest, and need no call.
pub(super) enum Code {
    Constant(Val),
    Local(usize),
    Closure(Box<dyn Closure>),
}

impl Code {
    pub const UNIT: Self = Self::Constant(Val::Unit);

    pub fn new(closure: impl Fn(&mut Frame) -> EvalResult + 'static) -> Self {
        Self::Closure(Box::new(closure))
    }

    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> EvalResult {
        match self {
            Self::Constant(value) => Ok(value.clone_fast()),
            Self::Local(slot) => Ok(frame.slots[*slot].clone_fast()),
            Self::Closure(closure) => closure.invoke(frame),
        }
    }
}

/// One call of one function.
pub(super) struct Frame<'a, 'run> {
    pub run: &'a mut HookRun<'run>,
    /// Its parameters, its variables, then the arguments of the calls in progress. A callee's slots start at its
    /// arguments, so that a call copies nothing.
    pub slots: &'a mut [Val],
    pub this: Option<This<'a>>,
}

/// Drops the values, so that a list which they shared can be changed without a copy.
#[inline]
pub(super) fn clear(slots: &mut [Val]) {
    for slot in slots {
        slot.assign(Val::Unit);
    }
}

/// One call of a hook, with all that it calls.
pub(super) struct HookRun<'a> {
    pub sim: &'a mut Sim,
    pub interpreter: &'a Interpreter,
    /// The file of the running function.
    pub program: &'a Program,
    /// Which of Rhai's two engines the hook's file needs.
    pub uses_power: bool,
    pub usage: Usage,
    /// How many calls of script functions are in progress below the hook.
    pub depth: usize,
    /// The value of the `break` or `return` that is in progress.
    pub jump_value: Val,
    /// Whether a field may have gained something too large, or something that cannot be saved.
    pub must_validate: bool,
    pub copies: Copies,
}

impl<'a> HookRun<'a> {
    #[inline]
    pub fn new(sim: &'a mut Sim, interpreter: &'a Interpreter, program: &'a Program) -> Self {
        Self {
            sim,
            interpreter,
            program,
            uses_power: program.uses_power,
            usage: Usage::start(&interpreter.limits, LOWERED_OPERATION),
            depth: 0,
            jump_value: Val::Unit,
            must_validate: false,
            copies: Copies::default(),
        }
    }

    #[inline]
    pub fn take_jump_value(&mut self) -> Val {
        std::mem::take(&mut self.jump_value)
    }

    #[inline]
    pub fn limits(&self) -> &'a Limits {
        &self.interpreter.limits
    }

    /// Counts operations that are about to be done.
    #[inline]
    pub fn charge(&mut self, operations: u64, position: Position) -> EvalResult<()> {
        self.usage.operations += operations;
        if self.usage.operations > self.usage.max_operations {
            return Err(meter::trip(self.usage.limit).at(position).into());
        }
        Ok(())
    }

    /// Checks a value that has been changed or passed on.
    #[inline]
    pub fn check_size(&self, value: &Val, position: Position) -> EvalResult<()> {
        if value.has_size() {
            let size = ValueSize::of(value);
            size.check(self.limits(), position)?;
            at(meter::spend(size.scan_work()), position)?;
        }
        Ok(())
    }

    /// Checks a list, a map or a string that has just been made, and charges for it.
    #[inline]
    pub fn check_new(&self, value: &Val, position: Position) -> EvalResult<()> {
        let size = ValueSize::of(value);
        size.check(self.limits(), position)?;
        at(size.charge_made(size.scan_work() + meter::bytes_work(size.data_bytes() as usize)), position)
    }

    pub fn push(&mut self, list: &mut Rc<Vec<Val>>, item: Val, position: Position) -> EvalResult<()> {
        let limits = self.limits();
        let size = ValueSize::of(&item);
        let items = at(self.copies.list(list), position)?;
        items.push(item);
        Ok(size.check_push(items.len(), || ValueSize::of_list(items), limits, position)?)
    }
}

impl Frame<'_, '_> {
    /// The size of all that the function can reach.
    #[cold]
    pub fn size_of_variables(&self) -> ValueSize {
        let mut size = self.this.as_ref().map_or_else(ValueSize::default, |this| this.fields.size());
        for value in self.slots.iter() {
            size.add(value);
        }
        size
    }
}

/// Charges for comparing or hashing `value`, if it is a long string.
#[inline]
pub(super) fn charge_text(value: &Val) -> Metered {
    match value {
        Val::Text(text) if text.len() > 256 => meter::spend(meter::bytes_work(text.len())),
        _ => Ok(()),
    }
}
