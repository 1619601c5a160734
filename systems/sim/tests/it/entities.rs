use glam::{Quat, Vec3, vec3};
use tickstone_sim::Transform;

use crate::game;

#[test]
fn a_child_follows_its_parents_turn_and_stretch() {
    let mut sim = game(|_| {});
    let rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let parent = sim.spawn("parent", (Transform { position: Vec3::Y, rotation, scale: Vec3::splat(2.0) },));
    let child = sim.spawn("child", (Transform::at(Vec3::X),));
    sim.set_parent(child, Some(parent)).unwrap();
    assert!(sim.world_position(child).abs_diff_eq(vec3(0.0, 1.0, -2.0), 1e-6));
    assert!(sim.world_matrix(child).transform_point3(Vec3::ZERO).abs_diff_eq(vec3(0.0, 1.0, -2.0), 1e-6));

    sim.set_world_pose(child, vec3(4.0, 1.0, 0.0), Quat::IDENTITY);
    assert!(sim.transform(child).position.abs_diff_eq(vec3(0.0, 0.0, 2.0), 1e-6));
}

#[test]
fn a_cycle_of_parents_is_refused_with_its_chain() {
    let mut sim = game(|_| {});
    let [a, b] = ["a", "b"].map(|name| sim.spawn(name, ()));
    sim.set_parent(b, Some(a)).unwrap();
    assert_eq!(sim.set_parent(a, Some(b)).unwrap_err().message(), "a cycle of parents: \"a\" -> \"b\" -> \"a\"");
    assert_eq!(sim.parent(a), None);
}

#[test]
fn destroying_takes_the_children_and_a_restore_brings_all_back() {
    let mut sim = game(|_| {});
    let [root, parent, child] = ["root", "parent", "child"].map(|name| sim.spawn(name, ()));
    sim.set_parent(parent, Some(root)).and_then(|()| sim.set_parent(child, Some(parent))).unwrap();
    let before = sim.snapshot().unwrap();
    sim.destroy(parent);
    assert!(!sim.is_alive(child) && sim.world.contains(child) && sim.find("child").is_none());
    sim.step(&[]);
    assert_eq!((sim.world.len(), sim.children(root)), (1, vec![]));
    sim.restore(&before);
    assert_eq!((sim.find("child"), sim.descendants(root)), (Some(child), vec![parent, child]));
}

#[test]
fn an_id_is_found_in_its_own_group_first_and_before_a_name() {
    let mut sim = game(|_| {});
    let group = sim.new_group();
    let [by_name, by_id, local, neighbour] =
        [("x", "door", 0), ("door", "y", 0), ("door", "z", group), ("n", "n", group)].map(|(id, name, group)| {
            let entity = sim.world.spawn(());
            sim.identify(entity, id, name, group);
            entity
        });
    assert_eq!((sim.find("door"), sim.find_near(neighbour, "door")), (Some(by_id), Some(local)));
    assert_eq!(sim.find_near(neighbour, "x"), Some(by_name));
}
