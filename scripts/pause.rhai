// What the game itself does about menus: it pauses when `menu.rhai` asks, and starts again from the winning screen.

fn on_command(name, payload, player) {
    // One player's menu must not stop everybody else's game.
    if name == "pause" && players().len() == 1 {
        this.pause(payload == true);
    }
}

fn on_player_joined(player) {
    this.pause(false);
}

fn on_message(message, source) {
    if message == "Again" {
        restart_scene();
    }
}

fn pause(on) {
    set_paused(on);
    set_volume("ambience", if on { 0.3 } else { 1.0 });
}
