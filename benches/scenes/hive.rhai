// Keeps up the number of agents.

fn fields() {
    #{ population: 1000, born: 0 }
}

fn on_start() {
    for index in 0..this.population {
        this.hatch();
    }
}

fn on_message(message, source) {
    if message == "died" {
        this.hatch();
    }
}

fn hatch() {
    create("parts/agent.scene.json", this.entity.position + random_direction() * random(1, 8));
    this.born += 1;
}
