//! Literals, variables and logic.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use rhai::{Expr, Ident, Position};

use super::builder::Builder;
use super::detour::{Detour, operand};
use super::frame::{Code, Flow, Frame};
use super::{Built, refuse};
use crate::value::dynamic::from_dynamic;
use crate::value::{Size, Text, Val};

/// An expression that must give `true` or `false`.
pub(super) struct Condition {
    code: Code,
    complaint: Detour,
}

impl Condition {
    #[inline(always)]
    pub fn test(&self, frame: &mut Frame) -> Flow<bool> {
        let value = self.code.eval(frame)?;
        if let Val::Bool(holds) = value {
            std::mem::forget(value);
            return Ok(holds);
        }
        self.complaint.take(frame.run, &[value]).map(|_| false)
    }
}

impl<'a> Builder<'a> {
    pub fn expression(&mut self, expr: &'a Expr) -> Built {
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
            Expr::ThisPtr(position) => refuse("uses `this` as a whole", *position),
            _ => literal(expr).map_or_else(|| refuse("uses syntax that has no lowered form", expr.position()), Ok),
        }
    }

    /// An operand or an argument, which Rhai takes whole if it is a literal.
    pub fn argument(&mut self, expr: &'a Expr) -> Built {
        literal(expr).inspect(|_| self.operations += 1).map_or_else(|| self.expression(expr), Ok)
    }

    pub fn condition(&mut self, expr: &'a Expr) -> Built<Condition> {
        let complaint = Expr::And(Box::new([operand(0, expr.position())].into_iter().collect()), Position::NONE);
        Ok(Condition { code: self.expression(expr)?, complaint: Detour(complaint) })
    }

    /// What is not local never changes: a constant, `game`, a function's name, or a mistake.
    fn variable(&self, expr: &Expr) -> Code {
        if let Some(local) = self.local(expr) {
            return Code::Local(local.slot);
        }
        match self.program.evaluate_part(self.interpreter.engine(false), expr, std::iter::empty(), 0).0 {
            Ok(value) => Code::Constant(from_dynamic(&value)),
            Err(_) => {
                let detour = Detour(expr.clone());
                Code::new(move |frame| detour.take(frame.run, &[]))
            }
        }
    }

    /// `&&`, which `false` decides, or `||`.
    fn logic(&mut self, parts: &'a [Expr], deciding: bool) -> Built {
        let parts: Vec<Condition> = parts.iter().map(|part| self.condition(part)).collect::<Built<_>>()?;
        Ok(Code::new(move |frame| {
            for part in &parts {
                if part.test(frame)? == deciding {
                    return Ok(Val::Bool(deciding));
                }
            }
            Ok(Val::Bool(!deciding))
        }))
    }

    fn expressions(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> Built<Vec<Code>> {
        parts.into_iter().map(|part| self.expression(part)).collect()
    }

    fn coalesce(&mut self, parts: &'a [Expr]) -> Built {
        let parts = self.expressions(parts)?;
        Ok(Code::new(move |frame| {
            let mut values = parts.iter().map(|part| part.eval(frame));
            values.find(|value| !matches!(value, Ok(Val::Unit))).unwrap_or(Ok(Val::Unit))
        }))
    }

    fn array(&mut self, items: &'a [Expr], position: Position) -> Built {
        let items = self.expressions(items)?;
        let constant = |item: &Code| if let Code::Constant(value) = item { Some(value.clone()) } else { None };
        if let Some(values) = items.iter().map(constant).collect::<Option<Vec<_>>>()
            && Size::of_list(&values).check(&self.interpreter.limits, position).is_ok()
        {
            return Ok(Code::Constant(Val::List(values.into())));
        }
        Ok(Code::new(move |frame| {
            let mut values = Vec::with_capacity(items.len());
            for item in &items {
                values.push(item.eval(frame)?);
            }
            let list = Val::List(Rc::new(values));
            frame.run.check_size(&list, position).map(|()| list)
        }))
    }

    fn map(&mut self, entries: &'a [(Ident, Expr)], position: Position) -> Built {
        let values = self.expressions(entries.iter().map(|entry| &entry.1))?;
        let entries: Vec<(Text, Code)> = entries.iter().map(|entry| entry.0.name.clone()).zip(values).collect();
        Ok(Code::new(move |frame| {
            let mut map = BTreeMap::new();
            for (key, value) in &entries {
                map.insert(key.clone(), value.eval(frame)?);
            }
            let map = Val::Map(Rc::new(map));
            frame.run.check_size(&map, position).map(|()| map)
        }))
    }

    fn interpolation(&mut self, parts: &'a [Expr], position: Position) -> Built {
        let shown =
            |part: &Expr| Expr::InterpolatedString([operand(0, part.position())].into_iter().collect(), position);
        let parts: Vec<_> = self.expressions(parts)?.into_iter().zip(parts.iter().map(shown).map(Detour)).collect();
        Ok(Code::new(move |frame| {
            let mut text = String::new();
            for (part, to_text) in &parts {
                match part.eval(frame)? {
                    Val::Text(part) => text.push_str(&part),
                    Val::Int(n) => _ = write!(text, "{n}"),
                    other => text.push_str(&to_text.take(frame.run, &[other])?.to::<Text>().unwrap_or_default()),
                }
            }
            let text = Val::Text(text.into());
            frame.run.check_size(&text, position).map(|()| text)
        }))
    }
}

fn literal(expr: &Expr) -> Option<Code> {
    expr.get_literal_value(None).map(|value| Code::Constant(from_dynamic(&value)))
}
