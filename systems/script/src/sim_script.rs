//! The script methods of [`Sim`].

use std::rc::Rc;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Sealed, Sim};

use crate::attach::{attach, detach};
use crate::call::{call_owner_hook, caller};
use crate::data_files;
use crate::reload::{await_source, source_command};
use crate::state::Scripts;
use crate::value::{Fields, Val};

/// What systems can do with scripts. An `owner` is an entity, or `None` for the game itself.
pub trait SimScript: Sealed {
    /// Queues a script, which is looked for as if the current level named it. `vars` is a map, or null.
    /// An entity gains a SCRIPT row; a script of the game outlasts every level.
    fn attach_script(&mut self, owner: impl Into<Option<Entity>>, script: &str, vars: Value) -> Result<(), Diagnostic>;

    /// Queues the removal of the owner's first instance of `script`, and says whether there was one.
    fn detach_script(&mut self, owner: impl Into<Option<Entity>>, script: &str) -> bool;

    /// The `this` of the owner's first instance of `script`. It is `None` while one of its own hooks runs.
    fn script_fields(&self, owner: impl Into<Option<Entity>>, script: &str) -> Option<&Fields>;

    /// Like [`script_fields`](Self::script_fields), to change them.
    fn script_fields_mut(&mut self, owner: impl Into<Option<Entity>>, script: &str) -> Option<&mut Fields>;

    /// Calls `hook` on each of the owner's started scripts that defines it with this many parameters, in the order
    /// attached. An error in one is reported, and the others still run.
    fn call_hook(&mut self, owner: impl Into<Option<Entity>>, hook: &str, args: &[Val]);

    /// The entity whose script is running, for a function that acts on its behalf.
    fn script_caller(&self) -> Option<Entity>;

    /// Promises the text of the script at `path`. Until it arrives, its attachments hold back those behind them.
    fn await_script_source(&mut self, path: &str);

    /// The command that gives the script at `path` this text: a promised one, or new code for its instances.
    fn script_source_command(&self, path: &str, text: &str) -> Command;

    /// The JSON file at `path`, from the game's root, as a `T`, which may be a [`Value`]. It is parsed once, so call this
    /// wherever the data is needed: after a live reload, or a rewind past one, it gives the text of that tick.
    fn read_data<T: DeserializeOwned + 'static>(&self, path: &str) -> Result<Rc<T>, Diagnostic>;
}

impl SimScript for Sim {
    fn attach_script(&mut self, owner: impl Into<Option<Entity>>, script: &str, vars: Value) -> Result<(), Diagnostic> {
        attach(self, owner.into(), script, vars)
    }

    fn detach_script(&mut self, owner: impl Into<Option<Entity>>, script: &str) -> bool {
        detach(self, owner.into(), script)
    }

    fn script_fields(&self, owner: impl Into<Option<Entity>>, script: &str) -> Option<&Fields> {
        self.resource::<Scripts>().fields(owner.into(), script)
    }

    fn script_fields_mut(&mut self, owner: impl Into<Option<Entity>>, script: &str) -> Option<&mut Fields> {
        self.resource_mut::<Scripts>().fields_mut(owner.into(), script)
    }

    fn call_hook(&mut self, owner: impl Into<Option<Entity>>, hook: &str, args: &[Val]) {
        call_owner_hook(self, owner.into(), hook, args);
    }

    fn script_caller(&self) -> Option<Entity> {
        caller(self)
    }

    fn await_script_source(&mut self, path: &str) {
        await_source(self, path);
    }

    fn script_source_command(&self, path: &str, text: &str) -> Command {
        source_command(self, path, text)
    }

    fn read_data<T: DeserializeOwned + 'static>(&self, path: &str) -> Result<Rc<T>, Diagnostic> {
        data_files::read_typed(self, path)
    }
}
