fn main() -> std::process::ExitCode {
    game::game().run()
}
