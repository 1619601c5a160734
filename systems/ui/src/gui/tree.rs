//! The rules for a whole tree of controls: its limits, and unique names.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickstone_data::ValueError;
use tickstone_data::range::field_error;

use super::control::Control;

/// The most controls in one GUI.
const MAX_CONTROLS: usize = 4096;
/// The deepest that controls may lie inside each other.
const MAX_NESTING: usize = 24;

/// Checks `root` and all inside it. `children_key` is the field under which the root's children are written.
pub(super) fn check_tree(root: &Control, children_key: &str) -> Result<(), ValueError> {
    let mut count = 0;
    check_subtree(root, children_key, 0, &mut count)
}

fn check_subtree(control: &Control, children_key: &str, depth: usize, count: &mut usize) -> Result<(), ValueError> {
    control.check()?;

    *count += control.children.len();
    if *count > MAX_CONTROLS {
        let problem = format!("brings the GUI to more than {MAX_CONTROLS} controls");
        return Err(field_error(children_key, &problem).help("split it into several GUIs"));
    }
    if depth >= MAX_NESTING && !control.children.is_empty() {
        let problem = format!("lies more than {MAX_NESTING} controls deep");
        return Err(field_error(children_key, &problem).help("use fewer panels"));
    }

    for (index, child) in control.children.iter().enumerate() {
        check_subtree(child, "children", depth + 1, count).map_err(|error| error.inside(index).inside(children_key))?;
    }
    Ok(())
}

/// Applies [`make_name_unique`] to `control` and all inside it.
pub(super) fn make_names_unique(control: &mut Control, taken: &mut BTreeSet<String>) {
    make_name_unique(control, taken);
    for child in &mut control.children {
        make_names_unique(Arc::make_mut(child), taken);
    }
}

/// Names an unnamed button after its text, and numbers a name that is taken. The message stays as it was.
///
/// A recording knows a control only by its name, so each one that can be used needs a name of its own.
pub(super) fn make_name_unique(control: &mut Control, taken: &mut BTreeSet<String>) {
    if control.name.is_empty() {
        if !control.is_interactive() {
            return;
        }
        control.name = if control.text.is_empty() { format!("{:?}", control.kind) } else { control.text.clone() };
    }

    // The message defaults to the name, so it must be written down before the name changes.
    if taken.contains(&control.name) && control.message.is_none() {
        control.message = Some(control.name.clone());
    }
    while taken.contains(&control.name) {
        control.name = format!("{}#{}", control.name, taken.len());
    }
    taken.insert(control.name.clone());
}
