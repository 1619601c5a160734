//! On Linux and macOS, another program shows the box. That works even when our own window could not open.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// A program has its terminal from the start.
pub(crate) fn attach_terminal() {}

/// Shows `text` in a box that outlives this program, unless somebody reads standard error.
pub(crate) fn show(title: &str, text: &str) {
    if io::stderr().is_terminal() || is_piped().unwrap_or(false) {
        return;
    }

    // Each text is one argument, and starts with a word, so that none is taken for a flag or for code.
    let text = text.replace('\0', " ");
    let title_flag = format!("--title={title}");
    let text_flag = format!("--text={text}");
    let alert = "display alert (item 2 of texts) message (item 1 of texts) as critical";
    let programs = if cfg!(target_os = "macos") {
        vec![vec!["osascript", "-e", "on run texts", "-e", alert, "-e", "end run", &text, title]]
    } else {
        // Each desktop has its own.
        vec![
            vec!["zenity", "--error", "--no-markup", &title_flag, &text_flag],
            vec!["kdialog", &title_flag, "--error", &text],
            vec!["xmessage", "-center", "-title", title, &text],
        ]
    };
    for words in programs {
        let mut program = Command::new(words[0]);
        program.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        if program.spawn().is_ok() {
            return;
        }
    }
}

pub(crate) fn show_crash(title: &str, what_happened: &str, files: &str, _recording: Option<&Path>) {
    show(title, &format!("{what_happened}\n\n{files}"));
}

/// A desktop gives its programs a log file, a socket or the null device, where a script that listens gives a pipe.
fn is_piped() -> io::Result<bool> {
    let stream = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    Ok(stream.metadata()?.file_type().is_fifo())
}
