fn on_update(dt) {
    this.entity.rotate(euler(2 * dt, dt, 0));
}

fn on_trigger_enter(other) {
    if other.id == "marble" {
        this.entity.destroy();
    }
}
