//! `check`: finds mistakes in levels, assemblies and scripts, without running them.

mod checker;
mod project;
mod search;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use tickstone_data::Diagnostic;

use crate::app::console::Console;
use crate::game::Game;
use checker::check_project;
use project::Project;

#[derive(Args)]
pub(super) struct Arguments {
    /// Levels, assemblies, scripts, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn main(game: &Game, arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let mut files = Vec::new();
    let mut problems = Vec::new();
    for path in &arguments.paths {
        match search::files_in(path) {
            Ok(found) => files.extend(found),
            Err(problem) => problems.push(problem),
        }
    }

    let mut levels = 0;
    let mut scripts = 0;
    for project in Project::group(files) {
        levels += project.levels.len();
        scripts += project.scripts.len();
        problems.extend(check_project(&project, game));
    }
    remove_duplicates(&mut problems);

    let found = problems.len();
    console.report_all(problems);
    let checked = format!("{} and {}", counted(levels, "level"), counted(scripts, "script"));
    if found > 0 {
        return Err(Diagnostic::error(format!("{} in {checked}, with what they use", counted(found, "problem"))));
    }
    console.print(format!("no problems in {checked}, with what they use"));
    Ok(())
}

/// Loading a level finds some of the same mistakes as checking its scripts does, though with other notes.
fn remove_duplicates(problems: &mut Vec<Diagnostic>) {
    let mut seen = BTreeSet::new();
    problems.retain(|problem| {
        let place = match problem.position() {
            Some(position) => format!("{:?} {position:?}", problem.file()),
            None => problem.to_string(),
        };
        seen.insert((place, problem.message().to_owned()))
    });
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
