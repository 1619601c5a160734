//! The panels, used with a pointer and keys but no window.

use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, pos2, vec2};
use tickstone_render::{Headless, Preset, Renderer};
use tickstone_script::Scripts;

use super::panels::Panels;
use super::target::InspectorTarget;
use crate::app::problem_log::ProblemLog;
use crate::prelude::*;

const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "cart", "name": "Cart", "components": [{"type": "Wheel", "spokes": 77}, {"type": "SCRIPT", "script": "roll"}]},
  {"id": "lamp", "name": "Lamp", "parent": "cart", "components": [{"type": "TAG", "tag": "Glass"}]},
  {"id": "hud", "name": "Hud", "components": [{"type": "SCRIPT", "script": "zoom", "local": true}]}]}"#;
const ZOOM: &str = "fn fields() { #{ zoom: 33 } }  fn on_frame(dt) {}";
const ROLL: &str = "fn fields() { #{ pace: 55 } }  fn on_update(dt) { this.entity.position.x += this.pace * dt; }";

#[derive(Clone, Serialize, Deserialize)]
struct Wheel {
    spokes: u8,
}

struct Harness {
    context: Context,
    panels: Panels,
    session: Session,
    renderer: Renderer,
    problems: ProblemLog,
    /// Each text of the last frame, with its middle.
    texts: Vec<(String, Pos2)>,
}

impl Harness {
    /// Paused, after 100 ticks.
    fn new() -> Self {
        let files =
            [("a.scene.json", LEVEL.as_bytes()), ("roll.rhai", ROLL.as_bytes()), ("zoom.rhai", ZOOM.as_bytes())];
        let mut session = Game::new().component::<Wheel>("Wheel").embed(files).level("a.scene.json").start().unwrap();
        session.keep_history().unwrap();
        session.run(100).unwrap();

        let mut harness = Self {
            context: Context::default(),
            panels: Panels::default(),
            session,
            renderer: Renderer::new(&Headless::new().unwrap(), Preset::Low).unwrap(),
            problems: ProblemLog::default(),
            texts: Vec::new(),
        };
        harness.context.all_styles_mut(|style| style.animation_time = 0.0);
        harness.press(Key::F5);
        harness
    }

    /// Draws a frame for each event, and two more in which the panels settle.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.draw_frame(vec![event]);
        }
        self.draw_frame(Vec::new());
        self.draw_frame(Vec::new());
    }

    /// Also runs the steps that the frame asks for.
    fn draw_frame(&mut self, events: Vec<Event>) {
        let Self { context, panels, session, renderer, problems, texts } = self;
        let mut target = InspectorTarget { session, renderer, problems, takes_commands: true };
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1000.0, 1200.0)));
        let input = RawInput { screen_rect, events, ..RawInput::default() };
        let output = context.run(input, |context| panels.show(context, &mut target));

        texts.clear();
        for clipped in output.shapes {
            if let Shape::Text(text) = clipped.shape {
                texts.push((text.galley.text().to_owned(), text.visual_bounding_rect().center()));
            }
        }
        for _ in 0..panels.timeline.take_steps() {
            session.step().unwrap();
        }
    }

    fn press(&mut self, key: Key) {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        self.send([event(true), event(false)]);
    }

    fn position_of(&self, wanted: &str) -> Option<Pos2> {
        self.texts.iter().find(|(text, _)| text == wanted).map(|&(_, position)| position)
    }

    fn click_at(&mut self, pos: Pos2) {
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        self.send([Event::PointerMoved(pos), button(true), button(false)]);
    }

    #[track_caller]
    fn click(&mut self, text: &str) {
        self.click_at(self.position_of(text).unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts)));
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
        let sim = self.session.sim();
        let cart = sim.find("cart");
        let pace = sim.resource::<Scripts>().fields(cart, "roll").and_then(|fields| fields.get("pace")?.to());
        (sim.get::<Wheel>(cart.unwrap()).unwrap().spokes, pace)
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_games_own_component_and_a_scripts_field_are_edited_through_the_journal() {
    let mut harness = Harness::new();
    harness.click("Cart");
    harness.click("Wheel");
    assert_eq!(harness.tick(), 100, "looking changes nothing");
    harness.retype("77", "12");
    harness.retype("55", "-3");
    assert_eq!((harness.spokes_and_pace(), harness.tick()), ((12, Some(-3)), 102));

    let edited = harness.session.sim().hash();
    harness.retype("102", "40");
    assert_eq!((harness.spokes_and_pace(), harness.tick()), ((77, Some(55)), 40));
    while harness.session.redo().unwrap() {}
    assert_eq!(harness.session.sim().hash(), edited);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_local_scripts_field_is_edited_outside_the_journal_even_in_network_play() {
    let mut harness = Harness::new();
    harness.session.lock_reason = Some("during network play");
    harness.click("Local");
    harness.click("Hud (id hud)");
    harness.retype("33", "5");
    assert_eq!((harness.tick(), harness.session.has_queued()), (100, false));

    harness.session.run(1).unwrap();
    let hud = harness.session.sim().find("hud").unwrap();
    let zoom = harness.session.local().script_fields(hud, "zoom").and_then(|fields| fields.get("zoom")?.to());
    assert_eq!(zoom, Some(5_i64));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_value_that_its_type_refuses_is_reported_and_changes_nothing() {
    let mut harness = Harness::new();
    harness.click("Cart");
    harness.click("Wheel");
    harness.retype("77", "300");
    assert!(harness.session.run(0).unwrap_err().to_string().contains("Wheel.spokes"));
    assert_eq!(harness.spokes_and_pace().0, 77);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edited_row_is_rebuilt_in_its_place_and_a_bad_edit_keeps_the_old_one() {
    let mut harness = Harness::new();
    let sim = harness.session.sim_mut();
    let cart = sim.find("cart").unwrap();
    for text in ["first", "second"] {
        sim.attach(cart, "MSDF_TEXT", Value::map([("text", text.into())])).unwrap();
    }
    let labels = |harness: &Harness| harness.session.sim().get::<crate::ui::Labels>(cart).unwrap().0;
    harness.click("Cart");
    harness.click("MSDF_TEXT");
    harness.retype(r#"Add "field": value"#, r#""size": 3"#);
    harness.retype("3.00", "2.5");
    let rows = harness.session.sim().attachments(cart);
    let sizes: Vec<_> = rows.of_type("MSDF_TEXT").map(|row| row.data.get("size").cloned()).collect();
    assert_eq!(sizes, [Some(2.5.into()), None]);

    harness.retype("2.50", "-1");
    assert!(harness.session.run(0).unwrap_err().to_string().contains("cannot be -1"));
    assert!(
        labels(&harness).len() == 2
            && labels(&harness).iter().any(|label| (&*label.text, label.size) == ("first", 2.5))
    );
}

#[test]
#[ignore = "needs OpenGL"]
fn a_child_is_listed_under_its_parent_or_by_a_search_for_its_tag() {
    let mut harness = Harness::new();
    assert_eq!(harness.position_of("Lamp"), None);
    harness.click("⏵");
    assert!(harness.position_of("Lamp").unwrap().x > harness.position_of("Cart").unwrap().x);
    harness.click_at(harness.texts.iter().find(|(text, _)| text.starts_with("Search")).unwrap().1);
    harness.send([Event::Text("glass".into())]);
    assert!(harness.position_of("Cart").is_none() && harness.position_of("Lamp").is_some());
    harness.click("Lamp");
    assert!(harness.position_of("TAG").is_some(), "its attachment row is shown");
}

#[test]
#[ignore = "needs OpenGL"]
fn keys_step_both_ways_and_the_bar_reaches_both_ends() {
    let mut harness = Harness::new();
    let hash = harness.session.sim().hash();
    harness.press(Key::F6);
    harness.press(Key::F6);
    assert_eq!(harness.tick(), 98);
    for (x, tick) in [(10.0, 0), (500.0, 50), (990.0, 100)] {
        harness.click_at(pos2(x, 1187.0));
        assert_eq!(harness.tick(), tick);
    }
    assert_eq!(harness.session.sim().hash(), hash);
    harness.press(Key::F7);
    assert_eq!(harness.tick(), 101);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_locked_session_is_neither_edited_nor_rewound() {
    let mut harness = Harness::new();
    harness.session.lock_reason = Some("during network play");
    harness.click("Cart");
    harness.retype("55", "1");
    harness.press(Key::F6);
    harness.click_at(pos2(500.0, 1187.0));
    assert!(harness.tick() == 100 && !harness.session.has_queued());
    assert!(harness.position_of("Nothing can be edited during network play.").is_some());
}

#[test]
#[ignore = "needs OpenGL"]
fn switches_reach_the_renderer_and_problems_are_counted() {
    let mut harness = Harness::new();
    for text in ["Drawing", "Cluster heat map", "Collider wireframes", "particles"] {
        harness.click(text);
    }
    assert!(harness.renderer.settings.cluster_heat_map && harness.renderer.settings.wireframes);
    assert_eq!(
        harness.renderer.features.list().filter(|&(_, is_on)| !is_on).collect::<Vec<_>>(),
        [("particles", false)]
    );

    let problem = Diagnostic::error("it broke").in_file("roll.rhai");
    harness.problems.add(&problem);
    harness.problems.add(&problem);
    harness.send([]);
    harness.click("Problems (1)");
    assert!(harness.position_of("error: it broke (2 times)").is_some());
}

#[test]
#[ignore = "needs OpenGL"]
fn systems_scripts_and_passes_are_timed_only_while_their_tab_is_shown() {
    let mut harness = Harness::new();
    harness.click("Time");
    harness.session.run(3).unwrap();
    harness.renderer.draw_image(harness.session.sim(), 1.0, 16, 16).unwrap();
    std::thread::sleep(super::timing::PERIOD);
    harness.send([]);
    assert!(
        ["physics", "roll.on_update", "opaque"].iter().all(|name| harness.position_of(name).is_some()),
        "{:?}",
        harness.texts
    );
    harness.click("Entities");
    assert!(harness.session.profile.is_none() && !harness.renderer.time_passes);
}
