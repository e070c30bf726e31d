//! Statistics and comparison, against plain sums.

use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Comparison, Statistics};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{Plain, full_scale, noise};

fn statistics(stream: &Stream, image: &Raster) -> Vec<Statistics> {
    Statistics::of(&Frame::upload(stream, image).unwrap()).unwrap()
}

fn compare(stream: &Stream, a: &Raster, b: &Raster) -> Comparison {
    let [a, b] = [a, b].map(|image| Frame::upload(stream, image).unwrap());
    Comparison::of(&[[&a, &b]]).unwrap()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64) {
    let near = |k: usize| (actual[k] - expected[k]).abs() <= tolerance * expected[k].abs().max(1.0);
    assert!((0..N).all(near), "{actual:?} is not {expected:?}");
}

/// The image with less contrast, and a ripple.
fn degraded(image: &Raster) -> Raster {
    let mut plain = Plain::from(image);
    for (index, value) in plain.values.iter_mut().enumerate() {
        *value = 0.7 * *value + 0.1 * (index % 4) as f64;
    }
    plain.to_raster(image.pixel_type())
}

fn ssim(a: &Plain, b: &Plain) -> f64 {
    let (width, height) = (a.size.width as i32, a.size.height as i32);
    let centres = |side: i32| if side < 11 { 0..side } else { 5..side - 5 };
    let taps: Vec<_> = (0..121)
        .map(|tap| (tap % 11 - 5, tap / 11 - 5))
        .map(|(x, y)| (x, y, (f64::from(x * x + y * y) / -4.5).exp()))
        .collect();
    let total: f64 = taps.iter().map(|tap| tap.2).sum();
    let at = |x: i32, y: i32, channel: usize| {
        let mut sums = [0.0; 5];
        for &(right, down, weight) in &taps {
            let (x, y) = (
                (x + right).clamp(0, width - 1) as u32,
                (y + down).clamp(0, height - 1) as u32,
            );
            let (a, b) = (a.pixel(x, y)[channel], b.pixel(x, y)[channel]);
            sums.iter_mut()
                .zip([a, b, a * a, b * b, a * b])
                .for_each(|(sum, term)| *sum += term * weight / total);
        }
        let [a, b, aa, bb, ab] = sums;
        (2.0 * a * b + 1e-4) * (2.0 * (ab - a * b) + 9e-4)
            / ((a * a + b * b + 1e-4) * (aa - a * a + bb - b * b + 9e-4))
    };
    let places = centres(height).flat_map(|y| centres(width).map(move |x| (x, y)));
    mean(places.flat_map(|(x, y)| (0..a.channels).map(move |channel| at(x, y, channel))))
}

#[device_test]
fn statistics_match_plain_sums(stream: &Stream) {
    for (pixel, size) in PixelType::all()
        .flat_map(|pixel| [(1, 1), (1601, 2), (9, 141)].map(|(w, h)| (pixel, Size::new(w, h))))
    {
        let image = noise(size, pixel);
        let plain = Plain::from(&image);
        for (channel, got) in statistics(stream, &image).into_iter().enumerate() {
            let values = || {
                plain.values[channel..]
                    .iter()
                    .step_by(plain.channels)
                    .map(|value| value * full_scale(pixel.depth))
            };
            let centre = mean(values());
            let deviation = mean(values().map(|value| (value - centre).powi(2))).sqrt();
            let expected = [
                values().fold(f64::MAX, f64::min),
                values().fold(0.0, f64::max),
                centre,
                deviation,
            ];
            assert_near(
                [got.min, got.max, got.mean, got.deviation()],
                expected,
                1e-12,
            );
            assert_eq!(got.count, size.area());
        }
    }
}

fn floats(samples: &[f32]) -> Raster {
    Raster::new(
        Size::new(samples.len() as u32, 1),
        Channels::Gray,
        Samples::F32(samples.to_vec()),
    )
}

#[device_test]
fn only_finite_samples_count_and_a_small_deviation_survives(stream: &Stream) {
    let got = statistics(
        stream,
        &floats(&[16e6, f32::NAN, 16e6 + 1.0, f32::INFINITY]),
    )[0];
    assert_eq!((got.count, got.mean, got.deviation()), (2, 16e6 + 0.5, 0.5));
}

#[device_test]
fn comparison_matches_the_definitions(stream: &Stream) {
    for (pixel, (width, height)) in PixelType::all().zip(
        [
            (45, 13),
            (1, 1),
            (12, 90),
            (7, 14),
            (11, 11),
            (260, 12),
            (23, 4),
        ]
        .into_iter()
        .cycle(),
    ) {
        let a = noise(Size::new(width, height), pixel);
        let b = degraded(&a);
        let (got, a, b) = (compare(stream, &a, &b), Plain::from(&a), Plain::from(&b));
        let apart = || a.values.iter().zip(&b.values).map(|(a, b)| (a - b).abs());
        let largest = apart().fold(0.0, f64::max) * full_scale(pixel.depth);
        let psnr = -10.0 * mean(apart().map(|apart| apart * apart)).log10();
        assert_near([got.largest_difference, got.psnr], [largest, psnr], 1e-6);
        assert_near([got.ssim], [ssim(&a, &b)], 1e-4);
    }
}

#[device_test]
fn equal_pictures_are_equal_whatever_their_types(stream: &Stream) {
    let gray = noise(Size::new(20, 12), PixelType::new(Channels::Gray, Depth::U8));
    let plain = Plain::from(&gray);
    let wide = Plain::from_fn(gray.size(), |x, y| {
        [&[plain.pixel(x, y)[0]; 3][..], &[1.0]].concat()
    });
    for depth in Depth::ALL {
        let pixel = PixelType::new(Channels::Rgba, depth);
        let equal = Comparison {
            pixel,
            largest_difference: 0.0,
            psnr: f64::INFINITY,
            ssim: 1.0,
        };
        assert_eq!(compare(stream, &gray, &wide.to_raster(pixel)), equal);
    }
}

#[device_test]
fn a_nan_differs_from_a_number(stream: &Stream) {
    let (holed, whole) = (floats(&[0.5, f32::NAN]), floats(&[0.5, 0.0]));
    assert_eq!(
        compare(stream, &holed, &whole).largest_difference,
        f64::INFINITY
    );
    assert_eq!(compare(stream, &holed, &holed).largest_difference, 0.0);
}

#[device_test]
fn the_devices_agree_to_the_last_bit(cpu: &Stream, gpu: &Stream) {
    for a in PixelType::all().map(|pixel| noise(Size::new(450, 150), pixel)) {
        let b = degraded(&a);
        assert_eq!(statistics(cpu, &a), statistics(gpu, &a));
        assert_eq!(compare(cpu, &a, &b), compare(gpu, &a, &b));
    }
}
