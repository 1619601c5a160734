//! A game's own features, hooks and passes.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Vec3, vec3};
use tickstone_render::glium::uniforms::EmptyUniforms;
use tickstone_render::{COLOR, Feature, Frame, Gpu, Graph, Pass, Result, Shader, Stage, Target};

use crate::studio::{BLUE, GREEN, RED, Studio, assert_near, at};

type Log = Rc<RefCell<Vec<&'static str>>>;

/// Applies a GLSL expression of `c` to the picture, and notes each call that it gets.
struct Filter {
    name: &'static str,
    shader: Shader,
    log: Log,
}

fn filter(name: &'static str, expression: &str) -> Filter {
    let source = format!(
        "uniform sampler2D u_color; in vec2 v_uv; out vec4 o_color;
         void main() {{ vec4 c = texture(u_color, v_uv); o_color = {expression}; }}"
    );
    Filter { name, shader: Shader::fullscreen(name, source), log: Log::default() }
}

impl Filter {
    fn note(&self, call: &'static str) -> Result {
        self.log.borrow_mut().push(call);
        Ok(())
    }
}

impl Feature for Filter {
    fn name(&self) -> &str {
        self.name
    }

    fn set_up(&mut self, _: &Gpu) -> Result {
        self.note("set up")
    }

    fn dispose(&mut self, _: &Gpu) {
        self.note("dispose").unwrap();
    }

    fn submit(&mut self, _: &mut Frame) -> Result {
        self.note("submit")
    }

    fn update(&mut self, _: &mut Frame) -> Result {
        self.note("update")
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        self.note("declare").unwrap();
        graph.add(self.name, Stage::Hdr).reads(COLOR).creates(COLOR, Target::HDR);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        self.note("execute")?;
        pass.fullscreen(&self.shader, &EmptyUniforms)
    }
}

fn red_cube() -> Studio {
    let mut studio = Studio::facing();
    studio.unlit_box(at(Vec3::ZERO), RED * 0.5);
    studio
}

#[test]
#[ignore = "needs OpenGL"]
fn a_frame_calls_features_and_hooks_in_the_documented_order() {
    let mut studio = red_cube();
    let feature = filter("copy", "c");
    let log = feature.log.clone();
    let (before, graph, after) = (log.clone(), log.clone(), log.clone());
    studio.renderer.features.add(feature).unwrap();
    studio.renderer.before_frame(move |_| before.borrow_mut().push("before"));
    studio.renderer.on_graph(move |_, _| graph.borrow_mut().push("graph"));
    studio.renderer.after_frame(move |_, _| after.borrow_mut().push("after"));
    studio.picture();
    studio.renderer.features.remove("copy").unwrap();
    let expected = ["set up", "submit", "before", "update", "declare", "graph", "execute", "after", "dispose"];
    assert_eq!(*log.borrow(), expected);
}

#[test]
#[ignore = "needs OpenGL"]
fn features_apply_in_order_and_can_be_inserted_switched_and_found() {
    let mut studio = red_cube();
    let features = &mut studio.renderer.features;
    features.add(filter("swap", "c.grba")).unwrap();
    features.insert_before("swap", filter("lift", "c + vec4(0.25, 0, 0, 0)")).unwrap();
    assert!(features.add(filter("swap", "c")).is_err());
    assert!(features.remove("swop").unwrap_err().to_string().contains("lift, swap"));
    assert_eq!(features.get_mut::<Filter>("lift").unwrap().name, "lift");
    assert_near(studio.picture().middle(), GREEN * 0.75, 0.01);
    studio.renderer.features.set_enabled("swap", false).unwrap();
    assert_near(studio.picture().middle(), RED * 0.75, 0.01);
    assert!(studio.renderer.features.list().any(|feature| feature == ("swap", false)));
}

#[test]
#[ignore = "needs OpenGL"]
fn the_graph_is_compiled_again_only_when_its_passes_change() {
    let mut studio = red_cube();
    for _ in 0..3 {
        studio.picture();
        assert_eq!(studio.renderer.statistics().graphs_compiled, 1);
    }
    studio.renderer.features.add(filter("copy", "c")).unwrap();
    for _ in 0..3 {
        studio.picture();
        assert_eq!(studio.renderer.statistics().graphs_compiled, 2);
    }
    assert!(studio.renderer.graphviz().unwrap().contains("\"copy\" -> \"tone-map\""));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_hook_tunes_a_pass_by_name_and_adds_one_of_its_own() {
    let mut studio = red_cube();
    studio.renderer.on_graph(|_, graph| {
        graph.find("tone-map").unwrap().tune("u_exposure", 0.5);
        graph.add("corner", Stage::Overlay).run(|pass| {
            let source = "out vec4 o; void main() { if (gl_FragCoord.x > 4.0) discard; o = vec4(0, 0, 1, 1); }";
            pass.fullscreen(&Shader::fullscreen("corner", source), &EmptyUniforms)
        });
    });
    let picture = studio.picture();
    assert_near(picture.middle(), vec3(0.25, 0.0, 0.0), 0.01);
    assert_eq!(picture.pixel(0, 0), BLUE);
}

#[test]
#[ignore = "needs OpenGL"]
fn every_built_in_feature_can_be_switched_off() {
    let mut studio = red_cube();
    studio.light(Vec3::ONE, tickstone_appearance::Light::sun(1.0));
    let names: Vec<_> = studio.renderer.features.list().map(|(name, _)| name.to_owned()).collect();
    for name in &names {
        studio.renderer.features.set_enabled(name, false).unwrap();
        let expected = if name == "scene" || name == "meshes" { Vec3::ZERO } else { RED * 0.5 };
        assert_near(studio.picture().middle(), expected, 0.01);
        studio.renderer.features.set_enabled(name, true).unwrap();
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_broken_shader_warns_once_and_a_read_with_no_writer_refuses_the_frame() {
    let mut studio = red_cube();
    studio.renderer.features.add(filter("typo", "d")).unwrap();
    let (_, warnings) = studio.picture_at(1.0);
    assert!(warnings.len() == 1 && warnings[0].message().contains("\"typo\""));
    studio.picture();

    studio.renderer.on_graph(|_, graph| {
        graph.add("edges", Stage::Hdr).reads("normals");
    });
    let error = studio.renderer.draw_image(&studio.sim, 1.0, 8, 8).unwrap_err();
    assert!(error.to_string().contains("\"normals\", which no earlier pass writes"));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_retired_object_lives_until_the_frame_is_submitted() {
    let mut studio = red_cube();
    let object = Rc::new(());
    let watched = Rc::downgrade(&object);
    let mut object = Some(object);
    studio.renderer.before_frame(move |frame| frame.gpu.retire(object.take()));
    let during = watched.clone();
    studio.renderer.on_graph(move |_, graph| {
        let during = during.clone();
        graph.add("last", Stage::Overlay).run(move |_| {
            assert_eq!(during.strong_count(), 1);
            Ok(())
        });
    });
    studio.picture();
    assert_eq!(watched.strong_count(), 0);
}
