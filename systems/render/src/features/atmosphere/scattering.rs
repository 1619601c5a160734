//! Computes the sunlight that is scattered in a planet's air.
//!
//! It follows Hillaire's "A Scalable and Production Ready Sky and Atmosphere Rendering Technique". Lengths are in
//! kilometres from the planet's centre, and the sun's strength is 1. "Air" is Rayleigh scattering, and "haze" is Mie
//! scattering. There are no GL calls here.

use std::f32::consts::PI;

use glam::{UVec2, Vec3, vec2, vec3};
use tickstone_appearance::Atmosphere;

use super::table::{ColorTable, map_cells};

/// Heights over which the air and the haze thin by a factor of e.
const AIR_HEIGHT: f32 = 8.0;
const HAZE_HEIGHT: f32 = 1.2;
/// Shares per kilometre: at the ground for haze, and in the middle of its layer for ozone.
const HAZE_SCATTERING: f32 = 3.996e-3;
const HAZE_ABSORPTION: f32 = 0.444e-3;
const OZONE_ABSORPTION: Vec3 = vec3(0.65e-3, 1.881e-3, 0.085e-3);
/// The light that fills the air when `minimumMultiScatteringIntensity` is 1 and the sun has gone.
const NIGHT: Vec3 = vec3(0.012, 0.014, 0.024);
/// Brightens the sky. At its true brightness relative to sunlit surfaces, it would look like dusk on a display.
const SKY_GAIN: f32 = 2.5;
/// The sky's texture has columns for directions around the vertical, and rows from straight down to straight up.
pub(super) const SKY_SIZE: UVec2 = UVec2::new(16, 64);

/// From 0..1 to -1..1, with the finest steps around 0, where the horizon is.
fn spread_from_horizon(share: f32) -> f32 {
    (2.0 * share - 1.0) * (2.0 * share - 1.0).abs()
}

/// The light that arrives along one ray.
#[derive(Default)]
struct RayLight {
    /// Sunlight scattered once by air and by haze, before their phase functions.
    air: Vec3,
    haze: Vec3,
    /// Light that was scattered more than once.
    multiple: Vec3,
    ground: Vec3,
    /// The share of an even light that would be scattered along the ray.
    transfer: Vec3,
}

/// What one kilometre of air does to light.
struct Medium {
    air_scattering: Vec3,
    haze_scattering: f32,
    /// All that is scattered or absorbed. It is never zero, so it can be divided by.
    extinction: Vec3,
}

/// A planet and its air.
pub(super) struct Planet {
    settings: Atmosphere,
    radius: f32,
    thickness: f32,
    /// The direct light at a point, and the light scattered more than once, by the sun's elevation and the altitude.
    sunlight: ColorTable,
    scattered: ColorTable,
}

impl Planet {
    pub fn new(settings: &Atmosphere) -> Self {
        let air = settings.physical;
        let radius = air.planet_radius.clamp(1.0, 1e5);
        let thickness = air.atmosphere_thickness.clamp(0.1, 1e4);
        let mut planet = Self {
            settings: settings.clone(),
            radius,
            thickness,
            sunlight: ColorTable::default(),
            scattered: ColorTable::default(),
        };
        // The order matters: multiple scattering reads the first table, and finds its own still black.
        planet.sunlight = planet.tabulate(UVec2::new(64, 16), Self::transmittance);
        planet.scattered = planet.tabulate(UVec2::new(24, 6), Self::multiple_scattering);
        planet
    }

    pub fn is_for(&self, settings: &Atmosphere) -> bool {
        self.settings == *settings
    }

    fn eye(&self) -> Vec3 {
        Vec3::Y * (self.radius + self.settings.physical.origin_height.max(0.01).min(self.thickness * 0.99))
    }

    /// The sine of the horizon's elevation.
    pub fn horizon(&self) -> f32 {
        -(1.0 - (self.radius / self.eye().y).powi(2)).max(0.0).sqrt()
    }

    /// The sunlight that reaches the scene, as a share of that from straight overhead.
    pub fn sun_tint(&self, elevation_sine: f32) -> Vec3 {
        let through = |sine: f32| self.transmittance(self.eye(), direction(sine, 1.0));
        // The disc takes a while to set.
        let risen = ((elevation_sine - self.horizon()) / 0.02 + 0.5).clamp(0.0, 1.0);
        through(elevation_sine.max(self.horizon() + 1e-3)) / through(1.0).max(Vec3::splat(1e-6)) * risen
    }

    /// The sky without its haze, and the haze without its phase function, laid out as `atmosphere.frag` reads them.
    pub fn sky(&self, elevation_sine: f32) -> (Vec<Vec3>, Vec<Vec3>) {
        let to_sun = direction(elevation_sine, 1.0);
        let horizon = self.horizon();
        let cells = map_cells(SKY_SIZE, &|uv| {
            // The middle row is the horizon. The sky is symmetric about the sun, so columns cover half a turn.
            let rise = spread_from_horizon(uv.y);
            let ray = direction(horizon + rise * (1.0 - horizon * rise.signum()), 1.0 - 2.0 * uv.x * uv.x);
            let RayLight { air, haze, multiple, ground, .. } = self.march(self.eye(), ray, to_sun, 20);
            let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + ray.dot(to_sun).powi(2));
            ((air * rayleigh_phase + multiple) * SKY_GAIN + ground, haze * SKY_GAIN)
        });
        cells.into_iter().unzip()
    }

    fn medium(&self, point: Vec3) -> Medium {
        let air = &self.settings.physical;
        let height = (point.length() - self.radius).max(0.0);

        // The level gives this coefficient per metre.
        let rayleigh = air.peak_rayleigh_scattering * (1e3 * air.rayleigh_scattering_scale);
        let air_scattering = rayleigh.max(Vec3::ZERO) * (-height / AIR_HEIGHT).exp();
        let haze = (-height / HAZE_HEIGHT).exp();
        let haze_scattering = HAZE_SCATTERING * air.mie_scattering_scale.max(0.0) * haze;

        // Ozone is thickest 25 km up, and thins to nothing 15 km above and below that.
        let ozone = (1.0 - (height - 25.0).abs() / 15.0).max(0.0) * air.ozone_absorption_scale.max(0.0);
        let absorbed = OZONE_ABSORPTION * ozone + HAZE_ABSORPTION * air.mie_absorption_scale.max(0.0) * haze;
        Medium { air_scattering, haze_scattering, extinction: air_scattering + haze_scattering + absorbed + 1e-9 }
    }

    /// How far a ray goes before it leaves the air, and whether the ground is what stops it.
    fn exit(&self, from: Vec3, ray: Vec3) -> (f32, bool) {
        let along = from.dot(ray);
        let distance = from.length();
        // The discriminant of the ray and a sphere. Its difference of squares is factored, to keep precision.
        let discriminant = |radius: f32| along * along + (radius - distance) * (radius + distance);

        let ground = discriminant(self.radius);
        if along < 0.0 && ground > 0.0 {
            return ((-along - ground.sqrt()).max(0.0), true);
        }
        (discriminant(self.radius + self.thickness).max(0.0).sqrt() - along, false)
    }

    /// The share of light from space that reaches `from`, against the direction of `ray`.
    fn transmittance(&self, from: Vec3, ray: Vec3) -> Vec3 {
        let (length, hits_ground) = self.exit(from, ray);
        if hits_ground {
            return Vec3::ZERO;
        }
        let mut optical_depth = Vec3::ZERO;
        for (at, step) in steps(length, 24) {
            optical_depth += self.medium(from + ray * at).extinction * step;
        }
        (-optical_depth).exp()
    }

    /// Adds up the light that is scattered towards `from` along a ray, in `count` steps.
    fn march(&self, from: Vec3, ray: Vec3, to_sun: Vec3, count: u32) -> RayLight {
        let (length, hits_ground) = self.exit(from, ray);
        let mut sum = RayLight::default();
        // The share of light that gets back to `from`.
        let mut clear = Vec3::ONE;
        for (at, step) in steps(length, count) {
            let point = from + ray * at;
            let Medium { air_scattering: air, haze_scattering: haze, extinction } = self.medium(point);
            let kept = (-extinction * step).exp();
            // The exact integral of the transmittance over the step, so that long steps do not overshoot.
            let weight = clear * (1.0 - kept) / extinction;
            let sunlight = self.look_up(&self.sunlight, point, to_sun);
            sum.air += weight * air * sunlight;
            sum.haze += weight * haze * sunlight;
            sum.multiple += weight * (air + haze) * self.look_up(&self.scattered, point, to_sun);
            sum.transfer += weight * (air + haze);
            clear *= kept;
        }
        if hits_ground {
            let point = from + ray * length;
            let direct = self.look_up(&self.sunlight, point, to_sun) * point.normalize().dot(to_sun).max(0.0) / PI;
            let albedo = self.settings.ground_albedo.max(Vec3::ZERO).min(Vec3::ONE);
            sum.ground = clear * albedo * (direct + self.look_up(&self.scattered, point, to_sun));
        }
        sum
    }

    /// The light around a point from every order of scattering after the first, summed as a geometric series.
    fn multiple_scattering(&self, point: Vec3, to_sun: Vec3) -> Vec3 {
        const RAYS: u32 = 24;
        let mut light = Vec3::ZERO;
        let mut transfer = Vec3::ZERO;
        for index in 0..RAYS {
            // Even steps of height, each turned by the golden angle, spread the rays evenly over the sphere.
            let ray = direction((2 * index + 1) as f32 / RAYS as f32 - 1.0, (index as f32 * 2.399_963).cos());
            let gathered = self.march(point, ray, to_sun, 8);
            light += ((gathered.air + gathered.haze) / (4.0 * PI) + gathered.ground) / RAYS as f32;
            transfer += gathered.transfer / RAYS as f32;
        }
        // Each further bounce passes on `transfer` of the one before. The floor keeps the sum finite in thick air.
        let series = light / (1.0 - transfer).max(Vec3::splat(0.05)) * self.settings.multi_scattering_intensity;
        series.max(NIGHT * self.settings.minimum_multi_scattering_intensity.max(0.0))
    }

    /// A table of `color(self, point, to_sun)`. Its rows are closest near the ground, where the air changes fastest.
    fn tabulate(&self, size: UVec2, color: fn(&Self, Vec3, Vec3) -> Vec3) -> ColorTable {
        ColorTable::new(size, &|uv| {
            let point = Vec3::Y * (self.radius + self.thickness * uv.y.powi(3));
            color(self, point, direction(spread_from_horizon(uv.x), 1.0))
        })
    }

    /// Reads a table from [`tabulate`](Self::tabulate), by inverting its two mappings.
    fn look_up(&self, table: &ColorTable, point: Vec3, to_sun: Vec3) -> Vec3 {
        let sine = point.normalize().dot(to_sun);
        let height = (point.length() - self.radius) / self.thickness;
        table.sample(vec2(0.5 + 0.5 * sine.abs().sqrt().copysign(sine), height.cbrt()))
    }
}

/// The direction with this sine of elevation, and this cosine of the angle around the vertical from the sun.
fn direction(sine: f32, turn: f32) -> Vec3 {
    let level = (1.0 - sine * sine).max(0.0).sqrt();
    vec3(level * turn, sine, level * (1.0 - turn * turn).max(0.0).sqrt())
}

/// The middle and length of each step of a march. They are shortest at the start, where the air is thickest.
fn steps(length: f32, count: u32) -> impl Iterator<Item = (f32, f32)> {
    let edge = move |index: u32| length * (index as f32 / count as f32).powi(2);
    (0..count).map(move |index| ((edge(index) + edge(index + 1)) / 2.0, edge(index + 1) - edge(index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_from_overhead_loses_what_the_columns_of_air_haze_and_ozone_take() {
        let planet = Planet::new(&Atmosphere::default());
        let air = vec3(5.802e-3, 13.558e-3, 33.1e-3) * AIR_HEIGHT;
        let depth = air + (HAZE_SCATTERING + HAZE_ABSORPTION) * HAZE_HEIGHT + OZONE_ABSORPTION * 15.0;
        assert!(planet.transmittance(planet.eye(), Vec3::Y).abs_diff_eq((-depth).exp(), 0.005));
        let low = planet.sun_tint(0.03);
        assert!(low.x > 2.0 * low.y && low.y > 2.0 * low.z, "{low}");
        assert_eq!((planet.sun_tint(1.0), planet.sun_tint(-0.1)), (Vec3::ONE, Vec3::ZERO));
    }
}
