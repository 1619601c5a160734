//! How much one player may command in one tick.

use tickstone_data::Diagnostic;

/// What one player's commands have used of one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct CommandQuota {
    count: usize,
    bytes: usize,
}

impl CommandQuota {
    /// The most commands of one player in one tick.
    pub const MAX_COUNT: usize = 256;
    /// The most bytes in them.
    pub const MAX_BYTES: usize = 16 << 10;

    /// Counts one more command of this many bytes, unless that would pass a limit.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Diagnostic> {
        let excess = if self.count >= Self::MAX_COUNT {
            format!("{} commands", Self::MAX_COUNT)
        } else if self.bytes + bytes > Self::MAX_BYTES {
            format!("{} KiB of commands", Self::MAX_BYTES >> 10)
        } else {
            self.count += 1;
            self.bytes += bytes;
            return Ok(());
        };
        let problem = Diagnostic::error(format!("a player may send at most {excess} in one tick"));
        Err(problem.help("send one for each choice that the player makes, and steer with `set_action`"))
    }
}
