//! A `Value` to any serde type.

use std::cell::RefCell;

use hecs::Entity;
use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error, Unexpected, Visitor};

use super::schema::Question;
use super::{Step, Value, ValueError, embed};
use crate::suggest::same_name;

type Read<T> = Result<T, ValueError>;
type FindEntity<'a> = &'a dyn Fn(&str) -> Read<Entity>;

/// Reads values as people write them: names in any case, `3.0` for `3`, `0` for `false`, an id for an entity.
/// A field that the target type does not have is kept as a warning.
#[derive(Default)]
pub struct Reader<'a> {
    find_entity: Option<FindEntity<'a>>,
    warnings: RefCell<Vec<ValueError>>,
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

    /// Converts `value`.
    pub fn read<T: DeserializeOwned>(&self, value: &Value) -> Result<T, ValueError> {
        Node { value, reader: self }.read(std::marker::PhantomData)
    }

    /// The unknown fields met, each with its path and a suggestion.
    #[doc(hidden)]
    pub fn into_warnings(self) -> Vec<ValueError> {
        self.warnings.into_inner()
    }

    /// Runs `read`, and prefixes `step` to the paths of whatever it reports.
    fn inside<T>(&self, step: impl Fn() -> Step, read: impl FnOnce() -> Read<T>) -> Read<T> {
        let known = self.warnings.borrow().len();
        let result = read().map_err(|error| error.inside(step()));
        for warning in &mut self.warnings.borrow_mut()[known..] {
            *warning = warning.clone().inside(step());
        }
        result
    }
}

const SOME: &str = "$some";

/// The form of `Some(value)` where `value` alone would read as `None`.
pub(super) fn boxed(value: Value) -> Value {
    Value::map([(SOME, value)])
}

pub(super) fn is_none_or_boxed(value: &Value) -> bool {
    value.is_null() || unboxed(value).is_some()
}

fn unboxed(value: &Value) -> Option<&Value> {
    value.as_map().filter(|map| map.len() == 1)?.get(SOME)
}

/// The declared name that `name` stands for.
fn canonical(name: &str, declared: &'static [&'static str]) -> Option<&'static str> {
    declared
        .iter()
        .find(|known| **known == name)
        .or_else(|| declared.iter().find(|known| same_name(known, name)))
        .copied()
}

#[derive(Clone, Copy)]
struct Node<'r> {
    value: &'r Value,
    reader: &'r Reader<'r>,
}

impl<'r> Node<'r> {
    fn read<'de, T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        match Question::in_place_of(self.value) {
            Some(question) => seed.deserialize(question),
            None => seed.deserialize(self),
        }
    }

    fn with(self, value: &'r Value) -> Self {
        Self { value, ..self }
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        self,
        mut entries: impl Iterator<Item = (Key<'r>, &'r Value)>,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_map(Entries { reader: self.reader, entries: &mut entries, pending: None })
    }
}

macro_rules! read_integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            match self.value.as_i64() {
                Some(int) => visitor.visit_i64(int),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(int) => visitor.visit_i64(*int),
            Value::UInt(int) => visitor.visit_u64(*int),
            Value::Float(float) => visitor.visit_f64(*float),
            Value::Text(text) => visitor.visit_str(text),
            Value::Bytes(bytes) => visitor.visit_bytes(bytes),
            Value::Entity(entity) => visitor.visit_u64(entity.to_bits().get()),
            Value::Vec2(_) | Value::Vec3(_) | Value::Quat(_) => {
                SeqDeserializer::new(self.value.lanes().unwrap_or_default().iter().copied()).deserialize_any(visitor)
            }
            Value::List(list) => {
                let mut items = Items { reader: self.reader, items: list.iter().enumerate() };
                let read = visitor.visit_seq(&mut items)?;
                let (wanted, given) = (list.len() - items.items.len(), list.len());
                if wanted < given {
                    return Err(
                        ValueError::new(format!("expected {wanted} items, found {given}")).help("remove the rest")
                    );
                }
                Ok(read)
            }
            Value::Map(map) => self.visit_entries(map.iter().map(|(key, value)| (Key::Name(key, key), value)), visitor),
        }
    }

    read_integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32);

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (self.value, self.reader.find_entity) {
            (Value::Text(id), Some(find)) => visitor.visit_u64(find(id)?.to_bits().get()),
            _ => self.deserialize_i64(visitor),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_str().and_then(|digits| digits.parse().ok()) {
            Some(int) => visitor.visit_i128(int),
            None => self.deserialize_i64(visitor),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_str().and_then(|digits| digits.parse().ok()) {
            Some(int) => visitor.visit_u128(int),
            None => self.deserialize_i64(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match *self.value {
            Value::Float(float) if float.is_finite() && !(float as f32).is_finite() => {
                Err(ValueError::new(format!("{float:e} is too large")).help("numbers reach about 3.4e38"))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value.as_bool() {
            Some(flag) => visitor.visit_bool(flag),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Null => visitor.visit_none(),
            value => visitor.visit_some(self.with(unboxed(value).unwrap_or(value))),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Read<V::Value> {
        if self.value.as_map().is_some() {
            self.deserialize_struct(name, &[], de::IgnoredAny)?;
            return visitor.visit_unit();
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Read<V::Value> {
        if name == embed::NEWTYPE_NAME {
            embed::HANDED_OVER.set(Some(self.value.clone()));
            return visitor.visit_unit();
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let pair =
            |item| if let Some([key, value]) = Value::as_list(item) { Some((Key::Any(key), value)) } else { None };
        match self.value {
            Value::List(pairs) if pairs.iter().all(|item| pair(item).is_some()) => {
                self.visit_entries(pairs.iter().filter_map(pair), visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let map = match self.value {
            Value::Map(map) => map,
            Value::List(_) => return Err(ValueError::invalid_type(Unexpected::Seq, &visitor)),
            _ => return self.deserialize_any(visitor),
        };
        let known = map.iter().filter_map(|(written, value)| {
            let declared = canonical(written, fields);
            if declared.is_none() {
                self.reader.warnings.borrow_mut().push(ValueError::unknown_field(written, fields).inside(&**written));
            }
            Some((Key::Name(declared?, written), value))
        });
        self.visit_entries(known, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let (name, contents) = match self.value {
            Value::Text(name) => (name, &Value::Null),
            Value::Map(map) if map.len() == 1 => map.iter().next().expect("it has one entry"),
            other => {
                let help = crate::suggestion("", "choices", variants);
                return Err(ValueError::new(format!("expected a name, found {other}")).help(help));
            }
        };
        visitor.visit_enum(Variant { name: canonical(name, variants).unwrap_or(name), contents: self.with(contents) })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { f64 char str string bytes byte_buf unit seq tuple tuple_struct identifier }
}

struct Items<'r> {
    reader: &'r Reader<'r>,
    items: std::iter::Enumerate<std::slice::Iter<'r, Value>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ValueError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let reader = self.reader;
        let read = |(index, value)| reader.inside(|| Step::Index(index), || Node { value, reader }.read(seed));
        self.items.next().map(read).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

#[derive(Clone, Copy)]
enum Key<'r> {
    /// As declared, and as written.
    Name(&'r str, &'r str),
    Any(&'r Value),
}

struct Entries<'r, 'i> {
    reader: &'r Reader<'r>,
    entries: &'i mut dyn Iterator<Item = (Key<'r>, &'r Value)>,
    pending: Option<(Key<'r>, &'r Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = ValueError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.pending = self.entries.next();
        let read = |(key, _)| match key {
            Key::Name(name, written) => {
                seed.deserialize(Name(name, self.reader)).map_err(|error| error.inside(written))
            }
            Key::Any(value) => seed.deserialize(Node { value, reader: self.reader }),
        };
        self.pending.map(read).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, value) = self.pending.take().ok_or_else(|| ValueError::new("a map value was read before its key"))?;
        let step = || match key {
            Key::Name(_, written) => written.into(),
            Key::Any(key) => key.to_string().as_str().into(),
        };
        self.reader.inside(step, || Node { value, reader: self.reader }.read(seed))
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
    contents: Node<'r>,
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
        self.contents.reader.inside(|| self.name.into(), || seed.deserialize(self.contents))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.contents.reader.inside(|| self.name.into(), || de::Deserializer::deserialize_any(self.contents, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Read<V::Value> {
        let read = || de::Deserializer::deserialize_struct(self.contents, "", fields, visitor);
        self.contents.reader.inside(|| self.name.into(), read)
    }
}
