//! The [`Loader`] type: its settings, the ways to queue work, and its progress.

use std::cell::OnceCell;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tickstone_data::Diagnostic;

use super::handle::Handle;
use super::queue::Queue;
use super::task::Task;
use super::worker_task::{Work, WorkerTask};
use crate::store::{Erased, downcast};
use crate::{AnyAsset, Asset, Assets, DownloadOptions, Format, LoadOptions, path};

type PathCheck = Box<dyn FnOnce(&Assets, &str) -> Result<(), Diagnostic> + Send>;

/// A queue of tasks that gets a budget of main-thread time in each frame. Clones share the queue.
///
/// Files are decoded and downloaded on worker threads. Tasks queued together are a *batch*, with one progress and one
/// list of errors; once it has ended, the next task starts a new one. Dropping the last clone cancels what is left.
///
/// ```
/// # use tickstone_assets::{Assets, Loader, Model, Step};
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
#[doc(alias = "asset loader", alias = "load queue")]
#[derive(Clone)]
pub struct Loader(pub(super) Rc<Queue>);

impl Loader {
    /// The default budget for loading a scene.
    #[doc(hidden)]
    pub const SCENE_BUDGET: Duration = Duration::from_millis(12);
    /// The default budget for loading during play.
    #[doc(hidden)]
    pub const BACKGROUND_BUDGET: Duration = Duration::from_millis(4);

    /// A loader of your own, with a budget of 12 ms. It works only in [`run_frame`](Self::run_frame) and
    /// [`finish`](Self::finish).
    pub fn new(assets: Assets) -> Self {
        Self(Rc::new(Queue::new(assets, Self::SCENE_BUDGET)))
    }

    /// A loader with [`BACKGROUND_BUDGET`](Self::BACKGROUND_BUDGET).
    #[doc(hidden)]
    pub fn background(assets: Assets) -> Self {
        let loader = Self::new(assets);
        loader.set_budget(Self::BACKGROUND_BUDGET);
        loader.0.thread_pool.is_background.store(true, Ordering::Relaxed);
        loader
    }

    /// The files that it reads, and the cache that it fills.
    pub fn assets(&self) -> &Assets {
        &self.0.assets
    }

    /// How much of the main thread's time it may use in each frame.
    pub fn budget(&self) -> Duration {
        self.0.budget.get()
    }

    /// Changes the budget. Even with a budget of zero, each frame makes one step.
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

    /// Sets how models and images reach the GPU. For each that a worker has loaded, `upload` may give a task that
    /// copies it in slices, and the load ends only when that has.
    #[doc(hidden)]
    pub fn upload_with(&self, upload: impl Fn(&AnyAsset) -> Option<Box<dyn Task>> + 'static) {
        *self.0.uploader.borrow_mut() = Some(Rc::new(upload));
    }

    /// Queues a task, or a closure that returns `Result<Step, Diagnostic>`.
    pub fn add(&self, name: impl Into<String>, task: impl Task) -> Handle {
        let status = self.0.push(name.into(), Box::new(task));
        Handle { status, value: Rc::new(OnceCell::from(Arc::new(()))) }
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
        let work: Work = Box::new(move |assets| Ok(Arc::new(work(assets)?)));
        self.queue_work(name.into(), options, work)
    }

    /// Queues an asset, from a path or a URL. Afterwards [`Assets`] has it too.
    pub fn load<T: Asset>(&self, path: &str) -> Handle<T> {
        let owned_path = path.to_owned();
        let work: Work = Box::new(move |assets| Ok(assets.load::<T>(&owned_path)?));
        self.queue_work(path.to_owned(), DownloadOptions::default(), work)
    }

    /// Like [`load`](Self::load), with options.
    pub fn load_with<T: Asset>(&self, path: &str, options: impl Into<LoadOptions>) -> Handle<T> {
        let owned_path = path.to_owned();
        let options: LoadOptions = options.into();
        let download_options = options.download.clone();
        let work: Work = Box::new(move |assets| Ok(assets.load_with::<T>(&owned_path, &options)?));
        self.queue_work(path.to_owned(), download_options, work)
    }

    /// Queues a file of any kind, so that a later blocking call finds it ready. A model, image, sound or font is
    /// decoded, and is the result. Any other file is only downloaded, or checked to be there.
    pub fn preload(&self, path: &str) -> Handle<Option<AnyAsset>> {
        self.preload_if(path, Box::new(|_, _| Ok(())))
    }

    /// Like [`preload`](Self::preload), unless `check` refuses the path on the worker.
    pub(crate) fn preload_if(&self, path: &str, check: PathCheck) -> Handle<Option<AnyAsset>> {
        let path = path.to_owned();
        self.spawn(path.clone(), move |assets| {
            check(assets, &path)?;
            let extension = path::extension(&path);
            // A level or a script is left alone, whatever its first bytes resemble.
            if !extension.is_empty() && Format::from_extension(&extension).is_none() {
                assets.read(&path)?;
                return Ok(None);
            }
            assets.any(&path, &LoadOptions::default())
        })
    }

    /// Queues a download that is not decoded. The result is where the file is on this machine.
    pub fn download(&self, url: &str, options: DownloadOptions) -> Handle<PathBuf> {
        let url = path::normalise(url).into_owned();
        self.spawn_with(url.clone(), options, move |assets| {
            if !path::is_url(&url) {
                let error = Diagnostic::error(format!("\"{url}\" is not a URL"));
                return Err(error.help("start it with http:// or https://"));
            }
            Ok(assets.download(&url)?.file)
        })
    }

    /// Whether a batch has begun and not yet ended.
    pub fn is_loading(&self) -> bool {
        self.0.batch.borrow().is_open
    }

    /// How many tasks it holds.
    #[doc(hidden)]
    pub fn task_count(&self) -> usize {
        self.0.tasks.borrow().len()
    }

    /// The weighted progress of the batch, from 0 to 1. It never falls within a batch, and is 1 only outside one.
    pub fn progress(&self) -> f32 {
        let batch = self.0.batch.borrow();
        if batch.is_open { batch.progress } else { 1.0 }
    }

    /// The name of the oldest task that can run, for a loading screen.
    pub fn label(&self) -> Option<String> {
        let tasks = self.0.tasks.borrow();
        let runnable = tasks.iter().find(|task| !task.status.is_finished() && !task.status.is_blocked());
        // If every task is waiting for another loader, name the oldest of those.
        let task = runnable.or_else(|| tasks.iter().find(|task| !task.status.is_finished()))?;
        Some(task.status.name.clone())
    }

    /// The failures of the current batch, or of the last one, in the order in which they were seen.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.0.batch.borrow().errors.clone()
    }

    /// Fails every queued task and stops its downloads. The batch ends with no callback.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Queues work that gives a `T`. Only this function is compiled for each `T`, and not the task that runs the work.
    fn queue_work<T: Send + Sync + 'static>(&self, name: String, options: DownloadOptions, work: Work) -> Handle<T> {
        let value = Rc::new(OnceCell::new());
        let slot = value.clone();
        let store_value = move |result: Erased| {
            slot.get_or_init(|| downcast::<T>(result));
        };

        let task = WorkerTask::new(&self.0, name.clone(), options, work, Box::new(store_value));
        Handle { status: self.0.push(name, Box::new(task)), value }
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
