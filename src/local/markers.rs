//! Markers: things in the world that only this player sees. Each is an entity of the player's own `Sim`.

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::{Color, Surface, is_visible, set_visible};
use tickstone_assets::MeshRef;
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Transform};
use tickstone_ui::{Label, Labels, SimUi};

use super::handle::Local;
use super::own_entity::OwnEntity;
use super::views::Picture;

/// The metres in an em of a marker's text, before its scale.
const TEXT_SIZE: f32 = 0.5;

/// A shape, model, text or particle effect that only this player sees. Change it through [`Local::marker`].
///
/// It lasts until it is removed, its time is up, the entity that it follows has gone, or the scene changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[doc(alias("decal", "ghost", "gizmo", "waypoint"))]
pub struct Marker(pub(crate) OwnEntity);

/// The component that makes an entity a marker. Its `Transform` and visibility are worked out from this in each frame.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MarkerState {
    /// In the world, or else from the entity that it follows, along the world's axes.
    pub(super) position: Vec3,
    /// An entity of the game.
    pub(super) follows: Option<Entity>,
    pub(super) is_visible: bool,
    pub(super) seconds_left: Option<f32>,
    pub(super) color: Option<Color>,
}

/// A [`Marker`] that is being read or changed. If it has gone, changes do nothing, and it reads as hidden at the origin.
pub struct MarkerMut<'a> {
    pub(super) own: &'a mut Sim,
    pub(super) entity: Entity,
}

impl Local<'_> {
    /// A marker, to read or change.
    pub fn marker(&mut self, marker: Marker) -> MarkerMut<'_> {
        MarkerMut { own: self.own, entity: marker.0.get() }
    }
}

impl MarkerMut<'_> {
    /// The handle to keep.
    pub fn id(&self) -> Marker {
        Marker(OwnEntity::new(self.entity))
    }

    /// Whether it has not gone yet.
    pub fn exists(&self) -> bool {
        self.state().is_some()
    }

    /// Where it is: in the world, or from the entity that it follows.
    pub fn position(&self) -> Vec3 {
        self.state().map_or(Vec3::ZERO, |state| state.position)
    }

    /// Its rotation in the world.
    pub fn rotation(&self) -> Quat {
        self.transform().rotation
    }

    /// Its scale.
    pub fn scale(&self) -> Vec3 {
        self.transform().scale
    }

    /// The colour that it was given, if any.
    pub fn color(&self) -> Option<Color> {
        self.state()?.color
    }

    /// Whether it is shown, as long as the entity that it follows is.
    pub fn is_visible(&self) -> bool {
        self.state().is_some_and(|state| state.is_visible)
    }

    /// What it says.
    pub fn text(&self) -> String {
        let Some(labels) = self.own.get::<Labels>(self.entity) else { return String::new() };
        labels.0.first().map_or_else(String::new, |label| label.text.to_string())
    }

    /// Moves it: in the world, or from the entity that it follows.
    pub fn set_position(&mut self, position: Vec3) -> &mut Self {
        self.edit(|state| state.position = position)
    }

    /// Turns it.
    pub fn set_rotation(&mut self, rotation: Quat) -> &mut Self {
        self.set_transform(Transform { rotation: rotation.normalize(), ..self.transform() })
    }

    /// Stretches it, text and all.
    pub fn set_scale(&mut self, scale: Vec3) -> &mut Self {
        self.set_transform(Transform { scale, ..self.transform() })
    }

    /// Replaces the colour of its meshes, or of its text if it has none. An opacity below 1 makes a ghost of it.
    pub fn set_color(&mut self, color: impl Into<Color>) -> &mut Self {
        let color = color.into();
        if self.state().is_some_and(|state| state.color != Some(color)) {
            self.edit(|state| state.color = Some(color)).paint();
        }
        self
    }

    /// Shows or hides it.
    pub fn set_visible(&mut self, visible: bool) -> &mut Self {
        self.edit(|state| state.is_visible = visible)
    }

    /// Gives it text, which faces the camera and shows through everything.
    pub fn set_text(&mut self, text: &str) -> &mut Self {
        if !self.exists() {
            return self;
        }
        if self.own.world.satisfies::<&Labels>(self.entity) {
            self.own.set_label(self.entity, text);
            return self;
        }
        let mut label = Label::new(text).with_size(TEXT_SIZE);
        label.billboard = true;
        label.ignore_depth = true;
        label.stroke_color = Color::BLACK;
        label.stroke_outset = 0.3;
        self.own.set(self.entity, Labels::from(label));
        self.paint();
        self
    }

    /// Keeps it at `offset`, along the world's axes, from where an entity of the game is drawn. It is hidden while that
    /// is, and goes when that does.
    pub fn follow(&mut self, entity: Entity, offset: Vec3) -> &mut Self {
        self.edit(|state| state.follows = Some(entity)).set_position(offset)
    }

    /// Leaves it where it was last drawn.
    pub fn stop_following(&mut self) -> &mut Self {
        let position = self.transform().position;
        self.edit(|state| {
            if state.follows.take().is_some() {
                state.position = position;
            }
        })
    }

    /// Removes it after so many real seconds from now.
    pub fn remove_after(&mut self, seconds: f32) -> &mut Self {
        self.edit(|state| state.seconds_left = Some(seconds))
    }

    /// Removes it. Its particles live on.
    pub fn remove(&mut self) {
        if self.exists() {
            remove(self.own, self.entity);
        }
    }

    fn state(&self) -> Option<MarkerState> {
        self.own.get(self.entity)
    }

    fn transform(&self) -> Transform {
        if self.exists() { self.own.transform(self.entity) } else { Transform::IDENTITY }
    }

    fn edit(&mut self, change: impl FnOnce(&mut MarkerState)) -> &mut Self {
        if let Ok(state) = self.own.world.query_one_mut::<&mut MarkerState>(self.entity) {
            change(state);
        }
        self
    }

    fn set_transform(&mut self, transform: Transform) -> &mut Self {
        if !transform.is_finite() {
            self.own.report_once(not_finite());
        } else if self.exists() {
            self.own.set(self.entity, transform);
        }
        self
    }

    fn paint(&mut self) {
        let Some(color) = self.color() else { return };
        let mut holders = self.own.descendants(self.entity);
        holders.push(self.entity);
        holders.retain(|&entity| self.own.world.satisfies::<&MeshRef>(entity));

        for &holder in &holders {
            let surface: Surface = self.own.get(holder).unwrap_or_default();
            self.own.set(holder, surface.with_color(color.into()));
        }
        if holders.is_empty()
            && let Ok(labels) = self.own.world.query_one_mut::<&mut Labels>(self.entity)
        {
            for label in &mut labels.0 {
                label.color = color;
                label.stroke_color = Color::BLACK.faded(color.alpha());
            }
        }
    }
}

impl std::fmt::Debug for MarkerMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("MarkerMut").field(&self.entity).finish()
    }
}

/// Lets `seconds` pass, and removes the markers whose time is up.
pub(super) fn age_markers(own: &mut Sim, seconds: f32) {
    let mut expired = Vec::new();
    for (entity, state) in own.world.query_mut::<(Entity, &mut MarkerState)>() {
        if let Some(left) = &mut state.seconds_left {
            *left -= seconds;
            if *left <= 0.0 || left.is_nan() {
                expired.push(entity);
            }
        }
    }
    for entity in expired {
        remove(own, entity);
    }
}

pub(super) fn remove_all_markers(own: &mut Sim) {
    for (entity, _) in own.all::<MarkerState>() {
        remove(own, entity);
    }
}

/// Puts each marker where it is to be drawn.
pub(super) fn place_markers(game: &Sim, own: &mut Sim) {
    let picture = Picture::new(game, own);
    let mut places = Vec::new();
    let mut orphans = Vec::new();
    for (entity, state) in &mut own.world.query::<(Entity, &MarkerState)>() {
        match state.follows {
            None => places.push((entity, state.position, state.is_visible)),
            Some(leader) if game.is_alive(leader) => {
                let position = picture.pose(leader).w_axis.truncate() + state.position;
                places.push((entity, position, state.is_visible && is_visible(&game.world, leader)));
            }
            Some(_) => orphans.push(entity),
        }
    }
    drop(picture);

    for (entity, position, is_shown) in places {
        if !position.is_finite() {
            own.report_once(not_finite());
        } else if let Ok(transform) = own.world.query_one_mut::<&mut Transform>(entity) {
            transform.position = position;
        }
        if is_shown != is_visible(&own.world, entity) {
            set_visible(&mut own.world, entity, is_shown);
        }
    }
    for entity in orphans {
        remove(own, entity);
    }
}

/// A destroyed entity stays until the next tick of `own`, which may be frames away, so it is blanked at once. Hiding it
/// would hide its particles too.
fn remove(own: &mut Sim, marker: Entity) {
    let _ = own.world.remove_one::<MarkerState>(marker);
    for entity in own.descendants(marker).into_iter().chain([marker]) {
        let _ = own.world.remove_one::<MeshRef>(entity);
        let _ = own.world.remove_one::<Labels>(entity);
    }
    own.destroy(marker);
}

fn not_finite() -> Diagnostic {
    Diagnostic::warning("a marker's position, rotation or scale is not finite").help("look for a division by zero")
}
