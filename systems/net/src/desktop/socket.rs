//! Datagrams and the clock: all that this crate takes from the platform.

use std::collections::VecDeque;
use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Instant;

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

/// One UDP packet, coming or going.
#[derive(Clone)]
pub(crate) struct Datagram {
    pub(crate) remote: SocketAddr,
    /// Which of this machine's addresses it came to. An answer must leave from the same, or the peer will not know it.
    pub(crate) local: Option<IpAddr>,
    pub(crate) bytes: Vec<u8>,
}

/// A socket that never blocks. A datagram that cannot be sent is lost, as any may be.
pub(crate) trait Socket {
    fn now(&self) -> Instant;
    fn send(&mut self, datagram: Datagram);
    fn receive(&mut self) -> Option<Datagram>;
}

/// A real socket.
pub(crate) struct Udp {
    socket: UdpSocket,
    /// Wine has none for IPv4. The system then chooses the address that an answer leaves from.
    state: Option<UdpSocketState>,
    buffer: Vec<u8>,
    /// The system may hand over several datagrams at once.
    received: VecDeque<Datagram>,
}

impl Udp {
    pub(crate) fn new(socket: UdpSocket) -> io::Result<Self> {
        const WSAEOPNOTSUPP: i32 = 10045;
        socket.set_nonblocking(true)?;
        let state = match UdpSocketState::new((&socket).into()) {
            Ok(state) => Some(state),
            // quinn-udp asks every socket for an option of IPv6. Windows answers for IPv4 too, and Wine does not.
            Err(error) if cfg!(windows) && error.raw_os_error() == Some(WSAEOPNOTSUPP) => None,
            Err(error) => return Err(error),
        };
        Ok(Self { socket, state, buffer: vec![0; 1 << 16], received: VecDeque::new() })
    }

    fn read(&mut self) -> io::Result<()> {
        let Some(state) = &self.state else {
            let (length, remote) = self.socket.recv_from(&mut self.buffer)?;
            self.received.push_back(Datagram { remote, local: None, bytes: self.buffer[..length].to_vec() });
            return Ok(());
        };
        let mut meta = [RecvMeta::default()];
        state.recv((&self.socket).into(), &mut [IoSliceMut::new(&mut self.buffer)], &mut meta)?;
        let [meta] = meta;
        for bytes in self.buffer[..meta.len].chunks(meta.stride.max(1)) {
            self.received.push_back(Datagram { remote: meta.addr, local: meta.dst_ip, bytes: bytes.to_vec() });
        }
        Ok(())
    }
}

impl Socket for Udp {
    #[allow(clippy::disallowed_methods, reason = "the clock decides when a packet is sent, never what a tick does")]
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn send(&mut self, datagram: Datagram) {
        let Datagram { remote, local, bytes } = datagram;
        let transmit = Transmit { destination: remote, ecn: None, contents: &bytes, segment_size: None, src_ip: local };
        let _ = match &self.state {
            Some(state) => state.try_send((&self.socket).into(), &transmit),
            None => self.socket.send_to(&bytes, remote).map(drop),
        };
    }

    fn receive(&mut self) -> Option<Datagram> {
        // An empty datagram gives nothing, and Windows reports a peer's closed port as an error. Neither is the end.
        for _ in 0..64 {
            if !self.received.is_empty() || self.read().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                break;
            }
        }
        self.received.pop_front()
    }
}

/// Makes the next read of `socket` fail, with `bytes` waiting behind that. It returns their sender.
///
/// Windows tells any socket of a closed port. Other systems tell only one that is connected, so this connects it.
#[cfg(test)]
pub(super) fn provoke_error_before(socket: &UdpSocket, bytes: &[u8]) -> UdpSocket {
    let closed = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    socket.connect(closed).unwrap();
    socket.send(b"anyone?").unwrap();
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    pause();
    let peer = UdpSocket::bind(closed).unwrap();
    peer.send_to(bytes, socket.local_addr().unwrap()).unwrap();
    pause();
    peer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_from_a_closed_port_does_not_hide_the_datagrams_behind_it() {
        let mut udp = Udp::new(UdpSocket::bind("127.0.0.1:0").unwrap()).unwrap();
        let _peer = provoke_error_before(&udp.socket, b"behind");
        assert_eq!(udp.receive().unwrap().bytes, b"behind");
    }
}
