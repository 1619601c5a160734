// Knocks out each block that it hits hard, until its fuse ends.

fn on_start() {
    after(1.5, "vanish");
}

fn on_collision_enter(other, contact) {
    if other.id == "quarry" && contact.impulse > 2.0 {
        other.send("dig", contact.point - contact.normal * 0.5);
    }
}

fn vanish() {
    this.entity.destroy();
}
