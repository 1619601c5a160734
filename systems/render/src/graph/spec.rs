//! What a pass declares about itself.

use std::borrow::Cow;

use glam::UVec2;

/// The name of a pass, a resource or a uniform.
pub type Name = Cow<'static, str>;

/// The picture so far: linear light until [`Stage::ToneMap`], sRGB from there on.
pub const COLOR: &str = "color";
/// The depth of everything opaque in rendering group 0.
pub const DEPTH: &str = "depth";

/// When a pass runs. Within a stage, passes run in the order declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Once for a view, before any of its eyes: shadow maps and other shared work.
    Prepare,
    /// Assigning lights for one eye.
    Lights,
    /// Solid geometry.
    Opaque,
    /// Filling what solid geometry left empty.
    Sky,
    /// Effects that must not touch transparent things, such as ambient occlusion.
    AfterOpaque,
    /// Blended geometry, then the higher rendering groups. A reflection probe's picture ends here.
    Transparent,
    /// Effects on linear light.
    Hdr,
    /// From linear light to sRGB.
    ToneMap,
    /// Effects on the sRGB picture.
    Display,
    /// From the size of the scene to that of the view.
    #[doc(hidden)]
    Enlarge,
    /// Once a frame, after every view, straight onto the whole output. These passes use no targets.
    Overlay,
}

/// What the pixels of a target hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Linear RGBA, as half floats.
    Hdr,
    /// RGBA, eight bits each, stored as written.
    Rgba8,
    /// One channel of eight bits.
    R8,
    /// Depth.
    Depth,
}

/// How large a target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// The size at which the world is drawn, divided by this.
    Scene(u32),
    /// The size of the view, even where the world is drawn with fewer pixels.
    #[doc(hidden)]
    View,
    /// This many pixels.
    Fixed(UVec2),
}

/// A transient texture, which the graph takes from a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// What its pixels hold.
    pub format: Format,
    /// How large it is.
    pub size: Size,
    /// Samples per pixel. A pass that reads a multisampled target gets it resolved.
    pub samples: u32,
}

impl Target {
    /// Linear light at the size of the scene.
    pub const HDR: Self = Self::new(Format::Hdr, Size::Scene(1));
    /// Depth at the size of the scene.
    pub const DEPTH: Self = Self::new(Format::Depth, Size::Scene(1));
    /// A finished picture at the size of the scene. The last is enlarged if the view is larger.
    pub const DISPLAY: Self = Self::new(Format::Rgba8, Size::Scene(1));
    /// A finished picture that needs no enlarging.
    pub(crate) const ENLARGED: Self = Self::new(Format::Rgba8, Size::View);

    /// A target with one sample per pixel.
    pub const fn new(format: Format, size: Size) -> Self {
        Self { format, size, samples: 1 }
    }

    /// The same target with several samples per pixel.
    pub const fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }
}

/// One use of a resource by a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Holds the name of its sampler, if that is not `u_NAME`.
    Read(Option<&'static str>),
    ReadIfWritten,
    Create(Target),
    DrawOn,
    /// Writes something that the pass's feature owns. The graph only tracks who needs it.
    Write,
}

/// Everything about a pass that planning depends on. Equal specs give equal plans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PassSpec {
    pub name: Name,
    pub stage: Stage,
    pub uses: Vec<(Name, Access)>,
    /// Runs even if nothing reads what it writes.
    pub keep: bool,
}
