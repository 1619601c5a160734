//! Addresses as people type them.

use std::net::{SocketAddr, ToSocketAddrs};

use tickstone_data::Diagnostic;

/// The UDP port of an address that names none.
pub const DEFAULT_PORT: u16 = 7777;

/// Looks up a name or an address, whose port may be left out. It may block for seconds.
///
/// A name's IPv4 address is preferred, as that is where a server listens by default.
pub fn resolve(address: &str) -> Result<SocketAddr, Diagnostic> {
    let address = address.trim();
    // The system would read a bare number as all four bytes of an address.
    if address.parse::<u32>().is_ok() {
        let problem = Diagnostic::error(format!("\"{address}\" is a port with no address"));
        return Err(problem.help(format!("write 127.0.0.1:{address}, or for every network 0.0.0.0:{address}")));
    }
    let found = address.to_socket_addrs().or_else(|_| (address, DEFAULT_PORT).to_socket_addrs());
    if let Ok(candidates) = found
        && let Some(best) = candidates.min_by_key(SocketAddr::is_ipv6)
    {
        return Ok(best);
    }
    Err(Diagnostic::error(format!("\"{address}\" is not an address"))
        .help(format!("write one as in 127.0.0.1:{DEFAULT_PORT}")))
}
