// Local, and under a Player row: only this hero's player has the bag, the disc and the mark of a click.
fn on_start() {
    this.shown = [];
    let disc = add_marker("cylinder", vec3(0, 0, 0));
    disc.scale = vec3(1.5, 0.02, 1.5);
    disc.color = color(1, 1, 1, 0.4);
    disc.follow(this.entity, vec3(0, 0.02, 0));
    this.entity.control("Title").set("text", `${this.entity.name}'s bag`);
    set_window_title(`Click to move: ${this.entity.name}`);
}

fn on_frame(dt) {
    // Reading the state, and not the messages, keeps it right after a load or a rollback.
    let items = this.entity["pockets"].items;
    if items != this.shown {
        this.shown = items;
        let lines = "";
        for item in items { lines += item + "\n"; }
        lines.trim();
        this.entity.control("Items").set("text", if lines == "" { "Empty" } else { lines });
    }

    let point = pick_ground();
    if this.input.just_pressed("Go") && point != () {
        let mark = add_marker("cylinder", point);
        mark.scale = vec3(0.5, 0.06, 0.5);
        mark.color = color(1, 0.85, 0.3);
        mark.remove_after(0.4);
    }
}
