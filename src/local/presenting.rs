//! What the player's side gives to, and learns from, whatever draws and plays the game.

use std::cell::RefCell;
use std::rc::Rc;

use tickstone_appearance::{PlayerView, PoseHistory, View, active_camera};
use tickstone_sim::{Registry, Sim, Transform};
use tickstone_ui::Ui;

use super::frame::{Frame, FrameTime};
use super::markers::{age_markers, remove_all_markers};
use super::views::{Picture, Screen};

/// Adds a view to those that the pointer aims through, or replaces the one of that name, as a renderer's list does.
pub(crate) fn set_view(own: &Registry, name: &str, view: View) {
    let screen = own.try_service::<Screen>().expect("the player's side has one");
    let mut views = screen.views.borrow_mut();
    match views.iter_mut().find(|(known, _)| known == name) {
        Some((_, old)) => *old = view,
        None => views.push((name.to_owned(), view)),
    }
}

/// Takes the views that a renderer draws, and the poses that it blends.
pub(crate) fn follow_renderer(own: &Sim, views: Vec<(String, View)>, poses: Rc<RefCell<PoseHistory>>) {
    let screen = own.service::<Screen>();
    screen.views.replace(views);
    screen.poses.replace(Some(poses));
}

/// The poses that a renderer blends, if there is one.
pub(crate) fn drawn_poses(own: &Sim) -> Option<Rc<RefCell<PoseHistory>>> {
    own.service::<Screen>().poses.borrow().clone()
}

/// Where the player listens from: their own camera, or else their active one.
pub(crate) fn listener(game: &Sim, own: &Sim) -> Transform {
    let player = own.service::<Frame>().player.get().unwrap_or(0);
    let active = || active_camera(game, player.into()).map(|camera| game.world_transform(camera));
    own.resource::<PlayerView>().camera.or_else(active).unwrap_or_default()
}

/// The share of a tick of `own` that has passed since its last.
pub(crate) fn tick_fraction(own: &Sim) -> f32 {
    own.service::<Screen>().tick_fraction.get()
}

/// Tells the interface what it would be shown in, unless a renderer does.
pub(super) fn show_views_to_ui(game: &Sim, own: &Sim) {
    if own.service::<Screen>().poses.borrow().is_some() {
        return;
    }
    let size = own.service::<Frame>().size.get();
    let mut views = Picture::new(game, own).views().into_iter().map(|view| tickstone_ui::View {
        size,
        area: view.area,
        view_projection: view.projection * view.pose.inverse(),
        layer_mask: view.lens.layer_mask,
    });
    let ui = game.service::<Ui>();
    ui.set_view(views.next().unwrap_or(tickstone_ui::View { size, ..Default::default() }));
    ui.set_further_views(views.collect());
}

/// Clears away what belongs to the last frame or to the last scene, before local code runs.
pub(super) fn begin_frame(game: &Sim, own: &mut Sim, time: FrameTime) {
    let screen = own.service::<Screen>();
    let fraction = screen.tick_fraction.get() + time.dt / own.time.dt - time.own_ticks as f32;
    screen.tick_fraction.set(fraction.clamp(0.0, 1.0));

    let scene = game.scene_status().generation;
    if screen.scene.replace(Some(scene)).is_some_and(|last| last != scene) {
        *own.resource_mut() = PlayerView::default();
        remove_all_markers(own);
    }
    own.resource_mut::<PlayerView>().highlights.clear();
    age_markers(own, time.dt);
    show_views_to_ui(game, own);
}
