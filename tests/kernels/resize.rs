//! Resampling, against its definition in float64.

use std::f64::consts::PI;

use clap::ValueEnum;
use warpix::device::Stream;
use warpix::ops::{Filter, Resize, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{
    AWKWARD_SIZES, Plain, apply, apply_with, assert_same_bytes, assert_within, noise,
    red_on_clear_green,
};

fn with_filter(filter: Filter) -> Settings {
    Settings {
        filter,
        ..Settings::default()
    }
}

pub fn weight(filter: Filter, offset: f64) -> f64 {
    let (x, sinc) = (offset.abs(), |x: f64| {
        if x == 0.0 {
            1.0
        } else {
            (PI * x).sin() / (PI * x)
        }
    });
    match filter {
        Filter::Nearest | Filter::Box if offset > -0.5 && offset <= 0.5 => 1.0,
        Filter::Bilinear if x < 1.0 => 1.0 - x,
        Filter::Bicubic if x < 1.0 => 1.5 * x.powi(3) - 2.5 * x * x + 1.0,
        Filter::Bicubic if x < 2.0 => -0.5 * x.powi(3) + 2.5 * x * x - 4.0 * x + 2.0,
        Filter::Mitchell if x < 1.0 => (7.0 * x.powi(3) - 12.0 * x * x + 16.0 / 3.0) / 6.0,
        Filter::Mitchell if x < 2.0 => {
            (-7.0 / 3.0 * x.powi(3) + 12.0 * x * x - 20.0 * x + 32.0 / 3.0) / 6.0
        }
        Filter::Lanczos3 if x < 3.0 => sinc(x) * sinc(x / 3.0),
        _ => 0.0,
    }
}

/// Resamples down the columns, and swaps the axes.
fn turn(source: &Plain, filter: Filter, rows: u32) -> Plain {
    let ratio = f64::from(source.size.height) / f64::from(rows);
    let stretch = if filter == Filter::Nearest {
        1.0
    } else {
        ratio.max(1.0)
    };
    let filter = if ratio == 1.0 { Filter::Box } else { filter };
    let taps: Vec<Vec<(u32, f64)>> = (0..rows)
        .map(|row| {
            let weigh = |y: u32| {
                weight(
                    filter,
                    (f64::from(y) + 0.5 - (f64::from(row) + 0.5) * ratio) / stretch,
                )
            };
            (0..source.size.height)
                .map(|y| (y, weigh(y)))
                .filter(|&(_, weight)| weight != 0.0)
                .collect()
        })
        .collect();
    Plain::from_fn(Size::new(rows, source.size.width), |row, x| {
        let taps = &taps[row as usize];
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        let sum = |channel: usize| {
            taps.iter()
                .map(|&(y, weight)| weight * source.pixel(x, y)[channel])
                .sum::<f64>()
        };
        (0..source.channels)
            .map(|channel| sum(channel) / total)
            .collect()
    })
}

pub fn reference(source: &Raster, filter: Filter, size: Size) -> Plain {
    let has_alpha = source.pixel_type().channels.has_alpha();
    let scale_by_alpha = |mut image: Plain, power: i32| {
        for pixel in image
            .values
            .chunks_mut(image.channels)
            .filter(|_| has_alpha)
        {
            let (alpha, color) = pixel.split_last_mut().unwrap();
            color
                .iter_mut()
                .for_each(|value| *value *= alpha.powi(power));
        }
        image
    };
    scale_by_alpha(
        turn(
            &turn(&scale_by_alpha(source.into(), 1), filter, size.height),
            filter,
            size.width,
        ),
        -1,
    )
}

/// Noise of low contrast: opaque 8-bit images are clipped between the two passes, as in Pillow.
pub fn gentle_noise(size: Size, pixel: PixelType) -> Raster {
    let mut plain = Plain::from(&noise(size, pixel));
    plain
        .values
        .iter_mut()
        .for_each(|value| *value = 0.25 + *value / 2.0);
    plain.to_raster(pixel)
}

#[track_caller]
fn check(stream: &Stream, filter: Filter, pixel: PixelType, from: Size, to: Size) {
    let source = gentle_noise(from, pixel);
    let resized = apply_with(stream, &with_filter(filter), &Resize::Stretch(to), &source);
    let levels = if filter == Filter::Nearest { 0.0 } else { 1.0 };
    assert_within(
        levels,
        &resized,
        &reference(&source, filter, to),
        &format!("{filter:?}, {from} to {to}"),
    );
}

const RGB8: PixelType = PixelType::new(Channels::Rgb, Depth::U8);
const RGBA16: PixelType = PixelType::new(Channels::Rgba, Depth::U16);

#[device_test]
fn every_pixel_type_matches_the_reference(stream: &Stream) {
    for pixel in PixelType::all() {
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(75, 41),
            Size::new(22, 35),
        );
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(11, 10),
            Size::new(37, 19),
        );
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(1, 1),
            Size::new(3, 2),
        );
        check(
            stream,
            Filter::Nearest,
            pixel,
            Size::new(11, 31),
            Size::new(37, 9),
        );
    }
}

#[device_test(cpu, gpu)]
fn every_filter_matches_the_reference(stream: &Stream) {
    for &filter in Filter::value_variants() {
        for pixel in [RGB8, RGBA16] {
            check(stream, filter, pixel, Size::new(131, 67), Size::new(41, 29));
            check(stream, filter, pixel, Size::new(23, 17), Size::new(101, 17));
        }
    }
}

#[device_test]
fn large_ratios_match_the_reference(stream: &Stream) {
    for pixel in [RGB8, RGBA16] {
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(2600, 3),
            Size::new(20, 1),
        );
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(3, 1300),
            Size::new(2, 1),
        );
        check(
            stream,
            Filter::Lanczos3,
            pixel,
            Size::new(1180, 12),
            Size::new(20, 11),
        );
    }
}

/// Ratios on both sides of where each kernel's tiles stop fitting in a GPU's shared memory.
#[device_test(cpu, gpu)]
fn ratios_at_the_limits_match_the_reference(stream: &Stream) {
    for (across, down) in [(49, 49), (51, 9), (9, 155), (1, 157)] {
        check(
            stream,
            Filter::Lanczos3,
            RGB8,
            Size::new(9 * across, 9 * down),
            Size::new(9, 9),
        );
    }
    check(
        stream,
        Filter::Box,
        RGB8,
        Size::new(555, 555),
        Size::new(5, 5),
    );
    check(
        stream,
        Filter::Lanczos3,
        RGB8,
        Size::new(260, 9 * 155),
        Size::new(260, 9),
    );
}

#[device_test(cpu, gpu)]
fn seeded_sizes_match_the_reference(stream: &Stream) {
    let mut random = fastrand::Rng::with_seed(1);
    let pixels: Vec<_> = PixelType::all().chain([RGB8; 8]).collect();
    for pixel in pixels.repeat(3) {
        let mut size = || {
            let (across, down) = (random.u32(1..11), random.u32(1..7));
            Size::new(random.u32(1..=1 << across), random.u32(1..=1 << down))
        };
        check(stream, Filter::Lanczos3, pixel, size(), size());
    }
}

#[device_test(cpu, gpu)]
fn a_flat_color_stays_exactly_flat(stream: &Stream) {
    for pixel in PixelType::all() {
        for color in [
            [1.0; 4],
            [0.3, 0.125, 0.0, 0.25],
            [0.7, 0.5, 0.1, 1.0],
            [0.9, 0.61, 0.45, 0.7],
            [0.83, 0.3, 0.11, 0.3],
        ] {
            let color = color[..pixel.channels.count()].to_vec();
            let flat = |size| Plain::from_fn(size, |_, _| color.clone()).to_raster(pixel);
            let source = flat(Size::new(390, 57));
            for size in [Size::new(97, 13), Size::new(3, 1), Size::new(401, 59)] {
                assert!(
                    apply(stream, &Resize::Stretch(size), &source) == flat(size),
                    "{pixel:?} {color:?} {size}"
                );
            }
        }
    }
}

#[device_test(cpu, gpu)]
fn a_long_box_leaves_16_bits_flat(stream: &Stream) {
    let pixel = PixelType::new(Channels::Gray, Depth::U16);
    for level in [0.7301, 0.9137, 0.9999] {
        let flat = |size| Plain::from_fn(size, |_, _| vec![level]).to_raster(pixel);
        let (source, one) = (flat(Size::new(2, 9001)), Size::new(1, 1));
        let mean = apply_with(
            stream,
            &with_filter(Filter::Box),
            &Resize::Stretch(one),
            &source,
        );
        assert!(mean == flat(one), "{level}");
    }
}

#[device_test(cpu, gpu)]
fn a_nan_spreads_over_its_window_and_no_further(stream: &Stream) {
    let samples = (0..40 * 40).map(|n| if n == 40 * 17 + 22 { f32::NAN } else { 0.5 });
    let source = Raster::new(
        Size::new(40, 40),
        Channels::Gray,
        Samples::F32(samples.collect()),
    );
    let halve = Resize::Stretch(Size::new(20, 20));
    let halved = Plain::from(&apply_with(
        stream,
        &with_filter(Filter::Box),
        &halve,
        &source,
    ));
    for (index, value) in halved.values.into_iter().enumerate() {
        assert!(
            if index == 20 * 8 + 11 {
                value.is_nan()
            } else {
                value == 0.5
            },
            "{index}"
        );
    }
}

#[device_test(cpu, gpu)]
fn clear_pixels_lend_no_color(stream: &Stream) {
    for depth in Depth::ALL {
        let source = red_on_clear_green(13..27, depth);
        for size in [Size::new(17, 17), Size::new(91, 91)] {
            let resized = Plain::from(&apply(stream, &Resize::Stretch(size), &source));
            assert!(
                resized.values.chunks(4).all(|pixel| pixel[1] == 0.0),
                "{depth:?} {size}"
            );
            assert!(resized.pixel(size.width / 2, size.height / 2)[0] > 0.999);
        }
    }
}

#[device_test]
fn devices_agree(cpu: &Stream, gpu: &Stream) {
    let mut filters = Filter::value_variants().iter().cycle();
    for pixel in PixelType::all() {
        for size in AWKWARD_SIZES {
            let source = noise(size, pixel);
            for scale in [0.0077, 0.02, 0.267, 0.5, 1.7] {
                let scaled = |side: u32| (f64::from(side) * scale).ceil() as u32;
                let resize = Resize::Stretch(Size::new(scaled(size.width), scaled(size.height)));
                for filter in [Filter::Lanczos3, *filters.next().unwrap()] {
                    assert_same_bytes(cpu, gpu, &with_filter(filter), &resize, &source);
                }
            }
        }
    }
    let odd = [f32::NAN, 0.5, -0.0, 1e-42, 3e38, -3e38, f32::INFINITY];
    let samples = Samples::F32(
        (0..4000)
            .map(|n| if n % 97 == 0 { odd[n % 7] } else { -0.0 })
            .collect(),
    );
    let source = Raster::new(Size::new(50, 40), Channels::GrayAlpha, samples);
    assert_same_bytes(
        cpu,
        gpu,
        &Settings::default(),
        &Resize::Stretch(Size::new(61, 31)),
        &source,
    );
}
