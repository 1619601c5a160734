//! The cache of decoded assets, and reading and watching files.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use tickstone_assets::{Assets, LoadOptions, MemoryFiles, Model, content_hash};
use tickstone_data::Diagnostic;

use crate::support::{Gltf, assert_says, eventually, png};

fn two_models_with_one_texture() -> (MemoryFiles, Assets) {
    let glb = Gltf::triangle().textured("skin.png").glb();
    let files = MemoryFiles::from_iter([("a.glb", glb.clone()), ("b.glb", glb), ("skin.png", png(&[[1; 4]]))]);
    (files.clone(), Assets::new(files))
}

#[test]
fn requests_from_many_threads_share_one_load() {
    let assets = Assets::default();
    let loads = AtomicUsize::new(0);
    let start = Barrier::new(4);
    std::thread::scope(|scope| {
        for path in ["a/b", "./a/b", r"a\b", "a/c/../b"] {
            scope.spawn(|| {
                start.wait();
                let slow = |_: &Assets| {
                    std::thread::sleep(Duration::from_millis(20));
                    Ok(loads.fetch_add(1, Ordering::SeqCst))
                };
                assert_eq!(*assets.cached(path, slow).unwrap(), 0);
            });
        }
    });
    assert_eq!(loads.into_inner(), 1);
}

#[test]
fn a_failure_or_a_panic_is_reported_and_not_cached() {
    let assets = Assets::default();
    assert_says(&assets.cached::<u8>("a", |_| panic!("out of cheese")).unwrap_err(), &["out of cheese"]);
    assert_eq!(*assets.cached("a", |_| Ok(7_u8)).unwrap(), 7);
}

#[test]
fn files_that_need_each_other_fail_with_the_chain_also_across_threads() {
    fn follow(assets: &Assets, path: &str, barrier: &Barrier) -> Result<Arc<()>, Diagnostic> {
        assets.cached(path, |assets| {
            barrier.wait();
            follow(assets, &assets.text(path)?, barrier).map(drop)
        })
    }
    let assets = Assets::memory([("a", "b"), ("b", "a")]);
    assert_says(&follow(&assets, "a", &Barrier::new(1)).unwrap_err(), &["a -> b -> a"]);
    let assets = &assets;
    let barrier = &Barrier::new(2);
    std::thread::scope(|scope| {
        for path in ["a", "b"] {
            scope.spawn(move || assert_says(&follow(assets, path, barrier).unwrap_err(), &["cycle"]));
        }
    });
}

#[test]
fn unloading_frees_a_texture_when_its_last_model_goes() {
    let (_, assets) = two_models_with_one_texture();
    let a = Arc::downgrade(&assets.model("a.glb").unwrap());
    let b = Arc::downgrade(&assets.model("b.glb").unwrap());
    let skin = Arc::downgrade(&assets.image("skin.png").unwrap());
    let alive = || [a.strong_count() > 0, b.strong_count() > 0, skin.strong_count() > 0];
    let generation = assets.generation();

    assert!(assets.unload("a.glb"));
    assert!(!assets.unload("a.glb"));
    assert_eq!(alive(), [false, true, true]);
    assert!(assets.generation() > generation);

    assets.unload("b.glb");
    assert_eq!(alive(), [false; 3]);
}

#[test]
fn unloading_the_unused_spares_what_is_held_or_named() {
    let (_, assets) = two_models_with_one_texture();
    let held = assets.model("a.glb").unwrap();
    assets.load_with::<Model>("b.glb", &LoadOptions::named("hero")).unwrap();
    assets.unload_unused();
    assert_eq!(assets.loaded(), ["a.glb", "b.glb", "skin.png"]);
    drop(held);
    assets.unload("hero");
    assets.unload_unused();
    assert_eq!(assets.loaded(), [""; 0]);
}

#[test]
fn a_changed_texture_renews_its_models_and_a_broken_one_keeps_the_last_good_version() {
    let (files, assets) = two_models_with_one_texture();
    let colour = || assets.model("a.glb").unwrap().images[0].rgba8().unwrap()[0];
    assert_eq!(colour(), 1);
    files.insert("skin.png", png(&[[2; 4]]));
    assert_eq!(colour(), 1, "a change waits until `invalidate` is called");
    assert_eq!(assets.invalidate("skin.png").paths, ["a.glb", "skin.png"]);
    assert_eq!(colour(), 2);

    for broken in ["skin.png", "a.glb"] {
        files.insert(broken, "half written");
        assert_says(&assets.invalidate(broken).errors[0], &[broken]);
        assert_eq!(colour(), 2);
    }
}

#[test]
fn every_file_that_was_read_has_its_hash() {
    let (_, assets) = two_models_with_one_texture();
    assets.model("./a.glb").unwrap();
    assert!(assets.read("missing").is_err());
    assert_eq!(Vec::from_iter(assets.hashes().into_keys()), ["a.glb", "skin.png"]);
    assert_eq!(assets.hashes()["skin.png"], content_hash(&png(&[[1; 4]])));
}

#[test]
fn a_folder_reaches_above_itself_and_explains_what_it_cannot_read() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("game/levels")).unwrap();
    fs::write(root.path().join("Read Me.txt"), "\u{feff}a\r\nb").unwrap();
    let assets = Assets::folder(root.path().join("game"));
    assert_eq!(&*assets.text(r"..\read%20me.TXT").unwrap(), "a\nb");
    assert_eq!(assets.list(""), ["levels"]);
    assert_says(&assets.read("../Raed Me.txt").unwrap_err(), &["did you mean \"Read Me.txt\"", "game"]);
    assert_says(&assets.read("levels").unwrap_err(), &["it is a folder"]);
}

#[test]
fn the_watcher_reports_new_content_once_however_it_was_saved() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(root.path().join(name), text).unwrap();
    for name in ["edited", "replaced", "touched", "early"] {
        write(name, "old");
    }
    let assets = Assets::folder(root.path());
    for name in ["edited", "replaced", "touched", "early", "created"] {
        let _ = assets.text(name);
    }

    // This one changes between its read and the start of the watch.
    write("early", "new");
    let early = fs::File::options().write(true).open(root.path().join("early")).unwrap();
    early.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(early);
    let mut changed = assets.changed_files();

    write("touched", "old");
    write("unread", "new");
    write("edited", "new");
    write("created", "new");
    write("replaced.tmp", "new");
    fs::rename(root.path().join("replaced.tmp"), root.path().join("replaced")).unwrap();
    eventually(|| {
        changed.extend(assets.changed_files());
        changed.len() >= 4
    });
    std::thread::sleep(Duration::from_millis(100));
    changed.extend(assets.changed_files());
    changed.sort();
    assert_eq!(changed, ["created", "early", "edited", "replaced"]);
    assert_eq!(&*assets.text("edited").unwrap(), "old");
    assets.invalidate("edited");
    assert_eq!(&*assets.text("edited").unwrap(), "new");
}

#[test]
fn a_file_is_still_watched_after_its_folder_is_made_or_replaced() {
    let root = tempfile::tempdir().unwrap();
    let assets = Assets::folder(root.path());
    assert!(assets.text("outer/inner/file").is_err());
    assert!(assets.changed_files().is_empty());

    let (outer, inner) = (root.path().join("outer"), root.path().join("outer/inner"));
    let removals: [&dyn Fn(); 4] = [
        &|| {},
        &|| fs::remove_dir_all(&inner).unwrap(),
        &|| fs::rename(&inner, root.path().join("old inner")).unwrap(),
        &|| fs::rename(&outer, root.path().join("old outer")).unwrap(),
    ];
    for (round, remove) in removals.iter().enumerate() {
        remove();
        fs::create_dir_all(&inner).unwrap();
        for save in ["with the folder", "afterwards"] {
            fs::write(inner.join("file"), format!("{round} {save}")).unwrap();
            eventually(|| assets.changed_files() == ["outer/inner/file"]);
        }
    }
}

#[test]
fn line_ends_change_the_hash_of_no_text_and_of_every_binary_file() {
    let hash = |path: &str, bytes: &'static [u8]| {
        let assets = Assets::memory([(path, bytes)]);
        assert_eq!(&*assets.read(path).unwrap(), bytes);
        assets.hashes()[path]
    };
    assert_eq!(hash("a.rhai", b"a\r\n\tb\n\r\nc"), content_hash(b"a\n\tb\n\nc"));
    assert_eq!(hash("a.mtl", b"caf\xe9\r\n"), content_hash(b"caf\xe9\n"));
    for (path, bytes) in [("a.txt", &b"a\rb"[..]), ("a.dat", b"\x01\r\n"), ("a.txt", b"\r\n\0"), ("a.bin", b"\t\r\n")] {
        assert_eq!(hash(path, bytes), content_hash(bytes), "{bytes:?}");
    }
}
