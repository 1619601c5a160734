//! A camera of the player's own, which the game knows nothing of.

use glam::{Mat4, Quat};
use hecs::Entity;
use tickstone_appearance::{Camera, PlayerView, ViewCamera};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Transform};

use super::handle::Local;
use super::views::Picture;

impl Local<'_> {
    /// Where an entity is drawn in this frame, which with a window is between its last two ticks. A camera that follows
    /// this, and not the entity's own transform, does not judder.
    #[doc(alias = "interpolated")]
    pub fn drawn_transform(&self, sim: &Sim, entity: Entity) -> Transform {
        let picture = Picture::new(sim, self.own);
        let present = sim.world_transform(entity);
        if !picture.is_between_ticks() {
            return present;
        }
        // With the scale divided out first, a mirrored entity keeps its rotation.
        let pose = picture.pose(entity);
        let (_, rotation, position) = (pose * Mat4::from_scale(present.scale.recip())).to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { present.rotation };
        let position = if position.is_finite() { position } else { pose.w_axis.truncate() };
        Transform { position, rotation, ..present }
    }

    /// Where this player looks from: their own camera, or else their active one as it is drawn.
    pub fn camera(&self, sim: &Sim) -> Transform {
        let (_, pose) = self.camera_in_use(sim);
        Transform { rotation: Quat::from_mat4(&pose).normalize(), ..Transform::at(pose.w_axis.truncate()) }
    }

    /// The lens that this player looks through.
    pub fn lens(&self, sim: &Sim) -> Camera {
        self.camera_in_use(sim).0
    }

    /// Looks and listens from here, in place of this player's active camera, from this very frame until
    /// [`release_camera`](Self::release_camera) or the next scene. One that is not finite is ignored, with a warning.
    pub fn set_camera(&mut self, camera: Transform) {
        let rotation = camera.rotation.normalize();
        if camera.position.is_finite() && rotation.is_finite() {
            self.own.resource_mut::<PlayerView>().camera =
                Some(Transform { rotation, ..Transform::at(camera.position) });
        } else {
            let problem = Diagnostic::warning("the position or rotation given to `set_camera` is not finite");
            self.own.report_once(problem.help("look for a division by zero"));
        }
    }

    /// Looks through this lens, from the player's own camera or from the game's, until
    /// [`release_camera`](Self::release_camera) or the next scene. One that can see nothing is ignored, with a warning.
    pub fn set_lens(&mut self, lens: Camera) {
        if lens.can_see_from(Mat4::IDENTITY) {
            self.own.resource_mut::<PlayerView>().lens = Some(lens);
        } else {
            let help = "its fov must be between 0 and pi, its ortho_scale above 0, and clip_start less than clip_end";
            self.own.report_once(Diagnostic::warning("the lens given to `set_lens` can see nothing").help(help));
        }
    }

    /// Goes back to the game's camera and its lens.
    pub fn release_camera(&mut self) {
        let view = self.own.resource_mut::<PlayerView>();
        view.camera = None;
        view.lens = None;
    }

    fn camera_in_use(&self, sim: &Sim) -> (Camera, Mat4) {
        Picture::new(sim, self.own).camera(&ViewCamera::Local).unwrap_or_default()
    }
}
