//! A benchmark's exit status, with and without `--check`.

#[allow(clippy::print_stdout, reason = "a report prints its figures")]
#[path = "../../benches/measure/report.rs"]
mod report;

use std::process::ExitCode;
use std::time::Duration;

use report::{Limit, Report, Target};

fn checking_report() -> Report {
    Report::start(&["bodies".to_owned(), "--check".to_owned(), "--bench".to_owned()])
}

fn compare(report: &mut Report, our_seconds: u64, their_seconds: u64, target: Target) {
    report.compare("Work", Duration::from_secs(our_seconds), "a peer", Duration::from_secs(their_seconds), target);
}

#[test]
fn a_ratio_passes_the_check_up_to_its_target_and_no_further() {
    for (ours, theirs, target, expected) in [
        (300, 100, Target::AtMost(3.0), ExitCode::SUCCESS),
        (301, 100, Target::AtMost(3.0), ExitCode::FAILURE),
        (100, 400, Target::Faster(4.0), ExitCode::SUCCESS),
        (100, 399, Target::Faster(4.0), ExitCode::FAILURE),
        (400, 100, Target::Faster(4.0), ExitCode::FAILURE),
        (1000, 1, Target::None, ExitCode::SUCCESS),
        // Nothing was measured, so the ratio is NaN.
        (0, 0, Target::AtMost(3.0), ExitCode::FAILURE),
    ] {
        let mut report = checking_report();
        compare(&mut report, ours, theirs, target);
        assert_eq!(report.finish(), expected, "{ours} s beside {theirs} s");
    }
}

#[test]
fn an_amount_passes_the_check_up_to_its_limit_and_no_further() {
    for (amount, limit, expected) in [
        (1023.0, Limit::Under(1024.0), ExitCode::SUCCESS),
        (1024.0, Limit::Under(1024.0), ExitCode::FAILURE),
        (300.0, Limit::AtMost(300.0), ExitCode::SUCCESS),
        (300.1, Limit::AtMost(300.0), ExitCode::FAILURE),
        (99.0, Limit::AtLeast(99.0), ExitCode::SUCCESS),
        (98.9, Limit::AtLeast(99.0), ExitCode::FAILURE),
        (f64::NAN, Limit::AtLeast(99.0), ExitCode::FAILURE),
    ] {
        let mut report = checking_report();
        report.amount("Size", amount, "bytes", limit);
        assert_eq!(report.finish(), expected, "{amount}");
    }
}

#[test]
fn later_rows_do_not_hide_a_missed_target() {
    let mut report = checking_report();
    compare(&mut report, 2, 1, Target::AtMost(1.0));
    compare(&mut report, 1, 2, Target::AtMost(1.0));
    report.note("Device", "any");
    assert_eq!(report.finish(), ExitCode::FAILURE);
}

#[test]
fn a_missed_target_does_not_fail_a_run_without_the_flag() {
    let mut report = Report::start(&["--bench".to_owned()]);
    compare(&mut report, 2, 1, Target::AtMost(1.0));
    assert_eq!(report.finish(), ExitCode::SUCCESS);
}
