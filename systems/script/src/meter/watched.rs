//! The captured variables that the running hooks have had in scope.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rhai::Dynamic;

use crate::stack;

struct Watched {
    /// The oldest first, each with its address.
    variables: Vec<(usize, Dynamic)>,
    addresses: BTreeSet<usize>,
}

thread_local! {
    static WATCHED: RefCell<Watched> =
        const { RefCell::new(Watched { variables: Vec::new(), addresses: BTreeSet::new() }) };
}

/// Adds the variable that lives at `address`, and says whether it is new.
pub(super) fn watch(address: usize, variable: &Dynamic) -> bool {
    WATCHED.with_borrow_mut(|watched| {
        let is_new = watched.addresses.insert(address);
        if is_new {
            watched.variables.push((address, variable.clone()));
        }
        is_new
    })
}

/// A point in time: the variables that are watched from then on belong to whoever took it.
#[derive(Clone, Copy)]
pub(super) struct CaptureMark(usize);

impl CaptureMark {
    pub const NEVER: Self = Self(usize::MAX);

    #[inline]
    pub fn now() -> Self {
        Self(WATCHED.with_borrow(|watched| watched.variables.len()))
    }

    #[inline]
    pub fn has_variables(self) -> bool {
        Self::now().0 > self.0
    }

    /// Empties its variables, which breaks every cycle.
    #[inline]
    pub fn release(self) {
        if self.has_variables() {
            stack::run(|| empty(self.take()));
        }
    }

    pub fn take(self) -> Vec<Dynamic> {
        WATCHED.with_borrow_mut(|Watched { variables, addresses }| {
            let mut taken = Vec::new();
            for (address, variable) in variables.drain(self.0.min(variables.len())..) {
                addresses.remove(&address);
                taken.push(variable);
            }
            taken
        })
    }
}

pub(super) fn empty(mut variables: Vec<Dynamic>) {
    for variable in &mut variables {
        if let Some(mut value) = variable.write_lock::<Dynamic>() {
            *value = Dynamic::UNIT;
        }
    }
}
