//! Text, controls and particles, for scripts.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use tickstone_script::{Api, Color, Fault, FilePath, HandleType, IntoVal, Outcome, Text, Val};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;
use tickstone_ui::{Button3d, Control, ControlId, Labels, SimUi};

type Fields = BTreeMap<Text, Val>;

/// A control, as scripts hold it.
struct Handle(ControlId);

impl HandleType for Handle {
    const NAME: &'static str = "Control";
    type Data = (Entity, u32, Text);

    fn pack(self) -> Self::Data {
        (self.0.entity, self.0.gui, (*self.0.name).into())
    }

    fn unpack((entity, gui, name): Self::Data) -> Self {
        Self(ControlId { entity, gui, name: name.as_str().into() })
    }
}

pub(super) fn bind(api: &mut Api) {
    bind_text(api);
    bind_lookup(api);
    bind_controls(api);
    bind_particles(api);
}

fn bind_text(api: &mut Api) {
    api.section("Text");
    let doc = "Puts a line on the screen until the next one, or the next scene. `\"\"` clears it.";
    api.function("show_text(text)", doc, |sim: &mut Sim, text: Val| sim.show_text(&words(&text), None));
    api.function("show_text(text, seconds)", "The same, for a while.", |sim: &mut Sim, text: Val, seconds: f32| {
        if seconds.is_nan() || seconds < 0.0 {
            return Err(format!("text cannot be shown for {seconds} seconds"));
        }
        sim.show_text(&words(&text), Some(seconds));
        Ok(())
    });

    fn text_of(sim: &mut Sim, entity: Entity) -> Arc<str> {
        let label = || Some(sim.world.get::<&Labels>(entity).ok()?.0.first()?.text.clone());
        sim.world.get::<&Button3d>(entity).ok().map(|button| button.text.clone()).or_else(label).unwrap_or_default()
    }
    fn set_text(sim: &mut Sim, entity: Entity, text: Val) {
        match sim.world.query_one_mut::<&mut Button3d>(entity) {
            Ok(button) => button.text = words(&text).into(),
            Err(_) => sim.set_label(entity, &words(&text)),
        }
    }
    let doc = "What its 3D button or first MSDF_TEXT says. Assigning gives a label to an entity with neither.";
    api.property("text", doc, text_of).set(set_text);
    api.method("set_text(text)", "Assigns `text`, as in `find(\"Sign\").set_text(\"Shut\")`.", set_text);
}

fn bind_lookup(api: &mut Api) {
    api.section("GUI");
    api.function("control(name)", "The control of this name, in any GUI.", |sim: &mut Sim, name: Text| {
        ControlId::find(sim, None, &name).map(Handle)
    });
    api.method("control(name)", "The same, in its own GUIs.", |sim: &mut Sim, entity: Entity, name: Text| {
        ControlId::find(sim, Some(entity), &name).map(Handle)
    });
    api.function("has_control(name)", "Whether any GUI has such a control.", |sim: &mut Sim, name: Text| {
        ControlId::find(sim, None, &name).is_ok()
    });
    let doc = "The panel that holds a whole GUI, by its name or file stem, or a part of either.";
    api.function("gui(name)", doc, |sim: &mut Sim, name: Text| ControlId::find_root(sim, None, &name).map(Handle));
    api.method("gui(name)", "The same, among its own GUIs.", |sim: &mut Sim, entity: Entity, name: Text| {
        ControlId::find_root(sim, Some(entity), &name).map(Handle)
    });
}

fn bind_controls(api: &mut Api) {
    let set_one = |sim: &mut Sim, control: Handle, name: Text, value: Val| set(sim, &control, [(name, value)]);
    api.indexer("Any field of the GUI file: `bar.value`, `title.font_size = 40`.", get).set(set_one);
    api.method("set(field, value)", "Assigns a field, as in `control(\"Score\").set(\"text\", 10)`.", set_one);
    for (signature, field) in [("set_text(text)", "text"), ("set_value(value)", "value")] {
        api.method(signature, "Assigns that field.", move |sim: &mut Sim, control: Handle, value: Val| {
            set(sim, &control, [(field.into(), value)])
        });
    }
    api.method("set(fields)", "Assigns several at once.", |sim: &mut Sim, control: Handle, fields: Fields| {
        set(sim, &control, fields)
    });
    for (signature, doc, visible) in [("show()", "Makes it visible.", true), ("hide()", "Hides it.", false)] {
        api.method(signature, doc, move |sim: &mut Sim, control: Handle| {
            control.0.edit(sim, |control| control.visible = visible)
        });
    }
    api.property("on", "Whether a toggle is switched on.", |sim: &mut Sim, control: Handle| {
        copy(sim, &control).map(|control| control.is_on())
    })
    .set(|sim: &mut Sim, control: Handle, on: bool| control.0.edit(sim, |control| control.value = f32::from(on)));
    api.property("exists", "Whether it is still there.", |sim: &mut Sim, control: Handle| control.0.get(sim).is_some());
    let doc = "Adds a child, written as in a GUI file: `add(#{ type: \"button\", name: \"Go\", text: \"Go\" })`.";
    api.method("add(fields)", doc, |sim: &mut Sim, parent: Handle, fields: Fields| -> Outcome<()> {
        let mut child = Control::from_value(&fields.into_val().to_value())?;
        resolve_paths(sim, &mut child)?;
        Ok(parent.0.edit(sim, |parent| parent.children.push(child.into()))?)
    });
    api.method("remove()", "Takes it out of its GUI.", |sim: &mut Sim, control: Handle| control.0.remove(sim));
}

fn copy(sim: &Sim, Handle(id): &Handle) -> Outcome<Control> {
    id.get(sim)
        .ok_or_else(|| Fault::new(format!("the control \"{}\" no longer exists", id.name)).help("test `exists` first"))
}

fn get(sim: &mut Sim, control: Handle, name: Text) -> Outcome<Val> {
    let value = copy(sim, &control)?.field(&name)?;
    let is_color = matches!(&*name, "color" | "accent" | "outline" | "background" | "border_color" | "borderColor");
    let color = is_color.then(|| value.to::<[f32; 4]>().ok()).flatten();
    Ok(color.map_or_else(|| Val::from_value(&value), |color| Val::Color(Color(color.into()))))
}

fn set(sim: &mut Sim, handle: &Handle, fields: impl IntoIterator<Item = (Text, Val)>) -> Outcome<()> {
    let mut control = copy(sim, handle)?;
    for (name, value) in fields {
        let value = match (name.as_str(), value) {
            ("text", text) => words(&text).into(),
            ("image" | "font", Val::Text(path)) => FilePath(path).resolve(sim)?.into(),
            (_, value) => value.to_value(),
        };
        control.set_field(&name, value)?;
        if name == "children" {
            control.children.iter_mut().try_for_each(|child| resolve_paths(sim, Arc::make_mut(child)))?;
        }
    }
    Ok(handle.0.edit(sim, |old| *old = control)?)
}

/// A script's paths start at its level, and a control's at the game's root.
fn resolve_paths(sim: &Sim, control: &mut Control) -> Outcome<()> {
    control.edit_paths(&mut |path| FilePath((**path).into()).resolve(sim).map(|resolved| *path = resolved.into()))
}

/// A string as it is, and anything else as it prints.
fn words(value: &Val) -> String {
    match value {
        Val::Unit => String::new(),
        Val::Text(text) => text.to_string(),
        Val::Char(letter) => letter.to_string(),
        other => other.to_string(),
    }
}

fn bind_particles(api: &mut Api) {
    type Order = fn(&mut Sim, Entity, &str) -> Result<(), Diagnostic>;
    const ONE: &str = "The same for one of them, by its name or file stem, or a part of either.";
    api.section("Particles");
    for (all, one, doc, order) in [
        ("start_particles()", "start_particles(name)", "Starts its emitters afresh.", Sim::start_particles as Order),
        (
            "stop_particles()",
            "stop_particles(name)",
            "Stops its emitters; their particles live on.",
            Sim::stop_particles,
        ),
    ] {
        api.method(all, doc, move |sim: &mut Sim, entity: Entity| or_warn(order(sim, entity, ""), sim));
        api.method(one, ONE, move |sim: &mut Sim, entity: Entity, name: Text| or_warn(order(sim, entity, &name), sim));
    }
    let doc = "Has each of its emitters emit this many at once, started or not.";
    api.method("burst_particles(count)", doc, |sim: &mut Sim, entity: Entity, count: u32| {
        or_warn(sim.burst_particles(entity, "", count), sim);
    });
    api.method("burst_particles(name, count)", ONE, |sim: &mut Sim, entity: Entity, name: Text, count: u32| {
        or_warn(sim.burst_particles(entity, &name, count), sim);
    });
}

/// An effect that did not load has no emitter, and must not stop the script that fires it.
fn or_warn(result: Result<(), Diagnostic>, sim: &Sim) {
    result.unwrap_or_else(|warning| sim.report_once(warning));
}
