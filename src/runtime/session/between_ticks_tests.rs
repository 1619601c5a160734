//! What local code finds in a frame that lies between two ticks, as it does with a window.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Vec2, Vec3, vec3};
use tickstone_appearance::{MAIN_VIEW, PoseHistory, View, ViewCamera};
use tickstone_assets::{MeshRef, Shape};
use tickstone_physics::{Collider, RigidBody, SimPhysics};
use tickstone_sim::Transform;

use crate::game::Game;
use crate::local::{FrameTime, follow_renderer};

#[test]
fn a_moving_entity_is_picked_and_followed_where_it_is_drawn() {
    for has_body in [false, true] {
        let game = Game::new().system(|sim| {
            let cube = sim.find("cube").unwrap();
            sim.set(cube, Transform::at(Vec3::X * 4.0 * (sim.time.tick + 1) as f32));
        });
        let mut session = game.local_system(|_, _| {}).start().unwrap();
        let cube = session.sim.spawn("cube", (Transform::IDENTITY, MeshRef::shape(Shape::Box)));
        if has_body {
            session.sim.add_collider(cube, Collider::default()).unwrap();
            session.sim.add_rigid_body(cube, RigidBody::animated()).unwrap();
        }

        let poses = Rc::new(RefCell::new(PoseHistory::default()));
        for _ in 0..2 {
            session.step().unwrap();
            poses.borrow_mut().record(&session.sim);
        }
        let main = View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 1.0]);
        follow_renderer(session.side.own(), vec![(MAIN_VIEW.to_owned(), main)], poses);
        // A quarter of the way from x = 4 to x = 8.
        session.run_frame(FrameTime { dt: 0.004, own_ticks: 0, blend: 0.25 });

        let sim = &session.sim;
        let mut local = session.side.local();
        assert_eq!(local.drawn_transform(sim, cube).position, Vec3::X * 5.0);
        let mut pick_above = |x: f32| {
            local.set_camera(Transform::at(vec3(x, 10.0, 0.0)).looking_at(Vec3::X * x));
            local.pick_at(sim, Vec2::splat(0.5))
        };
        let hit = pick_above(5.25).unwrap();
        assert!(hit.entity == cube && hit.point.abs_diff_eq(vec3(5.25, 0.5, 0.0), 1e-4), "{hit:?}");
        assert_eq!(pick_above(8.0), None);
    }
}
