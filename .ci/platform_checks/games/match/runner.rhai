// Walks and jumps, and counts what it does while all three players are present.
fn fields() {
    #{ metres: 0.0, jumps: 0, has_played: false }
}

fn on_update(dt) {
    let stick = this.input.vector("Move");
    // The turn brings sines into the game.
    let velocity = rotation_y(tick() * 0.01) * vec3(stick.x, 0, -stick.y) * 4.0;
    this.entity.walk(velocity);
    let jumps = this.input.just_pressed("Jump") && this.entity.grounded;
    if jumps {
        this.entity.jump(3);
    }

    if players().len() == 3 {
        this.metres += velocity.length() * dt;
        if jumps {
            this.jumps += 1;
        }
    }
    if !this.has_played && this.metres > 30 && this.jumps >= 5 {
        this.has_played = true;
        print(`${this.entity.name} has played`);
    }
}
