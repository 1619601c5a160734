use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tickstone_assets::{AnyAsset, Assets, Handle, LoadOptions, Loader, Model, Step};
use tickstone_data::Diagnostic;

use crate::support::*;

/// A loader whose clock moves only when a task says so, with a log of the steps taken.
#[derive(Clone)]
struct Bench {
    loader: Loader,
    millis: Rc<Cell<u64>>,
    log: Rc<RefCell<String>>,
    warnings: Rc<RefCell<Vec<Diagnostic>>>,
}

impl Bench {
    fn new(make: fn(Assets) -> Loader) -> Self {
        let loader = make(Assets::memory([("a.obj", TRIANGLE_OBJ)]));
        let bench = Self { loader, millis: Rc::default(), log: Rc::default(), warnings: Rc::default() };
        let (millis, warnings) = (bench.millis.clone(), bench.warnings.clone());
        bench.loader.set_clock(move || Duration::from_millis(millis.get()));
        bench.loader.on_warning(move |warning| warnings.borrow_mut().push(warning));
        bench
    }

    fn task(&self, name: &'static str, steps: u32, cost: u64) -> Handle {
        let (millis, log, mut done) = (self.millis.clone(), self.log.clone(), 0);
        self.loader.add(name, move || {
            millis.update(|now| now + cost);
            log.borrow_mut().push_str(name);
            done += 1;
            Ok(if done == steps { Step::Done } else { Step::Progress(done as f32 / steps as f32) })
        })
    }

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
        let bench = Bench::new(make);
        bench.task("a", 100, cost);
        assert_eq!([bench.frame().len(), bench.frame().len()], [steps; 2]);
        bench.loader.set_budget(Duration::ZERO);
        assert_eq!(bench.frame(), "a");
    }
}

#[test]
fn tasks_take_turns_and_each_frame_starts_one_further_along() {
    let bench = Bench::new(Loader::new);
    for name in ["a", "b", "c"] {
        bench.task(name, 100, 3);
    }
    assert_eq!([(); 4].map(|()| bench.frame()), ["abca", "bcab", "cabc", "abca"]);
}

#[test]
fn a_once_a_frame_task_leaves_the_rest_of_the_budget_to_others() {
    let bench = Bench::new(Loader::background);
    bench.task("a", 2, 1).once_a_frame();
    bench.task("b", 4, 1);
    assert_eq!([bench.frame(), bench.frame()], ["abbb", "ba"]);
    assert!(!bench.loader.is_loading());
}

#[test]
fn progress_is_weighted_and_never_falls() {
    let bench = Bench::new(Loader::new);
    bench.task("light", 1, 0);
    bench.task("heavy", 4, 0).weight(3.0).once_a_frame();
    bench.frame();
    assert_eq!((bench.loader.progress(), bench.loader.label().unwrap()), ((1.0 + 0.75) / 4.0, "heavy".into()));

    let mut reports = [0.5, 0.1, f32::NAN, 7.0, 1.0].into_iter();
    bench.loader.add("erratic", move || Ok(reports.next().map_or(Step::Done, Step::Yield))).weight(100.0);
    bench.task("late", 1, 0).weight(f32::NAN);
    let mut seen = vec![bench.loader.progress()];
    while !bench.loader.run_frame() {
        seen.push(bench.loader.progress());
    }
    assert!(seen.is_sorted() && seen.iter().all(|&progress| progress < 1.0), "{seen:?}");
    assert_eq!(bench.loader.progress(), 1.0);
}

#[test]
fn a_dependency_orders_tasks_within_a_frame_and_across_loaders() {
    let (bench, other) = (Bench::new(Loader::new), Bench::new(Loader::background));
    let last = bench.task("c", 1, 0);
    let middle = bench.task("b", 2, 0).after(&other.task("a", 1, 0));
    last.after(&middle);
    assert_eq!([bench.frame(), other.frame(), bench.frame()], ["", "a", "bbc"]);

    bench.task("e", 1, 0).after(&other.task("d", 9, 3));
    assert_eq!((bench.loader.finish(), bench.log.take()), (vec![], "e".into()));
}

#[test]
fn a_failure_or_a_panic_finishes_a_task_and_fails_its_dependants_unrun() {
    let bench = Bench::new(Loader::new);
    let grandchild = bench.task("grandchild", 1, 0);
    let failing = bench.loader.add("map", || Err(Diagnostic::error("no map")));
    let child = bench.task("child", 1, 0).after(&failing);
    let grandchild = grandchild.after(&child);
    let panicking = bench.loader.add("trap", || -> Result<Step, Diagnostic> { panic!("it sprang") });
    let worker = bench.loader.spawn::<()>("mine", |_| panic!("it caved in"));
    let fine = bench.task("fine", 1, 0);
    assert_eq!((bench.loader.finish().len(), bench.log.take()), (5, "fine".into()));
    assert_says(&child.error().unwrap(), &["\"map\" failed", "no map"]);
    assert_says(&grandchild.error().unwrap(), &["\"child\" failed"]);
    assert_says(&panicking.error().unwrap(), &["trap", "it sprang"]);
    assert_says(&worker.error().unwrap(), &["mine", "it caved in"]);
    assert!(fine.get().is_some());
}

#[test]
fn a_cycle_fails_with_the_names_in_it() {
    let (bench, other) = (Bench::new(Loader::new), Bench::new(Loader::new));
    let a = bench.task("a", 1, 0);
    let b = other.task("b", 1, 0).after(&a);
    let c = bench.task("c", 1, 0).after(&b);
    let own = bench.task("own", 1, 0);
    bench.task("free", 1, 0);
    assert_says(&own.clone().after(&own).error().unwrap(), &[r#""own" -> "own""#]);
    assert_says(&a.after(&c).error().unwrap(), &[r#""a" -> "c" -> "b" -> "a""#]);
    assert_eq!((bench.frame(), bench.loader.errors().len(), other.loader.finish().len()), ("free".into(), 3, 1));
}

#[test]
fn ten_seconds_of_waiting_on_something_outside_warn_once() {
    let (bench, idle) = (Bench::new(Loader::new), Bench::new(Loader::new));
    let stuck = bench.loader.add("server", || Ok(Step::Waiting(0.0)));
    bench.task("patient", 1, 0).after(&stuck);
    bench.task("forgotten", 1, 0).after(&idle.task("elsewhere", 1, 0));
    let counts = [0, 9_999, 10_000, 60_000].map(|now| {
        bench.millis.set(now);
        bench.frame();
        bench.warnings.borrow().len()
    });
    assert_eq!(counts, [0, 0, 2, 2]);
    bench.warnings.borrow_mut().sort_by_key(|warning| warning.message().contains("forgotten"));
    assert_says(&bench.warnings.borrow()[0], &["\"server\" has waited 10 seconds"]);
    assert_says(&bench.warnings.borrow()[1], &["forgotten", "elsewhere"]);
}

#[test]
fn each_batch_calls_back_once_and_the_next_starts_fresh() {
    let bench = Bench::new(Loader::background);
    let calls = Rc::new(RefCell::new(Vec::new()));
    let record = calls.clone();
    bench.loader.on_finished(move |errors| record.borrow_mut().push(errors.len()));
    let inner = bench.clone();
    bench.loader.add("parent", move || {
        inner.task("child", 1, 0);
        Err(Diagnostic::error("first batch"))
    });
    assert_eq!([bench.frame(), bench.frame()], ["child", ""]);
    assert_eq!((calls.take(), bench.loader.errors().len()), (vec![1], 1));

    bench.task("a", 1, 0);
    assert_eq!((bench.loader.progress(), bench.loader.errors().len()), (0.0, 0));
    bench.frame();
    assert_eq!(calls.take(), [0]);
}

#[test]
fn a_busy_worker_does_not_hold_up_frames_and_cancelling_fails_what_is_left() {
    let (bench, other) = (Bench::new(Loader::new), Bench::new(Loader::new));
    let (_release, gate) = mpsc::channel::<()>();
    let slow = bench.loader.spawn("slow", move |_| Ok(gate.recv().ok()));
    let waiting = other.task("waiting", 1, 0).after(&slow);
    bench.task("a", 2, 0).once_a_frame();
    assert_eq!([bench.frame(), bench.frame(), bench.frame()], ["a", "a", ""]);
    assert!(bench.loader.is_loading());
    drop(bench);
    other.frame();
    assert_says(&waiting.error().unwrap(), &["cancelled"]);
}

#[test]
fn loads_of_one_asset_give_one_copy_by_handle_path_or_name() {
    let loader = Bench::new(Loader::new).loader;
    let handles = [loader.load::<Model>("a.obj"), loader.load_with("./a.obj", LoadOptions::named("fin"))];
    let missing = loader.preload("b.obj");
    assert_eq!(loader.finish(), [missing.error().unwrap()]);
    let by_name = loader.assets().model("fin").unwrap();
    assert!(handles.iter().all(|handle| Arc::ptr_eq(&handle.get().unwrap(), &by_name)));
}

#[test]
fn a_load_ends_only_when_its_upload_has_been_sliced_through_the_budget() {
    let bench = Bench::new(Loader::background);
    let (millis, log) = (bench.millis.clone(), bench.log.clone());
    bench.loader.upload_with(move |asset| {
        assert!(matches!(asset, AnyAsset::Model(_)));
        let (millis, log, mut slices) = (millis.clone(), log.clone(), 0..9);
        Some(Box::new(move || {
            millis.update(|now| now + 1);
            log.borrow_mut().push('u');
            Ok(slices.next().map_or(Step::Done, |slice| Step::Progress(slice as f32 / 10.0)))
        }))
    });
    let model = bench.loader.load::<Model>("a.obj");
    let mut slices = Vec::new();
    eventually(|| {
        slices.extend(Some(bench.frame().len()).filter(|&count| count > 0));
        model.is_finished()
    });
    assert_eq!(slices, [4, 4, 2]);
}
