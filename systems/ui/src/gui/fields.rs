//! A control's fields by the names that GUI files use, for scripts.

use std::sync::Arc;

use tickstone_data::{Reader, Value, ValueError, suggestion};

use super::Control;

impl Control {
    /// Reads a control as a GUI file writes one. An unknown field is an error.
    #[doc(hidden)]
    pub fn from_value(value: &Value) -> Result<Self, ValueError> {
        let reader = Reader::new();
        let control = reader.read(value)?;
        reader.into_warnings().into_iter().next().map_or(Ok(control), Err)
    }

    /// One field, by its name in any case and with or without underscores.
    #[doc(hidden)]
    pub fn field(&self, name: &str) -> Result<Value, ValueError> {
        match name {
            "text" => Ok(self.text.as_str().into()),
            "value" => Ok(self.value.into()),
            "visible" => Ok(self.visible.into()),
            "children" => Value::of(&self.children),
            _ => {
                let fields = self.own_fields()?;
                fields.get(name).cloned().ok_or_else(|| unknown(name, &fields))
            }
        }
    }

    /// Sets one field, as [`field`](Self::field) names it. A value of the wrong type changes nothing.
    #[doc(hidden)]
    pub fn set_field(&mut self, name: &str, value: Value) -> Result<(), ValueError> {
        match (name, value) {
            // Scripts set these on every tick.
            ("text", Value::Text(text)) => self.text = (*text).into(),
            ("value", Value::Float(number)) => self.value = number as f32,
            ("visible", Value::Bool(visible)) => self.visible = visible,
            (_, value) => {
                let mut fields = self.own_fields()?;
                let plain = |name: &str| name.replace('_', "").to_lowercase();
                let Value::Map(map) = &mut fields else { unreachable!("a struct becomes a map") };
                let Some(key) = map.keys().find(|key| plain(key) == plain(name)).cloned() else {
                    return Err(unknown(name, &fields));
                };
                map.insert(key, value);
                let changed = Self::from_value(&fields)?;
                let kept = if plain(name) == "children" { &changed } else { &*self };
                *self = Self { children: kept.children.clone(), ..changed };
            }
        }
        Ok(())
    }

    /// Calls `change` on the path of each image and font: its own, and those of all inside it.
    #[doc(hidden)]
    pub fn edit_paths<E>(&mut self, change: &mut impl FnMut(&mut Arc<str>) -> Result<(), E>) -> Result<(), E> {
        self.image.iter_mut().chain(&mut self.font).try_for_each(&mut *change)?;
        self.children.iter_mut().try_for_each(|child| Arc::make_mut(child).edit_paths(change))
    }

    fn own_fields(&self) -> Result<Value, ValueError> {
        Value::of(&Self { children: Vec::new(), ..self.clone() })
    }
}

fn unknown(name: &str, fields: &Value) -> ValueError {
    let known = fields.as_map().into_iter().flat_map(|map| map.keys());
    ValueError::new(format!("a control has no field \"{name}\"")).help(suggestion(name, "fields", known))
}
