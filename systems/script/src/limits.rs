//! The limits on what a script may use.

/// What scripts may use. An instance that exceeds a limit is stopped until its script is reloaded.
///
/// Work and memory are estimated from what a script does, and never measured, so a limit is reached at the same point
/// on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Operations in one call of a hook: roughly one for each variable, operator and call evaluated.
    pub operations: u64,
    /// Nested function calls.
    pub call_depth: usize,
    /// Bytes of text in one value.
    pub string_bytes: usize,
    /// Items in one array or map, those nested in it included.
    pub items: usize,
    /// Work in one call of a hook, besides its operations: copying, searching, and calls of the engine. A unit is
    /// about a nanosecond of a release build. All the hooks of one tick may do half as much again as one call.
    pub work: u64,
    /// Bytes in the running hook's variables, and in the messages, entities and text that this tick's hooks have made.
    pub memory_bytes: u64,
    /// Bytes that all instances keep from tick to tick, in fields and timers.
    pub state_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            operations: 5_000_000,
            call_depth: 64,
            string_bytes: 1 << 20,
            items: 1 << 16,
            work: 600_000_000,
            memory_bytes: 192 << 20,
            state_bytes: 128 << 20,
        }
    }
}

/// How deeply arrays and maps may nest in a value that leaves a script: a field, or an argument of a native function.
pub(crate) const MAX_STORED_NESTING: usize = 24;

/// How deeply arrays, maps and closures may nest in a variable.
pub(crate) const MAX_VARIABLE_NESTING: usize = 512;

/// What the error for a value deeper than [`MAX_VARIABLE_NESTING`] says is too large.
pub(crate) const NESTING_LIMIT_NAME: &str = "Nesting";

/// How many hooks may be in progress, when a native function calls one from inside another.
pub(crate) const MAX_NESTED_HOOKS: u32 = 512;

/// The longest chain of imports.
pub(crate) const MAX_IMPORT_DEPTH: usize = 32;
