// Puts a name over each of the other players' foxes, on the player's side.

fn on_start() {
    this.markers = [];
}

fn on_frame(dt) {
    let shown = [];
    for hero in find_tagged("Player") {
        if hero.player == local_player() && !is_spectator() {
            continue;
        }
        // Any marker serves for any fox. One goes by itself with the fox that it follows.
        let marker = this.markers.shift();
        if marker == () || !marker.exists {
            marker = add_text_marker("", vec3(0, 0, 0));
            marker.scale = vec3(0.7, 0.7, 0.7);
            marker.color = color("#ffd9a0");
        }
        let name = player_name(hero.player);
        marker.text = if name == "" { `Fox ${hero.player + 1}` } else { name };
        marker.follow(hero, vec3(0, 1.2, 0));
        shown.push(marker);
    }
    for spare in this.markers {
        spare.remove();
    }
    this.markers = shown;
}
