//! Conversions between [`Val`] and Rhai's `Dynamic`.

use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::{Dynamic, FnPtr};

use super::{Color, Handle, Val};

/// How deeply arrays and maps may nest in a value that leaves a script.
pub(crate) const MAX_NESTING: usize = 24;

/// A part of a value that has no [`Val`], and so cannot be saved.
#[derive(Debug)]
pub(crate) struct Unstorable {
    /// Where it lies inside the value, such as `.moves[2]`; empty for the value itself.
    pub path: String,
    /// What it is, such as "a closure".
    pub what: String,
}

impl Unstorable {
    fn new(what: impl Into<String>) -> Self {
        Self { path: String::new(), what: what.into() }
    }

    fn inside(mut self, step: String) -> Self {
        self.path.insert_str(0, &step);
        self
    }
}

pub(crate) fn to_dynamic(value: &Val) -> Dynamic {
    match value {
        Val::Unit => Dynamic::UNIT,
        Val::Bool(b) => Dynamic::from_bool(*b),
        Val::Int(n) => Dynamic::from_int(*n),
        Val::Float(x) => Dynamic::from_float(*x),
        Val::Char(c) => Dynamic::from_char(*c),
        Val::Text(text) => text.clone().into(),
        Val::Vec2(v) => Dynamic::from(*v),
        Val::Vec3(v) => Dynamic::from(*v),
        Val::Quat(q) => Dynamic::from(*q),
        Val::Color(color) => Dynamic::from(*color),
        Val::Entity(entity) => Dynamic::from(*entity),
        Val::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Val::Map(map) => {
            Dynamic::from_map(map.iter().map(|(key, value)| (key.as_str().into(), to_dynamic(value))).collect())
        }
        Val::Bytes(bytes) => Dynamic::from_blob(bytes.to_vec()),
        Val::Function(name) => FnPtr::new(name.clone()).map_or(Dynamic::UNIT, Dynamic::from),
        Val::Handle(handle) => Dynamic::from(handle.clone()),
    }
}

pub(crate) fn from_dynamic(value: &Dynamic) -> Result<Val, Unstorable> {
    convert(value, 0)
}

fn convert(value: &Dynamic, depth: usize) -> Result<Val, Unstorable> {
    if let Ok(x) = value.as_float() {
        Ok(Val::Float(x))
    } else if let Ok(n) = value.as_int() {
        Ok(Val::Int(n))
    } else if let Ok(b) = value.as_bool() {
        Ok(Val::Bool(b))
    } else if value.is_unit() {
        Ok(Val::Unit)
    } else if let Ok(text) = value.as_immutable_string_ref() {
        Ok(Val::Text(text.clone()))
    } else if let Some(entity) = value.read_lock::<Entity>() {
        Ok(Val::Entity(*entity))
    } else if let Some(v) = value.read_lock::<Vec3>() {
        Ok(Val::Vec3(*v))
    } else if let Some(handle) = value.read_lock::<Handle>() {
        Ok(Val::Handle(handle.clone()))
    } else if let Some(v) = value.read_lock::<Vec2>() {
        Ok(Val::Vec2(*v))
    } else if let Some(q) = value.read_lock::<Quat>() {
        Ok(Val::Quat(*q))
    } else if let Some(color) = value.read_lock::<Color>() {
        Ok(Val::Color(*color))
    } else if let Ok(c) = value.as_char() {
        Ok(Val::Char(c))
    } else if depth == MAX_NESTING {
        Err(Unstorable::new(format!("data nested more than {MAX_NESTING} deep")))
    } else if let Ok(items) = value.as_array_ref() {
        let item = |(index, item)| convert(item, depth + 1).map_err(|part| part.inside(format!("[{index}]")));
        Ok(Val::List(Rc::new(items.iter().enumerate().map(item).collect::<Result<_, _>>()?)))
    } else if let Ok(map) = value.as_map_ref() {
        let entries = map.iter().map(|(key, value)| match convert(value, depth + 1) {
            Ok(value) => Ok((key.into(), value)),
            Err(part) => Err(part.inside(format!(".{key}"))),
        });
        Ok(Val::Map(Rc::new(entries.collect::<Result<_, _>>()?)))
    } else if let Ok(bytes) = value.as_blob_ref() {
        Ok(Val::Bytes(Rc::new(bytes.clone())))
    } else if let Some(function) = value.read_lock::<FnPtr>() {
        if function.is_anonymous() || function.is_curried() {
            return Err(Unstorable::new("a closure"));
        }
        Ok(Val::Function(function.fn_name().into()))
    } else if value.type_name().to_ascii_lowercase().contains("range") {
        Err(Unstorable::new("a range"))
    } else {
        Err(Unstorable::new(format!("a value of type {}", value.type_name())))
    }
}
