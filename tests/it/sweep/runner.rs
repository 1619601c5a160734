//! Runs cases in both modes, and holds each to the bounds.
#![allow(clippy::print_stdout, reason = "a sweep lists every failure before it fails")]

use std::fmt::{self, Write as _};
use std::io::Write as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use tickstone::script::Mode;
use tickstone_sim::Output;

use super::world::{Stage, World, is_full_size, is_sample, scale};
use crate::heap;

/// How many cases share one script and one game.
const BATCH: usize = 100;
/// By default, a subject's first two cases are run, and one in this many of the rest.
const CASE_SAMPLE: usize = 7;
/// Unless at full size, a subject's first two cases are looped, and one in this many of the rest.
const LOOP_SAMPLE: usize = 24;

/// A function, row type, component or resource, and the ways to use it.
pub struct Subject {
    pub name: String,
    pub cases: Vec<Case>,
}

/// Rhai statements. `body` may assign to `result`, and both may read `i`, the round of the loop.
pub struct Case {
    pub setup: String,
    pub body: String,
}

impl Case {
    fn once(&self) -> String {
        format!(
            "let i = 7; let result = (); {} {} try {{ print(to_debug(result)); }} catch {{}}",
            self.setup, self.body
        )
    }

    /// A call that fails would end a plain loop, so that one is caught.
    fn endless(&self, catches: bool) -> String {
        let body = if catches { format!("try {{ {} }} catch {{}}", self.body) } else { self.body.clone() };
        format!("let i = 0; let result = (); {} loop {{ i += 1; {body} }}", self.setup)
    }
}

/// How a case ended.
#[derive(Clone, Default, PartialEq)]
struct Ending {
    /// What it printed, and the messages of its errors.
    said: Vec<String>,
    has_failed: bool,
    /// Whether it exceeded a limit. The modes may reach one at different points.
    is_stopped: bool,
    hash: u64,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.300} (hash {:016x})", self.said.join(" | "), self.hash)
    }
}

/// Runs every case once, and then in a loop. It prints all that goes wrong, and then panics.
pub fn sweep(world: World, mut subjects: Vec<Subject>) {
    let only = std::env::var("TICKSTONE_SWEEP_ONLY").unwrap_or_default();
    subjects.retain(|subject| subject.name.contains(&only));
    if is_sample() {
        for subject in &mut subjects {
            // Each subject starts at another place, so that similar ones are given different values.
            let offset = subject.name.len();
            let cases = std::mem::take(&mut subject.cases).into_iter().enumerate();
            let sampled = cases.filter(|(index, _)| *index < 2 || (index + offset) % CASE_SAMPLE == 0);
            subject.cases = sampled.map(|(_, case)| case).collect();
        }
    }

    let mut runner = Runner { world, watchdog: start_watchdog(), failures: 0 };
    let singles: Vec<String> = subjects.iter().flat_map(|subject| &subject.cases).map(Case::once).collect();
    let mut endings = runner.run_in_both_modes(&singles, false).into_iter();

    let mut loops = Vec::new();
    let mut always_refused = Vec::new();
    let mut position = 0;
    for subject in &subjects {
        let mut has_worked = false;
        for (index, case) in subject.cases.iter().enumerate() {
            let ending = endings.next().unwrap();
            has_worked |= !ending.has_failed;
            position += 1;
            if !ending.is_stopped && (is_full_size() || index < 2 || position % LOOP_SAMPLE == 0) {
                loops.push(case.endless(ending.has_failed));
            }
        }
        if !has_worked {
            always_refused.push(subject.name.as_str());
        }
    }
    runner.run_in_both_modes(&loops, true);

    println!(
        "{} subjects, {} cases, {} loops; always refused: {always_refused:?}",
        subjects.len(),
        singles.len(),
        loops.len()
    );
    assert_eq!(runner.failures, 0, "see the list above");
    // A sweep whose calls all stop at their first check would pass, and show nothing.
    assert!(always_refused.len() * 4 <= subjects.len() || !only.is_empty(), "too few cases get past their checks");
}

struct Runner {
    world: World,
    watchdog: Sender<String>,
    failures: usize,
}

impl Runner {
    fn fail(&mut self, failure: String) {
        println!("{failure}");
        self.failures += 1;
    }

    fn run_in_both_modes(&mut self, sources: &[String], is_endless: bool) -> Vec<Ending> {
        let mut endings = Vec::new();
        for batch in sources.chunks(BATCH) {
            let fast = self.run_batch(Mode::Fast, batch);
            let plain = self.run_batch(Mode::Plain, batch);
            for ((source, fast), plain) in batch.iter().zip(&fast).zip(&plain) {
                if fast != plain && !fast.is_stopped && !plain.is_stopped && !is_endless {
                    self.fail(format!("the modes differ: {source}\n  fast: {fast}\n  plain: {plain}"));
                }
                let has_ended_well =
                    fast.has_failed && plain.has_failed || source.contains(".exit(") || source.contains(" exit(");
                if is_endless && !has_ended_well {
                    self.fail(format!("it ended with no error: {source}"));
                }
            }
            endings.extend(fast);
        }
        endings
    }

    fn run_batch(&mut self, mode: Mode, sources: &[String]) -> Vec<Ending> {
        let mut script = String::new();
        for (index, source) in sources.iter().enumerate() {
            writeln!(script, "fn case{index}() {{ {source} }}").unwrap();
        }

        let mut stage = Stage::new(self.world, mode, &script);
        let mut endings = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            self.watchdog.send(format!("{mode:?}: {source}")).unwrap();
            let result = catch_unwind(AssertUnwindSafe(|| run_case(&mut stage, &format!("case{index}"))));
            let result = result.unwrap_or_else(|_| {
                stage = Stage::new(self.world, mode, &script);
                Err("it panicked".to_owned())
            });
            endings.push(result.unwrap_or_else(|problem| {
                self.fail(format!("{problem}, in {mode:?} mode: {source}"));
                Ending { has_failed: true, is_stopped: true, ..Ending::default() }
            }));
        }
        endings
    }
}

fn run_case(stage: &mut Stage, function: &str) -> Result<Ending, String> {
    let output = call_within_bounds(stage, function, scale())?;
    let mut ending = Ending { hash: stage.session.sim().hash(), ..Ending::default() };
    for output in output {
        match output {
            Output::Print(line) => ending.said.push(line),
            Output::Diagnostic(problem) if problem.is_error() => {
                ending.has_failed = true;
                ending.is_stopped |= problem.to_string().contains("is stopped");
                ending.said.push(problem.message().replace(stage.project.root().to_str().unwrap(), ""));
            }
            _ => {}
        }
    }
    Ok(ending)
}

/// Calls a function from the stage's start. It fails if that takes more than 2 s or 512 MiB, divided by `scale`.
pub fn call_within_bounds(stage: &mut Stage, function: &str, scale: u32) -> Result<Vec<Output>, String> {
    /// How much slower a debug build is.
    const SLOWDOWN: u32 = if cfg!(debug_assertions) { 40 } else { 1 };
    // The constant terms are for what does not shrink with the budget, such as loading a level.
    let most_time = (Duration::from_secs(2) / scale).max(Duration::from_millis(10)) * SLOWDOWN;
    let most_bytes = ((512 << 20) / scale as isize).max(8 << 20);

    // A busy machine can hold any one run up.
    let mut least_time = Duration::MAX;
    let mut first_output = None;
    for _ in 0..3 {
        stage.rewind();
        let start = thread_time();
        let (output, bytes) = heap::peak_during(|| stage.call(function));
        least_time = least_time.min(thread_time() - start);
        // An error is reported only the first time.
        let output = first_output.get_or_insert(output);
        if bytes > most_bytes {
            return Err(format!("it took {} MiB", bytes >> 20));
        }
        if least_time <= most_time {
            return Ok(std::mem::take(output));
        }
    }
    Err(format!("it took {least_time:.2?}"))
}

/// The processor time of this thread where the system tells it, so that other work does not count. Otherwise the clock.
#[cfg(not(windows))]
#[allow(clippy::disallowed_methods, reason = "time is what this measures")]
fn thread_time() -> Duration {
    use std::sync::LazyLock;
    use std::time::Instant;

    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    match statistics.split(' ').next().and_then(|nanoseconds| nanoseconds.parse().ok()) {
        Some(nanoseconds) => Duration::from_nanos(nanoseconds),
        None => START.elapsed(),
    }
}

/// The processor time of this thread, so that other work does not count.
#[cfg(windows)]
fn thread_time() -> Duration {
    const THIS_THREAD: isize = -2;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetThreadTimes(thread: isize, born: &mut u64, ended: &mut u64, kernel: &mut u64, user: &mut u64) -> i32;
    }
    let [mut born, mut ended, mut kernel, mut user] = [0; 4];
    // SAFETY: each `u64` has the size of the `FILETIME` that is written to it.
    let succeeded = unsafe { GetThreadTimes(THIS_THREAD, &mut born, &mut ended, &mut kernel, &mut user) };
    assert_ne!(succeeded, 0);
    Duration::from_nanos(100 * (kernel + user))
}

/// Ends the process if no further case is sent for a long time, and says which one hangs.
fn start_watchdog() -> Sender<String> {
    let (sender, cases) = mpsc::channel();
    std::thread::spawn(move || {
        let mut running = String::new();
        loop {
            match cases.recv_timeout(Duration::from_secs(if is_full_size() { 600 } else { 180 })) {
                Ok(case) => running = case,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    // Not `eprintln!`, whose text the test harness holds back.
                    let _ = writeln!(std::io::stderr(), "this case hangs: {running}");
                    std::process::exit(1);
                }
            }
        }
    });
    sender
}
