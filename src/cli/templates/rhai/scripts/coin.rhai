// Spins until the player touches it.
fn on_update(dt) {
    this.entity.rotation = rotation_y(3 * dt) * this.entity.rotation;
}

fn on_trigger_enter(other) {
    if other.tag == "Player" {
        find("score").send("coin");
        this.entity.destroy();
    }
}
