//! Messages and timers.

use hecs::Entity;
use tickstone_sim::{Message, Sim};

use crate::api::{Api, Fault, FunctionName, Outcome};
use crate::program::did_you_mean;
use crate::state::Scripts;
use crate::timers::Timer;
use crate::value::{Text, Val};

/// The most messages that scripts may send in a tick. Replies that multiply would otherwise fill the memory.
const MAX_MESSAGES: usize = 1 << 18;

pub(super) fn bind(api: &mut Api) {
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

    api.section("Timers");
    let after = "Calls `this.function()` once, on the nearest later tick, and gives the timer's id.";
    let every = "The same, again and again.";
    for (bare, doc, with_argument, repeats) in [
        ("after(seconds, function)", after, "after(seconds, function, argument)", false),
        ("every(seconds, function)", every, "every(seconds, function, argument)", true),
    ] {
        api.function(bare, doc, move |sim: &mut Sim, seconds: f32, function: FunctionName| {
            start_timer(sim, seconds, function.0, None, repeats)
        });
        let doc = "The same, calling `this.function(argument)`.";
        api.function(with_argument, doc, move |sim: &mut Sim, seconds: f32, function: FunctionName, argument: Val| {
            start_timer(sim, seconds, function.0, Some(argument), repeats)
        });
    }
    api.function(
        "cancel_timer(id)",
        "Stops a timer, and says whether it was waiting.",
        |sim: &mut Sim, id: Option<i64>| {
            id.is_some_and(|id| sim.resource_mut::<Scripts>().timers.cancel(id.cast_unsigned()))
        },
    );
    api.function(
        "time_left(id)",
        "The seconds until a timer is due, if it is waiting.",
        |sim: &mut Sim, id: Option<i64>| {
            let ticks = sim.resource::<Scripts>().timers.remaining(sim.time.tick, id?.cast_unsigned())?;
            Some(ticks as f32 / sim.time.rate() as f32)
        },
    );
}

fn send(sim: &mut Sim, target: Option<Entity>, name: &str, payload: Val) -> Outcome<()> {
    if target.is_some_and(|target| !sim.is_alive(target)) {
        return Ok(());
    }
    let scripts = sim.resource_mut::<Scripts>();
    scripts.messages_sent += 1;
    if scripts.messages_sent > MAX_MESSAGES {
        let fault = Fault::new(format!("scripts have sent more than {MAX_MESSAGES} messages in this tick"));
        return Err(fault.help("look for replies that cause more replies"));
    }
    let source = scripts.caller().and_then(|caller| caller.entity);
    let message = target.map_or_else(|| Message::to_game(name), |target| Message::new(target, name));
    sim.emit(message.with_source(source).with_payload(payload.to_exact_value()));
    Ok(())
}

fn start_timer(sim: &mut Sim, seconds: f32, function: Text, argument: Option<Val>, repeats: bool) -> Outcome<u64> {
    if seconds < 0.0 {
        return Err(format!("a timer cannot wait {seconds} seconds").into());
    }
    let (tick, delay) = (sim.time.tick, ((seconds * sim.time.rate() as f32).round() as u64).max(1));
    let scripts = sim.resource_mut::<Scripts>();
    let caller = scripts.caller().ok_or("only a script can start a timer")?;
    let parameters = usize::from(argument.is_some());
    if let Some(program) = caller.script.compiled().filter(|program| program.function(&function, parameters).is_none())
    {
        let wanted = format!("{function}({})", if argument.is_some() { "argument" } else { "" });
        let help = did_you_mean(&function, program.functions.iter().map(|function| function.name.as_str()));
        return Err(
            Fault::new(format!("this script has no function `{wanted}` to call")).help(help.unwrap_or_default())
        );
    }
    let timer = Timer { owner: caller.id, function, argument, period: repeats.then_some(delay) };
    scripts.timers.start(tick, delay, timer)
}
