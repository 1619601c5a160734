// Lantern Isle's rules: gather every ember to open the gate, then reach the altar to light the beacon.

const SAVE_VERSION = 1;

fn fields() {
    #{
        gate: entity_field(),
        beacon: entity_field(),
        // Lamps on the gate, one for each ember.
        sockets: list_of(entity_field()),
        // Whoever must hear that the game is won.
        audience: list_of(entity_field()),
    }
}

fn on_start() {
    this.embers = 0;
    this.won = false;
    this.began = time();
    set_volume("music", 0.25);
    play_music("sounds/music.wav", 3);
    this.say("{Move} walks, the mouse looks about, and {Pause} opens the menu.");
}

fn on_message(message, source) {
    switch message {
        "ember" => this.gather(),
        // The altar needs no script: its collider's `eventMessages` send this.
        "altar" => this.visit_altar(),
    }
}

fn gather() {
    this.sockets[this.embers].visible = true;
    this.embers += 1;
    let total = this.sockets.len();
    control("Embers").set("text", `Embers ${this.embers} / ${total}`);
    control("Progress").set("value", this.embers.to_float() / total);

    if this.embers == total {
        this.gate.send("open");
        this.say("The gate is opening. Climb to the tower!");
    }
}

fn visit_altar() {
    if this.embers < this.sockets.len() {
        this.say("The beacon needs every ember.");
    } else if !this.won {
        this.won = true;
        this.beacon.visible = true;
        this.beacon.start_particles();
        play_sound("sounds/win.wav", 0.7);
        for listener in this.audience {
            listener.send("won");
        }
        control("Hud").hide();
        control("Result").set("text", `Every ember home in ${to_int(time() - this.began)} seconds`);
        after(3, "congratulate");
    }
}

fn congratulate() {
    control("Victory").show();
}

// `advice.rhai` shows it.
fn say(text) {
    this.entity.send("say", text);
}

// In a save from before version 1, the menu and the advice were part of the game.
fn on_migrate(version, old) {
    cancel_timer(old.hint_timer);
    for name in ["Hint", "Menu"] {
        if has_control(name) {
            control(name).remove();
        }
    }
    this.entity.detach("menu");
    this.entity.attach("pause");
    for name in ["advice", "menu"] {
        this.entity.add_attachment("SCRIPT", #{ script: name, local: true });
        this.entity.add_attachment("GUI", #{ file: `${name}.gui.json`, local: true });
    }
}
