// Brings a body back to where it began if it is pushed into the sea.

fn on_start() {
    this.home = this.entity.position;
    every(1, "look_for_trouble");
}

fn look_for_trouble() {
    if this.entity.position.y < 0.0 {
        this.entity.position = this.home + vec3(0, 3, 0);
        this.entity.rotation = quat();
        this.entity.velocity = vec3(0, 0, 0);
        this.entity.angular_velocity = vec3(0, 0, 0);
    }
}
