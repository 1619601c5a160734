//! Bringing a fresh process to the same call of `verify` as this one.
//!
//! A `Game` is made of closures, which cannot be sent. So the program is started again, a test program with only the
//! running test selected, and makes its own `Game` on the way to the call. There it becomes a worker.

use std::backtrace::Backtrace;
use std::ffi::OsString;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use tickstone_data::{Diagnostic, Value};

use super::message::{CallOrder, Reply};
use super::process::{Parent, Process, Program};
use super::worker;
use crate::game::Game;

/// A worker that makes this many calls which this process has not made is taken to be lost.
const MAX_UNKNOWN_CALLS: usize = 64;

/// Every call that this process has begun, in order.
static CALLS: Mutex<Vec<CallRecord>> = Mutex::new(Vec::new());
static PARENT: LazyLock<Option<Mutex<Parent>>> = LazyLock::new(|| Parent::connect().map(Mutex::new));

#[derive(Clone)]
struct CallRecord {
    /// The call's thread, and its place in the source.
    place: String,
    /// With these, the program comes to the call again.
    arguments: Vec<OsString>,
    result: Option<Reply<u64>>,
    is_ambiguous: bool,
}

fn calls() -> MutexGuard<'static, Vec<CallRecord>> {
    CALLS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call of `verify`, while it lasts.
pub(crate) struct Call {
    index: usize,
}

impl Call {
    /// Runs `verify`, for a call from `place`. A worker skips the calls before its own, from which it never returns.
    pub(crate) fn make(
        place: &str,
        game: &Game,
        verify: &mut dyn FnMut(&Call) -> Result<u64, Diagnostic>,
    ) -> Result<u64, Diagnostic> {
        let place = format!("{place} on thread {}", thread::current().name().unwrap_or_default());
        if let Some(parent) = &*PARENT {
            let parent = parent.lock().unwrap_or_else(PoisonError::into_inner);
            parent.send(&place.as_str().into());
            match parent.receive().to()? {
                CallOrder::Serve => worker::serve(game, &parent),
                CallOrder::Return(result) => return result.map_err(Diagnostic::from),
                CallOrder::Make => {}
            }
        }

        let call = Self::begin(place, arguments_that_lead_here());
        let result = verify(&call);
        calls()[call.index].result = Some(result.clone().map_err(Into::into));
        result
    }

    fn begin(place: String, arguments: Vec<OsString>) -> Self {
        let mut calls = calls();
        let mut is_ambiguous = false;
        for other in calls.iter_mut() {
            if other.result.is_none() && other.place == place && other.arguments == arguments {
                other.is_ambiguous = true;
                is_ambiguous = true;
            }
        }
        calls.push(CallRecord { place, arguments, result: None, is_ambiguous });
        Self { index: calls.len() - 1 }
    }

    /// Whether another thread made the same call at the same time, so that a worker may have come to that one.
    pub(super) fn is_ambiguous(&self) -> bool {
        calls()[self.index].is_ambiguous
    }

    /// Starts `program`, and waits until it has come to this call.
    pub(super) fn start_worker(&self, program: &Program, threads: usize) -> Result<Process, Diagnostic> {
        let own = calls()[self.index].clone();
        let mut earlier: Vec<_> =
            calls()[..self.index].iter().filter(|call| call.arguments == own.arguments).cloned().collect();

        let mut process = Process::start(program, &own.arguments, threads)?;
        for _ in 0..earlier.len() + MAX_UNKNOWN_CALLS {
            let place = process.receive().map_err(|error| error.note("that was before it came to `verify`"))?;
            let place = place.as_str().unwrap_or_default();
            let order = match earlier.iter().position(|call| call.place == place) {
                Some(index) => earlier.remove(index).result.map_or(CallOrder::Make, CallOrder::Return),
                None if place == own.place => CallOrder::Serve,
                None => CallOrder::Make,
            };
            process.send(&Value::of(&order)?);
            if let CallOrder::Serve = order {
                return Ok(process);
            }
        }
        Err(Diagnostic::error("the process made other calls of `verify`, and did not come to this one"))
    }
}

/// This program's own arguments, or in a test program those that run only the present test.
fn arguments_that_lead_here() -> Vec<OsString> {
    let own_arguments = env::args_os().skip(1).collect();
    let thread = thread::current();
    if thread.name() == Some("main") || !is_test_program() {
        return own_arguments;
    }

    // The harness names a test's thread for the test. A thread that the test has started runs a closure of the test's,
    // so the test is among the functions on its stack. A name that is not a test's selects nothing.
    let is_path = |name: &str| name.chars().all(|letter| letter.is_alphanumeric() || "_:#".contains(letter));
    let tests = match thread.name() {
        Some(name) if is_path(name) => vec![name.to_owned()],
        _ if own_arguments.contains(&"--exact".into()) => return own_arguments,
        _ => functions_on_stack().iter().filter_map(|function| as_test_name(function)).collect(),
    };
    // With no name at all, the harness would run every test.
    let flags = ["--exact", "--include-ignored", "--nocapture", "--test-threads=1", "(no test)"];
    flags.into_iter().map(OsString::from).chain(tests.into_iter().map(OsString::from)).collect()
}

/// Cargo ends a test program's name with a hash. One that was built in another way has the harness on its stack.
fn is_test_program() -> bool {
    let is_hash = |digits: &str| digits.len() == 16 && digits.chars().all(|digit| digit.is_ascii_hexdigit());
    let file = Program::running().map(|program| program.file).unwrap_or_default();
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    name.rsplit_once('-').is_some_and(|(_, suffix)| is_hash(suffix))
        || functions_on_stack().iter().any(|function| function.starts_with("test::run_test"))
}

/// Each function's whole path. A program without symbols has none.
fn functions_on_stack() -> Vec<String> {
    let frames = Backtrace::force_capture().to_string();
    frames.lines().filter_map(|line| Some(line.split_once(": ")?.1.to_owned())).collect()
}

/// `walls::hold` for `my_tests::walls::hold::{{closure}}`.
fn as_test_name(function: &str) -> Option<String> {
    let (_, in_crate) = function.split_once("::")?;
    Some(in_crate.split("::{").next()?.to_owned())
}
