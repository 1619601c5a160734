//! The `tickstone` command.

mod lantern_isle;

fn main() -> std::process::ExitCode {
    let demo = include_bytes!("../../../assets/lantern-isle/win.replay");
    lantern_isle::game().demo(demo).run()
}
