//! Tests of how declared passes become a plan.

use super::error::PlanError;
use super::*;

fn scene() -> Graph {
    let mut graph = Graph::default();
    graph.add("tone-map", Stage::ToneMap).reads(COLOR).creates(COLOR, Target::DISPLAY);
    graph.add("opaque", Stage::Opaque).creates(COLOR, Target::HDR).creates(DEPTH, Target::DEPTH);
    graph
}

fn plan(graph: &Graph) -> Result<Plan, PlanError> {
    Plan::new(graph.specs(Stage::Overlay).cloned().collect())
}

fn running(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| &*plan.passes[step.pass].name).collect()
}

#[test]
fn passes_run_by_stage_and_then_in_the_order_declared() {
    let mut graph = scene();
    graph.add("first", Stage::Hdr).draws_on(COLOR);
    graph.add("second", Stage::Hdr).draws_on(COLOR);
    assert_eq!(running(&plan(&graph).unwrap()), ["opaque", "first", "second", "tone-map"]);
}

#[test]
fn a_chain_of_passes_that_nothing_uses_is_dropped() {
    let mut graph = scene();
    graph.add("shadows", Stage::Prepare).writes("atlas");
    graph.add("bright", Stage::Hdr).reads(COLOR).creates("bright", Target::HDR);
    graph.add("blur", Stage::Hdr).reads("bright").creates("blurred", Target::HDR);
    assert_eq!(running(&plan(&graph).unwrap()), ["opaque", "tone-map"]);

    graph.find("opaque").unwrap().reads_if_written("atlas").reads_if_written("absent");
    graph.find("blur").unwrap().keep();
    assert_eq!(running(&plan(&graph).unwrap()), ["shadows", "opaque", "bright", "blur", "tone-map"]);
}

#[test]
fn a_read_with_no_writer_is_refused_by_name() {
    let mut graph = scene();
    graph.add("edges", Stage::Hdr).reads("normals").draws_on(COLOR);
    assert_eq!(plan(&graph).unwrap_err().to_string(), "pass \"edges\" uses \"normals\", which no earlier pass writes");
}

#[test]
fn impossible_attachments_are_refused() {
    let refusal = |declare: fn(&mut PassBuilder) -> &mut PassBuilder, stage| {
        let mut graph = scene();
        declare(graph.add("bad", stage));
        plan(&graph).unwrap_err()
    };
    let error = refusal(|pass| pass.reads(COLOR).draws_on(COLOR), Stage::Hdr);
    assert!(matches!(error, PlanError::ReadsOwnTarget { .. }));
    let error = refusal(|pass| pass.draws_on(COLOR).creates("more", Target::HDR), Stage::Hdr);
    assert!(matches!(error, PlanError::TooManyTargets { .. }));
    let error = refusal(|pass| pass.creates("more", Target::HDR.with_samples(4)).draws_on(DEPTH), Stage::Hdr);
    assert!(matches!(error, PlanError::MismatchedTargets { .. }));
    assert!(matches!(refusal(|pass| pass.reads(DEPTH), Stage::Overlay), PlanError::OverlayUsesTarget { .. }));
}

#[test]
fn any_number_of_filters_share_two_textures() {
    let mut graph = scene();
    for index in 0..5 {
        graph.add(format!("filter-{index}"), Stage::Hdr).reads(COLOR).creates(COLOR, Target::HDR);
    }
    let plan = plan(&graph).unwrap();
    assert_eq!(plan.pool.iter().filter(|&&target| target == Target::HDR).count(), 2);
    for step in &plan.steps {
        assert!(step.inputs.iter().all(|&(_, input)| step.color != Some(TargetSlot::Pooled(input))));
    }
}

#[test]
fn the_last_picture_is_drawn_straight_to_the_output_when_it_can_be() {
    let mut graph = scene();
    let direct = plan(&graph).unwrap();
    assert_eq!((direct.steps[1].color, direct.picture), (Some(TargetSlot::Output), None));

    graph.remove("tone-map");
    let copied = plan(&graph).unwrap();
    assert_eq!(copied.picture.map(TargetSlot::Pooled), copied.steps[0].color);
}

#[test]
fn graphviz_shows_dependencies_and_dropped_passes() {
    let mut graph = scene();
    graph.add("unused", Stage::Hdr).reads(DEPTH);
    let text = plan(&graph).unwrap().graphviz();
    assert!(text.contains("\"opaque\" -> \"tone-map\" [label=\"color\"];"), "{text}");
    assert!(text.contains("\"unused\" [style=dashed];"), "{text}");
}
