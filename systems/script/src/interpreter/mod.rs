//! Rhai's own interpreter, set up to be deterministic and bounded. It is the definition of the language.

mod bridge;
mod door;
mod nesting;
mod overrides;
mod this;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, EvalAltResult, Expr, GlobalRuntimeState, Module, OptimizationLevel, Position, Stmt};
use tickstone_sim::Sim;

pub(crate) use nesting::MAX_DEPTH;
use overrides::WITHDRAWN;
pub(crate) use this::This;

use crate::api::Api;
use crate::library::{GAME, Game};
use crate::program::{Function, Program};
use crate::settings::Limits;
use crate::value::dynamic::{from_dynamic, to_dynamic};
use crate::value::{Color, Handle, IntoVal, Val};

pub(crate) type RhaiResult<T = Dynamic> = Result<T, Box<EvalAltResult>>;

/// How deeply expressions, blocks and `else if`s may nest in the source.
const MAX_SYNTAX_DEPTH: usize = 128;

/// The native stack that one call may use, in bytes. Only deep recursion through very deep expressions gets here
/// before [`Limits::call_depth`]; it is stopped rather than left to end the process.
const MAX_STACK: usize = 1536 << 10;

/// What the error for a value deeper than [`MAX_DEPTH`] says is too large.
pub(crate) const TOO_NESTED: &str = "Nesting";

pub(crate) struct Interpreter {
    pub limits: Limits,
    /// With Rhai's fast operators, which would bypass our `**`.
    usual: Engine,
    /// Without them, for scripts that use `**`.
    with_power: Engine,
    /// Of the running call. Rhai's own count starts again inside every `map` and `filter`.
    usage: Rc<Cell<Usage>>,
    standard: Rc<Module>,
    standard_names: OnceCell<BTreeSet<(String, usize)>>,
    /// Rhai lends out the iterators of its library only as those of an import.
    iterators: GlobalRuntimeState,
}

/// What a call of a hook has used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub operations: u64,
    /// What `operations` was when the variables were last looked at.
    inspected: u64,
    stack_base: usize,
}

impl Usage {
    #[inline(always)]
    pub fn start() -> Self {
        Self { operations: 0, inspected: 0, stack_base: stack_position() }
    }

    #[inline(always)]
    pub fn is_too_deep(&self) -> bool {
        self.stack_base.abs_diff(stack_position()) > MAX_STACK
    }
}

/// The error for a call that [is too deep](Usage::is_too_deep).
pub(crate) fn too_deep(position: Position) -> EvalAltResult {
    EvalAltResult::ErrorTerminated(Dynamic::TRUE, position)
}

/// A value behind a getter and a setter, which shows whether Rhai writes it back at the end of a chain.
#[derive(Clone)]
pub(crate) struct Probe {
    pub value: Dynamic,
    pub is_set: bool,
}

impl Interpreter {
    pub fn new(api: &Api, limits: Limits) -> Self {
        let (usage, standard) = (Rc::default(), StandardPackage::new().as_shared_module());
        let modules = [standard.clone(), overrides::module().into(), bridge::module(api).into()];
        let (usual, mut with_power) = (engine(&modules, limits, &usage), engine(&modules, limits, &usage));
        with_power.set_fast_operators(false);
        let mut iterators = usual.new_global_runtime_state();
        iterators.push_import("standard", standard.clone());
        Self { limits, usual, with_power, usage, standard, standard_names: OnceCell::new(), iterators }
    }

    pub fn engine(&self, uses_power: bool) -> &Engine {
        if uses_power { &self.with_power } else { &self.usual }
    }

    /// Runs `evaluate` with a full budget, and with `sim` within reach of the natives that it calls.
    pub fn enter<R>(&self, sim: Option<&mut Sim>, evaluate: impl FnOnce() -> R) -> R {
        self.resume(sim, &mut Usage::start(), evaluate)
    }

    /// The same, as part of a call that has begun.
    pub fn resume<R>(&self, sim: Option<&mut Sim>, usage: &mut Usage, evaluate: impl FnOnce() -> R) -> R {
        let outer = self.usage.replace(*usage);
        let result = door::open(sim, evaluate);
        *usage = self.usage.replace(outer);
        result
    }

    /// Calls a function of `program` on an instance. What it wrote to `this` before an error stays written.
    pub fn call(
        &self,
        sim: &mut Sim,
        (program, function): (&Program, &Function),
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        let mut object = this.to_object(&function.reach);
        let engine = self.engine(program.uses_power);
        let result = self
            .enter(Some(sim), || program.evaluate(engine, function, Some(&mut object), args.iter().map(to_dynamic), 0));
        let stored = this.store(&object, &function.reach).map_err(Into::into);
        conclude(result.map(|value| from_dynamic(&value)), this.settle(&function.reach, &self.limits).and(stored))
    }

    /// What `for` runs over in `value`, if it can.
    pub fn iterate(&self, value: Dynamic) -> Option<impl Iterator<Item = RhaiResult> + use<>> {
        self.iterators.get_iter(value.type_id()).map(|iterate| iterate(value))
    }

    /// The link that reads a [`Probe`].
    pub fn probe_property(&self) -> Expr {
        let parsed = self.usual.compile_expression("probe.probed").expect("it is an expression");
        let [Stmt::Expr(chain)] = parsed.statements() else { unreachable!("it is one expression") };
        let Expr::Dot(parts, ..) = &**chain else { unreachable!("it has one link") };
        parts.rhs.clone()
    }

    /// The name and argument count of every function in Rhai's own library.
    pub fn standard_library(&self) -> &BTreeSet<(String, usize)> {
        self.standard_names.get_or_init(|| {
            let mut engine = Engine::new_raw();
            engine.register_global_module(self.standard.clone());
            let signature = |info: rhai::FuncInfo| Some((info.metadata.name.to_string(), info.metadata.num_params));
            let all = engine.collect_fn_metadata(None, signature, true).into_iter();
            all.filter(|(name, _)| !WITHDRAWN.contains(&name.as_str())).collect()
        })
    }
}

/// A hook's outcome, from that of its code and that of settling its fields.
#[inline]
pub(crate) fn conclude(result: RhaiResult<Val>, settled: RhaiResult<()>) -> RhaiResult<Val> {
    let mut returned = result.or_else(|error| match *error {
        EvalAltResult::Exit(value, _) => Ok(from_dynamic(&value)),
        _ => Err(error),
    })?;
    settled?;
    // Most hooks end on a statement whose value nobody wants, so one that cannot be kept is no error.
    if !returned.is_plain() {
        _ = returned.make_plain();
    }
    Ok(returned)
}

fn engine(modules: &[Rc<Module>], limits: Limits, usage: &Rc<Cell<Usage>>) -> Engine {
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
        |probe: &mut Probe| probe.value.clone(),
        |probe: &mut Probe, value: Dynamic| *probe = Probe { value, is_set: true },
    );
    let counter = usage.clone();
    engine.on_progress(move |_| {
        let used = Usage { operations: counter.get().operations + 1, ..counter.get() };
        counter.set(used);
        (used.is_too_deep() || used.operations > limits.operations).then(|| Dynamic::from_bool(used.is_too_deep()))
    });
    let print = |text: &str| door::borrow(|sim| sim.into_iter().for_each(|sim| sim.print(text)));
    engine.on_print(print).on_debug(move |text, _, _| print(text));

    let (game, usage) = (to_dynamic(&Game.into_val()), usage.clone());
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    engine.on_var(move |name, index, context| {
        let used = usage.get();
        if used.operations >= used.inspected + nesting::INSPECTION_INTERVAL {
            usage.set(Usage { inspected: used.operations, ..used });
            if nesting::any_too_deep(context.scope().iter_raw().map(|(.., value)| value).chain(context.this_ptr())) {
                return Err(EvalAltResult::ErrorDataTooLarge(TOO_NESTED.into(), Position::NONE).into());
            }
        }
        Ok((index == 0 && name == GAME).then(|| game.clone()))
    });
    engine
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr()
}
