//! The `tickstone` command.

mod lantern_isle;

fn main() -> std::process::ExitCode {
    lantern_isle::game().demo(include_bytes!("../assets/lantern-isle/win.replay")).run()
}
