fn on_frame(dt) {
    find("Ball").highlight(color(0.2, 1, 0.4));
}
