//! Paints GUIs for the renderer. One that has not changed keeps its canvas.

use std::ops::Range;
use std::rc::Rc;

use tickstone_sim::Sim;

use super::gesture::Gesture;
use super::gui_layout::{GuiLayer, GuiLayout, Highlights};
use super::presenter::Presenter;
use super::target::{ControlKey, Target};
use crate::canvas::Canvas;
use crate::gui::{ScrollBar, paint_control, paint_edited_field, paint_ring};
use crate::theme::{DISABLED_OPACITY, InteractionState};

impl Presenter {
    /// Back to front.
    pub(super) fn paint_fullscreen_guis(&self, layer: GuiLayer) -> Vec<Rc<Canvas>> {
        let layouts: Vec<_> = self.layouts.iter().filter(|layout| layout.layer() == layer).collect();
        // A game may give each of hundreds of entities a GUI that follows it. Those change on every frame anyway, so
        // they share a canvas, and with it a draw call.
        let follows = |layout: &GuiLayout| !layout.arrangement.followers.is_empty();
        let mut canvases = Vec::new();
        for run in layouts.chunk_by(|a, b| follows(a) && follows(b) && a.size == b.size) {
            if let [layout] = run {
                canvases.push(self.paint_gui(layout));
                continue;
            }
            let mut canvas = Canvas::new(run[0].size);
            for layout in run {
                self.paint_controls(&mut canvas, layout, 0..layout.arrangement.options_start);
            }
            canvases.push(Rc::new(canvas));
        }
        canvases
    }

    /// What floats over every GUI, back to front: the options of a drop-down list, a dragged control and a tooltip.
    pub(super) fn paint_floating(&mut self, sim: &Sim) -> Vec<Rc<Canvas>> {
        let mut canvases = Vec::new();
        if let Some(index) = self.open_dropdown()
            && let layout = &self.layouts[index]
            && layout.is_fullscreen()
        {
            let mut canvas = Canvas::new(layout.size);
            self.paint_controls(&mut canvas, layout, layout.arrangement.options_start..layout.placed().len());
            canvases.push(canvas);
        }
        canvases.extend(self.paint_carried(sim));
        canvases.extend(self.paint_tooltip(sim));
        canvases.into_iter().map(Rc::new).collect()
    }

    pub(super) fn paint_gui(&self, layout: &GuiLayout) -> Rc<Canvas> {
        let highlights = Highlights {
            hovered: self.hovered.clone(),
            pressed: self.pressed.clone(),
            focused: self.focused.clone(),
            carried: self.carried.as_ref().map(|carried| carried.key.clone()),
            scrolled: self.gesture.as_ref().and_then(Gesture::panel).cloned(),
            edited: self.edited.as_ref().filter(|field| layout.has(&field.key)).map(|field| field.look(self.seconds)),
        };
        if let Some((painted_with, canvas)) = &*layout.painted.borrow()
            && *painted_with == highlights
        {
            return canvas.clone();
        }

        // On the screen, open options float over the other GUIs too.
        let end = if layout.is_fullscreen() { layout.arrangement.options_start } else { layout.placed().len() };
        let mut canvas = Canvas::new(layout.size);
        self.paint_controls(&mut canvas, layout, 0..end);

        let canvas = Rc::new(canvas);
        *layout.painted.borrow_mut() = Some((highlights, canvas.clone()));
        canvas
    }

    /// Paints the siblings that start in this range of the placed controls, with their descendants.
    fn paint_controls(&self, canvas: &mut Canvas, layout: &GuiLayout, range: Range<usize>) {
        // A ring reaches out of its control, where the next sibling would cover it, so rings come last.
        let mut ringed = Vec::new();
        let mut index = range.start;
        while index < range.end {
            let placed = &layout.placed()[index];
            let is_this = |key: Option<&ControlKey>| {
                key.is_some_and(|key| {
                    placed.control.needs_name() && layout.has(key) && *key.id.name == placed.control.name
                })
            };
            let is_target = |target: &Option<Target>| is_this(target.as_ref().and_then(Target::as_control));
            let state = InteractionState {
                hovered: is_target(&self.hovered),
                pressed: is_target(&self.pressed),
                focused: is_target(&self.focused),
                awaits_drop: layout.reachable.contains(&index) && self.can_drop_on(layout, placed),
            };

            let first_quad = canvas.quads().len();
            canvas.clipped(placed.clip, |canvas| {
                paint_control(canvas, placed, state);
                if let Some(field) = self.edited.as_ref().filter(|_| state.focused) {
                    let shows_caret = field.look(self.seconds).shows_caret;
                    paint_edited_field(canvas, placed, &field.editor, field.offset, shows_caret);
                }
                self.paint_controls(canvas, layout, index + 1..placed.subtree_end);
                for bar in ScrollBar::all_of(placed) {
                    bar.paint(canvas, placed, is_this(self.gesture.as_ref().and_then(Gesture::panel)));
                }
            });
            if is_this(self.carried.as_ref().map(|carried| &carried.key)) {
                canvas.fade_from(first_quad, DISABLED_OPACITY);
            }
            if state.focused || state.awaits_drop {
                ringed.push((placed, state));
            }
            index = placed.subtree_end;
        }
        for (placed, state) in ringed {
            paint_ring(canvas, placed, state);
        }
    }
}
