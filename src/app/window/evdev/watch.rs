//! Noticing devices as they are plugged in. udev would announce them, but a sandbox such as Steam's does not hear it.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The files that were there at the last look, each with the time of its last change of status.
#[derive(Default)]
pub(super) struct DeviceFiles(BTreeSet<(PathBuf, i64, i64)>);

impl DeviceFiles {
    /// The event devices that are new since the last call. So is one whose permissions have changed, since the user
    /// is allowed to open a pad only some time after it appears.
    pub(super) fn new_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut present = BTreeSet::new();
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(b"event")
                && let Ok(status) = entry.metadata()
            {
                present.insert((entry.path(), status.ctime(), status.ctime_nsec()));
            }
        }
        let new = present.difference(&self.0).map(|(path, ..)| path.clone()).collect();
        self.0 = present;
        new
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_device_is_new_when_it_appears_and_when_its_permissions_change() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("input");
        let mut files = DeviceFiles::default();
        assert!(files.new_in(&folder).is_empty());

        fs::create_dir(&folder).unwrap();
        for name in ["event3", "js0", "mouse0"] {
            fs::write(folder.join(name), "").unwrap();
        }
        assert_eq!(files.new_in(&folder), [folder.join("event3")]);
        assert!(files.new_in(&folder).is_empty());

        // A file's times may be as coarse as 10 ms.
        std::thread::sleep(std::time::Duration::from_millis(20));
        fs::set_permissions(folder.join("event3"), Permissions::from_mode(0o660)).unwrap();
        fs::write(folder.join("event4"), "").unwrap();
        assert_eq!(files.new_in(&folder), [folder.join("event3"), folder.join("event4")]);
    }
}
