//! `--auto-level`, `--equalize` and `--clahe`, against plain counting.

use warpix::device::Stream;
use warpix::ops::{AutoLevel, Clahe, Equalize, Operation, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{Plain, apply, assert_same_bytes, assert_within, full_scale, luma, noise};

const SIZES: [Size; 4] = [
    Size::new(1, 1),
    Size::new(5, 3),
    Size::new(163, 45),
    Size::new(2, 70),
];

fn is_visible(pixel: &[f64]) -> bool {
    pixel.len() % 2 == 1 || pixel[pixel.len() - 1] > 0.0
}

/// A dull, uneven image with some clear white pixels. No luma is halfway between two of `bins`,
/// where rounding could count it towards either.
fn dull(size: Size, pixel: PixelType, bins: f64) -> Raster {
    let mut random = fastrand::Rng::with_seed(size.area());
    let (count, full) = (pixel.channels.count(), full_scale(pixel.depth).max(255.0));
    let image = Plain::from_fn(size, |x, _| {
        loop {
            let mut level = || {
                (full * (0.2 + 0.2 * f64::from(x % 90) / 90.0 + 0.3 * random.f64().powi(3))).round()
                    / full
            };
            let mut samples: Vec<f64> = (0..count).map(|_| level()).collect();
            if pixel.channels.has_alpha() && x % 7 == 3 {
                samples.fill(1.0);
                samples[count - 1] = 0.0;
            }
            if ((luma(&samples) * bins).fract() - 0.5).abs() > 0.01 {
                return samples;
            }
        }
    });
    image.to_raster(pixel)
}

fn visible(image: &Plain) -> impl Iterator<Item = &[f64]> {
    image
        .values
        .chunks(image.channels)
        .filter(|pixel| is_visible(pixel))
}

/// Reads `curve` between its bins. An 8-bit luma is rounded first.
fn move_luma(image: &Raster, bins: f64, curve: impl Fn(u32, u32, f64) -> f64) -> Plain {
    Plain::from(image).map_color(|x, y, color| {
        let at = if image.pixel_type().depth == Depth::U8 {
            (luma(color) * bins).round()
        } else {
            luma(color) * bins
        };
        let moved = curve(x, y, at.floor()) * (1.0 - at.fract())
            + curve(x, y, at.floor() + 1.0) * at.fract();
        color
            .iter()
            .map(|sample| sample - at / bins + moved)
            .collect()
    })
}

fn equalized(image: &Raster, bins: f64) -> Plain {
    let mut levels: Vec<f64> = visible(&Plain::from(image))
        .map(|pixel| (luma(pixel) * bins).round())
        .collect();
    levels.sort_by(f64::total_cmp);
    let up_to = |bin: f64| levels.partition_point(|&level| level <= bin) as f64;
    let darkest = up_to(levels[0]);
    move_luma(image, bins, |_, _, bin| {
        (up_to(bin) - darkest).max(0.0) / (levels.len() as f64 - darkest)
    })
}

fn clahe(image: &Raster, limit: f64) -> Plain {
    let (plain, Size { width, height }) = (Plain::from(image), image.size());
    let (wide, high) = (width.div_ceil(8), height.div_ceil(8));
    let (columns, rows) = (width.div_ceil(wide), height.div_ceil(high));
    let curve = |tile: u32| -> Vec<f64> {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let mut counts = [0.0f64; 256];
        for (x, y) in places.filter(|&(x, y)| {
            y / high * columns + x / wide == tile && is_visible(plain.pixel(x, y))
        }) {
            counts[(luma(plain.pixel(x, y)) * 255.0).round() as usize] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        let kept = counts.map(|count| (count / total).min(limit / 256.0));
        let spare = (1.0 - kept.iter().sum::<f64>()) / 256.0;
        let level = |bin: usize| {
            if total == 0.0 {
                bin as f64 / 255.0
            } else {
                kept[..=bin].iter().map(|share| share + spare).sum()
            }
        };
        (0..256).map(level).collect()
    };
    let curves: Vec<_> = (0..columns * rows).map(curve).collect();
    let weight = |at: u32, side: u32, count: u32, tile: u32| {
        let place = (f64::from(at) / f64::from(side) - 0.5).clamp(0.0, f64::from(count - 1));
        (1.0 - (place - f64::from(tile)).abs()).max(0.0)
    };
    move_luma(image, 255.0, |x, y, bin| {
        let blend = |tile: u32| {
            weight(x, wide, columns, tile % columns) * weight(y, high, rows, tile / columns)
        };
        (0..)
            .zip(&curves)
            .map(|(tile, curve)| blend(tile) * curve[(bin as usize).min(255)])
            .sum()
    })
}

#[device_test]
fn auto_level_stretches_the_visible_range(stream: &Stream) {
    for (pixel, size) in PixelType::all().flat_map(|pixel| [(pixel, SIZES[1]), (pixel, SIZES[2])]) {
        let image = dull(size, pixel, 0.0);
        let (plain, colors) = (
            Plain::from(&image),
            if pixel.channels.has_color() { 3 } else { 1 },
        );
        let samples = || visible(&plain).flat_map(|pixel| &pixel[..colors]).copied();
        let (low, high) = (samples().fold(1.0, f64::min), samples().fold(0.0, f64::max));
        let expected = plain.map_color(|_, _, color| {
            color
                .iter()
                .map(|sample| (sample - low) / (high - low))
                .collect()
        });
        assert_within(
            1.0,
            &apply(stream, &AutoLevel, &image),
            &expected,
            "auto-level",
        );
    }
}

#[device_test]
fn equalize_follows_the_ranks_of_luma(stream: &Stream) {
    for pixel in PixelType::all() {
        // The range is between a quarter and a half, which 4096 bins cover in steps of 2^-13.
        let bins = match pixel.depth {
            Depth::U8 => 255.0,
            Depth::U16 => 65535.0 / 8.0,
            Depth::F32 => 8192.0,
        };
        let image = dull(Size::new(163, 9), pixel, bins);
        assert_within(
            1.0,
            &apply(stream, &Equalize, &image),
            &equalized(&image, bins),
            "equalize",
        );
    }
}

#[device_test]
fn twelve_bits_in_sixteen_are_equalized_level_by_level(stream: &Stream) {
    let row = |samples: [u16; 4]| {
        Raster::new(
            Size::new(4, 1),
            Channels::Gray,
            Samples::U16(samples.to_vec()),
        )
    };
    assert_eq!(
        apply(stream, &Equalize, &row([1001, 1000, 5000, 1002])),
        row([21845, 0, 65535, 43690])
    );
}

#[device_test]
fn clahe_blends_the_limited_curves_of_tiles(stream: &Stream) {
    for (pixel, limit) in PixelType::all().zip([0.5, 2.0, 4.0, 40.0, 256.0].into_iter().cycle()) {
        for size in [SIZES[0], SIZES[1], Size::new(131, 11), SIZES[3]] {
            let image = dull(size, pixel, 255.0);
            assert_within(
                1.0,
                &apply(stream, &Clahe::new(limit).unwrap(), &image),
                &clahe(&image, limit),
                &format!("clahe {limit}, {size}"),
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn a_tile_may_span_many_blocks(stream: &Stream) {
    let image = dull(
        Size::new(301, 700),
        PixelType::new(Channels::Rgba, Depth::U8),
        255.0,
    );
    assert_within(
        1.0,
        &apply(stream, &Equalize, &image),
        &equalized(&image, 255.0),
        "equalize",
    );
}

#[device_test]
fn a_flat_or_clear_image_is_left_alone(stream: &Stream) {
    for (pixel, level) in PixelType::all().flat_map(|pixel| [(pixel, 0.0), (pixel, 0.4)]) {
        let flat =
            Plain::from_fn(SIZES[1], |_, _| vec![level; pixel.channels.count()]).to_raster(pixel);
        for operation in [&AutoLevel as &dyn Operation, &Equalize] {
            assert_eq!(apply(stream, operation, &flat), flat, "{operation:?}");
        }
    }
}

#[device_test]
fn floats_may_have_any_range(stream: &Stream) {
    let image = Raster::new(
        Size::new(4, 1),
        Channels::Gray,
        Samples::F32(vec![-300.0, 700.0, f32::INFINITY, -50.0]),
    );
    assert_eq!(
        Plain::from(&apply(stream, &AutoLevel, &image)).values,
        [0.0, 1.0, f64::INFINITY, 0.25]
    );
    assert_eq!(
        Plain::from(&apply(stream, &Equalize, &image)).values,
        [0.0, 1.0, f64::INFINITY, 0.5]
    );
}

#[device_test]
fn a_flat_image_keeps_its_hidden_colours(stream: &Stream) {
    let pixel = |x, _| {
        if x == 0 {
            vec![0.9, 0.1, 0.2, 0.0]
        } else {
            vec![0.4, 0.4, 0.4, 1.0]
        }
    };
    for depth in Depth::ALL {
        let flat = Plain::from_fn(SIZES[1], pixel).to_raster(PixelType::new(Channels::Rgba, depth));
        for operation in [&AutoLevel as &dyn Operation, &Equalize] {
            assert_eq!(apply(stream, operation, &flat), flat, "{operation:?}");
        }
    }
}

#[device_test]
fn the_devices_agree(cpu: &Stream, gpu: &Stream) {
    for image in PixelType::all().map(|pixel| noise(Size::new(1203, 301), pixel)) {
        for operation in [
            &AutoLevel as &dyn Operation,
            &Equalize,
            &Clahe::new(2.0).unwrap(),
        ] {
            assert_same_bytes(cpu, gpu, &Settings::default(), operation, &image);
        }
    }
}
