// The menu is on the player's side, and cannot change the game. It asks with a command, and this script obeys.
fn on_command(name, payload, player) {
    // One player's menu must not stop everybody else's game.
    if name == "pause" && players().len() == 1 {
        set_paused(payload == true);
    }
}

fn on_player_joined(player) {
    set_paused(false);
}
