//! Making a renderer as the game and the command line want it, and drawing one picture with no window.

use std::path::Path;

use glium::backend::Facade;
use tickstone_render::{Frame, Headless, ParallelEyes, Preset, Renderer};
use tickstone_data::{Diagnostic, Value, write_atomically};
use tickstone_sim::Sim;

use crate::Game;
use crate::cli::{Lighting, PictureFlags, Quality};
use crate::report::Console;

pub(crate) type SetUp = dyn Fn(&mut Renderer) -> tickstone_render::Result;

/// `auto` is the preset for when the flags leave the choice open.
pub(crate) fn renderer(
    game: &Game,
    facade: &impl Facade,
    flags: &PictureFlags,
    auto: Preset,
) -> Result<Renderer, Diagnostic> {
    let preset = match flags.quality {
        Quality::Auto => auto,
        Quality::Low => Preset::Low,
        Quality::Full => Preset::Full,
    };
    let mut renderer = Renderer::new(facade, preset)?;
    game.renderer_setup.iter().try_for_each(|set_up| set_up(&mut renderer))?;
    if flags.lighting == Lighting::All {
        renderer.settings.lighting = tickstone_render::Lighting::All;
    }
    if flags.stereo {
        renderer.views.enter_stereo(ParallelEyes::default());
    }
    renderer.settings.wireframes |= flags.wireframes;
    renderer.before_frame(outline_colliders);
    Ok(renderer)
}

fn outline_colliders(frame: &mut Frame) {
    if frame.settings.wireframes && frame.scene.debug {
        tickstone_physics::wireframe(frame.sim, |from, to, color| frame.line(from, to, color));
    }
}

/// Writes a PNG of `sim`, and gives what the dump says of it.
pub(crate) fn screenshot(
    game: &Game,
    sim: &Sim,
    flags: &PictureFlags,
    path: &Path,
    console: &mut Console,
) -> Result<Value, Diagnostic> {
    let context = Headless::new()?;
    let mut renderer = renderer(game, &context, flags, Preset::Full)?;
    let [width, height] = flags.size();
    let drawn = renderer.draw_image(sim, 1.0, width, height);
    console.report_all(renderer.take_diagnostics());
    let mut png = std::io::Cursor::new(Vec::new());
    drawn?
        .write_to(&mut png, image::ImageFormat::Png)
        .map_err(|error| Diagnostic::error(format!("cannot encode the picture: {error}")).in_file(path.display()))?;
    write_atomically(path, png.get_ref())?;
    Ok(Value::of(renderer.statistics())?)
}
