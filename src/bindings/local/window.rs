//! The window and the labels of keys, for local scripts.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickstone_data::Value;
use tickstone_script::{ActionName, Api, FilePath, Outcome, Text, Val};
use tickstone_sim::{Sim, Work};

use crate::local::{Local, read_bindings};

pub(super) fn bind(api: &mut Api) {
    api.section("The window");
    bind_window(api);
    bind_drawing(api);
    bind_cursor(api);
    bind_labels(api);
}

fn bind_window(api: &mut Api) {
    let doc = "Whether the window covers its monitor.";
    api.function("is_fullscreen()", doc, Local::native(|_: &Sim, local: &mut Local| local.is_fullscreen()));
    let doc = "Covers the monitor, or returns to a window. The setting `window.fullscreen` is kept between launches.";
    let set_fullscreen = |_: &Sim, local: &mut Local, is_on: bool| local.set_fullscreen(is_on);
    api.function("set_fullscreen(on)", doc, Local::native(set_fullscreen));

    let doc = "Asks for this many logical pixels inside the window. `screen_size()` says what came of it.";
    let set_size = |_: &Sim, local: &mut Local, width: u32, height: u32| local.set_window_size(width, height);
    api.function("set_window_size(width, height)", doc, Local::native(set_size));

    let doc = "What the title bar says. At first that is the game's name.";
    api.function("window_title()", doc, Local::native(|_: &Sim, local: &mut Local| local.window_title()));
    let set_title = |_: &Sim, local: &mut Local, title: Text| local.set_window_title(&title);
    api.function("set_window_title(title)", "Changes that.", Local::native(set_title));

    let doc = "Gives the window an image of up to 512 pixels a side as its icon.";
    api.function("set_window_icon(file)", doc, |_: &Sim, own: &mut Sim, file: FilePath| -> Outcome<()> {
        let path = file.resolve(own)?;
        Ok(Local::new(own).set_window_icon(&path)?)
    });
}

fn bind_drawing(api: &mut Api) {
    let doc = "Whether each picture waits for the monitor.";
    api.function("vsync()", doc, Local::native(|_: &Sim, local: &mut Local| local.vsync()));
    let set_vsync = |_: &Sim, local: &mut Local, is_on: bool| local.set_vsync(is_on);
    api.function("set_vsync(on)", "Makes it wait, or not.", Local::native(set_vsync));

    let doc = "How well the window draws: \"auto\", \"low\" or \"full\".";
    api.function("quality()", doc, Local::native(|_: &Sim, local: &mut Local| name_of(local.quality())));
    let set_quality = |_: &Sim, local: &mut Local, name: Text| named(&name).map(|quality| local.set_quality(quality));
    api.function("set_quality(quality)", "Changes that.", Local::native(set_quality));
}

fn bind_cursor(api: &mut Api) {
    let doc = "The pointer's shape, or `()` while it is an image.";
    api.function("cursor()", doc, Local::native(|_: &Sim, local: &mut Local| name_of(local.cursor())));
    let doc = "Gives it one of the system's shapes, such as \"default\", \"pointer\", \"crosshair\" or \"grab\".";
    let set_cursor = |_: &Sim, local: &mut Local, name: Text| named(&name).map(|shape| local.set_cursor(shape));
    api.function("set_cursor(shape)", doc, Local::native(set_cursor));

    let doc = "Makes it an image of up to 256 pixels a side, which points with its pixel at `x`, `y`.";
    let set_image = |_: &Sim, own: &mut Sim, file: FilePath, x: u32, y: u32| -> Outcome<()> {
        let path = file.resolve(own)?;
        Ok(Local::new(own).set_cursor_image(&path, x, y)?)
    };
    api.function("set_cursor_image(file, x, y)", doc, set_image);

    let doc = "Whether the pointer is drawn while it is not captured.";
    api.function("is_cursor_shown()", doc, Local::native(|_: &Sim, local: &mut Local| local.is_cursor_shown()));
    let show = |_: &Sim, local: &mut Local, is_shown: bool| local.show_cursor(is_shown);
    api.function("show_cursor(on)", "Shows or hides it. A hidden pointer still moves and clicks.", Local::native(show));
    let doc = "Whether a local script has called `capture_cursor(true)`.";
    api.function("is_cursor_captured()", doc, Local::native(|_: &Sim, local: &mut Local| local.is_cursor_captured()));
}

fn bind_labels(api: &mut Api) {
    let doc = "What is printed on the key that a binding calls `name`. For \"w\" that is \"Z\" on a French keyboard.";
    let key_label = |game: &Sim, local: &mut Local, name: Text| {
        game.charge(Work::Scan, 4 * name.len());
        local.key_label(&name)
    };
    api.function("key_label(name)", doc, Local::native(key_label));

    let doc = "The label of one of the controls that `bindings` gives, or of a list of them.";
    let binding_label = |game: &Sim, local: &mut Local, binding: Val| -> Outcome<String> {
        let written = binding.to_value();
        game.charge_copy(&written);
        let labels: Vec<String> = read_bindings(&written)?.iter().map(|binding| local.binding_label(binding)).collect();
        Ok(labels.join(", "))
    };
    api.function("binding_label(binding)", doc, Local::native(binding_label));

    let doc = "The label of an action's first binding, for the keyboard or the pad, whichever the player used last.";
    let action_label = |game: &Sim, local: &mut Local, action: ActionName| {
        game.charge(Work::Build, 1);
        local.action_label(&action, None)
    };
    api.function("action_label(action)", doc, Local::native(action_label));
    let part_label = |game: &Sim, local: &mut Local, action: ActionName, part: Text| {
        game.charge(Work::Build, 1);
        local.action_label(&action, Some(&part))
    };
    let doc = "The same, for a part of a composite, such as \"up\".";
    api.function("action_label(action, part)", doc, Local::native(part_label));
}

fn name_of(choice: impl Serialize) -> Outcome<Val> {
    Ok(Val::from_value(&Value::of(&choice)?))
}

fn named<T: DeserializeOwned>(name: &str) -> Outcome<T> {
    Ok(Value::from(name).to()?)
}
