//! Stands in for the window and for screenshots in the server build, which cannot draw.

use std::path::Path;

use tickstone_audio::Mixer;
use tickstone_data::{Diagnostic, Value};

use super::console::Console;
use super::options::PictureOptions;
use crate::game::Game;
use crate::runtime::play::TickDriver;
use crate::runtime::session::Session;

/// Has no values, since there is never a screen.
pub(crate) enum Screen {}

impl Screen {
    pub(crate) fn open() -> Result<Self, String> {
        Err("this build has no `window` feature".to_owned())
    }

    pub(crate) fn play(
        self,
        _: &Game,
        _: &mut dyn TickDriver,
        _: PictureOptions,
        _: Option<&mut Mixer>,
        _: &mut Console,
    ) -> Result<(), Diagnostic> {
        match self {}
    }
}

pub(crate) fn screenshot(
    _: &Game,
    _: &mut Session,
    _: PictureOptions,
    path: &Path,
    _: &mut Console,
) -> Result<Value, Diagnostic> {
    Err(Diagnostic::error("this build cannot draw").in_file(path.display()).help("build it with the `window` feature"))
}
