//! What the running hook has used. It is a thread-local, because Rhai's callbacks and pure natives have nothing else.

use std::cell::Cell;

use rhai::EvalAltResult;

use super::Exceeded;
use super::watched::CaptureMark;
use crate::limits::MAX_NESTED_HOOKS;

pub(crate) type Metered<T = ()> = Result<T, Exceeded>;

/// What a hook may use.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// The limit on one call.
    pub call_work: u64,
    /// What the tick has left for it.
    pub tick_work: u64,
    pub memory: u64,
}

/// What a hook has used.
#[derive(Clone, Copy)]
pub(crate) struct Spent {
    pub work: u64,
    /// Bytes that outlast it.
    pub kept: u64,
    /// The size of the fields and timers that it may have changed.
    pub stored: u64,
    pub exceeded: Option<Exceeded>,
}

#[derive(Clone)]
struct Account {
    allowance: Cell<Allowance>,
    work: Cell<u64>,
    /// Bytes that its values may take. This only rises, until a [`Reclaimer`](super::Reclaimer) measures them.
    held: Cell<u64>,
    kept: Cell<u64>,
    stored: Cell<u64>,
    /// Once this is set, every charge fails. So nothing that swallows an error can keep a hook going.
    exceeded: Cell<Option<Exceeded>>,
    longest_text: Cell<usize>,
    /// How many hooks are in progress.
    depth: Cell<u32>,
}

thread_local! {
    static ACCOUNT: Account = const { Account::new(Allowance { call_work: 0, tick_work: 0, memory: 0 }, 0) };
}

impl Account {
    const fn new(allowance: Allowance, depth: u32) -> Self {
        Self {
            allowance: Cell::new(allowance),
            work: Cell::new(0),
            held: Cell::new(0),
            kept: Cell::new(0),
            stored: Cell::new(0),
            exceeded: Cell::new(None),
            longest_text: Cell::new(0),
            depth: Cell::new(depth),
        }
    }

    #[inline]
    fn set(&self, other: &Self) {
        self.allowance.set(other.allowance.get());
        self.work.set(other.work.get());
        self.held.set(other.held.get());
        self.kept.set(other.kept.get());
        self.stored.set(other.stored.get());
        self.exceeded.set(other.exceeded.get());
        self.longest_text.set(other.longest_text.get());
        self.depth.set(other.depth.get());
    }

    #[inline]
    fn charge(&self, work: u64, held: u64, kept: u64) -> Metered {
        let allowance = self.allowance.get();
        let work = add(&self.work, work);
        let memory = add(&self.held, held).saturating_add(add(&self.kept, kept));
        let is_within = work <= allowance.call_work && work <= allowance.tick_work && memory <= allowance.memory;
        if is_within && self.exceeded.get().is_none() { Ok(()) } else { self.refuse(work) }
    }

    #[cold]
    fn refuse(&self, work: u64) -> Metered {
        if self.depth.get() == 0 {
            return Ok(());
        }
        let allowance = self.allowance.get();
        Err(trip(if work > allowance.call_work {
            Exceeded::Work
        } else if work > allowance.tick_work {
            Exceeded::TickWork
        } else {
            Exceeded::Memory
        }))
    }
}

#[inline]
fn add(total: &Cell<u64>, amount: u64) -> u64 {
    total.set(total.get().saturating_add(amount));
    total.get()
}

/// Puts the previous account back, also during a panic.
struct RestoreOnDrop(Account);

impl Drop for RestoreOnDrop {
    #[inline]
    fn drop(&mut self) {
        ACCOUNT.with(|account| account.set(&self.0));
    }
}

/// Runs `hook` on a new account.
#[inline]
pub(crate) fn run<R>(allowance: Allowance, hook: impl FnOnce() -> R) -> (R, Spent) {
    let _restore = RestoreOnDrop(ACCOUNT.with(Account::clone));
    ACCOUNT.with(|account| account.set(&Account::new(allowance, 1)));
    let captured = CaptureMark::now();
    let result = hook();
    captured.release();
    let spent = ACCOUNT.with(|account| Spent {
        work: account.work.get(),
        kept: account.kept.get(),
        stored: account.stored.get(),
        exceeded: account.exceeded.get(),
    });
    (result, spent)
}

/// Runs a hook that a native function has called, on the account of the hook that called the native.
pub(crate) fn nested<R>(hook: impl FnOnce() -> R) -> Metered<R> {
    let depth = ACCOUNT.with(|account| account.depth.get());
    if depth >= MAX_NESTED_HOOKS {
        return Err(trip(Exceeded::CallDepth));
    }
    ACCOUNT.with(|account| account.depth.set(depth + 1));
    let result = hook();
    ACCOUNT.with(|account| account.depth.set(depth));
    Ok(result)
}

#[inline]
pub(crate) fn spend(work: u64) -> Metered {
    ACCOUNT.with(|account| account.charge(work, 0, 0))
}

/// Counts the work of making a value, and the bytes that it takes for as long as the hook holds it.
#[inline]
pub(crate) fn hold(work: u64, bytes: u64) -> Metered {
    ACCOUNT.with(|account| account.charge(work, bytes, 0))
}

/// Counts bytes that outlast the hook.
pub(crate) fn keep(bytes: u64) -> Metered {
    ACCOUNT.with(|account| account.charge(0, 0, bytes))
}

/// Notes that so many bytes have been put into fields or timers, which may or may not have made those larger.
#[inline]
pub(crate) fn store(bytes: u64) {
    ACCOUNT.with(|account| add(&account.stored, bytes));
}

/// The meter that the `Sim` sends the engine's charges to.
pub(crate) fn spend_and_keep(work: u64, bytes: u64) -> bool {
    ACCOUNT.with(|account| account.charge(work, 0, bytes)).is_ok()
}

/// Counts work that is already done. If that was too much, the next charge fails.
#[inline]
pub(crate) fn add_work(work: u64) {
    ACCOUNT.with(|account| add(&account.work, work));
}

#[inline]
pub(crate) fn tick_work_left() -> u64 {
    ACCOUNT.with(|account| account.allowance.get().tick_work.saturating_sub(account.work.get()))
}

/// Ends the hook, and returns the first limit that it exceeded.
#[cold]
pub(crate) fn trip(limit: Exceeded) -> Exceeded {
    let first = exceeded().unwrap_or(limit);
    ACCOUNT.with(|account| account.exceeded.set(Some(first)));
    first
}

/// Ends the hook if `error` is one of Rhai's own limits. Rhai lets `catch` have those once they have left a callback.
#[cold]
pub(crate) fn note_error(error: &EvalAltResult) {
    if let Some(limit) = Exceeded::of_error(error.unwrap_inner()) {
        trip(limit);
    }
}

#[inline]
pub(crate) fn exceeded() -> Option<Exceeded> {
    ACCOUNT.with(|account| account.exceeded.get())
}

/// No string that the hook has handled is longer. Most hooks can so skip asking what kind of value they index.
#[inline]
pub(crate) fn longest_text() -> usize {
    ACCOUNT.with(|account| account.longest_text.get())
}

#[inline]
pub(crate) fn saw_text(bytes: usize) {
    ACCOUNT.with(|account| account.longest_text.set(account.longest_text.get().max(bytes)));
}

#[inline]
pub(super) fn held() -> u64 {
    ACCOUNT.with(|account| account.held.get())
}

pub(super) fn set_held(bytes: u64) {
    ACCOUNT.with(|account| account.held.set(bytes));
}
