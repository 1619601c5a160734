use clap::Args;
use serde_json::json;
use tickstone_assets::{AssetKind, Assets, path};
use tickstone_animation::{Play, play_animation};
use tickstone_level::add_importer;
use tickstone_data::{Diagnostic, Value};
use tickstone_voxel::{Purpose, bare_level};

use super::Outcome;
use super::inspect::Content;
use super::outputs::OutputFlags;
use crate::play::Local;
use crate::report::Console;
use crate::{Game, InputList, Launch, Session};

/// The id of the entity that holds the model.
const MODEL: &str = "model";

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

pub(super) fn main(Arguments { file, clip, ticks, output }: Arguments, console: &mut Console) -> Outcome {
    // None of the game's own systems: they may expect entities that only its levels have.
    let viewer = Game::new().name(path::file_name(&file)).register(|registry| add_importer(registry, is_shown, stage));
    let mut session = Session::start(&viewer, &Launch::level(&file))?;
    if let Some(clip) = clip {
        let sim = session.sim_mut();
        let model = sim.find(MODEL).ok_or_else(|| Diagnostic::error("only a model has clips").in_file(&file))?;
        play_animation(sim, model, &clip, Play::default())?;
    }
    let screen = output.open_screen(output.writes_nothing(), console);
    if screen.is_none() && output.writes_nothing() {
        console.note("the file loads; pass --screenshot to draw it without a window");
    }
    let ticks = ticks.or(screen.is_none().then_some(0));
    let mut play = Local::new(session, InputList::default(), ticks);
    let outcome = output.play(&viewer, screen, &mut play, ticks.unwrap_or(0), console);
    output.write_final_state(&viewer, &mut play.session, console);
    outcome
}

/// A level is shown as it is.
fn is_shown(_: &Assets, file: &str) -> bool {
    path::extension(file) != "json"
}

/// A level with the file in it. Like any level with no camera it is framed, and a model with no lamp gets a sun.
fn stage(assets: &Assets, file: &str) -> Result<Value, Diagnostic> {
    match Content::of(assets, file)? {
        Content::World => return bare_level(assets, file, Purpose::View),
        Content::Asset(format) if format.kind() == AssetKind::Model => {}
        Content::Asset(format) => {
            let error = Diagnostic::error(format!("a {} file is neither a model nor a world", format.name()));
            return Err(error.in_file(assets.display(file)).help("`inspect` gives its figures"));
        }
    }
    let model = assets.model(file)?;
    let moves = |clip: &tickstone_assets::Clip| {
        model.walk().any(|(node, _)| clip.channels.iter().any(|channel| channel.node == node))
    };
    let manifest = json!({
        "version": 5,
        // Metal shows only what it reflects.
        "scene": {"environment": {"useDefault": true, "createSkybox": false}},
        "entities": [{
            "id": MODEL,
            "name": path::file_name(file),
            "animation": {"autoPlay": model.clips.iter().any(moves)},
            "components": [{"type": "MODEL", "file": if path::is_url(file) { file } else { path::file_name(file) }}],
        }],
    });
    Ok(Value::of(&manifest)?)
}
