//! Plays the game, or does what the command line says.

fn main() -> std::process::ExitCode {
    game::game().run()
}
