// Local: a click on the ground asks the game for a move.
fn on_frame(dt) {
    if this.input.just_pressed("Go") && pick_ground() != () {
        send_command("go", pick_ground());
    }
}
