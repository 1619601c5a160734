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
        if hero.player == local_player() && hero.has("digger") {
            control("Blocks").set("text", `Blocks ${hero["digger"].get("carried")?.len() ?? 0}`);
        }
    }
}
