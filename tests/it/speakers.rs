//! Playing through real sound servers, each on a private socket, and listening to its null sink.

use std::f64::consts::TAU;
use std::process::Command;

use crate::display::Display;
use crate::support::{Project, RunningCommand, run_command, wait_until};

const RATE: u32 = 48_000;
/// The pitch and the amplitude in the left and the right ear.
const TONES: [(f64, f64); 2] = [(440.0, 0.5), (1000.0, 0.25)];
const LEVEL: &str = r#"{"version": 5, "entities": [{"id": "a", "name": "A", "components": [
  {"type": "AUDIO", "file": "tones.wav", "loop": true, "autoPlay": true, "spatial": false}]}]}"#;
/// A server with one null sink, and with no way to the machine's own devices. Its quantum is PipeWire's own choice for
/// a virtual machine.
const PIPEWIRE: &str = r#"
context.properties = { core.daemon = true, core.name = pipewire-0, support.dbus = false, default.clock.min-quantum = 1024 }
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert, support.* = support/libspa-support }
context.modules = [
  { name = libpipewire-module-protocol-native }
  { name = libpipewire-module-metadata }
  { name = libpipewire-module-spa-node-factory }
  { name = libpipewire-module-client-node }
  { name = libpipewire-module-access }
  { name = libpipewire-module-adapter }
  { name = libpipewire-module-link-factory }
  { name = libpipewire-module-session-manager }
  { name = libpipewire-module-protocol-pulse, args = {
    server.address = [ "unix:native" ], pulse.min.quantum = 1024/48000 } }
]
context.objects = [{ factory = adapter, args = {
  factory.name = support.null-audio-sink, node.name = sink, media.class = Audio/Sink, audio.position = [ FL FR ] } }]
"#;

/// Starts a server's processes, with `home` as all of its folders.
type Start = fn(home: &Project) -> Vec<RunningCommand>;

fn tool(home: &Project, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(home.root()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", home.root()).env("XDG_RUNTIME_DIR", home.root());
    command
}

/// A client that is told the socket looks for no other server, and starts none.
fn client(home: &Project, line: &str) -> Command {
    let mut command = tool(home, line);
    command.env("PULSE_SERVER", format!("unix:{}", home.path("pulse/native").display()));
    command
}

fn wait_for_sink(home: &Project, question: &str) {
    let names_sink = || run_command(&mut client(home, question)).stdout.contains("sink");
    assert!(wait_until(names_sink), "`{question}` did not name the sink");
}

fn pulseaudio(home: &Project) -> Vec<RunningCommand> {
    let mut command = tool(home, "pulseaudio -n --exit-idle-time=-1 --use-pid-file=no -L module-native-protocol-unix");
    let server = RunningCommand::start(command.args(["-L", "module-null-sink sink_name=sink rate=48000 norewinds=1"]));
    wait_for_sink(home, "pactl get-default-sink");
    vec![server]
}

fn pipewire(home: &Project) -> Vec<RunningCommand> {
    home.write("server.conf", PIPEWIRE);
    let server = RunningCommand::start(tool(home, "pipewire -c").arg(home.path("server.conf")));
    wait_for_sink(home, "pactl list short sinks");

    // Another program chooses the default sink, and connects streams to it. Its policy alone looks for no devices.
    home.write(
        ".config/wireplumber/policy.lua.d/80-sink.lua",
        r#"load_module("metadata") load_module("default-nodes")"#,
    );
    let manager = RunningCommand::start(&mut tool(home, "wireplumber -c policy.conf"));
    wait_for_sink(home, "pactl get-default-sink");
    vec![server, manager]
}

fn game_of_two_tones() -> Project {
    let project = Project::new().with("main.scene.json", LEVEL);
    let spec =
        hound::WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = hound::WavWriter::create(project.path("tones.wav"), spec).unwrap();
    for frame in 0..RATE {
        for (pitch, amplitude) in TONES {
            let sample = amplitude * libm::sin(TAU * pitch * f64::from(frame) / f64::from(RATE));
            file.write_sample((sample * f64::from(i16::MAX)) as i16).unwrap();
        }
    }
    file.finalize().unwrap();
    project
}

/// How strong a pitch is in one ear, by a term of the Fourier transform.
fn amplitude_of(frames: &[[f32; 2]], ear: usize, pitch: f64) -> f64 {
    let (mut sine, mut cosine) = (0.0, 0.0);
    for (index, frame) in frames.iter().enumerate() {
        let angle = TAU * pitch * index as f64 / f64::from(RATE);
        sine += f64::from(frame[ear]) * libm::sin(angle);
        cosine += f64::from(frame[ear]) * libm::cos(angle);
    }
    2.0 * libm::hypot(sine, cosine) / frames.len() as f64
}

/// Records until a second's worth of tenths have each tone, within 2%, in its own ear alone. On a busy machine some
/// tenths have gaps.
#[track_caller]
fn assert_hears_the_tones(home: &Project) {
    const TENTH_BYTES: usize = RATE as usize / 10 * size_of::<[f32; 2]>();
    home.write("heard", "");
    let line = "parec --device=sink.monitor --format=float32le --rate=48000 --channels=2 --latency-msec=50 --raw heard";
    let _recorder = RunningCommand::start(&mut client(home, line));

    let (mut examined, mut clean, mut last) = (0, 0, [[0.0; 2]; 2]);
    let is_heard = wait_until(|| {
        for tenth in home.read("heard").chunks_exact(TENTH_BYTES).skip(examined) {
            let frames: Vec<[f32; 2]> = tenth.chunks_exact(8).map(bytemuck::pod_read_unaligned).collect();
            last = [0, 1].map(|ear| TONES.map(|(pitch, _)| amplitude_of(&frames, ear, pitch)));
            let is_right =
                |ear: usize| (last[ear][ear] / TONES[ear].1 - 1.0).abs() < 0.02 && last[ear][1 - ear] < 0.005;
            examined += 1;
            clean += usize::from(is_right(0) && is_right(1));
        }
        clean >= 10 || examined > 600
    });
    assert!(is_heard && clean >= 10, "{clean} of {examined} were clean, and the last had {last:?}");
}

/// The game has a home of its own, and so no cookie.
fn is_heard_before_and_after_a_restart(start: Start) {
    let (display, home, project) = (Display::start(), Project::new(), game_of_two_tones());
    let server = start(&home);
    let mut command = project.command("run main.scene.json --size 64x64");
    command.env("XDG_RUNTIME_DIR", home.root()).env_remove("PULSE_COOKIE").env_remove("PULSE_RUNTIME_PATH");
    let (game, window) = display.open_with(&mut command);
    assert_hears_the_tones(&home);

    drop(server);
    let _server = start(&home);
    assert_hears_the_tones(&home);
    assert_eq!(display.close(game, &window).succeeds().stderr, "");
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn pulseaudio_plays_the_game_with_no_cookie_and_after_a_restart_on_platforms() {
    is_heard_before_and_after_a_restart(pulseaudio);
}

#[test]
#[ignore = "needs Xvfb, PipeWire and WirePlumber"]
fn pipewire_plays_the_game_with_no_cookie_and_after_a_restart_on_platforms() {
    is_heard_before_and_after_a_restart(pipewire);
}
