//! A player's WebSocket, as a page has it.
#![allow(clippy::disallowed_methods, reason = "the clock only measures the round trip")]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use js_sys::{ArrayBuffer, Uint8Array};
use tickstone_data::Diagnostic;
use tickstone_platform::Instant;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{BinaryType, Event, MessageEvent};

use crate::address::{not_an_address, websocket_url};
use crate::framing::{BROKEN_PROTOCOL, Framing, MAX_FRAME_BYTES, PROTOCOL, frame_of};
use crate::{Delivery, Faults, PeerId, Transport, TransportEvent};

const SERVER: PeerId = PeerId(0);
/// A page cannot stop reading, so what a server can make it hold is bounded here. It is twice the largest state.
const MAX_WAITING_BYTES: usize = 128 << 20;

/// A player's connection to a server's WebSocket.
pub struct WebSocket {
    url: String,
    connection: Rc<RefCell<Connection>>,
    /// The browser calls it between frames, for as long as it is kept.
    _handler: Closure<dyn FnMut(Event)>,
}

struct Connection {
    socket: web_sys::WebSocket,
    framing: Framing,
    is_open: bool,
    events: VecDeque<TransportEvent>,
    waiting_bytes: usize,
}

impl WebSocket {
    /// Begins to connect to a `ws://` or `wss://` URL. A bare address gets `wss://` on an HTTPS page, and else `ws://`.
    ///
    /// A browser cannot make its link worse, so `faults` must be the default.
    pub fn connect(address: &str, faults: Faults) -> Result<Self, Diagnostic> {
        if faults != Faults::default().with_seed(faults.seed) {
            return Err(Diagnostic::error("a browser cannot make its link worse").help("give the server those flags"));
        }
        let page_scheme = web_sys::window().and_then(|window| window.location().protocol().ok());
        let is_secure_page = page_scheme.is_some_and(|scheme| scheme == "https:");
        let url = websocket_url(address, if is_secure_page { "wss" } else { "ws" })?;
        let Ok(socket) = web_sys::WebSocket::new_with_str(&url, PROTOCOL) else {
            if is_secure_page && url.starts_with("ws:") {
                return Err(Diagnostic::error(format!("an HTTPS page may not connect to {url}"))
                    .help("give the server a certificate, and write wss://"));
            }
            return Err(not_an_address(address));
        };
        socket.set_binary_type(BinaryType::Arraybuffer);

        let connection = Rc::new(RefCell::new(Connection {
            socket: socket.clone(),
            framing: Framing::default(),
            is_open: false,
            events: VecDeque::new(),
            waiting_bytes: 0,
        }));
        let shared = connection.clone();
        let handler = Closure::<dyn FnMut(Event)>::new(move |event| shared.borrow_mut().handle(&event));
        set_handler(&socket, Some(handler.as_ref().unchecked_ref()));
        Ok(Self { url, connection, _handler: handler })
    }
}

/// An error is always followed by a close, and says no more than that does.
fn set_handler(socket: &web_sys::WebSocket, handler: Option<&js_sys::Function>) {
    socket.set_onopen(handler);
    socket.set_onmessage(handler);
    socket.set_onclose(handler);
}

impl Connection {
    fn handle(&mut self, event: &Event) {
        match &*event.type_() {
            "open" => {
                self.is_open = true;
                self.events.push_back(TransportEvent::Connected(SERVER));
            }
            "message" => {
                if let Err(reason) = self.take_in(event.unchecked_ref()) {
                    self.fail(reason);
                }
            }
            _ if self.is_open => self.fail("the other side closed it"),
            // A page is never told more, so that it cannot explore the player's network.
            _ => self.fail("no server answers there, or the browser does not trust it, or it refuses this page"),
        }
        // Answering at once keeps the length of a frame out of the round trip.
        self.send_pings();
    }

    fn take_in(&mut self, event: &MessageEvent) -> Result<(), &'static str> {
        let buffer: ArrayBuffer = event.data().dyn_into().map_err(|_| BROKEN_PROTOCOL)?;
        if buffer.byte_length() as usize > MAX_FRAME_BYTES {
            return Err(BROKEN_PROTOCOL);
        }
        if let Some((message, delivery)) = self.framing.read(&Uint8Array::new(&buffer).to_vec(), Instant::now())? {
            self.waiting_bytes += size_of::<TransportEvent>() + message.len();
            self.events.push_back(TransportEvent::Message(SERVER, message, delivery));
        }
        if self.waiting_bytes > MAX_WAITING_BYTES { Err("the other side sent too much") } else { Ok(()) }
    }

    fn send_pings(&mut self) {
        while self.is_open
            && let Some(frame) = self.framing.next_due(Instant::now())
        {
            self.send(&frame);
        }
    }

    fn send(&self, frame: &[u8]) {
        // In any other state the browser throws, or complains in its console.
        if self.socket.ready_state() == web_sys::WebSocket::OPEN {
            let _ = self.socket.send_with_u8_array(frame);
        }
    }

    /// The browser still sends what it has been given.
    fn close(&mut self) {
        self.is_open = false;
        set_handler(&self.socket, None);
        let _ = self.socket.close();
    }

    fn fail(&mut self, reason: &str) {
        self.close();
        self.events.push_back(TransportEvent::Disconnected(SERVER, reason.to_owned()));
    }
}

impl Transport for WebSocket {
    fn poll(&mut self) {
        self.connection.borrow_mut().send_pings();
    }

    fn receive(&mut self) -> Option<TransportEvent> {
        let mut connection = self.connection.borrow_mut();
        if connection.events.len() <= 1 {
            connection.waiting_bytes = 0;
        }
        connection.events.pop_front()
    }

    fn send(&mut self, peer: PeerId, message: &[u8], delivery: Delivery) {
        if let Some(frame) = frame_of(message, delivery, self.backlog(peer)) {
            self.connection.borrow().send(&frame);
        }
    }

    fn disconnect(&mut self, _: PeerId) {
        self.connection.borrow_mut().close();
    }

    fn is_ordered(&self, _: PeerId) -> bool {
        true
    }

    fn backlog(&self, _: PeerId) -> usize {
        self.connection.borrow().socket.buffered_amount() as usize
    }

    fn round_trip(&self, _: PeerId) -> Duration {
        self.connection.borrow().framing.round_trip()
    }

    fn describe(&self, _: PeerId) -> String {
        self.url.clone()
    }
}

impl Drop for WebSocket {
    fn drop(&mut self) {
        self.connection.borrow_mut().close();
    }
}

impl fmt::Debug for WebSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebSocket").field("url", &self.url).finish_non_exhaustive()
    }
}
