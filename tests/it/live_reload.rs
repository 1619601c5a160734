//! GUI and particle files that are saved while the game runs, and errors on the screen.

use tickstone::prelude::*;

use crate::support::{Project, assert_says};

const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
  {"type": "GUI", "file": "hud.gui.json"}, {"type": "SCRIPT", "script": "rules"},
  {"type": "GUI", "file": "own.gui.json", "local": true}, {"type": "SCRIPT", "script": "hud", "local": true},
  {"type": "PARTICLE", "file": "dust.json"}]}]}"#;
const SIGN: &str = r#"{"version": 5, "entities": [{"id": "s", "name": "S", "components": [{"type": "GUI", "file": "hud.gui.json"}]}]}"#;
const RULES: &str = r#"fn on_start() { control("Score").set_text("12"); }
fn on_update(dt) { if tick() % 10 == 9 { print(`shared ${control("Title").text} ${control("Score").text}`); } }"#;
const HUD: &str = r#"fn fields() { #{ last: "" } }
fn on_start() { control("Score").set_text("34"); }
fn on_frame(dt) {
    let now = `own ${control("Title").text} ${control("Score").text}`;
    if now != this.last { print(now); this.last = now; }
}"#;

fn gui(title: &str) -> String {
    let title = format!(r#"{{"type": "text", "name": "Title", "text": "{title}"}}"#);
    format!(r#"{{"controls": [{title}, {{"type": "text", "name": "Score", "text": "0"}}]}}"#)
}

fn project() -> Project {
    let project = Project::new().with("main.scene.json", LEVEL).with("rules.rhai", RULES).with("hud.rhai", HUD);
    let project = project.with("hud.gui.json", gui("OLD")).with("own.gui.json", gui("OLD"));
    project.with("sign.scene.json", SIGN).with("dust.json", r#"{"rate": 5}"#)
}

/// The title and the score of each shared GUI.
fn shown(session: &Session) -> Vec<String> {
    let mut shown = Vec::new();
    for guis in &mut session.sim().world.query::<&tickstone_ui::Guis>() {
        for gui in &guis.0 {
            shown.push(format!("{} {}", gui.root.children[0].text, gui.root.children[1].text));
        }
    }
    shown.sort();
    shown
}

fn save_gui(project: &Project, session: &mut Session, title: &str) {
    project.write("hud.gui.json", gui(title));
    let command = tickstone_ui::reload_command(session.sim(), "hud.gui.json").unwrap().unwrap();
    session.queue(command);
    session.run(1).unwrap();
}

#[test]
fn a_reloaded_gui_keeps_the_games_changes_and_its_recording_replays_whatever_the_file_then_holds() {
    let script = r#"fn on_start() { control("Score").set_text("12"); }
        fn on_update(dt) { if tick() == 3 || tick() == 8 { create("sign.scene.json", vec3(0, 0, 0)); } }"#;
    let project = project().with("rules.rhai", script);
    let mut session = project.start_session();
    session.record(project.path("play.replay")).unwrap();
    session.run(5).unwrap();
    save_gui(&project, &mut session, "NEW");
    assert_eq!(shown(&session), ["NEW 0", "NEW 12"]);
    session.run(5).unwrap();
    assert_eq!(shown(&session), ["NEW 0", "NEW 0", "NEW 12"]);
    save_gui(&project, &mut session, "NEWER");
    assert_eq!(shown(&session), ["NEWER 0", "NEWER 0", "NEWER 12"]);
    let hash = session.sim().hash();
    drop(session);

    project.write("hud.gui.json", "broken");
    let replayed = Recording::open(project.path("play.replay")).unwrap().replay(&Game::new()).unwrap();
    assert_eq!(replayed.sim().hash(), hash);
}

#[test]
fn a_rewind_undoes_a_reload_and_a_loaded_save_gets_the_gui_as_it_is_now() {
    let project = project();
    let mut session = project.start_session();
    session.keep_history().unwrap();
    session.run(5).unwrap();
    session.save(project.path("old.save")).unwrap();
    save_gui(&project, &mut session, "NEW");
    session.save(project.path("new.save")).unwrap();
    session.seek(3).unwrap();
    assert_eq!(shown(&session), ["OLD 12"]);

    session.load(project.path("old.save")).unwrap();
    assert_eq!(shown(&session), ["NEW 12"]);
    save_gui(&project, &mut session, "NEWER");
    assert_eq!(shown(&session), ["NEWER 12"]);

    let mut next_launch = project.start_session();
    next_launch.load(project.path("new.save")).unwrap();
    assert_eq!(shown(&next_launch), ["NEWER 12"]);
}

#[test]
fn a_broken_gui_file_gives_its_line_and_no_command() {
    let project = project();
    let session = project.start_session();
    project.write("hud.gui.json", "{\"controls\": [\n{\"type\": \"txet\"}]}");
    let problem = tickstone_ui::reload_command(session.sim(), "hud.gui.json").unwrap_err();
    assert_says(problem, &["hud.gui.json:2:", "txet", "stays as it was"]);
    assert_eq!(tickstone_ui::reload_command(session.sim(), "dust.json"), Ok(None));
}

#[cfg(feature = "window")]
mod in_a_window {
    use super::{gui, project};
    use crate::display::Display;
    use crate::support::{Project, wait_until};

    #[test]
    #[ignore = "needs Xvfb"]
    fn saved_files_reload_on_both_sides_and_broken_ones_are_reported() {
        let display = Display::start();
        let project = project();
        let (game, window) =
            display.open(&project, "run main.scene.json --size 160x100 --record play.replay --dump played.json");
        game.wait_for("shared OLD 12");
        game.wait_for("own OLD 34");

        project.write("hud.gui.json", "{");
        game.wait_for("the GUI stays as it was");
        project.write("dust.json", r#"{"rate": -1}"#);
        game.wait_for("the old effect goes on");
        project.write("dust.json", r#"{"rate": 9, "sped": 1}"#);
        game.wait_for("sped");

        project.write("hud.gui.json", gui("NEW"));
        game.wait_for("shared NEW 12");
        project.write("own.gui.json", gui("MINE"));
        game.wait_for("own MINE 34");
        display.close(game, &window).succeeds();
        assert_eq!(project.dump("replay play.replay")["hash"], project.json("played.json")["hash"]);
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_gui_that_was_broken_at_the_start_appears_once_it_is_mended() {
        let display = Display::start();
        let project = project().with("hud.gui.json", "{").with("own.gui.json", "{");
        let (game, _) = display.open(&project, "run main.scene.json --size 160x100");
        game.wait_for("rules.rhai:2");
        project.write("own.gui.json", gui("MINE"));
        game.wait_for("own MINE");
        project.write("hud.gui.json", gui("NEW"));
        game.wait_for("shared NEW 12");
    }

    const FAULTY: &str = "fn HOOK(dt) { if tick() > 3 { throw \"oops\"; } }";

    fn is_red([red, green, blue]: [u8; 3]) -> bool {
        red > 60 && red / 2 > green.max(blue)
    }

    fn with_scripts(rules: &str, hud: &str) -> Project {
        project().with("rules.rhai", rules).with("hud.rhai", hud)
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn an_error_of_either_side_is_on_the_screen_until_its_script_is_mended() {
        let display = Display::start();
        let project = with_scripts("fn on_start() { print(\"playing\"); }", "");
        let (game, window) = display.open(&project, "run main.scene.json --size 320x200 --screenshot end.png");
        let shows_error = || is_red(display.top_pixel(&window, 300));
        game.wait_for("playing");

        for (file, hook) in [("rules.rhai", "on_update"), ("hud.rhai", "on_frame")] {
            for broken in [FAULTY.replace("HOOK", hook), "fn (".to_owned()] {
                project.write(file, &broken);
                assert!(wait_until(shows_error), "{file}: {broken}");
                project.write(file, format!("fn {hook}(dt) {{}}"));
                assert!(wait_until(|| !shows_error()), "{file}: {broken}");
            }
        }

        // A save that does not mend the mistake must not hide it.
        project.write("rules.rhai", FAULTY.replace("HOOK", "on_update"));
        assert!(wait_until(shows_error));
        project.write("rules.rhai", FAULTY.replace("HOOK", "on_update") + "\nfn on_reloaded(x) { print(\"again\"); }");
        game.wait_for("again");
        assert!(wait_until(shows_error));

        display.close(game, &window).succeeds();
        let screenshot = image::load_from_memory(&project.read("end.png")).unwrap().into_rgb8();
        assert!(!is_red(screenshot.get_pixel(300, 0).0));
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_packed_game_shows_no_error() {
        let display = Display::start();
        let rules = "fn on_update(dt) { if tick() == 3 { throw \"oops\"; } if tick() == 90 { print(\"later\"); } }";
        let project = with_scripts(rules, "");
        project.run("pack main.scene.json --out packed").succeeds();
        let mut packed = std::process::Command::new(project.path("packed"));
        packed.args(["--size", "320x200"]).env("HOME", project.root()).env_remove("XDG_DATA_HOME");
        let (game, window) = display.open_with(&mut packed);
        game.wait_for("oops");
        game.wait_for("later");
        assert!(!is_red(display.top_pixel(&window, 300)));
    }
}
