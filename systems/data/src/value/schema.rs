//! The JSON Schema of whatever a function reads, learnt by [asking](super::schema_query) it at each place.
//!
//! No type needs a second derive, and the schema cannot differ from what is really accepted.

use super::Value;
use super::schema_query::{Expected, ask};

/// Deeper than any row, for types that hold themselves with no struct between.
const MAX_NESTING: usize = 16;

/// The JSON Schema of what `read` reads from the value that it is given, through a [`Reader`](super::Reader) or a
/// manifest row. It is called once for each field, with a value that cannot be read.
pub fn json_schema(mut read: impl FnMut(Value)) -> Value {
    describe(&mut read, &mut Vec::new())
}

/// `within` names the structs around the place that `read` puts its value in, and has `""` for each list or map.
fn describe(read: &mut dyn FnMut(Value), within: &mut Vec<&'static str>) -> Value {
    let anything = Value::Map(Default::default());
    let Some((expected, is_optional)) = ask(read) else { return anything };
    // A type that holds itself would be described without end.
    if within.len() >= MAX_NESTING || matches!(expected, Expected::Struct(name, _) if within.contains(&name)) {
        return anything;
    }

    let of_type = |names: &[&str]| ("type", type_names(names, is_optional));
    match expected {
        Expected::Anything => anything,
        Expected::Simple(name) => Value::map(vec![of_type(&[name])]),
        Expected::IntegerOrId => Value::map(vec![of_type(&["integer", "string"])]),
        // A choice that carries data is written as an object.
        Expected::Choice(names) => Value::map(vec![of_type(&["string", "object"]), ("anyOf", choice_schemas(names))]),
        Expected::List(None) => {
            let items = describe_member(read, within, "", &|item| Value::List(vec![item]));
            Value::map(vec![of_type(&["array"]), ("items", items)])
        }
        Expected::List(Some(length)) => {
            let length = Value::from(length as u64);
            Value::map(vec![of_type(&["array"]), ("minItems", length.clone()), ("maxItems", length)])
        }
        Expected::Map => {
            // "0" serves as a key of any type, a number too.
            let values = describe_member(read, within, "", &|value| Value::map(vec![("0", value)]));
            Value::map(vec![of_type(&["object"]), ("additionalProperties", values)])
        }
        Expected::Struct(name, fields) => {
            let mut properties = Vec::new();
            for &field in fields {
                let schema = describe_member(read, within, name, &|member| Value::map(vec![(field, member)]));
                properties.push((field, schema));
            }
            let properties = ("properties", Value::map(properties));
            Value::map(vec![of_type(&["object"]), properties, ("additionalProperties", false.into())])
        }
    }
}

/// Describes one member of the container called `name`. `wrap` makes a container that holds only that member.
fn describe_member(
    read: &mut dyn FnMut(Value),
    within: &mut Vec<&'static str>,
    name: &'static str,
    wrap: &dyn Fn(Value) -> Value,
) -> Value {
    within.push(name);
    let schema = describe(&mut |marker| read(wrap(marker)), within);
    within.pop();
    schema
}

/// The value of a schema's `type`: one name, or a list of them.
fn type_names(names: &[&str], is_optional: bool) -> Value {
    let mut names = names.to_vec();
    if is_optional {
        names.push("null");
    }
    if let [only] = names[..] { only.into() } else { Value::list(names) }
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
