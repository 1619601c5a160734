//! Conversions between [`Val`] and Rhai's `Dynamic`.

use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::{Dynamic, FnPtr};

use super::{Color, Handle, Val};
use crate::api::Fault;

/// How deeply arrays and maps may nest in a value that leaves a script.
pub(crate) const MAX_NESTING: usize = 24;

/// A value of Rhai's that cannot be saved, such as a closure. It exists only while a hook runs.
#[derive(Clone, Debug)]
pub struct Foreign(Rc<Dynamic>);

/// A part of a value that cannot be saved.
#[derive(Debug)]
pub(crate) struct Unstorable {
    /// Where it lies inside the value, such as `.moves[2]`; empty for the value itself.
    pub path: String,
    /// What it is, such as "a closure".
    pub what: String,
}

impl From<Unstorable> for Fault {
    fn from(part: Unstorable) -> Self {
        Self::new(format!("the engine cannot keep {}", part.what))
    }
}

impl Val {
    /// Whether it can be saved as it is.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Map(_) | Self::Foreign(_)) || self.is_plain_at(0)
    }

    fn is_plain_at(&self, depth: usize) -> bool {
        match self {
            Self::List(items) => depth < MAX_NESTING && items.iter().all(|item| item.is_plain_at(depth + 1)),
            Self::Map(map) => depth < MAX_NESTING && map.values().all(|value| value.is_plain_at(depth + 1)),
            other => !matches!(other, Self::Foreign(_)),
        }
    }

    /// Makes it fit to save. Each part that cannot be becomes `()`, and the first is named.
    pub(crate) fn make_plain(&mut self) -> Result<(), Unstorable> {
        self.make_plain_at(0)
    }

    fn make_plain_at(&mut self, depth: usize) -> Result<(), Unstorable> {
        if self.is_plain_at(depth) {
            return Ok(());
        }
        if let Self::Foreign(foreign) = self {
            *self = from_dynamic(&foreign.0);
        }
        let inside = |step: String, part: &mut Val| {
            part.make_plain_at(depth + 1).map_err(|part| Unstorable { path: step + part.path.as_str(), ..part })
        };
        let what = match self {
            Self::List(items) if depth < MAX_NESTING => {
                let items = Rc::make_mut(items).iter_mut().enumerate();
                return items.map(|(index, item)| inside(format!("[{index}]"), item)).fold(Ok(()), Result::and);
            }
            Self::Map(map) if depth < MAX_NESTING => {
                let entries = Rc::make_mut(map).iter_mut();
                return entries.map(|(key, value)| inside(format!(".{key}"), value)).fold(Ok(()), Result::and);
            }
            Self::Foreign(Foreign(value)) => match Dynamic::clone(value).try_cast::<FnPtr>() {
                Some(function) if function.is_anonymous() || function.is_curried() => "a closure".into(),
                Some(function) => {
                    *self = Self::Function(function.fn_name().into());
                    return Ok(());
                }
                None if value.type_name().to_ascii_lowercase().contains("range") => "a range".into(),
                None => format!("a value of type {}", value.type_name()),
            },
            _ => format!("data nested more than {MAX_NESTING} deep"),
        };
        *self = Self::Unit;
        Err(Unstorable { path: String::new(), what })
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
        Val::Foreign(foreign) => Dynamic::clone(&foreign.0),
    }
}

/// Any value at all; see [`to_plain`] for one that may leave the hook.
pub(crate) fn from_dynamic(value: &Dynamic) -> Val {
    convert(value, 0)
}

pub(crate) fn to_plain(value: &Dynamic) -> Result<Val, Unstorable> {
    let mut value = from_dynamic(value);
    value.make_plain().map(|()| value)
}

fn convert(value: &Dynamic, depth: usize) -> Val {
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
    } else if let (true, Ok(items)) = (depth < MAX_NESTING, value.as_array_ref()) {
        Val::List(Rc::new(items.iter().map(|item| convert(item, depth + 1)).collect()))
    } else if let (true, Ok(map)) = (depth < MAX_NESTING, value.as_map_ref()) {
        Val::Map(Rc::new(map.iter().map(|(key, value)| (key.into(), convert(value, depth + 1))).collect()))
    } else {
        Val::Foreign(Foreign(Rc::new(value.flatten_clone())))
    }
}
