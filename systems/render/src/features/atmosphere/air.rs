//! Sunlight scattered in a planet's air, after Hillaire's "A Scalable and Production Ready Sky and Atmosphere
//! Rendering Technique". Lengths are kilometres, and the sun's strength is 1. There is no GL here.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;
use tickstone_appearance::Atmosphere;

/// Heights over which the air and the haze thin by a factor of e.
const AIR_HEIGHT: f32 = 8.0;
const HAZE_HEIGHT: f32 = 1.2;
/// At the ground, and for ozone at the middle of its layer.
const HAZE_SCATTERING: f32 = 3.996e-3;
const HAZE_ABSORPTION: f32 = 0.444e-3;
const OZONE_ABSORPTION: Vec3 = vec3(0.65e-3, 1.881e-3, 0.085e-3);
/// The light that fills the air when `minimumMultiScatteringIntensity` is 1 and the sun has gone.
const NIGHT: Vec3 = vec3(0.012, 0.014, 0.024);
/// A sky as dim as the real one beside sunlit paper looks like dusk on a display.
const SKY_GAIN: f32 = 2.5;
/// Directions around the vertical, and from straight down to straight up.
pub(super) const SKY_SIZE: UVec2 = UVec2::new(16, 64);

/// Colours over the unit square, stored at the middles of cells.
#[derive(Default)]
struct Table {
    size: UVec2,
    colors: Vec<Vec3>,
}

fn over_cells<T: Send>(size: UVec2, value: impl Fn(Vec2) -> T + Sync) -> Vec<T> {
    let middle = |index: u32| (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
    (0..size.element_product()).into_par_iter().map(|index| value(middle(index))).collect()
}

/// From 0..1 to -1..1, with the finest steps around 0, where the horizon is.
fn unfold(share: f32) -> f32 {
    (2.0 * share - 1.0) * (2.0 * share - 1.0).abs()
}

/// What one ray gathers.
#[derive(Default)]
struct Gathered {
    /// Sunlight scattered once by air and by haze, before their phase functions.
    air: Vec3,
    haze: Vec3,
    /// Light that was scattered before.
    again: Vec3,
    ground: Vec3,
    /// The share of an even light that would be scattered along the ray.
    transfer: Vec3,
}

/// A planet and its air.
pub(super) struct Planet {
    settings: Atmosphere,
    radius: f32,
    thickness: f32,
    /// Both are by the height of the sun and of the point.
    sunlight: Table,
    scattered: Table,
}

impl Planet {
    pub fn new(settings: &Atmosphere) -> Self {
        let air = settings.physical;
        let (radius, thickness) = (air.planet_radius.clamp(1.0, 1e5), air.atmosphere_thickness.clamp(0.1, 1e4));
        let mut planet = Self {
            settings: settings.clone(),
            radius,
            thickness,
            sunlight: Table::default(),
            scattered: Table::default(),
        };
        planet.sunlight = planet.tabulate(UVec2::new(64, 16), |point, to_sun| planet.transmittance(point, to_sun));
        planet.scattered = planet.tabulate(UVec2::new(24, 6), |point, to_sun| planet.scattered_again(point, to_sun));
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
        let through = |sine: f32| self.transmittance(self.eye(), towards(sine, 1.0));
        // The disc takes a while to set.
        let risen = ((elevation_sine - self.horizon()) / 0.02 + 0.5).clamp(0.0, 1.0);
        through(elevation_sine.max(self.horizon() + 1e-3)) / through(1.0).max(Vec3::splat(1e-6)) * risen
    }

    /// The sky without its haze, and the haze without its phase function, laid out as `atmosphere.frag` reads them.
    pub fn sky(&self, elevation_sine: f32) -> (Vec<Vec3>, Vec<Vec3>) {
        let (to_sun, horizon) = (towards(elevation_sine, 1.0), self.horizon());
        let cells = over_cells(SKY_SIZE, |uv| {
            let rise = unfold(uv.y);
            let ray = towards(horizon + rise * (1.0 - horizon * rise.signum()), 1.0 - 2.0 * uv.x * uv.x);
            let Gathered { air, haze, again, ground, .. } = self.gather(self.eye(), ray, to_sun, 20);
            let phase = 3.0 / (16.0 * PI) * (1.0 + ray.dot(to_sun).powi(2));
            ((air * phase + again) * SKY_GAIN + ground, haze * SKY_GAIN)
        });
        cells.into_iter().unzip()
    }

    /// Scattering by air, scattering by haze, and all that is lost, in each kilometre.
    fn medium(&self, point: Vec3) -> (Vec3, f32, Vec3) {
        let (air, height) = (&self.settings.physical, (point.length() - self.radius).max(0.0));
        let rayleigh = air.peak_rayleigh_scattering * (1e3 * air.rayleigh_scattering_scale);
        let rayleigh = rayleigh.max(Vec3::ZERO) * (-height / AIR_HEIGHT).exp();
        let haze = (-height / HAZE_HEIGHT).exp();
        let mie = HAZE_SCATTERING * air.mie_scattering_scale.max(0.0) * haze;
        let ozone = (1.0 - (height - 25.0).abs() / 15.0).max(0.0) * air.ozone_absorption_scale.max(0.0);
        let absorbed = OZONE_ABSORPTION * ozone + HAZE_ABSORPTION * air.mie_absorption_scale.max(0.0) * haze;
        (rayleigh, mie, rayleigh + mie + absorbed + 1e-9)
    }

    /// How far a ray goes before it leaves the air, and whether the ground is what stops it.
    fn exit(&self, from: Vec3, ray: Vec3) -> (f32, bool) {
        let (along, distance) = (from.dot(ray), from.length());
        let chord = |radius: f32| along * along + (radius - distance) * (radius + distance);
        match chord(self.radius) {
            ground if along < 0.0 && ground > 0.0 => ((-along - ground.sqrt()).max(0.0), true),
            _ => (chord(self.radius + self.thickness).max(0.0).sqrt() - along, false),
        }
    }

    fn transmittance(&self, from: Vec3, ray: Vec3) -> Vec3 {
        match self.exit(from, ray) {
            (_, true) => Vec3::ZERO,
            (length, _) => {
                (-steps(length, 24).map(|(at, step)| self.medium(from + ray * at).2 * step).sum::<Vec3>()).exp()
            }
        }
    }

    fn gather(&self, from: Vec3, ray: Vec3, to_sun: Vec3, count: u32) -> Gathered {
        let (length, grounded) = self.exit(from, ray);
        let (mut sum, mut clear) = (Gathered::default(), Vec3::ONE);
        for (at, step) in steps(length, count) {
            let point = from + ray * at;
            let (air, haze, lost) = self.medium(point);
            let kept = (-lost * step).exp();
            let (weight, sunlight) = (clear * (1.0 - kept) / lost, self.look_up(&self.sunlight, point, to_sun));
            sum.air += weight * air * sunlight;
            sum.haze += weight * haze * sunlight;
            sum.again += weight * (air + haze) * self.look_up(&self.scattered, point, to_sun);
            sum.transfer += weight * (air + haze);
            clear *= kept;
        }
        if grounded {
            let point = from + ray * length;
            let direct = self.look_up(&self.sunlight, point, to_sun) * point.normalize().dot(to_sun).max(0.0) / PI;
            let albedo = self.settings.ground_albedo.max(Vec3::ZERO).min(Vec3::ONE);
            sum.ground = clear * albedo * (direct + self.look_up(&self.scattered, point, to_sun));
        }
        sum
    }

    /// The light around a point from every order of scattering after the first, summed as a geometric series.
    fn scattered_again(&self, point: Vec3, to_sun: Vec3) -> Vec3 {
        const RAYS: u32 = 24;
        let (mut light, mut transfer) = (Vec3::ZERO, Vec3::ZERO);
        for index in 0..RAYS {
            let ray = towards((2 * index + 1) as f32 / RAYS as f32 - 1.0, (index as f32 * 2.399_963).cos());
            let gathered = self.gather(point, ray, to_sun, 8);
            light += ((gathered.air + gathered.haze) / (4.0 * PI) + gathered.ground) / RAYS as f32;
            transfer += gathered.transfer / RAYS as f32;
        }
        let series = light / (1.0 - transfer).max(Vec3::splat(0.05)) * self.settings.multi_scattering_intensity;
        series.max(NIGHT * self.settings.minimum_multi_scattering_intensity.max(0.0))
    }

    fn tabulate(&self, size: UVec2, color: impl Fn(Vec3, Vec3) -> Vec3 + Sync) -> Table {
        let point = |share: f32| Vec3::Y * (self.radius + self.thickness * share.powi(3));
        Table { size, colors: over_cells(size, |uv| color(point(uv.y), towards(unfold(uv.x), 1.0))) }
    }

    fn look_up(&self, Table { size, colors }: &Table, point: Vec3, to_sun: Vec3) -> Vec3 {
        if colors.is_empty() {
            return Vec3::ZERO;
        }
        let (sine, height) = (point.normalize().dot(to_sun), (point.length() - self.radius) / self.thickness);
        let uv = vec2(0.5 + 0.5 * sine.abs().sqrt().copysign(sine), height.cbrt());
        let at = (uv * size.as_vec2() - 0.5).clamp(Vec2::ZERO, size.as_vec2() - 1.001);
        let row = |y: usize| {
            let left = y * size.x as usize + at.x as usize;
            colors[left].lerp(colors[left + 1], at.x.fract())
        };
        row(at.y as usize).lerp(row(at.y as usize + 1), at.y.fract())
    }
}

/// The direction with this sine of elevation, and this cosine of the angle around the vertical from the sun.
fn towards(sine: f32, turn: f32) -> Vec3 {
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
