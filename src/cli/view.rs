//! `view`: shows a model or a voxel world, framed and lit.

use clap::Args;
use tickstone_animation::{Play, play_animation};
use tickstone_assets::{AssetKind, Assets, Model, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_level::{MODEL, add_importer};

use super::file_kind::FileKind;
use super::outputs::OutputFlags;
use crate::app::console::Console;
use crate::game::Game;
use crate::gameplay::{Purpose, bare_level};
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::play::LocalDriver;
use crate::runtime::session::Session;

/// The id of the entity that holds the model.
const MODEL_ID: &str = "model";

#[derive(Args)]
pub(super) struct Arguments {
    /// A model or a voxel world, by path or URL
    file: String,
    /// The animation to play [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Stops after this many ticks [default with no window: 0]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn main(arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { file, clip, mut ticks, output } = arguments;

    // The viewer has none of the game's own systems, which may expect entities that only its levels have.
    let viewer = Game::new()
        .name(path::file_name(&file))
        .register(|registry| add_importer(registry, needs_a_level, level_around));
    let mut session = Session::start(&viewer, &Launch::level(&file))?;
    if let Some(clip) = clip {
        let sim = session.sim_mut();
        let model = sim.find(MODEL_ID).ok_or_else(|| Diagnostic::error("only a model has clips").in_file(&file))?;
        play_animation(sim, model, &clip, Play::default())?;
    }

    let mut screen = None;
    if output.writes_nothing() {
        screen = output.open_screen(console);
        if screen.is_none() {
            console.note("the file loads; pass --screenshot to draw it without a window");
        }
    }
    if ticks.is_none() && screen.is_none() {
        ticks = Some(0);
    }

    let mut driver = LocalDriver::new(&mut session, InputList::default(), ticks);
    let result = output.play(&viewer, screen, &mut driver, ticks.unwrap_or(0), console);
    output.write_final_state(&viewer, &mut session, console);
    result
}

/// A JSON file is a level already, and is shown as it is.
fn needs_a_level(_: &Assets, file: &str) -> bool {
    path::extension(file) != "json"
}

/// A manifest with the file in it. Like any level, it is framed if it has no camera, and gets a sun if it has no light.
fn level_around(assets: &Assets, file: &str) -> Result<Value, Diagnostic> {
    match FileKind::of(assets, file)? {
        FileKind::VoxelWorld => bare_level(assets, file, Purpose::View),
        FileKind::Asset(format) if format.kind() == AssetKind::Model => {
            let model = assets.model(file)?;
            Ok(level_around_model(&model, file))
        }
        FileKind::Asset(format) => {
            let error = Diagnostic::error(format!("a {} file is neither a model nor a world", format.name()));
            Err(error.in_file(assets.display(file)).help("`inspect` gives its figures"))
        }
    }
}

fn level_around_model(model: &Model, file: &str) -> Value {
    // The manifest takes the file's place, so a local path starts from the file's own folder.
    let path_in_level = if path::is_url(file) { file } else { path::file_name(file) };
    let model_row = Value::map([("type", MODEL.into()), ("file", path_in_level.into())]);
    let entity = Value::map([
        ("id", MODEL_ID.into()),
        ("name", path::file_name(file).into()),
        ("animation", Value::map([("autoPlay", is_animated(model).into())])),
        ("components", Value::list([model_row])),
    ]);

    // Metal shows only what it reflects, so it needs an environment.
    let environment = Value::map([("useDefault", true.into()), ("createSkybox", false.into())]);
    Value::map([
        ("version", 5_u64.into()),
        ("scene", Value::map([("environment", environment)])),
        ("entities", Value::list([entity])),
    ])
}

/// Whether any clip moves a node that is shown.
fn is_animated(model: &Model) -> bool {
    for (node, _) in model.walk() {
        for clip in &model.clips {
            if clip.channels.iter().any(|channel| channel.node == node) {
                return true;
            }
        }
    }
    false
}
