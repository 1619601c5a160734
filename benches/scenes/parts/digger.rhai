// Walks in a wide curve, and digs whatever lies ahead of its feet.

fn on_start() {
    every(0.25, "dig");
}

fn on_update(dt) {
    this.entity.rotate(rotation_y(0.4 * dt));
    this.entity.walk(this.entity.forward * 3);
}

fn dig() {
    let hit = raycast(this.entity.position, this.entity.forward - vec3(0, 0.7, 0), 2);
    if hit != () && hit.entity.id == "quarry" {
        hit.entity.send("dig", hit.point - hit.normal * 0.5);
    }
}
