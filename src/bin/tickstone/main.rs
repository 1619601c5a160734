//! The `tickstone` command.

mod lantern_isle;

fn main() -> std::process::ExitCode {
    // `pack` sets this when it builds a player for other games, whose downloads should not include ours.
    if const { option_env!("TICKSTONE_BARE_PLAYER").is_some() } {
        return lantern_isle::rules().demo(&[]).run();
    }
    let demo = include_bytes!("../../../assets/lantern-isle/win.replay");
    lantern_isle::game().demo(demo).run()
}
