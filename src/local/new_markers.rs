//! The kinds of marker, and how each is made.

use glam::Vec3;
use hecs::Entity;
use tickstone_appearance::Surface;
use tickstone_assets::{MeshRef, Shape};
use tickstone_data::{Diagnostic, Value};
use tickstone_level::{self as level, Assembly, SimLevel};
use tickstone_particles::{Effect, ParticleRows};
use tickstone_physics::BodyRows;
use tickstone_sim::{Handler, Row, Transform};
use tickstone_ui::{LabelRows, SimUi};

use super::handle::Local;
use super::markers::{MarkerMut, MarkerState};

/// The most entities on the player's side, those of markers' models included.
const MAX_ENTITIES: u32 = 100_000;

impl Local<'_> {
    /// Adds a white shape that only this player sees. No light reaches it, so it can be seen in the dark.
    pub fn add_marker(&mut self, shape: Shape, position: Vec3) -> MarkerMut<'_> {
        let marker = self.spawn_marker(position);
        if marker.exists() {
            let surface = Surface::default().with_unlit(true).with_color(glam::Vec4::ONE);
            let _ = marker.own.world.insert(marker.entity, (MeshRef::shape(shape), surface));
        }
        marker
    }

    /// Adds text that only this player sees. It faces the camera, and shows through everything.
    pub fn add_text_marker(&mut self, text: &str, position: Vec3) -> MarkerMut<'_> {
        let mut marker = self.spawn_marker(position);
        marker.set_text(text);
        marker
    }

    /// Adds a model or a manifest, by its path from the game's root, that only this player sees. Of a manifest it takes
    /// the looks alone: no script, body, light or sound.
    pub fn add_model_marker(&mut self, file: &str, position: Vec3) -> Result<MarkerMut<'_>, Diagnostic> {
        self.add_assembly_marker(Assembly::new(file), position)
    }

    pub(crate) fn add_assembly_marker(
        &mut self,
        assembly: Assembly,
        position: Vec3,
    ) -> Result<MarkerMut<'_>, Diagnostic> {
        let mut marker = self.spawn_marker(position);
        if marker.exists() {
            let assembly = assembly.under(marker.entity);
            level::fetch_assembly(marker.own, &assembly);
            if let Err(problem) = marker.own.instantiate(&assembly) {
                marker.remove();
                return Err(problem);
            }
        }
        Ok(marker)
    }

    /// Plays a particle file, by its path from the game's root, for this player only. Its marker goes when the effect
    /// ends, if it ever does.
    pub fn play_particles(&mut self, file: &str, position: Vec3) -> Result<MarkerMut<'_>, Diagnostic> {
        self.add_emitter(file, position, None)
    }

    /// Like [`play_particles`](Self::play_particles), with `count` particles at once in place of what the file emits.
    pub fn play_burst(&mut self, file: &str, position: Vec3, count: u32) -> Result<MarkerMut<'_>, Diagnostic> {
        self.add_emitter(file, position, Some(count))
    }

    fn add_emitter(&mut self, file: &str, position: Vec3, burst: Option<u32>) -> Result<MarkerMut<'_>, Diagnostic> {
        let effect = Effect::load(&self.own.service(), file)?;
        let seconds = if burst.is_some() { Some(effect.lifetime.max) } else { effect.total_seconds() };

        let mut marker = self.spawn_marker(position);
        if !marker.exists() {
            return Ok(marker);
        }
        let row = Value::map([("file", file.into()), ("autoStart", burst.is_none().into())]);
        let mut result = marker.own.attach(marker.entity, ParticleRows.types()[0], row);
        if let (Ok(()), Some(count)) = (&result, burst) {
            result = marker.own.burst_particles(marker.entity, "", count);
        }
        if let Err(problem) = result {
            marker.remove();
            return Err(problem);
        }
        if let Some(seconds) = seconds {
            marker.remove_after(seconds);
        }
        Ok(marker)
    }

    /// Past the limit it reports an error, and gives a marker that has gone.
    fn spawn_marker(&mut self, position: Vec3) -> MarkerMut<'_> {
        if self.own.world.len() >= MAX_ENTITIES {
            let problem = format!("there is no room for a marker: the player's side has {MAX_ENTITIES} entities");
            let help = "keep a marker and move it, or end it with `remove` or `remove_after`";
            self.own.report_once(Diagnostic::error(problem).help(help));
            return MarkerMut { own: self.own, entity: Entity::DANGLING };
        }
        let state = MarkerState { position, follows: None, is_visible: true, seconds_left: None, color: None };
        let start = Transform::at(if position.is_finite() { position } else { Vec3::ZERO });
        let entity = self.own.spawn("<marker>", (start, state));
        MarkerMut { own: self.own, entity }
    }
}

/// Whether a row of a marker's manifest says how it looks. The rest belong to the game.
pub(super) fn is_for_looks(row: &Row) -> bool {
    const ROWS: [&str; 5] = [level::MODEL, level::ASSEMBLY, level::LAYER_MASK, level::RENDERING_GROUP, level::LOD];
    const COMPONENTS: [&str; 6] = ["MeshRef", "Surface", "Drawing", "Hidden", "MorphWeights", "Labels"];

    let kind = row.kind();
    // Such a collider hides the mesh that it was fitted to.
    let hides_mesh = BodyRows.types().contains(&kind) && row.data().get("makeInvisible") == Some(&true.into());
    hides_mesh
        || ROWS.contains(&kind)
        || COMPONENTS.contains(&kind)
        || ParticleRows.types().contains(&kind)
        || LabelRows.types().contains(&kind)
}
