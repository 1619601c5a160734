//! How many operations and how much native stack one call of a hook has used.

use rhai::{Dynamic, EvalAltResult, Position};

/// The native stack that one call may use. Only deep recursion through very deep expressions gets here before
/// `Limits::call_depth`; it is stopped rather than left to end the process.
const MAX_STACK_BYTES: usize = 1536 << 10;

/// What a call of a hook has used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub operations: u64,
    /// What `operations` was when the nesting of the variables was last checked.
    pub(super) last_nesting_check: u64,
    /// The address of the top of the stack when the call began.
    stack_base: usize,
}

impl Usage {
    #[inline(always)]
    pub fn start() -> Self {
        Self { operations: 0, last_nesting_check: 0, stack_base: stack_position() }
    }

    #[inline(always)]
    pub fn is_stack_too_deep(&self) -> bool {
        self.stack_base.abs_diff(stack_position()) > MAX_STACK_BYTES
    }
}

/// The error for a call whose [stack is too deep](Usage::is_stack_too_deep).
pub(crate) fn stack_too_deep(position: Position) -> EvalAltResult {
    EvalAltResult::ErrorTerminated(Dynamic::TRUE, position)
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr()
}
