fn on_update(dt) {
    if tick() % 30 == 0 {
        print(`tick ${tick()}`);
    }
}
