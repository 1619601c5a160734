//! Finds the public models, worlds and levels that are too large to keep in the repository.

use std::path::PathBuf;

/// The folder that `TICKSTONE_TEST_DATA` names.
///
/// The calling test must have `test_data` in its name, so that a run without the folder can skip it.
pub fn test_data() -> PathBuf {
    // A test's thread is named after the test, unless the tests run one by one on the main thread.
    let thread = std::thread::current();
    let test_name = thread.name().unwrap_or_default();
    assert!(test_name == "main" || test_name.contains("test_data"), "put `test_data` in the name of `{test_name}`");

    std::env::var_os("TICKSTONE_TEST_DATA").expect("TICKSTONE_TEST_DATA names the folder of test data").into()
}
