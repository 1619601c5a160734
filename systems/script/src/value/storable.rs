//! Which values can be saved, and how to strip a value of the parts that cannot.

use std::rc::Rc;

use rhai::{Dynamic, FnPtr};

use super::val::Foreign;
use super::{Val, from_dynamic, script_type_name};
use crate::fault::Fault;
use crate::limits::MAX_STORED_NESTING;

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

/// Converts a value that is about to leave its script.
pub(crate) fn to_storable(value: &Dynamic) -> Result<Val, Unstorable> {
    let mut value = from_dynamic(value);
    value.make_storable()?;
    Ok(value)
}

impl Val {
    /// Whether it can be saved as it is.
    #[inline]
    pub(crate) fn is_storable(&self) -> bool {
        // Most values are answered here, without a call.
        !matches!(self, Self::List(_) | Self::Map(_) | Self::Foreign(_)) || self.is_storable_at(0)
    }

    fn is_storable_at(&self, depth: usize) -> bool {
        let may_nest = depth < MAX_STORED_NESTING;
        match self {
            Self::List(items) => may_nest && items.iter().all(|item| item.is_storable_at(depth + 1)),
            Self::Map(map) => may_nest && map.values().all(|value| value.is_storable_at(depth + 1)),
            Self::Foreign(_) => false,
            _ => true,
        }
    }

    /// Replaces every part that cannot be saved with `()`. The error describes the first such part.
    pub(crate) fn make_storable(&mut self) -> Result<(), Unstorable> {
        self.make_storable_at(0)
    }

    fn make_storable_at(&mut self, depth: usize) -> Result<(), Unstorable> {
        if self.is_storable_at(depth) {
            return Ok(());
        }
        // An ordinary array or map is foreign if it lay too deep when it was converted. It may have moved up since.
        if let Self::Foreign(foreign) = self {
            *self = from_dynamic(&foreign.0);
        }

        // The loops go on after an error, because the whole value must be storable afterwards.
        let mut result = Ok(());
        match self {
            Self::List(items) if depth < MAX_STORED_NESTING => {
                for (index, item) in Rc::make_mut(items).iter_mut().enumerate() {
                    if let Err(part) = item.make_storable_at(depth + 1)
                        && result.is_ok()
                    {
                        result = Err(Unstorable { path: format!("[{index}]{}", part.path), what: part.what });
                    }
                }
            }
            Self::Map(map) if depth < MAX_STORED_NESTING => {
                for (key, value) in Rc::make_mut(map) {
                    if let Err(part) = value.make_storable_at(depth + 1)
                        && result.is_ok()
                    {
                        result = Err(Unstorable { path: format!(".{key}{}", part.path), what: part.what });
                    }
                }
            }
            Self::Foreign(foreign) => match function_by_name(foreign) {
                Ok(function) => *self = function,
                Err(what) => {
                    *self = Self::Unit;
                    result = Err(Unstorable { path: String::new(), what });
                }
            },
            _ => {
                *self = Self::Unit;
                let what = format!("data nested more than {MAX_STORED_NESTING} deep");
                result = Err(Unstorable { path: String::new(), what });
            }
        }
        result
    }
}

/// A pointer to a named function is the only foreign value that can be saved. The error says what else it is.
fn function_by_name(Foreign(value): &Foreign) -> Result<Val, String> {
    match Dynamic::clone(value).try_cast::<FnPtr>() {
        Some(function) if function.is_anonymous() || function.is_curried() => Err("a closure".into()),
        Some(function) => Ok(Val::Function(function.fn_name().into())),
        None if script_type_name(value.type_name()).starts_with("range") => Err("a range".into()),
        None => Err(format!("a value of type {}", script_type_name(value.type_name()))),
    }
}
