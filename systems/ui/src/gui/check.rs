//! The limits of a control's fields, and of a whole tree of controls.

use tickstone_data::ValueError;
use tickstone_data::range::{MAX_LENGTH, all_within, field_error, within};

use super::control::{Control, ControlKind};
use crate::text::{check_fallback_fonts, check_spans};

/// The most controls in one GUI.
const MAX_CONTROLS: usize = 100_000;
/// The deepest that controls may lie inside each other.
const MAX_NESTING: usize = 24;
const MAX_COLUMNS: u32 = 256;
const MAX_OPTIONS: usize = 4096;
const MAX_ACCEPTED_KINDS: usize = 64;
/// The greatest size of a slider's or progress bar's numbers. It leaves room to subtract them without overflow.
const MAX_VALUE: f32 = 1e30;

/// Checks `root` and all inside it. `children_key` is the field under which the root's children are written.
pub(super) fn check_tree(root: &Control, children_key: &str) -> Result<(), ValueError> {
    check_subtree(root, children_key, 0, &mut 0)
}

/// Checks a control that lies `depth` below its root. `count` has the GUI's other controls and this one, and gains
/// those inside it.
pub(super) fn check_subtree(
    control: &Control,
    children_key: &str,
    depth: usize,
    count: &mut usize,
) -> Result<(), ValueError> {
    control.check()?;

    *count += control.children.len();
    if *count > MAX_CONTROLS {
        let problem = format!("brings the GUI to more than {MAX_CONTROLS} controls");
        return Err(field_error(children_key, &problem).help("split it into several GUIs"));
    }
    if depth + usize::from(!control.children.is_empty()) > MAX_NESTING {
        let problem = format!("lies more than {MAX_NESTING} controls deep");
        return Err(field_error(children_key, &problem).help("use fewer panels"));
    }

    for (index, child) in control.children.iter().enumerate() {
        check_subtree(child, "children", depth + 1, count).map_err(|error| error.inside(index).inside(children_key))?;
    }
    Ok(())
}

impl Control {
    /// Checks this control's own fields.
    pub(crate) fn check(&self) -> Result<(), ValueError> {
        within("value", self.value, -MAX_VALUE..=MAX_VALUE)?;
        within("min", self.min, -MAX_VALUE..=MAX_VALUE)?;
        within("max", self.max, -MAX_VALUE..=MAX_VALUE)?;
        if self.max < self.min {
            return Err(field_error("max", &format!("is {}, which is below \"min\", {}", self.max, self.min)));
        }

        all_within("margin", &self.margin.0, -MAX_LENGTH..=MAX_LENGTH)?;
        all_within("offset", &self.offset.to_array(), -MAX_LENGTH..=MAX_LENGTH)?;
        within("step", self.step, 0.0..=MAX_LENGTH)?;
        within("width", self.width.number(), 0.0..=MAX_LENGTH)?;
        within("height", self.height.number(), 0.0..=MAX_LENGTH)?;
        within("grow", self.grow, 0.0..=MAX_LENGTH)?;
        within("gap", self.gap, 0.0..=MAX_LENGTH)?;
        within("border", self.border, 0.0..=MAX_LENGTH)?;
        if let Some(radius) = self.radius {
            within("radius", radius, 0.0..=MAX_LENGTH)?;
        }
        if let Some(padding) = self.padding {
            all_within("padding", &padding.0, 0.0..=MAX_LENGTH)?;
        }

        let colors = [
            ("color", self.color),
            ("accent", self.accent),
            ("outline", self.outline),
            ("background", self.background),
            ("borderColor", self.border_color),
        ];
        for (field, color) in colors {
            if let Some(color) = color {
                color.check(field)?;
            }
        }

        within("opacity", self.opacity, 0.0..=1.0)?;
        if let Some(font_size) = self.font_size {
            within("fontSize", font_size, 1.0..=MAX_LENGTH)?;
        }
        check_fallback_fonts(&self.fallback_fonts)?;
        check_spans(&self.spans)?;
        self.check_text_field()?;
        self.check_extras()
    }

    /// Checks the fields that most controls leave unset.
    fn check_extras(&self) -> Result<(), ValueError> {
        within("columns", self.columns as f32, 0.0..=MAX_COLUMNS as f32)?;
        if let Some(slice) = self.slice {
            all_within("slice", &slice.0, 0.0..=MAX_LENGTH)?;
        }
        if let Some(scale) = self.slice_scale {
            within("sliceScale", scale, 0.0..=MAX_LENGTH)?;
        }
        if let Some(offset) = self.follow_offset {
            all_within("followOffset", &offset.to_array(), -MAX_LENGTH..=MAX_LENGTH)?;
        }
        if self.options.len() > MAX_OPTIONS {
            let problem = format!("has {} items, and may have {MAX_OPTIONS}", self.options.len());
            return Err(field_error("options", &problem).help("show so many as the rows of a panel that scrolls"));
        }
        if self.accepts.len() > MAX_ACCEPTED_KINDS {
            let problem = format!("has {} items, and may have {MAX_ACCEPTED_KINDS}", self.accepts.len());
            return Err(
                field_error("accepts", &problem).help("give things that go to the same places the same \"drag\"")
            );
        }
        if !self.options.is_empty() && self.kind != ControlKind::Dropdown {
            return Err(field_error("options", "is only for a drop-down list").help("set \"type\" to \"dropdown\""));
        }
        if !self.spans.is_empty() && matches!(self.kind, ControlKind::Dropdown | ControlKind::TextField) {
            let error = field_error("spans", "is not for a text field or a drop-down list");
            return Err(error.help("give it a plain \"text\""));
        }
        if self.scrolls() && self.kind != ControlKind::Panel {
            let error = field_error("overflow", "can be \"scroll\" only for a panel");
            return Err(error.help("put this control in a panel that scrolls"));
        }
        Ok(())
    }
}
