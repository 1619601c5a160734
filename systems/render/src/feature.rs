//! The trait that extends the renderer, and the ordered list of its implementations.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use crate::pass::ItemOwners;
use crate::{Error, Frame, Gpu, Graph, Pass, Result};

/// One effect, or one kind of thing to draw. Everything that the renderer does by default is a feature.
///
/// A feature that draws geometry implements [`submit`](Self::submit) and [`draw`](Self::draw), and gets culling,
/// sorting, layers, shadows, probes and every view. One that needs passes of its own implements
/// [`declare`](Self::declare) and [`execute`](Self::execute). An error is reported once and the frame goes on.
#[allow(unused_variables, reason = "the default methods name their parameters for the documentation")]
pub trait Feature: Any {
    /// The name by which it is found, switched and removed.
    fn name(&self) -> &str;

    /// Called once, when the feature is added.
    fn set_up(&mut self, gpu: &Gpu) -> Result {
        Ok(())
    }

    /// Called once, when the feature is removed or the renderer is dropped.
    fn dispose(&mut self, gpu: &Gpu) {}

    /// Submits this frame's geometry through [`Frame::submit`].
    fn submit(&mut self, frame: &mut Frame) -> Result {
        Ok(())
    }

    /// Called each frame, after every feature has submitted and the before-frame hooks have run.
    fn update(&mut self, frame: &mut Frame) -> Result {
        Ok(())
    }

    /// Declares this frame's passes. A feature with nothing to do declares none, and then costs nothing.
    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {}

    /// Runs one of the passes that it declared; [`Pass::name`] says which.
    fn execute(&mut self, pass: &mut Pass) -> Result {
        Ok(())
    }

    /// Draws the submitted items with these ids, in this order, for [`Pass::phase`].
    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        Ok(())
    }
}

pub(crate) struct FeatureEntry {
    pub name: String,
    pub enabled: bool,
    /// It is in a cell because one feature's pass draws the items of the others.
    pub feature: RefCell<Box<dyn Feature>>,
}

/// A renderer's features, in order.
pub struct Features {
    gpu: Rc<Gpu>,
    pub(crate) entries: Vec<FeatureEntry>,
}

impl Features {
    pub(crate) fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, entries: Vec::new() }
    }

    /// Sets a feature up and puts it last. Fails if its name is taken.
    pub fn add(&mut self, feature: impl Feature) -> Result {
        self.insert(self.entries.len(), Box::new(feature))
    }

    /// Sets a feature up and puts it before the one named `next`.
    pub fn insert_before(&mut self, next: &str, feature: impl Feature) -> Result {
        self.insert(self.position(next)?, Box::new(feature))
    }

    /// Disposes of a feature.
    pub fn remove(&mut self, name: &str) -> Result {
        let entry = self.entries.remove(self.position(name)?);
        entry.feature.borrow_mut().dispose(&self.gpu);
        Ok(())
    }

    /// The feature of that name, if it is a `T`.
    pub fn get_mut<T: Feature>(&mut self, name: &str) -> Option<&mut T> {
        let entry = self.entries.iter_mut().find(|entry| entry.name == name)?;
        let feature: &mut dyn Any = &mut **entry.feature.get_mut();
        feature.downcast_mut()
    }

    /// Switches a feature on or off. One that is off keeps its state and is not called.
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result {
        let index = self.position(name)?;
        self.entries[index].enabled = enabled;
        Ok(())
    }

    /// Each feature's name, and whether it is on.
    pub fn list(&self) -> impl Iterator<Item = (&str, bool)> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.enabled))
    }

    pub(crate) fn enabled(&self) -> impl Iterator<Item = (usize, &FeatureEntry)> {
        self.entries.iter().enumerate().filter(|(_, entry)| entry.enabled)
    }

    fn position(&self, name: &str) -> Result<usize> {
        if let Some(index) = self.entries.iter().position(|entry| entry.name == name) {
            return Ok(index);
        }
        let names: Vec<_> = self.list().map(|(name, _)| name).collect();
        Err(Error::new(format!("there is no render feature \"{name}\"; there are {}", names.join(", "))))
    }

    fn insert(&mut self, index: usize, mut feature: Box<dyn Feature>) -> Result {
        let name = feature.name().to_owned();
        if self.position(&name).is_ok() {
            return Err(Error::new(format!("there is already a render feature \"{name}\"; remove it first")));
        }
        feature.set_up(&self.gpu)?;
        self.entries.insert(index, FeatureEntry { name, enabled: true, feature: RefCell::new(feature) });
        Ok(())
    }
}

impl ItemOwners for Features {
    fn name(&self, feature: usize) -> &str {
        &self.entries[feature].name
    }

    fn draw(&self, feature: usize, pass: &mut Pass, ids: &[u32]) -> Result {
        // The feature is already borrowed if this call comes from its own `execute`.
        match self.entries[feature].feature.try_borrow_mut() {
            Ok(mut feature) => feature.draw(pass, ids),
            Err(_) => Err(Error::new("its own pass asked for its items; give that pass a closure with `run`")),
        }
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.list()).finish()
    }
}

impl Drop for Features {
    fn drop(&mut self) {
        for entry in self.entries.iter_mut().rev() {
            entry.feature.get_mut().dispose(&self.gpu);
        }
    }
}
