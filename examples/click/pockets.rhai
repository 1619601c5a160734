// What a hero carries is part of the game, so it is saved and replayed. Only its player is shown it.
fn fields() {
    #{ items: [] }
}

fn on_message(message, source, kind) {
    if message == "found" {
        this.items.push(kind);
        print(`${this.entity.name} finds the ${kind}`);
    }
}
