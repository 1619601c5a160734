//! The hash of any serde value. Its byte stream is frozen: recordings hold hashes made from it.

use std::cell::Cell;

use serde::ser::{self, Serialize};
use tickstone_data::{ADDED_AT_DEFAULT, ADDED_IN_USE, Value, ValueError};
use xxhash_rust::xxh3::xxh3_64;

/// Hashes values, not memory: the same on every platform, with every NaN alike, and with a map's entries and a
/// `HashSet`'s items in no particular order.
#[derive(Clone, Debug, Default)]
pub struct StateHasher {
    bytes: Vec<u8>,
    /// Set by an [added](tickstone_data::added) field that is in use, and cleared by its struct.
    wrote_added_field: bool,
}

/// Bytes gathered before [`StateHasher::settle`] folds them: few enough to stay in the first-level cache.
const SETTLE_AT: usize = 8 * 1024;

/// The name of the newtype that a `Shared` serialises as.
pub(crate) const SHARED: &str = "$tickstone::Shared";

thread_local! {
    /// Asks the `Shared` that is about to be serialised for its digest. serde has no way to pass that down.
    pub(crate) static WANTS_DIGEST: Cell<bool> = const { Cell::new(false) };
}

impl StateHasher {
    /// An empty hasher.
    pub fn new() -> Self {
        Self::default()
    }

    /// The hash of one serde value.
    pub fn digest<T: Serialize + ?Sized>(value: &T) -> u64 {
        Self::digest_of(|hasher| hasher.value(value))
    }

    /// The hash of whatever `add` adds to an empty hasher, whose memory is kept for the next call.
    pub fn digest_of(add: impl FnOnce(&mut Self)) -> u64 {
        thread_local! {
            static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
        }
        let mut hasher = Self { bytes: SPARE.take(), wrote_added_field: false };
        add(&mut hasher);
        let digest = hasher.finish();
        hasher.clear();
        hasher.bytes.shrink_to(2 * SETTLE_AT);
        SPARE.set(hasher.bytes);
        digest
    }

    /// Adds any serde value.
    #[inline]
    pub fn value<T: Serialize + ?Sized>(&mut self, value: &T) {
        // Only the type's own `Serialize` can fail, alike on every machine, and saving reports it.
        let _ = value.serialize(self);
    }

    /// Adds a number, such as a digest computed earlier.
    #[inline]
    pub fn u64(&mut self, value: u64) {
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    /// Adds a float.
    #[inline]
    pub fn f32(&mut self, value: f32) {
        // The sign and payload of a NaN differ between processors.
        let canonical = if value.is_nan() { f32::NAN } else { value };
        self.bytes.extend_from_slice(&canonical.to_le_bytes());
    }

    /// Adds bytes and their count.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.u64(bytes.len() as u64);
        // Long data is hashed where it lies, which saves copying it.
        if bytes.len() > 64 {
            self.u64(xxh3_64(bytes));
        } else {
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// The hash of everything added.
    pub fn finish(&self) -> u64 {
        xxh3_64(&self.bytes)
    }

    /// Forgets everything added, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
    }

    /// Bounds the memory that a long run of values takes. Call it between them.
    #[inline]
    pub fn settle(&mut self) {
        if self.bytes.len() >= SETTLE_AT {
            let digest = self.finish();
            self.clear();
            self.u64(digest);
        }
    }

    /// Other fields are told apart by position. Added ones may be absent, so one in use is hashed with its name.
    #[cold]
    fn name_added_field(&mut self, name: &str) {
        self.wrote_added_field = false;
        self.bytes(name.as_bytes());
    }

    /// Takes off all that was added from `start` on, and returns its hash.
    fn take_digest(&mut self, start: usize) -> u64 {
        let digest = xxh3_64(&self.bytes[start..]);
        self.bytes.truncate(start);
        digest
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Hashed {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

type Hashed<T = ()> = Result<T, ValueError>;

/// `MORE` comes before each item of a list, and `END` after the last, because serde may not know the length.
const END: u8 = 0;
const MORE: u8 = 1;

macro_rules! hash_integers {
    ($($method:ident: $type:ty),* $(,)?) => {$(
        #[inline]
        fn $method(self, value: $type) -> Hashed {
            self.put(&value.to_le_bytes())
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut StateHasher {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = UnorderedEntries<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    hash_integers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Hashed {
        self.put(&[value.into()])
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Hashed {
        self.f32(value);
        Ok(())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Hashed {
        let canonical = if value.is_nan() { f64::NAN } else { value };
        self.put(&canonical.to_le_bytes())
    }

    fn serialize_char(self, value: char) -> Hashed {
        self.serialize_u32(value.into())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Hashed {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Hashed {
        self.bytes(value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Hashed {
        self.put(&[END])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Hashed {
        self.put(&[MORE])?;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Hashed {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Hashed {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Hashed {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Hashed {
        if name == ADDED_AT_DEFAULT {
            return Ok(());
        }
        if name == SHARED {
            WANTS_DIGEST.set(true);
        }
        value.serialize(&mut *self)?;
        if name == ADDED_IN_USE {
            self.wrote_added_field = true;
        }
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Hashed {
        self.bytes(variant.as_bytes());
        value.serialize(self)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Hashed<Self> {
        Ok(self)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Hashed {
        let items = items.into_iter();
        // The items of a `HashSet` are hashed alone and added up, as a map's entries are. One item has no order.
        let is_unordered = Value::is_in_hash_order::<I>() && items.size_hint().0 > 1;
        let start = self.bytes.len();
        let mut sum = 0_u64;
        for item in items {
            self.put(&[MORE])?;
            item.serialize(&mut *self)?;
            if is_unordered {
                sum = sum.wrapping_add(self.take_digest(start));
            }
        }
        if is_unordered {
            self.put(&[MORE])?;
            self.u64(sum);
        }
        self.put(&[END])
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Hashed<Self> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Hashed<Self> {
        Ok(self)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Hashed<Self> {
        self.bytes(variant.as_bytes());
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Hashed<UnorderedEntries<'a>> {
        Ok(UnorderedEntries { start: self.bytes.len(), sum: 0, hasher: self })
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Hashed<Self> {
        Ok(self)
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Hashed<Self> {
        self.bytes(variant.as_bytes());
        Ok(self)
    }
}

impl ser::SerializeSeq for &mut StateHasher {
    type Ok = ();
    type Error = ValueError;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Hashed {
        self.put(&[MORE])?;
        item.serialize(&mut **self)
    }

    #[inline]
    fn end(self) -> Hashed {
        self.put(&[END])
    }
}

macro_rules! hash_members {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for &mut StateHasher {
            type Ok = ();
            type Error = ValueError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, member: &T) -> Hashed {
                member.serialize(&mut **self)
            }

            #[inline]
            fn end(self) -> Hashed {
                Ok(())
            }
        }
    )*};
}

hash_members!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! hash_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for &mut StateHasher {
            type Ok = ();
            type Error = ValueError;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, field: &T) -> Hashed {
                field.serialize(&mut **self)?;
                if self.wrote_added_field {
                    self.name_added_field(name);
                }
                Ok(())
            }

            #[inline]
            fn end(self) -> Hashed {
                Ok(())
            }
        }
    )*};
}

hash_fields!(SerializeStruct, SerializeStructVariant);

/// Hashes each entry alone and adds the results up, which no order can change.
pub struct UnorderedEntries<'a> {
    hasher: &'a mut StateHasher,
    start: usize,
    sum: u64,
}

impl ser::SerializeMap for UnorderedEntries<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Hashed {
        key.serialize(&mut *self.hasher)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Hashed {
        value.serialize(&mut *self.hasher)?;
        // The key and the value are all that follows `start`.
        self.sum = self.sum.wrapping_add(self.hasher.take_digest(self.start));
        Ok(())
    }

    fn end(self) -> Hashed {
        self.hasher.put(&self.sum.to_le_bytes())
    }
}
