//! Lowered versions of the few functions of Rhai's own library that hooks call on every tick.

use std::rc::Rc;

use rhai::Position;

use super::frame::{EvalResult, HookRun};
use crate::value::Val;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    Len,
    IsEmpty,
    Contains,
    Push,
    Pop,
    Clear,
}

impl Builtin {
    /// `arguments` leaves out the receiver.
    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("len", 0) => Self::Len,
            ("is_empty", 0) => Self::IsEmpty,
            ("contains", 1) => Self::Contains,
            ("push", 1) => Self::Push,
            ("pop", 0) => Self::Pop,
            ("clear", 0) => Self::Clear,
            _ => return None,
        })
    }

    pub fn changes_receiver(self) -> bool {
        matches!(self, Self::Push | Self::Pop | Self::Clear)
    }

    /// The result, if this only reads its receiver and these are types that it knows.
    #[inline]
    pub fn read(self, receiver: &Val, args: &[Val]) -> Option<Val> {
        Some(match (self, receiver, args) {
            (Self::Len, Val::List(items), _) => Val::Int(items.len() as i64),
            (Self::Len, Val::Map(map), _) => Val::Int(map.len() as i64),
            (Self::Len, Val::Text(text), _) => Val::Int(text.chars().count() as i64),
            (Self::IsEmpty, Val::List(items), _) => Val::Bool(items.is_empty()),
            (Self::IsEmpty, Val::Map(map), _) => Val::Bool(map.is_empty()),
            (Self::IsEmpty, Val::Text(text), _) => Val::Bool(text.is_empty()),
            (Self::Contains, Val::Map(map), [Val::Text(key)]) => Val::Bool(map.contains_key(key)),
            // Rhai's `==` agrees with exact equality only among these types, and not between different ones.
            (Self::Contains, Val::List(items), [wanted @ (Val::Int(_) | Val::Text(_) | Val::Entity(_))])
                if items.iter().all(|item| std::mem::discriminant(item) == std::mem::discriminant(wanted)) =>
            {
                Val::Bool(items.contains(wanted))
            }
            _ => return None,
        })
    }

    /// The result, if this changes its receiver and that is a list.
    pub fn change(
        self,
        run: &mut HookRun,
        receiver: &mut Val,
        args: &mut [Val],
        position: Position,
    ) -> Option<EvalResult> {
        let Val::List(items) = receiver else { return None };
        Some(match (self, args) {
            (Self::Push, [item]) => run.push(items, std::mem::take(item), position).map(|()| Val::Unit),
            (Self::Pop, _) => Ok(Rc::make_mut(items).pop().unwrap_or_default()),
            (Self::Clear, _) => {
                Rc::make_mut(items).clear();
                Ok(Val::Unit)
            }
            _ => return None,
        })
    }
}
