//! Finding a world's file from its number or its stem.

use tickstone_assets::{Assets, path};

/// The file of a world: its `.vwr` if there is one, else its `.txt`. It may still turn out to be damaged.
///
/// `name` is a path without an extension. If its last part is a number such as 11, the stems `worlds/world011`,
/// `world011` and `Content/Data/Level/scene011` are tried in its folder, in that order.
pub fn find_world(assets: &Assets, name: &str) -> Option<String> {
    let mut stems = vec![name.to_owned()];
    if let Ok(number) = path::file_name(name).parse::<u32>() {
        stems.push(path::join(name, &format!("worlds/world{number:03}")));
        stems.push(path::join(name, &format!("world{number:03}")));
        stems.push(path::join(name, &format!("Content/Data/Level/scene0{number}")));
    }

    for extension in ["vwr", "txt"] {
        for stem in &stems {
            let file = format!("{stem}.{extension}");
            if assets.exists(&file) {
                return Some(file);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vwr_file_is_preferred_to_text_wherever_it_lies() {
        let files = [
            "a/worlds/world007.txt",
            "a/world007.vwr",
            "a/worlds/world012.txt",
            "a/cave.txt",
            "a/cave.vwr",
            "Content/Data/Level/scene03.txt",
        ];
        let assets = Assets::memory(files.map(|file| (file, "")));
        assert_eq!(find_world(&assets, "a/7").as_deref(), Some("a/world007.vwr"));
        assert_eq!(find_world(&assets, "a/12").as_deref(), Some("a/worlds/world012.txt"));
        assert_eq!(find_world(&assets, "a/cave").as_deref(), Some("a/cave.vwr"));
        assert_eq!(find_world(&assets, "3").as_deref(), Some("Content/Data/Level/scene03.txt"));
        assert_eq!(find_world(&assets, "a/13"), None);
    }
}
