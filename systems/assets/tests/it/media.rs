//! Images, sounds and fonts.

use image::ImageFormat;
use tickstone_assets::{Assets, Filter, Image, LoadOptions, Music, Sound};

use crate::support::{assert_says, encode, hdr_header, png, wav};

#[test]
fn an_image_is_read_by_its_content_whatever_its_extension() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let bytes = encode(image::RgbImage::from_pixel(3, 2, [128; 3].into()), format);
        let image = Assets::memory([("a.png", bytes)]).image("a.png").unwrap();
        assert_eq!(image.width, 3);
        assert_eq!(image.height, 2);
        assert_eq!(image.rgba8().unwrap(), &[128, 128, 128, 255].repeat(6)[..]);
    }
}

#[test]
fn hdr_light_survives_decoding_and_resizing() {
    let bytes =
        encode(image::Rgb32FImage::from_raw(2, 1, vec![8.0, 2.0, 0.0, 4.0, 2.0, 0.0]).unwrap(), ImageFormat::Hdr);
    let image = Image::from_bytes(&bytes).unwrap();
    assert_eq!(image.pixel(0, 0), [8.0, 2.0, 0.0, 1.0]);
    assert_eq!(image.resized(1, 1, Filter::Smooth).unwrap().pixel(0, 0), [6.0, 2.0, 0.0, 1.0]);
}

#[test]
fn resizing_on_load_is_nearest_or_smooth_and_takes_no_colour_from_transparency() {
    let assets = Assets::memory([
        ("a.png", png(&[[0, 0, 0, 255], [200, 0, 0, 255]])),
        ("b.png", png(&[[0, 255, 0, 0], [200, 0, 0, 254]])),
    ]);
    let load =
        |path, width, filter| assets.load_with::<Image>(path, &LoadOptions::default().with_size(width, 1, filter));
    let reds = |filter| Vec::from_iter(load("a.png", 4, filter).unwrap().rgba8().unwrap().iter().step_by(4).copied());
    assert_eq!(reds(Filter::Nearest), vec![0, 0, 200, 200]);
    assert_eq!(reds(Filter::Smooth), vec![0, 50, 150, 200]);
    assert_eq!(load("b.png", 1, Filter::Smooth).unwrap().rgba8().unwrap(), [200, 0, 0, 127]);
    assert_says(&load("a.png", 0, Filter::Smooth).unwrap_err(), &["0x1", "a.png"]);
    assert_eq!(assets.image("a.png").unwrap().width, 2);
}

#[test]
fn only_a_writable_image_can_be_edited_and_its_file_keeps_its_own() {
    let assets = Assets::memory([("a.png", png(&[[0; 4]]))]);
    let before = assets.load_with::<Image>("a.png", &LoadOptions::named("map").writable()).unwrap();
    let generation = assets.generation();
    assets.edit_image("map", |image| image.set_pixel(0, 0, [1.0; 4])).unwrap();
    assert_ne!(assets.generation(), generation);
    assert_eq!(assets.image("map").unwrap().pixel(0, 0), [1.0; 4]);
    assert_eq!(assets.image("a.png").unwrap().pixel(0, 0), [0.0; 4]);
    assert_eq!(before.pixel(0, 0), [0.0; 4]);
    assert_says(&assets.edit_image("a.png", |_| ()).unwrap_err(), &["writable"]);
}

#[test]
fn damaged_and_mistaken_media_are_explained() {
    let picture = png(&[[7; 4]; 9]);
    let sound = wav(0..4000);
    let assets =
        Assets::memory([("cut.png", picture[..40].to_vec()), ("cut.wav", sound[..999].to_vec()), ("a.wav", sound)]);
    assert_says(&assets.image("cut.png").unwrap_err(), &["damaged", "cut.png"]);
    assert_says(&assets.sound("cut.wav").unwrap_err(), &["cut short", "cut.wav"]);
    assert_says(&assets.image("a.wav").unwrap_err(), &["expected an image", "WAV"]);
}

#[test]
fn an_image_that_is_too_large_is_refused_from_its_header() {
    let refusal = |width, height| Image::from_bytes(hdr_header(width, height).as_bytes()).unwrap_err();
    assert_says(&refusal(60_000, 60_000), &["60000x60000", "16384"]);
    // At 16 bytes a pixel, 8192 x 4096 is 512 MiB.
    assert_says(&refusal(8192, 4097), &["over 512 MiB", "8192x4097"]);
}

#[test]
fn a_sound_with_an_absurd_rate_is_refused() {
    let mut bytes = wav(0..4);
    bytes[24..28].copy_from_slice(&1_000_000_u32.to_le_bytes());
    assert_says(&Music::from_bytes(bytes).unwrap_err(), &["1000000 Hz", "768000"]);
}

#[test]
fn a_wav_keeps_its_samples_even_if_it_does_not_know_its_length() {
    let mut bytes = wav([0, 16384, -32768, 8192]);
    let sound = Sound::from_bytes(bytes.clone()).unwrap();
    assert_eq!(sound.rate, 8000);
    assert_eq!(sound.channels, 2);
    assert_eq!(sound.frames(), 2);
    assert_eq!(&sound.samples[..], &[0.0, 0.5, -1.0, 0.25][..]);
    bytes[4..8].fill(255);
    bytes[40..44].fill(255);
    assert_eq!(Sound::from_bytes(bytes).unwrap().samples, sound.samples);
}

#[test]
fn music_streams_and_seeks_to_the_exact_frame() {
    let music = Music::from_bytes(wav(0..20_000)).unwrap();
    let mut stream = music.stream().unwrap();
    let mut out = [0.0; 4];
    for (frame, first, count) in [(7000, 14_000.0, 4), (3, 6.0, 4), (9999, 19_998.0, 2), (5000, 10_000.0, 4)] {
        stream.seek(frame).unwrap();
        assert_eq!(stream.read(&mut out).unwrap(), count);
        assert_eq!(out[0] * 32768.0, first);
    }
    stream.seek(u64::MAX).unwrap();
    assert_eq!(stream.read(&mut out).unwrap(), 0);
    assert_eq!(music.frames, Some(10_000));
}

#[test]
fn a_font_gives_its_glyphs_and_half_a_font_is_refused() {
    let hack = epaint_default_fonts::HACK_REGULAR;
    let assets = Assets::memory([("hack.ttf", hack), ("half.ttf", &hack[..2000])]);
    let font = assets.font("hack.ttf").unwrap();
    assert_eq!(font.family().as_deref(), Some("Hack"));
    assert!(font.face().glyph_index('A').is_some());
    assert_says(&assets.font("half.ttf").unwrap_err(), &["half.ttf", "cannot be used"]);
}

#[test]
fn hex_is_srgb_but_its_alpha_is_linear() {
    let [red, green, blue, alpha] = tickstone_assets::color_from_hex("#FF800080").unwrap().into();
    assert_eq!(red, 1.0);
    assert_eq!(blue, 0.0);
    assert_eq!(alpha, 128.0 / 255.0);
    assert!((green - 0.21586).abs() < 1e-4);
    assert_eq!(tickstone_assets::color_from_hex("#f80"), tickstone_assets::color_from_hex("#ff8800ff"));
}

#[test]
fn other_text_is_not_a_colour() {
    for text in ["", "red", "#12345", "#ééé", "#+1+1+1", "ffffff"] {
        assert_eq!(tickstone_assets::color_from_hex(text), None, "{text}");
    }
}
