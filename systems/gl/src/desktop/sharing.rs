//! What lets a second context share the objects of a first.

use glutin::config::Config;
use glutin::context::{AsRawContext, RawContext};

/// What a second context needs to share a first one's textures.
#[derive(Clone)]
pub struct Sharing {
    pub(crate) config: Config,
    context: RawContext,
}

// SAFETY: the context's handle is only given to the driver, which takes it on any thread.
unsafe impl Send for Sharing {}

impl Sharing {
    /// For a context that was made with `config`.
    pub(crate) fn new(config: Config, context: &impl AsRawContext) -> Self {
        Self { config, context: context.raw_context() }
    }
}

impl AsRawContext for Sharing {
    fn raw_context(&self) -> RawContext {
        self.context
    }
}
