//! Games for Linux, Windows and macOS.

use std::process::Command;

use editpe::Image;

use super::players::{self, STAMP};
use crate::support::{CommandResult, Project, assert_says, png, run_command};

fn play(project: &Project, program: &str) -> CommandResult {
    let mut command = Command::new(project.path(program));
    run_command(project.make_home_of(command.args(["--headless", "--ticks", "1"])))
}

fn greeting_game() -> Project {
    Project::playable().with("hero.rhai", "fn on_start() { print(\"my own game\"); }")
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "a game for macOS is a folder")]
fn bytes_after_a_game_do_no_harm_and_a_program_that_has_lost_its_game_says_so() {
    let project = greeting_game();
    let game = format!("game{}", std::env::consts::EXE_SUFFIX);
    // No tool is needed.
    run_command(project.command(&format!("pack --out {game}")).env("PATH", "").env_remove("CARGO")).succeeds();
    let file = || std::fs::OpenOptions::new().append(true).open(project.path(&game)).unwrap();
    let length = file().metadata().unwrap().len();

    std::io::Write::write_all(&mut file(), b"a signature").unwrap();
    play(&project, &game).succeeds().says(&["my own game"]);

    std::fs::OpenOptions::new().write(true).open(project.path(&game)).unwrap().set_len(length - 1).unwrap();
    let result = play(&project, &game).fails().says(&["cannot find its game", "truncated"]);
    assert_eq!(result.stdout, "");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_linux_game_says_the_newest_glibc_that_readelf_finds_and_can_be_another_games_player() {
    let listing =
        run_command(Command::new("readelf").args(["--version-info", "--wide", env!("CARGO_BIN_EXE_tickstone")]));
    let mut newest = 0;
    for line in listing.stdout.lines().filter(|line| line.contains("Flags: none")) {
        if let Some((_, rest)) = line.split_once("Name: GLIBC_2.") {
            newest = rest.split(['.', ' ']).next().unwrap().parse::<u32>().unwrap().max(newest);
        }
    }
    let project = Project::playable();
    project.run("pack --target linux --out first").succeeds().says(&[&format!("needs glibc 2.{newest} or newer")]);

    project.write("hero.rhai", "fn on_start() { print(\"the second game\"); }");
    project.run("pack --player first --out first").succeeds();
    play(&project, "first").succeeds().says(&["the second game"]);
}

#[test]
fn a_windows_game_has_its_name_version_and_icon_and_no_console() {
    let project = greeting_game().with("player.exe", players::windows()).with("icon.png", png(16, 16, [200, 10, 30]));
    project.run("pack --player player.exe --name Å:1 --game-version 2.3.4-beta").succeeds().says(&["for Windows"]);
    let program = project.read("dist/Å-1.exe");
    let image = Image::parse(program.as_slice()).unwrap();
    assert_eq!(image.subsystem(), 2);
    assert_eq!(program[0xa0..0xa8], (8_u64 << 20).to_le_bytes(), "the stack's size");
    assert!(program[image.coff_header().pointer_to_symbol_table as usize..].starts_with(b"SYMBOLSTICKPACK"));

    let resources = image.resource_directory().unwrap();
    let version = resources.get_version_info().unwrap().unwrap();
    assert_eq!(version.strings[0].strings["ProductName"], "Å:1");
    assert_eq!(version.strings[0].strings["FileVersion"], "2.3.4-beta");
    let numbers = version.info.file_version;
    assert_eq!([numbers.major, numbers.minor], [0x2_0003, 0x4_0000]);
    let icon = image::load_from_memory(resources.get_main_icon().unwrap().unwrap()).unwrap().into_rgba8();
    assert_eq!((icon.dimensions(), icon.get_pixel(100, 100).0), ((256, 256), [200, 10, 30, 255]));

    // As another game's player, it keeps nothing of this one.
    project.run("pack --player dist/Å-1.exe --name Other").succeeds();
    let other = project.read("dist/Other.exe");
    let image = Image::parse(other.as_slice()).unwrap();
    let version = image.resource_directory().unwrap().get_version_info().unwrap().unwrap();
    assert_eq!(version.strings[0].strings["ProductName"], "Other");
    assert!(other[image.coff_header().pointer_to_symbol_table as usize..].starts_with(b"SYMBOLSTICKPACK"));
    assert_eq!(other.windows(8).filter(|bytes| bytes == b"TICKPACK").count(), 1);

    // It is replaced, and the player is not.
    project.run("pack --player player.exe --name Å:1").succeeds();
    project.run("pack --player player.exe --out player.exe").fails().says(&["not a packed game"]);
}

#[test]
fn a_macos_game_is_an_app_whose_program_has_nothing_appended_and_keeps_its_page_hashes() {
    let project = greeting_game().with("player", players::macos());
    project.run("pack --target macos --player player --name <A&B> --identifier org.example.ab --out Mine").succeeds();

    let program = project.read("Mine.app/Contents/MacOS/Mine");
    assert_eq!(program.len(), players::macos().len());
    assert_ne!(program, players::macos());
    let (pages, hashes) = program.split_at(3 << 12);
    assert_eq!(hashes, players::page_hashes(pages));

    assert!(project.read("Mine.app/Contents/Resources/game.pack").starts_with(b"TICKPACK"));
    assert_says(
        project.read_text("Mine.app/Contents/Info.plist"),
        &[
            "<key>CFBundleName</key><string>&lt;A&amp;B&gt;</string>",
            "<key>CFBundleExecutable</key><string>Mine</string>",
            "<key>CFBundleIdentifier</key><string>org.example.ab</string>",
        ],
    );
    let icns = project.read("Mine.app/Contents/Resources/icon.icns");
    assert_eq!(icns[..12], [&b"icns"[..], &(icns.len() as u32).to_be_bytes(), b"ic11"].concat());
    assert_eq!(image::load_from_memory(&icns[16..]).unwrap().width(), 32);

    project.run("pack --player Mine.app --out Second").succeeds().says(&["Second.app", "for macOS"]);
    project.write("Other.app/Contents/Info.plist", "mine");
    project.run("pack --player player --out Other.app").fails().says(&["not a packed game"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_with_the_stamp_of_an_app_plays_the_game_among_its_resources_or_says_that_it_has_gone() {
    let project = greeting_game().with("player", players::macos());
    project.run("pack --player player --out Mine.app").succeeds();

    // This system's program takes the stand-in's place, with the stamp that `pack` gave that.
    let file = "Mine.app/Contents/MacOS/Mine";
    let stand_in = project.read(file);
    project.write("stamp", &stand_in[players::stamp_offset(&stand_in)..][..STAMP.len()]);
    let offset = players::stamp_offset(&std::fs::read(env!("CARGO_BIN_EXE_tickstone")).unwrap());
    // Other processes write it, since Linux runs no file that a fork of this one might still have open.
    let script = format!("cp \"$0\" {file} && dd if=stamp of={file} bs=1 seek={offset} conv=notrunc");
    let mut shell = Command::new("sh");
    run_command(shell.args(["-c", &script, env!("CARGO_BIN_EXE_tickstone")]).current_dir(project.root())).succeeds();
    play(&project, file).succeeds().says(&["my own game"]);

    std::fs::rename(project.path(file), project.path("alone")).unwrap();
    play(&project, "alone").fails().says(&["cannot find its game", "game.pack"]);
}

#[test]
fn a_player_of_another_platform_or_version_is_refused() {
    let mut older = STAMP.clone();
    older[16..21].copy_from_slice(b"0.0.9");
    let mut signed = players::windows();
    signed[0xec] = 8;
    let project = greeting_game()
        .with("mac", players::macos())
        .with("older.exe", [b"MZ", older.as_slice()].concat())
        .with("other.exe", "MZ and no stamp")
        .with("cut.exe", [b"MZ", STAMP.as_slice()].concat())
        .with("signed.exe", signed);
    for (player, complaint) in [
        ("mac", "is for macOS, and not for Windows"),
        ("older.exe", "has Tickstone 0.0.9"),
        ("other.exe", "not a player of this version"),
        ("cut.exe", "cannot be given a name"),
        ("signed.exe", "is signed"),
        ("hero.rhai", "not a program"),
        ("missing", "cannot read the player"),
    ] {
        project.run(&format!("pack --target windows --player {player}")).fails().says(&[complaint, player]);
    }
    assert!(!project.path("dist").exists());
}

#[test]
fn flags_that_disagree_or_make_no_sense_are_refused() {
    let project = greeting_game().with("wide.png", png(4, 2, [0; 3]));
    for (flags, complaint) in [
        ("--target linux --out game.EXE", "this name is for Windows"),
        ("--target windows --out Game.app", "this name is for macOS"),
        ("--out index.html", "is a folder"),
        ("--target windows --serve", "cannot be served"),
        ("--icon wide.png", "4x2"),
        ("--icon hero.rhai", "not an image"),
    ] {
        project.run(&format!("pack {flags}")).fails().says(&[complaint]);
    }
    for flags in ["--game-version one", "--identifier a_b", "--name=", "--rewind-key KeyR", "--port 1"] {
        assert_eq!(project.run(&format!("pack {flags}")).status, Some(2), "{flags}");
    }
    assert!(!project.path("dist").exists());
}
