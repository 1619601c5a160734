//! A global allocator that counts bytes and allocations. The benchmarks include this file too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;
static IN_PROCESS: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static ON_THIS_THREAD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// Bytes in use. Tests run side by side, so only a benchmark can rely on it.
#[allow(dead_code, reason = "each program that includes this file needs a part of it")]
pub fn in_process() -> isize {
    IN_PROCESS.load(Ordering::Relaxed)
}

/// The bytes that this thread has allocated, less those that it has freed.
#[allow(dead_code, reason = "as above")]
pub fn on_this_thread() -> isize {
    ON_THIS_THREAD.get()
}

/// How often this thread has allocated.
#[allow(dead_code, reason = "as above")]
pub fn allocations() -> usize {
    ALLOCATIONS.get()
}

/// Runs `work`, and returns the most bytes that this thread had in use meanwhile, beyond those at the start.
#[allow(dead_code, reason = "as above")]
pub fn peak_during<R>(work: impl FnOnce() -> R) -> (R, isize) {
    let start = ON_THIS_THREAD.get();
    PEAK.set(start);
    let result = work();
    (result, PEAK.get() - start)
}

struct CountingAllocator;

fn count(bytes: isize) {
    IN_PROCESS.fetch_add(bytes, Ordering::Relaxed);
    ON_THIS_THREAD.set(ON_THIS_THREAD.get() + bytes);
    if bytes > 0 {
        PEAK.set(PEAK.get().max(ON_THIS_THREAD.get()));
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
    }
}

// SAFETY: every call goes unchanged to the system's allocator, and the counters neither allocate nor have destructors.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
