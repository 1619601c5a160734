//! What the inspector's panels look at.

use tickstone_render::Renderer;

use crate::app::problem_log::ProblemLog;
use crate::runtime::session::Session;

/// The game that is being inspected, borrowed for one frame.
pub(super) struct InspectorTarget<'a> {
    pub session: &'a mut Session,
    pub renderer: &'a mut Renderer,
    pub problems: &'a mut ProblemLog,
    /// Whether queued commands take effect. Those of a recording are fixed.
    pub takes_commands: bool,
}

impl InspectorTarget<'_> {
    /// Why the game cannot be edited, if it cannot.
    pub fn read_only_reason(&self) -> Option<&'static str> {
        match self.session.lock_reason {
            Some(reason) => Some(reason),
            None if self.takes_commands => None,
            None => Some("while a recording plays"),
        }
    }
}
