//! Calls of the engine's functions that go straight to the table, where that is sure to pick what Rhai would.

use rhai::{EvalAltResult, Position};

use super::builder::Builder;
use super::frame::{Flow, Run, Stop};
use crate::api::{Fault, Form, Native};
use crate::value::{NameKind, Type, Val};

/// The natives that one place in the source may mean, in the order tried.
#[derive(Default)]
pub(super) struct Overloads {
    candidates: Box<[Candidate]>,
    /// Whether some were left out, for Rhai to choose between.
    pub is_partial: bool,
}

struct Candidate {
    /// For each parameter, sixteen bits: one for each [`kind`] that it refuses.
    refused: u128,
    takes_handle: bool,
    native: Native,
}

/// Rhai tells values apart by Rust type, so lists are one kind, and so are handles.
#[inline]
fn kind(value: &Val) -> u16 {
    1 << match value {
        Val::Unit => 0,
        Val::Bool(_) => 1,
        Val::Int(_) => 2,
        Val::Float(_) => 3,
        Val::Text(_) => 4,
        Val::Vec2(_) => 5,
        Val::Vec3(_) => 6,
        Val::Quat(_) => 7,
        Val::Color(_) => 8,
        Val::Entity(_) => 9,
        Val::List(_) => 10,
        Val::Map(_) => 11,
        Val::Function(_) => 12,
        Val::Handle(_) => 13,
        Val::Char(_) | Val::Bytes(_) | Val::Foreign(_) => 14,
    }
}

fn kinds(ty: Type) -> u16 {
    match ty {
        Type::Any => u16::MAX,
        Type::Unit => 1,
        Type::Bool => 1 << 1,
        Type::Int => 1 << 2,
        Type::Float => kinds(Type::Int) | 1 << 3,
        Type::Name(NameKind::Function) => kinds(Type::Text) | 1 << 12,
        Type::Text | Type::Name(_) => 1 << 4,
        Type::Vec2 => 1 << 5,
        Type::Vec3 => 1 << 6,
        Type::Quat => 1 << 7,
        Type::Color => 1 << 8,
        Type::Entity => 1 << 9,
        Type::List(_) => 1 << 10,
        Type::Map => 1 << 11,
        Type::Handle(_) => 1 << 13,
        Type::Optional(inner) => kinds(Type::Unit) | kinds(*inner),
    }
}

/// The kinds that each parameter takes. A setter takes any value, and then says what is wrong with it.
fn parameters(native: &Native) -> impl Iterator<Item = u16> {
    let value = native.is_setter().then(|| native.params.len() - 1);
    native.params.iter().enumerate().map(move |(at, &(_, ty))| kinds(if value == Some(at) { Type::Any } else { ty }))
}

impl Builder<'_> {
    pub fn overloads(&self, form: Form, name: &str, count: usize) -> Overloads {
        let all: Vec<&Native> = self.api.overloads(form, name).filter(|native| native.params.len() == count).collect();
        // Rhai prefers exact types to `any`, among its own functions too, and then ranks by where each `any` stands.
        let wildcards = |native| parameters(native).map(|kinds| kinds == u16::MAX);
        let is_certain = |native: &Native| {
            use Type::*;
            let is_ours = matches!(native.params.first(), Some((_, Vec2 | Vec3 | Quat | Color | Entity | Handle(_))));
            let is_unrivalled = is_ours || form == Form::Call && !self.is_standard(name, count);
            let own: Vec<bool> = parameters(native).map(|kinds| kinds == u16::MAX).collect();
            !own.contains(&true) || is_unrivalled && all.iter().all(|other| wildcards(other).eq(own.iter().copied()))
        };
        let candidate = |native: &Native| Candidate {
            refused: parameters(native).fold(0, |refused, kinds| refused << 16 | u128::from(!kinds)),
            takes_handle: parameters(native).any(|kinds| kinds != u16::MAX && kinds & 1 << 13 != 0),
            native: native.clone(),
        };
        let candidates: Box<[_]> = all.iter().copied().filter(|native| is_certain(native)).map(candidate).collect();
        Overloads { is_partial: candidates.len() < all.len(), candidates }
    }
}

impl Overloads {
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    #[inline]
    pub fn find(&self, args: &[Val]) -> Option<&Native> {
        let kinds = args.iter().fold(0, |kinds, arg| kinds << 16 | u128::from(kind(arg)));
        let fits = |it: &&Candidate| it.refused & kinds == 0 && (!it.takes_handle || it.native.accepts(args));
        self.candidates.iter().find(fits).map(|candidate| &candidate.native)
    }
}

impl Run<'_> {
    #[inline]
    pub fn call_native(&mut self, native: &Native, args: &[Val], position: Position) -> Flow {
        if !args.iter().all(Val::is_plain) {
            return self.call_with_plain_copies(native, args, position);
        }
        let result = native.call(Some(self.sim), args).map_err(|fault| failure(fault, position))?;
        self.check_size(&result, position)?;
        Ok(result)
    }

    #[cold]
    fn call_with_plain_copies(&mut self, native: &Native, args: &[Val], position: Position) -> Flow {
        let mut args = args.to_vec();
        args.iter_mut().try_for_each(Val::make_plain).map_err(|part| failure(part.into(), position))?;
        self.call_native(native, &args, position)
    }
}

#[cold]
pub(super) fn failure(fault: Fault, position: Position) -> Stop {
    let mut error = Box::<EvalAltResult>::from(fault);
    error.set_position(position);
    error.into()
}
