//! Builds and holds Rhai's engines.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, EvalAltResult, Expr, GlobalRuntimeState, Module, OptimizationLevel, Position, Stmt};
use tickstone_sim::Sim;

use super::{StandardLibrary, Usage, bridge, extension, nesting, overrides, scoped_sim};
use crate::api::Api;
use crate::fault::RhaiResult;
use crate::handles::{GAME, Game};
use crate::limits::{Limits, NESTING_LIMIT_NAME};
use crate::value::{Color, Handle, IntoVal, to_dynamic};

/// How deeply expressions, blocks and `else if`s may nest in the source.
const MAX_SYNTAX_DEPTH: usize = 128;

pub(crate) struct Interpreter {
    pub limits: Limits,
    /// The usual engine. Rhai's fast operators skip the lookup of functions, and so would bypass our `**`.
    fast_engine: Engine,
    /// The engine without fast operators, for scripts that use `**`.
    power_engine: Engine,
    /// What the running call has used. Rhai's own count starts again inside every `map` and `filter`.
    usage: Rc<Cell<Usage>>,
    standard_module: Rc<Module>,
    standard_library: OnceCell<StandardLibrary>,
    /// The standard module as an import, which is the only way to get at its iterators.
    iterators: GlobalRuntimeState,
}

/// A value behind a getter and a setter, which shows whether Rhai writes it back at the end of a chain.
#[derive(Clone)]
pub(crate) struct WriteBackProbe {
    pub value: Dynamic,
    pub is_set: bool,
}

impl Interpreter {
    pub fn new(api: &Api, limits: Limits) -> Self {
        let usage = Rc::default();
        let standard_module = StandardPackage::new().as_shared_module();
        // A later module hides the functions of an earlier one.
        let modules = [standard_module.clone(), overrides::module().into(), bridge::module(api).into()];
        let fast_engine = new_engine(&modules, limits, &usage);
        let mut power_engine = new_engine(&modules, limits, &usage);
        power_engine.set_fast_operators(false);

        let mut iterators = fast_engine.new_global_runtime_state();
        iterators.push_import("standard", standard_module.clone());
        Self { limits, fast_engine, power_engine, usage, standard_module, standard_library: OnceCell::new(), iterators }
    }

    pub fn engine(&self, uses_power: bool) -> &Engine {
        if uses_power { &self.power_engine } else { &self.fast_engine }
    }

    /// Runs `evaluate` with a full budget, and with `sim` available to the natives that it calls.
    pub fn enter<R>(&self, sim: Option<&mut Sim>, evaluate: impl FnOnce() -> R) -> R {
        self.resume(sim, &mut Usage::start(), evaluate)
    }

    /// Like [`enter`](Self::enter), as part of a call that has already used `usage`.
    pub fn resume<R>(&self, sim: Option<&mut Sim>, usage: &mut Usage, evaluate: impl FnOnce() -> R) -> R {
        let outer = self.usage.replace(*usage);
        let result = scoped_sim::lend(sim, evaluate);
        *usage = self.usage.replace(outer);
        result
    }

    /// What `for` runs over in `value`, if it can.
    pub fn iterate(&self, value: Dynamic) -> Option<impl Iterator<Item = RhaiResult> + use<>> {
        self.iterators.get_iter(value.type_id()).map(|iterate| iterate(value))
    }

    /// The syntax of the property that reads a [`WriteBackProbe`]. Only the parser can compute its hashes.
    pub fn probe_property(&self) -> Expr {
        let parsed = self.fast_engine.compile_expression("probe.probed").expect("it is an expression");
        let [Stmt::Expr(chain)] = parsed.statements() else { unreachable!("it is one expression") };
        let Expr::Dot(parts, ..) = &**chain else { unreachable!("it has one link") };
        parts.rhs.clone()
    }

    /// The functions of Rhai's own library.
    pub fn standard_library(&self) -> &StandardLibrary {
        self.standard_library.get_or_init(|| StandardLibrary::of(&self.standard_module))
    }
}

fn new_engine(modules: &[Rc<Module>], limits: Limits, usage: &Rc<Cell<Usage>>) -> Engine {
    // A raw engine has no module resolver, so `import` reaches only what the compiler linked.
    let mut engine = Engine::new_raw();
    for module in modules {
        engine.register_global_module(module.clone());
    }
    engine
        .register_type_with_name::<Vec2>("Vec2")
        .register_type_with_name::<Vec3>("Vec3")
        .register_type_with_name::<Quat>("Quat")
        .register_type_with_name::<Color>("Color")
        .register_type_with_name::<Entity>("Entity")
        .register_type_with_name::<Handle>("Handle")
        // The optimiser would fold `**` with the platform's maths, and hide dead code from the checker.
        .set_optimization_level(OptimizationLevel::None)
        .set_fail_on_invalid_map_property(true)
        .disable_symbol("eval")
        .set_max_expr_depths(MAX_SYNTAX_DEPTH, MAX_SYNTAX_DEPTH)
        .set_max_call_levels(limits.call_depth)
        .set_max_string_size(limits.string_bytes)
        .set_max_array_size(limits.items)
        .set_max_map_size(limits.items);

    engine.register_get_set(
        "probed",
        |probe: &mut WriteBackProbe| probe.value.clone(),
        |probe: &mut WriteBackProbe, value: Dynamic| *probe = WriteBackProbe { value, is_set: true },
    );
    extension::enable(&mut engine);
    engine.on_print(print).on_debug(|text, _, _| print(text));
    count_operations(&mut engine, limits, usage.clone());
    intercept_variables(&mut engine, usage.clone());
    engine
}

fn print(text: &str) {
    scoped_sim::borrow(|sim| {
        if let Some(sim) = sim {
            sim.print(text);
        }
    });
}

/// Ends a call that uses too many operations or too much stack.
fn count_operations(engine: &mut Engine, limits: Limits, usage: Rc<Cell<Usage>>) {
    engine.on_progress(move |_| {
        let mut used = usage.get();
        used.operations += 1;
        usage.set(used);
        // Any value ends the call. Which one tells the error message what went wrong.
        if used.is_stack_too_deep() {
            Some(Dynamic::TRUE)
        } else if used.operations > limits.operations {
            Some(Dynamic::FALSE)
        } else {
            None
        }
    });
}

/// Supplies the variable `game`. This is also the only callback that sees the scope, so it checks the nesting too.
fn intercept_variables(engine: &mut Engine, usage: Rc<Cell<Usage>>) {
    let game = to_dynamic(&Game.into_val());
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    engine.on_var(move |name, index, context| {
        let mut used = usage.get();
        if used.operations >= used.last_nesting_check + nesting::CHECK_INTERVAL {
            used.last_nesting_check = used.operations;
            usage.set(used);
            let variables = context.scope().iter_raw().map(|(.., value)| value);
            if nesting::any_too_deep(variables.chain(context.this_ptr())) {
                return Err(EvalAltResult::ErrorDataTooLarge(NESTING_LIMIT_NAME.into(), Position::NONE).into());
            }
        }
        // The index is 0 for a name that is not a local variable, so a script's own `game` hides ours.
        if index == 0 && name == GAME { Ok(Some(game.clone())) } else { Ok(None) }
    });
}
