//! What lowered code runs on.

use std::rc::{Rc, Weak};

use rhai::{EvalAltResult, Position};
use tickstone_sim::Sim;

use crate::interpreter::{Interpreter, This, Usage};
use crate::program::Program;
use crate::settings::Limits;
use crate::value::{Size, Val};

/// Why code ended without a value. That of a `break` or a `return` is in [`Run::carried`].
pub(super) enum Stop {
    Break,
    Continue,
    Return,
    Error(Box<EvalAltResult>),
}

impl From<Box<EvalAltResult>> for Stop {
    fn from(error: Box<EvalAltResult>) -> Self {
        Self::Error(error)
    }
}

impl From<EvalAltResult> for Stop {
    #[cold]
    fn from(error: EvalAltResult) -> Self {
        Self::Error(error.into())
    }
}

pub(super) type Flow<T = Val> = Result<T, Stop>;

type Closure = dyn Fn(&mut Frame) -> Flow;

/// An expression or a statement. The two commonest need no call.
pub(super) enum Code {
    Constant(Val),
    Local(usize),
    Closure(Box<Closure>),
}

impl Code {
    pub const UNIT: Self = Self::Constant(Val::Unit);

    pub fn new(closure: impl Fn(&mut Frame) -> Flow + 'static) -> Self {
        Self::Closure(Box::new(closure))
    }

    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> Flow {
        match self {
            Self::Constant(value) => Ok(value.copy()),
            Self::Local(slot) => Ok(frame.slots[*slot].copy()),
            Self::Closure(closure) => closure(frame),
        }
    }
}

/// One call of one function.
pub(super) struct Frame<'a, 'run> {
    pub run: &'a mut Run<'run>,
    /// Its parameters, its variables, then the arguments of calls under way, which begin the callee's own slots.
    pub slots: &'a mut [Val],
    pub this: Option<This<'a>>,
}

/// Lets go of values, so that a list which they shared can be changed without a copy.
#[inline]
pub(super) fn clear(slots: &mut [Val]) {
    slots.iter_mut().for_each(|slot| slot.put(Val::Unit));
}

/// One call of a hook, with all that it calls.
pub(super) struct Run<'a> {
    pub sim: &'a mut Sim,
    pub interpreter: &'a Interpreter,
    /// The file of the running function.
    pub program: &'a Program,
    /// Which of Rhai's two engines the hook's file needs.
    pub uses_power: bool,
    pub usage: Usage,
    pub depth: usize,
    pub carried: Val,
    /// Whether a field may have gained something too large, or something that cannot be saved.
    pub must_settle: bool,
    /// The list last pushed to, and its size. Any other change to it moves it away from the weak pointer.
    measured: Option<(Weak<Vec<Val>>, Size)>,
}

impl<'a> Run<'a> {
    #[inline]
    pub fn new(sim: &'a mut Sim, interpreter: &'a Interpreter, program: &'a Program) -> Self {
        let (uses_power, usage, carried) = (program.uses_power, Usage::start(), Val::Unit);
        Self { sim, interpreter, program, uses_power, usage, depth: 0, carried, must_settle: false, measured: None }
    }

    #[inline]
    pub fn limits(&self) -> &'a Limits {
        &self.interpreter.limits
    }

    /// Counts operations that are about to be done.
    #[inline]
    pub fn charge(&mut self, operations: u64, position: Position) -> Flow<()> {
        self.usage.operations += operations;
        if self.usage.operations > self.limits().operations {
            return Err(EvalAltResult::ErrorTooManyOperations(position).into());
        }
        Ok(())
    }

    #[inline]
    pub fn check_size(&self, value: &Val, position: Position) -> Flow<()> {
        if value.has_size() { Ok(Size::of(value).check(self.limits(), position)?) } else { Ok(()) }
    }

    /// Adds to a list, and checks its size without measuring it again for every item.
    pub fn push(&mut self, list: &mut Rc<Vec<Val>>, item: Val, position: Position) -> Flow<()> {
        let known = self.measured.take().filter(|(last, _)| last.as_ptr() == Rc::as_ptr(list)).map(|(_, size)| size);
        let size = known.unwrap_or_else(|| Size::of_list(list)).with_item(&item);
        Rc::make_mut(list).push(item);
        self.measured = Some((Rc::downgrade(list), size));
        Ok(size.check(self.limits(), position)?)
    }
}
