// The pause menu, on the player's side. Its options are settings, which apply again at the next launch.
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
    if control("Menu").visible {
        control("Volume").set("value", volume("master"));
        control("Full screen").set("value", is_fullscreen());
        control("Jump key").set("text", if rebinding() == () { `Jump: ${action_label("Jump")}` } else { "Press a key" });
    }
}

// A click arrives as a message with the control's name.
fn on_message(message, source, value) {
    switch message {
        "Resume" => this.set_open(false),
        "Volume" => set_volume("master", value),
        "Full screen" => set_setting("window.fullscreen", value),
        "Jump key" => rebind_next("Jump"),
        "Defaults" => reset_settings(""),
        "Quit" => quit(),
    }
}

fn set_open(open) {
    control("Menu").set("visible", open);
    send_command("pause", open);
}
