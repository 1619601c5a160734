//! Speakers on Linux, through the PulseAudio protocol, which PipeWire speaks too.

use std::error::Error;
use std::io::{self, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, stream};

use super::shared_mix::SharedMix;
use crate::mix::SAMPLE_RATE;

const FRAME_BYTES: usize = size_of::<[f32; 2]>();
/// 40 ms of sound waits in the server: short enough for footsteps, long enough for a busy machine.
const LATENCY_FRAMES: usize = SAMPLE_RATE as usize / 25;
const COOKIE_BYTES: usize = 256;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

type Socket = BufReader<UnixStream>;

pub(super) struct Stream {
    socket: Socket,
    version: u16,
    created: protocol::CreatePlaybackStreamReply,
    mix: SharedMix,
}

impl Stream {
    /// Opens a stream that names no sink, so that the server chooses one, and moves it when the default changes.
    pub fn open(mix: &SharedMix) -> Result<Self, Box<dyn Error>> {
        let (mut socket, version) = connect()?;
        let created = create_stream(&mut socket, version)?;
        // A suspended sink may ask for nothing for a long while.
        socket.get_ref().set_read_timeout(None)?;
        Ok(Self { socket, version, created, mix: mix.clone() })
    }

    /// Plays until the mixer is dropped, or fails when the server or the stream is lost.
    pub fn play(mut self) -> Result<(), Box<dyn Error>> {
        let mut frames = vec![[0.0; 2]; LATENCY_FRAMES];
        let mut bytes = Vec::new();
        // The server sets the pace: it asks for more bytes as its buffer drains.
        let mut wanted = self.created.requested_bytes as usize;
        while !self.mix.is_abandoned() {
            while wanted >= FRAME_BYTES {
                let frames = &mut frames[..LATENCY_FRAMES.min(wanted / FRAME_BYTES)];
                self.mix.fill(SAMPLE_RATE, frames);
                bytes.clear();
                for sample in frames.as_flattened() {
                    bytes.extend_from_slice(&sample.to_le_bytes());
                }
                protocol::write_memblock(self.socket.get_mut(), self.created.channel, &bytes, 0)?;
                wanted -= bytes.len();
            }
            let (_, command) = protocol::read_command_message(&mut self.socket, self.version)?;
            match command {
                Command::Request(request) => wanted += request.length as usize,
                Command::PlaybackStreamKilled(_) => return Err("the sound server ended the stream".into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Returns the connection and the version of the protocol that both ends speak.
fn connect() -> Result<(Socket, u16), Box<dyn Error>> {
    let path = pulseaudio::socket_path_from_env().ok_or("neither PulseAudio nor PipeWire is running")?;
    let mut socket = BufReader::new(UnixStream::connect(path)?);
    socket.get_ref().set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    pass_credentials(socket.get_ref())?;

    let newest = protocol::MAX_VERSION;
    let mut cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    // A server lets its own user in with any cookie, but takes one of another length for a broken message.
    cookie.resize(COOKIE_BYTES, 0);
    let auth = protocol::AuthParams { version: newest, supports_shm: false, supports_memfd: false, cookie };
    protocol::write_command_message(socket.get_mut(), 0, &Command::Auth(auth), newest)?;
    let (_, reply) = protocol::read_reply_message::<protocol::AuthReply>(&mut socket, newest)?;
    let version = reply.version.min(newest);

    let mut props = protocol::Props::new();
    props.set(protocol::Prop::ApplicationName, c"Tickstone");
    protocol::write_command_message(socket.get_mut(), 1, &Command::SetClientName(props), version)?;
    protocol::read_reply_message::<protocol::SetClientNameReply>(&mut socket, version)?;
    Ok((socket, version))
}

/// Has the kernel tell PulseAudio which user we are. The server asks for that too, but perhaps after our first message.
fn pass_credentials(socket: &UnixStream) -> io::Result<()> {
    let is_on: libc::c_int = 1;
    let (value, length) = ((&raw const is_on).cast(), size_of_val(&is_on) as libc::socklen_t);
    // SAFETY: the socket is open, and the option's value is one `int`, which outlives the call.
    let status = unsafe { libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PASSCRED, value, length) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn create_stream(socket: &mut Socket, version: u16) -> Result<protocol::CreatePlaybackStreamReply, Box<dyn Error>> {
    let params = protocol::PlaybackStreamParams {
        sample_spec: protocol::SampleSpec {
            format: protocol::SampleFormat::Float32Le,
            channels: 2,
            sample_rate: SAMPLE_RATE,
        },
        channel_map: protocol::ChannelMap::stereo(),
        buffer_attr: stream::BufferAttr { target_length: (LATENCY_FRAMES * FRAME_BYTES) as u32, ..Default::default() },
        flags: stream::StreamFlags { adjust_latency: true, ..Default::default() },
        ..Default::default()
    };
    protocol::write_command_message(socket.get_mut(), 2, &Command::CreatePlaybackStream(params), version)?;
    let (_, reply) = protocol::read_reply_message(socket, version)?;
    Ok(reply)
}
