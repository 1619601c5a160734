//! Where Rapier's steps run. The number of threads never changes a result.
//!
//! Left to itself, Rapier hands each stage of a step to the global pool and waits. For a small scene those handovers
//! cost more than the work, and any of them can queue behind a mesher or a decoder. In a pool of its own, a step is
//! handed over once.

use std::sync::Arc;

use rapier3d::rayon::{ThreadPool, ThreadPoolBuilder};

/// With fewer awake bodies than this, one thread does the whole step.
const PARALLEL_THRESHOLD: usize = 200;

type Pool = Option<Arc<ThreadPool>>;

// A step blocks one of its workers while it waits for another, so two games must not step in one pool at once.
thread_local! {
    static SINGLE_THREAD: Pool = start(ThreadPoolBuilder::new().num_threads(1));
    static ALL_THREADS: Pool = start(ThreadPoolBuilder::new());
}

pub(super) fn should_run_in_parallel(awake_bodies: usize) -> bool {
    awake_bodies >= PARALLEL_THRESHOLD
}

/// Returns `None`, which means the global pool, if no thread can be started.
pub(super) fn pool_for(awake_bodies: usize) -> Pool {
    let pool = if should_run_in_parallel(awake_bodies) { &ALL_THREADS } else { &SINGLE_THREAD };
    pool.with(Pool::clone)
}

fn start(builder: ThreadPoolBuilder) -> Pool {
    builder.thread_name(|_| "tickstone-physics".to_owned()).build().ok().map(Arc::new)
}
