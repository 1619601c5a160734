//! A web page, which can open a WebSocket, and has no UDP and no port to listen at.

mod websocket;

use std::net::SocketAddr;

use tickstone_data::Diagnostic;

use crate::address::no_key_to_pin;
use crate::{Address, Faults, Listening, PublicKey, Secret, Transport, WebSocketOptions};
pub use websocket::WebSocket;

/// The browser looks the name up itself, when it connects.
pub fn resolve(address: &str) -> Result<Address, Diagnostic> {
    Ok(Address::WebSocket(address.to_owned()))
}

/// A player's transport, which begins to connect.
pub fn connect(server: Address, pin: Option<PublicKey>, faults: Faults) -> Result<Box<dyn Transport>, Diagnostic> {
    if pin.is_some() {
        return Err(no_key_to_pin());
    }
    let address = match server {
        Address::Socket(address) => address.to_string(),
        Address::WebSocket(address) => address,
    };
    Ok(Box::new(WebSocket::connect(&address, faults)?))
}

/// Always fails.
pub fn listen(_: Address, _: &Secret, _: Faults, _: Option<WebSocketOptions>) -> Result<Listening, Diagnostic> {
    Err(Diagnostic::error("a game in a browser cannot host")
        .help("run `serve` or `host` on a desktop, and join that by its address"))
}

/// None can be made.
#[derive(Debug)]
pub enum Finder {}

impl Finder {
    /// Always fails.
    pub fn new(_: SocketAddr) -> Result<Self, Diagnostic> {
        Err(Diagnostic::error("a browser cannot look for games on the local network").help("join one by its address"))
    }

    /// Cannot be called.
    pub fn ask(&self) {
        match *self {}
    }

    /// Cannot be called.
    pub fn answers(&self) -> Vec<(SocketAddr, Vec<u8>)> {
        match *self {}
    }
}
