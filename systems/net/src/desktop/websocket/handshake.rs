//! From a TCP connection to a WebSocket.

use std::net::IpAddr;

use tungstenite::client::{ClientRequestBuilder, IntoClientRequest};
use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::handshake::{HandshakeError, MidHandshake};
use tungstenite::http::header::{ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use tungstenite::http::{HeaderValue, StatusCode, Uri};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientHandshake, Error, ServerHandshake};

use super::stream::Stream;
use crate::framing::{MAX_FRAME_BYTES, PROTOCOL};

/// A connection at some point of its opening. tungstenite refuses a request or an answer of over 64 KiB.
pub(super) enum Socket {
    Accepting(Box<MidHandshake<ServerHandshake<Stream, RequestCheck>>>),
    Connecting(Box<MidHandshake<ClientHandshake<Stream>>>),
    Open(Box<tungstenite::WebSocket<Stream>>),
}

impl Socket {
    pub(super) fn accept(stream: Stream, check: RequestCheck) -> Self {
        Self::Accepting(Box::new(ServerHandshake::start(stream, check, Some(config()))))
    }

    pub(super) fn connect(stream: Stream, url: Uri) -> Result<Self, Error> {
        let request = ClientRequestBuilder::new(url).with_sub_protocol(PROTOCOL).into_client_request()?;
        Ok(Self::Connecting(Box::new(ClientHandshake::start(stream, request, Some(config()))?)))
    }

    pub(super) fn stream(&mut self) -> &mut Stream {
        match self {
            Self::Accepting(handshake) => handshake.get_mut().get_mut(),
            Self::Connecting(handshake) => handshake.get_mut().get_mut(),
            Self::Open(socket) => socket.get_mut(),
        }
    }

    /// Goes as far as it can without waiting.
    pub(super) fn advance(self) -> Result<Self, Error> {
        match self {
            Self::Accepting(handshake) => match handshake.handshake() {
                Ok(socket) => Ok(Self::Open(Box::new(socket))),
                Err(HandshakeError::Interrupted(handshake)) => Ok(Self::Accepting(Box::new(handshake))),
                Err(HandshakeError::Failure(error)) => Err(error),
            },
            Self::Connecting(handshake) => match handshake.handshake() {
                Ok((socket, _)) => Ok(Self::Open(Box::new(socket))),
                Err(HandshakeError::Interrupted(handshake)) => Ok(Self::Connecting(Box::new(handshake))),
                Err(HandshakeError::Failure(error)) => Err(error),
            },
            open @ Self::Open(_) => Ok(open),
        }
    }
}

fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(8 << 10)
        // tungstenite answers pings by itself, also those of a peer that never reads.
        .max_write_buffer_size(2 << 20)
        .max_frame_size(Some(MAX_FRAME_BYTES))
        .max_message_size(Some(MAX_FRAME_BYTES))
}

/// Which requests a server takes. The path is free, as a proxy may pass on its own.
#[derive(Clone, Copy)]
pub(super) struct RequestCheck {
    pub(super) is_for_local_pages: bool,
}

impl Callback for RequestCheck {
    fn on_request(self, request: &Request, mut response: Response) -> Result<Response, ErrorResponse> {
        let headers = request.headers();
        let names_ours =
            |list: &HeaderValue| list.to_str().is_ok_and(|list| list.split(',').any(|name| name.trim() == PROTOCOL));
        if !headers.get_all(SEC_WEBSOCKET_PROTOCOL).iter().any(names_ours) {
            return Err(refusal(StatusCode::BAD_REQUEST));
        }
        // A browser always says which page asks, and a page cannot change that. Other programs say nothing.
        if self.is_for_local_pages && headers.get(ORIGIN).is_some_and(|origin| !is_local(origin)) {
            return Err(refusal(StatusCode::FORBIDDEN));
        }
        response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(PROTOCOL));
        Ok(response)
    }
}

fn refusal(status: StatusCode) -> ErrorResponse {
    let mut response = ErrorResponse::new(None);
    *response.status_mut() = status;
    response
}

fn is_local(origin: &HeaderValue) -> bool {
    let Ok(origin) = Uri::try_from(origin.as_bytes()) else { return false };
    let host = origin.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
