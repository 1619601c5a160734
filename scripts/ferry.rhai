// A platform that goes to and fro. An ANIMATED body follows its entity, and carries whoever stands on it.

fn fields() {
    #{ crossing: vec3(0, 0, 0), seconds: 4.0, wait: 2.0 }
}

fn on_start() {
    this.home = this.entity.position;
    this.clock = 0.0;
}

fn on_update(dt) {
    let leg = this.wait + this.seconds;
    this.clock = (this.clock + dt) % (2.0 * leg);
    let outward = smoothstep(this.wait, leg, this.clock);
    let homeward = smoothstep(this.wait, leg, this.clock - leg);
    this.entity.position = this.home + this.crossing * (outward - homeward);
}
