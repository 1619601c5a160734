//! What a server and a player know each other by.

use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use tickstone_data::Diagnostic;
use tickstone_platform::fs;

use crate::key_file;

/// 32 random bytes that never leave their machine: a server's private key, or what a player's seat is kept by.
#[derive(Clone)]
pub struct Secret(pub(crate) [u8; 32]);

impl Secret {
    /// A new one, from the operating system.
    pub fn random() -> Self {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the system has random numbers");
        Self(bytes)
    }

    /// Reads the file, or makes it, so that only its owner can read it.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let failed = |error: io::Error| {
            let problem = Diagnostic::error(format!("cannot keep a key: {error}")).in_file(path.display());
            problem.help("check that the folder can be written to")
        };
        if !fs::exists(path) {
            key_file::create(path, &Self::random().0).map_err(failed)?;
        }
        let is_right_size = fs::metadata(path).map_err(failed)?.len() == 32;
        if is_right_size && let Ok(bytes) = fs::read(path).map_err(failed)?.try_into() {
            return Ok(Self(bytes));
        }
        let problem = Diagnostic::error("this is not a key, which has exactly 32 bytes").in_file(path.display());
        Err(problem.help("restore it from a copy, or name a file that does not exist to get a new one"))
    }

    /// Bytes that only the holder can make from `context`, and that say nothing of the secret or of other contexts.
    #[doc(hidden)]
    pub fn derive(&self, context: &[u8]) -> [u8; 32] {
        hmac_sha256::HMAC::mac(context, self.0)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The second case of RFC 4231. HMAC pads a short key with zeros.
    #[test]
    fn derived_bytes_are_hmac_sha_256() {
        let mut key = [0; 32];
        key[..4].copy_from_slice(b"Jefe");
        let derived = PublicKey(Secret(key).derive(b"what do ya want for nothing?"));
        assert_eq!(derived.to_string(), "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    }
}
