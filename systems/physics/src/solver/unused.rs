//! Rapier's multibodies and soft bodies, which a step needs and which we never create.
//!
//! They are among Rapier's largest types. Deriving `Clone`, `Serialize` and `Deserialize` through them would compile
//! a great deal of code that never runs, so their empty sets are copied and saved as constants.

use rapier3d::prelude::{MultibodyJointSet, SoftBodySet};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error},
};

/// A set that stays empty. In postcard it has the same bytes as the set itself would.
#[derive(Default)]
pub(super) struct Unused<T>(pub T);

pub(super) trait EmptyEncoding: Default {
    /// An array, which postcard writes with no length in front.
    type Bytes: PartialEq + Serialize + DeserializeOwned;
    /// Postcard's encoding of the empty set.
    const EMPTY: Self::Bytes;
}

impl EmptyEncoding for SoftBodySet {
    type Bytes = [u8; 16];
    /// An arena with four free slots.
    const EMPTY: [u8; 16] = [4, 0, 1, 1, 0, 1, 2, 0, 1, 3, 0, 0, 0, 1, 0, 0];
}

impl EmptyEncoding for MultibodyJointSet {
    type Bytes = [u8; 22];
    /// The same arena, five empty lists and a counter.
    const EMPTY: [u8; 22] = [4, 0, 1, 1, 0, 1, 2, 0, 1, 3, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0];
}

impl<T: Default> Clone for Unused<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T: EmptyEncoding> Serialize for Unused<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::EMPTY.serialize(serializer)
    }
}

impl<'de, T: EmptyEncoding> Deserialize<'de> for Unused<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if T::Bytes::deserialize(deserializer)? != T::EMPTY {
            return Err(D::Error::custom("the solver has multibodies or soft bodies"));
        }
        Ok(Self::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: EmptyEncoding + Serialize>() {
        let real = postcard::to_stdvec(&T::default()).unwrap();
        assert_eq!(postcard::to_stdvec(&Unused::<T>::default()).unwrap(), real);
        assert!(postcard::from_bytes::<Unused<T>>(&real).is_ok());
    }

    #[test]
    fn an_unused_set_has_the_bytes_of_rapiers_own_empty_set() {
        check::<SoftBodySet>();
        check::<MultibodyJointSet>();
    }
}
