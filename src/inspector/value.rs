//! Widgets for any [`Value`], which is how a game's own types are edited with no code from its author.

use egui::{CollapsingHeader, DragValue, Label, TextEdit, Ui};
use glam::{EulerRot, Quat};
use hecs::Entity;
use tickstone_data::{Document, Value};
use tickstone_sim::Sim;

/// The width of the column of names.
const NAME_WIDTH: f32 = 104.0;
/// Longer lists and maps are split into pages of this many, each closed at first.
const PAGE: usize = 50;

#[derive(Clone, Copy)]
pub(super) struct Editor<'a> {
    /// Knows the names of entities.
    sim: &'a Sim,
    is_writable: bool,
    /// Whether a whole number may be one by chance, as in JSON.
    is_untyped: bool,
}

impl<'a> Editor<'a> {
    pub fn new(sim: &'a Sim, is_writable: bool) -> Self {
        Self { sim, is_writable, is_untyped: false }
    }

    /// Shows a named value, and says whether it was changed.
    pub fn entry(self, ui: &mut Ui, name: &str, value: &mut Value) -> bool {
        if is_one_line(value) {
            let line = ui.horizontal(|ui| {
                let start = ui.cursor().left();
                ui.add(Label::new(name).selectable(false));
                ui.add_space((start + NAME_WIDTH - ui.cursor().left()).max(0.0));
                ui.push_id(name, |ui| ui.add_enabled_ui(self.is_writable, |ui| self.line(ui, value)).inner).inner
            });
            return line.inner;
        }
        let header = CollapsingHeader::new(name).default_open(name == "Transform");
        header.show(ui, |ui| self.inside(ui, value)).body_returned.unwrap_or(false)
    }

    /// Like [`entry`](Self::entry), for an attachment row. A row leaves out its defaults, so fields can be added.
    pub fn row(self, ui: &mut Ui, kind: &str, fields: &mut Value) -> bool {
        let editor = Self { is_untyped: true, ..self };
        let contents = |ui: &mut Ui| editor.inside(ui, fields) | (self.is_writable && self.add_fields(ui, fields));
        ui.collapsing(kind, contents).body_returned.unwrap_or(false)
    }

    fn add_fields(self, ui: &mut Ui, fields: &mut Value) -> bool {
        let id = ui.id().with("typed");
        let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
        let response =
            ui.add(TextEdit::singleline(&mut typed).id(id).hint_text("Add \"field\": value").desired_width(200.0));
        if !response.lost_focus() || typed.trim().is_empty() {
            ui.data_mut(|data| data.insert_temp(id, typed));
            return false;
        }
        let parsed = Document::parse("the typed fields", format!("{{{typed}}}").as_bytes());
        let Ok(parsed) = parsed.map_err(|problem| self.sim.report(problem)) else { return false };
        let entries = [&*fields, parsed.value()].into_iter().filter_map(Value::as_map).flatten();
        *fields = Value::map(entries.map(|(name, value)| (name.clone(), value.clone())));
        true
    }

    fn inside(self, ui: &mut Ui, value: &mut Value) -> bool {
        let mut entries: Vec<(String, &mut Value)> = match value {
            Value::Map(map) => map.iter_mut().map(|(key, value)| (key.to_string(), value)).collect(),
            Value::List(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
            _ => Vec::new(),
        };
        let show = |ui: &mut Ui, page: &mut [(String, &mut Value)]| {
            page.iter_mut().fold(false, |changed, (name, value)| self.entry(ui, name, value) | changed)
        };
        if entries.len() <= PAGE {
            return show(ui, &mut entries);
        }
        entries.chunks_mut(PAGE).fold(false, |changed, page| {
            let title = format!("{} to {}", page[0].0, page[page.len() - 1].0);
            ui.collapsing(title, |ui| show(ui, page)).body_returned.unwrap_or(false) | changed
        })
    }

    fn line(self, ui: &mut Ui, value: &mut Value) -> bool {
        let mut note = |text: String| {
            ui.weak(text);
            false
        };
        match value {
            Value::Null => note("none".into()),
            Value::Bytes(bytes) => note(format!("{} bytes", bytes.len())),
            // A drag goes through a float, which would round these.
            Value::UInt(number) => note(number.to_string()),
            Value::Int(number) if number.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => note(number.to_string()),
            Value::List(items) if items.is_empty() => note("[]".into()),
            Value::Map(map) if map.is_empty() => note("{}".into()),
            Value::Bool(flag) => ui.checkbox(flag, "").changed(),
            Value::Int(number) if !self.is_untyped => {
                ui.add(DragValue::new(number).speed(0.2).update_while_editing(false)).changed()
            }
            Value::Int(whole) => {
                let mut number = *whole as f64;
                drag(ui, &mut number, 0.02).then(|| *value = number.into()).is_some()
            }
            Value::Float(number) => drag(ui, number, 0.02),
            Value::Vec2(vector) => drag_each(ui, AsMut::<[f32; 2]>::as_mut(vector), 0.02),
            Value::Vec3(vector) => drag_each(ui, AsMut::<[f32; 3]>::as_mut(vector), 0.02),
            Value::Quat(rotation) => turn(ui, rotation),
            Value::Entity(entity) => self.choose_entity(ui, entity),
            Value::Text(text) => {
                let mut typed = text.to_string();
                let field = if typed.contains('\n') { TextEdit::multiline } else { TextEdit::singleline };
                let changed = ui.add(field(&mut typed).desired_width(200.0).desired_rows(1)).changed();
                *text = typed.into();
                changed
            }
            Value::List(items) => items.iter_mut().fold(false, |changed, item| self.line(ui, item) | changed),
            // A script's colour, character or handle: one entry, whose key marks its type.
            Value::Map(map) => map.values_mut().fold(false, |changed, item| self.line(ui, item) | changed),
        }
    }

    fn choose_entity(self, ui: &mut Ui, entity: &mut Entity) -> bool {
        let before = *entity;
        ui.menu_button(self.sim.label(before), |ui| {
            let all = crate::dump::oldest_first(self.sim);
            egui::ScrollArea::vertical().show_rows(ui, ui.spacing().interact_size.y, all.len(), |ui, rows| {
                for &other in &all[rows] {
                    ui.selectable_value(entity, other, self.sim.label(other));
                }
            });
        });
        *entity != before
    }
}

fn is_one_line(value: &Value) -> bool {
    match value {
        Value::List(items) => items.len() <= 4 && items.iter().all(|item| item.as_f64().is_some()),
        Value::Map(map) => map.len() <= 1 && map.iter().all(|(key, value)| key.starts_with('$') && is_one_line(value)),
        _ => true,
    }
}

/// Leaves the number exactly as it is unless it is changed, and never makes it infinite or NaN.
fn drag(ui: &mut Ui, number: &mut f64, speed: f64) -> bool {
    let mut dragged = *number;
    let response = ui.add(DragValue::new(&mut dragged).speed(speed).max_decimals(3).update_while_editing(false));
    let changed = response.changed() && (dragged as f32).is_finite();
    if changed {
        *number = dragged;
    }
    changed
}

fn drag_each(ui: &mut Ui, numbers: &mut [f32], speed: f64) -> bool {
    numbers.iter_mut().fold(false, |changed, number| {
        let mut wide = f64::from(*number);
        let is_changed = drag(ui, &mut wide, speed);
        *number = wide as f32;
        changed | is_changed
    })
}

/// In degrees about X, Y and Z, applied as yaw, pitch and then roll.
fn turn(ui: &mut Ui, rotation: &mut Quat) -> bool {
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    // Adding zero turns -0 into 0.
    let mut degrees = [pitch, yaw, roll].map(|angle| angle.to_degrees() + 0.0);
    let changed = drag_each(ui, &mut degrees, 0.5);
    ui.weak("°");
    if changed {
        let [pitch, yaw, roll] = degrees.map(f32::to_radians);
        *rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
    }
    changed
}
