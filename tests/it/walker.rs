//! The README's game in Rust.

use crate::support::{Project, example, position, run_command};

#[test]
fn the_walker_example_walks_at_its_speed_and_is_the_readmes_code() {
    let project = Project::new().with("input.json", r#"[{"tick": 0, "action": "Move", "value": [0, 1]}]"#);
    let mut walker = example("walker");
    walker.args("--headless --ticks 120 --input input.json --dump end.json".split(' ')).current_dir(project.root());
    run_command(&mut walker).succeeds();
    // Two seconds at 3 m/s.
    assert!(position(&project.json("end.json"), "ball").distance([0.0, 0.5, -6.0].into()) < 1e-3);

    // The README has everything after the example's opening comment.
    let (_, code) = include_str!("../../examples/walker/main.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../../README.md").contains(code));
}
