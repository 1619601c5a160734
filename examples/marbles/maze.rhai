// # is a wall, O a hole, * a gem, M the start and G the goal.
const PLAN = [
    "#############",
    "#M....#....*#",
    "#.O.#.#.#O#.#",
    "#...#*..#...#",
    "#O#######.###",
    "#....*#.O.O.#",
    "#.#O#.#.#.#.#",
    "#G#.#.......#",
    "#############",
];

fn fields() {
    #{ marble: entity_field(), table: entity_field(), steepest: 0.16, falls: 0, won: false }
}

fn on_start() {
    for (row, z) in global::PLAN {
        for (mark, x) in row.chars() {
            this.build(mark, vec3(x, 0, z));
        }
    }
    this.marble.position = this.start;
    this.began = time();
}

fn build(mark, cell) {
    let above = cell + vec3(0, 1, 0);
    if mark != 'O' {
        set_block(cell, if mark == 'G' { "goal" } else { "floor" });
    }
    switch mark {
        '#' => set_block(above, "wall"),
        '*' => create("gem.scene.json", above),
        'M' => this.start = above,
        'G' => this.goal = above,
    }
}

fn on_update(dt) {
    let stick = this.input.vector("Move") * this.steepest;
    this.table.rotation = this.table.rotation.rotate_towards(euler(0, stick.y, stick.x), 2 * dt);
    set_gravity(this.table.up * -40);

    if this.marble.position.y < -6 {
        this.falls += 1;
        this.marble.position = this.start;
        this.marble.velocity = vec3(0, 0, 0);
    }

    let gems = find_tagged("Gem").len();
    if this.won {
        if this.input.just_pressed("Jump") { restart_scene(); }
    } else if gems > 0 {
        show_text(`Gems to gather: ${gems}`);
    } else if this.marble.position.distance(this.goal) > 0.5 {
        show_text("Roll to the green square");
    } else {
        this.won = true;
        show_text(`Home in ${to_int(time() - this.began)} seconds. Space plays again.`);
    }
}
