//! What the tests share.

mod certificates;
mod dump;
mod keys;
mod manual;
mod process;
mod project;
mod samples;
mod sealed_files;
mod test_data;
mod web_server;

pub use certificates::write_certificates;
pub use dump::{entities, entity, position};
pub use keys::press_keys;
pub use manual::code_blocks;
pub use process::{CommandResult, RunningCommand, assert_says, example, run_command, wait_until};
pub use project::Project;
pub use samples::{HERO, INPUT, LEVEL, png};
pub use sealed_files::{recording_blocks, recording_of, seal, unseal};
pub use test_data::test_data;
pub use web_server::WebServer;
