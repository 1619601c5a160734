//! Loops that use every core and change no hash.

use hecs::{Batch, Query, QueryMut, World};
use rayon::iter::{IntoParallelIterator, ParallelBridge, ParallelIterator};

/// The entities that a thread takes at a time: enough to outweigh handing them over, and few enough to share evenly.
const BATCH: u32 = 1024;
/// With fewer entities than this, a light loop is over before other threads would have woken.
const MIN_PARALLEL_ENTITIES: usize = 16_384;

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
        let run = |batch: Batch<'q, Q>| {
            for item in batch {
                work(item);
            }
        };
        let mut batches = self.into_iter_batched(BATCH);
        let Some(first) = batches.next() else { return };
        match batches.next() {
            Some(second) => [first, second].into_iter().chain(batches).par_bridge().for_each(run),
            // One batch is not worth waking a thread for.
            None => run(first),
        }
    }
}

/// Gives `results` a slot for each item of a query, in query order, and has `work` overwrite it. A result that was
/// returned instead would go through the stack, which doubles the time of a light loop.
pub(crate) fn par_map_into<Q: Query, T: Clone + Send>(
    world: &World,
    results: &mut Vec<T>,
    blank: T,
    work: impl Fn(&mut T, Q::Item<'_>) + Sync,
) where
    for<'a> Q::Item<'a>: Send,
{
    let mut query = world.query::<Q>();
    let count = query.iter().len();
    results.resize(count, blank);

    // Each batch gets its own part of `results`. A batch does not know its length, so work that out: it is `BATCH`, or
    // what is left of its archetype.
    let mut rest = results.as_mut_slice();
    let mut rows_left = 0;
    let mut archetypes = world.archetypes().filter(|archetype| !archetype.is_empty() && archetype.satisfies::<Q>());
    let mut next_part = || {
        if rows_left == 0 {
            rows_left = archetypes.next()?.len();
        }
        let length = BATCH.min(rows_left);
        rows_left -= length;
        rest.split_off_mut(..length as usize)
    };
    let jobs = query.iter_batched(BATCH).zip(std::iter::from_fn(&mut next_part));
    let run = |(batch, part): (Batch<Q>, &mut [T])| {
        for (slot, item) in part.iter_mut().zip(batch) {
            work(slot, item);
        }
    };
    if count < MIN_PARALLEL_ENTITIES {
        for job in jobs {
            run(job);
        }
    } else {
        jobs.collect::<Vec<_>>().into_par_iter().for_each(run);
    }
}
