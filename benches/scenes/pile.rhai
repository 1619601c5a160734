// Builds a leaning tower of boxes over a paddle, with a chain beside it for each kind of joint.

fn on_start() {
    for index in 0..200 {
        let cell = vec3(index % 5 - 2, index / 25, index / 5 % 5 - 2);
        let block = create("parts/box.scene.json", cell * 1.2 + vec3(0.15 * cell.y, 1.5, 0));
        block.rotation = euler(random(-0.3, 0.3), random(-0.3, 0.3), 0);
    }

    let paddle = create("parts/box.scene.json", vec3(0, 0.4, 0));
    paddle.scale = vec3(9, 0.6, 0.4);
    paddle.add_attachment("CONSTRAINT", #{ target: find("floor"), motor: true, motorSpeed: 60, motorMaxForce: 5000 });

    for (kind, index) in ["FIXED", "BALL", "HINGE", "SLIDER", "SPRING", "CUSTOM"] {
        hang_chain(kind, vec3(-10, 6, 1.5 * index - 4));
    }
}

fn hang_chain(kind, start) {
    let previous = find("floor");
    let axes = ["LINEAR_X", "LINEAR_Y", "LINEAR_Z"].map(|axis| #{ axis: axis, mode: "spring", stiffness: 400 });
    for index in 0..6 {
        let link = create("parts/box.scene.json", start + vec3(index, 0, 0));
        link.add_attachment("CONSTRAINT", #{
            constraintType: kind,
            target: previous,
            pivot: vec3(-0.6, 0, 0),
            axis: vec3(0, 1, 2),
            useLimits: kind == "SLIDER",
            min: -0.3,
            max: 0.3,
            axes: axes,
        });
        previous = link;
    }
}
