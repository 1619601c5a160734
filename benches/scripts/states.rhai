// A guard that idles, chases, attacks and rests.

fn fields() {
    #{ state: "idle", clock: 0.0, stamina: 10, hits: 0 }
}

fn on_update(dt) {
    this.clock += dt;
    switch this.state {
        "idle" => if this.clock > 0.1 && random() < 0.3 { this.enter("chase"); },
        "chase" => {
            this.entity.position.z -= 3.0 * dt;
            if this.clock > 0.2 { this.enter("attack"); }
        }
        "attack" => {
            this.hits += 1;
            this.stamina -= 2;
            if this.stamina <= 0 { this.enter("rest"); }
        }
        _ => {
            this.stamina = min(this.stamina + 1, 10);
            if this.stamina == 10 { this.enter("idle"); }
        }
    }
}

fn enter(state) {
    this.state = state;
    this.clock = 0.0;
}
