//! `together`: a host and its guests on one machine, each in a process and a window of its own.

use std::ffi::OsString;
use std::process::{Child, Command, Stdio};

use tickstone_data::Diagnostic;

use super::network::{HostArguments, host_with};
use crate::app::console::Console;
use crate::game::Game;

pub(super) fn main(game: &Game, mut arguments: HostArguments, console: &mut Console) -> Result<(), Diagnostic> {
    // Each guest has a bad link of its own. The host's would add to them all.
    let faults = std::mem::take(&mut arguments.shared.faults);
    let flags = guest_flags(&arguments);
    let cannot_start = |error| Diagnostic::error(format!("cannot start another player: {error}"));

    let mut guests: Vec<Child> = Vec::new();
    let result = host_with(game, &arguments, console, |address, level| {
        for guest in 1..arguments.players + arguments.spectators {
            let mut command = Command::new(std::env::current_exe().map_err(cannot_start)?);
            command.arg("join").args(&flags).args(faults.to_arguments(guest.into()));
            if guest >= arguments.players {
                command.arg("--spectate");
            }
            command.arg("--").arg(address.to_string()).args(level);
            // Every player's game prints the same lines.
            guests.push(command.stdout(Stdio::null()).spawn().map_err(cannot_start)?);
        }
        Ok(())
    });

    let mut failures = 0;
    for guest in &mut guests {
        if result.is_err() {
            let _ = guest.kill();
        }
        if !guest.wait().is_ok_and(|status| status.success()) {
            failures += 1;
        }
    }
    result?;
    if failures > 0 {
        return Err(Diagnostic::error(format!("{failures} of the other players ended with an error")));
    }
    Ok(())
}

/// The flags that hold for every player. Those that write the game out are the host's alone.
fn guest_flags(arguments: &HostArguments) -> Vec<OsString> {
    let HostArguments { player, shared, .. } = arguments;
    let [width, height] = shared.output.picture.options().size.unwrap_or([800, 450]);
    let mut flags = vec![format!("--timeout={}", shared.timeout), format!("--size={width}x{height}")];
    flags.extend(player.ticks.map(|ticks| format!("--ticks={ticks}")));
    flags.extend(player.input_delay.map(|ticks| format!("--input-delay={ticks}")));
    flags.extend(shared.password.as_ref().map(|password| format!("--password={password}")));
    if shared.output.headless {
        flags.push("--headless".to_owned());
    }

    let mut flags: Vec<OsString> = flags.into_iter().map(OsString::from).collect();
    if let Some(input) = &player.input {
        flags.extend(["--input".into(), input.into()]);
    }
    if let Some(folder) = &shared.desync_folder {
        flags.extend(["--desync-folder".into(), folder.into()]);
    }
    flags
}
