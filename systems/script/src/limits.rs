//! The limits on what a script may use.

/// What one call of a hook may use. An instance that exceeds a limit is stopped until its script is reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Operations: roughly one for each variable, operator and call evaluated.
    pub operations: u64,
    /// Nested function calls.
    pub call_depth: usize,
    /// Bytes of text in one value.
    pub string_bytes: usize,
    /// Items in one array or map, those nested in it included.
    pub items: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { operations: 5_000_000, call_depth: 64, string_bytes: 1 << 20, items: 1 << 16 }
    }
}

/// How deeply arrays and maps may nest in a value that leaves a script: a field, or an argument of a native function.
pub(crate) const MAX_STORED_NESTING: usize = 24;

/// How deeply arrays, maps and closures may nest in a variable.
pub(crate) const MAX_VARIABLE_NESTING: usize = 512;

/// What the error for a value deeper than [`MAX_VARIABLE_NESTING`] says is too large.
pub(crate) const NESTING_LIMIT_NAME: &str = "Nesting";
