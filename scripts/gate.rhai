// Swings its doors to face north when it is told to "open".

fn fields() {
    #{ doors: list_of(entity_field()), open: false }
}

fn on_message(message, source) {
    if message == "open" {
        this.open = true;
        this.entity.play_sound("gate");
    }
}

fn on_update(dt) {
    if this.open {
        for door in this.doors {
            door.rotation = door.rotation.rotate_towards(rotation_y(PI() / 2), 0.65 * dt);
        }
    }
}
