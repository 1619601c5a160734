//! Which program a peer runs, for a report of a desync that nothing else explains.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;

const CHUNK_BYTES: u64 = 1 << 20;

static THIS_PROGRAM: LazyLock<Program> = LazyLock::new(|| Program {
    hash: hash_executable().ok(),
    target: format!("{ARCH} {OS}").trim_end().to_owned(),
    is_debug: cfg!(debug_assertions),
});

/// One build of a game. Different builds may play together, as a server's and a player's do.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Program {
    /// Of the executable file, if it can be read.
    hash: Option<u64>,
    target: String,
    is_debug: bool,
}

impl Program {
    /// The running program. The first call reads the whole executable.
    pub(super) fn this() -> &'static Self {
        &THIS_PROGRAM
    }

    /// Has another thread read the executable, so that [`this`](Self::this) seldom has to wait.
    pub(super) fn prepare() {
        // With no thread, the first call does the work.
        let _ = tickstone_platform::thread::spawn("hash program", Self::this);
    }

    /// A sentence on whether the programs differ. Each comes with the name of the peer that runs it.
    pub(super) fn compare((left_name, left): (&str, &Self), (right_name, right): (&str, &Self)) -> String {
        if left == right && left.hash.is_some() {
            return format!("{left_name} and {right_name} run the same program ({left})");
        }
        let verdict = if left.hash.is_none() || right.hash.is_none() { "may differ" } else { "differ" };
        format!("the programs {verdict}: {left_name} runs {left}, and {right_name} {right}")
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The target may come from the network.
        write!(f, "a {} build for {:.40}", if self.is_debug { "debug" } else { "release" }, self.target)?;
        match self.hash {
            Some(hash) => write!(f, " with hash {hash:016x}"),
            None => f.write_str(" whose file cannot be read"),
        }
    }
}

/// Reads in pieces, since a packed game may be large.
fn hash_executable() -> io::Result<u64> {
    let mut file = File::open(std::env::current_exe()?)?;
    let mut chunk = Vec::new();
    let mut hashes = Vec::new();
    while file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        hashes.extend(content_hash(&chunk).to_le_bytes());
        chunk.clear();
    }
    Ok(content_hash(&hashes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_are_the_same_only_if_their_files_are_known_to_be() {
        let program = |hash, is_debug| Program { hash, target: "x86_64 linux".to_owned(), is_debug };
        let compare = |left, right| Program::compare(("A", &left), ("B", &right));
        assert!(compare(program(Some(1), true), program(Some(1), true)).contains("the same program"));
        assert!(compare(program(None, true), program(None, true)).contains("may differ"));
        assert_eq!(
            compare(program(Some(1), true), program(Some(2), false)),
            "the programs differ: A runs a debug build for x86_64 linux with hash 0000000000000001, \
             and B a release build for x86_64 linux with hash 0000000000000002"
        );
    }
}
