//! Choices that belong to the player's machine rather than to the level.

use std::time::Duration;

/// How each pixel finds the point and spot lights that reach it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lighting {
    /// As the level's light budget says.
    #[default]
    Auto,
    /// Every pixel visits every light: the slow reference picture.
    All,
}

/// A bundle of [`Settings`]: `renderer.settings = Preset::Low.into()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Everything that the level asks for.
    #[default]
    Full,
    /// Playable on a software renderer: fewer pixels, simpler shading and shadows, and no costly effects.
    Low,
}

/// The quality of drawing. Any field may change between frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How each pixel finds the point and spot lights that reach it.
    pub lighting: Lighting,
    /// Whether things outside the view are skipped.
    pub culling: bool,
    /// The world is drawn with at most this many pixels, and then enlarged. Overlays stay sharp.
    pub max_scene_pixels: u32,
    /// While a window's frames take longer than this, the world gets fewer pixels still, down to 42% of them.
    pub frame_budget: Option<Duration>,
    /// Multiplies the range of every point and spot light. The lights that a pixel visits fall with its square.
    #[doc(alias = "light_range_scale")]
    pub lamp_reach: f32,
    /// Leaves out blurred reflections, anisotropic filtering and wide shadow filters.
    pub simple_shading: bool,
    /// Whether anti-aliasing, ambient occlusion, depth of field and glow are drawn where a level asks for them.
    pub costly_effects: bool,
    /// Cascades of a sun's shadow, 1 to 4.
    pub shadow_cascades: u32,
    /// Metres of the world, from the nearest part of it, in which a sun casts shadows.
    pub shadow_distance: f32,
    /// The side of the texture that holds every shadow map. Maps are made smaller until they fit.
    pub shadow_atlas_size: u32,
    /// How many suns cast shadows at once, up to 4. The first win.
    pub shadowed_suns: u32,
    /// How many point and spot lights cast shadows at once, up to 16. The nearest win.
    #[doc(alias = "shadowed_lights")]
    pub shadowed_lamps: u32,
    /// Colours each surface by the number of lights in its cluster.
    pub cluster_heat_map: bool,
    /// Outlines colliders and joints, in levels whose `debug` flag allows it.
    pub wireframes: bool,
}

impl Settings {
    /// Goes from one preset to another. A field that the game has given a value of its own keeps it.
    #[doc(hidden)]
    pub fn change_preset(&mut self, from: Preset, to: Preset) {
        let (from, to) = (Self::from(from), Self::from(to));
        macro_rules! follow {
            ($($field:ident),*) => {$(
                if self.$field == from.$field {
                    self.$field = to.$field;
                }
            )*};
        }
        follow!(max_scene_pixels, frame_budget, lamp_reach, simple_shading, costly_effects);
        follow!(shadow_cascades, shadow_distance, shadow_atlas_size, shadowed_suns, shadowed_lamps);
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lighting: Lighting::Auto,
            culling: true,
            max_scene_pixels: u32::MAX,
            frame_budget: None,
            lamp_reach: 1.0,
            simple_shading: false,
            costly_effects: true,
            shadow_cascades: 4,
            shadow_distance: 150.0,
            shadow_atlas_size: 8192,
            shadowed_suns: 4,
            shadowed_lamps: 8,
            cluster_heat_map: false,
            wireframes: false,
        }
    }
}

impl From<Preset> for Settings {
    fn from(preset: Preset) -> Self {
        match preset {
            Preset::Full => Self::default(),
            Preset::Low => Self {
                max_scene_pixels: 640 * 360,
                frame_budget: Some(Duration::from_millis(50)),
                lamp_reach: 0.7,
                simple_shading: true,
                costly_effects: false,
                shadow_cascades: 1,
                shadow_distance: 30.0,
                shadow_atlas_size: 1024,
                shadowed_suns: 1,
                shadowed_lamps: 0,
                ..Self::default()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_preset_changes_all_but_what_the_game_has_set() {
        let mut settings = Settings { shadow_cascades: 2, ..Preset::Full.into() };
        settings.change_preset(Preset::Full, Preset::Low);
        assert_eq!(settings, Settings { shadow_cascades: 2, ..Preset::Low.into() });
        settings.change_preset(Preset::Low, Preset::Full);
        assert_eq!(settings, Settings { shadow_cascades: 2, ..Preset::Full.into() });
    }
}
