//! One GUI, laid out. It is arranged again when its controls, its size or what it follows change, or it is scrolled.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;

use super::edited_field::FieldLook;
use super::following::Locator;
use super::side::{GuiSource, Side};
use super::target::{ControlKey, Target};
use crate::canvas::Canvas;
use crate::gui::{Arrangement, Control, ControlId, GuiMode, Media, PlacedControl, Requests, ScrollList, Surroundings};
use crate::rect::Rect;

/// Where a GUI is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GuiLayer {
    /// Over the whole picture, behind the scene.
    Background,
    /// On a mesh in the scene.
    World,
    /// Over the whole picture, in front of the scene.
    Foreground,
}

pub(super) struct GuiLayout {
    pub source: GuiSource,
    /// In the GUI's own units.
    pub size: Vec2,
    pub arrangement: Arrangement,
    /// Whether `arrangement` is out of date.
    pub is_stale: bool,
    /// The index of the frontmost visible modal panel.
    pub modal_panel: Option<usize>,
    /// The placed controls that no modal panel shuts out.
    pub reachable: Range<usize>,
    /// The game's requests that have been carried out.
    pub fulfilled: Requests,
    pub painted: RefCell<Option<(Highlights, Rc<Canvas>)>>,
}

/// What the player is doing, as far as it shows in a GUI's picture.
#[derive(Clone, PartialEq)]
pub(super) struct Highlights {
    pub hovered: Option<Target>,
    pub pressed: Option<Target>,
    pub focused: Option<Target>,
    pub carried: Option<ControlKey>,
    pub scrolled: Option<ControlKey>,
    /// Set if one of its own text fields is being edited.
    pub edited: Option<FieldLook>,
}

/// What a point of a GUI lies on.
pub(super) enum Hit {
    /// The placed control with this index, which is what was looked for.
    Wanted(usize),
    /// Another, which shields all behind it.
    Other,
    Nothing,
}

impl GuiLayout {
    pub fn new(source: GuiSource) -> Self {
        Self {
            source,
            size: Vec2::ZERO,
            arrangement: Arrangement::default(),
            is_stale: true,
            modal_panel: None,
            reachable: 0..0,
            fulfilled: Requests::default(),
            painted: RefCell::default(),
        }
    }

    /// Takes the GUI as it now is, and notes whether it must be arranged again.
    pub fn update(&mut self, source: GuiSource, locator: Locator) {
        let size = source.gui.size(locator.view.size);
        // Every edit of a control makes a new root, so the same pointer means the same controls.
        self.is_stale |= size != self.size
            || !Arc::ptr_eq(&source.gui.root, &self.source.gui.root)
            || source.gui.mode != self.source.gui.mode;
        self.size = size;
        self.source = source;

        let has_moved =
            |(control, point): &(Arc<Control>, Option<Vec2>)| locate(&self.source, size, control, locator) != *point;
        self.is_stale = self.is_stale || self.arrangement.followers.iter().any(has_moved);
    }

    pub fn arrange(&mut self, media: &mut dyn Media, locator: Locator) {
        let Self { source, size, .. } = self;
        let locate = |control: &Control| locate(source, *size, control, locator);
        let world_area = locator.view.area.scaled(*size);
        self.arrangement.arrange(&source.gui, &mut Surroundings { size: *size, media, world_area, locate: &locate });

        self.modal_panel =
            self.placed()[..self.arrangement.options_start].iter().rposition(|placed| placed.control.modal);
        self.is_stale = false;
        self.painted.take();
    }

    pub fn placed(&self) -> &[PlacedControl] {
        &self.arrangement.placed
    }

    pub fn is_fullscreen(&self) -> bool {
        self.source.gui.mode == GuiMode::Fullscreen
    }

    pub fn layer(&self) -> GuiLayer {
        match self.source.gui.mode {
            GuiMode::Mesh => GuiLayer::World,
            GuiMode::Fullscreen if self.source.gui.foreground => GuiLayer::Foreground,
            GuiMode::Fullscreen => GuiLayer::Background,
        }
    }

    /// The key for its control of this name.
    pub fn key(&self, name: &str) -> ControlKey {
        let GuiSource { side, entity, gui, .. } = &self.source;
        ControlKey { side: *side, id: ControlId { entity: *entity, gui: gui.row, name: name.into() } }
    }

    /// Whether `key` is for a control of this GUI.
    pub fn has(&self, key: &ControlKey) -> bool {
        let GuiSource { side, entity, gui, .. } = &self.source;
        (*side, *entity, gui.row) == (key.side, key.id.entity, key.id.gui)
    }

    /// The index of the placed control of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.placed().iter().position(|placed| placed.control.name == name)
    }

    /// The tree that has a control of this name, and the path to it there. It need not be laid out.
    pub fn path_to(&self, name: &str) -> Option<(Arc<Control>, Vec<usize>)> {
        if let Some(path) = self.source.gui.path_to(name) {
            return Some((self.source.gui.root.clone(), path));
        }
        let options = self.arrangement.options_root()?;
        Some((options.clone(), options.path_to(name)?))
    }

    /// The position of the scrolling panel at `index`, to change it. The GUI must then be arranged again.
    pub fn list_mut(&mut self, index: usize) -> Option<&mut ScrollList> {
        self.is_stale = true;
        let Arrangement { placed, lists, .. } = &mut self.arrangement;
        lists.get_mut(&placed[index].control.name)
    }

    /// The controls that are enabled and that no modal panel shuts out, with their indices, back to front.
    pub fn reachable_controls(&self) -> impl DoubleEndedIterator<Item = (usize, &PlacedControl)> {
        self.reachable.clone().map(|index| (index, &self.placed()[index])).filter(|(_, placed)| placed.style.enabled)
    }

    /// The indices of the panels that scroll the control at `index`, from the nearest outwards. If it scrolls too, it
    /// is the first.
    pub fn panels_around(&self, index: usize) -> impl Iterator<Item = usize> {
        let placed = self.placed();
        let nearest = if placed[index].control.scrolls() { Some(index) } else { placed[index].scrolled_by };
        std::iter::successors(nearest, |&panel| placed[panel].scrolled_by)
    }

    /// Looks for the frontmost control at `point`, which is in the GUI's own units, that `is_wanted`.
    pub fn hit(&self, point: Vec2, is_wanted: &dyn Fn(&PlacedControl) -> bool) -> Hit {
        // The control that is in the way. Only those around it can still be hit.
        let mut shield = None;
        let mut is_on_local_panel = false;
        for index in self.reachable.clone().rev() {
            let placed = &self.placed()[index];
            if !placed.shown_rect().contains(point) || shield.is_some_and(|shield| placed.subtree_end <= shield) {
                continue;
            }
            if is_wanted(placed) {
                return Hit::Wanted(index);
            }
            if placed.is_usable() {
                shield.get_or_insert(index);
            }
            // The plain panels of a shared GUI let clicks through to other GUIs, and released games may rely on that.
            is_on_local_panel |= self.source.side == Side::Local && self.hides_the_scene(placed);
        }
        if shield.is_some() || is_on_local_panel { Hit::Other } else { Hit::Nothing }
    }

    /// Whether the player would take a click on this plain control for one on the interface. A health bar is a part of
    /// the scene, and so is a tint over the whole picture.
    pub fn hides_the_scene(&self, placed: &PlacedControl) -> bool {
        let covers_all = placed.rect.grown(1.0).size().cmpge(self.size).all();
        placed.is_solid() && !placed.is_following && !covers_all
    }

    /// Converts from the GUI's own units, for a picture of this many pixels.
    pub fn to_pixels(&self, rect: Rect, picture: Vec2) -> Rect {
        Rect { min: rect.min * picture / self.size, max: rect.max * picture / self.size }
    }
}

/// The point that a control follows, in a GUI of this size. A GUI on a mesh has no such point.
fn locate(source: &GuiSource, size: Vec2, control: &Control, locator: Locator) -> Option<Vec2> {
    if source.gui.mode != GuiMode::Fullscreen {
        return None;
    }
    Some(locator.locate(control, source.owner)? * size)
}
