//! A listener on loopback, with good peers and with bad ones.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::{WebSocket, WebSocketListener};
use crate::{Delivery, Faults, MAX_MESSAGE_BYTES, PeerId, Transport, TransportEvent};

fn listener() -> WebSocketListener {
    WebSocketListener::listen(([127, 0, 0, 1], 0).into(), None, Faults::default()).unwrap()
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The next event of `transport`, while `other` is polled too.
#[track_caller]
fn next_event(transport: &mut dyn Transport, mut other: Option<&mut dyn Transport>) -> TransportEvent {
    let mut event = None;
    wait_until(|| {
        if let Some(other) = &mut other {
            other.poll();
        }
        transport.poll();
        event = transport.receive();
        event.is_some()
    });
    event.unwrap()
}

fn join(server: &mut WebSocketListener, faults: Faults) -> (WebSocket, PeerId) {
    let mut client = WebSocket::connect(&server.url(), faults).unwrap();
    assert_eq!(next_event(&mut client, Some(server)), TransportEvent::Connected(PeerId(0)));
    let TransportEvent::Connected(peer) = next_event(server, None) else { panic!("it did not connect") };
    (client, peer)
}

fn open_tcp(server: &WebSocketListener) -> TcpStream {
    TcpStream::connect(server.url().trim_start_matches("ws://")).unwrap()
}

/// Makes a request as a browser does, and gives the status of the answer.
fn request(server: &mut WebSocketListener, headers: &str) -> (TcpStream, String) {
    let mut tcp = open_tcp(server);
    let start =
        "GET /any HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13";
    write!(tcp, "{start}\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{headers}\r\n\r\n").unwrap();
    tcp.set_nonblocking(true).unwrap();
    let mut answer = [0; 12];
    wait_until(|| {
        server.poll();
        tcp.peek(&mut answer).is_ok()
    });
    tcp.set_nonblocking(false).unwrap();
    (tcp, String::from_utf8_lossy(&answer[9..]).into_owned())
}

fn raw_peer(server: &mut WebSocketListener) -> (TcpStream, PeerId) {
    let (tcp, _) = request(server, "Sec-WebSocket-Protocol: tickstone");
    let TransportEvent::Connected(peer) = next_event(server, None) else { panic!("it did not connect") };
    (tcp, peer)
}

#[test]
fn every_message_arrives_in_order_before_the_end_on_a_bad_link() {
    let mut server = listener();
    let faults = Faults::default().with_jitter(Duration::from_millis(5)).with_loss(0.2);
    let (mut client, peer) = join(&mut server, faults);
    let message = |number: u8| vec![number; if number.is_multiple_of(2) { MAX_MESSAGE_BYTES } else { 0 }];
    for number in 0..100 {
        server.send(peer, &message(number), Delivery::Reliable);
    }
    // It would wait behind megabytes.
    server.send(peer, b"stale", Delivery::Unreliable);
    server.disconnect(peer);
    assert!(server.is_disconnecting());

    // The server's clock stands still, so that a busy machine does not use up its patience.
    let now = Instant::now();
    let mut events = Vec::new();
    wait_until(|| {
        server.poll_at(now);
        client.poll();
        events.extend(std::iter::from_fn(|| client.receive()));
        events.len() > 100 && !server.is_disconnecting()
    });
    assert_eq!(events.pop(), Some(TransportEvent::Disconnected(PeerId(0), "the other side closed it".to_owned())));
    let sent = (0..100).map(|number| TransportEvent::Message(PeerId(0), message(number), Delivery::Reliable));
    assert!(events.into_iter().eq(sent));
}

#[test]
fn both_ends_know_the_round_trip() {
    let mut server = listener();
    let (mut client, peer) = join(&mut server, Faults::default().with_delay(Duration::from_millis(30)));
    let expected = Duration::from_millis(60)..Duration::from_millis(120);
    wait_until(|| {
        server.poll();
        client.poll();
        expected.contains(&server.round_trip(peer)) && expected.contains(&client.round_trip(PeerId(0)))
    });
}

#[test]
fn a_peer_that_never_reads_gets_a_backlog_and_holds_up_nobody() {
    let mut server = listener();
    let (_deaf, deaf_peer) = raw_peer(&mut server);
    let (mut client, peer) = join(&mut server, Faults::default());
    wait_until(|| {
        for _ in 0..3 {
            server.send(deaf_peer, &[0; MAX_MESSAGE_BYTES], Delivery::Reliable);
        }
        server.poll();
        server.backlog(deaf_peer) > 4 << 20
    });
    server.send(peer, b"tick", Delivery::Unreliable);
    let expected = TransportEvent::Message(PeerId(0), b"tick".to_vec(), Delivery::Unreliable);
    assert_eq!(next_event(&mut client, Some(&mut server)), expected);

    server.disconnect(deaf_peer);
    server.poll_at(Instant::now() + Duration::from_secs(4));
    assert!(!server.is_disconnecting());
}

#[test]
fn a_poll_reads_a_bounded_share_of_what_a_peer_has_sent() {
    let mut server = listener();
    let (mut tcp, peer) = raw_peer(&mut server);
    // A message's start, 30,000 bytes of empty fragments and its end, and then 1,000 whole messages. Each mask is zero.
    let fragments = [&[0x02, 0x81, 0, 0, 0, 0, 0][..], &[0, 0x80, 0, 0, 0, 0].repeat(5000), &[0x80, 0x80, 0, 0, 0, 0]];
    tcp.write_all(&[fragments.concat(), [0x82, 0x81, 0, 0, 0, 0, 0].repeat(1000)].concat()).unwrap();
    server.poll();
    assert_eq!(server.receive(), None);

    let mut total = 0;
    wait_until(|| {
        server.poll();
        let events = Vec::from_iter(std::iter::from_fn(|| server.receive()));
        assert!(events.len() <= 64);
        assert!(events.iter().all(|event| *event == TransportEvent::Message(peer, Vec::new(), Delivery::Reliable)));
        total += events.len();
        total == 1001
    });
}

#[test]
fn a_frame_that_is_too_long_text_or_of_no_kind_ends_the_connection() {
    let mut server = listener();
    let too_long = [&[0x82, 0xFF][..], &65_537_u64.to_be_bytes(), &[0; 4]].concat();
    for frame in [&too_long[..], &[0x81, 0x81, 0, 0, 0, 0, b'a'], &[0x82, 0x81, 0, 0, 0, 0, 9]] {
        let (mut tcp, peer) = raw_peer(&mut server);
        tcp.write_all(frame).unwrap();
        assert!(matches!(next_event(&mut server, None), TransportEvent::Disconnected(gone, _) if gone == peer));
    }
}

#[test]
fn silent_connections_are_limited_in_number_and_in_time() {
    let mut server = listener();
    let mut silent = Vec::new();
    for _ in 0..57 {
        silent.push(open_tcp(&server));
        server.poll();
    }
    let is_closed = |tcp: &mut TcpStream| {
        tcp.set_nonblocking(true).unwrap();
        !tcp.read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
    };
    wait_until(|| {
        server.poll();
        is_closed(&mut silent[56])
    });
    assert!(!silent[..56].iter_mut().any(is_closed));

    server.poll_at(Instant::now() + Duration::from_secs(31));
    wait_until(|| silent.iter_mut().all(is_closed));
}

#[test]
fn a_request_that_never_ends_is_cut_off() {
    let mut server = listener();
    let mut tcp = open_tcp(&server);
    tcp.write_all(b"GET / HTTP/1.1\r\nCookie: ").unwrap();
    let mut sent = 0;
    wait_until(|| {
        sent += tcp.write(&[b'a'; 4096]).unwrap_or(0);
        server.poll();
        server.receive().is_some()
    });
    assert!(sent < 256 << 10, "{sent}");
}

#[test]
fn a_server_for_this_machine_refuses_other_sites_pages() {
    let mut open = listener();
    let mut private = listener().for_local_pages();
    let headers = |origin| format!("Sec-WebSocket-Protocol: chat, tickstone\r\nOrigin: {origin}");
    for origin in ["http://localhost:8000", "http://127.0.0.1", "https://[::1]:1"] {
        assert_eq!(request(&mut private, &headers(origin)).1, "101", "{origin}");
    }
    for origin in ["https://example.org", "http://localhost.example.org", "null"] {
        assert_eq!(request(&mut private, &headers(origin)).1, "403", "{origin}");
        assert_eq!(request(&mut open, &headers(origin)).1, "101", "{origin}");
    }
    assert_eq!(request(&mut open, "Sec-WebSocket-Protocol: chat").1, "400");
}
