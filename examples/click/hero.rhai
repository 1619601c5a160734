fn on_start() { this.goal = this.entity.position; }
fn on_command(name, point, player) {
    if name == "go" && player == this.entity.player { this.goal = point; }
}
fn on_update(dt) {
    this.entity.position = this.entity.position.move_towards(this.goal, 6 * dt);
}
