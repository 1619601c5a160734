//! Functions lowered from Rhai's syntax tree to closures over [`Val`]s, with locals, fields and natives resolved.
//!
//! Rhai stays the definition of the language, at two sizes. A function with a construct that has no lowered form is
//! left to it whole. And a lowered operation knows only its common, successful cases: for any other operands it takes
//! a [`Detour`](detour::Detour), in which Rhai performs that one operation. So nearly every error is Rhai's own.

mod builder;
mod builtins;
mod calls;
mod chains;
mod detour;
mod expressions;
mod frame;
mod loops;
mod natives;
mod operators;
mod statements;
mod switch;
mod walk;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use rhai::Position;
use tickstone_sim::Sim;

use builder::Builder;
use frame::{Code, Run, Stop};

use crate::api::Api;
use crate::interpreter::{Interpreter, RhaiResult, This};
use crate::program::{Function, Program};
use crate::runtime::Runtime;
use crate::value::Val;

/// A function's body, ready to run.
pub(crate) struct Lowered {
    body: Code,
    /// How many slots its parameters, variables and arguments need at once.
    slots: usize,
    /// The functions that it calls on `this`, by index, and where.
    helpers: Vec<(usize, Position)>,
}

/// Why a function is left to Rhai.
#[derive(Default)]
pub(crate) struct Refusal {
    /// Completes "it ...".
    reason: String,
    position: Position,
}

type Built<T = Code> = Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>, position: Position) -> Built<T> {
    Err(Refusal { reason: reason.into(), position })
}

/// Lowers every function of `program` that can be.
pub(crate) fn lower(program: &mut Program, api: &Api, interpreter: &Interpreter) {
    let build = |function| Builder::new(program, api, interpreter).function(function);
    let mut results: Vec<_> = program.functions.iter().map(build).collect();
    // Rhai needs `this` as a map. Converting it once for the hook costs less than for each call of a helper.
    while let Some((caller, (helper, position))) = results.iter().enumerate().find_map(|(caller, lowered)| {
        Some((caller, *lowered.as_ref().ok()?.helpers.iter().find(|helper| results[helper.0].is_err())?))
    }) {
        results[caller] = refuse(format!("calls `{}`, which is not lowered", program.functions[helper].name), position);
    }
    program.functions.iter_mut().zip(results).for_each(|(function, lowered)| function.lowered = lowered);
}

/// The slots of the running functions, kept between hooks. All are `()` while none runs.
#[derive(Default)]
pub(crate) struct Stack(Cell<Vec<Val>>);

impl Lowered {
    /// Does what [`Interpreter::call`] does.
    #[inline]
    pub fn call(
        &self,
        runtime: &Runtime,
        sim: &mut Sim,
        (program, function): (&Program, &Function),
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        /// A call that needs more gets slots of its own.
        const SLOTS: usize = 512;
        let mut slots = runtime.stack.0.take();
        if slots.is_empty() {
            slots.resize(SLOTS.max(args.len()), Val::Unit);
        }
        slots[..args.len()].clone_from_slice(args);
        let mut run = Run::new(sim, runtime.interpreter(), program);
        let result = self.run(&mut run, &mut slots, Some(this));
        runtime.stack.0.set(slots);
        let settled = if run.must_settle { this.settle(&function.reach, run.limits()) } else { Ok(()) };
        crate::interpreter::conclude(result, settled)
    }

    /// Runs the body on `slots`, which start with its arguments.
    #[inline]
    fn run(&self, run: &mut Run, slots: &mut [Val], this: Option<&mut This>) -> RhaiResult<Val> {
        if slots.len() < self.slots {
            return self.run(run, &mut grown(slots, self.slots), this);
        }
        let result = match this {
            Some(This { fields, entity, input }) => {
                self.body.eval(&mut frame::Frame { run, slots, this: Some(This { fields, entity: *entity, input }) })
            }
            None => self.body.eval(&mut frame::Frame { run, slots, this: None }),
        };
        frame::clear(&mut slots[..self.slots]);
        result.or_else(|stop| match stop {
            Stop::Error(error) => Err(error),
            _ => Ok(std::mem::take(&mut run.carried)),
        })
    }
}

#[cold]
fn grown(slots: &mut [Val], needed: usize) -> Vec<Val> {
    slots.iter_mut().map(std::mem::take).chain(std::iter::repeat(Val::Unit)).take(4 * needed).collect()
}

/// A function that runs in Rhai's interpreter even in [`Mode::Fast`](crate::Mode::Fast).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct NotLowered {
    /// The name of the script or module.
    pub script: String,
    /// The line, from 1, of what stands in the way.
    pub line: usize,
    /// The hook or helper.
    pub function: String,
    /// What it does there, such as "uses `try`".
    pub reason: String,
}

impl fmt::Display for NotLowered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.rhai:{}: `{}` {}", self.script, self.line, self.function, self.reason)
    }
}

/// The functions that were not lowered, of all the scripts and modules compiled so far.
pub fn not_lowered(sim: &Sim) -> Vec<NotLowered> {
    let mut found = BTreeSet::new();
    for script in sim.service::<Runtime>().known_scripts() {
        for program in script.compiled().into_iter().flat_map(|program| program.parts()) {
            // Rhai calls closures, and `fields()` runs only once.
            let called =
                program.functions.iter().filter(|function| !function.is_closure() && !function.is("fields", 0));
            found.extend(called.filter_map(|function| {
                let Refusal { reason, position } = function.lowered.as_ref().err()?;
                Some(NotLowered {
                    script: program.stem().into(),
                    line: position.or_else(function.position).line().unwrap_or(1),
                    function: function.name.to_string(),
                    reason: reason.clone(),
                })
            }));
        }
    }
    found.into_iter().collect()
}
