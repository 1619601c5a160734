//! Tasks that do their work on other threads, and then upload what they loaded.

use std::any::Any;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use tickstone_data::Diagnostic;

use super::{Handle, Loader, Queue, Step, Task};
use crate::net::{MAX_DOWNLOADS, Permits, Request};
use crate::sync::{catch_panic, decode_threads, give_way_to_frames, lock};
use crate::{AnyAsset, Assets, DownloadOptions, path};

/// The parts of a task's progress that stand for its download and its upload. Decoding is the rest.
const DOWNLOAD_SHARE: f32 = 0.9;
const UPLOAD_SHARE: f32 = 0.05;
/// Room for decoders that recurse, in an unoptimised build.
const STACK_BYTES: usize = 8 << 20;

type Outcome<T> = Result<Arc<T>, Diagnostic>;
type Work<T> = Box<dyn FnOnce(&Assets) -> Outcome<T> + Send>;

/// One loader's threads. URLs have a lane of their own, so that a slow server never holds up a local file.
#[derive(Default)]
pub(super) struct Workers {
    lanes: [Mutex<Lane>; 2],
    permits: Arc<Permits>,
    /// Whether they work beside a game that is being played, whose frames then come first.
    pub(super) is_background: AtomicBool,
}

#[derive(Default)]
struct Lane {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

/// What a worker and its task share.
pub(crate) struct Job {
    pub request: Request,
    has_started: AtomicBool,
    loaded: Mutex<Vec<AnyAsset>>,
}

struct WorkerTask<T> {
    name: String,
    queue: Weak<Queue>,
    job: Arc<Job>,
    /// Taken by the first step, which comes after the task's dependencies.
    work: Option<Work<T>>,
    result: Arc<Mutex<Option<Outcome<T>>>>,
    value: Rc<OnceCell<Arc<T>>>,
    bytes_seen: u64,
    upload: Option<Box<dyn Task>>,
    uploads_done: usize,
}

impl Loader {
    pub(super) fn enqueue_job<T: Send + Sync + 'static>(
        &self,
        name: String,
        options: DownloadOptions,
        work: impl FnOnce(&Assets) -> Result<Arc<T>, Diagnostic> + Send + 'static,
    ) -> Handle<T> {
        let request = Request::new(self.assets().downloads(), &name, options, self.0.workers.permits.clone());
        let job = Arc::new(Job { request, has_started: AtomicBool::new(false), loaded: Mutex::default() });
        self.enqueue(name.clone(), |handle| {
            Box::new(WorkerTask {
                name,
                queue: Rc::downgrade(&self.0),
                job,
                work: Some(Box::new(work)),
                result: Arc::default(),
                value: handle.value.clone(),
                bytes_seen: 0,
                upload: None,
                uploads_done: 0,
            })
        })
    }
}

impl Job {
    /// Remembers an asset if it is of a kind that goes to the GPU.
    pub fn note_loaded(&self, asset: Arc<dyn Any + Send + Sync>) {
        let asset = asset.downcast().map(AnyAsset::Model).or_else(|asset| asset.downcast().map(AnyAsset::Image));
        lock(&self.loaded).extend(asset);
    }
}

impl Workers {
    /// Threads start when there is work and end when there is none, so an idle loader has none.
    fn submit(self: &Arc<Self>, is_url: bool, work: Box<dyn FnOnce() + Send>) -> std::io::Result<()> {
        let (index, limit) = if is_url { (1, MAX_DOWNLOADS) } else { (0, decode_threads()) };
        let mut lane = lock(&self.lanes[index]);
        if lane.threads < limit {
            let workers = self.clone();
            let next = move || {
                let mut lane = lock(&workers.lanes[index]);
                let work = lane.waiting.pop_front();
                lane.threads -= usize::from(work.is_none());
                work
            };
            let builder = thread::Builder::new().name("tickstone-load".to_owned()).stack_size(STACK_BYTES);
            let is_background = self.is_background.load(Ordering::Relaxed);
            builder.spawn(move || {
                if is_background {
                    give_way_to_frames();
                }
                std::iter::from_fn(next).for_each(|work| work());
            })?;
            lane.threads += 1;
        }
        lane.waiting.push_back(work);
        Ok(())
    }
}

impl<T: Send + Sync + 'static> WorkerTask<T> {
    fn start(&self, queue: &Queue, work: Work<T>) -> Result<(), Diagnostic> {
        let (name, job, result) = (self.name.clone(), self.job.clone(), self.result.clone());
        let (assets, owner) = (queue.assets.for_job(job.clone()), thread::current());
        let run = move || {
            job.has_started.store(true, Ordering::Relaxed);
            let outcome = (!job.request.is_cancelled()).then(|| catch_panic(&name, || work(&assets)));
            // Let go first, so that a program that ends now is the last owner and deletes its uncached downloads.
            drop(assets);
            *lock(&result) = outcome;
            drop(result);
            owner.unpark();
        };
        let submitted = queue.workers.submit(path::is_url(&self.name), Box::new(run));
        submitted
            .map_err(|error| Diagnostic::error(format!("cannot start a thread to load \"{}\": {error}", self.name)))
    }

    fn wait(&mut self) -> Step {
        let (downloaded, bytes) = self.job.request.progress();
        let is_receiving = std::mem::replace(&mut self.bytes_seen, bytes) != bytes;
        let is_stalled = self.job.has_started.load(Ordering::Relaxed) && !is_receiving;
        if is_stalled { Step::Waiting(downloaded * DOWNLOAD_SHARE) } else { Step::Yield(downloaded * DOWNLOAD_SHARE) }
    }

    fn upload(&mut self, queue: &Queue) -> Result<Step, Diagnostic> {
        let uploader = queue.uploader.borrow().clone();
        let loaded = lock(&self.job.loaded);
        let (Some(uploader), Some(asset)) = (uploader, loaded.get(self.uploads_done)) else { return Ok(Step::Done) };
        self.upload = self.upload.take().or_else(|| uploader(asset));
        let done = self.uploads_done as f32;
        let overall = |part: f32| 1.0 - UPLOAD_SHARE * (1.0 - (done + part) / loaded.len() as f32);
        Ok(match self.upload.as_mut().map_or(Ok(Step::Done), |task| task.step())? {
            Step::Done => {
                (self.upload, self.uploads_done) = (None, self.uploads_done + 1);
                Step::Progress(overall(1.0))
            }
            Step::Progress(part) => Step::Progress(overall(part)),
            Step::Yield(part) => Step::Yield(overall(part)),
            Step::Waiting(part) => Step::Waiting(overall(part)),
        })
    }
}

impl<T: Send + Sync + 'static> Task for WorkerTask<T> {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        let queue = self.queue.upgrade().expect("only its loader steps a task");
        if let Some(work) = self.work.take() {
            self.start(&queue, work)?;
        }
        if self.value.get().is_none() {
            let Some(result) = lock(&self.result).take() else { return Ok(self.wait()) };
            let value = result?;
            self.value.get_or_init(|| value);
        }
        self.upload(&queue)
    }
}

impl<T> Drop for WorkerTask<T> {
    fn drop(&mut self) {
        self.job.request.cancel();
    }
}
