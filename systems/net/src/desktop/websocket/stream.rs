//! A TCP connection, with or without TLS, that never blocks and gives only so much in one poll.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

pub(super) struct Stream {
    tcp: TcpStream,
    tls: Option<Box<rustls::Connection>>,
    /// The bytes that may still be read in this poll. tungstenite reads on for as long as there are empty fragments.
    pub(super) allowance: usize,
}

impl Stream {
    pub(super) fn new(tcp: TcpStream, tls: Option<rustls::Connection>) -> io::Result<Self> {
        tcp.set_nonblocking(true)?;
        // Each tick's few bytes must leave at once.
        tcp.set_nodelay(true)?;
        Ok(Self { tcp, tls: tls.map(Box::new), allowance: 0 })
    }
}

// rustls's own `Stream` reads nothing while it has something to write, so a slow link would seem silent.
impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(tls) = &mut self.tls {
                match tls.reader().read(buffer) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    result => return result,
                }
                // The handshake's answers. A failure shows again in the read.
                let _ = write_out(tls, &mut self.tcp);
            }
            if self.allowance == 0 {
                return Err(ErrorKind::WouldBlock.into());
            }

            let mut allowed = (&self.tcp).take(self.allowance as u64);
            let Some(tls) = &mut self.tls else {
                return allowed.read(buffer).inspect(|count| self.allowance -= count);
            };
            self.allowance -= tls.read_tls(&mut allowed)?;
            if let Err(error) = tls.process_new_packets() {
                // The alert that tells the other side why.
                let _ = write_out(tls, &mut self.tcp);
                return Err(io::Error::new(ErrorKind::InvalidData, error));
            }
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.tcp.write(bytes) };
        write_out(tls, &mut self.tcp)?;
        match tls.writer().write(bytes)? {
            0 => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.tls {
            Some(tls) => write_out(tls, &mut self.tcp),
            None => Ok(()),
        }
    }
}

fn write_out(tls: &mut rustls::Connection, tcp: &mut TcpStream) -> io::Result<()> {
    while tls.wants_write() {
        if tls.write_tls(tcp)? == 0 {
            return Err(ErrorKind::WriteZero.into());
        }
    }
    Ok(())
}
