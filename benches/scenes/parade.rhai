// Runs in a circle, and cross-fades to the next clip before the last fade has ended.

fn on_start() {
    this.changes = 0;
    this.entity.play_animation("Run");
    every(0.3, "next_clip");
}

fn on_update(dt) {
    this.entity.rotate(rotation_y(0.9 * dt));
    this.entity.position += this.entity.forward * 2.7 * dt;
}

fn next_clip() {
    let clips = this.entity.animations;
    this.entity.play_animation(clips[this.changes % clips.len()], #{ fade: 0.5, speed: 1.1 });
    this.changes += 1;
}
