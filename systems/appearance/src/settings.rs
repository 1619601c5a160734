//! The settings of a whole scene: its sky, fog and light budget.

use glam::{Vec3, Vec4, vec3, vec4};
use serde::{Deserialize, Serialize};

use crate::builders::with_fields;
use crate::color_field::deserialize_color;
use crate::material::MaterialOverride;
use crate::post::PostProcessing;

/// The drawing settings of the current scene; a resource. Paths are relative to the game's root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneSettings {
    /// The linear colour behind everything.
    #[serde(deserialize_with = "deserialize_color")]
    pub clear_color: Vec4,
    /// Linear light that reaches every surface.
    #[serde(deserialize_with = "deserialize_color")]
    pub ambient_color: Vec3,
    /// Draws shadow maps once and keeps them.
    pub freeze_shadows: bool,
    /// The number of lights above which they are clustered.
    pub light_budget: u32,
    /// Whether point and spot lights may be clustered at all.
    pub cluster_punctual_lights: bool,
    /// Light from an image, and the skybox.
    pub environment: Option<Environment>,
    /// Distance fog, if there is any.
    pub fog: Option<Fog>,
    /// A scattering sky, which replaces the skybox.
    pub atmosphere: Option<Atmosphere>,
    /// Effects on the finished picture. `None` leaves the default look, which is close to Blender's.
    pub post_processing: Option<PostProcessing>,
    /// The manifest's material overrides, and those of its assemblies.
    #[doc(hidden)]
    pub materials: Vec<MaterialOverride>,
    /// Whether debug drawing, such as collider wireframes, is allowed.
    pub debug: bool,
}

impl Default for SceneSettings {
    fn default() -> Self {
        Self {
            clear_color: vec4(0.05, 0.05, 0.08, 1.0),
            ambient_color: Vec3::ZERO,
            freeze_shadows: false,
            light_budget: 8,
            cluster_punctual_lights: true,
            environment: None,
            fog: None,
            atmosphere: None,
            post_processing: None,
            materials: Vec::new(),
            debug: true,
        }
    }
}

/// Image-based light and the skybox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Environment {
    /// An HDR or panorama image.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Option<String>,
    /// Uses the built-in environment.
    pub use_default: bool,
    /// Multiplies its light.
    pub intensity: f32,
    /// Its rotation about +Y, in radians.
    pub rotation_y: f32,
    /// Whether it is also drawn behind the scene.
    pub create_skybox: bool,
    /// Keeps fog off the skybox.
    pub skybox_ignore_fog: bool,
    /// A linear tint for the skybox.
    #[serde(deserialize_with = "deserialize_color")]
    pub skybox_color: Option<Vec3>,
}

with_fields!(Environment {
    with_file(file: String),
    with_intensity(intensity: f32),
    with_create_skybox(create_skybox: bool),
});

impl Default for Environment {
    fn default() -> Self {
        Self {
            file: None,
            use_default: false,
            intensity: 1.0,
            rotation_y: 0.0,
            create_skybox: true,
            skybox_ignore_fog: false,
            skybox_color: None,
        }
    }
}

/// How fog thickens with distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum FogMode {
    /// From none at `start` to full at `end`.
    Linear,
    /// A share of `exp(-density * distance)` gets through.
    Exp,
    /// A share of `exp(-(density * distance)²)` gets through.
    #[default]
    Exp2,
}

/// Fades surfaces to a colour with distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fog {
    /// How it thickens.
    pub mode: FogMode,
    /// Its linear colour.
    #[serde(deserialize_with = "deserialize_color")]
    pub color: Vec3,
    /// Per metre, in the exponential modes.
    pub density: f32,
    /// Metres at which linear fog begins.
    pub start: f32,
    /// Metres at which linear fog is complete.
    pub end: f32,
}

with_fields!(Fog {
    with_mode(mode: FogMode),
    with_color(color: Vec3),
    with_density(density: f32),
    with_start(start: f32),
    with_end(end: f32),
});

impl Default for Fog {
    fn default() -> Self {
        Self { mode: FogMode::Exp2, color: vec3(0.5, 0.6, 0.7), density: 0.01, start: 10.0, end: 100.0 }
    }
}

/// A sky computed from the sun's direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Atmosphere {
    /// The id of the entity whose light is the sun (see `SimLevel::lamp_of`); `None` takes the first sun.
    pub sun_light_id: Option<String>,
    /// Sets the sun's strength to pi.
    pub pbr_sun_intensity: bool,
    /// Allows look-up tables.
    #[doc(hidden)]
    pub use_luts: bool,
    /// Multiplies light that is scattered more than once.
    pub multi_scattering_intensity: f32,
    /// The minimum of that light, which keeps the night from being black.
    pub minimum_multi_scattering_intensity: f32,
    /// The linear colour of the planet's ground.
    #[serde(deserialize_with = "deserialize_color")]
    pub ground_albedo: Vec3,
    /// Has no effect, because light is always linear. The exporter writes it.
    #[doc(hidden)]
    pub is_linear_space_light: bool,
    /// Has no effect, because composition is always linear. The exporter writes it.
    #[doc(hidden)]
    pub is_linear_space_composition: bool,
    /// The planet and its air.
    pub physical: Air,
}

with_fields!(Atmosphere {
    with_ground_albedo(ground_albedo: Vec3),
});

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            sun_light_id: None,
            pbr_sun_intensity: true,
            use_luts: true,
            multi_scattering_intensity: 1.0,
            minimum_multi_scattering_intensity: 0.1,
            ground_albedo: Vec3::ONE,
            is_linear_space_light: true,
            is_linear_space_composition: true,
            physical: Air::default(),
        }
    }
}

/// The physical make-up of an atmosphere; Earth's by default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Air {
    /// Rayleigh scattering at the ground, per metre.
    pub peak_rayleigh_scattering: Vec3,
    /// Multiplies Rayleigh scattering.
    pub rayleigh_scattering_scale: f32,
    /// Multiplies scattering by haze.
    pub mie_scattering_scale: f32,
    /// Multiplies absorption by haze.
    pub mie_absorption_scale: f32,
    /// Multiplies absorption by ozone.
    pub ozone_absorption_scale: f32,
    /// Kilometres from the ground up to the scene's origin.
    pub origin_height: f32,
    /// The planet's radius, in kilometres.
    pub planet_radius: f32,
    /// The height of the atmosphere, in kilometres.
    pub atmosphere_thickness: f32,
}

impl Default for Air {
    fn default() -> Self {
        Self {
            peak_rayleigh_scattering: vec3(5.802e-6, 13.558e-6, 33.1e-6),
            rayleigh_scattering_scale: 1.0,
            mie_scattering_scale: 1.0,
            mie_absorption_scale: 1.0,
            ozone_absorption_scale: 1.0,
            origin_height: 0.0,
            planet_radius: 6360.0,
            atmosphere_thickness: 100.0,
        }
    }
}
