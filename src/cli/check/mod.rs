//! Finding mistakes in levels, assemblies and scripts, without running them.

mod project;
mod search;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use tickstone_data::Diagnostic;

use project::Project;
use super::Outcome;
use crate::Game;
use crate::report::Console;

#[derive(Args)]
pub(super) struct Arguments {
    /// Levels, assemblies, scripts, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Outcome {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for path in &arguments.paths {
        match search::files_in(path) {
            Ok(found) => files.extend(found),
            Err(problem) => problems.push(problem),
        }
    }
    let projects = Project::group(files);
    let (levels, scripts) = projects.iter().fold((0, 0), |sum, it| (sum.0 + it.levels.len(), sum.1 + it.scripts.len()));
    problems.extend(projects.iter().flat_map(|project| project.check(game)));

    // Loading a level meets some of the mistakes that checking its scripts finds again.
    let mut seen = BTreeSet::new();
    problems.retain(|it| {
        let place = it.position().map_or_else(|| it.to_string(), |at| format!("{:?} {at:?}", it.file()));
        seen.insert((place, it.message().to_owned()))
    });
    let found = problems.len();
    console.report_all(problems);
    let checked = format!("{} and {}", counted(levels, "level"), counted(scripts, "script"));
    if found > 0 {
        return Err(Diagnostic::error(format!("{} in {checked}, with what they use", counted(found, "problem"))));
    }
    console.print(format!("no problems in {checked}, with what they use"));
    Ok(())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
