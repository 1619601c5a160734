//! Widgets for any [`Value`], which is how a game's own types are edited with no code from its author.

use std::sync::Arc;

use egui::{CollapsingHeader, DragValue, Label, TextEdit, Ui};
use glam::{EulerRot, Quat};
use hecs::Entity;
use tickstone_data::{Document, Value};
use tickstone_sim::Sim;

use crate::runtime::dump::oldest_first;

/// The width of the column of names.
const NAME_WIDTH: f32 = 104.0;
/// Longer lists and maps are split into pages of this many, each closed at first.
const PAGE: usize = 50;
/// How much a number changes for each point that the pointer is dragged.
const DRAG_SPEED: f64 = 0.02;

/// Shows values. Each of its methods says whether the user changed the value.
#[derive(Clone, Copy)]
pub(super) struct Editor<'a> {
    /// Knows the names of entities.
    sim: &'a Sim,
    is_writable: bool,
    /// Whether the value came from JSON, where a whole number may stand for a float.
    is_untyped: bool,
}

impl<'a> Editor<'a> {
    pub fn new(sim: &'a Sim, is_writable: bool) -> Self {
        Self { sim, is_writable, is_untyped: false }
    }

    /// Shows a named value, on one line or under a collapsing header.
    pub fn show(self, ui: &mut Ui, name: &str, value: &mut Value) -> bool {
        if !is_one_line(value) {
            let header = CollapsingHeader::new(name).default_open(name == "Transform");
            return header.show(ui, |ui| self.show_members(ui, value)).body_returned.unwrap_or(false);
        }

        let mut is_changed = false;
        ui.horizontal(|ui| {
            let start = ui.cursor().left();
            ui.add(Label::new(name).selectable(false));
            ui.add_space((start + NAME_WIDTH - ui.cursor().left()).max(0.0));
            ui.push_id(name, |ui| {
                ui.add_enabled_ui(self.is_writable, |ui| is_changed = self.show_inline(ui, value));
            });
        });
        is_changed
    }

    /// Like [`show`](Self::show), for an attachment row. A row leaves out its defaults, so fields can be added.
    pub fn show_row(self, ui: &mut Ui, kind: &str, fields: &mut Value) -> bool {
        let editor = Self { is_untyped: true, ..self };
        let mut is_changed = false;
        ui.collapsing(kind, |ui| {
            is_changed = editor.show_members(ui, fields);
            if self.is_writable {
                is_changed |= self.show_field_adder(ui, fields);
            }
        });
        is_changed
    }

    /// A text box whose JSON is merged into `fields` when it loses the focus.
    fn show_field_adder(self, ui: &mut Ui, fields: &mut Value) -> bool {
        // egui keeps the text between frames.
        let id = ui.id().with("typed");
        let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
        let response =
            ui.add(TextEdit::singleline(&mut typed).id(id).hint_text("Add \"field\": value").desired_width(200.0));
        if !response.lost_focus() || typed.trim().is_empty() {
            ui.data_mut(|data| data.insert_temp(id, typed));
            return false;
        }

        let document = match Document::parse("the typed fields", format!("{{{typed}}}").as_bytes()) {
            Ok(document) => document,
            Err(problem) => {
                self.sim.report(problem);
                return false;
            }
        };
        let mut merged = fields.as_map().cloned().unwrap_or_default();
        if let Some(added) = document.value().as_map() {
            merged.extend(added.clone());
        }
        *fields = Value::Map(merged);
        true
    }

    /// Shows the entries of a map or the items of a list.
    fn show_members(self, ui: &mut Ui, value: &mut Value) -> bool {
        let mut members: Vec<(String, &mut Value)> = match value {
            Value::Map(map) => map.iter_mut().map(|(key, value)| (key.to_string(), value)).collect(),
            Value::List(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
            _ => Vec::new(),
        };
        if members.len() <= PAGE {
            return self.show_page(ui, &mut members);
        }

        let mut is_changed = false;
        for page in members.chunks_mut(PAGE) {
            let title = format!("{} to {}", page[0].0, page[page.len() - 1].0);
            ui.collapsing(title, |ui| is_changed |= self.show_page(ui, page));
        }
        is_changed
    }

    fn show_page(self, ui: &mut Ui, members: &mut [(String, &mut Value)]) -> bool {
        let mut is_changed = false;
        for (name, value) in members {
            is_changed |= self.show(ui, name, value);
        }
        is_changed
    }

    /// Shows a value that fits on one line.
    fn show_inline(self, ui: &mut Ui, value: &mut Value) -> bool {
        if let Some(text) = read_only_text(value) {
            ui.weak(text);
            return false;
        }

        let mut is_changed = false;
        match value {
            Value::Null | Value::Bytes(_) | Value::UInt(_) => {}
            Value::Bool(flag) => is_changed = ui.checkbox(flag, "").changed(),
            Value::Int(whole) if self.is_untyped => {
                let mut number = *whole as f64;
                is_changed = drag(ui, &mut number, DRAG_SPEED);
                if is_changed {
                    *value = number.into();
                }
            }
            Value::Int(number) => {
                is_changed = ui.add(DragValue::new(number).speed(0.2).update_while_editing(false)).changed();
            }
            Value::Float(number) => is_changed = drag(ui, number, DRAG_SPEED),
            Value::Vec2(vector) => is_changed = drag_each(ui, AsMut::<[f32; 2]>::as_mut(vector), DRAG_SPEED),
            Value::Vec3(vector) => is_changed = drag_each(ui, AsMut::<[f32; 3]>::as_mut(vector), DRAG_SPEED),
            Value::Quat(rotation) => is_changed = drag_rotation(ui, rotation),
            Value::Entity(entity) => is_changed = self.choose_entity(ui, entity),
            Value::Text(text) => is_changed = edit_text(ui, text),
            Value::List(items) => {
                for item in items {
                    is_changed |= self.show_inline(ui, item);
                }
            }
            // A script's colour, character or handle: one entry, whose key marks its type.
            Value::Map(map) => {
                for item in map.values_mut() {
                    is_changed |= self.show_inline(ui, item);
                }
            }
        }
        is_changed
    }

    fn choose_entity(self, ui: &mut Ui, entity: &mut Entity) -> bool {
        let before = *entity;
        ui.menu_button(self.sim.label(before), |ui| {
            let all = oldest_first(self.sim);
            egui::ScrollArea::vertical().show_rows(ui, ui.spacing().interact_size.y, all.len(), |ui, rows| {
                for &other in &all[rows] {
                    ui.selectable_value(entity, other, self.sim.label(other));
                }
            });
        });
        *entity != before
    }
}

/// What to show for a value that has no widget.
fn read_only_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some("none".to_owned()),
        Value::Bytes(bytes) => Some(format!("{} bytes", bytes.len())),
        // A drag goes through a float, which would round these.
        Value::UInt(number) => Some(number.to_string()),
        Value::Int(number) if number.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => Some(number.to_string()),
        Value::List(items) if items.is_empty() => Some("[]".to_owned()),
        Value::Map(map) if map.is_empty() => Some("{}".to_owned()),
        _ => None,
    }
}

fn edit_text(ui: &mut Ui, text: &mut Arc<str>) -> bool {
    let mut typed = text.to_string();
    let field = if typed.contains('\n') { TextEdit::multiline(&mut typed) } else { TextEdit::singleline(&mut typed) };
    let is_changed = ui.add(field.desired_width(200.0).desired_rows(1)).changed();
    *text = typed.into();
    is_changed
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
    let mut is_changed = false;
    for number in numbers {
        let mut wide = f64::from(*number);
        is_changed |= drag(ui, &mut wide, speed);
        *number = wide as f32;
    }
    is_changed
}

/// In degrees about X, Y and Z, applied as yaw, pitch and then roll.
fn drag_rotation(ui: &mut Ui, rotation: &mut Quat) -> bool {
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
