//! Loading within a budget of time for each frame.

mod frame;
mod handle;
mod task;
mod workers;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tickstone_data::Diagnostic;

pub use handle::Handle;
pub use task::{Step, Task};
pub(crate) use workers::Job;

use crate::{AnyAsset, Asset, Assets, DownloadOptions, Format, LoadOptions, path};
use frame::Entry;
use workers::Workers;

/// Makes the task that copies a decoded model or image to the GPU in slices; `None` if there is nothing to copy.
type Uploader = Rc<dyn Fn(&AnyAsset) -> Option<Box<dyn Task>>>;
type OnFinished = Rc<dyn Fn(&[Diagnostic])>;

/// A queue of tasks that gets a budget of main-thread time in each frame. Clones share the queue.
///
/// Files are decoded and downloaded on worker threads. Tasks queued together are a *batch*, with one progress and one
/// list of errors; once it has ended, the next task starts a new one. Dropping the last clone cancels what is left.
///
/// ```
/// # use crate::{Assets, Loader, Model, Step};
/// let loader = Loader::new(Assets::memory([("tile.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]));
/// let tile = loader.load::<Model>("tile.obj").weight(5.0);
/// let mut rows = 0;
/// let grid = loader.add("Laying tiles", move || {
///     rows += 1;
///     Ok(if rows < 8 { Step::Progress(rows as f32 / 8.0) } else { Step::Done })
/// });
/// grid.after(&tile).once_a_frame();
///
/// while loader.is_loading() {
///     loader.run_frame();
///     // Draw `loader.progress()` and `loader.label()` here.
/// }
/// assert_eq!(tile.get().unwrap().triangle_count(), 1);
/// ```
#[derive(Clone)]
pub struct Loader(Rc<Queue>);

struct Queue {
    assets: Assets,
    workers: Arc<Workers>,
    budget: Cell<Duration>,
    clock: RefCell<Rc<dyn Fn() -> Duration>>,
    /// In the order queued. Never borrowed while a task or a callback runs, since those may queue more.
    entries: RefCell<Vec<Rc<Entry>>>,
    batch: RefCell<Batch>,
    /// Counts every task ever queued.
    queued: Cell<u64>,
    /// The number of the task that went first in the last frame.
    led_last: Cell<u64>,
    is_running: Cell<bool>,
    uploader: RefCell<Option<Uploader>>,
    on_finished: RefCell<OnFinished>,
    on_warning: RefCell<Rc<dyn Fn(Diagnostic)>>,
}

#[derive(Default)]
struct Batch {
    is_open: bool,
    /// The weights of the tasks that have left the queue.
    finished_weight: f64,
    progress: f32,
    errors: Vec<Diagnostic>,
}

impl Loader {
    /// The default budget for loading a scene.
    #[doc(hidden)]
    pub const SCENE_BUDGET: Duration = Duration::from_millis(12);
    /// The default budget for loading during play.
    #[doc(hidden)]
    pub const BACKGROUND_BUDGET: Duration = Duration::from_millis(4);
    /// How long a task may wait for something outside, with no progress, before a warning.
    pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

    /// A loader of your own, with a budget of 12 ms. It works only in [`run_frame`](Self::run_frame) and
    /// [`finish`](Self::finish).
    #[allow(clippy::disallowed_methods, reason = "load timing reaches the simulation only through the journal")]
    pub fn new(assets: Assets) -> Self {
        let start = Instant::now();
        Self(Rc::new(Queue {
            assets,
            workers: Arc::default(),
            budget: Cell::new(Self::SCENE_BUDGET),
            clock: RefCell::new(Rc::new(move || start.elapsed())),
            entries: RefCell::default(),
            batch: RefCell::default(),
            queued: Cell::new(0),
            led_last: Cell::new(0),
            is_running: Cell::new(false),
            uploader: RefCell::default(),
            on_finished: RefCell::new(Rc::new(|_| {})),
            on_warning: RefCell::new(Rc::new(|warning| eprintln!("{warning}"))),
        }))
    }

    /// A loader with [`BACKGROUND_BUDGET`](Self::BACKGROUND_BUDGET).
    #[doc(hidden)]
    pub fn background(assets: Assets) -> Self {
        let loader = Self::new(assets);
        loader.set_budget(Self::BACKGROUND_BUDGET);
        loader.0.workers.is_background.store(true, std::sync::atomic::Ordering::Relaxed);
        loader
    }

    /// What it loads from, and into.
    pub fn assets(&self) -> &Assets {
        &self.0.assets
    }

    /// The main thread's time in each frame.
    pub fn budget(&self) -> Duration {
        self.0.budget.get()
    }

    /// Changes the budget. Even with none, each frame makes one step.
    pub fn set_budget(&self, budget: Duration) {
        self.0.budget.set(budget);
    }

    /// Replaces the clock, which tells the time since any fixed moment.
    #[doc(hidden)]
    pub fn set_clock(&self, clock: impl Fn() -> Duration + 'static) {
        *self.0.clock.borrow_mut() = Rc::new(clock);
    }

    /// Sets what is called, once, at the end of the frame that empties the queue. It gets the batch's errors.
    pub fn on_finished(&self, callback: impl Fn(&[Diagnostic]) + 'static) {
        *self.0.on_finished.borrow_mut() = Rc::new(callback);
    }

    /// Sets where warnings about long waits go, instead of standard error.
    #[doc(hidden)]
    pub fn on_warning(&self, callback: impl Fn(Diagnostic) + 'static) {
        *self.0.on_warning.borrow_mut() = Rc::new(callback);
    }

    /// Sets how models and images reach the GPU. For each that a worker has loaded, `upload` may give a task that copies
    /// it in slices, and the load ends only when that has.
    #[doc(hidden)]
    pub fn upload_with(&self, upload: impl Fn(&AnyAsset) -> Option<Box<dyn Task>> + 'static) {
        *self.0.uploader.borrow_mut() = Some(Rc::new(upload));
    }

    /// Queues a task, or a closure that returns `Result<Step, Diagnostic>`.
    pub fn add(&self, name: impl Into<String>, task: impl Task) -> Handle {
        let handle = self.enqueue(name.into(), |_| Box::new(task));
        handle.value.get_or_init(Arc::default);
        handle
    }

    /// Queues work for a worker thread. The [`Assets`] that it is given can download URLs.
    pub fn spawn<T: Send + Sync + 'static>(
        &self,
        name: impl Into<String>,
        work: impl FnOnce(&Assets) -> Result<T, Diagnostic> + Send + 'static,
    ) -> Handle<T> {
        self.spawn_with(name, DownloadOptions::default(), work)
    }

    /// Like [`spawn`](Self::spawn), with options for its downloads.
    pub fn spawn_with<T: Send + Sync + 'static>(
        &self,
        name: impl Into<String>,
        options: DownloadOptions,
        work: impl FnOnce(&Assets) -> Result<T, Diagnostic> + Send + 'static,
    ) -> Handle<T> {
        self.enqueue_job(name.into(), options, |assets| work(assets).map(Arc::new))
    }

    /// Queues an asset, from a path or a URL. Afterwards [`Assets`] has it too.
    pub fn load<T: Asset>(&self, path: &str) -> Handle<T> {
        let path = path.to_owned();
        self.enqueue_job(path.clone(), DownloadOptions::default(), move |assets| assets.load(&path))
    }

    /// Like [`load`](Self::load), with options.
    pub fn load_with<T: Asset>(&self, path: &str, options: impl Into<LoadOptions>) -> Handle<T> {
        let (path, options) = (path.to_owned(), options.into());
        self.enqueue_job(path.clone(), options.download.clone(), move |assets| assets.load_with(&path, &options))
    }

    /// Queues a file of any kind, so that a later blocking call finds it ready. A model, image, sound or font is decoded,
    /// and is the result. Any other file is only downloaded, or checked to be there.
    pub fn preload(&self, path: &str) -> Handle<Option<AnyAsset>> {
        let path = path.to_owned();
        self.spawn(path.clone(), move |assets| {
            let extension = path::extension(&path);
            // A level or a script is left alone, whatever its first bytes resemble.
            if !extension.is_empty() && Format::from_extension(&extension).is_none() {
                return assets.read(&path).map(|_| None);
            }
            assets.any(&path, &LoadOptions::default())
        })
    }

    /// Queues a download that is not decoded. The result is where the file is on this machine.
    pub fn download(&self, url: &str, options: DownloadOptions) -> Handle<PathBuf> {
        let url = path::normalise(url).into_owned();
        self.spawn_with(url.clone(), options, move |assets| match path::is_url(&url) {
            true => assets.download(&url).map(|download| download.file),
            false => {
                Err(Diagnostic::error(format!("\"{url}\" is not a URL")).help("start it with http:// or https://"))
            }
        })
    }

    /// Whether a batch has begun and not yet ended.
    pub fn is_loading(&self) -> bool {
        self.0.batch.borrow().is_open
    }

    /// The weighted progress of the batch, from 0 to 1. It never falls within a batch, and is 1 only outside one.
    pub fn progress(&self) -> f32 {
        let batch = self.0.batch.borrow();
        if batch.is_open { batch.progress } else { 1.0 }
    }

    /// The name of the oldest task that can run, for a loading screen.
    pub fn label(&self) -> Option<String> {
        let entries = self.0.entries.borrow();
        let mut unfinished = entries.iter().map(|entry| &entry.status).filter(|task| task.outcome.get().is_none());
        let is_free = |task: &&Rc<handle::Status>| task.needs.borrow().iter().all(|need| need.outcome.get().is_some());
        unfinished.clone().find(is_free).or_else(|| unfinished.next()).map(|task| task.name.clone())
    }

    /// The failures of the current batch, or of the last one, in the order in which they were seen.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.0.batch.borrow().errors.clone()
    }

    /// Fails every queued task and stops its downloads. The batch ends with no callback.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    fn enqueue<T>(&self, name: String, make_task: impl FnOnce(&Handle<T>) -> Box<dyn Task>) -> Handle<T> {
        let queue = &self.0;
        let handle = Handle::new(name, Rc::downgrade(queue));
        if !self.is_loading() {
            queue.batch.replace(Batch { is_open: true, ..Batch::default() });
        }
        queue.queued.update(|count| count + 1);
        let entry = Entry::new(queue.queued.get(), handle.status.clone(), make_task(&handle));
        queue.entries.borrow_mut().push(Rc::new(entry));
        handle
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("budget", &self.budget())
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}

impl Queue {
    fn cancel(&self) {
        for entry in self.entries.take() {
            entry.status.finish(Err(Diagnostic::error(format!("loading \"{}\" was cancelled", entry.status.name))));
        }
        self.batch.borrow_mut().is_open = false;
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.cancel();
    }
}
