//! The kind of context that the renderer needs, with or without a window.

use std::error::Error;

use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::Display;
use glutin::prelude::{GlConfig, GlDisplay};

/// OpenGL 3.3, with the core profile.
pub(super) fn attributes() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
}

/// The plainest configuration that matches `template`, since the renderer has its own depth buffer and multisampling.
///
/// # Safety
/// If `template` names a window, that must be open.
pub(super) unsafe fn choose_config(
    display: &Display,
    template: ConfigTemplateBuilder,
) -> Result<Config, Box<dyn Error>> {
    let template = template.with_api(Api::OPENGL).with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    // SAFETY: the caller has promised it.
    let configs = unsafe { display.find_configs(template.build()) }?;
    let plainest = configs.min_by_key(|config| (config.num_samples(), config.alpha_size(), config.depth_size()));
    Ok(plainest.ok_or("the driver has no OpenGL configuration")?)
}
