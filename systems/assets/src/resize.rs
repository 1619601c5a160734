//! Resampling an image to another size.

use glam::Vec4;
use tickstone_data::Diagnostic;

use crate::Filter;
use crate::image::{Image, Pixels, check_size};

/// The least weight of a pixel. Being above zero, it keeps the colour of areas that are wholly transparent.
const MIN_ALPHA: f32 = 1.0 / 65_536.0;

impl Image {
    /// A copy at another size. When smoothing, transparent pixels add no colour, and HDR values are not clipped.
    pub fn resized(&self, width: u32, height: u32, filter: Filter) -> Result<Self, Diagnostic> {
        check_size(width, height)?;
        let length = width as usize * height as usize * 4;
        let pixels = match self.pixels {
            Pixels::Rgba8(_) => Pixels::Rgba8(vec![0; length]),
            Pixels::RgbaF32(_) => Pixels::RgbaF32(vec![0.0; length]),
        };
        let mut resized = Self { width, height, pixels };

        // The filter is separable, so each output row is blended vertically first, and then horizontally.
        let column_taps: Vec<_> = (0..width).map(|x| filter_taps(x, width, self.width, filter)).collect();
        let mut row = vec![Vec4::ZERO; self.width as usize];
        for y in 0..height {
            row.fill(Vec4::ZERO);
            for (source_y, weight) in filter_taps(y, height, self.height, filter) {
                for (x, sum) in row.iter_mut().enumerate() {
                    // Colours are premultiplied by alpha while they are blended.
                    let [red, green, blue, alpha] = self.pixel(x as u32, source_y);
                    *sum += Vec4::new(red, green, blue, 1.0) * (weight * alpha.max(MIN_ALPHA));
                }
            }

            for (x, taps) in column_taps.iter().enumerate() {
                let mut sum = Vec4::ZERO;
                for &(source_x, weight) in taps {
                    sum += row[source_x as usize] * weight;
                }
                let color = sum.truncate() / sum.w;
                resized.set_pixel(x as u32, y, color.extend(sum.w).into());
            }
        }
        Ok(resized)
    }
}

/// The source pixels, with their weights, that make up the output pixel at `index` along one axis.
fn filter_taps(index: u32, new_length: u32, old_length: u32, filter: Filter) -> Vec<(u32, f32)> {
    if filter == Filter::Nearest {
        // The source pixel under the output pixel's centre, in whole numbers.
        return vec![((2 * index + 1) * old_length / (2 * new_length), 1.0)];
    }

    // A tent filter: bilinear when enlarging, and as wide as the step when reducing, so that no pixel is skipped.
    let step = old_length as f32 / new_length as f32;
    let center = (index as f32 + 0.5) * step;
    let radius = step.max(1.0);
    let first = (center - radius) as u32;
    let end = ((center + radius).ceil() as u32).min(old_length);
    let tent = |source: u32| (1.0 - (source as f32 + 0.5 - center).abs() / radius).max(0.0);

    // The weights are normalised, because the image's edge may cut the tent off.
    let total: f32 = (first..end).map(tent).sum();
    let mut taps = Vec::new();
    for source in first..end {
        let weight = tent(source) / total;
        if weight > 0.0 {
            taps.push((source, weight));
        }
    }
    taps
}
