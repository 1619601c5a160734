//! Where Rapier's steps run. The number of threads never changes a result.
//!
//! Left to itself, Rapier hands each stage of a step to the global pool and waits. For a small scene those handovers
//! cost more than the work, and any of them can queue behind a mesher or a decoder. In a pool of its own, a step is
//! handed over once.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, TryLockError};

use rapier3d::rayon::{ThreadPool, ThreadPoolBuilder};

/// With fewer awake bodies than this, one thread does the whole step.
const PARALLEL_THRESHOLD: usize = 200;

type Pool = Option<Arc<ThreadPool>>;

/// One for the whole process, however many games it runs. A step blocks one of its workers while it waits for another,
/// so only the game that holds the lock may step in it.
static ALL_THREADS: LazyLock<Mutex<Pool>> = LazyLock::new(|| Mutex::new(start(ThreadPoolBuilder::new())));

thread_local! {
    static SINGLE_THREAD: Pool = start(ThreadPoolBuilder::new().num_threads(1));
}

/// The threads of one step. Keep it until the step has ended.
pub(super) enum StepThreads {
    All(MutexGuard<'static, Pool>),
    Single,
}

impl StepThreads {
    /// Never waits: while another game has all the threads, this one steps on one.
    pub fn take(awake_bodies: usize) -> Self {
        if !should_run_in_parallel(awake_bodies) {
            return Self::Single;
        }
        match ALL_THREADS.try_lock() {
            Ok(pool) => Self::All(pool),
            // A step that panicked has left nothing behind in the pool.
            Err(TryLockError::Poisoned(pool)) => Self::All(pool.into_inner()),
            Err(TryLockError::WouldBlock) => Self::Single,
        }
    }

    /// Returns `None`, which means the global pool, if no thread can be started.
    pub fn pool(&self) -> Pool {
        match self {
            Self::All(pool) => Pool::clone(pool),
            Self::Single => SINGLE_THREAD.with(Pool::clone),
        }
    }
}

pub(super) fn should_run_in_parallel(awake_bodies: usize) -> bool {
    awake_bodies >= PARALLEL_THRESHOLD
}

fn start(builder: ThreadPoolBuilder) -> Pool {
    builder.thread_name(|_| "tickstone-physics".to_owned()).build().ok().map(Arc::new)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Waits for any other test that is stepping a large scene.
    fn take_all_threads() -> StepThreads {
        loop {
            match StepThreads::take(PARALLEL_THRESHOLD) {
                StepThreads::Single => thread::yield_now(),
                all => return all,
            }
        }
    }

    #[test]
    fn large_games_on_separate_threads_share_one_pool() {
        let pool_of_new_thread = || thread::spawn(|| take_all_threads().pool().unwrap()).join().unwrap();
        assert!(Arc::ptr_eq(&pool_of_new_thread(), &pool_of_new_thread()));
    }

    #[test]
    fn a_large_game_steps_on_one_thread_while_another_has_the_pool() {
        let first = take_all_threads();
        let second = thread::spawn(|| StepThreads::take(PARALLEL_THRESHOLD).pool().unwrap()).join().unwrap();
        assert_eq!(second.current_num_threads(), 1);
        assert!(!Arc::ptr_eq(&first.pool().unwrap(), &second));
    }
}
