//! Both ends of a WebSocket, polled on the caller's thread. It is how a browser reaches a server.
#![allow(clippy::disallowed_methods, reason = "the clock decides when a message is sent, never what a tick does")]

mod client;
mod handshake;
mod listener;
mod peer;
mod stream;
#[cfg(test)]
mod tests;

pub use client::WebSocket;
pub use listener::WebSocketListener;
