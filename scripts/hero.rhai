// A third-person character: walks relative to a camera, jumps, and returns to a checkpoint when things go wrong.
// Its entity needs a CHARACTER, and sounds named "step", "jump" and "caught".

// Seconds for which a jump still works after running off an edge, and for which an early press is remembered.
const GRACE = 0.12;
// Metres between footsteps.
const STRIDE = 1.25;

fn fields() {
    #{
        model: entity_field(),
        camera: entity_field(),
        walk_speed: 4.8,
        run_speed: 7.2,
        jump_speed: 8.2,
        sea_level: 0.0,
    }
}

fn on_start() {
    this.checkpoint = this.entity.position;
    this.motion = vec3(0, 0, 0);
    this.airborne = 0.0;
    this.jump_wanted = 0.0;
    this.digging = 0.0;
    this.walked = 0.0;
    this.cheering = false;
}

fn on_update(dt) {
    let stick = if this.cheering { vec2(0, 0) } else { this.input.vector("Move").clamp_length(1) };
    let heading = rotation_y(this.camera.rotation.yaw) * vec3(stick.x, 0, -stick.y);

    this.steer(heading, dt);
    this.leap(dt);
    this.animate(dt);

    if this.entity.position.y < this.sea_level - 0.4 {
        play_sound("sounds/splash.wav", this.entity.position, 0.8);
        this.respawn();
    }
}

fn on_message(message, source) {
    switch message {
        "checkpoint" => this.checkpoint = source.world_position,
        "dug" => this.digging = 0.3,
        "won" => {
            this.cheering = true;
            this.camera.send("won");
        }
        "caught" => {
            this.entity.play_sound("caught");
            this.respawn();
        }
    }
}

fn steer(heading, dt) {
    let speed = if this.input.pressed("Sprint") { this.run_speed } else { this.walk_speed };
    let grip = if this.entity.grounded { 50.0 } else { 28.0 };
    this.motion = this.motion.move_towards(heading * speed, grip * dt);
    this.entity.walk(this.motion);

    if heading.length() > 0.1 {
        this.entity.rotation = this.entity.rotation.rotate_towards(look_rotation(heading), 14.0 * dt);
    }
}

fn leap(dt) {
    this.airborne = if this.entity.grounded { 0.0 } else { this.airborne + dt };
    this.jump_wanted = if this.input.just_pressed("Jump") { global::GRACE } else { max(this.jump_wanted - dt, 0.0) };

    if this.jump_wanted > 0.0 && this.airborne < global::GRACE && !this.cheering {
        this.entity.jump(this.jump_speed);
        this.entity.play_sound("jump");
        this.jump_wanted = 0.0;
        this.airborne = global::GRACE;
    }
}

fn animate(dt) {
    let speed = this.motion.length();
    this.digging = max(this.digging - dt, 0.0);

    let clip = if this.cheering {
        "Cheer"
    } else if this.airborne >= global::GRACE {
        "Jump"
    } else if this.digging > 0.0 {
        "Dig"
    } else if speed > 0.3 {
        "Run"
    } else {
        "Idle"
    };
    if this.model.animation != clip {
        this.model.play_animation(clip, 0.12);
    }
    this.model.animation_speed = if clip == "Run" { max(speed / this.walk_speed, 0.5) } else { 1.0 };

    if clip == "Run" {
        this.walked += speed * dt;
        if this.walked > global::STRIDE {
            this.walked = 0.0;
            this.entity.set_sound_rate("step", random(0.85, 1.15));
            this.entity.play_sound("step");
        }
    }
}

fn respawn() {
    this.entity.position = this.checkpoint;
    this.entity.velocity = vec3(0, 0, 0);
    this.motion = vec3(0, 0, 0);
}
