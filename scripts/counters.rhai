// Shows everybody's embers and this player's own blocks, on the player's side.

fn on_frame(dt) {
    let quest = this.entity["quest"];
    // The game has not started it yet.
    if !("embers" in quest) {
        return;
    }
    let total = quest.sockets.len();
    control("Counters").set("visible", !quest.won);
    control("Embers").set("text", `Embers ${quest.embers} / ${total}`);
    control("Progress").set("value", quest.embers.to_float() / total);

    for hero in find_tagged("Player") {
        if hero.player == local_player() {
            control("Blocks").set("text", `Blocks ${blocks_of(hero)}`);
        }
    }
}

// A new fox's scripts cannot be read until its second tick.
fn blocks_of(hero) {
    try {
        return hero["digger"].carried.len();
    } catch {
        return 0;
    }
}
