//! Conversions between [`Val`] and Rhai's `Dynamic`.

use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::{Dynamic, FnPtr};

use super::val::Foreign;
use super::{Color, Handle, Val};
use crate::limits::MAX_STORED_NESTING;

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
        Val::Foreign(foreign) => Dynamic::clone(&foreign.0),
    }
}

/// Converts any value. A part that cannot be saved, or that is nested too deeply, becomes [`Val::Foreign`].
pub(crate) fn from_dynamic(value: &Dynamic) -> Val {
    convert(value, 0)
}

fn convert(value: &Dynamic, depth: usize) -> Val {
    // `Dynamic` can only be asked about one type at a time, so the commonest types come first.
    if let Ok(x) = value.as_float() {
        Val::Float(x)
    } else if let Ok(n) = value.as_int() {
        Val::Int(n)
    } else if let Ok(b) = value.as_bool() {
        Val::Bool(b)
    } else if value.is_unit() {
        Val::Unit
    } else if let Ok(text) = value.as_immutable_string_ref() {
        Val::Text(text.clone())
    } else if let Some(entity) = value.read_lock::<Entity>() {
        Val::Entity(*entity)
    } else if let Some(v) = value.read_lock::<Vec3>() {
        Val::Vec3(*v)
    } else if let Some(handle) = value.read_lock::<Handle>() {
        Val::Handle(handle.clone())
    } else if let Some(v) = value.read_lock::<Vec2>() {
        Val::Vec2(*v)
    } else if let Some(q) = value.read_lock::<Quat>() {
        Val::Quat(*q)
    } else if let Some(color) = value.read_lock::<Color>() {
        Val::Color(*color)
    } else if let Ok(c) = value.as_char() {
        Val::Char(c)
    } else if let Ok(bytes) = value.as_blob_ref() {
        Val::Bytes(Rc::new(bytes.clone()))
    } else if depth < MAX_STORED_NESTING
        && let Ok(items) = value.as_array_ref()
    {
        Val::List(Rc::new(items.iter().map(|item| convert(item, depth + 1)).collect()))
    } else if depth < MAX_STORED_NESTING
        && let Ok(map) = value.as_map_ref()
    {
        Val::Map(Rc::new(map.iter().map(|(key, value)| (key.into(), convert(value, depth + 1))).collect()))
    } else {
        Val::Foreign(Foreign(Rc::new(value.flatten_clone())))
    }
}
