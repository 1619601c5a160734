//! A private X display, with a window manager and a hand on its keyboard.

use std::process::Command;

use crate::support::{Project, Ran, Running, eventually};

pub struct Display {
    name: String,
    _manager: Running,
    _server: Running,
}

impl Display {
    pub fn start() -> Self {
        let server = Running::start(
            Command::new("Xvfb").args("-displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset".split(' ')),
        );
        let name = format!(":{}", server.first_line());
        let manager = Running::start(Command::new("openbox").env("DISPLAY", &name));
        let display = Self { name, _manager: manager, _server: server };
        eventually(|| (display.tool("wmctrl -m").status == Some(0)).then_some(())).expect("the window manager starts");
        display
    }

    /// Runs a space-separated command, such as `xdotool key space`, on this display.
    pub fn tool(&self, line: &str) -> Ran {
        let mut words = line.split_whitespace();
        Ran::of(Command::new(words.next().unwrap()).args(words).env("DISPLAY", &self.name))
    }

    /// Starts `tickstone`, and gives it with its window's id once that has the keyboard.
    pub fn open(&self, project: &Project, arguments: &str) -> (Running, String) {
        let game = Running::start(project.command(arguments).env("DISPLAY", &self.name));
        let search = format!("xdotool search --onlyvisible --pid {}", game.child.id());
        let window =
            eventually(|| self.tool(&search).stdout.lines().next().map(str::to_owned)).expect("a window opens");
        self.tool(&format!("xdotool windowactivate --sync {window}")).succeeds();
        (game, window)
    }

    /// Presses the window's close button.
    pub fn close(&self, game: Running, window: &str) -> Ran {
        self.tool(&format!("wmctrl -i -c {window}")).succeeds();
        game.finish()
    }
}
