//! From a name to an address.

use std::net::{SocketAddr, ToSocketAddrs};

use tickstone_data::Diagnostic;

use crate::address::{not_an_address, refuse_bare_port, websocket_url};
use crate::{Address, DEFAULT_PORT};

/// Reads a WebSocket's URL, or looks up a name or an address, whose port may be left out. It may block for seconds.
pub fn resolve(address: &str) -> Result<Address, Diagnostic> {
    let address = address.trim();
    if address.contains("://") {
        return Ok(Address::WebSocket(websocket_url(address, "ws")?));
    }
    refuse_bare_port(address)?;
    look_up(address).map(Address::Socket).ok_or_else(|| not_an_address(address))
}

/// A name's IPv4 address is preferred, as that is where a server listens by default.
pub(super) fn look_up(address: &str) -> Option<SocketAddr> {
    let found = address.to_socket_addrs().or_else(|_| (address, DEFAULT_PORT).to_socket_addrs());
    found.ok()?.min_by_key(SocketAddr::is_ipv6)
}
