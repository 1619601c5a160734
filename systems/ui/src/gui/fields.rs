//! A control's fields by the names that GUI files use, for scripts.

use std::sync::Arc;

use tickstone_data::{Reader, Value, ValueError, suggestion};

use super::control::Control;

impl Control {
    /// Reads a control as a GUI file writes one. An unknown field is an error.
    #[doc(hidden)]
    pub fn from_value(value: &Value) -> Result<Self, ValueError> {
        let reader = Reader::new();
        let control = reader.read(value)?;
        match reader.into_warnings().into_iter().next() {
            Some(unknown_field) => Err(unknown_field),
            None => Ok(control),
        }
    }

    /// One field, by its name in any case and with or without underscores.
    #[doc(hidden)]
    pub fn field(&self, name: &str) -> Result<Value, ValueError> {
        match name {
            // Scripts read these three on every tick, so they skip the conversion of the whole control.
            "text" => Ok(self.text.as_str().into()),
            "value" if self.is_text_field() => self.field("text"),
            "value" => Ok(self.value.into()),
            "visible" => Ok(self.visible.into()),
            _ if Self::is_children_field(name) => Value::of_every_field(&self.children),
            _ => {
                let fields = self.to_value_without_children()?;
                fields.get(name).cloned().ok_or_else(|| unknown_field(name, &fields))
            }
        }
    }

    /// Sets one field, as [`field`](Self::field) names it. A value of the wrong type changes nothing.
    #[doc(hidden)]
    pub fn set_field(&mut self, name: &str, value: Value) -> Result<(), ValueError> {
        match (name, value) {
            // Scripts set these three on every tick, so they skip the conversion of the whole control.
            ("text", Value::Text(text)) => self.text = (*text).into(),
            ("value", value) if self.is_text_field() => self.set_field("text", value)?,
            ("value", Value::Float(number)) => self.value = number as f32,
            ("visible", Value::Bool(visible)) => self.visible = visible,
            (_, value) => self.set_any_field(name, value)?,
        }
        Ok(())
    }

    /// Whether this is a name for `children`, the one field whose cost grows with what is inside the control.
    #[doc(hidden)]
    pub fn is_children_field(name: &str) -> bool {
        name.chars().filter(|&letter| letter != '_').flat_map(char::to_lowercase).eq("children".chars())
    }

    /// Calls `change` on the path of each image and font: its own, and those of all inside it.
    #[doc(hidden)]
    pub fn edit_paths<E>(&mut self, change: &mut impl FnMut(&mut Arc<str>) -> Result<(), E>) -> Result<(), E> {
        if let Some(image) = &mut self.image {
            change(image)?;
        }
        for font in self.font.iter_mut().chain(&mut self.fallback_fonts) {
            change(font)?;
        }
        for child in &mut self.children {
            Arc::make_mut(child).edit_paths(change)?;
        }
        Ok(())
    }

    /// Writes the control out, replaces the field and reads it back, so that the field takes what it would in a file.
    fn set_any_field(&mut self, name: &str, value: Value) -> Result<(), ValueError> {
        let wanted = normalized(name);
        let mut fields = self.to_value_without_children()?;
        let Value::Map(map) = &mut fields else { unreachable!("a struct becomes a map") };
        let Some(key) = map.keys().find(|key| normalized(key) == wanted).cloned() else {
            return Err(unknown_field(name, &fields));
        };
        map.insert(key, value);

        let mut changed = Self::from_value(&fields)?;
        if wanted != "children" {
            changed.children = std::mem::take(&mut self.children);
        }
        *self = changed;
        Ok(())
    }

    fn to_value_without_children(&self) -> Result<Value, ValueError> {
        Value::of_every_field(&self.without_children())
    }
}

/// Makes `font_size` and `fontSize` equal.
fn normalized(field: &str) -> String {
    field.replace('_', "").to_lowercase()
}

fn unknown_field(name: &str, fields: &Value) -> ValueError {
    let known: Vec<_> = match fields.as_map() {
        Some(map) => map.keys().collect(),
        None => Vec::new(),
    };
    ValueError::new(format!("a control has no field \"{name}\"")).help(suggestion(name, "fields", known))
}
