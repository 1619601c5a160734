//! Two views of one game, and a map in the corner. Space switches stereo: `cargo run --example split_screen`

use tickstone::level::{Camera, Projection};
use tickstone::prelude::*;
use tickstone::render::{MAIN_VIEW, ParallelEyes, View, ViewCamera};

/// It is state, so a replay shows stereo wherever the player did.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stereo {
    is_on: bool,
}

fn switch_stereo(sim: &mut Sim) {
    sim.resource_mut::<Stereo>().is_on ^= sim.input.just_pressed("Jump");
}

fn main() -> ExitCode {
    let from_above = Transform::at(Vec3::Y * 30.0).looking_at(Vec3::ZERO).matrix().into();
    let flat = Camera::default().with_projection(Projection::Orthographic).with_ortho_scale(18.0);
    Game::new()
        .resource::<Stereo>("Stereo")
        .system(switch_stereo)
        .view(MAIN_VIEW, View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 0.5]))
        .view("side", View::on_screen(ViewCamera::Named("Side".into()), [0.0, 0.5, 1.0, 0.5]))
        .view("map", View::on_screen(ViewCamera::Fixed(flat, from_above), [0.8, 0.65, 0.19, 0.33]))
        .renderer(|renderer| {
            renderer.steer(|renderer, sim| match sim.resource::<Stereo>().is_on {
                true => renderer.views.enter_stereo(ParallelEyes::default()),
                false => renderer.views.exit_stereo(),
            });
            Ok(())
        })
        .level("examples/gallery/gallery.scene.json")
        .run()
}
