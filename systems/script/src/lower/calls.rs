//! Calls in function style: of the file's own functions, of a module's, and of natives.

use rhai::{EvalAltResult, Expr, FnCallExpr, Position};

use super::builder::{Builder, LowerResult, unsupported};
use super::builtins::Builtin;
use super::fallback::InterpreterFallback;
use super::frame::{Code, EvalResult, Frame, Lowered, at, clear};
use super::loops::Iterable;
use crate::api::CallForm;
use crate::meter::{self, Exceeded};
use crate::program::{Function, error_in_call, is_read_only};
use crate::stack;
use crate::value::Val;

/// Functions that are part of Rhai's syntax, and that nothing can replace.
pub(super) const KEYWORDS: [&str; 6] = ["type_of", "Fn", "call", "curry", "is_def_fn", "is_shared"];

/// Expressions to evaluate in order, each with the slot that gets its value.
#[derive(Default)]
pub(super) struct Arguments(pub Vec<(usize, Code)>);

impl Arguments {
    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> EvalResult<()> {
        for (slot, code) in &self.0 {
            let value = code.eval(frame)?;
            frame.slots[*slot].assign(value);
        }
        Ok(())
    }
}

impl Frame<'_, '_> {
    /// Calls a function of the running file, whose arguments are in the slots from `first_slot`.
    #[inline]
    pub fn call(&mut self, index: usize, first_slot: usize, with_this: bool, position: Position) -> EvalResult {
        let function = &self.run.program.functions[index];
        let Ok(lowered) = &function.lowered else { unreachable!("its callers test this, or are not lowered either") };
        if self.run.depth >= self.run.limits().call_depth {
            return Err(EvalAltResult::ErrorStackOverflow(position).into());
        }
        self.enter(function, lowered, first_slot, with_this, position)
    }

    #[inline]
    fn enter(
        &mut self,
        function: &Function,
        lowered: &Lowered,
        first_slot: usize,
        with_this: bool,
        position: Position,
    ) -> EvalResult {
        if stack::is_full() {
            return Err(meter::trip(Exceeded::Stack).at(position).into());
        }
        let this = if with_this { self.this.as_mut() } else { None };
        self.run.depth += 1;
        let result = lowered.run(self.run, &mut self.slots[first_slot..], this);
        self.run.depth -= 1;
        result.map_err(|error| error_in_call(self.run.program, function, error, position).into())
    }
}

impl<'a> Builder<'a> {
    /// Lowers `args` into consecutive slots, which the caller has reserved.
    pub fn arguments(&mut self, args: &'a [Expr], first_slot: usize) -> LowerResult<Arguments> {
        let mut arguments = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            arguments.push((first_slot + index, self.argument(arg)?));
        }
        Ok(Arguments(arguments))
    }

    pub fn call(&mut self, call: &'a FnCallExpr, position: Position) -> LowerResult {
        let name = call.name.as_str();
        if call.op_token.is_some() {
            return self.operator(call, position);
        }
        // These need Rhai's scope, and lowered code keeps its variables in slots.
        if call.capture_parent_scope {
            return unsupported(&format!("uses `{name}!(..)`"), position);
        }
        if matches!(name, "call" | "curry" | "is_def_var") {
            return unsupported(&format!("uses `{name}(..)`"), position);
        }
        self.operations += 1;

        // The order is Rhai's: a module or a keyword, then the file's own functions, then the natives.
        if call.is_qualified() || KEYWORDS.contains(&name) {
            let site = self.call_site(call, position)?;
            return Ok(match self.exported_function(call) {
                Some((import, index)) => site.into_module_call(import, index),
                None => site.into_interpreted_call(),
            });
        }
        if let Some(index) = self.own_function(name, call.args.len()) {
            return Ok(self.call_site(call, position)?.into_own_call(index));
        }
        if let Some(test) = self.range_test(call, position)? {
            return Ok(test);
        }
        let site = self.call_site(call, position)?;
        Ok(self.native_call(site, name))
    }

    fn call_site(&mut self, call: &'a FnCallExpr, position: Position) -> LowerResult<CallSite> {
        self.scoped(|builder| {
            let count = call.args.len();
            let first_slot = builder.reserve(count);
            let mut arguments = builder.arguments(&call.args, first_slot)?;

            let mut first_argument = FirstArgument::Temporary;
            if let Some(variable @ Expr::Variable(..)) = call.args.first()
                && !is_read_only(variable)
            {
                // Rhai passes a variable in first place by reference, and so reads it after the other arguments.
                arguments.0.rotate_left(1);
                // Of a constant it passes a copy.
                if let Some(local) = builder.local(variable)
                    && !local.is_constant
                {
                    first_argument = FirstArgument::Variable(local.slot);
                }
            }
            let fallback = InterpreterFallback::of_call(call, position);
            Ok(CallSite { arguments, first_slot, count, first_argument, fallback, position })
        })
    }

    /// The indices of the import and the function that `module::function(..)` means.
    fn exported_function(&self, call: &FnCallExpr) -> Option<(usize, usize)> {
        let [alias] = call.namespace.path.as_slice() else { return None };
        let import = self.program.top_level_import(&alias.name)?;
        let (_, module) = &self.program.imports[import];
        let index = module
            .functions
            .iter()
            .position(|function| function.is(&call.name, call.args.len()) && !function.is_private)?;
        Some((import, index))
    }

    fn native_call(&self, site: CallSite, name: &str) -> Code {
        let natives = self.overloads(CallForm::Call, name, site.count);
        // In function style, the first argument is the builtin's receiver.
        let builtin = if site.count > 0 { Builtin::named(name, site.count - 1) } else { None };
        Code::new(move |frame| {
            site.arguments.eval(frame)?;
            let args = &mut frame.slots[site.first_slot..][..site.count];
            let result = if let Some(native) = natives.find(args) {
                frame.run.call_native(native, args, site.position)
            } else if let Some(builtin) = builtin
                && let Some(value) = builtin.read(&args[0], &args[1..])
            {
                at(value, site.position)
            } else {
                return site.fall_back(frame);
            };
            clear(args);
            result
        })
    }

    /// Lowers `x in a..b`, which Rhai parses as `contains(a..b, x)`, without building the range.
    fn range_test(&mut self, call: &'a FnCallExpr, position: Position) -> LowerResult<Option<Code>> {
        let ("contains", [range, item]) = (call.name.as_str(), call.args.as_slice()) else { return Ok(None) };
        let Some(range) = self.range(range)? else { return Ok(None) };
        let item = self.argument(item)?;
        let fallback = InterpreterFallback::of_call(call, position);
        Ok(Some(Code::new(move |frame| match (range.eval(frame)?, item.eval(frame)?) {
            (Iterable::Integers(integers), Val::Int(n)) => Ok(Val::Bool(integers.contains(&n))),
            (evaluated, item) => fallback.eval(frame.run, &[range.to_val(evaluated), item]),
        })))
    }
}

/// One call in the source.
struct CallSite {
    arguments: Arguments,
    /// The arguments are in `count` slots from here.
    first_slot: usize,
    count: usize,
    first_argument: FirstArgument,
    fallback: InterpreterFallback,
    position: Position,
}

/// What a call's first argument is. Some of Rhai's functions change it, as in `push(list, 1)`.
enum FirstArgument {
    /// A change to it is lost.
    Temporary,
    /// A change goes to the variable in this slot.
    Variable(usize),
}

impl CallSite {
    /// Lets Rhai make the call, with the arguments that are already in their slots.
    #[cold]
    fn fall_back(&self, frame: &mut Frame) -> EvalResult {
        let (variables, args) = frame.slots.split_at_mut(self.first_slot);
        let args = &mut args[..self.count];
        let result = match self.first_argument {
            FirstArgument::Temporary => self.fallback.eval(frame.run, args),
            FirstArgument::Variable(slot) => self.fallback.eval_mutating(frame.run, &mut variables[slot], &args[1..]),
        };
        clear(args);
        result
    }

    fn into_interpreted_call(self) -> Code {
        Code::new(move |frame| {
            self.arguments.eval(frame)?;
            self.fall_back(frame)
        })
    }

    fn into_own_call(self, index: usize) -> Code {
        Code::new(move |frame| {
            self.arguments.eval(frame)?;
            // This is not known yet while the caller is being lowered.
            if frame.run.program.functions[index].lowered.is_ok() {
                frame.call(index, self.first_slot, false, self.position)
            } else {
                self.fall_back(frame)
            }
        })
    }

    fn into_module_call(self, import: usize, index: usize) -> Code {
        Code::new(move |frame| {
            self.arguments.eval(frame)?;
            let caller = frame.run.program;
            let (_, module) = &caller.imports[import];
            let function = &module.functions[index];
            let Ok(lowered) = &function.lowered else { return self.fall_back(frame) };

            // A callback needs the caller's file to be visible as well, which only the interpreter can arrange.
            let args = &frame.slots[self.first_slot..][..self.count];
            if args.iter().any(|arg| matches!(arg, Val::Function(_) | Val::Foreign(_))) {
                return self.fall_back(frame);
            }

            // To Rhai an exported function is a native, and so skips the test of the call depth.
            frame.run.program = module;
            let result = frame.enter(function, lowered, self.first_slot, false, self.position);
            frame.run.program = caller;
            result
        })
    }
}
