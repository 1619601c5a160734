//! What [`listen`](crate::listen) takes and gives.

use std::net::SocketAddr;
use std::path::PathBuf;

use tickstone_data::Diagnostic;

use crate::{Address, Transport};

/// How a server lets browsers in. The default is `ws://`, at the address and port that QUIC has.
#[derive(Clone, Debug, Default)]
pub struct WebSocketOptions {
    /// Another place to listen at.
    pub address: Option<Address>,
    /// The PEM files of a certificate chain and of its private key, for `wss://`.
    pub certificate: Option<(PathBuf, PathBuf)>,
}

/// A server's open ports.
pub struct Listening {
    /// It has the peers of them all.
    pub transport: Box<dyn Transport>,
    /// Where QUIC listens.
    pub address: SocketAddr,
    /// Where browsers can join.
    pub websocket_url: Option<String>,
    /// Why they cannot, where that need not stop the server.
    pub warning: Option<Diagnostic>,
}
