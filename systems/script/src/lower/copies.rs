//! Charges for the copy that lowered code makes when it changes a list, a map or a string that is shared.
//!
//! Whether a value from before the hook is shared depends on snapshots and saves, so that must not decide a charge.
//! The first change of each value is therefore always charged. After it the value is the hook's own, and only the script
//! can share it again.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::meter::{self, Metered, bytes_work};
use crate::value::{Text, Val};

/// Copying so few items costs no more than the operations around it.
const FEW_ITEMS: usize = 16;

const SHORT_TEXT_BYTES: usize = 256;

/// How many strings a loop can build at once without being charged for copies.
const MAX_OWN_TEXTS: usize = 8;

/// A hook that changes its fields usually copies nothing. So this many items of first changes are cheap.
const CHEAP_ITEMS: u64 = 1 << 17;

/// The values that the running hook has changed.
#[derive(Default)]
pub(super) struct Copies {
    /// A weak pointer marks a list or a map as the hook's own. Nothing else makes one, and none is ever upgraded.
    marks: Vec<Weak<dyn Any>>,
    /// The strings last appended to.
    texts: Vec<Text>,
    first_changed_items: u64,
}

impl Copies {
    #[inline]
    pub fn list<'a>(&mut self, list: &'a mut Rc<Vec<Val>>) -> Metered<&'a mut Vec<Val>> {
        self.make_mut(list.len(), 1, list)
    }

    #[inline]
    pub fn map<'a>(&mut self, map: &'a mut Rc<BTreeMap<Text, Val>>) -> Metered<&'a mut BTreeMap<Text, Val>> {
        self.make_mut(map.len(), 3, map)
    }

    /// `weight` is how many items of a list each of the `length` parts counts as.
    #[inline]
    fn make_mut<'a, T: Clone + 'static>(
        &mut self,
        length: usize,
        weight: u64,
        value: &'a mut Rc<T>,
    ) -> Metered<&'a mut T> {
        let is_marked = Rc::weak_count(value) > 0;
        if !is_marked && length <= FEW_ITEMS {
            return Ok(Rc::make_mut(value));
        }
        if !is_marked || Rc::strong_count(value) > 1 {
            self.charge(length as u64 * weight, is_marked)?;
            Rc::make_mut(value);
            self.marks.push(Rc::downgrade(value) as Weak<dyn Any>);
        }
        // SAFETY: this is the only strong pointer, and it is borrowed exclusively for `'a`. The weak ones are marks,
        // which are never upgraded. `Rc::make_mut` would do, if it did not move the value away from its mark.
        Ok(unsafe { &mut *Rc::as_ptr(value).cast_mut() })
    }

    #[cold]
    fn charge(&mut self, items: u64, is_certain: bool) -> Metered {
        if !is_certain {
            self.first_changed_items += items;
            if self.first_changed_items <= CHEAP_ITEMS {
                return meter::spend(items);
            }
        }
        meter::hold(8 * items, 24 * items)
    }

    pub fn append(&mut self, text: &mut Text, more: &Text) -> Metered {
        meter::hold(bytes_work(more.len()), more.len() as u64)?;
        if text.len() <= SHORT_TEXT_BYTES {
            *text += more;
            return Ok(());
        }
        let known = self.texts.len();
        self.texts.retain(|own| !own.ptr_eq(text));
        let is_own = self.texts.len() < known;
        if !is_own || text.get_mut().is_none() {
            meter::hold(bytes_work(text.len()), text.len() as u64)?;
        }
        text.make_mut().push_str(more);
        if self.texts.len() == MAX_OWN_TEXTS {
            self.texts.remove(0);
        }
        self.texts.push(text.clone());
        Ok(())
    }
}
