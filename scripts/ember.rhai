// A pickup. Its trigger is on a collision layer that meets only the hero's.

fn fields() {
    #{ quest: entity_field() }
}

fn on_start() {
    this.gathered = false;
}

fn on_trigger_enter(other) {
    if this.gathered {
        return;
    }
    this.gathered = true;
    this.quest.send("ember");
    this.entity.burst_particles("burst", 90);
    this.entity.light_energy *= 4.0;
    play_sound("sounds/ember.wav", 0.6);
    after(0.12, "vanish");
}

fn vanish() {
    this.entity.destroy();
}
