//! Telling scripts who is playing, and what the players command.

use std::collections::BTreeMap;

use tickstone_data::{Diagnostic, did_you_mean};
use tickstone_sim::{PlayerCommand, PlayerJoined, PlayerLeft, Sim};

use crate::call::is_owner_alive;
use crate::runtime::Runtime;
use crate::state::Scripts;
use crate::value::{IntoVal, Val};

const ON_COMMAND: &str = "on_command";
const ON_PLAYER_JOINED: &str = "on_player_joined";
const ON_PLAYER_LEFT: &str = "on_player_left";

/// Gives each of the tick's commands, in order, to every `on_command`, in the order attached.
pub fn deliver_commands(sim: &mut Sim) {
    let commands = sim.events::<PlayerCommand>();
    if commands.is_empty() {
        return;
    }
    let runtime = sim.service::<Runtime>();
    let listeners = find_listeners(&runtime, sim);

    for PlayerCommand { player, name, payload } in commands {
        if listeners.is_empty() {
            warn_unless_typed(sim, &name);
            continue;
        }
        let args = [name.into_val(), Val::from_untrusted(&payload), player.into_val()];
        for &index in &listeners {
            if is_running(sim, index) {
                runtime.call_named(sim, index, ON_COMMAND, &args);
            }
        }
    }
}

/// The indices of the instances that define `on_command`.
fn find_listeners(runtime: &Runtime, sim: &Sim) -> Vec<usize> {
    let mut listeners = Vec::new();
    if runtime.api.has_added_hook(ON_COMMAND, 3) {
        for index in 0..sim.resource::<Scripts>().instances.len() {
            if runtime.program_at(sim, index).is_some_and(|program| program.function(ON_COMMAND, 3).is_some()) {
                listeners.push(index);
            }
        }
    }
    listeners
}

fn warn_unless_typed(sim: &Sim, name: &str) {
    let typed = sim.registry().command_names();
    if typed.clone().any(|known| known == name) {
        return;
    }
    let help = match did_you_mean(name, typed) {
        Some(nearest) => format!("did you mean \"{nearest}\"?"),
        None => "define `on_command(name, payload, player)` in a script, or use `Game::player_command`".to_owned(),
    };
    sim.report_once(Diagnostic::warning(format!("nothing in the game takes the command \"{name}\"")).help(help));
}

/// The calls that tell of this tick's joining and leaving, player by player.
pub(crate) fn presence_calls(sim: &Sim) -> Vec<(&'static str, u8)> {
    let mut changes: BTreeMap<u8, usize> = BTreeMap::new();
    for left in sim.events::<PlayerLeft>() {
        *changes.entry(left.player).or_default() += 1;
    }
    for joined in sim.events::<PlayerJoined>() {
        *changes.entry(joined.player).or_default() += 1;
    }

    // The two kinds of event do not keep their order. But one player's alternate, and the last gives the present state.
    let mut calls = Vec::new();
    for (player, count) in changes {
        let is_present = sim.players().contains(&player);
        for still_to_come in (0..count).rev() {
            let has_joined = is_present == (still_to_come % 2 == 0);
            calls.push((if has_joined { ON_PLAYER_JOINED } else { ON_PLAYER_LEFT }, player));
        }
    }
    calls
}

/// Makes [`presence_calls`] on the scripts that are running.
pub(crate) fn tell_running_scripts(runtime: &Runtime, sim: &mut Sim, calls: &[(&str, u8)]) {
    let instances = sim.resource::<Scripts>().instances.len();
    let running: Vec<_> = (0..instances).filter(|&index| is_running(sim, index)).collect();

    for &(name, player) in calls {
        for &index in &running {
            if is_running(sim, index)
                && let Some(program) = runtime.program_at(sim, index)
                && let Some(hook) = program.added_hook(name, 1)
            {
                runtime.call(sim, index, &program, hook, &[player.into_val()]);
            }
        }
    }
}

/// Tells the instances with these ids, which have just started, of each player who is present.
pub(crate) fn introduce_players(runtime: &Runtime, sim: &mut Sim, ids: &[u64]) {
    if sim.registry().is_local() {
        return;
    }
    for &id in ids {
        let Some(index) = sim.resource::<Scripts>().index_of(id) else { continue };
        let Some(program) = runtime.program_at(sim, index) else { continue };
        let Some(hook) = program.added_hook(ON_PLAYER_JOINED, 1) else { continue };
        for player in sim.players() {
            if is_running(sim, index) {
                runtime.call(sim, index, &program, hook, &[player.into_val()]);
            }
        }
    }
}

/// It is asked before every call, because the previous one may have destroyed the entity.
fn is_running(sim: &Sim, index: usize) -> bool {
    let instance = sim.resource::<Scripts>().instances.get(index);
    instance.is_some_and(|instance| instance.is_running() && is_owner_alive(sim, instance.entity))
}
