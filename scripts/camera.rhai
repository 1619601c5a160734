// A camera that orbits its target, and comes closer when something is in the way.

fn fields() {
    #{
        target: entity_field(),
        // Where it flies to when the game is won, or its target has gone.
        overview: entity_field(),
        distance: ranged(7.5, 2, 30),
        yaw: 0.0,
        pitch: -0.13,
    }
}

fn on_start() {
    this.reach = this.distance;
    this.flight = ();
    if this.target.alive {
        this.pivot = this.aim();
        this.orbit();
    }
    capture_cursor(true);
}

fn on_update(dt) {
    if this.flight == () && !this.target.alive {
        this.flight = 0.0;
    }
    if this.flight != () {
        this.fly(dt);
        return;
    }
    let look = this.input.vector("Look");
    this.yaw = wrap_angle(this.yaw - look.x * 2.4 * dt);
    this.pitch = clamp(this.pitch + look.y * 1.6 * dt, -1.2, 0.25);

    // It follows a jump more lazily than a run.
    this.pivot += (this.aim() - this.pivot) * vec3(10, 5, 10) * dt;

    let backwards = euler(this.yaw, this.pitch, 0) * vec3(0, 0, 1);
    let hit = cast_sphere(this.pivot, 0.3, backwards, this.distance, #{ layers: ["Default"] });
    let room = if hit == () { this.distance } else { max(hit.distance, 0.6) };
    this.reach = min(room, lerp(this.reach, room, 3.0 * dt));
    this.orbit();
}

fn on_message(message, source) {
    if message == "won" {
        this.flight = 0.0;
    }
}

fn aim() {
    this.target.world_position + vec3(0, 1.5, 0)
}

fn orbit() {
    this.entity.rotation = euler(this.yaw, this.pitch, 0);
    this.entity.position = this.pivot - this.entity.forward * this.reach;
}

fn fly(dt) {
    this.flight += dt;
    let share = smoothstep(1, 3, this.flight) * 2.0 * dt;
    // It climbs twice as fast as it travels, to clear the roofs.
    this.entity.position += (this.overview.position - this.entity.position) * vec3(1, 2, 1) * share;
    this.entity.rotation = this.entity.rotation.slerp(this.overview.rotation, share);
}
