//! Learning the JSON Schema of whatever a function reads, by giving it values that ask what was expected in their place.
//!
//! Serde types name their fields and choices only to a deserializer. Asking through the ordinary [`Reader`](super::Reader)
//! means that no type needs a second derive, and that the schema cannot differ from what is really accepted.

use std::cell::Cell;

use serde::de::{Deserializer, Visitor};

use super::{Value, ValueError, embed};

const QUESTION: &[u8] = b"what belongs here?";
/// Deeper than any row, for types that hold themselves with no struct between.
const MAX_NESTING: usize = 16;

type Names = &'static [&'static str];

#[derive(Clone, Copy)]
enum Wanted {
    Anything,
    Simple(&'static str),
    /// An entity reads as one, and is written as an id.
    IntegerOrId,
    Choice(Names),
    List(Option<usize>),
    Map,
    Struct(&'static str, Names),
}

#[derive(Clone, Copy)]
enum Inquiry {
    Closed,
    Open,
    Answered { wanted: Wanted, may_be_null: bool },
}

thread_local! {
    static INQUIRY: Cell<Inquiry> = const { Cell::new(Inquiry::Closed) };
}

/// The JSON Schema of what `read` reads from the value that it is given, through a [`Reader`](super::Reader) or a
/// [`Row`](crate::Row). It is called once for each field, with a value that cannot be read.
pub fn json_schema(mut read: impl FnMut(Value)) -> Value {
    describe(&mut read, &mut Vec::new())
}

/// `within` names the structs around the place that `read` puts its value in, and has `""` for each list or map.
fn describe(read: &mut dyn FnMut(Value), within: &mut Vec<&'static str>) -> Value {
    INQUIRY.set(Inquiry::Open);
    read(Value::Bytes(QUESTION.into()));
    let anything = Value::Map(Default::default());
    let Inquiry::Answered { wanted, may_be_null } = INQUIRY.replace(Inquiry::Closed) else { return anything };
    let of_type = |names: &[&str]| match (names, may_be_null) {
        (&[only], false) => ("type", only.into()),
        _ => ("type", Value::list(names.iter().copied().chain(may_be_null.then_some("null")))),
    };
    let is_endless = within.len() >= MAX_NESTING || matches!(wanted, Wanted::Struct(name, _) if within.contains(&name));
    let mut inner = |name, wrap: &dyn Fn(Value) -> Value| {
        within.push(name);
        let schema = describe(&mut |question| read(wrap(question)), within);
        within.pop();
        schema
    };
    match wanted {
        _ if is_endless => anything,
        Wanted::Anything => anything,
        Wanted::Simple(name) => Value::map([of_type(&[name])]),
        Wanted::IntegerOrId => Value::map([of_type(&["integer", "string"])]),
        // A choice that carries data is written as an object.
        Wanted::Choice(names) => Value::map([of_type(&["string", "object"]), ("anyOf", choice_schemas(names))]),
        Wanted::List(None) => Value::map([of_type(&["array"]), ("items", inner("", &|item| Value::list([item])))]),
        Wanted::List(Some(length)) => {
            let length = Value::from(length as u64);
            Value::map([of_type(&["array"]), ("minItems", length.clone()), ("maxItems", length)])
        }
        Wanted::Map => {
            Value::map([of_type(&["object"]), ("additionalProperties", inner("", &|it| Value::map([("0", it)])))])
        }
        Wanted::Struct(name, fields) => {
            let fields = fields.iter().map(|&field| (field, inner(name, &|member| Value::map([(field, member)]))));
            Value::map([
                of_type(&["object"]),
                ("properties", Value::map(fields)),
                ("additionalProperties", false.into()),
            ])
        }
    }
}

/// The names as a list, which editors offer, and as a pattern, which accepts them in any letter case.
fn choice_schemas(names: &[&str]) -> Value {
    Value::list([Value::map([("enum", Value::list(names.iter().copied()))]), any_case_schema(names)])
}

/// The JSON Schema of a string that is one of `names`, in any letter case.
pub fn any_case_schema(names: &[&str]) -> Value {
    let either_case = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", letter.to_ascii_uppercase(), letter.to_ascii_lowercase()),
        _ if "\\^$.|?*+()[]{}".contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    let patterns: Vec<String> = names.iter().map(|name| name.chars().map(either_case).collect()).collect();
    Value::map([("pattern", format!("^({})$", patterns.join("|")).into())])
}

/// Stands in for the reader at the value that asks. It notes what is wanted, and fails.
pub(super) struct Question {
    may_be_null: bool,
}

impl Question {
    pub(super) fn in_place_of(value: &Value) -> Option<Self> {
        let is_asking =
            matches!(value, Value::Bytes(bytes) if **bytes == *QUESTION && matches!(INQUIRY.get(), Inquiry::Open));
        is_asking.then_some(Self { may_be_null: false })
    }

    fn answer(self, wanted: Wanted) -> ValueError {
        INQUIRY.set(Inquiry::Answered { wanted, may_be_null: self.may_be_null });
        ValueError::new("this value only asks what belongs in its place")
    }
}

macro_rules! answers {
    ($($($method:ident)* => $wanted:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ValueError> {
            Err(self.answer($wanted))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Question {
    type Error = ValueError;

    answers! {
        deserialize_any deserialize_ignored_any deserialize_unit deserialize_bytes deserialize_byte_buf => Wanted::Anything;
        deserialize_bool => Wanted::Simple("boolean");
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => Wanted::Simple("integer");
        deserialize_u8 deserialize_u16 deserialize_u32 => Wanted::Simple("integer");
        deserialize_u64 deserialize_i128 deserialize_u128 => Wanted::IntegerOrId;
        deserialize_f32 deserialize_f64 => Wanted::Simple("number");
        deserialize_char deserialize_str deserialize_string deserialize_identifier => Wanted::Simple("string");
        deserialize_seq => Wanted::List(None);
        deserialize_map => Wanted::Map;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_some(Self { may_be_null: true })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        if name == embed::NEWTYPE_NAME {
            Err(self.answer(Wanted::Anything))
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, _: V) -> Result<V::Value, ValueError> {
        Err(self.answer(Wanted::Struct(name, &[])))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, _: V) -> Result<V::Value, ValueError> {
        Err(self.answer(Wanted::List(Some(length))))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, _: V) -> Result<V::Value, ValueError> {
        Err(self.answer(Wanted::List(Some(length))))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        _: V,
    ) -> Result<V::Value, ValueError> {
        Err(self.answer(Wanted::Struct(name, fields)))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, _: V) -> Result<V::Value, ValueError> {
        Err(self.answer(Wanted::Choice(variants)))
    }
}
