//! Flags that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tickstone_data::Diagnostic;

use crate::app::console::Console;
use crate::app::options::PictureOptions;
use crate::local;
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;

/// How long a run with no window lasts, unless `--ticks` or a longer input list says otherwise.
pub(super) const DEFAULT_HEADLESS_TICKS: u64 = 600;

const MAX_SIDE: u32 = 8192;

/// How a game starts, and what its players do.
#[derive(Args)]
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
    scripts: Option<ScriptMode>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ScriptMode {
    Fast,
    Plain,
}

impl From<ScriptMode> for tickstone_script::Mode {
    fn from(scripts: ScriptMode) -> Self {
        match scripts {
            ScriptMode::Fast => Self::Fast,
            ScriptMode::Plain => Self::Plain,
        }
    }
}

impl StartFlags {
    pub(super) fn read(&self, level: Option<String>, console: &mut Console) -> Result<(Launch, InputList), Diagnostic> {
        let input = read_input(self.input.as_deref(), console)?;
        let launch = Launch {
            level,
            seed: self.seed,
            players: Some(input.players()),
            scripts: self.scripts.map(Into::into),
            save: self.load.clone(),
        };
        Ok((launch, input))
    }
}

/// Reads `--input` and shows its warnings. With no file, the list is empty.
pub(super) fn read_input(file: Option<&Path>, console: &mut Console) -> Result<InputList, Diagnostic> {
    let Some(file) = file else { return Ok(InputList::default()) };
    let input = InputList::open(file)?;
    console.report_all(input.warnings().to_vec());
    Ok(input)
}

/// How the game is drawn.
#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct PictureFlags {
    /// The size of the window or the screenshot [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// `all` visits every light for every pixel: the reference picture
    #[arg(long, value_name = "MODE", ignore_case = true, default_value = "auto")]
    lighting: Lighting,
    /// `auto` is `low` in a window on a software renderer, and otherwise `full` [default: auto]
    #[arg(long, value_name = "PRESET", ignore_case = true)]
    quality: Option<Quality>,
    /// Draws each eye's picture, side by side
    #[arg(long)]
    stereo: bool,
    /// Outlines colliders and joints, unless the level's `debug` flag is false
    #[arg(long)]
    wireframes: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Lighting {
    Auto,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quality {
    Auto,
    Low,
    Full,
}

impl PictureFlags {
    pub(super) fn options(&self) -> PictureOptions {
        PictureOptions {
            size: self.size,
            quality: self.quality.map(|quality| match quality {
                Quality::Auto => local::Quality::Auto,
                Quality::Low => local::Quality::Low,
                Quality::Full => local::Quality::Full,
            }),
            all_lights: matches!(self.lighting, Lighting::All),
            stereo: self.stereo,
            wireframes: self.wireframes,
        }
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    if let Some((width, height)) = text.split_once(['x', 'X', '×'])
        && let Some(width) = parse_side(width)
        && let Some(height) = parse_side(height)
    {
        return Ok([width, height]);
    }
    Err(format!("write a width and a height from 1 to {MAX_SIDE}, as in 1280x720"))
}

fn parse_side(digits: &str) -> Option<u32> {
    let side = digits.trim().parse().ok()?;
    (1..=MAX_SIDE).contains(&side).then_some(side)
}
