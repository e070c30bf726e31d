//! A photo that is reduced before it is turned, against the `image` crate, which turns it first.

use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType::Lanczos3;
use image::metadata::Orientation;
use image::{ImageEncoder, Rgb, RgbImage};
use warpix::device::Stream;
use warpix::formats::Format;
use warpix::{Pipeline, Recipe};
use warpix_testing::device_test;

/// A picture that no turn or mirror leaves alike, tagged with `orientation`.
fn tagged(orientation: u8) -> Vec<u8> {
    let color = |x: u32, y: u32| Rgb([x + 40, 2 * y + 40, (x + 2 * y) % 50 + 90].map(|v| v as u8));
    let (picture, mut file) = (RgbImage::from_fn(151, 83, color), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 95);
    let exif = [
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
        &[orientation][..],
        &[0; 7],
    ];
    encoder.set_exif_metadata(exif.concat()).unwrap();
    picture.write_with_encoder(encoder).unwrap();
    file
}

#[device_test(cpu, gpu)]
fn reduces_every_orientation_to_each_size(stream: &Stream) {
    let recipe = Recipe::default()
        .then_flag("stretch", "40x27,19x60")
        .unwrap();
    let mut pipeline = Pipeline::new(&recipe, stream.device()).unwrap();
    for tag in 1..=8 {
        let file = tagged(tag);
        let mut upright = image::load_from_memory(&file).unwrap();
        upright.apply_orientation(Orientation::from_exif(tag).unwrap());
        let results = pipeline.run(&file, Format::Png).unwrap();
        assert_eq!(results.len(), 2);
        for (result, (width, height)) in results.iter().zip([(40, 27), (19, 60)]) {
            let ours = image::load_from_memory(&result.bytes).unwrap().into_rgb8();
            let theirs = upright.resize_exact(width, height, Lanczos3).into_rgb8();
            assert_eq!(ours.dimensions(), (width, height));
            let differences = ours.iter().zip(&*theirs).map(|(a, b)| a.abs_diff(*b));
            let mean = differences.map(f64::from).sum::<f64>() / ours.len() as f64;
            assert!(mean < 0.5, "orientation {tag}: {mean}");
        }
    }
}
