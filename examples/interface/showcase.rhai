// Hears from every control of the example, and answers on the screen.

fn on_start() {
    this.clicks = 0;
    for panel in ["Plane", "Cylinder", "Sphere", "Scatter"] {
        for number in 1..=9 {
            let key = create("key.scene.json", vec3(0, 0, 0));
            key.parent = find(panel);
            key.text = if number == 5 { panel } else { number };
        }
    }
}

// A control sends its name unless it has a `message`. A toggle or a slider sends its value too.
fn on_message(message, source, value) {
    switch message {
        "burst" => this.burst(source),
        "Burning" if value => find("Fire").start_particles(),
        "Burning" => find("Fire").stop_particles(),
        "Amount" => show_text(`A burst is now ${to_int(value)} particles`, 2),
        "About" => control("Dialogue").show(),
        "Close" => control("Dialogue").hide(),
    }
}

fn burst(source) {
    find("Fire").burst_particles("fire", to_int(control("Amount").value));
    find("Sign").set_text(`The last burst came from ${source.name}`);
    this.clicks += 1;
    control("Fuel").tween(#{ value: 10 - this.clicks % 10 }, 0.5, "out");
    control("Clicks").set(#{ value: this.clicks, text: `${this.clicks} of 10` });
}
