//! The results of `verify --cross-build`, as a table and as JSON.

use tickstone_data::{Diagnostic, Map, Severity, Value};
use tickstone_script::Mode;

use crate::app::console::Console;
use crate::runtime::verify::{RemoteFailure, RunMode, RunResult};

const HELP: &str = "look for code that depends on the build, such as `cfg`, `debug_assert!`, `usize` or `f32::sin`, \
                    for the order of threads, and for a static";

/// One run of one build.
pub(super) struct Row {
    pub(super) build: String,
    /// A build that could not be made has one row, with no mode.
    pub(super) mode: Option<RunMode>,
    pub(super) result: RunResult,
}

impl Row {
    fn mode_name(&self) -> Option<String> {
        Some(match self.mode? {
            RunMode::Threads(1) => "1 thread".to_owned(),
            RunMode::Threads(count) => format!("{count} threads"),
            RunMode::Resumed => "resumed from a save".to_owned(),
            RunMode::Scripts(Mode::Plain) => "plain scripts".to_owned(),
            RunMode::Scripts(_) => "fast scripts".to_owned(),
            RunMode::Rollback(ticks) => format!("rolled back by {ticks} on every tick"),
        })
    }

    fn name(&self) -> String {
        match self.mode_name() {
            Some(mode) => format!("{}, {mode}", self.build),
            None => self.build.clone(),
        }
    }

    /// Why the row has no hash, if it has none.
    fn problem(&self, is_required: bool) -> Option<Diagnostic> {
        let name = self.name();
        Some(match &self.result {
            RunResult::Same => return None,
            RunResult::Failed(RemoteFailure::Diverged(divergence)) => {
                divergence.to_diagnostic(&format!("in {name}"), HELP)
            }
            RunResult::Failed(RemoteFailure::Stopped(cause)) => cause.clone().note(format!("the run was {name}")),
            RunResult::NotRun(reason) => {
                let severity = if is_required { Severity::Error } else { Severity::Warning };
                reason.clone().note(format!("so {name} was not run")).with_severity(severity)
            }
        })
    }
}

pub(super) struct Table {
    pub(super) ticks: u64,
    /// The build of this program, whose run the others are compared with.
    pub(super) reference: &'static str,
    pub(super) hash: u64,
    pub(super) rows: Vec<Row>,
}

impl Table {
    /// Prints it in Markdown.
    pub(super) fn print(&self, console: &Console) {
        let hash = format!("{:016x}", self.hash);
        let mut lines = vec![(format!("{}, this process", self.reference), hash.clone())];
        for row in &self.rows {
            let cell = match &row.result {
                RunResult::Same => hash.clone(),
                RunResult::Failed(RemoteFailure::Diverged(divergence)) => {
                    let field = divergence.differences.first().map_or("the hash".to_owned(), ToString::to_string);
                    let preposition = if divergence.is_at_start { "before" } else { "at" };
                    format!("**differs {preposition} tick {}**: {field}", divergence.tick)
                }
                RunResult::Failed(RemoteFailure::Stopped(cause)) => format!("**failed**: {}", cause.message()),
                RunResult::NotRun(reason) => format!("not run: {}", reason.message()),
            };
            lines.push((row.name(), cell));
        }

        let width = lines.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
        let heading = format!("Hash after {} ticks", self.ticks);
        let cell_width = heading.len();
        console.print(format!("| {:width$} | {heading} |", "Build and run"));
        console.print(format!("|-{:-<width$}-|-{:-<cell_width$}-|", "", ""));
        for (name, cell) in lines {
            console.print(format!("| {name:width$} | {cell:cell_width$} |"));
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let hash = Value::from(format!("{:016x}", self.hash));
        let rows = self.rows.iter().map(|row| row_to_json(row, &hash));
        Value::map([
            ("ticks", self.ticks.into()),
            ("reference", self.reference.into()),
            ("hash", hash.clone()),
            ("rows", Value::list(rows)),
        ])
    }

    /// Explains each row that has no hash. A build that was not run is an error only if the user named it.
    pub(super) fn report_problems(&self, builds_were_named: bool, console: &mut Console) {
        // The rows of one build mostly differ for one cause, which is told once.
        let mut last_told = None;
        for row in &self.rows {
            if let RunResult::Failed(RemoteFailure::Diverged(divergence)) = &row.result
                && last_told.replace((&row.build, divergence.tick)) == Some((&row.build, divergence.tick))
            {
                continue;
            }
            if let Some(problem) = row.problem(builds_were_named) {
                console.report(problem);
            }
        }
    }
}

fn row_to_json(row: &Row, hash: &Value) -> Value {
    let mut fields = Map::new();
    let mut set = |name: &str, value: Value| fields.insert(name.into(), value);
    set("build", row.build.as_str().into());
    set("run", row.mode_name().into());
    match &row.result {
        RunResult::Same => {
            set("result", "same".into());
            set("hash", hash.clone());
        }
        RunResult::Failed(RemoteFailure::Diverged(divergence)) => {
            set("result", "differs".into());
            set("tick", divergence.tick.into());
            set("differences", Value::list(divergence.differences.iter().map(ToString::to_string)));
            set("writer", divergence.writer.clone().into());
        }
        RunResult::Failed(RemoteFailure::Stopped(cause)) => {
            set("result", "failed".into());
            set("reason", cause.message().into());
        }
        RunResult::NotRun(reason) => {
            set("result", "not run".into());
            set("reason", reason.message().into());
            set("help", reason.remedy().into());
        }
    }
    fields.into()
}
