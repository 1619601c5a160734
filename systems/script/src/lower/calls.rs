//! Calls in function style: of the file's own functions, of a module's, and of natives.

use rhai::{EvalAltResult, Expr, FnCallExpr, Position};

use super::builder::Builder;
use super::builtins::Builtin;
use super::detour::Detour;
use super::frame::{Code, Flow, Frame, clear};
use super::{Built, Lowered, refuse};
use crate::api::Form;
use crate::interpreter::too_deep;
use crate::program::{Function, error_in_call};
use crate::value::Val;

/// Functions that are part of Rhai's syntax, and that nothing can replace.
pub(super) const KEYWORDS: [&str; 6] = ["type_of", "Fn", "call", "curry", "is_def_fn", "is_shared"];

/// Expressions to evaluate, each into its slot.
#[derive(Default)]
pub(super) struct Arguments(pub Vec<(usize, Code)>);

impl Arguments {
    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> Flow<()> {
        for (slot, code) in &self.0 {
            let value = code.eval(frame)?;
            frame.slots[*slot].put(value);
        }
        Ok(())
    }
}

impl Frame<'_, '_> {
    /// Calls a function of the running file, whose arguments are in the slots from `first`.
    #[inline]
    pub fn call(&mut self, index: usize, first: usize, with_this: bool, position: Position) -> Flow {
        let function = &self.run.program.functions[index];
        let Ok(lowered) = &function.lowered else { unreachable!("its callers test this, or are not lowered either") };
        if self.run.depth >= self.run.limits().call_depth {
            return Err(EvalAltResult::ErrorStackOverflow(position).into());
        }
        self.enter((function, lowered), first, with_this, position)
    }

    #[inline]
    fn enter(&mut self, callee: (&Function, &Lowered), first: usize, with_this: bool, position: Position) -> Flow {
        if self.run.usage.is_too_deep() {
            return Err(too_deep(position).into());
        }
        self.run.depth += 1;
        let result = callee.1.run(self.run, &mut self.slots[first..], self.this.as_mut().filter(|_| with_this));
        self.run.depth -= 1;
        Ok(result.map_err(|error| error_in_call(self.run.program, callee.0, error, position))?)
    }
}

impl<'a> Builder<'a> {
    pub fn arguments(&mut self, args: &'a [Expr], first: usize) -> Built<Arguments> {
        (first..).zip(args).map(|(slot, arg)| Ok((slot, self.argument(arg)?))).collect::<Built<_>>().map(Arguments)
    }

    pub fn call(&mut self, call: &'a FnCallExpr, position: Position) -> Built {
        let (name, count) = (call.name.as_str(), call.args.len());
        if call.op_token.is_some() {
            return self.operator(call, position);
        }
        if call.capture_parent_scope || matches!(name, "call" | "curry" | "is_def_var") {
            return refuse(format!("uses `{name}{}(..)`", if call.capture_parent_scope { "!" } else { "" }), position);
        }
        self.operations += 1;
        let is_hidden = call.is_qualified() || KEYWORDS.contains(&name);
        let own = self.own_function(name, count).filter(|_| !is_hidden);
        if own.is_none()
            && !is_hidden
            && let Some(test) = self.range_test(call, position)?
        {
            return Ok(test);
        }
        self.scoped(|builder| {
            let first = builder.reserve(count);
            let mut arguments = builder.arguments(&call.args, first)?;
            let variable = call.args.first().filter(|arg| matches!(arg, Expr::Variable(..)));
            // Rhai passes a variable in first place by reference, and so reads it last.
            arguments.0.rotate_left(usize::from(variable.is_some()));
            let first_is = match variable.map(|variable| builder.local(variable)) {
                Some(Some(local)) if !local.is_constant => First::Variable(local.slot),
                Some(None) => First::Constant,
                _ => First::Value,
            };
            let site = Site { arguments, first, count, first_is, detour: Detour::of_call(call, position), position };
            Ok(match own {
                Some(index) => site.of_own_function(index),
                None if is_hidden => match builder.exported_function(call) {
                    Some((import, index)) => site.of_exported_function(import, index),
                    None => Code::new(move |frame| site.arguments.eval(frame).and_then(|()| site.detour(frame))),
                },
                None => builder.native_call(site, name),
            })
        })
    }

    /// The indices of the import and the function that `module::function(..)` means.
    fn exported_function(&self, call: &FnCallExpr) -> Option<(usize, usize)> {
        let [alias] = call.namespace.path.as_slice() else { return None };
        let import = self.program.top_level_import(&alias.name)?;
        let is_meant = |it: &Function| it.is(&call.name, call.args.len()) && !it.is_private;
        Some((import, self.program.imports[import].1.functions.iter().position(is_meant)?))
    }

    fn native_call(&self, site: Site, name: &str) -> Code {
        let natives = self.overloads(Form::Call, name, site.count);
        let builtin = site.count.checked_sub(1).and_then(|arguments| Builtin::named(name, arguments));
        Code::new(move |frame| {
            site.arguments.eval(frame)?;
            let args = &mut frame.slots[site.first..][..site.count];
            let result = if let Some(native) = natives.find(args) {
                frame.run.call_native(native, args, site.position)
            } else if let Some(value) = builtin.and_then(|builtin| builtin.read(&args[0], &args[1..])) {
                Ok(value)
            } else {
                return site.detour(frame);
            };
            clear(args);
            result
        })
    }

    /// `x in a..b`.
    fn range_test(&mut self, call: &'a FnCallExpr, position: Position) -> Built<Option<Code>> {
        let ("contains", [range, item]) = (call.name.as_str(), call.args.as_slice()) else { return Ok(None) };
        let Some(range) = self.range(range)? else { return Ok(None) };
        let (item, detour) = (self.argument(item)?, Detour::of_call(call, position));
        Ok(Some(Code::new(move |frame| match (range.eval(frame)?, item.eval(frame)?) {
            (Ok(integers), Val::Int(n)) => Ok(Val::Bool(integers.contains(&n))),
            (evaluated, item) => detour.take(frame.run, &[range.to_val(evaluated), item]),
        })))
    }
}

/// One call in the source.
struct Site {
    arguments: Arguments,
    first: usize,
    count: usize,
    first_is: First,
    detour: Detour,
    position: Position,
}

/// What a call's first argument is, for a function of Rhai's that changes it.
enum First {
    Value,
    Variable(usize),
    Constant,
}

impl Site {
    #[cold]
    fn detour(&self, frame: &mut Frame) -> Flow {
        let (variables, args) = frame.slots.split_at_mut(self.first);
        let args = &mut args[..self.count];
        let result = match self.first_is {
            First::Value => self.detour.take(frame.run, args),
            First::Variable(slot) => self.detour.take_changing(frame.run, &mut variables[slot], &args[1..]),
            First::Constant => self.detour.take_on_constant(frame.run, &args[0], &args[1..]),
        };
        clear(args);
        result
    }

    fn of_own_function(self, index: usize) -> Code {
        Code::new(move |frame| {
            self.arguments.eval(frame)?;
            match frame.run.program.functions[index].lowered {
                Ok(_) => frame.call(index, self.first, false, self.position),
                Err(_) => self.detour(frame),
            }
        })
    }

    fn of_exported_function(self, import: usize, index: usize) -> Code {
        Code::new(move |frame| {
            self.arguments.eval(frame)?;
            let (caller, module) = (frame.run.program, &*frame.run.program.imports[import].1);
            let args = &frame.slots[self.first..][..self.count];
            // A callback needs the caller's file in view as well.
            let has_callback = args.iter().any(|arg| matches!(arg, Val::Function(_) | Val::Foreign(_)));
            let function = &module.functions[index];
            let (Ok(lowered), false) = (&function.lowered, has_callback) else { return self.detour(frame) };
            frame.run.program = module;
            let result = frame.enter((function, lowered), self.first, false, self.position);
            frame.run.program = caller;
            result.and_then(|value| frame.run.check_size(&value, self.position).map(|()| value))
        })
    }
}
