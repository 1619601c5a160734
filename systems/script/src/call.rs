//! The one path by which the engine calls a script's functions.

use std::rc::Rc;

use hecs::Entity;
use rhai::{EvalAltResult, Position};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Span};

use crate::api::{Side, with_game};
use crate::fault::RhaiResult;
use crate::interpreter::This;
use crate::meter::{self, Exceeded};
use crate::program::{Function, Program};
use crate::runtime::Runtime;
use crate::script::Script;
use crate::settings::Mode;
use crate::state::{ErrorSite, Instance, Scripts};
use crate::value::Val;
use crate::{stack, state_limit};

/// For how many instances one mistake is reported.
const MAX_REPEATS: usize = 3;

/// Chooses which function of a script to call, if any.
type PickFunction<'a> = &'a dyn Fn(&Program) -> Option<&Function>;

/// Calls `hook` on each started script of a living entity that defines it with this many parameters, in the order
/// attached. An error in one is reported, and the others still run.
pub fn call_hook(sim: &mut Sim, entity: Entity, hook: &str, args: &[Val]) {
    call_owner_hook(sim, Some(entity), hook, args);
}

/// Like [`call_hook`], and also if the entity has been destroyed in this tick.
pub fn call_last_hook(sim: &mut Sim, entity: Entity, hook: &str, args: &[Val]) {
    let runtime = sim.service::<Runtime>();
    let mut last_id = 0;
    while let Some((id, index)) = sim.resource::<Scripts>().next_on(Some(entity), last_id) {
        if sim.resource::<Scripts>().instances[index].is_running() {
            runtime.call_named(sim, index, hook, args);
        }
        last_id = id;
    }
}

/// Whether a script of the entity defines `hook` with this many parameters: a cheap test before building arguments.
pub fn has_hook(sim: &Sim, entity: Entity, hook: &str, parameters: usize) -> bool {
    let scripts = sim.resource::<Scripts>();
    scripts.indices_on(Some(entity)).any(|index| defines(sim, &scripts.instances[index].script, hook, parameters))
}

/// Like [`has_hook`], for all entities at once.
pub fn any_has_hook(sim: &Sim, hook: &str, parameters: usize) -> bool {
    // Neighbouring instances usually share a script, which needs to be tested only once.
    let instances = &sim.resource::<Scripts>().instances;
    let mut runs = instances.chunk_by(|a, b| Rc::ptr_eq(&a.script, &b.script));
    runs.any(|run| defines(sim, &run[0].script, hook, parameters))
}

#[inline]
fn defines(sim: &Sim, script: &Script, hook: &str, parameters: usize) -> bool {
    let program = sim.service::<Runtime>().program_of(sim, script);
    program.is_ok_and(|program| program.function(hook, parameters).is_some())
}

/// The entity whose script is running, for a native function that acts on its behalf.
#[inline]
pub fn caller(sim: &Sim) -> Option<Entity> {
    sim.resource::<Scripts>().caller()?.entity
}

/// Like [`call_hook`], for an entity or, with `None`, for the game.
pub(crate) fn call_owner_hook(sim: &mut Sim, owner: Option<Entity>, hook: &str, args: &[Val]) {
    call_each(sim, owner, &|program| program.function(hook, args.len()), args);
}

/// Calls the function that `pick` chooses on each running script of `owner`, with as many of `args` as it takes.
pub(crate) fn call_each(sim: &mut Sim, owner: Option<Entity>, pick: PickFunction, args: &[Val]) {
    let mut last_id = 0;
    while let Some((id, index)) = sim.resource::<Scripts>().next_on(owner, last_id) {
        // The owner is tested before every call, because the previous script may have destroyed it.
        if sim.resource::<Scripts>().instances[index].is_running() && is_owner_alive(sim, owner) {
            sim.service::<Runtime>().call_picked(sim, index, pick, args);
        }
        last_id = id;
    }
}

/// Whether `owner` is a living entity, or the game.
#[inline]
pub(crate) fn is_owner_alive(sim: &Sim, owner: Option<Entity>) -> bool {
    owner.is_none_or(|entity| sim.is_alive(entity))
}

/// A hook that exceeded a limit has failed for that reason, even if something swallowed the error or replaced it.
#[inline]
fn with_limit(result: RhaiResult<Val>, exceeded: Option<Exceeded>) -> RhaiResult<Val> {
    let Some(limit) = exceeded else { return result };
    match result {
        Err(error) if error.unwrap_inner().is_system_exception() => Err(error),
        Err(error) => Err(limit.at(error.position())),
        Ok(_) => Err(limit.at(Position::NONE)),
    }
}

/// Stops an instance whose hook comes when even the tick's reserve is spent. There may be very many, so this is cheap.
#[cold]
fn stop_unaffordable(sim: &mut Sim, index: usize) {
    let scripts = sim.resource_mut::<Scripts>();
    scripts.instances[index].is_stopped = true;
    if !std::mem::replace(&mut scripts.usage.has_refused, true) {
        let (message, help) = Exceeded::TickWork.describe();
        let note = "each instance with a hook still to run in this tick is stopped until its script is reloaded";
        let tick = with_game(sim, |game| game.time.tick);
        sim.report_once(Diagnostic::error(message).note(note).help(help).context(format!("tick {tick}")));
    }
}

impl Runtime {
    /// Calls the function `name` of the instance at `index`, if it has one for these arguments.
    pub fn call_named(&self, sim: &mut Sim, index: usize, name: &str, args: &[Val]) -> Val {
        self.call_picked(sim, index, &|program| program.function(name, args.len()), args)
    }

    fn call_picked(&self, sim: &mut Sim, index: usize, pick: PickFunction, args: &[Val]) -> Val {
        let Some(program) = self.program_at(sim, index) else { return Val::Unit };
        let Some(function) = pick(&program) else { return Val::Unit };
        self.call(sim, index, &program, function, &args[..function.params.len()])
    }

    /// Calls a function of `program`, the code of the instance at `index`. An error is reported, and gives `()`.
    #[inline]
    pub fn call(&self, sim: &mut Sim, index: usize, program: &Program, function: &Function, args: &[Val]) -> Val {
        if !sim.is_probed() {
            return self.call_with_fields(sim, index, program, function, args);
        }
        let entity = sim.resource::<Scripts>().instances[index].entity;
        let span = Span::Hook { script: program.stem(), hook: &function.name, entity };
        sim.span(span, |sim| self.call_with_fields(sim, index, program, function, args))
    }

    /// Takes the instance's fields out of the `Sim` for the length of the call, so that the hook can change both.
    fn call_with_fields(
        &self,
        sim: &mut Sim,
        index: usize,
        program: &Program,
        function: &Function,
        args: &[Val],
    ) -> Val {
        let scripts = sim.resource_mut::<Scripts>();
        let instance = &scripts.instances[index];
        if instance.is_stopped {
            return Val::Unit;
        }
        let entity = instance.entity;
        let limits = &self.settings.limits;
        let allowance = scripts.usage.allowance(limits, scripts.instances.len());
        if allowance.tick_work == 0 {
            stop_unaffordable(sim, index);
            return Val::Unit;
        }
        // They are already out if a native function has called a hook of the script that called it.
        let Some(mut fields) = scripts.storage_at(index).take() else { return Val::Unit };
        let outer_caller = scripts.running.replace(index);

        // A local script is about the game's entity, although it lives on that one's twin.
        let entity = if self.api.side == Side::Player { entity.map(|twin| sim.game_entity(twin)) } else { entity };
        let mut this = This { fields: &mut fields, entity, input: &self.input };
        let outer_meter = sim.set_meter(Some(meter::spend_and_keep));
        let evaluate = || {
            let result = stack::run(|| self.evaluate(sim, program, function, &mut this, args));
            crate::game_size::check(sim, limits);
            result
        };
        let (result, exceeded) = if outer_caller.is_some() {
            (meter::nested(evaluate).unwrap_or(Ok(Val::Unit)), meter::exceeded())
        } else {
            let (result, spent) = meter::run(allowance, evaluate);
            sim.resource_mut::<Scripts>().usage.add(spent, allowance);
            (result, spent.exceeded)
        };
        sim.set_meter(outer_meter);

        let scripts = sim.resource_mut::<Scripts>();
        scripts.running = outer_caller;
        *scripts.storage_at(index) = Some(fields);
        let must_check_state = outer_caller.is_none() && state_limit::is_due(scripts, limits);
        let value = match with_limit(result, exceeded) {
            Ok(value) => value,
            Err(error) => {
                self.report(sim, index, program, function, &error);
                Val::Unit
            }
        };
        if must_check_state {
            state_limit::check_during_tick(sim, limits);
        }
        value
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
        if function.lowered.is_ok() && self.settings.mode == Mode::Fast {
            self.stack.call_hook(self.interpreter(), sim, program, function, this, args)
        } else {
            program.interpret_hook(self.interpreter(), sim, function, this, args)
        }
    }

    /// Reports a hook's error, unless it is a repeat, and stops the instance if it exceeded a limit.
    #[cold]
    fn report(&self, sim: &mut Sim, index: usize, program: &Program, function: &Function, error: &EvalAltResult) {
        let scripts = sim.resource_mut::<Scripts>();
        scripts.usage.work = scripts.usage.work.saturating_add(meter::FAILURE);
        let explanation =
            program.explain(&self.api, &function.name, function.position, error, scripts.fields_at(index));
        let mut diagnostic = explanation.diagnostic;
        // This is state, so it must happen whether or not the error is shown.
        let instance = &mut scripts.instances[index];
        instance.is_stopped |= explanation.exceeded_limit;
        let Instance { id, entity, .. } = *instance;

        let site = ErrorSite {
            file: diagnostic.file().unwrap_or_default().to_owned(),
            position: diagnostic.position(),
            hook: function.name.to_string(),
        };
        let reported = scripts.reported.get_or_insert_default().clone();
        let mut reported = reported.borrow_mut();
        let reported_ids = reported.entry(site).or_default();
        if reported_ids.contains(&id) || reported_ids.len() == MAX_REPEATS {
            return;
        }
        reported_ids.push(id);

        if explanation.exceeded_limit {
            diagnostic = diagnostic.note("this instance is stopped until its script is reloaded");
        }
        if reported_ids.len() == MAX_REPEATS {
            diagnostic = diagnostic.note("the same mistake in further instances is not shown");
        }
        let owner = match entity {
            Some(entity) => format!("entity {}", sim.label(entity)),
            None => "the game".to_owned(),
        };
        let kind = if self.api.side == Side::Player { "local script" } else { "script" };
        let tick = with_game(sim, |game| game.time.tick);
        let context = format!("{owner}, {kind} \"{}\", {}, tick {tick}", program.stem(), function.name);
        sim.report(diagnostic.context(context));
    }
}
