// Goes into the bag of the first hero to reach it.
fn on_update(dt) {
    this.entity.rotate(euler(0, 1.5 * dt, 0));
    for hero in find_tagged("Hero") {
        if hero.position.distance(this.entity.position) < 1 {
            hero.send("found", this.entity.name);
            this.entity.destroy();
            return;
        }
    }
}
