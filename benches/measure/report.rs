//! Prints each figure beside its target as a row of a Markdown table, and turns missed targets into an exit status.

use std::process::ExitCode;
use std::time::Duration;

/// The target for the ratio of two times.
#[derive(Clone, Copy)]
pub enum Target {
    /// Tickstone takes at most this many times as long.
    AtMost(f64),
    /// Tickstone is at least this many times as fast.
    Faster(f64),
    None,
}

/// The target for a figure that is not a ratio of times.
#[derive(Clone, Copy)]
pub enum Limit {
    Under(f64),
    AtMost(f64),
    AtLeast(f64),
}

/// The table that a benchmark prints.
pub struct Report {
    /// Whether a missed target fails the run.
    is_checking: bool,
    /// The name of each figure that missed its target.
    misses: Vec<String>,
}

impl Report {
    /// Prints the table's header. `--check` among the arguments makes a missed target fail the run.
    pub fn start(arguments: &[String]) -> Self {
        println!("| Work | Tickstone | Beside | Its time | Ratio | Target |");
        println!("|---|---|---|---|---|---|");
        Self { is_checking: arguments.iter().any(|argument| argument == "--check"), misses: Vec::new() }
    }

    /// Prints our time for `work` beside the time of something else.
    pub fn compare(&mut self, work: &str, ours: Duration, beside: &str, theirs: Duration, target: Target) {
        let cost = ours.div_duration_f64(theirs);
        let speedup = theirs.div_duration_f64(ours);
        let ratio = if cost < 0.9 { format!("{speedup:.1}× faster") } else { format!("{cost:.2}× the time") };
        let verdict = match target {
            Target::AtMost(most) => self.judge(work, &format!("at most {most}×"), cost <= most),
            Target::Faster(least) => self.judge(work, &format!("{least}× faster"), speedup >= least),
            Target::None => String::new(),
        };
        println!("| {work} | {ours:.2?} | {beside} | {theirs:.2?} | {ratio} | {verdict} |");
    }

    /// Prints an amount, such as a size. The amount and its limit are both in `unit`.
    pub fn amount(&mut self, work: &str, amount: f64, unit: &str, limit: Limit) {
        let verdict = match limit {
            Limit::Under(bound) => self.judge(work, &format!("under {bound} {unit}"), amount < bound),
            Limit::AtMost(bound) => self.judge(work, &format!("at most {bound} {unit}"), amount <= bound),
            Limit::AtLeast(bound) => self.judge(work, &format!("at least {bound} {unit}"), amount >= bound),
        };
        println!("| {work} | {amount:.1} {unit} | | | | {verdict} |");
    }

    /// Prints a figure that has no target.
    pub fn note(&self, work: &str, figure: &str) {
        println!("| {work} | {figure} | | | | |");
    }

    /// Lists the missed targets. The status is 1 if there are any and `--check` was given.
    pub fn finish(self) -> ExitCode {
        if self.misses.is_empty() {
            return ExitCode::SUCCESS;
        }
        println!("\nMissed targets:");
        for work in &self.misses {
            println!("- {work}");
        }
        if self.is_checking { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    /// Remembers a miss, and returns the text for the Target column.
    fn judge(&mut self, work: &str, target: &str, is_met: bool) -> String {
        if is_met {
            return format!("{target}: met");
        }
        self.misses.push(work.to_owned());
        format!("{target}: MISSED")
    }
}
