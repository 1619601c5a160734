//! Loops that use every core and change no hash.

use hecs::{Query, QueryMut};
use rayon::iter::{ParallelBridge, ParallelIterator};

/// The entities that a thread takes at a time: enough to outweigh handing them over, and few enough to share evenly.
const BATCH: u32 = 1024;

/// A query whose loop can be shared among threads.
///
/// ```
/// use tickstone_sim::{ParallelQuery, Sim, Transform};
///
/// fn rise(sim: &mut Sim) {
///     let dt = sim.time.dt;
///     sim.world.query_mut::<&mut Transform>().par_for_each(|transform| transform.position.y += dt);
/// }
/// ```
pub trait ParallelQuery<'q, Q: Query> {
    /// Calls `work` once for each entity, on any thread and in any order.
    ///
    /// It can change only that entity's components, so the result is that of a plain loop. Sharing a lock or an atomic
    /// between calls would break that. Waking the threads takes some microseconds, which a loop must be long enough
    /// to repay.
    fn par_for_each(self, work: impl Fn(Q::Item<'q>) + Sync);
}

impl<'q, Q: Query + 'q> ParallelQuery<'q, Q> for QueryMut<'q, Q>
where
    for<'a> Q::Item<'a>: Send,
{
    fn par_for_each(self, work: impl Fn(Q::Item<'q>) + Sync) {
        let mut batches = self.into_iter_batched(BATCH);
        match (batches.next(), batches.next()) {
            (Some(first), Some(second)) => {
                [first, second].into_iter().chain(batches).par_bridge().for_each(|batch| batch.for_each(&work));
            }
            (only, _) => only.into_iter().flatten().for_each(work),
        }
    }
}
