//! What a local system is given. Each topic of the player's side adds methods to it in its own file.

use std::fmt;
use std::rc::Rc;

use glam::Vec2;
use tickstone_data::Diagnostic;
use tickstone_sim::{Output, PlayerInput, Sim, State};
use tickstone_ui::{ControlUsed, Gui, Guis, SimUi};

use super::frame::Frame;

/// The player's side of a game: the pointer, a private interface, settings, and the way to send commands.
///
/// It belongs to one machine, and is never saved, hashed or rewound. See
/// [`Game::local_system`](crate::Game::local_system).
#[doc(alias("client", "frontend", "presentation"))]
pub struct Local<'a> {
    pub(super) own: &'a mut Sim,
    pub(super) frame: Rc<Frame>,
}

impl<'a> Local<'a> {
    /// `own` is the player's own `Sim`.
    pub(crate) fn new(own: &'a mut Sim) -> Self {
        Self { frame: own.service(), own }
    }
}

impl Local<'_> {
    /// The player at this machine. A spectator watches player 0.
    #[doc(alias = "local_player")]
    pub fn player(&self) -> u8 {
        self.frame.player.get().unwrap_or(0)
    }

    /// Whether this machine only watches, so that what it sends is dropped.
    pub fn is_spectator(&self) -> bool {
        self.frame.player.get().is_none()
    }

    /// Real seconds since the last frame. With no window, a frame lasts one tick.
    pub fn dt(&self) -> f32 {
        self.frame.time.get().dt
    }

    /// The width and height of the picture, in logical pixels. A dense display has several of its own to each.
    pub fn screen_size(&self) -> Vec2 {
        (self.frame.size.get() / self.frame.scale.get()).round().max(Vec2::ONE)
    }

    /// Where the pointer is, from (0, 0) at the top left to (1, 1), unless it is outside the window.
    /// A captured pointer is in the middle.
    #[doc(alias("mouse", "cursor"))]
    pub fn pointer(&self) -> Option<Vec2> {
        self.frame.pointer.get()
    }

    /// This player's actions as they are now, with no input delay. "Just" means since the last frame.
    pub fn input(&self) -> PlayerInput<'_> {
        self.own.input.player(0)
    }

    /// Short for `input().just_pressed(action)`.
    pub fn just_pressed(&self, action: &str) -> bool {
        self.input().just_pressed(action)
    }

    /// What was typed since the last frame, outside any text field.
    pub fn typed_text(&self) -> String {
        self.frame.text.borrow().clone()
    }

    /// The game's events since the last frame, oldest first.
    ///
    /// Each arrives exactly once. In network play that is when its tick can no longer be rolled back.
    pub fn events<T: State>(&self) -> Vec<T> {
        let mut events = Vec::new();
        for tick in self.frame.game_events.borrow().iter() {
            events.extend_from_slice(tick.of::<T>());
        }
        events
    }

    /// A resource that was registered with [`Game::local_resource`](crate::Game::local_resource).
    ///
    /// # Panics
    /// If it was not.
    #[track_caller]
    pub fn resource<T: 'static>(&self) -> &T {
        self.own.resource()
    }

    /// Like [`resource`](Self::resource), to change it.
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> &mut T {
        self.own.resource_mut()
    }

    /// Shows a GUI to this player alone, in place of one of the same name that was shown this way.
    pub fn show_gui(&mut self, gui: Gui) {
        let holder = gui_holder_name(&gui.name);
        match self.own.find(&holder) {
            Some(entity) => self.own.set(entity, Guis::from(gui)),
            None => _ = self.own.spawn(&holder, (Guis::from(gui),)),
        }
    }

    /// Removes a GUI that [`show_gui`](Self::show_gui) made, if there is one of this name.
    pub fn remove_gui(&mut self, name: &str) {
        if let Some(entity) = self.own.find(&gui_holder_name(name)) {
            self.own.destroy(entity);
        }
    }

    /// This player's own controls and line of text: those of local GUI rows, and of [`show_gui`](Self::show_gui).
    pub fn ui(&mut self) -> &mut impl SimUi {
        self.own
    }

    /// What the player did with those controls since the last frame.
    pub fn controls_used(&self) -> Vec<ControlUsed> {
        let mut used = Vec::new();
        for tick in self.frame.own_events.borrow().iter() {
            used.extend_from_slice(tick.of::<ControlUsed>());
        }
        for event in &mut used {
            event.entity = self.own.game_entity(event.entity);
            event.player = self.player();
        }
        used
    }

    /// Prints a line on this machine.
    pub fn print(&self, line: impl Into<String>) {
        self.own.print(line);
    }

    /// Reports a warning or an error on this machine.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.own.report(diagnostic);
    }

    /// Ends the game on this machine, once the frame is over.
    pub fn quit(&self) {
        self.own.output(Output::Quit);
    }
}

/// Twins have the names that a level gave, so this has a form that no level would.
fn gui_holder_name(gui: &str) -> String {
    format!("<GUI {gui}>")
}

impl fmt::Debug for Local<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").field("player", &self.player()).finish_non_exhaustive()
    }
}
