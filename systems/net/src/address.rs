//! Addresses as people type them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tickstone_data::Diagnostic;

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 7777;

/// Where a server is.
#[derive(Clone, Debug)]
pub enum Address {
    /// It is reached by QUIC.
    Socket(SocketAddr),
    /// It is reached by a WebSocket. The address is as it was written.
    WebSocket(String),
}

/// A system would read a bare number as all four bytes of an address.
pub(crate) fn refuse_bare_port(address: &str) -> Result<(), Diagnostic> {
    if address.parse::<u32>().is_ok() {
        let problem = Diagnostic::error(format!("\"{address}\" is a port with no address"));
        return Err(problem.help(format!("write 127.0.0.1:{address}, or for every network 0.0.0.0:{address}")));
    }
    Ok(())
}

pub(crate) fn not_an_address(address: &str) -> Diagnostic {
    Diagnostic::error(format!("\"{address}\" is not an address"))
        .help(format!("write one as in 127.0.0.1:{DEFAULT_PORT}, or wss://example.org/game"))
}

pub(crate) fn no_key_to_pin() -> Diagnostic {
    Diagnostic::error("a server's key cannot be pinned over a WebSocket, which is how a browser joins")
        .help("leave the pin out; with a wss:// address, the server's certificate says who it is")
}

/// A server that listens at every address says so, and people paste that.
pub(crate) fn reachable(mut server: SocketAddr) -> SocketAddr {
    if server.ip().is_unspecified() {
        server.set_ip(if server.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    server
}

/// The URL of a server's WebSocket. An address that is not one already gets `default_scheme`, and a port if it has none.
pub(crate) fn websocket_url(address: &str, default_scheme: &str) -> Result<String, Diagnostic> {
    let address = address.trim();
    refuse_bare_port(address)?;
    if let Some((scheme, rest)) = address.split_once("://") {
        let scheme = scheme.to_ascii_lowercase();
        if !matches!(&*scheme, "ws" | "wss") || rest.is_empty() || rest.starts_with('/') {
            return Err(not_an_address(address));
        }
        return Ok(format!("{scheme}://{rest}"));
    }

    let bare_ip = address.trim_matches(['[', ']']).parse::<IpAddr>();
    if let Ok(socket) = address.parse().or(bare_ip.map(|ip| SocketAddr::new(ip, DEFAULT_PORT))) {
        return Ok(format!("{default_scheme}://{}", reachable(socket)));
    }
    let (name, port) = match address.split_once(':') {
        Some((name, port)) => (name, port.parse().map_err(|_| not_an_address(address))?),
        None => (address, DEFAULT_PORT),
    };
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-._".contains(letter)) {
        return Err(not_an_address(address));
    }
    Ok(format!("{default_scheme}://{name}:{port}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_for_quic_serves_for_a_websocket_too() {
        for (address, expected) in [
            ("example.org", "wss://example.org:7777"),
            (" example.org:80 ", "wss://example.org:80"),
            ("0.0.0.0:9", "wss://127.0.0.1:9"),
            ("::1", "wss://[::1]:7777"),
            ("[::]:9", "wss://[::1]:9"),
            ("WS://example.org/a?b", "ws://example.org/a?b"),
        ] {
            assert_eq!(websocket_url(address, "wss").unwrap(), expected);
        }
        for wrong in ["", "7777", ":7777", "a:b", "a:70000", "a b", "a/b", "a@b", "https://a", "ws://", "ws:///a"] {
            assert!(websocket_url(wrong, "ws").is_err(), "{wrong}");
        }
    }
}
