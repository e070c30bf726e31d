//! The eight orientations, against the `image` crate's.

use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};
use warpix::device::Stream;
use warpix::ops::Orient;
use warpix::raster::{PixelType, Raster, Size};
use warpix_testing::device_test;

use crate::images::{AWKWARD_SIZES, apply, noise};

/// `image` turns a picture of pixel numbers, which then says where each pixel of any type belongs.
fn reference(source: &Raster, orientation: Orientation) -> (Size, Vec<u8>) {
    let Size { width, height } = source.size();
    let mut numbers = DynamicImage::from(RgbaImage::from_fn(width, height, |x, y| {
        (y * width + x).to_le_bytes().into()
    }));
    numbers.apply_orientation(orientation);
    let pixel = source.pixel_type().bytes();
    let places = numbers
        .as_bytes()
        .as_chunks()
        .0
        .iter()
        .map(|&number| u32::from_le_bytes(number) as usize);
    let bytes = places
        .flat_map(|place| &source.bytes()[place * pixel..][..pixel])
        .copied()
        .collect();
    (Size::new(numbers.width(), numbers.height()), bytes)
}

fn check(stream: &Stream, size: Size, pixel: PixelType) {
    let source = noise(size, pixel);
    for orientation in (1..=8).filter_map(Orientation::from_exif) {
        let (turned, (size, bytes)) = (
            apply(stream, &Orient(orientation), &source),
            reference(&source, orientation),
        );
        assert!(
            turned.size() == size && turned.bytes() == bytes,
            "{orientation:?} to {size} {pixel:?}"
        );
    }
}

#[device_test]
fn is_exact_for_every_pixel_type(stream: &Stream) {
    for pixel in PixelType::all() {
        [Size::new(1, 1), Size::new(67, 70)]
            .into_iter()
            .for_each(|size| check(stream, size, pixel));
    }
}

#[device_test(gpu)]
fn is_exact_at_awkward_sizes(stream: &Stream) {
    for pixel in PixelType::all() {
        AWKWARD_SIZES
            .into_iter()
            .for_each(|size| check(stream, size, pixel));
    }
}
