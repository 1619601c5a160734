//! The files that a run or a replay leaves behind.

use std::path::{Path, PathBuf};

use clap::Args;
use tickstone_audio::Mixer;
use tickstone_data::{Diagnostic, Value, write_atomically};

use super::Outcome;
use super::arguments::PictureFlags;
use crate::play::{Play, Turn, listen};
use crate::report::{Console, Progress};
use crate::window::Screen;
use crate::{Game, Session};

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Opens no window and no sound device, and runs as fast as it can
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
    pub(super) screenshot: Option<PathBuf>,
    /// Writes all that was heard, as a WAV file
    #[arg(long, value_name = "FILE")]
    wav: Option<PathBuf>,
    #[command(flatten)]
    pub(super) picture: PictureFlags,
}

impl OutputFlags {
    pub(super) fn writes_nothing(&self) -> bool {
        [&self.save, &self.dump, &self.screenshot, &self.wav].iter().all(|file| file.is_none())
    }

    /// The display, if one is `wanted` and there is one. If there is none, the console says so.
    pub(super) fn open_screen(&self, wanted: bool, console: &Console) -> Option<Screen> {
        let opened = (wanted && !self.headless).then(Screen::open)?;
        opened.map_err(|reason| console.note(format!("no display ({reason}): running without a window"))).ok()
    }

    /// Plays to the end: on the screen in real time, or else as fast as possible. `ticks` sizes the progress bar.
    pub(super) fn play(
        &self,
        game: &Game,
        screen: Option<Screen>,
        play: &mut dyn Play,
        ticks: u64,
        console: &mut Console,
    ) -> Outcome {
        let mut wav = self.wav.as_deref().map(Mixer::to_wav).transpose()?;
        let outcome = match screen {
            Some(screen) => screen.play(game, play, &self.picture, wav.as_mut(), console),
            None => play_headless(play, ticks, wav.as_mut(), console),
        };
        console.drain(play.session());
        outcome.and(wav.map_or(Ok(()), Mixer::finish))
    }

    /// Writes every file that can be written, whatever becomes of the others.
    pub(super) fn write_final_state(&self, game: &Game, session: &mut Session, console: &mut Console) {
        let drawn = self.screenshot.as_deref().map(|path| self.draw(game, session, path, console)).transpose();
        let statistics = drawn.unwrap_or_else(|problem| {
            console.report(problem);
            None
        });
        let dumped = self.dump.as_deref().map(|path| {
            let mut dump = crate::dump::dump(session.sim());
            dump.extend(statistics.map(|statistics| ("render".into(), statistics)));
            write_atomically(path, format!("{:#}\n", Value::Map(dump)).as_bytes())
        });
        let saved = self.save.as_deref().map(|path| session.save(path));
        console.report_all(
            [dumped, saved, Some(session.finish_recording())].into_iter().flatten().filter_map(Result::err),
        );
        console.drain(session);
    }

    /// Draws a picture that nobody asked for, so that a machine with no OpenGL only gets a warning.
    pub(super) fn try_screenshot(
        &self,
        game: &Game,
        session: &mut Session,
        path: Option<PathBuf>,
        console: &mut Console,
    ) {
        let Some(path) = path else { return };
        match self.draw(game, session, &path, console) {
            Ok(_) => console.note(format!("saved a picture of its last tick as {}", path.display())),
            Err(problem) => console.report(problem.with_severity(tickstone_data::Severity::Warning)),
        }
    }

    #[cfg(feature = "window")]
    fn draw(&self, game: &Game, session: &Session, path: &Path, console: &mut Console) -> Result<Value, Diagnostic> {
        crate::picture::screenshot(game, session.sim(), &self.picture, path, console)
    }

    #[cfg(not(feature = "window"))]
    fn draw(&self, _: &Game, _: &Session, path: &Path, _: &mut Console) -> Result<Value, Diagnostic> {
        Err(Diagnostic::error("this build cannot draw")
            .in_file(path.display())
            .help("build it with the `window` feature"))
    }
}

fn play_headless(play: &mut dyn Play, ticks: u64, mut wav: Option<&mut Mixer>, console: &mut Console) -> Outcome {
    let (progress, mut done, player) = (Progress::new("running", ticks), 0, play.player());
    loop {
        console.drain(play.session());
        match play.turn(None)? {
            Turn::Ran => done += 1,
            Turn::Waiting => {
                std::thread::sleep(std::time::Duration::from_millis(1));
                continue;
            }
            Turn::Over => return Ok(()),
        }
        wav.iter_mut().for_each(|wav| listen(wav, play.session().sim(), player, console));
        progress.set(done);
    }
}
