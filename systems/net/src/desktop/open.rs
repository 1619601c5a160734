//! The transports that an address stands for.

use std::net::SocketAddr;

use tickstone_data::{Diagnostic, Severity};

use super::quic::Quic;
use super::tls::Certificate;
use super::websocket::{WebSocket, WebSocketListener};
use crate::address::no_key_to_pin;
use crate::{Address, Combined, Faults, Listening, PublicKey, Secret, Transport, WebSocketOptions};

/// A UDP port that the system picks may be taken for TCP.
const ATTEMPTS_AT_ANY_PORT: usize = 8;

/// A player's transport, which begins to connect. With a `pin`, a server that has another key is refused.
pub fn connect(server: Address, pin: Option<PublicKey>, faults: Faults) -> Result<Box<dyn Transport>, Diagnostic> {
    match server {
        Address::Socket(server) => Ok(Box::new(Quic::connect(server, pin, faults)?)),
        Address::WebSocket(_) if pin.is_some() => Err(no_key_to_pin()),
        Address::WebSocket(url) => Ok(Box::new(WebSocket::connect(&url, faults)?)),
    }
}

/// A server's transport: QUIC at `address`, and a WebSocket if there are options for one.
pub fn listen(
    address: Address,
    key: &Secret,
    faults: Faults,
    websocket: Option<WebSocketOptions>,
) -> Result<Listening, Diagnostic> {
    let wanted = socket_of(address)?;
    let mut quic = Quic::listen(wanted, key, faults)?;
    let Some(options) = websocket else { return Ok(only_quic(quic, None)) };
    let certificate = options.certificate.map(|(chain, key)| Certificate::open(chain, key)).transpose()?;
    let open = |address| WebSocketListener::listen(address, certificate.as_ref(), faults);
    if let Some(address) = options.address {
        return Ok(both(quic, open(socket_of(address)?)?));
    }

    let mut attempts = 1;
    loop {
        match open(quic.address()) {
            // Without this, any site that the user visits could join a game that is meant for this machine alone.
            Ok(listener) if wanted.ip().is_loopback() => return Ok(both(quic, listener.for_local_pages())),
            Ok(listener) => return Ok(both(quic, listener)),
            Err(_) if wanted.port() == 0 && attempts < ATTEMPTS_AT_ANY_PORT => {
                quic = Quic::listen(wanted, key, faults)?;
            }
            Err(problem) if certificate.is_some() => return Err(problem),
            // Nobody asked for browsers, so a program that has the TCP port does not stop the others' game.
            Err(problem) => return Ok(only_quic(quic, Some(problem.with_severity(Severity::Warning)))),
        }
        attempts += 1;
    }
}

fn socket_of(address: Address) -> Result<SocketAddr, Diagnostic> {
    match address {
        Address::Socket(address) => Ok(address),
        Address::WebSocket(url) => Err(Diagnostic::error(format!("a server cannot listen at the URL {url}"))
            .help("write only an address and a port, as in 127.0.0.1:7777")),
    }
}

fn only_quic(quic: Quic, warning: Option<Diagnostic>) -> Listening {
    Listening { address: quic.address(), websocket_url: None, warning, transport: Box::new(quic) }
}

fn both(quic: Quic, listener: WebSocketListener) -> Listening {
    Listening {
        address: quic.address(),
        websocket_url: Some(listener.url()),
        warning: None,
        transport: Box::new(Combined(quic, listener)),
    }
}
