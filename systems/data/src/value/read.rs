//! A `Value` to any serde type.
//!
//! Each generic method here is compiled once for every type that a game or the engine reads, which is hundreds of
//! times. So those methods only dispatch, and the work is done in ones that are not generic. For the same reason, some
//! are `#[inline(never)]`: a copy for each type is far less code than one for each field of every struct.

use std::cell::RefCell;

use hecs::Entity;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error, Unexpected, Visitor};

use super::schema_query::{self, Expected};
use super::{MapIter, Step, Value, ValueError, embed, file_path};
use crate::suggest::{same_name, suggestion};

/// How many unknown fields of one value get a suggestion, which takes far longer than reading the field.
const MAX_SUGGESTIONS: usize = 10;

type Read<T> = Result<T, ValueError>;
type FindEntity<'a> = &'a dyn Fn(&str) -> Read<Entity>;
type Names = &'static [&'static str];

impl Value {
    /// Converts to any serde type, as leniently as a [`Reader`] and ignoring unknown fields.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T, ValueError> {
        Reader::new().read(self)
    }
}

/// Reads values as people write them: names in any case, `3.0` for `3`, `0` for `false`, an id for an entity.
/// A field that the target type does not have is kept as a warning.
#[derive(Default)]
pub struct Reader<'a> {
    find_entity: Option<FindEntity<'a>>,
    warnings: RefCell<Vec<ValueError>>,
    /// What the fields that are marked with [`file_path`](crate::file_path) held, if that is wanted.
    paths: Option<RefCell<Vec<String>>>,
}

impl<'a> Reader<'a> {
    /// A reader that cannot look entities up by id.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader that calls `find` where an [`Entity`] is wanted and a string is given.
    #[doc(hidden)]
    pub fn with_entities(find: &'a dyn Fn(&str) -> Result<Entity, ValueError>) -> Self {
        Self { find_entity: Some(find), ..Self::default() }
    }

    /// Makes it keep the paths that it reads, for [`take_paths`](Self::take_paths).
    #[doc(hidden)]
    pub fn listing_paths(self) -> Self {
        Self { paths: Some(RefCell::default()), ..self }
    }

    /// The paths met in the fields that are marked with [`file_path`](crate::file_path), except empty ones.
    #[doc(hidden)]
    pub fn take_paths(&self) -> Vec<String> {
        self.paths.as_ref().map(RefCell::take).unwrap_or_default()
    }

    fn note_path(&self, value: &Value) {
        // It is read as the field itself will be, so that no way of writing a string is missed.
        if let Some(paths) = &self.paths
            && let Ok(Some(path)) = value.to::<Option<String>>()
            && !path.is_empty()
        {
            paths.borrow_mut().push(path);
        }
    }

    /// Converts `value`.
    #[inline(never)]
    pub fn read<T: DeserializeOwned>(&self, value: &Value) -> Result<T, ValueError> {
        T::deserialize(Node { value, reader: self })
    }

    /// The unknown fields met, each with its path and a suggestion.
    #[doc(hidden)]
    pub fn into_warnings(self) -> Vec<ValueError> {
        self.warnings.into_inner()
    }

    /// Starts to read `value`, which lies at `key` in its container.
    fn enter<'r>(&'r self, key: Key<'r>, value: &'r Value) -> Member<'r> {
        Member { node: Node { value, reader: self }, key, earlier_warnings: self.warnings.borrow().len() }
    }
}

/// The key of the map that stands for `Some(value)` where `value` alone would read as `None`.
pub(super) const SOME: &str = "$some";

pub(super) fn inside_some(value: &Value) -> Option<&Value> {
    value.as_map().filter(|map| map.len() == 1)?.get(SOME)
}

/// The declared name that `name` stands for. An exact match wins, in case two differ only in spelling.
fn canonical(name: &str, declared: Names) -> Option<&'static str> {
    let exact = declared.iter().find(|known| **known == name);
    exact.or_else(|| declared.iter().find(|known| same_name(known, name))).copied()
}

/// Where a member lies in its container.
#[derive(Clone, Copy)]
enum Key<'r> {
    Index(usize),
    Name {
        declared: &'r str,
        written: &'r str,
    },
    /// The key of a map that is written as a list of pairs.
    Any(&'r Value),
}

/// A member that is being read. Paths are built on the way out, so a clean read builds none.
#[derive(Clone, Copy)]
struct Member<'r> {
    node: Node<'r>,
    key: Key<'r>,
    earlier_warnings: usize,
}

impl Member<'_> {
    /// Puts the member's key in front of the paths of its error and its warnings.
    fn leave<T>(&self, result: Read<T>) -> Read<T> {
        self.place_warnings();
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(self.place(error)),
        }
    }

    fn place_warnings(&self) {
        for warning in &mut self.node.reader.warnings.borrow_mut()[self.earlier_warnings..] {
            *warning = self.place(warning.clone());
        }
    }

    fn place(&self, problem: ValueError) -> ValueError {
        problem.inside(match self.key {
            Key::Index(index) => Step::Index(index),
            Key::Name { written, .. } => written.into(),
            Key::Any(key) => key.to_string().as_str().into(),
        })
    }
}

/// The deserializer of one value.
#[derive(Clone, Copy)]
struct Node<'r> {
    value: &'r Value,
    reader: &'r Reader<'r>,
}

/// Room for a vector's numbers as values, so that it is read by the same code as a list.
type Lanes = Option<[Value; 4]>;

impl<'r> Node<'r> {
    /// Fails if a schema is being learnt and this is the place in question; see [`schema_query`].
    fn answer_query(self, expected: Expected) -> Read<()> {
        if schema_query::is_marker(self.value) { Err(schema_query::answer(expected)) } else { Ok(()) }
    }

    /// Shows the visitor the value as it is, and leaves it to refuse a wrong type.
    fn visit<'de, V: Visitor<'de>>(self, expected: Expected, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Map(map) => visitor.visit_map(self.entries(EntrySource::Map(map.iter()))),
            _ => self.visit_other_than_map(expected, visitor),
        }
    }

    /// Apart from [`visit`](Self::visit), so that a struct's `visit_map` is compiled only for [`StructFields`].
    #[inline(never)]
    fn visit_other_than_map<'de, V: Visitor<'de>>(self, expected: Expected, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(int) => visitor.visit_i64(*int),
            Value::UInt(int) => visitor.visit_u64(*int),
            Value::Float(float) => visitor.visit_f64(*float),
            Value::Text(text) => visitor.visit_str(text),
            Value::Entity(entity) => visitor.visit_u64(entity.to_bits().get()),
            Value::Bytes(_) if schema_query::is_marker(self.value) => Err(schema_query::answer(expected)),
            Value::Bytes(bytes) => visitor.visit_bytes(bytes),
            Value::Map(_) => Err(ValueError::invalid_type(Unexpected::Map, &visitor)),
            Value::List(_) | Value::Vec2(_) | Value::Vec3(_) | Value::Quat(_) => {
                let mut lanes = None;
                let mut items = Items { reader: self.reader, items: self.items(&mut lanes), taken: 0 };
                let read = visitor.visit_seq(&mut items)?;
                items.check_all_taken()?;
                Ok(read)
            }
        }
    }

    fn visit_integer<'de, V: Visitor<'de>>(self, expected: Expected, visitor: V) -> Read<V::Value> {
        match self.value.as_i64() {
            Some(int) => visitor.visit_i64(int),
            None => self.visit(expected, visitor),
        }
    }

    /// The items of a list, or the numbers of a vector, which are put in `lanes`.
    fn items(self, lanes: &'r mut Lanes) -> &'r [Value] {
        let Some(numbers) = self.value.lanes() else { return self.value.as_list().unwrap_or_default() };
        let lanes = lanes.insert(Default::default());
        for (lane, &number) in lanes.iter_mut().zip(numbers) {
            *lane = number.into();
        }
        &lanes[..numbers.len()]
    }

    fn entries(self, source: EntrySource<'r>) -> Entries<'r> {
        Entries { reader: self.reader, source, pending: None }
    }

    /// The entries of a map that is written as a list of pairs, as one is whose keys are not strings.
    fn pairs(self) -> Option<Entries<'r>> {
        let pairs = self.value.as_list()?;
        if !pairs.iter().all(|pair| matches!(pair.as_list(), Some([_, _]))) {
            return None;
        }
        Some(self.entries(EntrySource::Pairs(pairs.iter())))
    }

    /// What an `Option` holds.
    fn some(self) -> Option<Self> {
        if self.value.is_null() {
            return None;
        }
        if schema_query::is_marker(self.value) {
            schema_query::note_optional();
        }
        Some(Self { value: inside_some(self.value).unwrap_or(self.value), ..self })
    }

    /// An enum is written as a name, or as a map of one name to its contents.
    fn variant(self, variants: Names) -> Read<Variant<'r>> {
        self.answer_query(Expected::Choice(variants))?;
        let (name, contents) = match self.value {
            Value::Text(name) => (name, &Value::Null),
            Value::Map(map) if map.len() == 1 => map.iter().next().expect("it has one entry"),
            other => {
                let help = suggestion("", "choices", variants);
                return Err(ValueError::new(format!("expected a name, found {other}")).help(help));
            }
        };
        let name = canonical(name, variants).unwrap_or(name);
        Ok(Variant { name, contents: self.reader.enter(Key::Name { declared: name, written: name }, contents) })
    }
}

macro_rules! forward {
    ($($($method:ident)* => $visit:ident($expected:expr);)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            self.$visit($expected, visitor)
        }
    )*)*};
}

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = ValueError;

    forward! {
        deserialize_any deserialize_unit deserialize_bytes deserialize_byte_buf => visit(Expected::Anything);
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => visit_integer(Expected::Simple("integer"));
        deserialize_u8 deserialize_u16 deserialize_u32 => visit_integer(Expected::Simple("integer"));
        deserialize_f64 => visit(Expected::Simple("number"));
        deserialize_char deserialize_str deserialize_string deserialize_identifier => visit(Expected::Simple("string"));
        deserialize_seq => visit(Expected::List(None));
    }

    /// hecs reads an entity as a `u64`, so this is where an id is looked up.
    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (self.value, self.reader.find_entity) {
            (Value::Text(id), Some(find)) => visitor.visit_u64(find(id)?.to_bits().get()),
            _ => self.visit_integer(Expected::IntegerOrId, visitor),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_str().and_then(|digits| digits.parse().ok()) {
            Some(int) => visitor.visit_i128(int),
            None => self.visit_integer(Expected::IntegerOrId, visitor),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_str().and_then(|digits| digits.parse().ok()) {
            Some(int) => visitor.visit_u128(int),
            None => self.visit_integer(Expected::IntegerOrId, visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match *self.value {
            // Serde would turn it into an infinity without a word.
            Value::Float(float) if float.is_finite() && !(float as f32).is_finite() => {
                Err(ValueError::new(format!("{float:e} is too large")).help("numbers reach about 3.4e38"))
            }
            _ => self.visit(Expected::Simple("number"), visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_bool() {
            Some(flag) => visitor.visit_bool(flag),
            None => self.visit(Expected::Simple("boolean"), visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.some() {
            Some(contents) => visitor.visit_some(contents),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Read<V::Value> {
        if self.value.as_map().is_none() {
            return self.visit(Expected::Struct(name, &[]), visitor);
        }
        // Read as a struct with no fields, so that any that are written warn.
        self.deserialize_struct(name, &[], de::IgnoredAny)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Read<V::Value> {
        if name == file_path::NEWTYPE_NAME {
            self.reader.note_path(self.value);
        }
        if name != embed::NEWTYPE_NAME {
            return visitor.visit_newtype_struct(self);
        }
        self.answer_query(Expected::Anything)?;
        embed::hand_over(self.value);
        visitor.visit_unit()
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.visit(Expected::List(Some(length)), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, length: usize, visitor: V) -> Read<V::Value> {
        self.visit(Expected::List(Some(length)), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.pairs() {
            Some(entries) => visitor.visit_map(entries),
            None => self.visit(Expected::Map, visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, name: &'static str, fields: Names, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Map(map) => visitor.visit_map(StructFields(self.entries(EntrySource::Fields(map.iter(), fields)))),
            // Serde would fill the fields by position, which in a file is far more likely a mistake.
            Value::List(_) => Err(ValueError::invalid_type(Unexpected::Seq, &visitor)),
            // A script may give a vector for a struct of numbers, such as `{x, y, z}`.
            _ => self.visit_other_than_map(Expected::Struct(name, fields), visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &'static str, variants: Names, visitor: V) -> Read<V::Value> {
        visitor.visit_enum(self.variant(variants)?)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.answer_query(Expected::Anything)?;
        visitor.visit_unit()
    }
}

struct Items<'r> {
    reader: &'r Reader<'r>,
    items: &'r [Value],
    taken: usize,
}

impl<'r> Items<'r> {
    fn next_member(&mut self) -> Option<Member<'r>> {
        let member = self.reader.enter(Key::Index(self.taken), self.items.get(self.taken)?);
        self.taken += 1;
        Some(member)
    }

    /// A tuple or an array stops at its own length, and would drop the rest without a word.
    fn check_all_taken(&self) -> Read<()> {
        if self.taken < self.items.len() {
            let problem = format!("expected {} items, found {}", self.taken, self.items.len());
            return Err(ValueError::new(problem).help("remove the rest"));
        }
        Ok(())
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ValueError;

    #[inline(never)]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let Some(member) = self.next_member() else { return Ok(None) };
        Ok(Some(member.leave(seed.deserialize(member.node))?))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.taken)
    }
}

enum EntrySource<'r> {
    Map(MapIter<'r>),
    /// A struct's fields as written, and the names that it declares.
    Fields(MapIter<'r>, Names),
    Pairs(std::slice::Iter<'r, Value>),
}

struct Entries<'r> {
    reader: &'r Reader<'r>,
    source: EntrySource<'r>,
    /// The entry whose key has been read, and whose value comes next.
    pending: Option<(Key<'r>, &'r Value)>,
}

impl<'r> Entries<'r> {
    fn advance(&mut self) -> Option<(Key<'r>, &'r Value)> {
        match &mut self.source {
            EntrySource::Map(entries) => {
                let (name, value) = entries.next()?;
                Some((Key::Name { declared: name, written: name }, value))
            }
            EntrySource::Fields(entries, fields) => {
                for (written, value) in entries {
                    if let Some(declared) = canonical(written, fields) {
                        return Some((Key::Name { declared, written }, value));
                    }
                    let mut warnings = self.reader.warnings.borrow_mut();
                    let unknown = if warnings.len() < MAX_SUGGESTIONS {
                        ValueError::unknown_field(written, fields)
                    } else {
                        ValueError::new(format!("unknown field \"{written}\"")).help("remove it, or check its spelling")
                    };
                    warnings.push(unknown.inside(&**written));
                }
                None
            }
            EntrySource::Pairs(pairs) => {
                let [key, value] = pairs.next()?.as_list()? else { return None };
                Some((Key::Any(key), value))
            }
        }
    }

    fn pending_member(&mut self) -> Read<Member<'r>> {
        let (key, value) = self.pending.take().ok_or_else(|| ValueError::new("a map value was read before its key"))?;
        Ok(self.reader.enter(key, value))
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ValueError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.pending = self.advance();
        match self.pending {
            Some((Key::Name { declared, written }, _)) => match seed.deserialize(Name(declared, self.reader)) {
                Ok(key) => Ok(Some(key)),
                Err(error) => Err(error.inside(written)),
            },
            Some((Key::Any(value), _)) => Ok(Some(seed.deserialize(Node { value, reader: self.reader })?)),
            Some((Key::Index(_), _)) | None => Ok(None),
        }
    }

    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let member = self.pending_member()?;
        member.leave(seed.deserialize(member.node))
    }
}

/// A struct's entries. Its keys are always names, so this compiles far less for each struct than [`Entries`] would.
struct StructFields<'r>(Entries<'r>);

impl<'de> de::MapAccess<'de> for StructFields<'_> {
    type Error = ValueError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.0.pending = self.0.advance();
        let Some((Key::Name { declared, .. }, _)) = self.0.pending else { return Ok(None) };
        Ok(Some(seed.deserialize(StrDeserializer::<ValueError>::new(declared))?))
    }

    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let member = self.0.pending_member()?;
        member.leave(seed.deserialize(member.node))
    }
}

/// A map's key. JSON keys are strings, also where they stand for numbers or choices.
struct Name<'r>(&'r str, &'r Reader<'r>);

macro_rules! read_numeric_names {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            let value = self.0.parse().map_or_else(|_| self.0.into(), Value::Int);
            Node { value: &value, reader: self.1 }.$method(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Name<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_str(self.0)
    }

    read_numeric_names!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    read_numeric_names!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        Node { value: &self.0.into(), reader: self.1 }.deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}

struct Variant<'r> {
    name: &'r str,
    contents: Member<'r>,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Read<(V::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::<ValueError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = ValueError;

    fn unit_variant(self) -> Read<()> {
        self.newtype_variant()
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        self.contents.leave(seed.deserialize(self.contents.node))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.contents.leave(self.contents.node.visit(Expected::Anything, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Read<V::Value> {
        self.contents.leave(de::Deserializer::deserialize_struct(self.contents.node, "", fields, visitor))
    }
}
