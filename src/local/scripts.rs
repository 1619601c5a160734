//! Local scripts, as Rust code on the player's side sees them.

use hecs::Entity;
use tickstone_data::Value;
use tickstone_script::{Fields, Scripts, SimScript, Val};
use tickstone_sim::Message;

use super::handle::Local;

impl Local<'_> {
    /// The `this` of an entity's first local instance of `script`. It is `None` while one of its own hooks runs.
    pub fn script_fields(&self, entity: Entity, script: &str) -> Option<&Fields> {
        self.own.script_fields(self.own.twin_of(entity)?, script)
    }

    /// The entity whose local script is running, for a [function](Self::native) that acts on its behalf.
    pub fn script_caller(&self) -> Option<Entity> {
        Some(self.own.game_entity(self.own.script_caller()?))
    }

    /// Calls `on_message` on an entity's local scripts, in the next frame that has a tick. Harmless if it has none.
    pub fn send_local(&mut self, entity: Entity, message: &str, payload: impl Into<Value>) {
        if let Some(twin) = self.own.twin_of(entity) {
            self.own.emit(Message::new(twin, message).with_payload(payload));
        }
    }

    /// A value that all local scripts share.
    pub fn local_value(&self, name: &str) -> Option<&Val> {
        self.own.resource::<Scripts>().shared(name)
    }

    /// Sets what local scripts read with `local_value`.
    pub fn set_local_value(&mut self, name: &str, value: Val) {
        self.own.resource_mut::<Scripts>().set_shared(name, value);
    }
}
