//! Gamepads on Linux, read from the kernel with no library. It stands in for `gamepad.rs`, whose gilrs needs udev.

mod layout;
mod watch;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use evdevil::{Evdev, EventReader};
use tickstone_sim::Control;

use layout::{Capabilities, Layout};
use watch::DeviceFiles;

const DEVICE_FOLDER: &str = "/dev/input";
const SEARCH_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Gamepads {
    pads: BTreeMap<PathBuf, Pad>,
    found: Receiver<(PathBuf, Pad)>,
    /// Dropping it ends the search.
    _searching: Sender<()>,
}

impl Default for Gamepads {
    /// Where the system refuses access or a thread, there are no pads.
    fn default() -> Self {
        let (finds, found) = mpsc::channel();
        let (searching, stop) = mpsc::channel();
        // Opening a device, even one that turns out to be a keyboard, can take longer than a frame.
        let _ = std::thread::Builder::new().name("gamepads".into()).spawn(move || search(&finds, &stop));
        Self { pads: BTreeMap::new(), found, _searching: searching }
    }
}

impl Gamepads {
    /// Every control that has moved since the last call, with its new value. Each pad's are oldest first.
    pub(super) fn changes(&mut self) -> Vec<(Control, f32)> {
        let mut changes = Vec::new();
        self.pads.retain(|_, pad| {
            let is_plugged_in = pad.read(&mut changes).is_ok();
            if !is_plugged_in {
                Layout::release_all(&mut changes);
            }
            is_plugged_in
        });
        // A pad is found again when its permissions change. It is then still open.
        for (path, pad) in self.found.try_iter() {
            self.pads.entry(path).or_insert(pad);
        }
        changes
    }
}

fn search(finds: &Sender<(PathBuf, Pad)>, stop: &Receiver<()>) {
    let mut files = DeviceFiles::default();
    loop {
        for path in files.new_in(Path::new(DEVICE_FOLDER)) {
            if let Ok(Some(pad)) = Pad::open(&path) {
                let _ = finds.send((path, pad));
            }
        }
        if stop.recv_timeout(SEARCH_INTERVAL) != Err(RecvTimeoutError::Timeout) {
            return;
        }
    }
}

struct Pad {
    /// It makes up for the events that the kernel has had to drop.
    reader: EventReader,
    layout: Layout,
}

impl Pad {
    /// Returns `None` for another kind of device.
    fn open(path: &Path) -> io::Result<Option<Self>> {
        let device = Evdev::open(path)?;
        let mut axes = Vec::new();
        for axis in device.supported_abs_axes()?.iter() {
            let info = device.abs_info(axis)?;
            axes.push((axis, info.minimum()..=info.maximum()));
        }
        let keys = device.supported_keys()?.iter().collect();
        let Some(layout) = Layout::of(&Capabilities { vendor: device.input_id()?.vendor(), keys, axes }) else {
            return Ok(None);
        };
        device.set_nonblocking(true)?;
        Ok(Some(Self { reader: device.into_reader()?, layout }))
    }

    /// Fails once the pad is unplugged.
    fn read(&mut self, changes: &mut Vec<(Control, f32)>) -> io::Result<()> {
        for event in self.reader.events() {
            self.layout.translate(event?, changes);
        }
        Ok(())
    }
}
