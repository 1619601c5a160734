//! Rhai's own interpreter, set up to be deterministic and bounded. It is the definition of the language.

mod bridge;
mod door;
mod this;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, EvalAltResult, Module, OptimizationLevel};
use tickstone_sim::Sim;

pub(crate) use this::This;

use crate::api::Api;
use crate::library::{GAME, Game};
use crate::program::{Function, Program};
use crate::settings::Limits;
use crate::value::dynamic::{from_dynamic, to_dynamic};
use crate::value::{Color, Handle, IntoVal, Val};

pub(crate) type RhaiResult<T = Dynamic> = Result<T, Box<EvalAltResult>>;

/// Functions of Rhai's standard library that would wait on the clock or list things in hash order.
const WITHDRAWN: [&str; 2] = ["sleep", "get_fn_metadata_list"];

/// How deeply expressions, blocks and `else if`s may nest in the source.
const MAX_SYNTAX_DEPTH: usize = 128;

/// The native stack that one call may use, in bytes. Only deep recursion through very deep expressions gets here
/// before [`Limits::call_depth`]; it is stopped rather than left to end the process.
const MAX_STACK: usize = 1536 << 10;

pub(crate) struct Interpreter {
    /// With Rhai's fast operators, which would bypass our `**`.
    usual: Engine,
    /// Without them, for scripts that use `**`.
    with_power: Engine,
    meter: Rc<Meter>,
    standard_library: OnceCell<BTreeSet<(String, usize)>>,
}

/// What the running call has used. Rhai's own count starts again inside every `map` and `filter`.
#[derive(Default)]
struct Meter {
    operations: Cell<u64>,
    stack_base: Cell<usize>,
}

impl Interpreter {
    pub fn new(api: &Api, limits: Limits) -> Self {
        let meter = Rc::<Meter>::default();
        let modules = [StandardPackage::new().as_shared_module(), withdrawn().into(), bridge::module(api).into()];
        let mut with_power = engine(&modules, limits, &meter);
        with_power.set_fast_operators(false);
        Self { usual: engine(&modules, limits, &meter), with_power, meter, standard_library: OnceCell::new() }
    }

    pub fn engine(&self, uses_power: bool) -> &Engine {
        if uses_power { &self.with_power } else { &self.usual }
    }

    /// Runs `evaluate` with a full budget, and with `sim` within reach of the natives that it calls.
    pub fn enter<R>(&self, sim: Option<&mut Sim>, evaluate: impl FnOnce() -> R) -> R {
        let outer = (self.meter.operations.replace(0), self.meter.stack_base.replace(stack_position()));
        let result = door::open(sim, evaluate);
        self.meter.operations.set(outer.0);
        self.meter.stack_base.set(outer.1);
        result
    }

    /// Calls a function of `program` on an instance. What it wrote to `this` before an error stays written.
    pub fn call(
        &self,
        sim: &mut Sim,
        program: &Program,
        function: &Function,
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        let mut object = this.to_object(&function.reach);
        let engine = self.engine(program.uses_power);
        let result = self
            .enter(Some(sim), || program.evaluate(engine, function, Some(&mut object), args.iter().map(to_dynamic), 0));
        let stored = this.store(&object, &function.reach);
        let returned = match result {
            Err(error) => match *error {
                EvalAltResult::Exit(value, _) => value,
                _ => return Err(error),
            },
            Ok(value) => value,
        };
        stored?;
        // Most hooks end on a statement whose value nobody wants.
        Ok(from_dynamic(&returned).unwrap_or_default())
    }

    /// The name and argument count of every function in Rhai's own library.
    pub fn standard_library(&self) -> &BTreeSet<(String, usize)> {
        self.standard_library.get_or_init(|| {
            let mut engine = Engine::new_raw();
            engine.register_global_module(StandardPackage::new().as_shared_module());
            let signature = |info: rhai::FuncInfo| Some((info.metadata.name.to_string(), info.metadata.num_params));
            let all = engine.collect_fn_metadata(None, signature, true).into_iter();
            all.filter(|(name, _)| !WITHDRAWN.contains(&name.as_str())).collect()
        })
    }
}

fn engine(modules: &[Rc<Module>], limits: Limits, meter: &Rc<Meter>) -> Engine {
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

    let meter = meter.clone();
    engine.on_progress(move |_| {
        meter.operations.set(meter.operations.get() + 1);
        let too_deep = meter.stack_base.get().abs_diff(stack_position()) > MAX_STACK;
        (too_deep || meter.operations.get() > limits.operations).then_some(Dynamic::from_bool(too_deep))
    });
    let print = |text: &str| door::borrow(|sim| sim.into_iter().for_each(|sim| sim.print(text)));
    engine.on_print(print).on_debug(move |text, _, _| print(text));

    let game = to_dynamic(&Game.into_val());
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    engine.on_var(move |name, index, _| Ok((index == 0 && name == GAME).then(|| game.clone())));
    engine
}

fn withdrawn() -> Module {
    fn refuse(name: &str) -> RhaiResult<()> {
        Err(EvalAltResult::ErrorFunctionNotFound(format!("{name} ()"), rhai::Position::NONE).into())
    }
    let [sleep, list] = WITHDRAWN;
    let mut module = Module::new();
    module.set_native_fn(sleep, move |_: i64| refuse(sleep));
    module.set_native_fn(sleep, move |_: f32| refuse(sleep));
    module.set_native_fn(list, move || refuse(list));
    module.set_native_fn(list, move |_: &str| refuse(list));
    module.set_native_fn(list, move |_: &str, _: i64| refuse(list));
    module
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr()
}
