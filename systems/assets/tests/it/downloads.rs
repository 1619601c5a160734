//! Downloads and their cache, against a server on loopback.

use std::fs;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;
use tickstone_assets::{AnyAsset, Asset, Assets, DownloadOptions, Format, Image, LoadOptions, Loader, Model, Music};
use tickstone_data::Diagnostic;

use crate::server::{Reply, Server};
use crate::support::{Gltf, TRIANGLE_OBJ, assert_says, eventually, png, wav};

/// A user's machine: each call of `run` is another start of the game.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self) -> Loader {
        let assets = Assets::folder(self.0.path());
        assets.downloads().set_folder(self.0.path().join("cache"));
        Loader::new(assets)
    }

    fn cached_files(&self) -> usize {
        fs::read_dir(self.0.path().join("cache")).map_or(0, Iterator::count)
    }
}

fn load<T: Asset>(loader: &Loader, url: &str, options: impl Into<LoadOptions>) -> Result<Arc<T>, Diagnostic> {
    let handle = loader.load_with(url, options);
    loader.finish();
    handle.result().unwrap()
}

fn defaults() -> DownloadOptions {
    DownloadOptions::default()
}

/// Serves an image whose red is the number of earlier requests for it.
fn counting_server() -> Server {
    Server::start(|_, earlier| Reply::Body(png(&[[earlier as u8; 4]])))
}

fn load_red_channel(loader: &Loader, server: &Server, options: DownloadOptions) -> u8 {
    load::<Image>(loader, &server.url("/a.png"), options).unwrap().rgba8().unwrap()[0]
}

#[test]
fn a_later_run_makes_no_request_until_it_refreshes() {
    let machine = Machine::new();
    let server = counting_server();
    assert_eq!(load_red_channel(&machine.run(), &server, defaults()), 0);
    let later = machine.run();
    assert_eq!(load_red_channel(&later, &server, defaults()), 0);
    assert_eq!(server.requests().len(), 1);
    assert_eq!(load_red_channel(&later, &server, defaults().refresh()), 1);
    assert_eq!(load_red_channel(&machine.run(), &server, defaults()), 1);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn the_cache_can_be_cleared_vanish_or_be_unwritable() {
    let machine = Machine::new();
    let server = counting_server();
    let loader = machine.run();
    let cache = machine.0.path().join("cache");
    load_red_channel(&loader, &server, defaults());
    fs::write(cache.join("not ours.txt"), "").unwrap();
    loader.assets().downloads().clear().unwrap();
    assert_eq!(machine.cached_files(), 1);
    assert_eq!(load_red_channel(&machine.run(), &server, defaults()), 1);

    fs::remove_dir_all(&cache).unwrap();
    loader.assets().unload_unused();
    assert_eq!(load_red_channel(&loader, &server, defaults()), 2);

    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "a file in the folder's place").unwrap();
    assert_eq!(load_red_channel(&machine.run(), &server, defaults()), 3);
}

#[test]
fn an_uncached_download_is_kept_until_exit_and_yields_its_path() {
    let machine = Machine::new();
    let server = counting_server();
    let loader = machine.run();
    let download = loader.download(&server.url("/a.png"), defaults().no_cache());
    loader.finish();
    let file = download.get().unwrap();
    assert_eq!(fs::read(&*file).unwrap(), png(&[[0; 4]]));
    assert_eq!(file.extension().unwrap(), "png");
    assert_eq!(load_red_channel(&loader, &server, defaults().no_cache()), 0);
    assert_eq!(machine.cached_files(), 0);
    drop(loader);
    assert!(!file.exists());
}

#[test]
fn a_blocking_call_refuses_a_url_until_a_loader_has_fetched_it() {
    let machine = Machine::new();
    let server = counting_server();
    let loader = machine.run();
    let url = server.url("/a.png");
    assert_says(&loader.assets().image(&url).unwrap_err(), &["blocking", "Loader", &url]);
    assert!(loader.assets().read(&url).is_err());
    assert!(!loader.assets().exists(&url));
    assert!(server.requests().is_empty());

    load_red_channel(&loader, &server, defaults());
    assert_eq!(loader.assets().image(&url).unwrap().width, 1);
    assert!(machine.run().assets().image(&url).is_err(), "what the disk happens to hold must not change the answer");
}

#[test]
fn the_type_comes_from_the_extension_then_the_header_then_the_bytes_unless_it_is_given() {
    // Only an extension or a header can tell that this is OBJ, since it starts with a statement that sniffing does not
    // know.
    let obscure = || format!("shadow_obj x\n{TRIANGLE_OBJ}").into_bytes();
    let server = Server::start(move |path, _| match path {
        "/a.obj?v=1" => Reply::Typed("image/png", obscure()),
        "/typed" => Reply::Typed("model/obj; charset=utf-8", obscure()),
        "/sniffed" => Reply::Typed("application/octet-stream", Gltf::triangle().glb()),
        _ => Reply::Typed("model/stl", obscure()),
    });
    let machine = Machine::new();
    // The second run has only the cache's note of the header.
    for loader in [machine.run(), machine.run()] {
        let handles = ["/a.obj?v=1", "/typed", "/sniffed"].map(|path| loader.preload(&server.url(path)));
        assert_eq!(loader.finish(), []);
        assert!(handles.iter().all(|handle| matches!(*handle.get().unwrap(), Some(AnyAsset::Model(_)))));
    }
    assert_eq!(server.requests().len(), 3);
    let loader = machine.run();
    let wrong = server.url("/wrong.stl");
    assert_says(&load::<Model>(&loader, &wrong, defaults()).unwrap_err(), &["STL"]);
    assert_eq!(
        load::<Model>(&loader, &wrong, LoadOptions::default().with_format(Format::Obj)).unwrap().triangle_count(),
        1
    );
}

#[test]
fn a_sign_in_page_is_not_kept_in_place_of_a_model_or_its_buffer() {
    let page = || Reply::Typed("text/html", "<!doctype html><title>Please sign in to see this file</title>".into());
    let server = Server::start(move |path, earlier| match (path, earlier) {
        ("/a.gltf" | "/a.bin", 0) => page(),
        ("/a.gltf", _) => Reply::Body(Gltf::triangle().text("a.bin")),
        _ => Reply::Body(Gltf::triangle().buffer),
    });
    let machine = Machine::new();
    let loader = machine.run();
    for culprit in ["/a.gltf", "/a.bin"] {
        assert_says(
            &load::<Model>(&loader, &server.url("/a.gltf"), defaults()).unwrap_err(),
            &["web page", &server.url(culprit)],
        );
        assert_eq!(machine.cached_files(), 0);
    }
    assert_eq!(load::<Model>(&loader, &server.url("/a.gltf"), defaults()).unwrap().triangle_count(), 1);
}

#[test]
fn companions_are_fetched_relative_to_the_file_that_names_them_after_redirects() {
    let server = Server::start(|path, _| match path {
        "/latest.obj" => Reply::Redirect("/v2/door.obj"),
        "/v2/door.obj" => Reply::Body(format!("mtllib libs/a.mtl\nusemtl m\n{TRIANGLE_OBJ}").into()),
        "/v2/libs/a.mtl" => Reply::Body("newmtl m\nmap_Kd ..\\old oak.png".into()),
        "/v2/old%20oak.png" => Reply::Body(png(&[[3; 4]])),
        _ => Reply::Status(404),
    });
    let machine = Machine::new();
    for loader in [machine.run(), machine.run()] {
        let door = load::<Model>(&loader, &server.url("/latest.obj"), defaults()).unwrap();
        assert_eq!(door.images[0].rgba8().unwrap(), &[3; 4][..]);
        assert_eq!(server.requests().len(), 4);
    }
}

#[test]
fn a_download_cannot_name_a_local_file() {
    let machine = Machine::new();
    let local = machine.0.path().join("private.bin");
    fs::write(&local, Gltf::triangle().buffer).unwrap();
    for uri in [format!("file://{}", local.display()), local.display().to_string(), "../../private.bin".to_owned()] {
        let server = Server::start(move |path, _| match path {
            "/a.gltf" => Reply::Body(Gltf::triangle().text(&uri)),
            _ => Reply::Status(404),
        });
        let loader = machine.run();
        assert_says(&load::<Model>(&loader, &server.url("/a.gltf"), defaults()).unwrap_err(), &["private.bin"]);
        assert!(loader.assets().hashes().keys().all(|path| path.starts_with(&server.url("/"))));
    }
}

#[test]
fn transient_faults_are_retried_and_others_are_not() {
    let server = Server::start(|path, earlier| match (path, earlier) {
        ("/busy.obj", 0) | ("/down.obj", _) => Reply::Status(503),
        ("/flaky.obj", 0) | ("/cut.obj", _) => Reply::CutOff(TRIANGLE_OBJ.into()),
        ("/gone.obj", _) => Reply::Status(404),
        ("/loop.obj", _) => Reply::Redirect("/loop.obj"),
        _ => Reply::Body(TRIANGLE_OBJ.into()),
    });
    let machine = Machine::new();
    let attempt = |path, options| {
        let result = load::<Model>(&machine.run(), &server.url(path), options);
        (result, server.requests().iter().filter(|request| *request == path).count())
    };
    for (path, options, phrase, requests) in [
        ("/gone.obj", defaults(), "404", 1),
        ("/down.obj", defaults().with_retries(2), "503", 3),
        ("/cut.obj", defaults(), "cut off", 2),
        ("/loop.obj", defaults(), "redirects", 11),
    ] {
        let (result, count) = attempt(path, options);
        assert_says(&result.unwrap_err(), &[phrase, &server.url(path)]);
        assert_eq!(count, requests, "{path}");
        assert_eq!(machine.cached_files(), 0, "{path}");
    }
    for path in ["/busy.obj", "/flaky.obj"] {
        let (result, count) = attempt(path, defaults());
        assert_eq!(result.unwrap().triangle_count(), 1);
        assert_eq!(count, 2);
    }
}

#[test]
fn the_time_limit_covers_the_whole_attempt_however_steadily_bytes_come() {
    let server = Server::start(|_, _| Reply::Trickle(vec![b' '; 1000]));
    let error = load::<Model>(
        &Machine::new().run(),
        &server.url("/a.obj"),
        defaults().with_timeout(Duration::from_millis(250)),
    );
    assert_says(&error.unwrap_err(), &["timed out after 250ms", "2 attempts"]);
}

#[test]
fn the_size_limit_holds_with_or_without_a_stated_length() {
    let server = Server::start(|path, _| match path {
        "/stated" => Reply::Body(vec![0; 101]),
        _ => Reply::Unmeasured(vec![0; 101]),
    });
    let machine = Machine::new();
    let loader = machine.run();
    let too_large =
        ["/stated", "/unstated"].map(|path| loader.download(&server.url(path), defaults().with_max_bytes(100)));
    loader.finish();
    for handle in &too_large {
        assert_says(&handle.error().unwrap(), &["limit of 100 bytes"]);
    }
    assert_eq!(server.requests().len(), 2);
    assert_eq!(machine.cached_files(), 0);
    loader.download(&server.url("/unstated"), defaults().with_max_bytes(101));
    assert_eq!(loader.finish(), []);
}

#[test]
fn four_downloads_run_at_once_with_byte_progress_and_each_url_is_fetched_once() {
    let server = Server::start(|_, _| Reply::Held(vec![0; 1000]));
    let machine = Machine::new();
    let loader = machine.run();
    let downloads: Vec<_> =
        (0..6).map(|index| loader.download(&server.url(&format!("/{index}")), defaults())).collect();
    let other = Loader::background(loader.assets().clone());
    let again = other.download(&server.url("/0"), defaults());
    // Half of the bytes, where the bytes are nine tenths of the task.
    let halfway = || downloads.iter().filter(|download| download.progress() == 0.45).count();
    eventually(|| !loader.run_frame() && halfway() == 4);
    eventually(|| !other.run_frame() && again.progress() == 0.45);
    std::thread::sleep(Duration::from_millis(50));
    assert_eq!(server.requests().len(), 4);

    server.release();
    assert_eq!(loader.finish(), []);
    assert_eq!(other.finish(), []);
    assert_eq!(server.requests().len(), 6);
    assert_eq!(again.get(), downloads[0].get());
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_and_progress_counts_the_bytes_that_travel() {
    let content = TRIANGLE_OBJ.repeat(1000);
    let packed = gzip(content.as_bytes());
    let share = (packed.len() / 2) as f32 / packed.len() as f32;
    let server = Server::start(move |_, _| Reply::Encoded("gzip", Box::new(Reply::Held(packed.clone()))));
    let machine = Machine::new();
    let loader = machine.run();
    let download = loader.download(&server.url("/a"), defaults());
    eventually(|| !loader.run_frame() && (download.progress() - 0.9 * share).abs() < 1e-5);
    server.release();
    assert_eq!(loader.finish(), []);
    assert_eq!(fs::read_to_string(&*download.get().unwrap()).unwrap(), content);

    let later = machine.run();
    later.download(&server.url("/a"), defaults());
    assert_eq!((later.finish(), server.requests().len()), (Vec::new(), 1));
}

#[test]
fn gzip_that_unpacks_past_the_limit_or_is_damaged_is_not_kept() {
    let server = Server::start(|path, earlier| {
        let mut packed = gzip(&[0; 100_001]);
        let reply = match (path, earlier) {
            ("/brotli", _) => return Reply::Encoded("br", Box::new(Reply::Body(packed))),
            ("/flaky", 0) => Reply::CutOff(packed),
            ("/short", _) => Reply::Body(packed[..packed.len() - 4].to_vec()),
            ("/damaged", _) => {
                *packed.iter_mut().nth_back(5).unwrap() ^= 1;
                Reply::Body(packed)
            }
            _ => Reply::Body(packed),
        };
        Reply::Encoded("gzip", Box::new(reply))
    });
    let machine = Machine::new();
    let loader = machine.run();
    for (path, limit, words) in [
        ("/large", 100_000, "limit of 100000 bytes"),
        ("/short", 1 << 20, "cut off"),
        ("/damaged", 1 << 20, "checksum"),
        ("/brotli", 1 << 20, "encoded as \"br\""),
    ] {
        let download = loader.download(&server.url(path), defaults().with_max_bytes(limit));
        loader.finish();
        assert_says(&download.error().unwrap(), &[words]);
        assert_eq!(machine.cached_files(), 0, "{path}");
    }
    let second_attempt = loader.download(&server.url("/flaky"), defaults().with_max_bytes(100_001));
    loader.finish();
    assert_eq!(fs::read(&*second_attempt.get().unwrap()).unwrap(), [0; 100_001]);
}

#[test]
fn a_server_is_asked_for_the_url_as_it_was_written_or_redirected_to() {
    let server = Server::start(|path, _| match path {
        "/a//b" => Reply::Redirect("c//../get/?id=1"),
        "/ftp" => Reply::Redirect("ftp://127.0.0.1/a"),
        _ => Reply::Body(png(&[[1; 4]])),
    });
    let machine = Machine::new();
    load::<Image>(&machine.run(), &server.url("/a//b"), defaults()).unwrap();
    assert_says(&load::<Image>(&machine.run(), &server.url("/ftp"), defaults()).unwrap_err(), &["redirect"]);
    assert_eq!(server.requests(), ["/a//b", "/a//c/get/?id=1", "/ftp"]);
}

#[test]
fn music_streams_from_a_url() {
    let server = Server::start(|_, _| Reply::Typed("audio/wav", wav([16384; 6])));
    let music = load::<Music>(&Machine::new().run(), &server.url("/radio"), defaults()).unwrap();
    let mut out = [0.0; 8];
    assert_eq!(music.stream().unwrap().read(&mut out).unwrap(), 6);
    assert_eq!(out[5], 0.5);
}
