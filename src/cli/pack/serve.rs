//! `pack --serve`: a preview of the page, for this machine alone.

use std::io::Cursor;
use std::net::Ipv4Addr;
use std::thread;

use tickstone_data::Diagnostic;
use tiny_http::{Header, Method, Request, Response, Server};

use super::web::Site;
use crate::app::console::Console;

/// Serves until the process is ended. It answers from memory, so no request can reach any other file.
pub(super) fn serve(site: &Site, port: u16, console: &Console) -> Result<(), Diagnostic> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Diagnostic::error(format!("cannot serve on port {port}: {error}")).help("choose another with `--port`")
    })?;
    console.note(format!("serving until Ctrl-C at http://{}/", server.server_addr()));

    // A browser loads the files side by side, and may leave one half read.
    thread::scope(|scope| {
        for request in server.incoming_requests() {
            let _ = thread::Builder::new().spawn_scoped(scope, move || answer(site, request));
        }
    });
    Err(Diagnostic::error("the server can accept no more connections").help("start it again"))
}

fn answer(site: &Site, request: Request) {
    let path = request.url().split('?').next().unwrap_or_default();
    let name = if path == "/" { Some("index.html") } else { path.strip_prefix('/') };
    let file = site.iter().find(|(known, _)| Some(known.as_str()) == name);
    let (status, media_type, body) = match file {
        _ if !matches!(request.method(), Method::Get | Method::Head) => {
            (405, "text/plain", &b"only GET and HEAD\n"[..])
        }
        Some((name, contents)) => (200, media_type(name), contents.as_slice()),
        None => (404, "text/plain", &b"no such file\n"[..]),
    };

    // Without `no-store`, a browser might show the game that was packed before this one.
    let headers = [("Content-Type", media_type), ("Cache-Control", "no-store")]
        .map(|(name, value)| Header::from_bytes(name, value).expect("both are ASCII"));
    let response = Response::new(status.into(), headers.into(), Cursor::new(body), Some(body.len()), None);
    // A browser that has gone needs no answer.
    let _ = request.respond(response.with_chunked_threshold(usize::MAX));
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}
