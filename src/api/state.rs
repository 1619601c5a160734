//! For types that are hashed, saved or compared in a way of their own. Most games need none of this: any
//! `Clone + Serialize + Deserialize` type is [`State`] already.
//!
//! [`Shared`] and [`Derived`] keep large data from costing anything in a tick that does not change it.

pub use tickstone_data::{MapIter, Reader, Step, ValueError, ValuePath};
pub use tickstone_sim::{Derived, Differences, Shared, State, StateHasher};
