//! Games for the web, and their preview.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::players::with_page;
use crate::support::{Project, RunningCommand, assert_says, run_command, unseal};

#[test]
fn a_page_has_its_title_as_text_and_the_size_of_its_download() {
    let project = with_page(Project::playable());
    project.run("pack --target web --player page --name </title>{{title}}& --out site").succeeds().says(&["3 files"]);
    let bytes = project.read("site/player_bg.wasm").len() + project.read("site/game.pack").len();
    assert_says(project.read_text("site/index.html"), &["&lt;/title&gt;{{title}}&amp;"]);
    assert_says(project.read_text("site/game.js"), &["NAME = \"</title>{{title}}&\";", &format!("BYTES = {bytes};")]);
    assert_eq!(project.read("site/player.js"), b"// glue");
    assert_eq!(image::load_from_memory(&project.read("site/icon.png")).unwrap().width(), 256);
    for entry in std::fs::read_dir("src/cli/pack/page").unwrap().flatten() {
        let is_script = entry.path().extension().is_some_and(|extension| extension == "js");
        assert!(!is_script || project.path("site").join(entry.file_name()).is_file(), "{entry:?} is not packed");
    }

    // The page is not packed into itself, and what its owner has added stays.
    project.write("site/CNAME", "mine");
    project.run("pack --player site --out site").succeeds().says(&["3 files"]);
    assert_eq!(project.read("site/CNAME"), b"mine");

    project.write("mine.html", "<p>{{title}}</p>");
    project.run("pack --player site --out site --page mine.html").succeeds();
    assert_eq!(project.read_text("site/index.html"), "<p>{{title}}</p>");
    project.run("pack --page mine.html").fails().says(&["has no page"]);
    project.run("pack --player site --out game.zip").fails().says(&["not an archive"]);
    project.run("pack web").fails().says(&["--target web"]);
}

#[test]
fn a_rhai_project_can_be_rewound_only_if_asked_and_the_bundled_game_keeps_its_key() {
    let project = with_page(Project::playable());
    let engine = env!("CARGO_MANIFEST_DIR");
    for (flag, key) in [(".", None), ("--dev-tools", Some("r")), ("--rewind-key=q", Some("q")), (engine, Some("r"))] {
        run_command(project.command("pack --player page --out site").arg(flag)).succeeds();
        assert_eq!(unseal(&project.read("site/game.pack")).get("rewindKey").unwrap().as_str(), key, "{flag}");
    }
}

#[test]
fn a_page_goes_only_into_an_empty_folder_or_an_earlier_page() {
    let project = with_page(Project::playable()).with("blog/index.html", "mine").with("new/.git/HEAD", "mine");
    for out in ["blog", "hero.rhai", "."] {
        project.run(&format!("pack --player page --out {out}")).fails().says(&["not a packed game"]);
    }
    assert_eq!(project.read("blog/index.html"), b"mine");
    project.run("pack --player page --out new").succeeds();
    project.run("pack --player page/player_bg.wasm").fails().says(&["that page's folder"]);
}

#[test]
fn the_preview_serves_only_the_page_and_only_on_loopback() {
    let project = with_page(Project::playable()).with("site/.secret", "mine");
    let server = RunningCommand::start(&mut project.command("pack --player page --out site --serve --port 0"));
    let port = server.wait_for("http://127.0.0.1:").replace('/', "");
    let ask = |request: &str| {
        let mut stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        answer
    };

    for (path, file, media_type) in [
        ("/?join=here", "index.html", "text/html"),
        ("/player.js", "player.js", "text/javascript"),
        ("/player_bg.wasm", "player_bg.wasm", "application/wasm"),
        ("/icon.png", "icon.png", "image/png"),
        ("/game.pack", "game.pack", "application/octet-stream"),
    ] {
        let (answer, contents) = (ask(&format!("GET {path}")), project.read(&format!("site/{file}")));
        let length = format!("Content-Length: {}\r\n", contents.len());
        assert_says(String::from_utf8_lossy(&answer), &["200 OK", &format!("Content-Type: {media_type}"), &length]);
        assert!(answer.ends_with(&contents), "{path}");
    }
    for path in ["/../hero.rhai", "/%2e%2e/hero.rhai", "/..\\hero.rhai", "/.secret", "//index.html"] {
        assert!(ask(&format!("GET {path}")).starts_with(b"HTTP/1.1 404"), "{path}");
    }
    assert!(ask("PUT /index.html").starts_with(b"HTTP/1.1 405"));
    project.run(&format!("pack --player page --out site --serve --port {port}")).fails().says(&["--port"]);
}
