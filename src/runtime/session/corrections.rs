//! Hiding the jump that a rollback makes in the picture.

use super::Session;
use crate::local::drawn_poses;

impl Session {
    /// Runs `correct`, which replaces the game with another course of it at the same tick, as a rollback does. A window
    /// goes on drawing each entity where it was, and eases it from there. The game is not touched.
    pub(crate) fn with_correction(&mut self, correct: impl FnOnce(&mut Session)) {
        let Some(poses) = drawn_poses(self.side.own()) else { return correct(self) };
        poses.borrow_mut().begin_correction(&self.sim);
        correct(self);
        poses.borrow_mut().end_correction(&self.sim);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::f32::consts::PI;
    use std::rc::Rc;

    use glam::{Quat, Vec2, Vec3, vec3};
    use hecs::Entity;
    use tickstone_appearance::{Camera, MAIN_VIEW, PoseHistory, View, ViewCamera};
    use tickstone_assets::{MeshRef, Shape};
    use tickstone_sim::Transform;

    use super::*;
    use crate::game::Game;
    use crate::local::{FrameTime, follow_renderer};

    /// A session as a window runs it. Its hero moves along X, and carries a camera 5 metres along its own Z.
    struct Shown {
        session: Session,
        poses: Rc<RefCell<PoseHistory>>,
        hero: Entity,
    }

    impl Shown {
        fn new(metres_per_tick: f32) -> Self {
            let game = Game::new().system(move |sim| {
                let hero = sim.find("hero").unwrap();
                let pose = sim.transform(hero);
                sim.set(hero, Transform { position: pose.position + Vec3::X * metres_per_tick, ..pose });
            });
            let mut session = game.local_system(|_, _| {}).start().unwrap();
            let hero = session.sim.spawn("hero", (Transform::IDENTITY, MeshRef::shape(Shape::Box)));
            let eye = session.sim.spawn("eye", (Transform::IDENTITY, Camera::default()));
            session.sim.set_parent(eye, Some(hero)).unwrap();
            session.sim.set(eye, Transform::at(Vec3::Z * 5.0));

            let poses = Rc::new(RefCell::new(PoseHistory::default()));
            let main = View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 1.0]);
            follow_renderer(session.side.own(), vec![(MAIN_VIEW.to_owned(), main)], poses.clone());
            let mut shown = Self { session, poses, hero };
            shown.tick();
            shown.tick();
            shown
        }

        fn tick(&mut self) {
            self.session.step().unwrap();
            self.poses.borrow_mut().record(&self.session.sim);
        }

        fn correct(&mut self, shift: Vec3, turn: f32) {
            let pose = self.session.sim.transform(self.hero);
            let rotation = Quat::from_rotation_y(turn) * pose.rotation;
            let corrected = Transform { position: pose.position + shift, rotation, ..pose };
            self.session.with_correction(|session| session.sim.set(self.hero, corrected));
        }

        /// Runs a frame, and returns where it shows the hero and the camera.
        fn frame(&mut self, dt: f32, blend: f32) -> (Vec3, Vec3) {
            self.session.run_frame(FrameTime { dt, own_ticks: 0, blend });
            let (sim, local) = (&self.session.sim, self.session.side.local());
            (local.drawn_transform(sim, self.hero).position, local.camera(sim).position)
        }
    }

    #[track_caller]
    fn assert_near(found: Vec3, expected: Vec3) {
        assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
    }

    #[test]
    fn an_entity_its_child_and_its_marker_are_eased_over_150_milliseconds() {
        let mut shown = Shown::new(0.0);
        let marker = shown.session.local().add_marker(Shape::Box, Vec3::ZERO).follow(shown.hero, Vec3::Y).id();
        shown.correct(Vec3::X * 2.0, 0.0);
        let hash = shown.session.sim.hash();

        // After half of the time, a quarter of the way is left.
        for (dt, x) in [(0.0, 0.0), (0.075, 1.5), (0.076, 2.0)] {
            assert!(shown.poses.borrow().is_easing());
            let (hero, camera) = shown.frame(dt, 1.0);
            assert_near(hero, Vec3::X * x);
            assert_near(camera, vec3(x, 0.0, 5.0));
            assert_near(shown.session.side.own().world_position(marker.0.get()), vec3(x, 1.0, 0.0));
            let hit = shown.session.side.local().pick_at(&shown.session.sim, Vec2::splat(0.5)).unwrap();
            assert_near(hit.point, vec3(x, 0.0, 0.5));
        }
        assert!(!shown.poses.borrow().is_easing());
        assert_eq!(shown.session.sim.hash(), hash);
    }

    #[test]
    fn a_moving_entity_keeps_its_speed_between_ticks_and_across_the_next() {
        let mut shown = Shown::new(1.0);
        shown.correct(vec3(-2.0, 0.0, 1.0), 0.0);
        assert_near(shown.frame(0.0, 0.25).0, Vec3::X * 1.25);
        shown.tick();
        assert_near(shown.frame(0.0, 0.25).0, Vec3::X * 2.25);
        assert_near(shown.frame(0.2, 0.25).0, vec3(0.25, 0.0, 1.0));
    }

    #[test]
    fn a_child_swings_round_with_its_parent() {
        let mut shown = Shown::new(0.0);
        // The camera ends 7 metres from where it was, which on its own would snap.
        shown.correct(Vec3::ZERO, PI / 2.0);
        assert_near(shown.frame(0.0, 0.5).1, Vec3::Z * 5.0);
        let (_, camera) = shown.frame(0.05, 0.5);
        assert!((camera.length() - 5.0).abs() < 1e-3 && camera.x > 1.0 && camera.z > 1.0, "{camera}");
        assert_near(shown.frame(0.11, 0.5).1, Vec3::X * 5.0);
    }

    #[test]
    fn a_second_correction_goes_on_from_what_is_shown_and_an_empty_one_delays_nothing() {
        let mut shown = Shown::new(0.0);
        shown.correct(Vec3::X * 2.0, 0.5);
        let (hero, camera) = shown.frame(0.075, 1.0);
        shown.correct(Vec3::Y, -1.0);
        assert_near(shown.frame(0.0, 1.0).0, hero);
        assert_near(shown.frame(0.0, 1.0).1, camera);

        shown.frame(0.1, 1.0);
        shown.session.with_correction(|_| {});
        assert_near(shown.frame(0.051, 1.0).0, vec3(2.0, 1.0, 0.0));
    }

    #[test]
    fn a_long_jump_is_shown_at_once_even_between_ticks() {
        let mut shown = Shown::new(0.0);
        shown.correct(Vec3::X * 6.0, 0.0);
        let (hero, camera) = shown.frame(0.0, 0.25);
        assert_near(hero, Vec3::X * 6.0);
        assert_near(camera, vec3(6.0, 0.0, 5.0));
    }

    #[test]
    fn a_restore_and_the_same_ticks_again_leave_nothing_to_ease() {
        let mut shown = Shown::new(1.0);
        let confirmed = shown.session.sim.snapshot().unwrap();
        shown.tick();
        shown.session.with_correction(|session| {
            session.restore(&confirmed);
            session.step().unwrap();
        });
        assert!(!shown.poses.borrow().is_easing());
        assert_near(shown.frame(0.0, 0.5).0, Vec3::X * 2.5);
    }
}
