//! Operations on colour, on images whose profile is not three curves and a matrix.

use image::codecs::png::PngEncoder;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageEncoder, Luma, Rgb, RgbImage};
use warpix_testing::device_test;

use crate::sandbox::Sandbox;

/// An ICC profile of `space` with one tag.
fn profile(space: &[u8; 4], tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0; 128];
    bytes[..4].copy_from_slice(&(144 + data.len() as u32).to_be_bytes());
    bytes[8..24].copy_from_slice(&[b"\x02\x10\0\0scnr", &space[..], b"XYZ "].concat());
    bytes[36..40].copy_from_slice(b"acsp");
    let table = [1, u32::from_be_bytes(*tag), 144, data.len() as u32].map(u32::to_be_bytes);
    [&bytes, table.as_flattened(), data].concat()
}

/// Linear sRGB with red and blue swapped, as a table of the cube's eight corners.
fn look_up_table() -> Vec<u8> {
    const PRIMARIES: [[f64; 3]; 3] = [
        [0.4361, 0.2225, 0.0139],
        [0.3851, 0.7169, 0.0971],
        [0.1431, 0.0606, 0.7141],
    ];
    let corners = (0..8).flat_map(|corner| {
        let lit = (0..3).filter(move |primary| corner >> primary & 1 == 1);
        [0, 1, 2].map(|axis| lit.clone().map(|primary| PRIMARIES[primary][axis]).sum())
    });
    let (identity, ramps) = ([1, 0, 0, 0, 0, 0, 0, 0].repeat(3), [0, 65535].repeat(3));
    let words = (identity[..18].iter().chain(&[2, 2]).chain(&ramps).copied())
        .chain(corners.map(|level: f64| (level * 32768.0) as u16))
        .chain(ramps.clone());
    let header = b"mft2\0\0\0\0\x03\x03\x02\0".iter().copied();
    header.chain(words.flat_map(u16::to_be_bytes)).collect()
}

/// Tints `image`, and checks the written profile and, through it, the colour in sRGB.
fn assert_tinted(image: DynamicImage, profile: Vec<u8>, expected: [u8; 3]) {
    let (sandbox, mut file) = (Sandbox::with(&[]), Vec::new());
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_icc_profile(profile).unwrap();
    image.write_with_encoder(encoder).unwrap();
    sandbox.write("a.png", file);
    sandbox.run("a.png -o b.png --lab-shift 0,30,0").exits(0);
    let written = sandbox.png_decoder("b.png").icc_profile().unwrap().unwrap();
    assert_eq!(&written[16..20], b"RGB ");
    sandbox.run("b.png -o c.png --to-profile srgb").exits(0);
    sandbox.assert_color("c.png", expected);
}

/// Here and below, the expected colour comes from CIELAB's definition, in float64.
#[device_test]
fn a_tint_gives_a_grey_image_an_rgb_profile_with_its_curve() {
    let linear = profile(b"GRAY", b"kTRC", b"curv\0\0\0\0\0\0\0\x01\x01\0\0\0");
    let gray = GrayImage::from_pixel(8, 8, Luma([55]));
    assert_tinted(gray.into(), linear, [176, 108, 129]);
}

#[device_test]
fn a_lab_shift_honours_a_profile_of_look_up_tables() {
    let swapped = profile(b"RGB ", b"A2B0", &look_up_table());
    let brown = RgbImage::from_pixel(8, 8, Rgb([26, 40, 78]));
    assert_tinted(brown.into(), swapped, [191, 85, 92]);
}

#[device_test]
fn a_jpeg_without_its_profile_keeps_its_look() {
    let sandbox = Sandbox::with(&[]);
    let orange = RgbImage::from_pixel(16, 16, Rgb([240, 120, 30]));
    orange.save(sandbox.path("a.png")).unwrap();
    sandbox.run("a.png -o wide.png --to-profile p3").exits(0);
    sandbox
        .run("wide.png -o b.jpg --metadata none --quality 100")
        .exits(0);
    let color = |name| sandbox.image(name).into_rgb8()[(8, 8)].0;
    let is_orange = |color: [u8; 3]| {
        color
            .iter()
            .zip([240, 120, 30])
            .all(|(a, b)| a.abs_diff(b) <= 3)
    };
    assert!(!is_orange(color("wide.png")) && is_orange(color("b.jpg")));
    assert!(
        !sandbox
            .read("b.jpg")
            .windows(11)
            .any(|bytes| bytes == b"ICC_PROFILE")
    );
}
