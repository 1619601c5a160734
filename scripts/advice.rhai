// Shows a line of advice for a while. It is on the player's side, so that `{Jump}` can become this player's own key.

const ACTIONS = ["Move", "Jump", "Dig", "Place", "Pause"];

fn fields() {
    #{ timer: () }
}

// The advice has a `text`, and the `player` whom it is for, or `()` for all.
fn on_message(message, source, advice) {
    if message == "say" && (advice.player == () || advice.player == local_player()) {
        let text = advice.text;
        for action in global::ACTIONS {
            text.replace(`{${action}}`, action_label(action));
        }
        control("Advice").set(#{ text: text, visible: true });
        cancel_timer(this.timer);
        this.timer = after(4, "hush");
    }
}

fn hush() {
    control("Advice").hide();
}
