//! Lends the game, read-only, to the natives of local scripts. They run in the player's own `Sim`, deep inside calls
//! that take only that, so they get the game from a thread-local.

use std::cell::Cell;
use std::ptr::NonNull;

use tickstone_sim::Sim;

use crate::fault::{Fault, Outcome};

thread_local! {
    static GAME: Cell<Option<NonNull<Sim>>> = const { Cell::new(None) };
}

/// Lets local scripts read `game` while `scope` runs.
pub fn lend_game<R>(game: &Sim, scope: impl FnOnce() -> R) -> R {
    let _restore = RestoreOnDrop(GAME.replace(Some(NonNull::from(game))));
    scope()
}

/// Runs `read` with the game that scripts in `sim` are about: `sim` itself, or on the player's side the lent one.
#[inline]
pub fn with_game<R>(sim: &Sim, read: impl FnOnce(&Sim) -> R) -> R {
    match GAME.get() {
        Some(game) if sim.registry().is_local() => {
            // SAFETY: as in `with_lent_game`.
            let game = unsafe { game.as_ref() };
            game.read_metered(sim.meter(), || read(game))
        }
        _ => read(sim),
    }
}

/// Runs `native` with the lent game, and the player's `own` side, which pays for the work done in either.
pub(super) fn with_lent_game<R>(own: &mut Sim, native: impl FnOnce(&Sim, &mut Sim) -> Outcome<R>) -> Outcome<R> {
    let game = GAME.get().ok_or_else(|| Fault::new("a local script can use the game only during a frame"))?;
    // SAFETY: the pointer came from the `&Sim` of a `lend_game` on this thread that has not returned, because that
    // withdraws it on return and on unwind. That borrow keeps the game alive and rules out any `&mut` of it, so `own`
    // is another `Sim`. The closure cannot keep the reference, having to accept any lifetime.
    let game = unsafe { game.as_ref() };
    game.read_metered(own.meter(), || native(game, own))
}

/// Puts the previous pointer back, also during a panic.
struct RestoreOnDrop(Option<NonNull<Sim>>);

impl Drop for RestoreOnDrop {
    fn drop(&mut self) {
        GAME.set(self.0);
    }
}
