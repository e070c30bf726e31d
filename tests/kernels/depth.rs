//! `--depth`.

use warpix::device::Stream;
use warpix::ops::ToDepth;
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{Plain, apply, assert_within, noise};

#[device_test]
fn every_integer_level_goes_to_the_nearest_sample(stream: &Stream) {
    let bytes = Raster::new(
        Size::new(256, 1),
        Channels::Gray,
        Samples::U8((0..=255).collect()),
    );
    let words = Raster::new(
        Size::new(256, 256),
        Channels::Gray,
        Samples::U16((0..=65535).collect()),
    );
    for (image, depth) in [&bytes, &words]
        .into_iter()
        .flat_map(|image| Depth::ALL.map(|depth| (image, depth)))
    {
        let expected = Plain::from(image).to_raster(PixelType::new(Channels::Gray, depth));
        assert!(
            apply(stream, &ToDepth(depth), image) == expected,
            "to {depth:?}"
        );
    }
}

#[device_test]
fn every_pixel_type_converts_at_every_width(stream: &Stream) {
    for (pixel, width) in
        PixelType::all().flat_map(|pixel| [1, 7, 9, 17, 41, 150].map(|width| (pixel, width)))
    {
        let image = noise(Size::new(width, 2), pixel);
        for depth in Depth::ALL {
            let converted = apply(stream, &ToDepth(depth), &image);
            assert_eq!(converted.pixel_type().depth, depth);
            assert_within(1.0, &converted, &Plain::from(&image), "depth");
        }
    }
}

#[device_test]
fn floats_are_clipped(stream: &Stream) {
    let samples = vec![-0.5, 0.5, 7.0, f32::NAN, f32::INFINITY];
    let image = Raster::new(Size::new(5, 1), Channels::Gray, Samples::F32(samples));
    assert_eq!(
        apply(stream, &ToDepth(Depth::U8), &image).bytes(),
        [0, 128, 255, 0, 255]
    );
}
