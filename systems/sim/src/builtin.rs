//! The components, resources and commands that every game has.

use crate::identity::Serials;
use crate::lifetime::DestroyQueue;
use crate::{ActionEvent, Attachments, Children, Identity, Message, Parent, Player, Registry, Tag, TagRows, Transform};

impl Registry {
    /// A registry with this crate's own types, and no systems.
    #[doc(hidden)]
    pub fn new() -> Self {
        let mut registry = Self::empty();
        registry
            .plain_component::<Transform>("Transform")
            .internal_component::<Parent>("Parent")
            .internal_component::<Children>("Children")
            .internal_component::<Identity>("Identity")
            .internal_component::<Attachments>("Attachments")
            .internal_component::<Tag>("Tag")
            .component::<Player>("Player")
            .internal_resource::<Serials>("Serials")
            .internal_resource::<DestroyQueue>("Doomed")
            .event::<Message>("Message")
            .event::<ActionEvent>("Action")
            .handler(TagRows)
            .order_handler::<TagRows>();
        crate::input::register(&mut registry);
        crate::local_rows::register(&mut registry);
        crate::player_command::register(&mut registry);
        crate::presence::register(&mut registry);
        crate::reflect::register_edits(&mut registry);
        registry
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}
