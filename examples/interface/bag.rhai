// A bag whose stars can be dragged from slot to slot, and a ledger of 10,000 rows.

fn on_start() {
    for slot in 0..12 {
        control("Slots").add(#{
            name: `Slot ${slot}`, accepts: ["star"], width: 68, height: 68, padding: 10,
            image: "frame.png", slice: 22, slice_scale: 0.4,
        });
    }
    this.colors = #{ Sun: "#ffffff", Ember: "#ff6a4a", Moss: "#8de07a" };
    for (name, slot) in this.colors.keys() {
        this.put_star(name, control(`Slot ${slot}`));
    }
}

fn on_message(message, source, value) {
    switch message {
        "Open" => this.open(),
        "Shut" => this.slide(#{ visible: false, opacity: 0 }, 60),
        // A drop-down list sends the index of its option.
        "Jump" => control(`Entry ${value * 500}`).scroll_into_view(),
        "Entry" => show_text("An entry of the ledger", 2),
        // A slot sends its own name, with the name of what was dropped on it.
        _ => this.move_star(value, control(message)),
    }
}

fn open() {
    if !has_control("Entry 0") {
        this.fill_ledger();
    }
    this.slide(#{ visible: true, opacity: 1 }, 0);
}

fn slide(shade, down) {
    control("Shade").tween(shade, 0.2);
    control("Window").tween(#{ offset: [0, down] }, 0.3, "back");
}

fn fill_ledger() {
    let ledger = control("Ledger");
    let choices = [];
    for entry in 0..10000 {
        ledger.add(#{ type: "button", name: `Entry ${entry}`, text: `Entry ${entry}`, message: "Entry" });
        if entry % 500 == 0 {
            choices.push(`Entry ${entry}`);
        }
    }
    control("Jump").set("options", choices);
}

fn move_star(name, slot) {
    if slot.children.is_empty() {
        control(name).remove();
        this.put_star(name, slot);
    }
}

fn put_star(name, slot) {
    slot.add(#{
        type: "image", name: name, image: "star.png", color: this.colors[name],
        drag: "star", tooltip: `${name}: drag it to an empty slot`,
    });
}
