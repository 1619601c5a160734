//! The inspector's panels, which know nothing of a window.

use egui::{Context, RichText, ScrollArea, SidePanel, TopBottomPanel, Ui};

use super::edits::Edits;
use super::target::InspectorTarget;
use super::timeline::Timeline;
use super::timing::Timing;
use super::tree::Tree;
use super::{details, drawing, local, problems};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Entities,
    Game,
    Local,
    Time,
    Drawing,
    Problems,
}

#[derive(Default)]
pub(super) struct Panels {
    pub timeline: Timeline,
    tab: Tab,
    tree: Tree,
    edits: Edits,
    local_edits: Edits,
    timing: Timing,
}

impl Panels {
    pub fn show(&mut self, context: &Context, target: &mut InspectorTarget) {
        TopBottomPanel::bottom("timeline").show(context, |ui| self.timeline.show(ui, target));
        self.edits.read_only_reason = target.read_only_reason();
        SidePanel::left("tabs").default_width(360.0).min_width(300.0).show(context, |ui| {
            self.choose_tab(ui, target.problems.entries.len());
            self.show_tab(ui, target);
        });
        self.timing.measure(target, self.tab == Tab::Time);
        if self.tab == Tab::Entities {
            self.tree.mark_selected(context, target.session.sim());
        }

        self.local_edits.send_local(target.session);

        // An edit takes effect in a tick, so a paused game runs one for it. That waits for the end of the drag or
        // the typing, and so does the rebuilding of a row.
        let is_editing = context.is_using_pointer() || context.wants_keyboard_input();
        let must_wait = is_editing && (self.timeline.is_paused() || self.edits.has_row());
        if !must_wait && self.edits.send(target.session) {
            self.timeline.step_if_paused();
        }
    }

    /// Lets the game go on, unmeasured.
    pub fn close(&mut self, target: &mut InspectorTarget) {
        self.edits.send(target.session);
        self.timeline.play();
        self.timing.measure(target, false);
    }

    fn choose_tab(&mut self, ui: &mut Ui, problem_count: usize) {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Entities, "Entities");
            ui.selectable_value(&mut self.tab, Tab::Game, "Game");
            ui.selectable_value(&mut self.tab, Tab::Local, "Local");
            ui.selectable_value(&mut self.tab, Tab::Time, "Time");
            ui.selectable_value(&mut self.tab, Tab::Drawing, "Drawing");
            let title = if problem_count == 0 {
                RichText::new("Problems")
            } else {
                RichText::new(format!("Problems ({problem_count})")).color(ui.visuals().warn_fg_color)
            };
            ui.selectable_value(&mut self.tab, Tab::Problems, title);
        });
        ui.separator();
    }

    fn show_tab(&mut self, ui: &mut Ui, target: &mut InspectorTarget) {
        if self.tab == Tab::Entities {
            self.tree.show(ui, target.session.sim());
            ui.separator();
        }
        if matches!(self.tab, Tab::Entities | Tab::Game)
            && let Some(reason) = self.edits.read_only_reason
        {
            ui.colored_label(ui.visuals().warn_fg_color, format!("Nothing can be edited {reason}."));
        }
        ScrollArea::both().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Entities => match self.tree.selected(target.session.sim()) {
                Some(entity) => details::show_entity(ui, target.session.sim(), entity, &mut self.edits),
                None => {
                    ui.weak("Choose an entity above.");
                }
            },
            Tab::Game => details::show_game(ui, target.session.sim(), &mut self.edits),
            Tab::Local => local::show(ui, target.session.sim(), target.session.side.own(), &mut self.local_edits),
            Tab::Time => self.timing.show(ui),
            Tab::Drawing => drawing::show(ui, target.renderer),
            Tab::Problems => problems::show(ui, target.problems),
        });
    }
}
