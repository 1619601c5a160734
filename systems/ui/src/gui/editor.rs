//! Changes one control of a GUI, at a cost that does not grow with the others, and keeps the tree valid.

use std::sync::{Arc, MutexGuard};

use tickstone_data::ValueError;

use super::check::{check_subtree, check_tree};
use super::component::Gui;
use super::control::Control;
use super::index::TreeIndex;
use super::names::Namer;

/// Moving this many siblings along takes about as long as looking at one control.
const SIBLINGS_PER_VISIT: usize = 64;

/// A change that is refused leaves the GUI as it was.
pub(super) struct Editor<'a> {
    root: &'a mut Arc<Control>,
    index: MutexGuard<'a, TreeIndex>,
    /// To the control that is being changed.
    path: Vec<usize>,
    /// The number of controls that were looked at. It depends only on the tree, so scripts can be charged for it.
    pub visited: usize,
}

impl<'a> Editor<'a> {
    /// An editor for the first control of this name, if there is one.
    pub fn open(gui: &'a mut Gui, name: &str) -> Option<Self> {
        let index = gui.index.of(&gui.root);
        let path = index.path_to(&gui.root, name)?;
        let visited = if index.is_well_named { 0 } else { index.controls };
        Some(Self { root: &mut gui.root, index, path, visited })
    }

    /// Gives the control every field of `fields` but `children`.
    pub fn set_fields(&mut self, mut fields: Control) -> Result<(), ValueError> {
        fields.children.clear();
        let old = self.control();
        if fields.name != old.name {
            fields.children.clone_from(&old.children);
            return self.put(&self.path.clone(), fields);
        }
        // Scripts set the same text on every tick. Keeping the old control keeps its layout too.
        if fields == old.without_children() {
            return Ok(());
        }
        fields.check()?;
        if self.path.is_empty() && fields.needs_name() != old.needs_name() || fields.scrolls() != old.scrolls() {
            // The index will be made again.
            self.visited += self.index.controls;
        }

        let control = make_mut_at(self.root, &self.path);
        fields.children = std::mem::take(&mut control.children);
        *control = fields;
        self.index.note_edit(self.root, &self.path);
        Ok(())
    }

    /// Puts `new`, with its children, in the control's place.
    pub fn replace(&mut self, mut new: Control) -> Result<(), ValueError> {
        self.visited += new.children.len() / SIBLINGS_PER_VISIT;
        let old = self.control();
        let same_children = old.children.iter().zip(&new.children).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        if same_children == old.children.len() {
            let added = new.children.len() - same_children;
            if added == 0 {
                return self.set_fields(new);
            }
            if added == 1
                && new.without_children() == old.without_children()
                && let Some(child) = new.children.pop()
            {
                return self.add(Arc::unwrap_or_clone(child));
            }
        }
        if new == *old { Ok(()) } else { self.put(&self.path.clone(), new) }
    }

    /// Gives the control a last child.
    pub fn add(&mut self, child: Control) -> Result<(), ValueError> {
        let mut path = self.path.clone();
        path.push(self.control().children.len());
        self.put(&path, child)
    }

    /// Takes the control out of its GUI. The root is emptied instead.
    pub fn remove(&mut self) -> Result<(), ValueError> {
        let Some((&index, parent)) = self.path.split_last() else {
            return self.replace_root(self.root.without_children());
        };
        if !self.index.is_well_named {
            let name = self.control().name.clone();
            let mut root = self.root.clone();
            while let Some((&index, parent)) = root.path_to(&name).as_deref().and_then(<[_]>::split_last) {
                make_mut_at(&mut root, parent).children.remove(index);
            }
            return self.replace_root(Arc::unwrap_or_clone(root));
        }

        let siblings = &mut make_mut_at(self.root, parent).children;
        siblings.remove(index);
        self.visited += (siblings.len() - index) / SIBLINGS_PER_VISIT;
        self.index.note_removal(self.root, parent, index);
        Ok(())
    }

    fn control(&self) -> &Control {
        let mut control = &**self.root;
        for &index in &self.path {
            control = &control.children[index];
        }
        control
    }

    /// Puts `new` at `path`: in the place of a control, or after the last of its siblings.
    fn put(&mut self, path: &[usize], new: Control) -> Result<(), ValueError> {
        let Some((&index, parent)) = path.split_last() else { return self.replace_root(new) };
        let new = Arc::new(new);
        let Some(new) = self.fit_branch(path, &new) else {
            let mut root = self.root.clone();
            put_child(make_mut_at(&mut root, parent), index, new);
            return self.replace_root(Arc::unwrap_or_clone(root));
        };

        let key = self.index.keys_of(path)[parent.len()];
        put_child(make_mut_at(self.root, parent), index, new);
        // After the last sibling there is nothing to remove.
        self.index.note_removal(self.root, parent, index);
        self.index.note_insertion(self.root, parent, index, key);
        Ok(())
    }

    /// `new` with the names that it gets at `path`. Returns nothing if the whole tree must be gone through: to rename
    /// other controls, or to say where a limit is passed.
    fn fit_branch(&mut self, path: &[usize], new: &Arc<Control>) -> Option<Arc<Control>> {
        if !self.index.is_well_named {
            return None;
        }
        let (&index, parent) = path.split_last()?;
        let mut replaced = 0;
        if let Some(old) = self.root.along(parent).last()?.children.get(index) {
            old.walk(&mut |_| replaced += 1);
        }
        // The limit leaves the root out, so the count is right if it stands for `new`.
        check_subtree(new, "children", path.len(), &mut (self.index.controls - replaced)).ok()?;

        let mut holder = Control { children: vec![new.clone()], ..Control::default() };
        let mut namer = Namer::for_branch(&self.index, path);
        namer.name_children(&mut holder);
        self.visited += replaced + namer.visited;
        if namer.clashes_with_later { None } else { holder.children.pop() }
    }

    /// The index is left to notice this by itself.
    fn replace_root(&mut self, mut root: Control) -> Result<(), ValueError> {
        self.visited += self.index.controls;
        // The root is found by its empty name, so it cannot be renamed.
        root.name.clear();
        check_tree(&root, "children")?;

        let mut namer = Namer::default();
        namer.name_children(&mut root);
        self.visited += namer.visited;
        *self.root = Arc::new(root);
        Ok(())
    }
}

/// The control at `path`. Only those on the way to it stop being shared with snapshots.
fn make_mut_at<'a>(root: &'a mut Arc<Control>, path: &[usize]) -> &'a mut Control {
    let mut control = Arc::make_mut(root);
    for &index in path {
        control = Arc::make_mut(&mut control.children[index]);
    }
    control
}

fn put_child(parent: &mut Control, index: usize, child: Arc<Control>) {
    match parent.children.get_mut(index) {
        Some(old) => *old = child,
        None => parent.children.push(child),
    }
}
