//! Turning a shortage of memory into an error. A failed allocation would end the process.

use tickstone_data::Diagnostic;

/// What has to be left for the rest of the program, and for decoders on other threads.
const HEADROOM: usize = 128 << 20;
/// An allocation smaller than this is not worth the system call that checks it.
pub(crate) const SMALL_BYTES: usize = 4 << 20;

/// Fails unless this many more bytes could be allocated now. A decoder calls it before it unpacks something large.
pub fn check_memory(bytes: usize) -> Result<(), Diagnostic> {
    let mut trial = Vec::<u8>::new();
    if bytes >= SMALL_BYTES && trial.try_reserve_exact(bytes.saturating_add(HEADROOM)).is_err() {
        return Err(out_of_memory(bytes));
    }
    // An allocation that is never used could be optimised away.
    std::hint::black_box(trial);
    Ok(())
}

pub(crate) fn out_of_memory(bytes: usize) -> Diagnostic {
    Diagnostic::error(format!("there is not enough memory: loading the file needs {} MiB more", bytes >> 20))
        .help("make the file smaller, or let the program use more memory")
}
