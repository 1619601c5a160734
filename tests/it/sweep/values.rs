//! Values of each type, as Rhai source.
//!
//! In each list the first is ordinary, so that a call gets past its checks. The second differs in each round `i` of a
//! loop, so that nothing is merely overwritten. The rest are extreme.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

use rhai::{Array, Blob, Dynamic, FnPtr, ImmutableString, Map};
use tickstone::script::{NameKind, Type};

pub type Values = Vec<&'static str>;

const MIN: &str = "(-9223372036854775807 - 1)";
const MAX: &str = "9223372036854775807";
const NAN: &str = "(0.0 / 0.0)";

pub const INTEGERS: &[&str] = &["1", "i", "0", "(-1)", "60000", "2147483647", "4294967295", MAX, MIN];
pub const FLOATS: &[&str] =
    &["1.0", "(i * 40.0)", "0.0", "(-1.0)", "1e-30", "250.0", "900000.0", "3e38", "(-3e38)", "(1.0 / 0.0)", NAN];
pub const TEXTS: &[&str] = &["\"thing\"", "`n${i}`", "\"\"", "long_text()", "(long_text() + i)", "\"é\\x00\\n/..\""];
pub const VECTORS: &[&str] = &[
    "vec3(1, 2, 3)",
    "vec3(i % 100 * 40, 5, i / 100 * 40)",
    "vec3(0, 0, 0)",
    "vec3(500, 500, 500)",
    "vec3(-4000, -250, -4000)",
    "vec3(900000, 900000, 900000)",
    "vec3(3e38, -3e38, 1e-40)",
    "vec3(0.0 / 0.0, 0, 0)",
];
const ENTITIES: &[&str] = &[
    "game.thing",
    "create_entity(\"new\", vec3(0, 0, 0))",
    "game.hero",
    "this.entity",
    "game.deep",
    "game.wide",
    "game.gone",
    "destroyed_entity()",
];
const ARRAYS: &[&str] = &["[3, 1, 2]", "[i]", "[]", "big_array()", "[\"b\", \"a\"]", "[long_text(), (), [0.0 / 0.0]]"];
const MAPS: &[&str] = &["#{}", "#{ name: `n${i}` }", "big_map()", "deep_map()", "#{ text: long_text() }"];
const FUNCTIONS: &[&str] =
    &["|x| true", "|x, y| i", "Fn(\"missing\")", "|x, y| 1", "|x| long_text()", "|x, y| [x, y]", "|x| { loop {} }"];
pub const ANYTHING: &[&str] =
    &["1", "`n${i}`", "()", MAX, NAN, "long_text()", "big_array()", "big_map()", "deep_map()", "game.gone", "|| 1"];

/// The values for a parameter of one of the engine's functions. `None` if the sweep cannot make that type.
pub fn of_type(ty: Type) -> Option<Values> {
    let named = |names: &[&'static str]| [&names[..1], &TEXTS[1..], &names[1..]].concat();
    Some(match ty {
        Type::Any => ANYTHING.to_vec(),
        Type::Unit => vec!["()"],
        Type::Bool => vec!["true", "(i % 2 == 0)", "false"],
        Type::Int => INTEGERS.to_vec(),
        Type::Float => [FLOATS, &[MAX]].concat(),
        Type::Text => named(&["\"thing\"", "\"Slide\"", "\"TAG\"", "\"text\"", "\"Caption\""]),
        Type::Name(NameKind::Action) => named(&["\"Jump\""]),
        Type::Name(NameKind::InputMap) => named(&["\"Player\""]),
        Type::Name(NameKind::Layer) => named(&["\"Default\""]),
        Type::Name(NameKind::Entity | NameKind::Script) => named(&["\"thing\"", "\"twin\""]),
        Type::Name(NameKind::Component) => named(&["\"Transform\"", "\"Guis\"", "\"Children\"", "\"thing\""]),
        Type::Name(NameKind::Function) => named(&["\"idle\"", "Fn(\"idle\")"]),
        Type::Name(NameKind::File) => named(&["\"box.scene.json\"", "\"thing.wav\"", "\"slab.gltf\""]),
        Type::Vec2 => vec!["vec2(1, 2)", "vec2(i, 0)", "vec2(0, 0)", "vec2(3e38, -3e38)", "vec2(0.0 / 0.0, 0)"],
        Type::Vec3 => VECTORS.to_vec(),
        Type::Quat => {
            vec!["quat()", "rotation_y(i)", "quat(0, 0, 0, 0)", "quat(3e38, 3e38, 1, 1)", "quat(0.0 / 0.0, 0, 0, 1)"]
        }
        Type::Color => vec!["color(1, 1, 1)", "color(i, 0, 0)", "color(-3e38, 3e38, 0)", "color(0.0 / 0.0, 0, 0)"],
        Type::Entity => ENTITIES.to_vec(),
        Type::List(_) => ARRAYS.to_vec(),
        Type::Map => MAPS.to_vec(),
        Type::Handle("Game") => vec!["game"],
        Type::Handle("Input") => vec!["this.input", "input(i % 8)", "input(7)"],
        Type::Handle("Control") => vec!["gui(\"thing\")", "control(\"thing\")", "removed_control()"],
        Type::Handle("Marker") => {
            vec!["add_marker(\"box\", vec3(0, 0, 0))", "add_text_marker(i, vec3(0, 0, 0))", "removed_marker()"]
        }
        Type::Optional(inner) => [of_type(*inner)?, vec!["()"]].concat(),
        _ => return None,
    })
}

/// The values for a parameter of one of Rhai's functions. `None` if the sweep cannot make that type.
pub fn of_rust_type(id: TypeId) -> Option<Values> {
    let table: [(TypeId, &[&str]); 14] = [
        (TypeId::of::<Dynamic>(), ANYTHING),
        (TypeId::of::<()>(), &["()"]),
        (TypeId::of::<bool>(), &["true", "false"]),
        (TypeId::of::<char>(), &["'t'", "'a'", "'\\x00'", "'\\U0010FFFF'"]),
        (TypeId::of::<i64>(), INTEGERS),
        (TypeId::of::<f32>(), FLOATS),
        (TypeId::of::<ImmutableString>(), TEXTS),
        (TypeId::of::<String>(), TEXTS),
        (TypeId::of::<Array>(), ARRAYS),
        (TypeId::of::<Blob>(), &["blob(9, 1)", "blob(1, i)", "blob()", "blob(item_count(), 255)"]),
        (TypeId::of::<Map>(), MAPS),
        (TypeId::of::<FnPtr>(), FUNCTIONS),
        (
            TypeId::of::<Range<i64>>(),
            &["(0..2)", "(0..i)", "(5..1)", "(-9223372036854775807 - 1..9223372036854775807)"],
        ),
        (
            TypeId::of::<RangeInclusive<i64>>(),
            &["(0..=2)", "(0..=i)", "(5..=1)", "(-9223372036854775807 - 1..=9223372036854775807)"],
        ),
    ];
    table.into_iter().find(|(known, _)| *known == id).map(|(_, values)| values.to_vec())
}

/// Rhai has arithmetic for every width of number, but nothing gives a script any but `i64` and `f32`, or a
/// range of any but `i64`.
pub fn is_out_of_reach(id: TypeId) -> bool {
    macro_rules! any_of {
        ($($number:ty),*) => { [$(TypeId::of::<$number>(), TypeId::of::<Range<$number>>()),*].contains(&id) };
    }
    any_of!(i8, u8, i16, u16, i32, u32, u64, i128, u128, f64) || id == TypeId::of::<Range<f32>>()
}
