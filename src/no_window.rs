//! The server build's stand-in for `window`: there is never a screen.

use tickstone_audio::Mixer;
use tickstone_data::Diagnostic;

use crate::Game;
use crate::cli::PictureFlags;
use crate::play::Play;
use crate::report::Console;

pub(crate) enum Screen {}

impl Screen {
    pub(crate) fn open() -> Result<Self, String> {
        Err("this build has no `window` feature".to_owned())
    }

    pub(crate) fn play(
        self,
        _: &Game,
        _: &mut dyn Play,
        _: &PictureFlags,
        _: Option<&mut Mixer>,
        _: &mut Console,
    ) -> Result<(), Diagnostic> {
        match self {}
    }
}
