//! An HTTP server on loopback, which can misbehave.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
    is_released: Arc<AtomicBool>,
    is_stopped: Arc<AtomicBool>,
}

pub enum Reply {
    Body(Vec<u8>),
    Typed(&'static str, Vec<u8>),
    Status(u16),
    Redirect(&'static str),
    /// Promises the whole body and hangs up after half.
    CutOff(Vec<u8>),
    /// Sends half, and the rest after [`Server::release`].
    Held(Vec<u8>),
    /// A byte every 20 ms.
    Trickle(Vec<u8>),
    /// With no Content-Length.
    Unmeasured(Vec<u8>),
    /// Another reply, with this Content-Encoding. A client that has not offered gzip gets a 406.
    Encoded(&'static str, Box<Reply>),
}

impl Server {
    /// `route` gets the path, and how often it has been asked for before.
    pub fn start(route: impl Fn(&str, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            requests: Arc::default(),
            is_released: Arc::default(),
            is_stopped: Arc::default(),
        };
        let requests = server.requests.clone();
        let is_released = server.is_released.clone();
        let is_stopped = server.is_stopped.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if is_stopped.load(Ordering::SeqCst) {
                    break;
                }
                let head: Vec<String> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                let mut requests = requests.lock().unwrap();
                let mut reply = route(path, requests.iter().filter(|earlier| *earlier == path).count());
                let offers_gzip = head.iter().any(|line| line.eq_ignore_ascii_case("accept-encoding: gzip"));
                if matches!(reply, Reply::Encoded(..)) && !offers_gzip {
                    reply = Reply::Status(406);
                }
                requests.push(path.to_owned());
                let is_released = is_released.clone();
                thread::spawn(move || send(stream, reply, &is_released));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    pub fn release(&self) {
        self.is_released.store(true, Ordering::SeqCst);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.release();
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

fn send(mut stream: TcpStream, reply: Reply, is_released: &AtomicBool) -> std::io::Result<()> {
    let (encoding, reply) = match reply {
        Reply::Encoded(encoding, reply) => (format!("Content-Encoding: {encoding}\r\n"), *reply),
        reply => (String::new(), reply),
    };
    let length = |body: &[u8]| format!("Content-Length: {}\r\n", body.len());
    let (status, headers, body) = match &reply {
        Reply::Status(status) => (*status, length(&[]), &[][..]),
        Reply::Redirect(to) => (302, format!("Location: {to}\r\n{}", length(&[])), &[][..]),
        Reply::Typed(kind, body) => (200, format!("Content-Type: {kind}\r\n{}", length(body)), &body[..]),
        Reply::Encoded(..) => unreachable!("a reply has one encoding"),
        Reply::Unmeasured(body) => (200, String::new(), &body[..]),
        Reply::Body(body) | Reply::CutOff(body) | Reply::Held(body) | Reply::Trickle(body) => {
            (200, length(body), &body[..])
        }
    };
    stream.write_all(format!("HTTP/1.1 {status} Reply\r\nConnection: close\r\n{encoding}{headers}\r\n").as_bytes())?;
    let (first, second) = body.split_at(body.len() / 2);
    match reply {
        Reply::CutOff(_) => stream.write_all(first),
        Reply::Held(_) => {
            stream.write_all(first)?;
            crate::support::eventually(|| is_released.load(Ordering::SeqCst));
            stream.write_all(second)
        }
        Reply::Trickle(_) => {
            for &byte in body {
                thread::sleep(Duration::from_millis(20));
                stream.write_all(&[byte])?;
            }
            Ok(())
        }
        _ => stream.write_all(body),
    }
}
