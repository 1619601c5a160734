//! Where a run or a replay goes: to a window or none, and to the files that it leaves behind.

use std::io::ErrorKind;
use std::path::PathBuf;

use clap::Args;
use tickstone_audio::Mixer;
use tickstone_data::{Diagnostic, Value, write_atomically};

use super::arguments::PictureFlags;
use crate::app::console::Console;
use crate::app::{Screen, headless, screenshot};
use crate::game::Game;
use crate::runtime::dump::{dump, dump_local};
use crate::runtime::play::TickDriver;
use crate::runtime::session::Session;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Opens no window and no sound device, and runs as fast as it can unless it is online
    #[arg(long)]
    pub(super) headless: bool,
    /// Writes the final state as a save
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Writes the final state as JSON
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    /// Draws the final state; it needs no display
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// Writes all that was heard, as a WAV file
    #[arg(long, value_name = "FILE")]
    wav: Option<PathBuf>,
    #[command(flatten)]
    pub(super) picture: PictureFlags,
}

impl OutputFlags {
    pub(super) fn writes_nothing(&self) -> bool {
        self.save.is_none() && self.dump.is_none() && self.screenshot.is_none() && self.wav.is_none()
    }

    pub(super) fn has_save(&self) -> bool {
        self.save.is_some()
    }

    /// Fails now if `--save` would at the end, which for a server may be days away.
    pub(super) fn check_save_folder(&self) -> Result<(), Diagnostic> {
        let Some(path) = &self.save else { return Ok(()) };
        let try_folder = || {
            let folder = std::path::absolute(path)?.with_file_name("");
            std::fs::create_dir_all(&folder)?;
            if path.is_dir() { Err(ErrorKind::IsADirectory.into()) } else { tempfile::tempfile_in(folder) }
        };
        match try_folder() {
            Ok(_) => Ok(()),
            Err(error) => Err(Diagnostic::error(format!("the game could not be saved: {error}"))
                .in_file(path.display())
                .help("give --save a file in a folder that can be written to")),
        }
    }

    /// Connects to the display, unless `--headless` was given. If there is none, the console says so.
    pub(super) fn open_screen(&self, console: &Console) -> Option<Screen> {
        if self.headless {
            return None;
        }
        match Screen::open() {
            Ok(screen) => Some(screen),
            Err(reason) => {
                console.note(format!("no display ({reason}): running without a window"));
                console.alert(format!("It cannot open a window: {reason}"));
                None
            }
        }
    }

    /// Plays to the end: on the screen in real time, or else as fast as possible. `ticks` sizes the progress bar.
    pub(super) fn play(
        &self,
        game: &Game,
        screen: Option<Screen>,
        driver: &mut dyn TickDriver,
        ticks: u64,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        driver.session().crash_recorder.clone_from(&console.crash_recorder);
        let mut wav = self.wav.as_deref().map(Mixer::to_wav).transpose()?;
        driver.session().side.set_size(glam::UVec2::from(self.picture.options().size()).as_vec2(), 1.0);
        let played = match screen {
            Some(screen) => screen.play(game, driver, self.picture.options(), wav.as_mut(), console),
            None => headless::play(driver, ticks, wav.as_mut(), console),
        };
        driver.session().write_settings();
        console.drain(driver.session());

        // The WAV file is completed even if the game failed.
        let written = match wav {
            Some(wav) => wav.finish(),
            None => Ok(()),
        };
        played.and(written)
    }

    /// Writes the screenshot, the dump, the save and the recording. A failure of one does not stop the others.
    pub(super) fn write_final_state(&self, game: &Game, session: &mut Session, console: &mut Console) {
        let mut render_statistics = None;
        if let Some(path) = &self.screenshot {
            match screenshot(game, session, self.picture.options(), path, console) {
                Ok(statistics) => render_statistics = Some(statistics),
                Err(problem) => console.report(problem),
            }
        }

        if let Some(path) = &self.dump {
            let mut fields = dump(session.sim());
            fields.insert("local".into(), dump_local(session.sim(), session.side.own()));
            if let Some(statistics) = render_statistics {
                fields.insert("render".into(), statistics);
            }
            if let Err(problem) = write_atomically(path, format!("{:#}\n", Value::Map(fields)).as_bytes()) {
                console.report(problem);
            }
        }

        if let Some(path) = &self.save
            && let Err(problem) = session.save(path)
        {
            console.report(problem);
        }
        if let Err(problem) = session.finish_recording() {
            console.report(problem);
        }
        console.drain(session);
    }
}
