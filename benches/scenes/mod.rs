//! The scenes that the determinism bench, the physics bench and the tests share.

#![allow(dead_code, reason = "each program uses a part")]

use std::path::{Path, PathBuf};

pub const SCENES: [&str; 7] = ["pile", "agents", "digging", "arena", "shapes", "limits", "parade"];
/// The golden hashes are those after this many ticks.
pub const TICKS: u64 = 120;

pub fn level(scene: &str) -> PathBuf {
    file(&format!("{scene}.scene.json"))
}

pub fn golden_file() -> PathBuf {
    file("golden.txt")
}

/// A scene's golden hash, in hexadecimal as a dump writes it. It is empty if the file has none.
pub fn golden(scene: &str) -> String {
    let lines = std::fs::read_to_string(golden_file()).expect("the golden hashes are readable");
    for line in lines.lines() {
        if let Some((name, hash)) = line.split_once(' ')
            && name == scene
        {
            return hash.trim().to_owned();
        }
    }
    String::new()
}

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/scenes").join(name)
}
