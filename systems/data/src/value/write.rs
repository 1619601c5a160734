//! Any serde type to a `Value`.

use std::any::type_name;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use serde::ser::{self, Serialize};

use super::{Map, Value, ValueError};

type Written<T = Value> = Result<T, ValueError>;

pub(super) fn to_value<T: Serialize + ?Sized>(source: &T) -> Written {
    let value = source.serialize(Writer)?;
    // hecs writes an entity as a bare number, which only its type tells from any other.
    let bits = match value {
        Value::Int(bits) if bits > i64::from(u32::MAX) => bits as u64,
        Value::UInt(bits) => bits,
        _ => return Ok(value),
    };
    let is_entity = type_name::<T>().trim_start_matches('&') == type_name::<Entity>();
    Ok(Entity::from_bits(bits).filter(|_| is_entity).map_or(value, Value::Entity))
}

fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::map([(variant, value)]),
        None => value,
    }
}

struct Writer;

macro_rules! write_scalars {
    ($($method:ident: $type:ty as $wide:ty),* $(,)?) => {$(
        fn $method(self, value: $type) -> Written {
            Ok(<$wide>::from(value).into())
        }
    )*};
}

impl ser::Serializer for Writer {
    type Ok = Value;
    type Error = ValueError;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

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
        // `Some(None)` and `Some(())` must not come back as `None`.
        to_value(value)
            .map(|value| if super::read::is_none_or_boxed(&value) { super::read::boxed(value) } else { value })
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

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Written {
        to_value(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        Ok(tagged(Some(variant), to_value(value)?))
    }

    fn serialize_seq(self, length: Option<usize>) -> Written<Items> {
        self.serialize_tuple_struct("", length.unwrap_or(0))
    }

    fn serialize_tuple(self, length: usize) -> Written<Items> {
        self.serialize_tuple_struct("", length)
    }

    fn serialize_tuple_struct(self, name: &'static str, length: usize) -> Written<Items> {
        Ok(Items { name, variant: None, items: Vec::with_capacity(length) })
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Written<Items> {
        Ok(Items { name: "", variant: Some(variant), items: Vec::new() })
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Entries> {
        Ok(Entries(Vec::new()))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Written<Fields> {
        Ok(Fields { variant: None, fields: Map::with_capacity(length) })
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Written<Fields> {
        Ok(Fields { variant: Some(variant), fields: Map::default() })
    }
}

struct Items {
    name: &'static str,
    variant: Option<&'static str>,
    items: Vec<Value>,
}

impl Items {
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
        impl ser::$trait for Items {
            type Ok = Value;
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Written<()> {
                self.items.push(to_value(item).map_err(|error| error.inside(self.items.len()))?);
                Ok(())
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

struct Fields {
    variant: Option<&'static str>,
    fields: Map,
}

macro_rules! write_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Fields {
            type Ok = Value;
            type Error = ValueError;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, field: &T) -> Written<()> {
                self.fields.insert(name.into(), to_value(field).map_err(|error| error.inside(name))?);
                Ok(())
            }

            fn end(self) -> Written {
                Ok(tagged(self.variant, Value::Map(self.fields)))
            }
        }
    )*};
}

write_fields!(SerializeStruct, SerializeStructVariant);

struct Entries(Vec<[Value; 2]>);

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
        self.0.push([to_value(key)?, Value::Null]);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
        let [_, slot] = self.0.last_mut().ok_or_else(|| ValueError::new("a map value came before its key"))?;
        *slot = to_value(value)?;
        Ok(())
    }

    fn end(self) -> Written {
        if self.0.iter().any(|[key, _]| key.as_str().is_none()) {
            return Ok(Value::list(self.0.into_iter().map(Value::list)));
        }
        let named = |[key, value]: [Value; 2]| if let Value::Text(key) = key { Some((key, value)) } else { None };
        Ok(Value::map(self.0.into_iter().filter_map(named)))
    }
}
