//! Where text for people goes: the browser's console.

use std::io::{self, Write};

use super::page;

struct Stream {
    is_error: bool,
}

/// For results. Each write should be whole lines.
pub fn stdout() -> impl Write {
    Stream { is_error: false }
}

/// For remarks and errors. Each write should be whole lines.
pub fn stderr() -> impl Write {
    Stream { is_error: true }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        page::print(&String::from_utf8_lossy(bytes), self.is_error);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
