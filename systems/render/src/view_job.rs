//! A view as one frame draws it: its eyes, and where their pictures go.

use std::rc::Rc;

use glium::texture::{CubeLayer, Cubemap};
use glium::{Rect, Texture2d};

use crate::{Item, Viewpoint};

/// What an eye's picture is drawn on.
#[derive(Clone)]
pub(crate) enum Destination {
    Screen,
    Texture(Rc<Texture2d>),
    /// Takes linear light, with no post-processing.
    CubeFace(Rc<Cubemap>, CubeLayer),
}

impl Destination {
    /// Whether the picture is for a reflection probe.
    pub fn is_capture(&self) -> bool {
        matches!(self, Self::CubeFace(..))
    }
}

/// One picture of a view.
pub(crate) struct EyeJob {
    pub viewpoint: Viewpoint,
    pub destination: Destination,
    /// The part of the destination to fill.
    pub area: Rect,
}

/// Eyes that are culled together and share their shadow maps.
pub(crate) struct ViewJob {
    /// There is at least one, and their areas are all the same size.
    pub eyes: Vec<EyeJob>,
    /// Says which items the view shows.
    pub filter: Box<dyn Fn(&Item) -> bool + Sync>,
}

impl ViewJob {
    pub fn is_on_screen(&self) -> bool {
        matches!(self.eyes[0].destination, Destination::Screen)
    }

    pub fn is_capture(&self) -> bool {
        self.eyes[0].destination.is_capture()
    }
}
