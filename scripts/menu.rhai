// The pause menu and the winning screen's button. A click arrives as a message with the control's name.

fn on_start() {
    this.apply_music_volume();
}

fn on_update(dt) {
    if this.input.just_pressed("Pause") {
        this.set_open(true);
    }
}

fn on_paused_update(dt) {
    if this.input.just_pressed("Pause") {
        this.set_open(false);
    }
}

fn on_message(message, source) {
    switch message {
        "Resume" => this.set_open(false),
        "Music" => this.apply_music_volume(),
        "Again" => restart_scene(),
        "Save" => {
            // The menu is part of the game, so it closes first, or the save would hold it open.
            this.set_open(false);
            save_game("lantern-isle");
        }
        "Load" => {
            this.set_open(false);
            load_game("lantern-isle");
        }
    }
}

fn set_open(open) {
    set_paused(open);
    control("Menu").set("visible", open);
    set_volume("ambience", if open { 0.3 } else { 1.0 });
}

fn apply_music_volume() {
    set_volume("music", 0.5 * control("Music").value);
}
