//! What only local scripts can call, with a file for each topic.

mod commands;
mod frame;

use tickstone_script::Api;

/// The order of these calls is the order of the sections in the script reference.
pub(super) fn bind(api: &mut Api) {
    api.adding(|api| {
        frame::bind(api);
        commands::bind(api);
    });
}
