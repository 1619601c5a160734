//! What each kind of probe charges when it runs.

use rhai::{Dynamic, EvalContext, Expr, Position};

use super::place::Place;
use crate::fault::RhaiResult;
use crate::interpreter::{
    audit_if_due, clamp_range, extension, in_function, is_small, refund_operations, size_of_variables,
};
use crate::limits::Limits;
use crate::meter::{self, Metered};
use crate::value::{Captures, Text, ValueSize, text_too_long, too_many_items};

/// Nothing that is done to a string up to this length costs more than a few operations.
pub(super) const SHORT_TEXT_BYTES: usize = 256;

/// The work of taking a string apart into characters and putting it together again, for each byte.
const REBUILD_BYTE: u64 = 4;

/// The work of calling a function, besides the operations that Rhai counts for it.
const FUNCTION_CALL: u64 = 100;

/// What is known about the value that passes through a probe.
pub(super) enum Probe {
    /// It was made elsewhere, and paid for there.
    Passed,
    Copied,
    /// It is a literal or a sum, and so subject to the limits on size.
    Built,
    /// `for` is about to run over it.
    Iterated,
    /// `switch` is about to hash it.
    Hashed,
    /// It is taken away from something, which may be a string.
    Subtracted,
    /// `+=` is about to add it to this place.
    Appended(Option<Place>),
    /// It is an index into this place. In a string, that means counting characters.
    Index {
        into: Option<Place>,
        is_assigned: bool,
    },
}

/// A variable that Rhai hands to a call by itself. Putting a probe around it would change when it is read.
pub(super) struct FirstArgument {
    pub place: Place,
    /// Otherwise it is copied only if it is a constant, or if a closure has captured it.
    pub is_always_copied: bool,
}

/// A probe, and the expression that it is around.
pub(super) struct Probed {
    pub expr: Expr,
    pub probe: Probe,
    pub first_argument: Option<FirstArgument>,
    /// How many more operations Rhai counts because of the probe.
    pub extra_operations: u64,
    pub limits: Limits,
}

impl Probed {
    /// `position` is where Rhai is to report a value of the wrong type.
    pub fn into_expr(self, position: Position) -> Expr {
        extension(position, move |context| {
            self.evaluate(context).map_err(|mut error| {
                if error.is_system_exception() && error.position().is_none() {
                    error.set_position(position);
                }
                error
            })
        })
    }

    #[inline]
    fn evaluate(&self, context: &mut EvalContext) -> RhaiResult {
        refund_operations(self.extra_operations);
        if let Some(FirstArgument { place, is_always_copied }) = &self.first_argument {
            let charge = |value: &Dynamic| {
                let is_copied = *is_always_copied || value.is_shared() || value.is_read_only();
                if is_copied { charge_copy(value) } else { Ok(()) }
            };
            place.look(context, charge).transpose()?;
        }
        let mut value = context.eval_expression_tree(&(&self.expr).into())?;
        if matches!(self.probe, Probe::Index { .. }) && value.is_variant() && !value.is_shared() {
            clamp_range(&mut value);
        }
        if !is_small(&value) {
            audit_if_due(context)?;
            self.charge_large(&value)?;
        }
        match &self.probe {
            Probe::Appended(Some(place)) => {
                place.look(context, |target| self.check_append(target, &value)).transpose()?;
            }
            Probe::Subtracted if value.is_string() || value.is_char() => {
                let bytes = meter::longest_text() as u64;
                meter::hold(3 * REBUILD_BYTE * bytes, bytes)?;
            }
            Probe::Index { into, is_assigned } if meter::longest_text() > SHORT_TEXT_BYTES => {
                let bytes = into.as_ref().map_or(meter::longest_text(), |place| place.longest_text(context));
                meter::spend(text_index_work(bytes as u64, &value, *is_assigned))?;
            }
            _ => {}
        }
        Ok(value)
    }

    fn charge_large(&self, value: &Dynamic) -> RhaiResult<()> {
        let mut size = ValueSize::default();
        match self.probe {
            Probe::Passed => {}
            Probe::Built => {
                size = ValueSize::of_dynamic(value);
                size.check(&self.limits, Position::NONE)?;
                size.charge_copy()?;
            }
            Probe::Iterated => {
                size = ValueSize::of_dynamic(value);
                let decoding = if value.is_string() { REBUILD_BYTE * size.data_bytes() } else { 0 };
                size.charge_made(size.copy_work() + decoding)?;
            }
            Probe::Hashed => {
                size.add_variable(value, &mut Captures::Each);
                size.charge_made(2 * size.copy_work() + size.data_bytes() / 4)?;
            }
            Probe::Copied | Probe::Subtracted | Probe::Appended(_) | Probe::Index { .. } => charge_copy(value)?,
        }
        Ok(())
    }

    /// Refuses a `+=` that would make `target` too large.
    #[inline]
    fn check_append(&self, target: &Dynamic, value: &Dynamic) -> RhaiResult<()> {
        if is_small(target) {
            return Ok(());
        }
        let added = ValueSize::of_dynamic(value);
        if let Ok(items) = target.as_array_ref() {
            let whole = || {
                let mut size = ValueSize::of_dynamic(target);
                match value.as_array_ref() {
                    Ok(_) => size.add_variable(value, &mut Captures::Skip),
                    Err(_) => size.add_items(&added, 1),
                }
                size
            };
            if !value.is_array() {
                return added.check_push(items.len() + 1, whole, &self.limits, Position::NONE);
            }
            let size = whole();
            meter::spend(size.scan_work())?;
            return size.check(&self.limits, Position::NONE);
        }
        let grown = |bytes: usize| bytes + added.data_bytes().max(u64::from(value.is_char())) as usize;
        if let Ok(text) = target.as_immutable_string_ref() {
            meter::saw_text(grown(text.len()));
            if grown(text.len()) > self.limits.string_bytes {
                return Err(text_too_long(Position::NONE));
            }
        } else if target.as_blob_ref().is_ok_and(|bytes| grown(bytes.len()) > self.limits.items) {
            return Err(too_many_items(Position::NONE));
        }
        Ok(())
    }
}

/// Finding a character counts those before it. Anything else rebuilds the string.
fn text_index_work(bytes: u64, index: &Dynamic, is_assigned: bool) -> u64 {
    match index.as_int() {
        Ok(index) if !is_assigned && index >= 0 => index.unsigned_abs().min(bytes) / 4,
        Ok(index) if !is_assigned => index.unsigned_abs().min(bytes),
        _ if is_assigned => 3 * REBUILD_BYTE * bytes,
        _ => REBUILD_BYTE * bytes,
    }
}

/// Charges for a copy that the interpreter has made of `value`.
#[inline]
pub(crate) fn charge_copy(value: &Dynamic) -> Metered {
    if is_small(value) { Ok(()) } else { ValueSize::of_dynamic(value).charge_copy() }
}

/// The body of a function, which first pays for its arguments. A callback gets copies that no other probe has seen.
pub(crate) fn probed_function(body: Expr, parameters: usize) -> Expr {
    extension(body.position(), move |context| {
        refund_operations(1);
        let result = in_function(|| {
            meter::spend(FUNCTION_CALL)?;
            // The iterator starts at the newest variable.
            for (.., argument) in context.scope().iter_raw().take(parameters) {
                if argument.is_shared() {
                    meter::watch_captured(argument)?;
                } else {
                    charge_copy(argument)?;
                }
            }
            context.eval_expression_tree(&(&body).into())
        });
        result.inspect_err(|error| meter::note_error(error))
    })
}

/// Follows the statement with which a closure captures these variables, in a block that holds only the two.
pub(super) fn capture_probe(names: Vec<Text>, position: Position) -> Expr {
    extension(position, move |context| {
        refund_operations(3);
        for variable in names.iter().filter_map(|name| context.scope().get(name)) {
            meter::watch_captured(variable)?;
        }
        Ok(Dynamic::UNIT)
    })
}

/// The first statement of a `catch`. An operand that can only fail if it is large, as in `list * 2`, has no probe. So
/// this pays for the error, and for the copy that may have led to it.
pub(super) fn catch_probe(position: Position) -> Expr {
    extension(position, |context| {
        refund_operations(2);
        meter::spend(meter::FAILURE / 10 + size_of_variables(context).copy_work())?;
        Ok(Dynamic::UNIT)
    })
}
