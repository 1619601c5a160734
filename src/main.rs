//! The `tickstone` command.

use tickstone::prelude::*;

fn main() -> ExitCode {
    Game::new().run()
}
