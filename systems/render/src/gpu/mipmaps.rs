//! Makes mipmap levels on the CPU.

use std::sync::LazyLock;

use tickstone_assets::{Image, Pixels, srgb_to_linear};

use super::color_space::ColorSpace;

/// White, in the fixed-point linear light of the tables. It is fine enough to tell the darkest sRGB bytes apart.
const LINEAR_WHITE: u32 = 8191;

/// From an sRGB byte to linear light.
static DECODE: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| (srgb_to_linear(byte as f32 / 255.0) * LINEAR_WHITE as f32).round() as u32)
});

/// From linear light to the nearest sRGB byte.
static ENCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    let mut byte = 0;
    for light in 0..=LINEAR_WHITE {
        // Move on to the next byte once the light is past the midpoint between the two.
        while byte < 255 && DECODE[byte] + DECODE[byte + 1] < 2 * light {
            byte += 1;
        }
        bytes.push(byte as u8);
    }
    bytes
});

/// The next mipmap level: each pixel is the mean, in linear light, of four.
pub(super) fn halve(image: &Image, space: ColorSpace) -> Image {
    let decode = &*DECODE;
    let encode = &*ENCODE;
    let mean_of_bytes = |channel: usize, bytes: [u8; 4]| {
        let [a, b, c, d] = bytes.map(usize::from);
        // Alpha is always linear. Adding 2 rounds the quarter to the nearest.
        if space == ColorSpace::Srgb && channel < 3 {
            encode[(decode[a] + decode[b] + decode[c] + decode[d] + 2) as usize / 4]
        } else {
            ((a + b + c + d + 2) / 4) as u8
        }
    };
    let pixels = match &image.pixels {
        Pixels::RgbaF32(floats) => Pixels::RgbaF32(reduce(image, floats, |_, [a, b, c, d]| (a + b + c + d) / 4.0)),
        Pixels::Rgba8(bytes) => Pixels::Rgba8(reduce(image, bytes, mean_of_bytes)),
    };
    Image::new((image.width / 2).max(1), (image.height / 2).max(1), pixels).expect("four channels for each pixel")
}

/// Calls `mean` with the index and the four values of each channel of each 2 x 2 block of pixels.
fn reduce<T: Copy>(image: &Image, channels: &[T], mean: impl Fn(usize, [T; 4]) -> T) -> Vec<T> {
    let width = image.width as usize;
    let height = image.height as usize;
    // The offsets of a pixel's neighbours. Along a side of one pixel, it is its own neighbour.
    let right = if width > 1 { 4 } else { 0 };
    let below = if height > 1 { width * 4 } else { 0 };

    let mut halved = Vec::with_capacity(width.div_ceil(2) * height.div_ceil(2) * 4);
    for y in 0..(height / 2).max(1) {
        for x in 0..(width / 2).max(1) {
            for channel in 0..4 {
                // The block starts at pixel (2x, 2y), and a pixel has four channels.
                let at = (y * width + x) * 8 + channel;
                let four = [channels[at], channels[at + right], channels[at + below], channels[at + below + right]];
                halved.push(mean(channel, four));
            }
        }
    }
    halved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let image = Image::new(2, 1, Pixels::Rgba8(vec![0, 0, 77, 0, 255, 255, 77, 255])).unwrap();
        let bytes = |space| match halve(&image, space).pixels {
            Pixels::Rgba8(bytes) => bytes,
            Pixels::RgbaF32(_) => unreachable!(),
        };
        assert_eq!(bytes(ColorSpace::Srgb), [188, 188, 77, 128]);
        assert_eq!(bytes(ColorSpace::Linear), [128, 128, 77, 128]);
    }
}
