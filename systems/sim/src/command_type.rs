//! The Rust type of a player's command.

use std::any::TypeId;
use std::sync::Arc;

use tickstone_data::{Reader, Value, ValueError};

/// A Rust type that the commands of one name must fit.
pub(crate) struct CommandType {
    pub(crate) id: TypeId,
    pub(crate) name: Arc<str>,
    /// Reads a payload as the type, and writes it again.
    pub(crate) normalise: fn(&Value, &Reader) -> Result<Value, ValueError>,
}
