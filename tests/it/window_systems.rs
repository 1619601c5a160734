//! Windows that are hidden, on dense displays, or on a system that cannot draw.

use std::process::Command;

use crate::display::Display;
use crate::support::{Project, RunningCommand, wait_until};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
  {"type": "SCRIPT", "script": "clock"}, {"type": "SCRIPT", "script": "hud", "local": true}]}]}"#;
const CLOCK: &str = "fn on_update(dt) { if tick() % 30 == 0 { print(`tick ${tick()}.`); } }";
/// Jump keeps the window's size, made a little wider.
const HUD: &str = r#"fn fields() { #{ last: vec2(0, 0) } }
fn on_frame(dt) {
    let size = screen_size();
    if size != this.last { print(`size ${size.x}x${size.y}`); this.last = size; }
    if this.input.just_pressed("Jump") { set_setting("window.size", [size.x + 40, size.y]); }
}"#;

fn project() -> Project {
    Project::new().with("main.scene.json", LEVEL).with("clock.rhai", CLOCK).with("hud.rhai", HUD)
}

/// Waits for a second's worth of ticks.
#[track_caller]
fn assert_ticks_go_on(game: &RunningCommand) {
    let reports = game.stdout().matches("tick").count();
    game.wait_for(&format!("tick {}.", 30 * (reports + 2)));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_minimised_window_goes_on_ticking_and_takes_keys_once_it_is_back() {
    let (display, project) = (Display::start(), project());
    let (game, window) = display.open(&project, "run main.scene.json --size 160x100");
    game.wait_for("tick 0.");
    display.tool(&format!("xdotool windowminimize --sync {window}")).succeeds();
    assert_ticks_go_on(&game);
    display.tool(&format!("wmctrl -i -a {window}")).succeeds();
    assert!(wait_until(|| display.tool("xdotool getwindowfocus").stdout.trim() == window));
    display.tool("xdotool key space").succeeds();
    game.wait_for("size 200.0x100.0");
    display.close(game, &window).succeeds();
}

#[test]
#[ignore = "needs Xvfb"]
fn on_a_dense_display_a_windows_size_is_logical_and_a_screenshots_is_exact() {
    let (display, project) = (Display::start(), project());
    let open = |flags: &str| {
        display.open_with(project.command(&format!("run main.scene.json {flags}")).env("WINIT_X11_SCALE_FACTOR", "2"))
    };
    let assert_pixels = |window: &str, size: &str| {
        display.tool(&format!("xdotool getwindowgeometry {window}")).says(&[&format!("Geometry: {size}")]);
    };

    let (game, window) = open("--size 160x100 --screenshot last.png");
    game.wait_for("size 160.0x100.0");
    assert_pixels(&window, "320x200");
    display.tool("xdotool key space").succeeds();
    game.wait_for("size 200.0x100.0");
    assert_pixels(&window, "400x200");
    display.close(game, &window).succeeds();
    assert_eq!(image::image_dimensions(project.path("last.png")).unwrap(), (160, 100));

    let (game, window) = open("");
    game.wait_for("size 200.0x100.0");
    assert_pixels(&window, "400x200");
    display.close(game, &window).succeeds();
}

#[test]
#[ignore = "needs Xvfb"]
fn the_default_size_shrinks_to_a_dense_display() {
    let (display, project) = (Display::start(), project());
    let mut command = project.command("run main.scene.json --ticks 60");
    command.env("DISPLAY", display.name()).env("WINIT_X11_SCALE_FACTOR", "2");
    // The display has 1400 by 900 pixels.
    RunningCommand::start(&mut command).finish().succeeds().says(&["size 700.0x"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_display_with_no_usable_configuration_is_an_error_with_a_remedy() {
    let arguments = "-displayfd 1 -screen 0 320x200x8 -nolisten tcp";
    let server = RunningCommand::start(Command::new("Xvfb").args(arguments.split(' ')));
    let project = project();
    let mut command = project.command("run main.scene.json --ticks 1");
    let game = RunningCommand::start(command.env("DISPLAY", format!(":{}", server.first_line())));
    game.finish().fails().says(&["cannot open a window with OpenGL 3.3", "install a graphics driver", "--headless"]);
}

/// Starts Weston with no screen, and the game in it. The game prints what it says to Weston.
fn play_in_weston(project: &Project, weston_flags: &str, flags: &str) -> (RunningCommand, RunningCommand) {
    let arguments = format!("--backend=headless-backend.so --no-config --socket=wayland {weston_flags}");
    let mut weston = Command::new("weston");
    weston.args(arguments.split_whitespace()).env("HOME", project.root()).env("XDG_RUNTIME_DIR", project.root());
    let weston = RunningCommand::start(&mut weston);
    assert!(wait_until(|| project.path("wayland").exists()), "Weston did not start");

    let mut game = project.command(&format!("run main.scene.json {flags}"));
    game.env("XDG_RUNTIME_DIR", project.root()).env("WAYLAND_DISPLAY", "wayland").env("WAYLAND_DEBUG", "client");
    (RunningCommand::start(&mut game), weston)
}

#[test]
#[ignore = "needs Weston"]
fn ticks_go_on_while_wayland_asks_for_no_picture_on_platforms() {
    // An idle Weston turns its screen off, and is then as silent as for a minimised window.
    let project = project();
    let (game, _weston) = play_in_weston(&project, "--idle-time=4", "--size 160x100");
    game.wait_for("tick 0.");
    let pictures = || game.stderr().matches(".attach(").count();
    assert!(wait_until(|| pictures() > 1));

    let is_hidden_for_a_second = (0..30).any(|_| {
        let before = pictures();
        assert_ticks_go_on(&game);
        pictures() == before
    });
    assert!(is_hidden_for_a_second, "the game never stopped drawing");
}

#[test]
#[ignore = "needs Weston"]
fn a_dense_wayland_display_gets_twice_the_pixels_on_platforms() {
    let project = project();
    let (game, _weston) = play_in_weston(&project, "--scale=2", "--size 161x101 --ticks 120");
    let played = game.finish().succeeds().says(&["size 161.0x101.0", "set_buffer_scale(2)", ", 322, 202, "]);
    assert_eq!(played.stdout.matches("size").count(), 1, "{}", played.stdout);
}
