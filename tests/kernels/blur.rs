//! The several ways through a blur or an unsharp mask, on the pictures that are hardest for each.

use warpix::device::Stream;
use warpix::raster::{Channels, Depth, PixelType, Size};
use warpix_testing::device_test;

use crate::filters::{blur, check, sharpen};
use crate::images::{Plain, noise};
use crate::spatial::{RGB8, run};

const GRAY8: PixelType = PixelType::new(Channels::Gray, Depth::U8);
const RGBA8: PixelType = PixelType::new(Channels::Rgba, Depth::U8);

#[device_test]
fn sharpening_bytes_matches_the_reference(stream: &Stream) {
    for (pixel, size) in [(RGB8, Size::new(291, 35)), (GRAY8, Size::new(33, 19))] {
        let source = noise(size, pixel);
        for amount in [0.3, 1.0] {
            check(stream, &format!("sharpen=0.9,{amount}"), &source, |image| {
                sharpen(image, 0.9, amount, 0.0)
            });
        }
    }
}

/// A square as large as the window shows where the window ends, and a frame what the edges weigh.
#[device_test(cpu, gpu)]
fn a_blur_on_the_coarse_grid_matches_the_reference(stream: &Stream) {
    let square = |x: u32, y: u32| (20..93).contains(&x) && (9..82).contains(&y);
    let frame = |x: u32, y: u32| x.is_multiple_of(120) || y.is_multiple_of(90);
    let stripes = |x: u32, y: u32| x.is_multiple_of(3) || y.is_multiple_of(4);
    for is_white in [square, frame, stripes] {
        let pixel = |x, y| vec![f64::from(is_white(x, y))];
        let source = Plain::from_fn(Size::new(121, 91), pixel).to_raster(GRAY8);
        for sigma in [12.0, 17.5] {
            check(stream, &format!("blur={sigma}"), &source, |image| {
                blur(image, sigma)
            });
        }
    }
    let source = noise(Size::new(700, 2), RGB8);
    check(stream, "blur=400", &source, |image| blur(image, 400.0));
}

#[device_test(cpu, gpu)]
fn nearly_clear_pixels_keep_their_color(stream: &Stream) {
    let mut random = fastrand::Rng::with_seed(5);
    let pixel = |_, _| {
        let alpha = f64::from(random.u8(..12).saturating_sub(9)) / 255.0;
        vec![random.f64(), random.f64(), random.f64(), alpha]
    };
    let source = Plain::from_fn(Size::new(45, 31), pixel).to_raster(RGBA8);
    for sigma in [0.66, 3.0] {
        check(stream, &format!("blur={sigma}"), &source, |image| {
            blur(image, sigma)
        });
    }
}

/// Rows that are each one colour stay so, which gives a tall reference for the price of a column.
#[device_test(cpu, gpu)]
fn bands_of_a_wide_window_join_up(stream: &Stream) {
    let column = noise(Size::new(1, 230), RGBA8);
    let widen =
        |image: &Plain| Plain::from_fn(Size::new(640, 230), |_, y| image.pixel(0, y).into());
    let source = run(stream, "stretch=640x230 --filter=nearest", &column);
    let sharp = sharpen(&Plain::from(&column).times_alpha(1), 85.0, 0.5, 0.0);
    check(stream, "sharpen=85,0.5", &source, |_| widen(&sharp));
}
