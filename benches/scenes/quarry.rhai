// Raises a hill around the corner of four chunks, then sets diggers on it and drops bombs.

const EAST = 32;

fn fields() {
    #{ dug: 0 }
}

fn on_start() {
    for x in -12..12 {
        for z in -12..12 {
            let top = to_int(3.0 + 1.5 * sin(x * 0.4) * cos(z * 0.3));
            for y in -2..=top {
                set_block(global::EAST + x, y, z, 1 + (x + y + z + 30) % 3);
            }
        }
    }
    for index in 0..8 {
        let outwards = rotation_y(index * TAU() / 8);
        let digger = create("parts/digger.scene.json", vec3(global::EAST, 5.5, 0) + outwards * vec3(0, 0, -3));
        digger.rotation = outwards;
    }
    every(0.1, "drop_bomb");
}

fn drop_bomb() {
    let bomb = create("parts/bomb.scene.json", vec3(global::EAST + random(-9, 9), 8, random(-9, 9)));
    bomb.velocity = vec3(random(-2, 2), -8, random(-2, 2));
}

// Whoever digs sends the point.
fn on_message(message, source, point) {
    let cell = point.round();
    let x = to_int(cell.x);
    let y = to_int(cell.y);
    let z = to_int(cell.z);
    if block_at(x, y, z) != 0 {
        set_block(x, y, z, 0);
        this.dug += 1;
    }
}
