// A trigger that is both a checkpoint and a line of advice.

fn fields() {
    #{ quest: entity_field(), text: "" }
}

fn on_trigger_enter(other) {
    other.send("checkpoint");
    this.quest.send("checkpoint", other.player);
    this.quest.send("say", #{ text: this.text, player: other.player });
}
