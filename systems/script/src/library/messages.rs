//! Script functions for messages and timers.

use hecs::Entity;
use tickstone_sim::{Message, Sim, Work};

use crate::api::Api;
use crate::call::is_owner_alive;
use crate::fault::{Fault, Outcome};
use crate::meter::{self, charge, charge_memory};
use crate::names::FunctionName;
use crate::state::{Scripts, Timer};
use crate::state_limit::{message_bytes, timer_bytes};
use crate::suggest::did_you_mean;
use crate::value::{Text, Val, ValueSize};

/// The most messages that scripts may send in a tick. Replies that multiply would otherwise fill the memory.
const MAX_MESSAGES: usize = 1 << 18;

/// What a message costs besides its payload.
const MESSAGE_WORK: u64 = 400;

/// The work of starting a timer, and of calling it when it is due.
const TIMER_WORK: u64 = 400;

pub(super) fn bind(api: &mut Api) {
    bind_messages(api);
    bind_timers(api);
}

fn bind_messages(api: &mut Api) {
    api.section("Messages");
    let doc = "Calls `on_message` on its scripts, later in the tick. Harmless if it is dead.";
    api.method("send(message)", doc, |sim: &mut Sim, target: Entity, name: Text| {
        send(sim, Some(target), &name, Val::Unit)
    })
    .allow_dead();
    let with_data = "The same, with any data.";
    api.method("send(message, payload)", with_data, |sim: &mut Sim, target: Entity, name: Text, payload: Val| {
        send(sim, Some(target), &name, payload)
    })
    .allow_dead();
    api.function("send_to_game(message)", "Sends to the scripts attached to the game.", |sim: &mut Sim, name: Text| {
        send(sim, None, &name, Val::Unit)
    });
    api.function("send_to_game(message, payload)", with_data, |sim: &mut Sim, name: Text, payload: Val| {
        send(sim, None, &name, payload)
    });
}

fn bind_timers(api: &mut Api) {
    api.section("Timers");
    let doc = "Calls `this.function()` once, on the nearest later tick, and gives the timer's id.";
    bind_timer(api, "after(seconds, function)", "after(seconds, function, argument)", doc, false);
    let doc = "The same, again and again.";
    bind_timer(api, "every(seconds, function)", "every(seconds, function, argument)", doc, true);
    api.function("cancel_timer(id)", "Stops a timer, and says whether it was waiting.", cancel_timer).either_side();
    api.function("time_left(id)", "The seconds until a timer is due, if it is waiting.", time_left).either_side();
}

/// Adds a function that starts a timer, without and with an argument for the call.
fn bind_timer(api: &mut Api, signature: &'static str, with_argument: &'static str, doc: &'static str, repeats: bool) {
    api.function(signature, doc, move |sim: &mut Sim, seconds: f32, function: FunctionName| {
        start_timer(sim, seconds, function.0, None, repeats)
    })
    .either_side();
    let doc = "The same, calling `this.function(argument)`.";
    api.function(with_argument, doc, move |sim: &mut Sim, seconds: f32, function: FunctionName, argument: Val| {
        start_timer(sim, seconds, function.0, Some(argument), repeats)
    })
    .either_side();
}

/// On the player's side, `target` is a twin.
pub(super) fn send(sim: &mut Sim, target: Option<Entity>, name: &str, payload: Val) -> Outcome<()> {
    if !is_owner_alive(sim, target) {
        return Ok(());
    }
    let scripts = sim.resource_mut::<Scripts>();
    scripts.messages_sent += 1;
    if scripts.messages_sent > MAX_MESSAGES {
        let fault = Fault::new(format!("scripts have sent more than {MAX_MESSAGES} messages in this tick"));
        return Err(fault.help("look for replies that cause more replies"));
    }
    let size = ValueSize::of(&payload);
    // The payload is converted here, and back again when it is delivered.
    charge(MESSAGE_WORK + 4 * size.copy_work())?;
    charge_memory(message_bytes(name, &size))?;
    let source = scripts.caller().and_then(|caller| caller.entity).map(|entity| sim.game_entity(entity));
    let message = match target {
        Some(target) => Message::new(target, name),
        None => Message::to_game(name),
    };
    sim.emit(message.with_source(source).with_payload(payload.to_exact_value()));
    Ok(())
}

fn start_timer(sim: &mut Sim, seconds: f32, function: Text, argument: Option<Val>, repeats: bool) -> Outcome<u64> {
    if seconds < 0.0 {
        return Err(format!("a timer cannot wait {seconds} seconds").into());
    }
    let tick = sim.time.tick;
    // At least one tick, so that a timer which starts another cannot keep this tick from ending.
    let delay_ticks = ((seconds * sim.time.rate() as f32).round() as u64).max(1);
    let scripts = sim.resource_mut::<Scripts>();
    let caller = scripts.caller().ok_or("only a script can start a timer")?;

    // A wrong name is reported now, at the line that has it. When the timer fires, it would do nothing.
    let parameters = usize::from(argument.is_some());
    if let Some(program) = caller.script.compiled()
        && program.function(&function, parameters).is_none()
    {
        let wanted = format!("{function}({})", if argument.is_some() { "argument" } else { "" });
        let help = did_you_mean(&function, program.functions.iter().map(|function| function.name.as_str()));
        let fault = Fault::new(format!("this script has no function `{wanted}` to call"));
        return Err(fault.help(help.unwrap_or_default()));
    }

    let bytes = timer_bytes(argument.as_ref());
    charge(TIMER_WORK)?;
    charge_memory(bytes)?;
    meter::store(bytes);

    let period = if repeats { Some(delay_ticks) } else { None };
    let timer = Timer { owner: caller.id, function, argument, period };
    scripts.timers.start(tick, delay_ticks, timer)
}

/// The id may be `()`, so that a field which has never held a timer needs no test.
fn cancel_timer(sim: &mut Sim, id: Option<i64>) -> bool {
    let Some(id) = id else { return false };
    charge_timer_search(sim);
    sim.resource_mut::<Scripts>().timers.cancel(id.cast_unsigned())
}

fn time_left(sim: &mut Sim, id: Option<i64>) -> Option<f32> {
    charge_timer_search(sim);
    let ticks = sim.resource::<Scripts>().timers.remaining(sim.time.tick, id?.cast_unsigned())?;
    Some(ticks as f32 / sim.time.rate() as f32)
}

/// Timers are kept in the order in which they are due, so finding one by its id passes the others.
fn charge_timer_search(sim: &Sim) {
    sim.charge(Work::Scan, sim.resource::<Scripts>().timers.waiting.len() / 2);
}
