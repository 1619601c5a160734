//! Lowered versions of the few functions of Rhai's own library that hooks call on every tick.

use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::Position;

use super::frame::{EvalResult, HookRun, at, charge_text};
use crate::meter::{self, Metered};
use crate::value::{Text, Val};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    Len,
    IsEmpty,
    Contains,
    Get,
    Push,
    Pop,
    Shift,
    Remove,
    Clear,
}

impl Builtin {
    /// `arguments` leaves out the receiver.
    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("len", 0) => Self::Len,
            ("is_empty", 0) => Self::IsEmpty,
            ("contains", 1) => Self::Contains,
            ("get", 1) => Self::Get,
            ("shift", 0) => Self::Shift,
            ("remove", 1) => Self::Remove,
            ("push", 1) => Self::Push,
            ("pop", 0) => Self::Pop,
            ("clear", 0) => Self::Clear,
            _ => return None,
        })
    }

    pub fn changes_receiver(self) -> bool {
        matches!(self, Self::Push | Self::Pop | Self::Shift | Self::Remove | Self::Clear)
    }

    /// The result, if this only reads its receiver and these are types that it knows.
    #[inline]
    pub fn read(self, receiver: &Val, args: &[Val]) -> Option<Metered<Val>> {
        let value = self.read_unmetered(receiver, args)?;
        let charged = match (self, receiver, args) {
            (Self::Len, Val::Text(_), _) => charge_text(receiver),
            (Self::Contains, Val::List(items), [wanted]) => {
                let comparison = if let Val::Text(text) = wanted { 4 + meter::bytes_work(text.len()) } else { 2 };
                meter::spend(items.len() as u64 * comparison)
            }
            (_, Val::Map(_), [key]) => charge_text(key),
            _ => Ok(()),
        };
        Some(charged.map(|()| value))
    }

    #[inline]
    fn read_unmetered(self, receiver: &Val, args: &[Val]) -> Option<Val> {
        Some(match (self, receiver, args) {
            (Self::Len, Val::List(items), _) => Val::Int(items.len() as i64),
            (Self::Len, Val::Map(map), _) => Val::Int(map.len() as i64),
            (Self::Len, Val::Text(text), _) => Val::Int(text.chars().count() as i64),
            (Self::IsEmpty, Val::List(items), _) => Val::Bool(items.is_empty()),
            (Self::IsEmpty, Val::Map(map), _) => Val::Bool(map.is_empty()),
            (Self::IsEmpty, Val::Text(text), _) => Val::Bool(text.is_empty()),
            (Self::Contains, Val::Map(map), [Val::Text(key)]) => Val::Bool(map.contains_key(key)),
            (Self::Get, Val::Map(map), [Val::Text(key)]) => map.get(key).cloned().unwrap_or_default(),
            (Self::Get, Val::List(items), [Val::Int(index)]) => items.get(usize::try_from(*index).ok()?)?.clone(),
            // Rhai's `==` agrees with exact equality only among these types, and not between different ones.
            (Self::Contains, Val::List(items), [wanted @ (Val::Int(_) | Val::Text(_) | Val::Entity(_))])
                if items.iter().all(|item| std::mem::discriminant(item) == std::mem::discriminant(wanted)) =>
            {
                Val::Bool(items.contains(wanted))
            }
            _ => return None,
        })
    }

    /// The result, if this changes its receiver and these are types that it knows.
    pub fn change(
        self,
        run: &mut HookRun,
        receiver: &mut Val,
        args: &mut [Val],
        position: Position,
    ) -> Option<EvalResult> {
        let removed = match (self, receiver, args) {
            (Self::Push, Val::List(items), [item]) => {
                return Some(run.push(items, std::mem::take(item), position).map(|()| Val::Unit));
            }
            (Self::Pop, Val::List(items), _) => run.copies.list(items).map(|items| items.pop().unwrap_or_default()),
            (Self::Shift, Val::List(items), _) if !items.is_empty() => remove(run, items, 0),
            (Self::Remove, Val::List(items), [Val::Int(index)]) => {
                let index = usize::try_from(*index).ok().filter(|&index| index < items.len())?;
                remove(run, items, index)
            }
            (Self::Remove, Val::Map(map), [Val::Text(key)]) => remove_entry(run, map, key),
            (Self::Clear, Val::List(items), _) => {
                *items = Rc::default();
                Ok(Val::Unit)
            }
            _ => return None,
        };
        Some(at(removed, position))
    }
}

fn remove(run: &mut HookRun, items: &mut Rc<Vec<Val>>, index: usize) -> Metered<Val> {
    // The items after it move down.
    meter::spend((items.len() - index) as u64)?;
    Ok(run.copies.list(items)?.remove(index))
}

fn remove_entry(run: &mut HookRun, map: &mut Rc<BTreeMap<Text, Val>>, key: &Text) -> Metered<Val> {
    meter::spend(meter::bytes_work(key.len()))?;
    Ok(run.copies.map(map)?.remove(key).unwrap_or_default())
}
