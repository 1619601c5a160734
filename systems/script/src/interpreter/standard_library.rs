//! Which functions Rhai's own library has.

use std::collections::BTreeSet;
use std::rc::Rc;

use rhai::{Engine, FuncInfo, Module};

use super::overrides::WITHDRAWN;

/// The name and the argument count of every function in Rhai's library that scripts may call.
pub(crate) struct StandardLibrary(BTreeSet<(String, usize)>);

impl StandardLibrary {
    pub(super) fn of(module: &Rc<Module>) -> Self {
        // Only an engine can list a module's functions.
        let mut engine = Engine::new_raw();
        engine.register_global_module(module.clone());
        let signature = |info: FuncInfo| Some((info.metadata.name.to_string(), info.metadata.num_params));

        let mut functions = BTreeSet::new();
        for (name, arguments) in engine.collect_fn_metadata(None, signature, true) {
            if !WITHDRAWN.contains(&name.as_str()) {
                functions.insert((name, arguments));
            }
        }
        Self(functions)
    }

    pub fn contains(&self, name: &str, arguments: usize) -> bool {
        self.0.contains(&(name.to_owned(), arguments))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().map(|(name, arguments)| (name.as_str(), *arguments))
    }
}
