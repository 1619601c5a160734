//! A private X display, with a window manager, on which tests press keys and click.

use std::process::Command;

use crate::support::{CommandResult, Project, RunningCommand, run_command, wait_until};

pub struct Display {
    name: String,
    _manager: RunningCommand,
    _server: RunningCommand,
}

impl Display {
    pub fn start() -> Self {
        // With `-displayfd 1`, Xvfb takes a free display number and prints it.
        let arguments = "-displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset";
        let server = RunningCommand::start(Command::new("Xvfb").args(arguments.split(' ')));
        let name = format!(":{}", server.first_line());
        let manager = RunningCommand::start(Command::new("openbox").env("DISPLAY", &name));
        let display = Self { name, _manager: manager, _server: server };
        assert!(wait_until(|| display.tool("wmctrl -m").status == Some(0)), "the window manager did not start");
        display
    }

    /// What `DISPLAY` must be for a program to open its window here.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs a space-separated command, such as `xdotool key space`, on this display.
    pub fn tool(&self, line: &str) -> CommandResult {
        run_command(&mut self.command(line))
    }

    /// As [`tool`](Self::tool), for one that goes on running until it is dropped.
    pub fn start_tool(&self, line: &str) -> RunningCommand {
        RunningCommand::start(&mut self.command(line))
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.name);
        command
    }

    /// Starts `tickstone`, and returns it with its window's id once that window has the keyboard focus.
    pub fn open(&self, project: &Project, arguments: &str) -> (RunningCommand, String) {
        self.open_with(&mut project.command(arguments))
    }

    /// As [`open`](Self::open), for any program.
    pub fn open_with(&self, command: &mut Command) -> (RunningCommand, String) {
        let game = RunningCommand::start(command.env("DISPLAY", &self.name));
        let window = self.focus(&game);
        (game, window)
    }

    /// Waits for a program's window, gives it the keyboard focus, and returns its id.
    pub fn focus(&self, game: &RunningCommand) -> String {
        let search = format!("xdotool search --onlyvisible --pid {}", game.child.id());
        let mut found = String::new();
        let has_window = wait_until(|| {
            found = self.tool(&search).stdout;
            !found.is_empty()
        });
        assert!(has_window, "no window opened");

        let window = found.lines().next().unwrap().to_owned();
        self.tool(&format!("xdotool windowactivate --sync {window}")).succeeds();
        window
    }

    /// The red, green and blue of a pixel in a window's top row.
    pub fn top_pixel(&self, window: &str, x: usize) -> [u8; 3] {
        let dump = self.command(&format!("xwd -silent -id {window}")).output().unwrap().stdout;
        // The header is big-endian words. A table of colours follows it, and then the pixels, blue first.
        let word = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let start = word(0) + 12 * word(19) + x * word(11) / 8;
        [dump[start + 2], dump[start + 1], dump[start]]
    }

    /// Presses the window's close button.
    pub fn close(&self, game: RunningCommand, window: &str) -> CommandResult {
        self.tool(&format!("wmctrl -i -c {window}")).succeeds();
        game.finish()
    }
}
