//! The pause menu, on the player's side. Its options are settings, which apply again at the next launch.

use tickstone::prelude::*;

/// The menu cannot change the game, so it asks with this command.
#[derive(Clone, Serialize, Deserialize)]
struct Pause(bool);

/// Only this machine has it, and no save does.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Menu {
    is_open: bool,
    was_paused: bool,
}

/// Adds the menu to a game whose level has `menu.gui.json` as a local GUI.
pub fn add_to(game: Game) -> Game {
    let pause = Action::button("Pause", [Binding::key("escape"), Binding::gamepad("button", 9)]);
    game.input_map(ActionMap::new("Menu", [pause]))
        .player_command::<Pause>("Pause")
        // `Update` is skipped in a pause, and `Late` is not.
        .system_in(Stage::Late, obey_pause)
        .local_resource::<Menu>("Menu")
        .local_system(|sim, local| {
            if let Err(problem) = update(sim, local).and_then(|()| show(local)) {
                local.report(problem);
            }
        })
}

fn obey_pause(sim: &mut Sim) {
    for (_, Pause(is_paused)) in sim.commands::<Pause>() {
        sim.time.paused = is_paused;
    }
    // One player's menu must not stop everybody else's game.
    if sim.players().len() > 1 {
        sim.time.paused = false;
    }
}

fn update(sim: &Sim, local: &mut Local) -> Result<(), Diagnostic> {
    // A load or a rewind can pause or resume the game too.
    let menu = local.resource_mut::<Menu>();
    if sim.time.paused != menu.was_paused {
        menu.was_paused = sim.time.paused;
        menu.is_open = sim.time.paused;
    }
    let is_open = menu.is_open;
    if local.just_pressed("Pause") {
        set_open(local, !is_open);
    }

    for used in local.controls_used() {
        match &*used.name {
            "Resume" => set_open(local, false),
            "Volume" => local.set_volume("master", used.value),
            "Full screen" => local.set_setting("window.fullscreen", used.value > 0.5),
            "Jump key" => local.rebind_next("Jump", None)?,
            "Defaults" => local.reset_settings(""),
            "Quit" => local.quit(),
            _ => {}
        }
    }
    Ok(())
}

fn set_open(local: &mut Local, is_open: bool) {
    local.resource_mut::<Menu>().is_open = is_open;
    local.send(Pause(is_open));
}

fn show(local: &mut Local) -> Result<(), Diagnostic> {
    // A level may have no menu.
    if local.ui().control("Menu").is_none() {
        return Ok(());
    }
    let is_open = local.resource::<Menu>().is_open;
    let volume = local.volume("master");
    let is_fullscreen = local.is_fullscreen();
    let jump_key = match local.rebinding() {
        Some(_) => "Press a key".to_owned(),
        None => format!("Jump: {}", local.action_label("Jump", None)?),
    };

    let ui = local.ui();
    ui.edit_control("Menu", |menu| menu.visible = is_open)?;
    ui.edit_control("Volume", |slider| slider.value = volume)?;
    ui.edit_control("Full screen", |toggle| toggle.value = f32::from(is_fullscreen))?;
    ui.edit_control("Jump key", |button| button.text = jump_key)
}
