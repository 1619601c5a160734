//! What only local scripts can call, with a file for each topic.

mod camera;
mod commands;
mod frame;
mod markers;
mod online;
mod pointing;
mod settings;
mod slots;
mod window;

use tickstone_script::Api;

/// The order of these calls is the order of the sections in the script reference.
pub(super) fn bind(api: &mut Api) {
    api.adding(|api| {
        frame::bind(api);
        pointing::bind(api);
        camera::bind(api);
        markers::bind(api);
        commands::bind(api);
        settings::bind(api);
        slots::bind(api);
        window::bind(api);
        online::bind(api);
    });
}
