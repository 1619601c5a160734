// Gives each player a fox while they are here. The level has the first player's, and the rest are assemblies.

fn on_start() {
    // By seat: where those who have left will come back.
    this.checkpoints = #{};
    // A dedicated server begins with nobody.
    if !players().contains(0) {
        this.dismiss(0);
    }
}

fn on_player_joined(player) {
    if hero_of(player) != () {
        return;
    }
    let overrides = #{ camera: #{ camera: #{ player: player } } };
    let fox = create("fox.scene.json", vec3(0, 0, 0), #{ overrides: overrides });
    fox.player = player;

    // Newcomers stand side by side.
    let hero = fox.find_child("hero");
    hero.position = this.checkpoints.get(`${player}`) ?? hero.position + vec3(player % 4, 0, player / 4 % 2);
    if this.entity["quest"].won {
        hero.send("won");
    }
}

fn on_player_left(player) {
    this.dismiss(player);
}

fn on_message(message, source, player) {
    if message == "checkpoint" {
        this.checkpoints[`${player}`] = source.world_position;
    }
}

// The level's own camera stays, for spectators.
fn dismiss(player) {
    let hero = hero_of(player);
    if hero == () {
        return;
    }
    if hero.parent != () {
        hero.parent.destroy();
    } else {
        hero["digger"].cursor.destroy();
        hero.destroy();
    }
}

fn hero_of(player) {
    for hero in find_tagged("Player") {
        if hero.player == player {
            return hero;
        }
    }
}
