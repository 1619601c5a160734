//! Any serde type to a `Value`.

use std::any::type_name;
use std::cell::Cell;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use serde::ser::{self, Serialize};

use super::read::{SOME, inside_some};
use super::{Map, Value, ValueError};
use crate::ADDED_AT_DEFAULT;

type Written<T = Value> = Result<T, ValueError>;

impl Value {
    /// Converts any serde type. Fails only where the type's own `Serialize` does.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, ValueError> {
        Writer(&Options::default()).write(value)
    }

    /// Like [`of`](Self::of), for people and scripts to read: it has [`added`](crate::added) fields that hold their
    /// defaults too. The engine must not hash or save what is made this way.
    #[doc(hidden)]
    pub fn of_every_field<T: Serialize + ?Sized>(value: &T) -> Result<Self, ValueError> {
        Writer(&Options { keeps_every_field: true, ..Options::default() }).write(value)
    }

    /// Whether `I` is a hash table, or an iterator over one, whose order depends on a random seed. Serde presents a
    /// `HashSet` as it does a `Vec`, so only the type's name tells them apart.
    #[doc(hidden)]
    #[inline]
    pub fn is_in_hash_order<I>() -> bool {
        names_hash_table(type_name::<I>())
    }
}

#[inline]
fn names_hash_table(name: &str) -> bool {
    let name = name.strip_prefix('&').unwrap_or(name);
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}

/// Orders a hash table's items by what they are, so that a save, a dump or a script sees equal tables alike.
fn sort_key(item: &Value) -> (Option<i64>, Option<String>, Vec<u8>) {
    (item.as_i64(), item.as_str().map(str::to_owned), item.to_bytes())
}

#[derive(Default)]
struct Options {
    keeps_every_field: bool,
    /// Set by a field that is to be left out, and cleared by the struct that it belongs to.
    omit_field: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Writer<'a>(&'a Options);

impl Writer<'_> {
    fn write<T: Serialize + ?Sized>(self, source: &T) -> Written {
        self.refuse_omission(self.write_field(source))
    }

    /// Like [`write`](Self::write), for a value that may ask to be left out. Never inlined, because a copy for each
    /// type is far less code than one for each field of every struct.
    #[inline(never)]
    fn write_field<T: Serialize + ?Sized>(self, source: &T) -> Written {
        restore_entity(source.serialize(self), type_name::<T>())
    }

    /// Anywhere but in a struct, the request would pass outwards, and drop the whole of the enclosing field.
    fn refuse_omission(self, written: Written) -> Written {
        if self.0.omit_field.take() {
            return Err(ValueError::new("`added` is only for a named field of a struct that has no `flatten`"));
        }
        written
    }
}

/// hecs writes an entity as a bare number, which only its type tells from any other.
fn restore_entity(written: Written, source_type: &str) -> Written {
    // An entity's upper half is its generation, which is never 0.
    let bits = match written {
        Ok(Value::Int(bits)) if bits > i64::from(u32::MAX) => bits as u64,
        Ok(Value::UInt(bits)) => bits,
        _ => return written,
    };
    match Entity::from_bits(bits) {
        Some(entity) if source_type.trim_start_matches('&') == type_name::<Entity>() => Ok(Value::Entity(entity)),
        _ => written,
    }
}

/// `Some(None)` and `Some(())` must not come back as `None`, so those are wrapped.
fn some(value: Value) -> Value {
    if value.is_null() || inside_some(&value).is_some() { Value::map([(SOME, value)]) } else { value }
}

fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::map([(variant, value)]),
        None => value,
    }
}

macro_rules! write_scalars {
    ($($method:ident: $type:ty as $wide:ty),* $(,)?) => {$(
        fn $method(self, value: $type) -> Written {
            Ok(<$wide>::from(value).into())
        }
    )*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = Value;
    type Error = ValueError;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Items<'a>;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Fields<'a>;
    type SerializeStructVariant = Fields<'a>;

    write_scalars! {
        serialize_bool: bool as bool, serialize_i8: i8 as i64, serialize_i16: i16 as i64, serialize_i32: i32 as i64,
        serialize_i64: i64 as i64, serialize_u8: u8 as u64, serialize_u16: u16 as u64, serialize_u32: u32 as u64,
        serialize_u64: u64 as u64, serialize_f32: f32 as f64, serialize_f64: f64 as f64,
        serialize_char: char as String, serialize_str: &str as &str,
    }

    fn serialize_i128(self, value: i128) -> Written {
        Ok(value.to_string().into())
    }

    fn serialize_u128(self, value: u128) -> Written {
        Ok(value.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        Ok(Value::Bytes(bytes.into()))
    }

    fn serialize_none(self) -> Written {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        Ok(some(self.write(value)?))
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        Ok(Value::Map(Map::default()))
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Written {
        if name == ADDED_AT_DEFAULT && !self.0.keeps_every_field {
            self.0.omit_field.set(true);
            return Ok(Value::Null);
        }
        self.write(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        Ok(tagged(Some(variant), self.write(value)?))
    }

    fn serialize_seq(self, length: Option<usize>) -> Written<Items<'a>> {
        self.serialize_tuple_struct("", length.unwrap_or(0))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, source: I) -> Written {
        let source = source.into_iter();
        let mut items = self.serialize_seq(Some(source.size_hint().0))?;
        for item in source {
            items.push(self.write(&item))?;
        }
        if Value::is_in_hash_order::<I>() {
            items.sort();
        }
        Ok(items.finish())
    }

    fn serialize_tuple(self, length: usize) -> Written<Items<'a>> {
        self.serialize_tuple_struct("", length)
    }

    fn serialize_tuple_struct(self, name: &'static str, length: usize) -> Written<Items<'a>> {
        Ok(Items { writer: self, name, variant: None, items: Vec::with_capacity(length) })
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Written<Items<'a>> {
        Ok(Items { writer: self, name: "", variant: Some(variant), items: Vec::new() })
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Entries<'a>> {
        Ok(Entries { writer: self, pairs: Vec::new() })
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, source: I) -> Written {
        let mut entries = self.serialize_map(None)?;
        for (key, value) in source {
            entries.pairs.push([self.write(&key)?, self.write(&value)?]);
        }
        if Value::is_in_hash_order::<I>() {
            entries.sort();
        }
        ser::SerializeMap::end(entries)
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Written<Fields<'a>> {
        Ok(Fields { writer: self, variant: None, fields: Map::with_capacity(length) })
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Written<Fields<'a>> {
        Ok(Fields { writer: self, variant: Some(variant), fields: Map::default() })
    }
}

struct Items<'a> {
    writer: Writer<'a>,
    name: &'static str,
    variant: Option<&'static str>,
    items: Vec<Value>,
}

impl Items<'_> {
    fn push(&mut self, item: Written) -> Written<()> {
        let item = item.map_err(|error| error.inside(self.items.len()))?;
        self.items.push(item);
        Ok(())
    }

    fn sort(&mut self) {
        self.items.sort_by_cached_key(sort_key);
    }

    /// glam writes a vector as a tuple struct of its own name, which is how it keeps its type here.
    fn finish(self) -> Value {
        use Value::Float;
        match (self.name, self.items.as_slice()) {
            ("Vec2", &[Float(x), Float(y)]) => Vec2::new(x as f32, y as f32).into(),
            ("Vec3", &[Float(x), Float(y), Float(z)]) => Vec3::new(x as f32, y as f32, z as f32).into(),
            ("Quat", &[Float(x), Float(y), Float(z), Float(w)]) => {
                Quat::from_xyzw(x as f32, y as f32, z as f32, w as f32).into()
            }
            _ => tagged(self.variant, Value::List(self.items)),
        }
    }
}

macro_rules! write_items {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Items<'_> {
            type Ok = Value;
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Written<()> {
                self.push(self.writer.write(item))
            }

            fn end(self) -> Written {
                Ok(self.finish())
            }
        }
    )*};
}

write_items!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

struct Fields<'a> {
    writer: Writer<'a>,
    variant: Option<&'static str>,
    fields: Map,
}

impl Fields<'_> {
    fn insert(&mut self, name: &'static str, field: Written) -> Written<()> {
        let field = field.map_err(|error| error.inside(name))?;
        if !self.writer.0.omit_field.take() {
            self.fields.insert(name.into(), field);
        }
        Ok(())
    }
}

macro_rules! write_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Fields<'_> {
            type Ok = Value;
            type Error = ValueError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, field: &T) -> Written<()> {
                self.insert(name, self.writer.write_field(field))
            }

            fn end(self) -> Written {
                Ok(tagged(self.variant, Value::Map(self.fields)))
            }
        }
    )*};
}

write_fields!(SerializeStruct, SerializeStructVariant);

struct Entries<'a> {
    writer: Writer<'a>,
    pairs: Vec<[Value; 2]>,
}

impl Entries<'_> {
    fn sort(&mut self) {
        self.pairs.sort_by_cached_key(|[key, _]| sort_key(key));
    }
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = Value;
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
        self.pairs.push([self.writer.write(key)?, Value::Null]);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
        let [_, slot] = self.pairs.last_mut().ok_or_else(|| ValueError::new("a map value came before its key"))?;
        *slot = self.writer.write(value)?;
        Ok(())
    }

    fn end(self) -> Written {
        if self.pairs.iter().any(|[key, _]| key.as_str().is_none()) {
            return Ok(Value::list(self.pairs.into_iter().map(Value::list)));
        }
        let mut map = Map::with_capacity(self.pairs.len());
        for [key, value] in self.pairs {
            if let Value::Text(key) = key {
                map.insert(key, value);
            }
        }
        Ok(Value::Map(map))
    }
}
