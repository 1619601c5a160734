//! A window for a session that the game's own code has started.

use tickstone_data::Diagnostic;

use super::Screen;
use super::console::Console;
use super::options::PictureOptions;
use crate::game::Game;
use crate::online::NetDriver;
use crate::runtime::input_list::InputList;
use crate::runtime::play::{LocalDriver, TickDriver};
use crate::runtime::session::Session;

impl Session {
    /// Plays in a window, in real time, until the player closes it or the game quits. `game` is the one that started it.
    ///
    /// The session then goes on from where the player left it, in another window or with none. What the game prints and
    /// reports meanwhile goes to the terminal, and the player's settings are [kept](Self::keep_settings).
    /// Call this on the main thread. It fails if there is no display.
    ///
    /// ```no_run
    /// # use tickstone::prelude::*;
    /// let game = Game::new().level("main.scene.json");
    /// let mut session = game.start()?;
    /// session.run(600)?;
    /// session.local().set_window_size(800, 600)?;
    /// session.play_in_window(&game)?;
    /// println!("the player stopped at tick {}", session.sim().time.tick);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn play_in_window(&mut self, game: &Game) -> Result<(), Diagnostic> {
        let screen = Screen::open().map_err(|reason| {
            Diagnostic::error(format!("cannot open a window: {reason}")).help("`Session::run` plays without one")
        })?;
        self.keep_settings();
        let mut console = Console::default();
        let mut driver = NetDriver::offline(game, LocalDriver::new(self, InputList::default(), None));
        let played = screen.play(game, &mut driver, PictureOptions::default(), None, &mut console);
        driver.finish();
        self.write_settings();
        console.drain(self);
        played
    }
}
