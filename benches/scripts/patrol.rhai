fn fields() {
    #{ speed: 2.0 }
}

fn on_update(dt) {
    let x = this.entity.position.x + this.speed * dt;
    if x > 100.0 { this.speed = -2.0; } else if x < 0.0 { this.speed = 2.0; }
    this.entity.position.x = x;
}
