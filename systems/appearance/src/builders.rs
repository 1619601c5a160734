//! Builder methods for `#[non_exhaustive]` structs, which other crates cannot write as literals.

/// Gives a struct methods that each replace one field. The method for an `Option<T>` field takes a `T`.
macro_rules! with_fields {
    ($owner:ty { $($method:ident($field:ident: $type:ty)),* $(,)? }) => {
        impl $owner {$(
            #[doc = concat!("Returns it with [`", stringify!($field), "`](Self::", stringify!($field), ") set.")]
            #[must_use]
            pub fn $method(self, $field: $type) -> Self {
                Self { $field: $field.into(), ..self }
            }
        )*}
    };
}

pub(crate) use with_fields;
