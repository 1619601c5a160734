//! The entry into lowered code, and the slots that it runs on.

use std::cell::Cell;

use tickstone_sim::Sim;

use super::frame::HookRun;
use crate::fault::RhaiResult;
use crate::interpreter::{Interpreter, This, hook_result};
use crate::meter::{self, LOWERED_OPERATION};
use crate::program::{Function, Program};
use crate::value::Val;

/// How many slots are kept between hooks. A call that needs more allocates its own.
const KEPT_SLOTS: usize = 512;

/// The slots of the running functions, kept so that a hook allocates nothing. All are `()` while none runs.
#[derive(Default)]
pub(crate) struct SlotStack(Cell<Vec<Val>>);

impl SlotStack {
    /// Calls a lowered function on an instance, with the same result as [`Program::interpret_hook`].
    #[inline]
    pub fn call_hook(
        &self,
        interpreter: &Interpreter,
        sim: &mut Sim,
        program: &Program,
        function: &Function,
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        let Ok(lowered) = &function.lowered else { unreachable!("the caller has tested this") };
        // They are empty on the first call, and when a native function calls a hook from inside another.
        let mut slots = self.0.take();
        if slots.is_empty() {
            slots.resize(KEPT_SLOTS.max(args.len()), Val::Unit);
        }
        slots[..args.len()].clone_from_slice(args);

        let mut run = HookRun::new(sim, interpreter, program);
        let result = lowered.run(&mut run, &mut slots, Some(this));
        self.0.set(slots);
        meter::add_work(run.usage.operations * LOWERED_OPERATION);

        let validated = if run.must_validate { this.validate(&function.field_access, run.limits()) } else { Ok(()) };
        hook_result(result, validated)
    }
}
