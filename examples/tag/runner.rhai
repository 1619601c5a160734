// `this.input` is that of the player whom the entity's Player row names.
fn fields() {
    #{ speed: 5.0 }
}

fn on_start() {
    this.home = this.entity.position;
}

fn on_update(dt) {
    let stick = this.input.vector("Move");
    this.entity.walk(vec3(stick.x, 0, -stick.y) * this.speed);
    if this.input.just_pressed("Jump") && this.entity.grounded {
        this.entity.jump(5);
    }
    if this.entity.position.y < -10 {
        this.entity.position = this.home;
    }
}
