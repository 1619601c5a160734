//! The task that runs work on another thread, and then uploads what that work loaded to the GPU.

use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread;

use tickstone_data::Diagnostic;

use super::queue::Queue;
use super::task::{Step, Task};
use crate::store::{Erased, Job};
use crate::sync::{catch_panic, lock};
use crate::{Assets, DownloadOptions, path};

/// The part of a task's progress that stands for its download.
const DOWNLOAD_SHARE: f32 = 0.9;
/// The part that stands for its upload. Decoding is the rest.
const UPLOAD_SHARE: f32 = 0.05;

type WorkResult = Result<Erased, Diagnostic>;
pub(super) type Work = Box<dyn FnOnce(&Assets) -> WorkResult + Send>;

pub(super) struct WorkerTask {
    name: String,
    queue: Weak<Queue>,
    job: Arc<Job>,
    /// Taken by the first step, which comes after the task's dependencies.
    work: Option<Work>,
    /// Where the worker thread leaves its result.
    result: Arc<Mutex<Option<WorkResult>>>,
    /// Gives the result to the task's handles.
    store_value: Box<dyn Fn(Erased)>,
    has_value: bool,
    /// How many bytes had been downloaded at the last step.
    bytes_seen: u64,
    current_upload: Option<Box<dyn Task>>,
    uploads_done: usize,
}

impl WorkerTask {
    pub fn new(
        queue: &Rc<Queue>,
        name: String,
        options: DownloadOptions,
        work: Work,
        store_value: Box<dyn Fn(Erased)>,
    ) -> Self {
        let request = queue.assets.downloads().new_request(&name, options, queue.thread_pool.permits.clone());
        Self {
            name,
            queue: Rc::downgrade(queue),
            job: Arc::new(Job::new(request)),
            work: Some(work),
            result: Arc::default(),
            store_value,
            has_value: false,
            bytes_seen: 0,
            current_upload: None,
            uploads_done: 0,
        }
    }

    fn start(&self, queue: &Queue, work: Work) -> Result<(), Diagnostic> {
        let name = self.name.clone();
        let job = self.job.clone();
        let result_slot = self.result.clone();
        let assets = queue.assets.for_job(job.clone());
        let loader_thread = thread::current();

        let run = move || {
            job.has_started.store(true, Ordering::Relaxed);
            let result = if job.request.is_cancelled() { None } else { Some(catch_panic(&name, || work(&assets))) };
            // This is dropped before the result is published. A program that ends on seeing the result then holds the
            // last `Assets`, whose drop deletes the uncached downloads.
            drop(assets);
            *lock(&result_slot) = result;
            drop(result_slot);
            loader_thread.unpark();
        };
        queue.thread_pool.submit(path::is_url(&self.name), Box::new(run)).map_err(|error| {
            Diagnostic::error(format!("cannot start a thread to load \"{}\"", self.name)).note(error.to_string())
        })
    }

    /// The step to report while the worker has no result yet.
    fn poll_download(&mut self) -> Step {
        let (fraction, bytes) = self.job.request.progress();
        let is_receiving = bytes != self.bytes_seen;
        self.bytes_seen = bytes;

        // Waiting for a free thread is normal, and must not lead to a warning.
        let is_stalled = self.job.has_started.load(Ordering::Relaxed) && !is_receiving;
        let progress = fraction * DOWNLOAD_SHARE;
        if is_stalled { Step::Waiting(progress) } else { Step::Yield(progress) }
    }

    /// Makes one step of the next upload.
    fn step_upload(&mut self, queue: &Queue) -> Result<Step, Diagnostic> {
        let Some(uploader) = queue.uploader.borrow().clone() else {
            return Ok(Step::Done);
        };
        let to_upload = lock(&self.job.to_upload);
        let Some(asset) = to_upload.get(self.uploads_done) else {
            return Ok(Step::Done);
        };

        if self.current_upload.is_none() {
            self.current_upload = uploader(asset);
        }
        let step = match &mut self.current_upload {
            Some(upload) => upload.step()?,
            None => Step::Done,
        };

        // The uploads share the last part of this task's progress equally.
        let done = self.uploads_done as f32;
        let overall = |part: f32| 1.0 - UPLOAD_SHARE * (1.0 - (done + part) / to_upload.len() as f32);
        Ok(match step {
            Step::Done => {
                self.current_upload = None;
                self.uploads_done += 1;
                Step::Progress(overall(1.0))
            }
            Step::Progress(part) => Step::Progress(overall(part)),
            Step::Yield(part) => Step::Yield(overall(part)),
            Step::Waiting(part) => Step::Waiting(overall(part)),
        })
    }
}

impl Task for WorkerTask {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        let queue = self.queue.upgrade().expect("only its loader steps a task");
        if let Some(work) = self.work.take() {
            self.start(&queue, work)?;
        }

        if !self.has_value {
            let result = lock(&self.result).take();
            let Some(result) = result else {
                return Ok(self.poll_download());
            };
            (self.store_value)(result?);
            self.has_value = true;
        }
        self.step_upload(&queue)
    }
}

impl Drop for WorkerTask {
    fn drop(&mut self) {
        self.job.request.cancel();
    }
}
