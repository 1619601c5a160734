//! Short ways to make plain data that may gain fields, and so cannot be written as a literal.

/// Gives a struct methods that each replace one field. An optional field takes its plain value.
macro_rules! with_fields {
    ($owner:ty { $($method:ident($field:ident: $type:ty)),* $(,)? }) => {
        impl $owner {$(
            #[doc = concat!("The same, with this [`", stringify!($field), "`](Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $method(self, $field: $type) -> Self {
                Self { $field: $field.into(), ..self }
            }
        )*}
    };
}

pub(crate) use with_fields;
