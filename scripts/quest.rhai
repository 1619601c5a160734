// Lantern Isle's rules: gather every ember to open the gate, then reach the altar to light the beacon.

const SAVE_VERSION = 2;

fn fields() {
    #{
        gate: entity_field(),
        beacon: entity_field(),
        // Lamps on the gate, one for each ember.
        sockets: list_of(entity_field()),
    }
}

fn on_start() {
    this.embers = 0;
    this.won = false;
    this.began = time();
    set_volume("music", 0.25);
    play_music("sounds/music.wav", 3);
}

fn on_player_joined(player) {
    this.say("{Move} walks, the mouse looks about, and {Pause} opens the menu.", player);
}

fn on_message(message, source) {
    switch message {
        "ember" => this.gather(),
        // The altar needs no script: its collider's `eventMessages` send this.
        "altar" => this.visit_altar(source),
    }
}

fn gather() {
    this.sockets[this.embers].visible = true;
    this.embers += 1;
    if this.embers == this.sockets.len() {
        this.gate.send("open");
        this.say("The gate is opening. Climb to the tower!", ());
    }
}

fn visit_altar(visitor) {
    if this.embers < this.sockets.len() {
        this.say("The beacon needs every ember.", visitor.player);
    } else if !this.won {
        this.won = true;
        this.beacon.visible = true;
        this.beacon.start_particles();
        play_sound("sounds/win.wav", 0.7);
        for hero in find_tagged("Player") {
            hero.send("won");
        }
        control("Result").set("text", `Every ember home in ${to_int(time() - this.began)} seconds`);
        after(3, "congratulate");
    }
}

fn congratulate() {
    control("Victory").show();
}

// `advice.rhai` shows it to one player, or with `()` to all.
fn say(text, player) {
    this.entity.send("say", #{ text: text, player: player });
}

fn on_migrate(version, old) {
    // The menu and the advice were part of the game.
    if version < 1 {
        cancel_timer(old.hint_timer);
        remove_controls(["Hint", "Menu"]);
        this.entity.detach("menu");
        this.entity.attach("pause");
        this.add_local(["advice", "menu"], ["advice", "menu"]);
    }
    // There was one fox, and its counters were part of the game.
    if version < 2 {
        remove_controls(["Hud"]);
        this.entity.attach("party");
        this.add_local(["counters", "names", "together"], ["counters"]);
    }
}

fn remove_controls(names) {
    for name in names {
        if has_control(name) {
            control(name).remove();
        }
    }
}

fn add_local(scripts, guis) {
    for name in scripts {
        this.entity.add_attachment("SCRIPT", #{ script: name, local: true });
    }
    for name in guis {
        this.entity.add_attachment("GUI", #{ file: `${name}.gui.json`, local: true });
    }
}
