// Wanders for a few seconds, then tells the hive and dies.

fn on_start() {
    this.life = random(0, 10);
    this.heading = random(0, TAU());
    this.speed = random(1, 3);
}

fn on_update(dt) {
    this.life -= dt;
    if this.life <= 0.0 {
        find("hive").send("died");
        this.entity.destroy();
        return;
    }
    this.heading += random(-4, 4) * dt;
    this.entity.position += vec3(cos(this.heading), 0, sin(this.heading)) * this.speed * dt;
}
