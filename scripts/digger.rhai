// Digs the block in front of a character, and lays it again elsewhere.

// Block types from 1 up to this one are soft enough to dig.
const SAND = 4;

fn fields() {
    // An outline, one block across, with a particle system.
    #{ cursor: entity_field() }
}

fn on_start() {
    this.carried = [];
}

fn on_update(dt) {
    // Blocks are centred on whole coordinates, so rounding a point gives its cell.
    let feet = (this.entity.position - vec3(0, 0.4, 0)).round();
    let ahead = feet + this.facing();
    let soft = soft_block(ahead);
    let gap = if this.carried.is_empty() { () } else { gap_in_floor(feet, ahead) };

    // Only walls and gaps are outlined: nearly all of the ground is soft.
    let outlined = if soft != () && soft.y >= feet.y { soft } else { gap };
    this.cursor.visible = outlined != () && this.entity.grounded;
    if outlined != () {
        this.cursor.position = outlined;
    }

    if this.input.just_pressed("Dig") && soft != () {
        this.carried.push(block_at(soft));
        this.change(soft, 0, "sounds/dig.wav");
    } else if this.input.just_pressed("Place") && !this.carried.is_empty() {
        // A block that would touch the character goes one further.
        let cell = gap ?? if is_free(ahead) { ahead } else { ahead + this.facing() };
        if is_free(cell) {
            this.change(cell, this.carried.pop(), "sounds/place.wav");
        }
    }
}

fn change(cell, block, sound) {
    set_block(cell, block);
    play_sound(sound, cell);
    this.cursor.position = cell;
    this.cursor.burst_particles(24);
    this.entity.send("dug");
}

// North, south, east or west: whichever is nearest to the way that the character faces.
fn facing() {
    let forward = this.entity.forward;
    if abs(forward.x) > abs(forward.z) { vec3(sign(forward.x), 0, 0) } else { vec3(0, 0, sign(forward.z)) }
}

// The block at head height, at the feet or in the ground: the first that is soft, or `()`.
fn soft_block(ahead) {
    for rise in [1, 0, -1] {
        let cell = ahead + vec3(0, rise, 0);
        if block_at(cell) in 1..=global::SAND {
            return cell;
        }
    }
}

// Where the floor ends, or `()`. A character on the very edge is already over the gap.
fn gap_in_floor(feet, ahead) {
    for above in [feet, ahead] {
        let cell = above - vec3(0, 1, 0);
        if block_at(above) == 0 && block_at(cell) == 0 && is_free(cell) {
            return cell;
        }
    }
}

fn is_free(cell) {
    block_at(cell) == 0 && overlap_box(cell, vec3(0.9, 0.9, 0.9)).is_empty()
}
