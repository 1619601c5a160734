fn on_update(dt) {
    debug_box(vec3(0, 1, 0), vec3(2, 2, 2));
}
