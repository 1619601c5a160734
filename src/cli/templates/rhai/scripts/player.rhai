// WASD or the arrow keys walk, and Space jumps.
fn fields() {
    #{ speed: 5.0, jump_speed: 5.5 }
}

fn on_update(dt) {
    let stick = this.input.vector("Move");
    this.entity.walk(vec3(stick.x, 0, -stick.y) * this.speed);
    if this.input.just_pressed("Jump") && this.entity.grounded {
        this.entity.jump(this.jump_speed);
    }
    if this.entity.position.y < -10 {
        restart_scene();
    }
}
