//! Two views of one game, and a map in the corner. Space switches stereo: `cargo run --example split_screen`

use tickstone::level::{Camera, Projection};
use tickstone::prelude::*;
use tickstone::render::{MAIN_VIEW, ParallelEyes, Renderer, View, ViewCamera};

/// This is part of the game's state, so a replay switches to stereo when the player did.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stereo {
    is_on: bool,
}

fn switch_stereo(sim: &mut Sim) {
    if sim.input.just_pressed("Jump") {
        let stereo = sim.resource_mut::<Stereo>();
        stereo.is_on = !stereo.is_on;
    }
}

/// Runs before each frame. It may read the game, but changes only the renderer.
fn apply_stereo(renderer: &mut Renderer, sim: &Sim) {
    if sim.resource::<Stereo>().is_on {
        renderer.views.enter_stereo(ParallelEyes::default());
    } else {
        renderer.views.exit_stereo();
    }
}

fn main() -> ExitCode {
    let from_above = Transform::at(Vec3::Y * 30.0).looking_at(Vec3::ZERO).matrix().into();
    let map_camera = Camera::default().with_projection(Projection::Orthographic).with_ortho_scale(18.0);

    // Each view's rectangle is its left, top, width and height, as fractions of the window.
    Game::new()
        .resource::<Stereo>("Stereo")
        .system(switch_stereo)
        .view(MAIN_VIEW, View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 0.5]))
        .view("side", View::on_screen(ViewCamera::Named("Side".into()), [0.0, 0.5, 1.0, 0.5]))
        .view("map", View::on_screen(ViewCamera::Fixed(map_camera, from_above), [0.8, 0.65, 0.19, 0.33]))
        .renderer(|renderer| {
            renderer.steer(apply_stereo);
            Ok(())
        })
        .level("examples/gallery/gallery.scene.json")
        .run()
}
