//! The inspector's panels, which know nothing of a window.

use egui::{Context, ScrollArea, SidePanel, TopBottomPanel, Ui};
use tickstone_render::Renderer;

use super::edits::Edits;
use super::timeline::Timeline;
use super::timing::Timing;
use super::tree::Tree;
use super::{Problems, details, drawing};
use crate::Session;

/// What the panels look at.
pub(super) struct Subject<'a> {
    pub session: &'a mut Session,
    pub renderer: &'a mut Renderer,
    pub problems: &'a mut Problems,
    /// Whether queued commands take effect. Those of a recording are fixed.
    pub takes_commands: bool,
}

impl Subject<'_> {
    /// Why the game cannot be edited, if it cannot.
    fn read_only(&self) -> Option<&'static str> {
        self.session.locked.or((!self.takes_commands).then_some("while a recording plays"))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Entities,
    Game,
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
    timing: Timing,
}

impl Panels {
    pub fn show(&mut self, context: &Context, subject: &mut Subject) {
        TopBottomPanel::bottom("timeline").show(context, |ui| self.timeline.show(ui, subject));
        self.edits.read_only = subject.read_only();
        SidePanel::left("tabs").default_width(360.0).min_width(300.0).show(context, |ui| {
            self.choose_tab(ui, subject.problems.len());
            self.show_tab(ui, subject);
        });
        self.timing.measure(subject, self.tab == Tab::Time);
        if self.tab == Tab::Entities {
            self.tree.mark_selected(context, subject.session.sim());
        }

        // An edit takes effect in a tick. A paused game gets one when the drag or the typing is over.
        let is_editing = context.is_using_pointer() || context.wants_keyboard_input();
        let waits = is_editing && (self.timeline.is_paused() || self.edits.has_row());
        if !waits && self.edits.send(subject.session) {
            self.timeline.step_if_paused();
        }
    }

    /// Lets the game go on, unmeasured.
    pub fn close(&mut self, subject: &mut Subject) {
        self.edits.send(subject.session);
        self.timeline.play();
        self.timing.measure(subject, false);
    }

    fn choose_tab(&mut self, ui: &mut Ui, problems: usize) {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            let plain =
                [(Tab::Entities, "Entities"), (Tab::Game, "Game"), (Tab::Time, "Time"), (Tab::Drawing, "Drawing")];
            for (tab, title) in plain {
                ui.selectable_value(&mut self.tab, tab, title);
            }
            let title = match problems {
                0 => "Problems".into(),
                count => egui::RichText::new(format!("Problems ({count})")).color(ui.visuals().warn_fg_color),
            };
            ui.selectable_value(&mut self.tab, Tab::Problems, title);
        });
        ui.separator();
    }

    fn show_tab(&mut self, ui: &mut Ui, subject: &mut Subject) {
        if self.tab == Tab::Entities {
            self.tree.show(ui, subject.session.sim());
            ui.separator();
        }
        if let (Tab::Entities | Tab::Game, Some(reason)) = (self.tab, self.edits.read_only) {
            ui.colored_label(ui.visuals().warn_fg_color, format!("Nothing can be edited {reason}."));
        }
        ScrollArea::both().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Entities => match self.tree.selected(subject.session.sim()) {
                Some(entity) => details::entity(ui, subject.session.sim(), entity, &mut self.edits),
                None => _ = ui.weak("Choose an entity above."),
            },
            Tab::Game => details::game(ui, subject.session.sim(), &mut self.edits),
            Tab::Time => self.timing.show(ui),
            Tab::Drawing => drawing::show(ui, subject.renderer),
            Tab::Problems => subject.problems.show(ui),
        });
    }
}
