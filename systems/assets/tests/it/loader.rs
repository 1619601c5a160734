//! The loader's budget, progress and dependencies, on a fake clock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tickstone_assets::{AnyAsset, Assets, Handle, LoadOptions, Loader, Model, Step};
use tickstone_data::Diagnostic;

use crate::support::{TRIANGLE_OBJ, assert_says, eventually};

/// A loader whose clock moves only when a task says so, with a log of the steps taken.
#[derive(Clone)]
struct TestLoader {
    loader: Loader,
    millis: Rc<Cell<u64>>,
    log: Rc<RefCell<String>>,
    warnings: Rc<RefCell<Vec<Diagnostic>>>,
}

impl TestLoader {
    fn new(make: fn(Assets) -> Loader) -> Self {
        let loader = make(Assets::memory([("a.obj", TRIANGLE_OBJ)]));
        let rig = Self { loader, millis: Rc::default(), log: Rc::default(), warnings: Rc::default() };
        let millis = rig.millis.clone();
        let warnings = rig.warnings.clone();
        rig.loader.set_clock(move || Duration::from_millis(millis.get()));
        rig.loader.on_warning(move |warning| warnings.borrow_mut().push(warning));
        rig
    }

    /// Queues a task that logs its name at each of its `steps`, which take `cost` milliseconds each.
    fn task(&self, name: &'static str, steps: u32, cost: u64) -> Handle {
        let millis = self.millis.clone();
        let log = self.log.clone();
        let mut done = 0;
        self.loader.add(name, move || {
            millis.update(|now| now + cost);
            log.borrow_mut().push_str(name);
            done += 1;
            Ok(if done == steps { Step::Done } else { Step::Progress(done as f32 / steps as f32) })
        })
    }

    /// Runs a frame, and returns the log of its steps.
    fn frame(&self) -> String {
        self.loader.run_frame();
        self.log.take()
    }
}

#[test]
fn a_frame_stays_within_its_budget_but_always_makes_a_step() {
    for (make, cost, steps) in
        [(Loader::new as fn(_) -> _, 1, 12), (Loader::new, 5, 2), (Loader::new, 50, 1), (Loader::background, 1, 4)]
    {
        let rig = TestLoader::new(make);
        rig.task("a", 100, cost);
        assert_eq!([rig.frame().len(), rig.frame().len()], [steps; 2]);
        rig.loader.set_budget(Duration::ZERO);
        assert_eq!(rig.frame(), "a");
    }
}

#[test]
fn tasks_take_turns_and_each_frame_starts_one_further_along() {
    let rig = TestLoader::new(Loader::new);
    for name in ["a", "b", "c"] {
        rig.task(name, 100, 3);
    }
    for expected in ["abca", "bcab", "cabc", "abca"] {
        assert_eq!(rig.frame(), expected);
    }
}

#[test]
fn a_once_a_frame_task_leaves_the_rest_of_the_budget_to_others() {
    let rig = TestLoader::new(Loader::background);
    rig.task("a", 2, 1).once_a_frame();
    rig.task("b", 4, 1);
    assert_eq!([rig.frame(), rig.frame()], ["abbb", "ba"]);
    assert!(!rig.loader.is_loading());
}

#[test]
fn progress_is_weighted_and_never_falls() {
    let rig = TestLoader::new(Loader::new);
    rig.task("light", 1, 0);
    rig.task("heavy", 4, 0).weight(3.0).once_a_frame();
    rig.frame();
    assert_eq!(rig.loader.progress(), (1.0 + 0.75) / 4.0);
    assert_eq!(rig.loader.label().unwrap(), "heavy");

    let mut reports = [0.5, 0.1, f32::NAN, 7.0, 1.0].into_iter();
    rig.loader.add("erratic", move || Ok(reports.next().map_or(Step::Done, Step::Yield))).weight(100.0);
    rig.task("late", 1, 0).weight(f32::NAN);
    let mut seen = vec![rig.loader.progress()];
    while !rig.loader.run_frame() {
        seen.push(rig.loader.progress());
    }
    assert!(seen.is_sorted() && seen.iter().all(|&progress| progress < 1.0), "{seen:?}");
    assert_eq!(rig.loader.progress(), 1.0);
}

#[test]
fn a_dependency_orders_tasks_within_a_frame_and_across_loaders() {
    let rig = TestLoader::new(Loader::new);
    let other = TestLoader::new(Loader::background);
    let last = rig.task("c", 1, 0);
    let middle = rig.task("b", 2, 0).after(&other.task("a", 1, 0));
    last.after(&middle);
    assert_eq!([rig.frame(), other.frame(), rig.frame()], ["", "a", "bbc"]);

    rig.task("e", 1, 0).after(&other.task("d", 9, 3));
    assert_eq!(rig.loader.finish(), []);
    assert_eq!(rig.log.take(), "e");
}

#[test]
fn a_failure_or_a_panic_finishes_a_task_and_fails_its_dependants_unrun() {
    let rig = TestLoader::new(Loader::new);
    let grandchild = rig.task("grandchild", 1, 0);
    let failing = rig.loader.add("map", || Err(Diagnostic::error("no map")));
    let child = rig.task("child", 1, 0).after(&failing);
    let grandchild = grandchild.after(&child);
    let panicking = rig.loader.add("trap", || -> Result<Step, Diagnostic> { panic!("it sprang") });
    let worker = rig.loader.spawn::<()>("mine", |_| panic!("it caved in"));
    let fine = rig.task("fine", 1, 0);
    assert_eq!(rig.loader.finish().len(), 5);
    assert_eq!(rig.log.take(), "fine");
    assert_says(&child.error().unwrap(), &["\"map\" failed", "no map"]);
    assert_says(&grandchild.error().unwrap(), &["\"child\" failed"]);
    assert_says(&panicking.error().unwrap(), &["trap", "it sprang"]);
    assert_says(&worker.error().unwrap(), &["mine", "it caved in"]);
    assert!(fine.get().is_some());
}

#[test]
fn a_cycle_fails_with_the_names_in_it() {
    let rig = TestLoader::new(Loader::new);
    let other = TestLoader::new(Loader::new);
    let a = rig.task("a", 1, 0);
    let b = other.task("b", 1, 0).after(&a);
    let c = rig.task("c", 1, 0).after(&b);
    let own = rig.task("own", 1, 0);
    rig.task("free", 1, 0);
    assert_says(&own.clone().after(&own).error().unwrap(), &[r#""own" -> "own""#]);
    assert_says(&a.after(&c).error().unwrap(), &[r#""a" -> "c" -> "b" -> "a""#]);
    assert_eq!(rig.frame(), "free");
    assert_eq!(rig.loader.errors().len(), 3);
    assert_eq!(other.loader.finish().len(), 1);
}

#[test]
fn ten_seconds_of_waiting_on_something_outside_warn_once() {
    let rig = TestLoader::new(Loader::new);
    let idle = TestLoader::new(Loader::new);
    let stuck = rig.loader.add("server", || Ok(Step::Waiting(0.0)));
    rig.task("patient", 1, 0).after(&stuck);
    rig.task("forgotten", 1, 0).after(&idle.task("elsewhere", 1, 0));
    for (now, warning_count) in [(0, 0), (9_999, 0), (10_000, 2), (60_000, 2)] {
        rig.millis.set(now);
        rig.frame();
        assert_eq!(rig.warnings.borrow().len(), warning_count);
    }
    rig.warnings.borrow_mut().sort_by_key(|warning| warning.message().contains("forgotten"));
    assert_says(&rig.warnings.borrow()[0], &["\"server\" has waited 10 seconds"]);
    assert_says(&rig.warnings.borrow()[1], &["forgotten", "elsewhere"]);
}

#[test]
fn each_batch_calls_back_once_and_the_next_starts_fresh() {
    let rig = TestLoader::new(Loader::background);
    let calls = Rc::new(RefCell::new(Vec::new()));
    let record = calls.clone();
    rig.loader.on_finished(move |errors| record.borrow_mut().push(errors.len()));
    let inner = rig.clone();
    rig.loader.add("parent", move || {
        inner.task("child", 1, 0);
        Err(Diagnostic::error("first batch"))
    });
    assert_eq!([rig.frame(), rig.frame()], ["child", ""]);
    assert_eq!(calls.take(), vec![1]);
    assert_eq!(rig.loader.errors().len(), 1);

    rig.task("a", 1, 0);
    assert_eq!(rig.loader.progress(), 0.0);
    assert_eq!(rig.loader.errors().len(), 0);
    rig.frame();
    assert_eq!(calls.take(), [0]);
}

#[test]
fn a_busy_worker_does_not_hold_up_frames_and_cancelling_fails_what_is_left() {
    let rig = TestLoader::new(Loader::new);
    let other = TestLoader::new(Loader::new);
    let (_release, gate) = mpsc::channel::<()>();
    let slow = rig.loader.spawn("slow", move |_| Ok(gate.recv().ok()));
    let waiting = other.task("waiting", 1, 0).after(&slow);
    rig.task("a", 2, 0).once_a_frame();
    assert_eq!([rig.frame(), rig.frame(), rig.frame()], ["a", "a", ""]);
    assert!(rig.loader.is_loading());
    drop(rig);
    other.frame();
    assert_says(&waiting.error().unwrap(), &["cancelled"]);
}

#[test]
fn loads_of_one_asset_give_one_copy_by_handle_path_or_name() {
    let loader = TestLoader::new(Loader::new).loader;
    let handles = [loader.load::<Model>("a.obj"), loader.load_with("./a.obj", LoadOptions::named("fin"))];
    let missing = loader.preload("b.obj");
    assert_eq!(loader.finish(), [missing.error().unwrap()]);
    let by_name = loader.assets().model("fin").unwrap();
    assert!(handles.iter().all(|handle| Arc::ptr_eq(&handle.get().unwrap(), &by_name)));
}

#[test]
fn a_load_ends_only_when_its_upload_has_been_sliced_through_the_budget() {
    let rig = TestLoader::new(Loader::background);
    let millis = rig.millis.clone();
    let log = rig.log.clone();
    rig.loader.upload_with(move |asset| {
        assert!(matches!(asset, AnyAsset::Model(_)));
        let millis = millis.clone();
        let log = log.clone();
        let mut slices = 0..9;
        Some(Box::new(move || {
            millis.update(|now| now + 1);
            log.borrow_mut().push('u');
            Ok(slices.next().map_or(Step::Done, |slice| Step::Progress(slice as f32 / 10.0)))
        }))
    });
    let model = rig.loader.load::<Model>("a.obj");
    let mut slices = Vec::new();
    eventually(|| {
        let count = rig.frame().len();
        if count > 0 {
            slices.push(count);
        }
        model.is_finished()
    });
    assert_eq!(slices, [4, 4, 2]);
}
