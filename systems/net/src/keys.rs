//! What a server and a player know each other by.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use ring::hmac;
use ring::rand::SystemRandom;
use ring::signature::{Ed25519KeyPair, KeyPair};
use tickstone_data::Diagnostic;

/// 32 random bytes that never leave their machine: a server's private key, or what a player's seat is kept by.
#[derive(Clone)]
pub struct Secret(pub(crate) [u8; 32]);

impl Secret {
    /// A new one, from the operating system.
    pub fn random() -> Self {
        Self(ring::rand::generate(&SystemRandom::new()).expect("the system has random numbers").expose())
    }

    /// Reads the file, or makes it, so that only its owner can read it.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let failed = |error: io::Error| {
            let problem = Diagnostic::error(format!("cannot keep a key: {error}")).in_file(path.display());
            problem.help("check that the folder can be written to")
        };
        if !path.exists() {
            create_key_file(path).map_err(failed)?;
        }
        let is_right_size = fs::metadata(path).map_err(failed)?.len() == 32;
        if is_right_size && let Ok(bytes) = fs::read(path).map_err(failed)?.try_into() {
            return Ok(Self(bytes));
        }
        let problem = Diagnostic::error("this is not a key, which has exactly 32 bytes").in_file(path.display());
        Err(problem.help("restore it from a copy, or name a file that does not exist to get a new one"))
    }

    /// What players see of a server that has this key.
    pub fn public_key(&self) -> PublicKey {
        let pair = Ed25519KeyPair::from_seed_unchecked(&self.0).expect("any 32 bytes are a seed");
        PublicKey(pair.public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes"))
    }

    /// Bytes that only the holder can make from `context`, and that say nothing of the secret or of other contexts.
    #[doc(hidden)]
    pub fn derive(&self, context: &[u8]) -> [u8; 32] {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), context);
        tag.as_ref().try_into().expect("SHA-256 gives 32 bytes")
    }
}

fn create_key_file(path: &Path) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Secret::random().0)?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        // Another process was first, and both must use its key.
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").finish_non_exhaustive()
    }
}

/// A server's Ed25519 key, which is written as 64 hexadecimal digits. A player who pins it talks to no other server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("fingerprint", "pin"))]
pub struct PublicKey(pub(crate) [u8; 32]);

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for byte in self.0 {
            write!(f, "{byte:02x}")?;
        }
        Ok(())
    }
}

impl FromStr for PublicKey {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let digits: Option<Vec<u32>> = text.trim().chars().map(|digit| digit.to_digit(16)).collect();
        match digits {
            Some(digits) if digits.len() == 64 => {
                Ok(Self(std::array::from_fn(|index| (digits[2 * index] * 16 + digits[2 * index + 1]) as u8)))
            }
            _ => Err(Diagnostic::error("a server's key has 64 hexadecimal digits")
                .help("copy the one that the server prints when it starts")),
        }
    }
}
