//! The parsed forms of the game's data files.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// What data files have been made into. Contents are the keys, since one file has many spellings and many versions.
#[derive(Default)]
pub(crate) struct DataCache {
    pub texts: RefCell<BTreeMap<u64, Arc<str>>>,
    pub values: RefCell<BTreeMap<(u64, TypeId), Rc<dyn Any>>>,
}
