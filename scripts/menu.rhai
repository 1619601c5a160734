// The pause menu, on the player's side. A click arrives as a message with the control's name.
// The options are settings, which the engine keeps and applies again at the next launch.

const SLOT = "lantern-isle";
// In the order of the drop-down list.
const QUALITIES = ["auto", "low", "full"];
// Each has a button of its name in `menu.gui.json`.
const REBINDABLE = ["Jump", "Sprint", "Dig", "Place"];

fn fields() {
    #{ was_paused: false }
}

fn on_frame(dt) {
    // A load or a rewind can pause or resume the game too.
    if paused() != this.was_paused {
        this.was_paused = paused();
        control("Menu").set("visible", paused());
    }
    if this.input.just_pressed("Pause") {
        this.set_open(!control("Menu").visible);
    }
    for result in slot_results() {
        this.show_result(result);
    }
    if control("Menu").visible {
        this.show_options();
    }
}

fn on_message(message, source, value) {
    switch message {
        "Resume" => this.set_open(false),
        "Save" => save_game(global::SLOT),
        "Load" => load_game(global::SLOT),
        "Quit" => quit(),
        "Volume" => set_volume("master", value),
        "Music" => set_volume("music", value),
        "Effects" => set_volume("effects", value),
        "Full screen" => set_setting("window.fullscreen", value),
        "Quality" => set_setting("window.quality", global::QUALITIES[value]),
        "Defaults" => reset_settings(""),
        _ => if message in global::REBINDABLE { rebind_next(message) },
    }
}

fn set_open(open) {
    control("Menu").set("visible", open);
    control("Status").set("text", "");
    send_command("pause", open);
}

fn show_result(result) {
    if !result.ok {
        control("Status").set("text", `Could not ${result.action}: ${result.error}`);
    } else if result.action == "save" {
        control("Status").set("text", "Saved");
    } else {
        this.set_open(false);
    }
}

fn show_options() {
    control("Volume").set("value", volume("master"));
    control("Music").set("value", volume("music"));
    control("Effects").set("value", volume("effects"));
    control("Full screen").set("value", is_fullscreen());
    control("Quality").set("value", global::QUALITIES.index_of(quality()));
    for action in global::REBINDABLE {
        let label = if rebinding() == action { "Press a key" } else { action_label(action) };
        control(action).set("text", label);
    }
}
