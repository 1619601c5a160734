// Scripts and Rust systems share one game. Save this file while it runs, and the change shows at once.
fn fields() {
    #{ speed: 3.0 }
}

fn on_update(dt) {
    this.entity.rotation = rotation_y(this.speed * dt) * this.entity.rotation;
}
