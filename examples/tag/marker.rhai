// Floats over whoever is it, and changes sides at a touch.
fn fields() {
    #{ chaser: entity_field(), quarry: entity_field(), truce: 0.0 }
}

fn on_update(dt) {
    this.truce -= dt;
    if this.truce <= 0 && (this.chaser.position - this.quarry.position).length() < 1.1 {
        let caught = this.quarry;
        this.quarry = this.chaser;
        this.chaser = caught;
        this.truce = 2.0;
        print(`${caught.name} is it`);
    }
    this.entity.position = this.chaser.position + vec3(0, 1.4, 0);
}
