//! Making a renderer as the game and the user want it, and drawing one picture with no window.

use std::path::Path;

use glium::backend::Facade;
use image::codecs::png::PngEncoder;
use tickstone_data::{Diagnostic, Value, write_atomically};
use tickstone_render::{Frame, Headless, Lighting, LocalScene, ParallelEyes, Preset, Renderer};

use super::console::Console;
use super::options::PictureOptions;
use crate::game::Game;
use crate::local::Quality;
use crate::runtime::session::Session;

pub(super) fn preset_for(quality: Quality, auto_preset: Preset) -> Preset {
    match quality {
        Quality::Auto => auto_preset,
        Quality::Low => Preset::Low,
        Quality::Full => Preset::Full,
    }
}

pub(super) fn make_renderer(
    game: &Game,
    facade: &impl Facade,
    options: PictureOptions,
    preset: Preset,
) -> Result<Renderer, Diagnostic> {
    let mut renderer = Renderer::new(facade, preset)?;
    for set_up in &game.renderer_setup {
        set_up(&mut renderer)?;
    }

    // The user's options come after the game's own set-up, so that they win.
    if options.all_lights {
        renderer.settings.lighting = Lighting::All;
    }
    if options.stereo {
        renderer.views.enter_stereo(ParallelEyes::default());
    }
    if options.wireframes {
        renderer.settings.wireframes = true;
    }
    renderer.before_frame(outline_colliders);
    Ok(renderer)
}

fn outline_colliders(frame: &mut Frame) {
    if frame.settings.wireframes && frame.scene.debug {
        tickstone_physics::wireframe(frame.sim, |from, to, color| frame.line(from, to, color));
    }
}

/// What the player has in the picture beside the game.
pub(super) fn local_scene(session: &Session) -> LocalScene<'_> {
    let own = session.side.own();
    LocalScene { own, tick_fraction: crate::local::tick_fraction(own) }
}

/// Writes a PNG of what the player sees, and returns the renderer's statistics for the dump.
pub(crate) fn screenshot(
    game: &Game,
    session: &mut Session,
    options: PictureOptions,
    path: &Path,
    console: &mut Console,
) -> Result<Value, Diagnostic> {
    let context = Headless::new()?;
    let preset = preset_for(options.quality.unwrap_or_default(), Preset::Full);
    let mut renderer = make_renderer(game, &context, options, preset)?;
    session.prepare_picture();
    renderer.views.local_player = session.side.player().unwrap_or(0).into();
    let drawn = renderer.draw_image_with(session.sim(), Some(local_scene(session)), 1.0, options.size().into());
    // These may explain a failure, so they are shown first.
    console.report_all(renderer.take_diagnostics());
    let image = drawn?;

    // Naming the encoder keeps those of the other formats out of the program.
    let mut png = Vec::new();
    image
        .write_with_encoder(PngEncoder::new(&mut png))
        .map_err(|error| Diagnostic::error(format!("cannot encode the picture: {error}")).in_file(path.display()))?;
    write_atomically(path, &png)?;
    Ok(Value::of(renderer.statistics())?)
}
