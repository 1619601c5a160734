//! Calls native functions straight from the table, wherever that is sure to pick the overload that Rhai would.

use rhai::{EvalAltResult, Position};

use super::builder::Builder;
use super::frame::{EvalResult, HookRun, Interrupt, at};
use crate::api::{CallForm, Native};
use crate::fault::Fault;
use crate::value::{NameKind, Type, Val, ValueSize};

/// A set of the kinds of value that Rhai tells apart, with one bit for each.
///
/// The sets for a call's eight parameters fit in one `u128`, so that a single `&` tests all its arguments.
type KindSet = u16;

const UNIT: KindSet = 1 << 0;
const BOOL: KindSet = 1 << 1;
const INT: KindSet = 1 << 2;
const FLOAT: KindSet = 1 << 3;
const TEXT: KindSet = 1 << 4;
const VEC2: KindSet = 1 << 5;
const VEC3: KindSet = 1 << 6;
const QUAT: KindSet = 1 << 7;
const COLOR: KindSet = 1 << 8;
const ENTITY: KindSet = 1 << 9;
const LIST: KindSet = 1 << 10;
const MAP: KindSet = 1 << 11;
const FUNCTION: KindSet = 1 << 12;
const HANDLE: KindSet = 1 << 13;
const OTHER: KindSet = 1 << 14;
const ANY: KindSet = KindSet::MAX;

/// Rhai tells values apart by Rust type, so all lists are one kind, and so are all handles.
#[inline]
fn kind_of(value: &Val) -> KindSet {
    match value {
        Val::Unit => UNIT,
        Val::Bool(_) => BOOL,
        Val::Int(_) => INT,
        Val::Float(_) => FLOAT,
        Val::Text(_) => TEXT,
        Val::Vec2(_) => VEC2,
        Val::Vec3(_) => VEC3,
        Val::Quat(_) => QUAT,
        Val::Color(_) => COLOR,
        Val::Entity(_) => ENTITY,
        Val::List(_) => LIST,
        Val::Map(_) => MAP,
        Val::Function(_) => FUNCTION,
        Val::Handle(_) => HANDLE,
        Val::Char(_) | Val::Bytes(_) | Val::Foreign(_) => OTHER,
    }
}

fn kinds_accepted_by(ty: Type) -> KindSet {
    match ty {
        Type::Any => ANY,
        Type::Unit => UNIT,
        Type::Bool => BOOL,
        Type::Int => INT,
        Type::Float => FLOAT | INT,
        Type::Name(NameKind::Function) => TEXT | FUNCTION,
        Type::Text | Type::Name(_) => TEXT,
        Type::Vec2 => VEC2,
        Type::Vec3 => VEC3,
        Type::Quat => QUAT,
        Type::Color => COLOR,
        Type::Entity => ENTITY,
        Type::List(_) => LIST,
        Type::Map => MAP,
        Type::Handle(_) => HANDLE,
        Type::Optional(inner) => UNIT | kinds_accepted_by(*inner),
    }
}

/// For each parameter of `native`, whether it takes any value.
fn wildcards_of(native: &Native) -> Vec<bool> {
    (0..native.params.len()).map(|index| kinds_accepted_by(native.dispatch_type(index)) == ANY).collect()
}

/// The natives that one place in the source may mean, in the order tried.
#[derive(Default)]
pub(super) struct Overloads {
    candidates: Box<[Candidate]>,
    /// Whether some were left out, for Rhai to choose between.
    pub is_partial: bool,
}

struct Candidate {
    /// For each parameter, the [`KindSet`] that it refuses. The last parameter is in the lowest bits.
    refused: u128,
    /// All handles are one kind, so their type has to be tested separately.
    takes_handle: bool,
    native: Native,
}

impl Candidate {
    fn new(native: &Native) -> Self {
        let mut refused = 0;
        let mut takes_handle = false;
        for index in 0..native.params.len() {
            let accepted = kinds_accepted_by(native.dispatch_type(index));
            refused = (refused << KindSet::BITS) | u128::from(!accepted);
            takes_handle |= accepted != ANY && accepted & HANDLE != 0;
        }
        Self { refused, takes_handle, native: native.clone() }
    }
}

impl Builder<'_> {
    /// The natives of this form and name that take `count` arguments.
    pub fn overloads(&self, form: CallForm, name: &str, count: usize) -> Overloads {
        let all: Vec<&Native> = self.api.overloads(form, name).filter(|native| native.params.len() == count).collect();
        let mut candidates = Vec::new();
        for &native in &all {
            if self.is_certain_when_it_fits(native, &all) {
                candidates.push(Candidate::new(native));
            }
        }
        Overloads { is_partial: candidates.len() < all.len(), candidates: candidates.into() }
    }

    /// Whether Rhai is sure to pick `native` from `overloads` when it is the first that fits the arguments.
    fn is_certain_when_it_fits(&self, native: &Native, overloads: &[&Native]) -> bool {
        // Rhai prefers exact types to `any`, so a native without `any` always wins.
        let wildcards = wildcards_of(native);
        if !wildcards.contains(&true) {
            return true;
        }
        // Otherwise one of Rhai's own functions could beat it, unless Rhai has none for this receiver or this name.
        let has_engine_receiver = matches!(
            native.receiver_type(),
            Type::Vec2 | Type::Vec3 | Type::Quat | Type::Color | Type::Entity | Type::Handle(_)
        );
        let has_no_rival = has_engine_receiver
            || (native.form == CallForm::Set && native.name != "tag")
            || (native.form == CallForm::Call && !self.is_standard(native.name, native.params.len()));
        // Rhai ranks the rest by where each `any` stands, which agrees with our order only if that is the same in all.
        has_no_rival && overloads.iter().all(|other| wildcards_of(other) == wildcards)
    }
}

impl Overloads {
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The first candidate that takes `args`.
    #[inline]
    pub fn find(&self, args: &[Val]) -> Option<&Native> {
        let mut kinds = 0_u128;
        for arg in args {
            kinds = (kinds << KindSet::BITS) | u128::from(kind_of(arg));
        }
        for candidate in &self.candidates {
            if candidate.refused & kinds == 0 && (!candidate.takes_handle || candidate.native.accepts(args)) {
                return Some(&candidate.native);
            }
        }
        None
    }
}

impl HookRun<'_> {
    #[inline]
    pub fn call_native(&mut self, native: &Native, args: &[Val], position: Position) -> EvalResult {
        // A native may keep its arguments in the game's state, so it gets only values that can be saved.
        if !args.iter().all(Val::is_storable) {
            return self.call_with_storable_copies(native, args, position);
        }
        let result = native.call(Some(self.sim), args).map_err(|fault| fault_at(fault, position))?;
        self.check_size(&result, position)?;
        Ok(result)
    }

    #[cold]
    fn call_with_storable_copies(&mut self, native: &Native, args: &[Val], position: Position) -> EvalResult {
        let mut args = args.to_vec();
        for arg in &mut args {
            at(ValueSize::of(arg).charge_copy(), position)?;
            arg.make_storable().map_err(|part| fault_at(part.into(), position))?;
        }
        self.call_native(native, &args, position)
    }
}

/// A native's fault as the error that Rhai would raise for a call at `position`.
#[cold]
pub(super) fn fault_at(fault: Fault, position: Position) -> Interrupt {
    let mut error = Box::<EvalAltResult>::from(fault);
    error.set_position(position);
    error.into()
}
