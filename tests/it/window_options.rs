//! What local code asks of the window, with one and without.

use tickstone::input::Binding;
use tickstone::prelude::*;
use tickstone::window::{CursorShape, Quality};

use crate::support::{Project, assert_says, code_blocks, png};

const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "a", "name": "A", "components": [{"type": "SCRIPT", "script": "hud", "local": true}]}]}"#;

fn project(hud: &str) -> Project {
    let project = Project::new().with("main.scene.json", LEVEL).with("hud.rhai", hud);
    project.with("icon.png", png(16, 16, [255, 0, 0])).with("large.png", png(600, 4, [0; 3]))
}

#[test]
fn with_no_window_the_options_are_remembered_and_change_nothing_else() {
    let hud = r#"fn on_start() {
        print(`${is_fullscreen()} ${vsync()} ${quality()} ${cursor()} ${is_cursor_shown()} ${is_cursor_captured()}`);
        set_fullscreen(true); set_vsync(false); set_quality("low"); set_cursor("not-allowed"); show_cursor(false);
        capture_cursor(true); set_window_size(640, 480); set_window_title("A\x00B"); set_window_icon("icon.png");
        print(`${is_fullscreen()} ${vsync()} ${quality()} ${cursor()} ${is_cursor_shown()} ${is_cursor_captured()}`);
        set_cursor_image("icon.png", 15, 0);
        print(`${window_title()} ${screen_size().x} ${cursor() == ()}`);
    }"#;
    let run = project(hud).run("run main.scene.json --headless --ticks 2").succeeds();
    assert_eq!(
        run.stdout,
        "false true auto default true false\ntrue false low not-allowed false true\nA B 1280.0 true\n"
    );
}

#[test]
fn a_wrong_option_is_an_error_with_its_line_and_a_remedy() {
    for (call, remedy) in [
        ("set_window_size(0, 480)", "from 64 to 16384"),
        ("set_quality(\"hihg\")", "full"),
        ("set_cursor(\"poniter\")", "pointer"),
        ("set_window_icon(\"large.png\")", "512x512"),
        ("set_cursor_image(\"icon.png\", 16, 0)", "is outside"),
        ("action_label(\"Move\", \"upp\")", "\"up\""),
    ] {
        let project = project(&format!("fn on_start() {{\n{call}; }}"));
        project.run("run main.scene.json --headless --ticks 2").fails().says(&["hud.rhai:2:", remedy]);
    }
}

#[test]
fn a_window_setting_applies_at_once_and_a_wrong_one_warns() {
    let mut session = Game::new().start().unwrap();
    let mut local = session.local();
    local.set_setting("window.quality", Quality::Low);
    local.set_setting("window.vsync", false);
    assert_eq!((local.quality(), local.vsync(), local.cursor()), (Quality::Low, false, Some(CursorShape::Default)));

    local.set_vsync(true);
    local.set_setting("window.vsync", false);
    assert!(!local.vsync(), "the same value counts again");
    local.reset_settings("window.");
    assert_eq!((local.quality(), local.vsync()), (Quality::Auto, true));

    local.set_setting("window.size", [1, 1]);
    session.run(1).unwrap();
    assert_says(format!("{:?}", session.take_output()), &["window.size", "cannot be 1x1"]);
}

#[test]
fn bindings_have_labels_for_the_device_that_was_used_last() {
    let hud = r#"fn on_frame(dt) { print(`${action_label("Jump")}, ${action_label("Move")}, ${action_label("Move", "left")}`); }"#;
    let input = r#"[{"tick": 1, "key": "gamepad button 3", "value": 1}, {"tick": 2, "key": "k", "value": 1}]"#;
    let run = project(hud).with("in.json", input).run("run main.scene.json --headless --ticks 3 --input in.json");
    assert_eq!(run.succeeds().stdout, "Space, W/A/S/D, A\nA, Left stick, A\nSpace, W/A/S/D, A\n");

    let mut session = Game::new().start().unwrap();
    let local = session.local();
    let bindings =
        [Binding::key("ArrowUp"), Binding::key("ctrl"), Binding::mouse("right"), Binding::gamepad("button", 12)];
    assert_eq!(bindings.map(|binding| local.binding_label(&binding)), ["Up", "Ctrl", "Right mouse", "D-pad up"]);
}

#[test]
fn the_manuals_script_runs() {
    let hud = code_blocks(include_str!("../../docs/window.md"), "rhai")[0];
    let project = project(hud).with("sword.png", png(8, 8, [0; 3]));
    assert_eq!(project.run("run main.scene.json --headless --ticks 2").succeeds().stderr, "");
}

#[cfg(feature = "window")]
mod in_a_window {
    use tickstone::prelude::*;

    use super::project;
    use crate::display::Display;
    use crate::support::{RunningCommand, wait_until};

    /// Prints the options whenever they change. Jump changes some for this run, and Interact changes the settings.
    const HUD: &str = r#"fn fields() { #{ last: "" } }
    fn on_frame(dt) {
        if this.input.just_pressed("Jump") {
            set_window_title("Åsa's game"); set_window_icon("icon.png"); set_cursor_image("icon.png", 3, 3);
            set_window_size(400, 300); set_vsync(false); set_quality("full");
        }
        if this.input.just_pressed("Interact") {
            set_setting("window.size", [500, 200]); set_setting("window.quality", "low"); set_setting("window.vsync", false);
        }
        let now = `${screen_size().x}x${screen_size().y} ${is_fullscreen()} ${quality()} ${vsync()}`;
        if now != this.last { print(now); this.last = now; }
    }"#;

    #[track_caller]
    fn wait_for_last(game: &RunningCommand, line: &str) {
        assert!(wait_until(|| game.stdout().lines().last() == Some(line)), "no `{line}` in:\n{}", game.stdout());
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_project_names_its_window_and_a_script_changes_it() {
        let display = Display::start();
        let project = project(HUD);
        let (game, window) = display.open(&project, "run main.scene.json --size 320x200");
        let title = || display.tool(&format!("xdotool getwindowname {window}")).stdout;
        assert_eq!(title().trim_end(), project.root().file_name().unwrap());
        wait_for_last(&game, "320.0x200.0 false auto true");

        display.tool("xdotool key space").succeeds();
        wait_for_last(&game, "400.0x300.0 false full false");
        assert_eq!(title(), "Åsa's game\n");
        let icon = display.tool(&format!("xprop -id {window} -format _NET_WM_ICON 32c _NET_WM_ICON"));
        icon.says(&[&format!("= 16, 16, {}", 0xffff_0000_u32)]);
        assert_eq!(display.close(game, &window).succeeds().stderr.matches("error").count(), 0);
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn settings_and_f11_apply_at_the_next_launch_unless_a_flag_overrules_them() {
        let display = Display::start();
        let project = project(HUD);
        let launch = |flags: &str, expected: &str, key: &str, expected_after: &str| {
            let (game, window) = display.open(&project, &format!("run main.scene.json {flags}"));
            wait_for_last(&game, expected);
            display.tool(&format!("xdotool key {key}")).succeeds();
            wait_for_last(&game, expected_after);
            display.close(game, &window).succeeds();
        };
        let (windowed, full) = ("500.0x200.0 false low false", "1400.0x900.0 true low false");
        launch("--size 320x200", "320.0x200.0 false auto true", "e", windowed);
        launch("", windowed, "F11", full);
        launch("--size 300x100 --quality auto", "300.0x100.0 false auto false", "e", windowed);
        launch("", full, "F11", windowed);
    }

    /// The test runs itself as the game, since a process has only one display.
    #[test]
    #[ignore = "needs Xvfb"]
    fn a_session_of_ones_own_plays_in_one_window_after_another() {
        const FOLDER: &str = "TICKSTONE_TEST_OWN_SESSION";
        if let Some(folder) = std::env::var_os(FOLDER) {
            return play_twice(folder.as_ref());
        }
        let display = Display::start();
        let project = project("");
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--nocapture", "a_session_of_ones_own_plays"]).env(FOLDER, project.root());
        let (game, window) = display.open_with(command.env("HOME", project.root()).env_remove("XDG_RUNTIME_DIR"));
        display.tool("xdotool key space").succeeds();
        game.wait_for("jump 1");
        display.tool(&format!("wmctrl -i -c {window}")).succeeds();
        game.wait_for("closed after 1");
        assert!(wait_until(|| display.tool(&format!("xdotool getwindowname {window}")).status != Some(0)));

        project.write("go on", "");
        let window = display.focus(&game);
        display.tool("xdotool key space").succeeds();
        game.wait_for("jump 2");
        display.close(game, &window).succeeds().says(&["closed after 2"]);
    }

    /// The test runs itself as the game.
    #[test]
    #[ignore = "needs Xvfb"]
    fn local_code_runs_before_the_first_picture() {
        const FOLDER: &str = "TICKSTONE_TEST_FIRST_PICTURE";
        if let Some(folder) = std::env::var_os(FOLDER) {
            return show_a_local_image(folder.as_ref());
        }
        let display = Display::start();
        let project = project("");
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "--nocapture", "local_code_runs_before_the_first"]).env(FOLDER, project.root());
        command.env("HOME", project.root()).env("DISPLAY", display.name()).env_remove("XDG_RUNTIME_DIR");
        let result = RunningCommand::start(&mut command).finish().succeeds().says(&["1 passed"]);
        assert!(!result.stderr.contains("cannot find"), "{}", result.stderr);
    }

    fn show_a_local_image(folder: &std::path::Path) {
        use tickstone::assets::{Assets, Image, Vertices};

        let game = Game::new().user_folder(folder).on_start(|sim| {
            let mut sail = Vertices::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
            sail.texture = "stripes".into();
            sim.spawn("Sail", (Transform::at(Vec3::NEG_Z * 3.0), MeshRef::from_vertices(sail).unwrap()));
        });
        let game = game.on_local_start(|sim, _| {
            sim.service::<Assets>().set_image("stripes", Image::from_rgba8(1, 1, vec![255; 4]).unwrap());
        });
        let game = game.local_system(|sim, local| {
            if sim.time.tick > 0 {
                local.quit();
            }
        });
        let mut session = game.start().unwrap();
        session.local().set_window_size(160, 100).unwrap();
        session.play_in_window(&game).unwrap();
    }

    fn play_twice(folder: &std::path::Path) {
        fn count_jumps(sim: &mut Sim) {
            if sim.input.just_pressed("Jump") {
                *sim.resource_mut::<u32>() += 1;
                sim.print(format!("jump {}", sim.resource::<u32>()));
            }
        }
        let game = Game::new().user_folder(folder).resource::<u32>("Jumps").system(count_jumps);
        let mut session = game.start().unwrap();
        for round in 1..=2 {
            session.local().set_window_size(160, 100).unwrap();
            session.play_in_window(&game).unwrap();
            let line = format!("closed after {}\n", session.sim().resource::<u32>());
            std::io::Write::write_all(&mut std::io::stdout(), line.as_bytes()).unwrap();
            assert!(round == 2 || wait_until(|| folder.join("go on").exists()));
        }
    }
}
