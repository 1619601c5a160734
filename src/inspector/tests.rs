//! The panels, used with a pointer and keys but no window.

use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, pos2, vec2};
use tickstone_render::{Headless, Preset, Renderer};
use tickstone_script::Scripts;

use super::{Panels, Problems, Subject};
use crate::prelude::*;

const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "cart", "name": "Cart", "components": [{"type": "Wheel", "spokes": 77}, {"type": "SCRIPT", "script": "roll"}]},
  {"id": "lamp", "name": "Lamp", "parent": "cart", "components": [{"type": "TAG", "tag": "Glass"}]}]}"#;
const ROLL: &str = "fn fields() { #{ pace: 55 } }  fn on_update(dt) { this.entity.position.x += this.pace * dt; }";

#[derive(Clone, Serialize, Deserialize)]
struct Wheel {
    spokes: u8,
}

struct Desk {
    context: Context,
    panels: Panels,
    session: Session,
    renderer: Renderer,
    problems: Problems,
    /// Each text of the last frame, with its middle.
    texts: Vec<(String, Pos2)>,
}

impl Desk {
    /// Paused, after 100 ticks.
    fn new() -> Self {
        let files = [("a.scene.json", LEVEL), ("roll.rhai", ROLL)].map(|(name, text)| (name, text.as_bytes()));
        let mut session = Game::new().component::<Wheel>("Wheel").embed(files).level("a.scene.json").start().unwrap();
        session.keep_history().unwrap();
        session.run(100).unwrap();
        let renderer = Renderer::new(&Headless::new().unwrap(), Preset::Low).unwrap();
        let (context, panels, problems, texts) = Default::default();
        let mut desk = Self { context, panels, session, renderer, problems, texts };
        desk.context.all_styles_mut(|style| style.animation_time = 0.0);
        desk.press(Key::F5);
        desk
    }

    /// Draws a frame for each event and one more, and runs the steps that they ask for.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events.into_iter().map(Some).chain([None, None]) {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1000.0, 1200.0)));
            let Self { context, panels, session, renderer, problems, .. } = self;
            let mut subject = Subject { session, renderer, problems, takes_commands: true };
            let input = RawInput { screen_rect, events: event.into_iter().collect(), ..RawInput::default() };
            let shapes = context.run(input, |context| panels.show(context, &mut subject)).shapes;
            let text = |shape| match shape {
                Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect().center())),
                _ => None,
            };
            self.texts = shapes.into_iter().filter_map(|clipped| text(clipped.shape)).collect();
            (0..panels.timeline.take_steps()).for_each(|_| session.step().unwrap());
        }
    }

    fn press(&mut self, key: Key) {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        self.send([true, false].map(event));
    }

    fn place(&self, wanted: &str) -> Option<Pos2> {
        self.texts.iter().find(|(text, _)| text == wanted).map(|&(_, place)| place)
    }

    fn click_at(&mut self, pos: Pos2) {
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        self.send([Event::PointerMoved(pos), button(true), button(false)]);
    }

    #[track_caller]
    fn click(&mut self, text: &str) {
        self.click_at(self.place(text).unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts)));
    }

    #[track_caller]
    fn retype(&mut self, old: &str, new: &str) {
        self.click(old);
        self.send([Event::Text(new.into())]);
        self.press(Key::Enter);
    }

    fn tick(&self) -> u64 {
        self.session.sim().time.tick
    }

    fn spokes_and_pace(&self) -> (u8, Option<i64>) {
        let (sim, cart) = (self.session.sim(), self.session.sim().find("cart"));
        let pace = sim.resource::<Scripts>().fields(cart, "roll").and_then(|fields| fields.get("pace")?.to());
        (sim.get::<Wheel>(cart.unwrap()).unwrap().spokes, pace)
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_games_own_component_and_a_scripts_field_are_edited_through_the_journal() {
    let mut desk = Desk::new();
    desk.click("Cart");
    desk.click("Wheel");
    assert_eq!(desk.tick(), 100, "looking changes nothing");
    desk.retype("77", "12");
    desk.retype("55", "-3");
    assert_eq!((desk.spokes_and_pace(), desk.tick()), ((12, Some(-3)), 102));

    let edited = desk.session.sim().hash();
    desk.retype("102", "40");
    assert_eq!((desk.spokes_and_pace(), desk.tick()), ((77, Some(55)), 40));
    while desk.session.redo().unwrap() {}
    assert_eq!(desk.session.sim().hash(), edited);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_value_that_its_type_refuses_is_reported_and_changes_nothing() {
    let mut desk = Desk::new();
    desk.click("Cart");
    desk.click("Wheel");
    desk.retype("77", "300");
    assert!(desk.session.run(0).unwrap_err().to_string().contains("Wheel.spokes"));
    assert_eq!(desk.spokes_and_pace().0, 77);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edited_row_is_rebuilt_in_its_place_and_a_bad_edit_keeps_the_old_one() {
    let mut desk = Desk::new();
    let sim = desk.session.sim_mut();
    let cart = sim.find("cart").unwrap();
    for text in ["first", "second"] {
        sim.attach(cart, "MSDF_TEXT", Value::map([("text", text.into())])).unwrap();
    }
    let labels = |desk: &Desk| desk.session.sim().get::<crate::ui::Labels>(cart).unwrap().0;
    desk.click("Cart");
    desk.click("MSDF_TEXT");
    desk.retype(r#"Add "field": value"#, r#""size": 3"#);
    desk.retype("3.00", "2.5");
    let rows = desk.session.sim().attachments(cart);
    let sizes: Vec<_> = rows.of_type("MSDF_TEXT").map(|row| row.data.get("size").cloned()).collect();
    assert_eq!(sizes, [Some(2.5.into()), None]);

    desk.retype("2.50", "-1");
    assert!(desk.session.run(0).unwrap_err().to_string().contains("cannot be -1"));
    assert!(labels(&desk).len() == 2 && labels(&desk).iter().any(|label| (&*label.text, label.size) == ("first", 2.5)));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_child_is_listed_under_its_parent_or_by_a_search_for_its_tag() {
    let mut desk = Desk::new();
    assert_eq!(desk.place("Lamp"), None);
    desk.click("⏵");
    assert!(desk.place("Lamp").unwrap().x > desk.place("Cart").unwrap().x);
    desk.click_at(desk.texts.iter().find(|(text, _)| text.starts_with("Search")).unwrap().1);
    desk.send([Event::Text("glass".into())]);
    assert!(desk.place("Cart").is_none() && desk.place("Lamp").is_some());
    desk.click("Lamp");
    assert!(desk.place("TAG").is_some(), "its attachment row is shown");
}

#[test]
#[ignore = "needs OpenGL"]
fn keys_step_both_ways_and_the_bar_reaches_both_ends() {
    let mut desk = Desk::new();
    let hash = desk.session.sim().hash();
    [Key::F6, Key::F6].into_iter().for_each(|key| desk.press(key));
    assert_eq!(desk.tick(), 98);
    for (x, tick) in [(10.0, 0), (500.0, 50), (990.0, 100)] {
        desk.click_at(pos2(x, 1187.0));
        assert_eq!(desk.tick(), tick);
    }
    assert_eq!(desk.session.sim().hash(), hash);
    desk.press(Key::F7);
    assert_eq!(desk.tick(), 101);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_locked_session_is_neither_edited_nor_rewound() {
    let mut desk = Desk::new();
    desk.session.locked = Some("during network play");
    desk.click("Cart");
    desk.retype("55", "1");
    desk.press(Key::F6);
    desk.click_at(pos2(500.0, 1187.0));
    assert!(desk.tick() == 100 && !desk.session.has_queued());
    assert!(desk.place("Nothing can be edited during network play.").is_some());
}

#[test]
#[ignore = "needs OpenGL"]
fn switches_reach_the_renderer_and_problems_are_counted() {
    let mut desk = Desk::new();
    ["Drawing", "Cluster heat map", "Collider wireframes", "particles"].into_iter().for_each(|text| desk.click(text));
    assert!(desk.renderer.settings.cluster_heat_map && desk.renderer.settings.wireframes);
    assert_eq!(desk.renderer.features.list().filter(|&(_, is_on)| !is_on).collect::<Vec<_>>(), [("particles", false)]);

    (0..2).for_each(|_| desk.problems.add(&Diagnostic::error("it broke").in_file("roll.rhai")));
    desk.send([]);
    desk.click("Problems (1)");
    assert!(desk.place("error: it broke (2 times)").is_some());
}

#[test]
#[ignore = "needs OpenGL"]
fn systems_scripts_and_passes_are_timed_only_while_their_tab_is_shown() {
    let mut desk = Desk::new();
    desk.click("Time");
    desk.session.run(3).unwrap();
    desk.renderer.draw_image(desk.session.sim(), 1.0, 16, 16).unwrap();
    std::thread::sleep(super::timing::PERIOD);
    desk.send([]);
    assert!(["physics", "roll.on_update", "opaque"].iter().all(|name| desk.place(name).is_some()), "{:?}", desk.texts);
    desk.click("Entities");
    assert!(desk.session.profile.is_none() && !desk.renderer.time_passes);
}
