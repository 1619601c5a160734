//! Hierarchies, names and parallel loops.

use glam::{Quat, Vec3, vec3};
use tickstone_sim::{ParallelQuery, Transform};

use crate::{Marker, plain_game};

#[test]
fn a_child_follows_its_parents_turn_and_stretch() {
    let mut sim = plain_game();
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
    let mut sim = plain_game();
    let [a, b] = ["a", "b"].map(|name| sim.spawn(name, ()));
    sim.set_parent(b, Some(a)).unwrap();
    assert_eq!(sim.set_parent(a, Some(b)).unwrap_err().message(), "a cycle of parents: \"a\" -> \"b\" -> \"a\"");
    assert_eq!(sim.parent(a), None);
}

#[test]
fn destroying_takes_the_children_and_a_restore_brings_all_back() {
    let mut sim = plain_game();
    let [root, parent, child] = ["root", "parent", "child"].map(|name| sim.spawn(name, ()));
    sim.set_parent(parent, Some(root)).unwrap();
    sim.set_parent(child, Some(parent)).unwrap();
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
    let mut sim = plain_game();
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

#[test]
fn one_pass_gives_every_world_matrix_bit_for_bit() {
    let mut sim = plain_game();
    let mut entities = vec![sim.spawn("no transform", ())];
    for index in 1..40 {
        let (rotation, scale) = (Quat::from_rotation_z(index as f32), vec3(1.0, 1.5, -0.5));
        let entity = sim.spawn("link", (Transform { position: Vec3::splat(index as f32), rotation, scale },));
        if index % 7 != 0 {
            sim.set_parent(entity, Some(entities[index / 2])).unwrap();
        }
        entities.push(entity);
    }
    sim.world.despawn(entities.remove(5)).unwrap();

    let mut found = Vec::new();
    for crowd in [0, 20_000] {
        sim.world.extend((0..crowd).map(|index| (Transform::at(Vec3::X * index as f32), Marker)));
        sim.world_matrices(&mut found);
        let mut placed = sim.world.query::<hecs::Entity>().with::<&Transform>();
        assert!(placed.iter().map(|entity| (entity, sim.world_matrix(entity))).eq(found.iter().copied()));
    }
}

#[test]
fn a_parallel_loop_gives_the_hash_of_a_plain_one() {
    for count in [0, 1, 5000] {
        let [mut plain, mut parallel] = [(); 2].map(|()| {
            let mut sim = plain_game();
            sim.world.extend((0..count).map(|index| (Transform::at(Vec3::X * index as f32),)));
            sim.world.extend((0..count / 2).map(|_| (Transform::at(Vec3::Y), Marker)));
            sim
        });
        let turn = |transform: &mut Transform| transform.position = transform.position.cross(Vec3::Z) + 1.0;
        for transform in plain.world.query_mut::<&mut Transform>() {
            turn(transform);
        }
        parallel.world.query_mut::<&mut Transform>().par_for_each(turn);
        assert_eq!(parallel.hash(), plain.hash());
    }
}
