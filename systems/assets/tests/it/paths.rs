//! Normalising, joining and splitting paths and URLs.

use tickstone_assets::path::{self, extension, folder, is_url, join, normalise, stem};

#[test]
fn a_path_has_one_spelling() {
    for (path, expected) in [
        (r".\a\\b/./c/../d.png", "a/b/d.png"),
        ("a/../../b", "../b"),
        ("../../a/", "../../a"),
        ("/a/../../b", "/b"),
        (r"C:\games\a.glb", "C:/games/a.glb"),
        (r"\\host\share\a.glb", "//host/share/a.glb"),
        ("a%20b.png", "a%20b.png"),
        (".", ""),
        ("http://h/a/../b c%20é.glb?x=../y#top", "http://h/b%20c%20%C3%A9.glb?x=../y"),
    ] {
        assert_eq!(normalise(path).as_ref(), expected);
        assert_eq!(normalise(expected).as_ref(), expected);
    }
}

#[test]
fn references_start_from_the_folder_of_the_file_that_holds_them() {
    assert_eq!(join("a.scene.json", "../scripts/x.rhai"), "../scripts/x.rhai");
    assert_eq!(join("levels/a.scene.json", r"maps\b.png"), "levels/maps/b.png");
    assert_eq!(join("levels/a.scene.json", "/usr/b.png"), "/usr/b.png");
    assert_eq!(join("https://h/a/b.gltf?token=1/2", "c.bin"), "https://h/a/c.bin");
    assert_eq!(join("https://h/a/b.gltf", "//other/c.bin"), "https://other/c.bin");
}

/// The examples of RFC 3986, section 5.4, without their fragments.
#[test]
fn references_in_a_url_resolve_as_the_standard_says() {
    for (reference, expected) in [
        ("g/", "/b/c/g/"),
        ("/g", "/g"),
        ("?y", "/b/c/d;p?y"),
        ("#s", "/b/c/d;p?q"),
        ("", "/b/c/d;p?q"),
        (".", "/b/c/"),
        ("..", "/b/"),
        ("../..", "/"),
        ("../../../g", "/g"),
        ("./g/.", "/b/c/g/"),
        ("g;x=1/../y", "/b/c/y"),
        ("g?y/../x", "/b/c/g?y/../x"),
    ] {
        assert_eq!(join("http://a/b/c/d;p?q", reference), format!("http://a{expected}"), "{reference}");
    }
}

#[test]
fn a_url_keeps_its_empty_parts() {
    for url in ["http://h/a//b", "http://h//a", "http://h/get/?id=1"] {
        assert_eq!(normalise(url), url);
    }
    let level_folder = folder("http://h/a//main.scene.json");
    assert_eq!(path::join_folder(level_folder, "b.png"), "http://h/a//b.png");
    assert_eq!(path::below(level_folder, "http://h/a//b.png"), Some("b.png"));
    assert_eq!(path::below(level_folder, "http://h/a/b.png"), None);
}

#[test]
fn nothing_that_a_url_names_is_local() {
    for reference in ["/home/a.png", "../../../../a.png", "file:///home/a.png", r"C:\a.png", r"\\host\a.png", ""] {
        let joined = join("http://h/models/a.gltf", reference);
        assert!(is_url(&joined) && joined.starts_with("http://h/"), "{joined}");
    }
}

#[test]
fn names_are_taken_apart_without_a_urls_query_or_host() {
    assert_eq!(folder("a/b/c.scene.json"), "a/b");
    assert_eq!(stem("a/b/c.scene.json"), "c.scene");
    assert_eq!(folder("c.png"), "");
    assert_eq!(["http://h/a.GLB?v=1.2", "http://a.obj", "a.b/c", ".hidden"].map(extension), ["glb", "", "", ""]);
}

#[test]
fn no_spelling_of_another_place_is_below_a_folder() {
    let outside = [r"\\host\share\a", "//host/a", r"\\.\pipe\a", r"\\?\C:\a", "C:a", "a/.. /b", "file:/a", "%2Fa"];
    for written in outside {
        assert_eq!(path::below("", &path::normalise(written)), None, "{written}");
    }
    for inside in ["a", "a/..b", "12:30.png", "100%.png", ".hidden"] {
        assert_eq!(path::below("", inside), Some(inside));
    }
}

#[test]
fn a_url_is_below_a_folder_only_on_its_host_and_with_no_query() {
    let folder = "http://127.0.0.1/game";
    assert_eq!(path::below(folder, "http://127.0.0.1/game/a/b.png"), Some("a/b.png"));
    for rest in ["s/a.png", "/a.png?b", "/%2e%2e/a.png", "/a%2F..%2F..%2Fb.png"] {
        assert_eq!(path::below(folder, &format!("{folder}{rest}")), None, "{rest}");
    }
    assert_eq!(path::below("http://127.0.0.1", "http://127.0.0.1:81/a.png"), None);
    assert_eq!(path::below("", "http://127.0.0.1/a.png"), None);
}

#[test]
fn a_device_is_known_in_any_case_and_with_any_extension() {
    for name in ["nul", "CON.txt", "com1.tar.gz", "LPT9", "aux .png"] {
        assert!(path::is_device_name(name), "{name}");
    }
    for name in ["null", "console.txt", "com", "com10", "a.nul"] {
        assert!(!path::is_device_name(name), "{name}");
    }
}
