//! The content of a file, shared without copying.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// The most bytes that are read from one file.
pub(crate) const MAX_FILE_BYTES: u64 = 2 << 30;

/// A file's content. Cloning copies nothing.
#[derive(Clone)]
pub struct Bytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}

macro_rules! bytes_from {
    ($($owner:ty),*) => {$(
        impl From<$owner> for Bytes {
            fn from(bytes: $owner) -> Self {
                Self(Arc::new(bytes))
            }
        }
    )*};
}
bytes_from!(Vec<u8>, String, Arc<[u8]>, &'static [u8], &'static str);

impl<const N: usize> From<&'static [u8; N]> for Bytes {
    fn from(bytes: &'static [u8; N]) -> Self {
        Self(Arc::new(bytes))
    }
}
