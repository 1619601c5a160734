//! Text and GUI controls, for scripts.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_script::{Api, Color, Fault, FilePath, HandleType, IntoVal, Outcome, Text, Val, with_game};
use tickstone_sim::{Sim, Work};
use tickstone_ui::{Button3d, Control, ControlId, ControlKind, Easing, Labels, SimUi};

use crate::local::OwnEntity;

type Fields = BTreeMap<Text, Val>;

/// The memory of a control, besides its text.
const CONTROL_BYTES: usize = 512;

/// A control, as scripts hold it.
struct ControlHandle {
    id: ControlId,
    /// Whether its GUI is the player's own, so that the entity in `id` is too.
    is_local: bool,
}

/// The type of the first item tells the sides apart. A further item would change the handles that saves hold.
impl HandleType for ControlHandle {
    const NAME: &'static str = "Control";
    type Data = (Val, u32, Text);

    fn pack(self) -> Self::Data {
        let ControlId { entity, gui, name } = self.id;
        if self.is_local {
            (Val::Int(OwnEntity::new(entity).0), gui, (*name).into())
        } else {
            (Val::Entity(entity), gui, (*name).into())
        }
    }

    fn unpack((holder, gui, name): Self::Data) -> Self {
        let (entity, is_local) = match holder {
            Val::Int(number) => (OwnEntity(number).get(), true),
            other => (other.to().unwrap_or(Entity::DANGLING), false),
        };
        Self { id: ControlId { entity, gui, name: name.as_str().into() }, is_local }
    }
}

impl ControlHandle {
    fn new(holder: &Sim, id: ControlId) -> Self {
        Self { id, is_local: holder.registry().is_local() }
    }

    /// Runs `read` with the `Sim` that holds the control, for a script that runs in `sim`.
    fn read<R>(&self, sim: &Sim, read: impl FnOnce(&Sim) -> R) -> R {
        if self.is_local { read(sim) } else { with_game(sim, read) }
    }

    /// Its id, if a script that runs in `sim` may change it.
    fn to_change(&self, sim: &Sim) -> Outcome<&ControlId> {
        if self.is_local != sim.registry().is_local() {
            let problem =
                format!("a local script cannot change the control \"{}\": all players share it", self.id.name);
            return Err(Fault::new(problem).help("give its GUI's row \"local\": true, or ask with `send_command`"));
        }
        Ok(&self.id)
    }
}

pub(super) fn bind(api: &mut Api) {
    bind_text(api);
    bind_lookup(api);
    bind_controls(api);
    bind_motion(api);
}

fn bind_text(api: &mut Api) {
    api.section("Text");
    let doc = "Puts a line on the screen until the next one, or the next scene. `\"\"` clears it.";
    api.function("show_text(text)", doc, |sim: &mut Sim, text: Val| sim.show_text(&display_text(&text), None))
        .either_side();
    api.function("show_text(text, seconds)", "The same, for a while.", show_text_for).either_side();
    let doc = "What its 3D button or first MSDF_TEXT says. Assigning gives a label to an entity with neither.";
    api.property("text", doc, text_of).set(set_text);
    api.method("set_text(text)", "Assigns `text`, as in `find(\"Sign\").set_text(\"Shut\")`.", set_text);
}

fn show_text_for(sim: &mut Sim, text: Val, seconds: f32) -> Result<(), String> {
    if seconds.is_nan() || seconds < 0.0 {
        return Err(format!("text cannot be shown for {seconds} seconds"));
    }
    sim.show_text(&display_text(&text), Some(seconds));
    Ok(())
}

fn text_of(sim: &Sim, entity: Entity) -> Arc<str> {
    if let Ok(button) = sim.world.get::<&Button3d>(entity) {
        return button.text.clone();
    }
    if let Ok(labels) = sim.world.get::<&Labels>(entity)
        && let Some(label) = labels.0.first()
    {
        return label.text.clone();
    }
    Arc::default()
}

fn set_text(sim: &mut Sim, entity: Entity, text: Val) {
    let text = display_text(&text);
    sim.charge_memory(text.len());
    match sim.world.query_one_mut::<&mut Button3d>(entity) {
        Ok(button) => button.text = text.into(),
        Err(_) => sim.set_label(entity, &text),
    }
}

fn bind_lookup(api: &mut Api) {
    api.section("GUI");
    let doc = "The control of this name, in any GUI. A local script looks in the local ones first.";
    bind_finder(api, "control(name)", doc, ControlId::find);
    api.function("has_control(name)", "Whether any GUI has such a control.", |sim: &Sim, name: Text| {
        ControlId::try_find(sim, None, &name).is_some()
    })
    .in_local_scripts(|game: &Sim, own: &mut Sim, name: Text| {
        ControlId::try_find(own, None, &name).is_some() || ControlId::try_find(game, None, &name).is_some()
    });
    let doc = "The panel that holds a whole GUI, by its name or file stem, or a part of either.";
    bind_finder(api, "gui(name)", doc, ControlId::find_root);
}

type Finder = fn(&Sim, Option<Entity>, &str) -> Result<ControlId, Diagnostic>;

/// Adds a function that searches all GUIs, and a method that searches an entity's.
fn bind_finder(api: &mut Api, signature: &'static str, doc: &'static str, find: Finder) {
    api.function(signature, doc, move |sim: &Sim, name: Text| {
        find(sim, None, &name).map(|id| ControlHandle::new(sim, id))
    })
    .in_local_scripts(move |game: &Sim, own: &mut Sim, name: Text| find_for_player(game, own, None, &name, find));
    api.method(signature, "The same, in its own GUIs.", move |sim: &Sim, entity: Entity, name: Text| {
        find(sim, Some(entity), &name).map(|id| ControlHandle::new(sim, id))
    })
    .in_local_scripts(move |game: &Sim, own: &mut Sim, entity: Entity, name: Text| {
        find_for_player(game, own, Some(entity), &name, find)
    });
}

/// Searches the local GUIs, and then the shared ones. If both fail, the local names are the likelier to be meant.
fn find_for_player(
    game: &Sim,
    own: &Sim,
    entity: Option<Entity>,
    name: &str,
    find: Finder,
) -> Result<ControlHandle, Diagnostic> {
    let shared = || find(game, entity, name).map(|id| ControlHandle::new(game, id));
    let twin = entity.and_then(|entity| own.twin_of(entity));
    if entity.is_some() && twin.is_none() {
        return shared();
    }
    match find(own, twin, name) {
        Ok(id) => Ok(ControlHandle::new(own, id)),
        Err(missing) => shared().or(Err(missing)),
    }
}

fn bind_controls(api: &mut Api) {
    api.indexer("Any field of the GUI file: `bar.value`, `title.font_size = 40`.", get_field)
        .set(set_field)
        .either_side();
    api.method("set(field, value)", "Assigns a field, as in `control(\"Score\").set(\"text\", 10)`.", set_field)
        .either_side();
    for (signature, field) in [("set_text(text)", "text"), ("set_value(value)", "value")] {
        api.method(signature, "Assigns that field.", move |sim: &mut Sim, control: ControlHandle, value: Val| {
            set_field(sim, control, field.into(), value)
        })
        .either_side();
    }
    api.method("set(fields)", "Assigns several at once.", set_fields).either_side();
    for (signature, doc, visible) in [("show()", "Makes it visible.", true), ("hide()", "Hides it.", false)] {
        api.method(signature, doc, move |sim: &mut Sim, control: ControlHandle| {
            set_field(sim, control, "visible".into(), Val::Bool(visible))
        })
        .either_side();
    }
    api.property("on", "Whether a toggle is switched on.", |sim: &mut Sim, control: ControlHandle| {
        read_control(sim, &control, false).map(|control| control.is_on())
    })
    .set(|sim: &mut Sim, control: ControlHandle, on: bool| {
        set_field(sim, control, "value".into(), Val::Float(f32::from(on)))
    })
    .either_side();
    let doc = "The option that a drop-down list stands at, or `()` if its `value` is the index of none.";
    api.property("chosen", doc, |sim: &mut Sim, control: ControlHandle| {
        read_control(sim, &control, false).map(|control| control.chosen().map(Text::from))
    })
    .either_side();
    api.property("exists", "Whether it is still there.", |sim: &mut Sim, control: ControlHandle| {
        control.read(sim, |holder| control.id.fields(holder).is_ok())
    })
    .either_side();
    let doc = "Adds a child, written as in a GUI file: `add(#{ type: \"button\", name: \"Go\", text: \"Go\" })`.";
    api.method("add(fields)", doc, add_child).either_side();
    api.method("remove()", "Takes it out of its GUI.", |sim: &mut Sim, control: ControlHandle| -> Outcome<()> {
        Ok(control.to_change(sim)?.remove(sim)?)
    })
    .either_side();
}

fn bind_motion(api: &mut Api) {
    let doc = "Scrolls the panels that it lies in just far enough to show it.";
    api.method("scroll_into_view()", doc, |sim: &mut Sim, control: ControlHandle| -> Outcome<()> {
        Ok(control.to_change(sim)?.scroll_into_view(sim)?)
    })
    .either_side();
    let doc = "Gives it the keyboard and the gamepad, as soon as it can be used.";
    api.method("focus()", doc, |sim: &mut Sim, control: ControlHandle| -> Outcome<()> {
        Ok(control.to_change(sim)?.focus(sim)?)
    })
    .either_side();

    let doc =
        "Moves fields to new values, while the game is paused too: `tween(#{ opacity: 0, visible: false }, 0.3)`.";
    api.method("tween(fields, seconds)", doc, |sim: &mut Sim, control: ControlHandle, fields: Fields, seconds: f32| {
        tween(sim, &control, fields, seconds, Easing::default())
    })
    .either_side();
    api.method(
        "tween(fields, seconds, easing)",
        "The same, along `\"linear\"`, `\"in\"`, `\"out\"`, `\"inOut\"` (the default) or `\"back\"`.",
        |sim: &mut Sim, control: ControlHandle, fields: Fields, seconds: f32, easing: Text| {
            let easing = Val::Text(easing).to_value().to()?;
            tween(sim, &control, fields, seconds, easing)
        },
    )
    .either_side();
    api.property("tweening", "Whether a tween is still moving it.", |sim: &mut Sim, control: ControlHandle| {
        control.read(sim, |holder| control.id.is_tweening(holder))
    })
    .either_side();
    api.method("stop_tweens()", "Leaves its fields where they are now.", |sim: &mut Sim, control: ControlHandle| {
        control.to_change(sim).map(|id| id.stop_tweens(sim))
    })
    .either_side();
}

fn tween(sim: &mut Sim, handle: &ControlHandle, fields: Fields, seconds: f32, easing: Easing) -> Outcome<()> {
    let mut target = handle.to_change(sim)?.after_tweens(sim)?;
    for (name, value) in fields {
        assign(sim, &mut target, &name, value)?;
    }
    Ok(handle.to_change(sim)?.tween_to(sim, seconds, easing, &target)?)
}

/// A copy of the control as it is now. Its children may be thousands, so they come only if they are asked for.
fn read_control(sim: &Sim, handle: &ControlHandle, with_children: bool) -> Outcome<Control> {
    let id = &handle.id;
    match handle.read(sim, |holder| if with_children { id.get(holder) } else { id.fields(holder).ok() }) {
        Some(control) => Ok(control),
        None => Err(Fault::new(format!("the control \"{}\" no longer exists", id.name)).help("test `exists` first")),
    }
}

fn get_field(sim: &mut Sim, handle: ControlHandle, name: Text) -> Outcome<Val> {
    read_field(sim, &handle, &name)
}

fn read_field(sim: &Sim, handle: &ControlHandle, name: &str) -> Outcome<Val> {
    charge_field(sim, name);
    let value = read_control(sim, handle, Control::is_children_field(name))?.field(name)?;
    sim.charge_copy(&value);

    // A colour is stored as four numbers, so only the field's name says that a script should get a `Color`.
    let is_color = matches!(name, "color" | "accent" | "outline" | "background" | "border_color" | "borderColor");
    if is_color && let Ok(channels) = value.to::<[f32; 4]>() {
        return Ok(Val::Color(Color(channels.into())));
    }
    Ok(Val::from_value(&value))
}

fn set_field(sim: &mut Sim, handle: ControlHandle, name: Text, value: Val) -> Outcome<()> {
    // Rhai writes a field back even to call `len` on it.
    if handle.to_change(sim).is_err() && read_field(sim, &handle, &name).is_ok_and(|current| current == value) {
        return Ok(());
    }
    let with_children = Control::is_children_field(&name);
    let mut control = read_control(sim, &handle, with_children)?;
    assign(sim, &mut control, &name, value)?;
    write_control(sim, &handle, control, with_children)
}

/// Works on a copy, so that one bad field leaves all the others unchanged.
fn set_fields(sim: &mut Sim, handle: ControlHandle, fields: Fields) -> Outcome<()> {
    let with_children = fields.keys().any(|name| Control::is_children_field(name));
    let mut control = read_control(sim, &handle, with_children)?;
    for (name, value) in fields {
        assign(sim, &mut control, &name, value)?;
    }
    write_control(sim, &handle, control, with_children)
}

fn write_control(sim: &mut Sim, handle: &ControlHandle, control: Control, with_children: bool) -> Outcome<()> {
    let id = handle.to_change(sim)?;
    let written = if with_children { id.edit(sim, |old| *old = control) } else { id.set_fields(sim, control) };
    Ok(written?)
}

fn assign(sim: &Sim, control: &mut Control, name: &str, value: Val) -> Outcome<()> {
    if name == "text" || name == "value" && control.kind == ControlKind::TextField {
        return Ok(control.set_field(name, display_text(&value).into())?);
    }
    let value = value.to_value();
    if value.is_null() {
        return Ok(control.set_field(name, value)?);
    }

    // With the old paths set aside, any that is there afterwards is the script's, however it spelt the field's name.
    let (image, font, children) = (control.image.take(), control.font.take(), control.children.clone());
    charge_field(sim, name);
    sim.charge_kept(&value);
    control.set_field(name, value)?;
    if name.replace('_', "").to_lowercase() == "fallbackfonts" {
        for path in &mut control.fallback_fonts {
            resolve_path(sim, path)?;
        }
    }
    for (path, old) in [(&mut control.image, image), (&mut control.font, font)] {
        match path {
            Some(written) => resolve_path(sim, written)?,
            None => *path = old,
        }
    }
    for (index, child) in control.children.iter_mut().enumerate() {
        if !children.get(index).is_some_and(|old| Arc::ptr_eq(old, child)) {
            resolve_paths(sim, Arc::make_mut(child))?;
        }
    }
    Ok(())
}

/// All but the commonest fields are reached by converting the whole control.
fn charge_field(sim: &Sim, name: &str) {
    if !matches!(name, "text" | "value" | "visible") {
        sim.charge(Work::Build, 3);
    }
}

fn add_child(sim: &mut Sim, parent: ControlHandle, fields: Fields) -> Outcome<()> {
    let fields = fields.into_val().to_value();
    let mut child = Control::from_value(&fields)?;
    resolve_paths(sim, &mut child)?;
    sim.charge_kept(&fields);
    sim.charge_memory(CONTROL_BYTES);
    Ok(parent.to_change(sim)?.add(sim, child)?)
}

fn resolve_paths(sim: &Sim, control: &mut Control) -> Outcome<()> {
    sim.charge(Work::Build, 1);
    control.edit_paths(&mut |path| resolve_path(sim, path))
}

/// A script's paths start at its level, but those stored in a control must start at the game's root.
fn resolve_path(sim: &Sim, path: &mut Arc<str>) -> Outcome<()> {
    *path = FilePath((**path).into()).resolve(sim)?.into();
    Ok(())
}

/// A string as it is, and anything else as it prints.
pub(super) fn display_text(value: &Val) -> String {
    match value {
        Val::Unit => String::new(),
        Val::Text(text) => text.to_string(),
        Val::Char(letter) => letter.to_string(),
        other => other.to_string(),
    }
}
