//! The one path by which the engine calls a script.

use std::collections::BTreeMap;
use std::rc::Rc;

use hecs::Entity;
use rhai::EvalAltResult;
use tickstone_sim::{Sim, Span};

use crate::interpreter::{RhaiResult, This};
use crate::program::{Function, Program};
use crate::runtime::Runtime;
use crate::settings::Mode;
use crate::state::Scripts;
use crate::value::Val;

/// For how many instances one mistake is reported.
const MAX_REPEATS: usize = 3;

/// For each file, position and hook that has failed, the instances for which that has been reported.
pub(crate) type Reported = BTreeMap<(String, Option<(usize, usize)>, String), Vec<u64>>;

/// Calls `hook` on each started script of a living entity that defines it with this many parameters, in the order
/// attached. An error in one is reported, and the others still run.
pub fn call_hook(sim: &mut Sim, entity: Entity, hook: &str, args: &[Val]) {
    call_each(sim, Some(entity), |program| program.function(hook, args.len()), args);
}

/// Like [`call_hook`], and also if the entity has been destroyed in this tick.
pub fn call_last_hook(sim: &mut Sim, entity: Entity, hook: &str, args: &[Val]) {
    let (runtime, mut last) = (sim.service::<Runtime>(), 0);
    while let Some((id, index)) = sim.resource::<Scripts>().next_on(Some(entity), last) {
        if sim.resource::<Scripts>().instances[index].is_running() {
            runtime.call_named(sim, index, hook, args);
        }
        last = id;
    }
}

/// Whether a script of the entity defines `hook` with this many parameters: a cheap test before building arguments.
pub fn has_hook(sim: &Sim, entity: Entity, hook: &str, parameters: usize) -> bool {
    let scripts = sim.resource::<Scripts>();
    scripts.indices_on(Some(entity)).any(|index| {
        let program = scripts.instances[index].script.program(&sim.service(), sim);
        program.is_ok_and(|program| program.function(hook, parameters).is_some())
    })
}

/// Like [`has_hook`], for all entities at once.
pub fn any_has_hook(sim: &Sim, hook: &str, parameters: usize) -> bool {
    let instances = &sim.resource::<Scripts>().instances;
    instances.chunk_by(|a, b| Rc::ptr_eq(&a.script, &b.script)).any(|alike| {
        let program = alike[0].script.program(&sim.service(), sim);
        program.is_ok_and(|program| program.function(hook, parameters).is_some())
    })
}

/// The entity whose script is running, for a native function that acts on its behalf.
#[inline]
pub fn caller(sim: &Sim) -> Option<Entity> {
    sim.resource::<Scripts>().caller()?.entity
}

/// Calls the function that `pick` chooses on each running script of `owner`, with as many of `args` as it takes.
pub(crate) fn call_each(
    sim: &mut Sim,
    owner: Option<Entity>,
    pick: impl Fn(&Program) -> Option<&Function>,
    args: &[Val],
) {
    let mut last = 0;
    while let Some((id, index)) = sim.resource::<Scripts>().next_on(owner, last) {
        if sim.resource::<Scripts>().instances[index].is_running() && owner.is_none_or(|entity| sim.is_alive(entity)) {
            sim.service::<Runtime>().call_picked(sim, index, &pick, args);
        }
        last = id;
    }
}

impl Runtime {
    /// Calls the function `name` of the instance at `index`, if it has one for these arguments.
    pub fn call_named(&self, sim: &mut Sim, index: usize, name: &str, args: &[Val]) -> Val {
        self.call_picked(sim, index, |program| program.function(name, args.len()), args)
    }

    fn call_picked(
        &self,
        sim: &mut Sim,
        index: usize,
        pick: impl Fn(&Program) -> Option<&Function>,
        args: &[Val],
    ) -> Val {
        let Some(program) = self.program_at(sim, index) else { return Val::Unit };
        pick(&program)
            .map_or(Val::Unit, |function| self.call(sim, index, &program, function, &args[..function.params.len()]))
    }

    /// The code of the instance at `index`. Only one from a save can have code that no longer compiles.
    #[inline]
    pub fn program_at(&self, sim: &Sim, index: usize) -> Option<Rc<Program>> {
        let program = sim.resource::<Scripts>().instances[index].script.program(self, sim);
        program.map_err(|error| sim.report_once(error.clone())).ok().cloned()
    }

    /// Calls a function of `program`, which is the code of the instance at `index`. An error is reported, and gives `()`.
    #[inline]
    pub fn call(&self, sim: &mut Sim, index: usize, program: &Program, function: &Function, args: &[Val]) -> Val {
        if !sim.is_probed() {
            return self.lend_fields(sim, index, program, function, args);
        }
        let entity = sim.resource::<Scripts>().instances[index].entity;
        let span = Span::Hook { script: program.stem(), hook: &function.name, entity };
        sim.span(span, |sim| self.lend_fields(sim, index, program, function, args))
    }

    /// The fields leave the `Sim` for the length of the call, so that both can be changed.
    fn lend_fields(&self, sim: &mut Sim, index: usize, program: &Program, function: &Function, args: &[Val]) -> Val {
        let scripts = sim.resource_mut::<Scripts>();
        let (entity, is_stopped) = (scripts.instances[index].entity, scripts.instances[index].is_stopped);
        // They are already out if a native function has called a hook of the script that called it.
        let Some(mut fields) = scripts.home_at(index).take_if(|_| !is_stopped) else { return Val::Unit };
        let outer = scripts.running.replace(index);

        let result =
            self.evaluate(sim, program, function, &mut This { fields: &mut fields, entity, input: &self.input }, args);

        let scripts = sim.resource_mut::<Scripts>();
        scripts.running = outer;
        *scripts.home_at(index) = Some(fields);
        result.unwrap_or_else(|error| {
            self.report(sim, index, program, function, &error);
            Val::Unit
        })
    }

    #[inline]
    fn evaluate(
        &self,
        sim: &mut Sim,
        program: &Program,
        function: &Function,
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        match (&function.lowered, self.settings.mode) {
            (Ok(lowered), Mode::Fast) => lowered.call(self, sim, (program, function), this, args),
            _ => self.interpreter().call(sim, (program, function), this, args),
        }
    }

    #[cold]
    fn report(&self, sim: &mut Sim, index: usize, program: &Program, function: &Function, error: &EvalAltResult) {
        let scripts = sim.resource_mut::<Scripts>();
        let explanation =
            program.explain(&self.api, &function.name, function.position, error, scripts.fields_at(index));
        let mut diagnostic = explanation.diagnostic;
        let instance = &mut scripts.instances[index];
        instance.is_stopped |= explanation.is_runaway;
        let (id, entity) = (instance.id, instance.entity);

        let site = (diagnostic.file().unwrap_or_default().to_owned(), diagnostic.position(), function.name.to_string());
        let reported = scripts.reported.get_or_insert_default().clone();
        let mut reported = reported.borrow_mut();
        let instances = reported.entry(site).or_default();
        if instances.contains(&id) || instances.len() == MAX_REPEATS {
            return;
        }
        instances.push(id);
        if explanation.is_runaway {
            diagnostic = diagnostic.note("this instance is stopped until its script is reloaded");
        }
        if instances.len() == MAX_REPEATS {
            diagnostic = diagnostic.note("the same mistake in further instances is not shown");
        }
        let owner = entity.map_or("the game".to_owned(), |entity| format!("entity {}", sim.label(entity)));
        let context = format!("{owner}, script \"{}\", {}, tick {}", program.stem(), function.name, sim.time.tick);
        sim.report(diagnostic.context(context));
    }
}
