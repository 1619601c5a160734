//! Literals, variables and logic.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use rhai::{Expr, Ident, Position};

use super::builder::{Builder, LowerResult, unsupported};
use super::fallback::{InterpreterFallback, operand};
use super::frame::{Code, EvalResult, Frame};
use crate::probes::charge_copy;
use crate::value::{Text, Val, ValueSize, from_dynamic, text_too_long};

/// An expression that must give `true` or `false`.
pub(super) struct Condition {
    code: Code,
    /// Raises Rhai's error for a value of any other type.
    type_error: InterpreterFallback,
}

impl Condition {
    #[inline(always)]
    pub fn test(&self, frame: &mut Frame) -> EvalResult<bool> {
        let value = self.code.eval(frame)?;
        if let Val::Bool(holds) = value {
            // A `bool` owns nothing, and this skips the call of `drop`.
            std::mem::forget(value);
            return Ok(holds);
        }
        self.type_error.eval(frame.run, &[value])?;
        Ok(false)
    }
}

impl<'a> Builder<'a> {
    pub fn expression(&mut self, expr: &'a Expr) -> LowerResult {
        self.operations += 1;
        match expr {
            Expr::Variable(..) => Ok(self.variable(expr)),
            Expr::FnCall(call, position) => self.call(call, *position),
            Expr::Dot(..) | Expr::Index(..) => self.chain(expr, None),
            Expr::Stmt(block) => self.block(block),
            Expr::And(parts, _) => self.logic(parts, false),
            Expr::Or(parts, _) => self.logic(parts, true),
            Expr::Coalesce(parts, _) => self.coalesce(parts),
            Expr::Array(items, position) => self.array(items, *position),
            Expr::Map(map, position) => self.map(&map.0, *position),
            Expr::InterpolatedString(parts, position) => self.interpolation(parts, *position),
            Expr::ThisPtr(position) => unsupported("uses `this` as a whole", *position),
            _ => match literal(expr) {
                Some(constant) => Ok(constant),
                None => unsupported("uses syntax that has no lowered form", expr.position()),
            },
        }
    }

    /// Lowers an operand or an argument. Rhai counts a literal there as one operation, however large it is.
    pub fn argument(&mut self, expr: &'a Expr) -> LowerResult {
        let Some(constant) = literal(expr) else { return self.expression(expr) };
        self.operations += 1;
        Ok(constant)
    }

    pub fn condition(&mut self, expr: &'a Expr) -> LowerResult<Condition> {
        // An `&&` with one operand does nothing but insist on a `bool`.
        let operands = vec![operand(0, expr.position())].into_iter().collect();
        let type_error = InterpreterFallback::new(Expr::And(Box::new(operands), Position::NONE));
        Ok(Condition { code: self.expression(expr)?, type_error })
    }

    fn variable(&self, expr: &Expr) -> Code {
        if let Some(local) = self.local(expr) {
            return Code::Local(local.slot);
        }
        // What is not local never changes: it is a constant, `game` or a function's name. So it is evaluated now.
        let engine = self.interpreter.engine(false);
        let (result, _) = self.program.evaluate_expression(engine, expr, &mut std::iter::empty(), 0);
        if let Ok(value) = result
            && charge_copy(&value).is_ok()
        {
            return Code::Constant(from_dynamic(&value));
        }
        // An unknown name is an error only if this code runs.
        let fallback = InterpreterFallback::new(expr.clone());
        Code::new(move |frame| fallback.eval(frame.run, &[]))
    }

    /// Lowers `&&`, which stops at the first `false`, or `||`, which stops at the first `true`.
    fn logic(&mut self, parts: &'a [Expr], stop_at: bool) -> LowerResult {
        let mut conditions = Vec::new();
        for part in parts {
            conditions.push(self.condition(part)?);
        }
        Ok(Code::new(move |frame| {
            for condition in &conditions {
                if condition.test(frame)? == stop_at {
                    return Ok(Val::Bool(stop_at));
                }
            }
            Ok(Val::Bool(!stop_at))
        }))
    }

    fn expressions(&mut self, exprs: &'a [Expr]) -> LowerResult<Vec<Code>> {
        let mut lowered = Vec::new();
        for expr in exprs {
            lowered.push(self.expression(expr)?);
        }
        Ok(lowered)
    }

    /// Lowers `a ?? b`, which gives the first value that is not `()`.
    fn coalesce(&mut self, parts: &'a [Expr]) -> LowerResult {
        let parts = self.expressions(parts)?;
        Ok(Code::new(move |frame| {
            for part in &parts {
                let value = part.eval(frame)?;
                if !matches!(value, Val::Unit) {
                    return Ok(value);
                }
            }
            Ok(Val::Unit)
        }))
    }

    fn array(&mut self, items: &'a [Expr], position: Position) -> LowerResult {
        let items = self.expressions(items)?;
        // An array of constants is built once, unless it is too large: that error belongs to run time.
        if let Some(values) = constant_values(&items)
            && ValueSize::of_list(&values).check(&self.interpreter.limits, position).is_ok()
        {
            return Ok(Code::Constant(Val::List(values.into())));
        }
        Ok(Code::new(move |frame| {
            let mut values = Vec::with_capacity(items.len());
            for item in &items {
                values.push(item.eval(frame)?);
            }
            let list = Val::List(Rc::new(values));
            frame.run.check_new(&list, position)?;
            Ok(list)
        }))
    }

    fn map(&mut self, source_entries: &'a [(Ident, Expr)], position: Position) -> LowerResult {
        let mut entries = Vec::new();
        for (key, value) in source_entries {
            entries.push((key.name.clone(), self.expression(value)?));
        }
        Ok(Code::new(move |frame| {
            let mut map = BTreeMap::new();
            for (key, value) in &entries {
                map.insert(key.clone(), value.eval(frame)?);
            }
            let map = Val::Map(Rc::new(map));
            frame.run.check_new(&map, position)?;
            Ok(map)
        }))
    }

    fn interpolation(&mut self, source_parts: &'a [Expr], position: Position) -> LowerResult {
        // Strings and integers are formatted here. Rhai formats any other value, in an interpolation of its own.
        let mut parts = Vec::new();
        for part in source_parts {
            let operands = vec![operand(0, part.position())].into_iter().collect();
            let to_text = InterpreterFallback::new(Expr::InterpolatedString(operands, position));
            parts.push((self.expression(part)?, to_text));
        }
        Ok(Code::new(move |frame| {
            let mut text = String::new();
            for (part, to_text) in &parts {
                match part.eval(frame)? {
                    Val::Text(part) => text.push_str(&part),
                    Val::Int(n) => write!(text, "{n}").expect("writing to a string cannot fail"),
                    other => {
                        let formatted = to_text.eval(frame.run, &[other])?;
                        text.push_str(&formatted.to::<Text>().unwrap_or_default());
                    }
                }
                if text.len() > frame.run.limits().string_bytes {
                    return Err(text_too_long(position).into());
                }
            }
            let text = Val::Text(text.into());
            frame.run.check_new(&text, position)?;
            Ok(text)
        }))
    }
}

/// The values of `items`, if they are all constants.
fn constant_values(items: &[Code]) -> Option<Vec<Val>> {
    let mut values = Vec::new();
    for item in items {
        let Code::Constant(value) = item else { return None };
        values.push(value.clone());
    }
    Some(values)
}

fn literal(expr: &Expr) -> Option<Code> {
    expr.get_literal_value(None).map(|value| Code::Constant(from_dynamic(&value)))
}
