//! Flags that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tickstone_data::Diagnostic;

use crate::report::Console;
use crate::{InputList, Launch};

/// How a game starts, and what its players do.
#[derive(Args, Default)]
pub(super) struct StartFlags {
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A JSON list of changes to input actions
    #[arg(long, value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    /// Continues from a save, with its own random numbers
    #[arg(long, value_name = "FILE")]
    pub(super) load: Option<PathBuf>,
    /// How scripts run; `plain` uses only Rhai's own interpreter
    #[arg(long, value_name = "MODE", ignore_case = true)]
    scripts: Option<Scripts>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Scripts {
    Fast,
    Plain,
}

impl From<Scripts> for tickstone_script::Mode {
    fn from(scripts: Scripts) -> Self {
        match scripts {
            Scripts::Fast => Self::Fast,
            Scripts::Plain => Self::Plain,
        }
    }
}

impl StartFlags {
    pub(super) fn read(&self, level: Option<String>, console: &mut Console) -> Result<(Launch, InputList), Diagnostic> {
        let (input, scripts) = (read_input(self.input.as_deref(), console)?, self.scripts.map(Into::into));
        Ok((Launch { level, seed: self.seed, players: input.players(), scripts, save: self.load.clone() }, input))
    }
}

pub(super) fn read_input(file: Option<&Path>, console: &mut Console) -> Result<InputList, Diagnostic> {
    let input = file.map(InputList::open).transpose()?.unwrap_or_default();
    console.report_all(input.warnings().iter().cloned());
    Ok(input)
}

/// How the game is drawn.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureFlags {
    /// The size of the window or the screenshot [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// `all` visits every light for every pixel: the reference picture
    #[arg(long, value_name = "MODE", ignore_case = true, default_value = "auto")]
    pub(crate) lighting: Lighting,
    /// `auto` is `low` in a window on a software renderer, and otherwise `full`
    #[arg(long, value_name = "PRESET", ignore_case = true, default_value = "auto")]
    pub(crate) quality: Quality,
    /// Draws each eye's picture, side by side
    #[arg(long)]
    pub(crate) stereo: bool,
    /// Outlines colliders and joints, unless the level's `debug` flag is false
    #[arg(long)]
    pub(crate) wireframes: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Lighting {
    #[default]
    Auto,
    All,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Quality {
    #[default]
    Auto,
    Low,
    Full,
}

impl PictureFlags {
    #[cfg(feature = "window")]
    pub(crate) fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    const LONGEST_SIDE: u32 = 8192;
    let side = |digits: &str| digits.trim().parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("write a width and a height from 1 to {LONGEST_SIDE}, as in 1280x720"))
}
