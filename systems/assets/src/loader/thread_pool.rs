//! A loader's worker threads. They start when there is work and end when there is none, so an idle loader has none.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::{io, thread};

use crate::net::{MAX_DOWNLOADS, Permits};
use crate::sync::{decode_threads, lock, lower_thread_priority};

/// Room for decoders that recurse, in an unoptimised build.
const STACK_BYTES: usize = 8 << 20;

type ThreadWork = Box<dyn FnOnce() + Send>;

/// One loader's threads. URLs have threads of their own, so that a slow server never holds up a local file.
#[derive(Default)]
pub(super) struct ThreadPool {
    local_files: Mutex<WorkQueue>,
    urls: Mutex<WorkQueue>,
    pub permits: Arc<Permits>,
    /// Whether the threads run during play, and so have a low priority.
    pub is_background: AtomicBool,
}

#[derive(Default)]
struct WorkQueue {
    waiting: VecDeque<ThreadWork>,
    thread_count: usize,
}

impl ThreadPool {
    pub fn submit(self: &Arc<Self>, is_url: bool, work: ThreadWork) -> io::Result<()> {
        if !tickstone_platform::thread::IS_AVAILABLE {
            work();
            return Ok(());
        }
        let max_threads = if is_url { MAX_DOWNLOADS } else { decode_threads() };
        // The lock is held until the work is queued, so that a new thread does not find the queue empty and end.
        let mut queue = lock(self.queue(is_url));
        if queue.thread_count < max_threads {
            self.spawn_thread(is_url)?;
            queue.thread_count += 1;
        }
        queue.waiting.push_back(work);
        Ok(())
    }

    fn queue(&self, is_url: bool) -> &Mutex<WorkQueue> {
        if is_url { &self.urls } else { &self.local_files }
    }

    fn spawn_thread(self: &Arc<Self>, is_url: bool) -> io::Result<()> {
        let pool = self.clone();
        let is_background = self.is_background.load(Ordering::Relaxed);
        let builder = thread::Builder::new().name("tickstone-load".to_owned()).stack_size(STACK_BYTES);
        builder.spawn(move || {
            if is_background {
                lower_thread_priority();
            }
            while let Some(work) = pool.next_work(is_url) {
                work();
            }
        })?;
        Ok(())
    }

    /// `None` tells the calling thread to end. It is counted out under the same lock, so no work is left without a
    /// thread.
    fn next_work(&self, is_url: bool) -> Option<ThreadWork> {
        let mut queue = lock(self.queue(is_url));
        let work = queue.waiting.pop_front();
        if work.is_none() {
            queue.thread_count -= 1;
        }
        work
    }
}
