//! A checkout with CRLF is the same game as one with LF.

use tickstone_assets::content_hash;
use tickstone_data::Value;

use super::*;
use crate::support::{recording_blocks, recording_of, seal, unseal};

/// The game, with text of several lines in its state, and with this at the end of each line of each file.
fn checkout(line_end: &str) -> Project {
    let project = project();
    let poem =
        r#"{"id": "poem", "name": "Poem", "components": [{"type": "SCRIPT", "script": "poem"}]}, {"id": "crate""#;
    project.write("main.scene.json", project.read_text("main.scene.json").replace(r#"{"id": "crate""#, poem));
    project.write("poem.rhai", "fn on_start() {\n    this.text = `one\ntwo`;\n}\n");
    for file in ["main.scene.json", "hero.rhai", "poem.rhai", "input.json"] {
        project.write(file, project.read_text(file).replace('\n', line_end));
    }
    project
}

#[test]
fn a_crlf_checkout_plays_with_an_lf_one_and_replays_its_recording() {
    let [unix, windows] = ["\n", "\r\n"].map(checkout);
    let (host, address) = host(&unix, "--ticks 40 --input input.json --record a.replay --dump end.json");
    join(&windows, &address, "--ticks 40").finish().succeeds();
    host.finish().succeeds();

    windows.write("a.replay", unix.read("a.replay"));
    let replay = windows.run("replay a.replay --headless --dump end.json").succeeds();
    assert!(!replay.stderr.contains("warning"), "{}", replay.stderr);
    let end = windows.json("end.json");
    assert_eq!(entity(&end, "poem")["scripts"]["poem"]["text"], "one\ntwo");
    assert_eq!(end["hash"], unix.json("end.json")["hash"]);
}

#[test]
fn a_recording_with_release_1s_hashes_of_crlf_files_replays_with_no_warning() {
    let project = checkout("\r\n");
    project.dump("run main.scene.json --ticks 10 --record a.replay");
    let mut blocks = Vec::new();
    let mut files_rehashed = 0;
    for sealed in recording_blocks(&project.read("a.replay")) {
        let mut block = unseal(sealed);
        if let Value::Map(variant) = &mut block
            && let Some(Value::Map(files)) = variant.values_mut().next()
            && files.get("poem.rhai").is_some()
        {
            for file in files.keys().cloned().collect::<Vec<_>>() {
                files.insert(file.clone(), Value::of(&content_hash(&project.read(&file))).unwrap());
                files_rehashed += 1;
            }
        }
        blocks.push(seal(sealed, &block));
    }
    assert_eq!(files_rehashed, 3);
    project.write("a.replay", recording_of(blocks));
    assert!(!project.run("replay a.replay --headless").succeeds().stderr.contains("warning"));

    project.write("poem.rhai", project.read_text("poem.rhai") + "// More.\r\n");
    project.run("replay a.replay --headless").says(&["poem.rhai has changed"]);
}
