//! Lowered code, and the state that it runs on.

use std::rc::{Rc, Weak};

use rhai::{EvalAltResult, Position};
use tickstone_sim::Sim;

use crate::fault::RhaiResult;
use crate::interpreter::{Interpreter, This, Usage};
use crate::limits::Limits;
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
    /// The list last pushed to, and its size. `Rc::make_mut` moves a list that has a weak pointer, so after any other
    /// change the pointers differ and the size is not used.
    last_pushed: Option<(Weak<Vec<Val>>, ValueSize)>,
}

impl<'a> HookRun<'a> {
    #[inline]
    pub fn new(sim: &'a mut Sim, interpreter: &'a Interpreter, program: &'a Program) -> Self {
        Self {
            sim,
            interpreter,
            program,
            uses_power: program.uses_power,
            usage: Usage::start(),
            depth: 0,
            jump_value: Val::Unit,
            must_validate: false,
            last_pushed: None,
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
        if self.usage.operations > self.limits().operations {
            return Err(EvalAltResult::ErrorTooManyOperations(position).into());
        }
        Ok(())
    }

    #[inline]
    pub fn check_size(&self, value: &Val, position: Position) -> EvalResult<()> {
        if value.has_size() {
            ValueSize::of(value).check(self.limits(), position)?;
        }
        Ok(())
    }

    /// Adds to a list, and checks its size without measuring it again for every item.
    pub fn push(&mut self, list: &mut Rc<Vec<Val>>, item: Val, position: Position) -> EvalResult<()> {
        let mut size = match self.last_pushed.take() {
            Some((last, size)) if last.as_ptr() == Rc::as_ptr(list) => size,
            _ => ValueSize::of_list(list),
        };
        size.add_item(&item);
        Rc::make_mut(list).push(item);
        self.last_pushed = Some((Rc::downgrade(list), size));
        Ok(size.check(self.limits(), position)?)
    }
}
