// Walks a route, and catches whoever stays in its sight. The looking is done by `Sight`, a component written in Rust.

fn fields() {
    #{
        route: list_of(entity_field()),
        speed: 1.7,
        // Seconds that it looks about at each waypoint.
        rest: 1.0,
        // Seconds in sight before the intruder is caught.
        patience: 0.8,
    }
}

fn on_start() {
    this.model = this.entity.find_child("Guard model");
    this.lamp = this.entity.find_child("Guard lamp");
    this.next = 0;
    this.resting = 0.0;
    this.suspect(0.0);
}

fn on_update(dt) {
    let intruder = this.entity["Sight"].sees;
    // Its player may have left since it was seen.
    if intruder != () && intruder.alive {
        this.challenge(intruder, dt);
    } else if this.suspicion > 0.0 {
        this.suspect(max(this.suspicion - 0.6 * dt, 0.0));
        this.act("Watch");
    } else {
        this.patrol(dt);
    }
}

// Its lamp turns from blue to red.
fn suspect(suspicion) {
    this.suspicion = suspicion;
    this.lamp.light_color = color(0.5, 0.8, 1).lerp(color(1, 0.05, 0.02), min(3.0 * suspicion, 1.0));
}

fn challenge(intruder, dt) {
    if this.suspicion == 0.0 {
        this.entity.play_sound("hoot");
    }
    this.act("Alarm");
    this.turn_to(intruder.world_position, dt);
    this.suspect(this.suspicion + dt / this.patience);
    if this.suspicion >= 1.0 {
        intruder.send("caught");
        this.suspicion = 0.5;
    }
}

fn patrol(dt) {
    if this.resting > 0.0 || this.route.is_empty() {
        this.resting -= dt;
        this.act("Watch");
        return;
    }
    let goal = this.route[this.next].world_position;
    let way = (goal - this.entity.position).flat();
    if way.length() < 0.1 {
        this.next = (this.next + 1) % this.route.len();
        this.resting = this.rest;
    } else {
        this.act("March");
        this.turn_to(goal, dt);
        this.entity.walk(way.normalized() * this.speed);
    }
}

fn turn_to(point, dt) {
    let wanted = look_rotation((point - this.entity.position).flat());
    this.entity.rotation = this.entity.rotation.rotate_towards(wanted, 3.0 * dt);
}

fn act(clip) {
    if this.model.animation != clip {
        this.model.play_animation(clip, 0.2);
    }
}
