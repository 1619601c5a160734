// Arrives at a point, then picks another.

fn fields() {
    #{ goal: vec3(1, 0, 0), velocity: vec3(0, 0, 0), top_speed: 6.0, top_force: 20.0 }
}

fn on_update(dt) {
    let offset = this.goal - this.entity.position;
    let distance = offset.length();
    if distance < 0.5 {
        this.goal = vec3(random(-3, 3), 0, random(-3, 3));
    }
    let wanted = offset.normalized() * min(this.top_speed, distance * 4.0);
    this.velocity += (wanted - this.velocity).clamp_length(this.top_force * dt);
    this.entity.position += this.velocity * dt;
}
