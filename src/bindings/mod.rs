//! The script API of each subsystem. The subsystems themselves know nothing of Rhai.

mod audio;

use tickstone_script::Api;

pub(crate) fn bind(api: &mut Api) {
    audio::bind(api);
}
