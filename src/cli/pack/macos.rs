//! A game for macOS: an `.app` folder. The game is a resource there, as `codesign` refuses appended data.

use std::path::Path;

use hmac_sha256::Hash;
use tickstone_data::{Diagnostic, write_atomically};

use super::identity::{Identity, escape_markup};
use super::output::write_program;
use super::player::Player;
use crate::runtime::bundle;
use crate::runtime::stamp::{GamePlace, Stamp};

/// The entries of an `.icns` file that hold a PNG, and the pixels on a side of each.
const ICON_KINDS: [(&[u8; 4], u32); 5] = [(b"ic11", 32), (b"ic12", 64), (b"ic07", 128), (b"ic08", 256), (b"ic09", 512)];
/// A signature has a hash of each page of the program. The linker and `codesign` differ on the size of a page.
const PAGE_SIZES: [usize; 2] = [4 << 10, 16 << 10];

/// Returns the game's size in bytes.
pub(super) fn write(player: Player, identity: &Identity, sealed: &[u8], out: &Path) -> Result<usize, Diagnostic> {
    let mut program = player.bytes;
    for (offset, stamp) in Stamp::find_all(&program) {
        keep_signed(&mut program, offset, |program| stamp.write(GamePlace::InApp, program, offset));
    }

    let contents = out.join("Contents");
    let executable = out.file_stem().unwrap_or_default().to_string_lossy();
    // This comes first, since it marks the folder as ours.
    write_atomically(&contents.join("Resources").join(bundle::FILE_NAME), sealed)?;
    write_atomically(&contents.join("Resources/icon.icns"), &icns(identity))?;
    write_atomically(&contents.join("Info.plist"), info_plist(identity, &executable).as_bytes())?;
    write_program(&contents.join("MacOS").join(&*executable), &program)?;
    Ok(program.len() + sealed.len())
}

/// Makes a change to the stamp at `offset`, and then to the hashes of its pages.
///
/// Apple's processors run only signed code, so the linker signs each program "ad hoc": with hashes, and with no key.
fn keep_signed(program: &mut [u8], offset: usize, change: impl FnOnce(&mut [u8])) {
    let mut pages = Vec::new();
    for size in PAGE_SIZES {
        for number in offset / size..=(offset + size_of::<Stamp>() - 1) / size {
            let page = number * size..program.len().min((number + 1) * size);
            pages.push((Hash::hash(&program[page.clone()]), page));
        }
    }
    change(program);

    for (old_hash, page) in pages {
        // The signature comes after all that it covers.
        if let Some(distance) = program[page.end..].windows(old_hash.len()).position(|bytes| bytes == old_hash) {
            let new_hash = Hash::hash(&program[page.clone()]);
            program[page.end + distance..][..new_hash.len()].copy_from_slice(&new_hash);
        }
    }
}

/// The file and each entry in it have four letters, a length that counts those eight bytes too, and the contents.
fn icns(identity: &Identity) -> Vec<u8> {
    let block = |kind: &[u8; 4], contents: &[u8]| [kind, &(contents.len() as u32 + 8).to_be_bytes(), contents].concat();
    block(b"icns", &ICON_KINDS.map(|(kind, side)| block(kind, &identity.icon_png(side))).concat())
}

fn info_plist(identity: &Identity, executable: &str) -> String {
    let [major, minor, patch] = identity.version_numbers();
    let version = format!("{major}.{minor}.{patch}");
    let mut entries = String::new();
    for (key, text) in [
        ("CFBundleDisplayName", identity.name.as_str()),
        ("CFBundleExecutable", executable),
        ("CFBundleIconFile", "icon.icns"),
        ("CFBundleIdentifier", &identity.identifier),
        ("CFBundleInfoDictionaryVersion", "6.0"),
        ("CFBundleName", &identity.name),
        ("CFBundlePackageType", "APPL"),
        ("CFBundleShortVersionString", &version),
        ("CFBundleVersion", &version),
        ("LSApplicationCategoryType", "public.app-category.games"),
        ("NSLocalNetworkUsageDescription", "To find and join games on this network."),
    ] {
        entries += &format!("  <key>{key}</key><string>{}</string>\n", escape_markup(text));
    }
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
{entries}  <key>NSHighResolutionCapable</key><true/>
</dict>
</plist>
"#
    )
}
