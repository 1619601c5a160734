//! Builds and holds Rhai's engines.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Dynamic, Engine, Expr, GlobalRuntimeState, Module, OptimizationLevel, ParseError, Stmt};
use tickstone_sim::Sim;

use super::usage::{Usage, audit_if_due, count_operation};
use super::{StandardLibrary, bridge, extension, metered_library, overrides, parse_cost, scoped_sim};
use crate::api::Api;
use crate::fault::RhaiResult;
use crate::handles::{GAME, Game};
use crate::limits::Limits;
use crate::meter::{self, INTERPRETED_OPERATION};
use crate::value::{Color, Handle, IntoVal, to_dynamic};

/// How deeply expressions, blocks and `else if`s may nest in the source.
const MAX_SYNTAX_DEPTH: usize = 128;

pub(crate) struct Interpreter {
    pub limits: Limits,
    /// The usual engine. Rhai's fast operators skip the lookup of functions, and so would bypass our `**`.
    fast_engine: Engine,
    /// The engine without fast operators, for scripts that use `**`.
    power_engine: Engine,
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
        let standard_module = StandardPackage::new().as_shared_module();
        // A later module hides the functions of an earlier one.
        let mut modules = vec![standard_module.clone(), overrides::module().into()];
        modules.push(metered_library::module(&modules, limits).into());
        modules.push(bridge::module(api, limits).into());
        let fast_engine = new_engine(&modules, limits);
        let mut power_engine = new_engine(&modules, limits);
        power_engine.set_fast_operators(false);

        let mut iterators = fast_engine.new_global_runtime_state();
        iterators.push_import("standard", standard_module.clone());
        Self { limits, fast_engine, power_engine, standard_module, standard_library: OnceCell::new(), iterators }
    }

    pub fn engine(&self, uses_power: bool) -> &Engine {
        if uses_power { &self.power_engine } else { &self.fast_engine }
    }

    /// Parses a file, and charges the meter for it.
    pub fn parse(&self, source: &str) -> Result<AST, ParseError> {
        let mut parser = new_engine(&[], self.limits);
        parse_cost::meter_parsing(&mut parser);
        parser.compile(source)
    }

    /// Runs `evaluate` with a full budget, and with `sim` available to the natives that it calls.
    pub fn enter<R>(&self, sim: Option<&mut Sim>, evaluate: impl FnOnce() -> R) -> R {
        self.resume(sim, &mut Usage::start(&self.limits, INTERPRETED_OPERATION), evaluate)
    }

    /// Like [`enter`](Self::enter), as part of a call that has already used `usage`.
    pub fn resume<R>(&self, sim: Option<&mut Sim>, usage: &mut Usage, evaluate: impl FnOnce() -> R) -> R {
        usage.count(|| scoped_sim::lend(sim, evaluate))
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

fn new_engine(modules: &[Rc<Module>], limits: Limits) -> Engine {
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
        // Its limits on size stay off. It would measure a whole array for each `push` or `len`, and count that as one
        // operation. The probes and the metered library enforce them.
        .set_max_call_levels(limits.call_depth);

    engine.register_get_set(
        "probed",
        |probe: &mut WriteBackProbe| probe.value.clone(),
        |probe: &mut WriteBackProbe, value: Dynamic| *probe = WriteBackProbe { value, is_set: true },
    );
    extension::enable(&mut engine);
    engine.on_print(print).on_debug(|text, _, _| print(text));
    engine.on_progress(|_| count_operation().map(Dynamic::from));
    intercept_variables(&mut engine);
    engine
}

fn print(text: &str) {
    // A line is copied several times on its way out, and a terminal is slow. The next operation ends a refused call.
    let bytes = 8 * (text.len() as u64 + 64);
    if !meter::spend_and_keep(2 * bytes, bytes) {
        return;
    }
    scoped_sim::borrow(|sim| {
        if let Some(sim) = sim {
            sim.print(text);
        }
    });
}

/// Supplies the variable `game`. This callback sees the scope, so it also serves to measure the variables.
fn intercept_variables(engine: &mut Engine) {
    let game = to_dynamic(&Game.into_val());
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    engine.on_var(move |name, index, context| {
        audit_if_due(&context)?;
        // The index is 0 for a name that is not a local variable, so a script's own `game` hides ours.
        if index == 0 && name == GAME { Ok(Some(game.clone())) } else { Ok(None) }
    });
}
