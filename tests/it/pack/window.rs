//! What a player sees of a packed game.

use std::process::Command;

use crate::display::Display;
use crate::support::{Project, RunningCommand, png, wait_until};

fn packed(project: &Project) -> Command {
    let mut command = Command::new(project.path("game"));
    project.make_home_of(command.args(["--size", "640x400"]));
    command
}

#[test]
#[ignore = "needs Xvfb"]
fn a_packed_game_has_its_name_and_icon_and_keeps_f1_unless_it_has_dev_tools() {
    let display = Display::start();
    let level = r#"{"version": 5, "entities": [{"id": "keys", "name": "Keys",
            "components": [{"type": "SCRIPT", "script": "keys"}]}],
        "scene": {"inputActions": {"maps": [{"name": "Keys", "actions": [
            {"name": "Help", "bindings": [{"control": "f1"}]},
            {"name": "Done", "bindings": [{"control": "f2"}]}]}]}}}"#;
    let script = r#"fn on_update(dt) {
        if tick() == 1 { print("ready"); }
        for action in ["Help", "Done"] { if this.input.just_pressed(action) { print(action); } }
    }"#;
    let project = Project::new().with("main.scene.json", level).with("keys.rhai", script);
    project.write("icon.png", png(8, 8, [1, 2, 3]));

    for (flags, printed) in [("", "ready\nHelp\nDone\n"), ("--dev-tools", "ready\nDone\n")] {
        project.run(&format!("pack --name Mine --out game {flags}")).succeeds();
        let (game, window) = display.open_with(&mut packed(&project));
        game.wait_for("ready");
        // The icon's width, its height and its first pixel, which is 0xff010203.
        let properties = display.tool(&format!("xprop -id {window} -f _NET_WM_ICON 32ccc _NET_WM_NAME _NET_WM_ICON"));
        properties.says(&["\"Mine\"", "128, 128, 4278256131"]);

        display.tool("xdotool key F1 F2").succeeds();
        game.wait_for("Done");
        assert_eq!(display.close(game, &window).succeeds().stdout, printed);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_player_with_no_terminal_is_shown_why_the_game_cannot_start() {
    let display = Display::start();
    let project = Project::playable();
    project.run("pack --out game").succeeds();
    let file = std::fs::OpenOptions::new().write(true).open(project.path("game")).unwrap();
    file.set_len(file.metadata().unwrap().len() - 100).unwrap();
    drop(file);

    // Whatever else is installed, only this program can show the box.
    std::fs::create_dir(project.path("tools")).unwrap();
    std::os::unix::fs::symlink("/usr/bin/xmessage", project.path("tools/xmessage")).unwrap();
    let mut command = packed(&project);
    RunningCommand::start(command.env("DISPLAY", display.name()).env("PATH", project.path("tools"))).finish().fails();
    assert!(wait_until(|| display.tool("xprop -name game WM_COMMAND").stdout.contains("cannot find its game")));
}
