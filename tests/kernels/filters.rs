//! The filters, against their definitions in float64.

use warpix::device::Stream;
use warpix::raster::{Channels, Depth, PixelType, Raster, Size};
use warpix_testing::device_test;

use crate::images::{Plain, assert_within, noise};
use crate::spatial::{RGB8, RGBA16, run};

const GRAY_FLOAT: PixelType = PixelType::new(Channels::Gray, Depth::F32);

/// `sample(channel, at)` makes each sample, where `at(dx, dy)` is that channel of a neighbour.
fn each_sample(image: &Plain, sample: impl Fn(usize, &dyn Fn(i64, i64) -> f64) -> f64) -> Plain {
    Plain::from_fn(image.size, |x, y| {
        let at =
            |channel: usize, dx, dy| image.nearest(i64::from(x) + dx, i64::from(y) + dy)[channel];
        (0..image.channels)
            .map(|channel| sample(channel, &|dx, dy| at(channel, dx, dy)))
            .collect()
    })
}

fn square(radius: i64) -> impl Iterator<Item = (i64, i64)> {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (dx, dy)))
}

fn bell(distance: f64, sigma: f64) -> f64 {
    (-distance * distance / (2.0 * sigma * sigma)).exp()
}

/// `line` gets each sample's neighbours across, and then those down.
fn along_both_axes(
    image: &Plain,
    radius: i64,
    line: impl Fn(&mut dyn Iterator<Item = f64>) -> f64,
) -> Plain {
    let across = each_sample(image, |_, at| {
        line(&mut (-radius..=radius).map(|dx| at(dx, 0)))
    });
    each_sample(&across, |_, at| {
        line(&mut (-radius..=radius).map(|dy| at(0, dy)))
    })
}

pub fn blur(image: &Plain, sigma: f64) -> Plain {
    let radius = (3.0 * sigma).ceil() as i64;
    let weights: Vec<f64> = (-radius..=radius)
        .map(|offset| bell(offset as f64, sigma))
        .collect();
    let total: f64 = weights.iter().sum();
    along_both_axes(image, radius, |line| {
        line.zip(&weights)
            .map(|(sample, weight)| sample * weight / total)
            .sum()
    })
}

pub fn sharpen(image: &Plain, sigma: f64, amount: f64, threshold: f64) -> Plain {
    let mut sharp = image.clone();
    for (sample, blurred) in sharp.values.iter_mut().zip(blur(image, sigma).values) {
        if (*sample - blurred).abs() >= threshold {
            *sample += amount * (*sample - blurred);
        }
    }
    sharp
}

fn median(image: &Plain, side: i64) -> Plain {
    each_sample(image, |_, at| {
        let mut window: Vec<f64> = square(side / 2).map(|(dx, dy)| at(dx, dy)).collect();
        *window
            .select_nth_unstable_by((side * side / 2) as usize, f64::total_cmp)
            .1
    })
}

fn extreme(image: &Plain, side: i64, pick: fn(f64, f64) -> f64) -> Plain {
    along_both_axes(image, side / 2, |line| line.reduce(pick).unwrap())
}

/// The window takes every `step`-th pixel, up to `radius` steps away.
fn bilateral(image: &Plain, space: f64, range: f64, step: i64, radius: i64) -> Plain {
    Plain::from_fn(image.size, |x, y| {
        let (mut sums, mut total) = (vec![0.0; image.channels], 0.0);
        for (dx, dy) in square(radius).filter(|(dx, dy)| dx * dx + dy * dy <= radius * radius) {
            let pixel = image.nearest(i64::from(x) + dx * step, i64::from(y) + dy * step);
            let apart = pixel
                .iter()
                .zip(image.pixel(x, y))
                .map(|(a, b)| (a - b).abs())
                .sum();
            let weight =
                bell((dx as f64).hypot(dy as f64) * step as f64, space) * bell(apart, range);
            sums.iter_mut()
                .zip(pixel)
                .for_each(|(sum, sample)| *sum += weight * sample);
            total += weight;
        }
        sums.iter().map(|sum| sum / total).collect()
    })
}

fn is_alpha(image: &Plain, channel: usize) -> bool {
    image.channels.is_multiple_of(2) && channel == image.channels - 1
}

fn convolve<const W: usize>(image: &Plain, rows: &[[f64; W]]) -> Plain {
    let total: f64 = rows.as_flattened().iter().sum();
    each_sample(image, |channel, at| {
        let weighted = |(index, weight): (usize, &f64)| {
            weight
                * at(
                    (W / 2) as i64 - (index % W) as i64,
                    (rows.len() / 2) as i64 - (index / W) as i64,
                )
        };
        let sum: f64 = rows.as_flattened().iter().enumerate().map(weighted).sum();
        match total {
            0.0 if is_alpha(image, channel) => at(0, 0),
            0.0 => sum,
            _ => sum / total,
        }
    })
}

fn edges(image: &Plain) -> Plain {
    each_sample(image, |channel, at| {
        let across =
            at(1, -1) + 2.0 * at(1, 0) + at(1, 1) - at(-1, -1) - 2.0 * at(-1, 0) - at(-1, 1);
        let down = at(-1, 1) + 2.0 * at(0, 1) + at(1, 1) - at(-1, -1) - 2.0 * at(0, -1) - at(1, -1);
        if is_alpha(image, channel) {
            at(0, 0)
        } else {
            across.hypot(down) / 4.0
        }
    })
}

/// Filters that only select samples must be exact, unless alpha makes them divide.
#[track_caller]
pub fn check(stream: &Stream, line: &str, source: &Raster, reference: impl Fn(&Plain) -> Plain) {
    let selects = ["median", "dilate", "erode"]
        .iter()
        .any(|flag| line.starts_with(flag));
    let levels = if selects && !source.pixel_type().channels.has_alpha() {
        0.0
    } else {
        1.0
    };
    let expected = reference(&Plain::from(source).times_alpha(1)).times_alpha(-1);
    assert_within(
        levels,
        &run(stream, line, source),
        &expected,
        &format!("{line}, {}", source.size()),
    );
}

#[track_caller]
fn check_matrix<const W: usize>(stream: &Stream, source: &Raster, rows: &[[f64; W]]) {
    let text = rows
        .iter()
        .map(|row| row.map(|weight| weight.to_string()).join(",") + ";");
    let line = format!("convolve={}", String::from_iter(text));
    check(stream, &line, source, |image| convolve(image, rows));
}

fn check_small_windows(stream: &Stream, source: &Raster) {
    check(stream, "blur=0.6", source, |image| blur(image, 0.6));
    check(stream, "sharpen=1.5,0.7", source, |image| {
        sharpen(image, 1.5, 0.7, 0.0)
    });
    check(stream, "median=3", source, |image| median(image, 3));
    check(stream, "median=5", source, |image| median(image, 5));
    check(stream, "median=7", source, |image| median(image, 7));
    check(stream, "dilate=5", source, |image| {
        extreme(image, 5, f64::max)
    });
    check(stream, "erode=3", source, |image| {
        extreme(image, 3, f64::min)
    });
    check(stream, "bilateral=1.3,40%", source, |image| {
        bilateral(image, 1.3, 0.4, 1, 3)
    });
    check(stream, "erode=7", source, |image| {
        extreme(image, 7, f64::min)
    });
    check(stream, "edges", source, edges);
    let wide = [
        [1.0, 0.0, 2.0, 0.0, 1.0],
        [-1.0, 5.0, 0.0, 2.0, 0.0],
        [0.0, 3.0, 1.0, 0.0, 4.0],
    ];
    check_matrix(stream, source, &wide);
    check_matrix(stream, source, &wide.map(|row| row.map(f64::exp)));
    check_matrix(stream, source, &[[1.0], [0.0], [-1.0]]);
    check_matrix(
        stream,
        source,
        &[[1.0, 0.0, 2.0], [-1.0, 5.0, 0.5], [0.0, 3.0, 1.0]],
    );
    check_matrix(stream, source, &[[1.0, -2.0, 4.0]]);
    check_matrix(
        stream,
        source,
        &[[1.0], [0.0], [2.0], [3.0], [-1.0], [4.0], [2.0]],
    );
}

#[device_test]
fn every_pixel_type_matches_the_reference(stream: &Stream) {
    for pixel in PixelType::all() {
        check_small_windows(stream, &noise(Size::new(13, 9), pixel));
    }
}

#[device_test(cpu, gpu)]
fn sizes_around_tiles_and_windows_match_the_reference(stream: &Stream) {
    for pixel in [RGB8, RGBA16, GRAY_FLOAT] {
        for (width, height) in [(1, 1), (2, 3), (43, 35), (531, 2), (1, 259)] {
            check_small_windows(stream, &noise(Size::new(width, height), pixel));
        }
    }
}

#[device_test(cpu, gpu)]
fn long_lines_match_the_reference(stream: &Stream) {
    for (pixel, width, height) in [(RGB8, 290, 3), (RGBA16, 150, 3), (GRAY_FLOAT, 5, 190)] {
        let source = noise(Size::new(width, height), pixel);
        for sigma in [9.5, 26.0, 110.0] {
            check(stream, &format!("blur={sigma}"), &source, |image| {
                blur(image, sigma)
            });
        }
        check(stream, "sharpen=110", &source, |image| {
            sharpen(image, 110.0, 1.0, 0.0)
        });
        for side in [19, 161, 651] {
            check(stream, &format!("dilate={side}"), &source, |image| {
                extreme(image, side, f64::max)
            });
            check(stream, &format!("erode={side}"), &source, |image| {
                extreme(image, side, f64::min)
            });
        }
    }
    // It takes two bands of rows.
    let source = noise(Size::new(9, 200), RGBA16);
    check(stream, "erode=163", &source, |image| {
        extreme(image, 163, f64::min)
    });
    let source = noise(Size::new(200, 200), RGB8);
    check(stream, "blur=3", &source, |image| blur(image, 3.0));
}

#[device_test(cpu, gpu)]
fn wide_squares_match_the_reference(stream: &Stream) {
    for pixel in [RGB8, GRAY_FLOAT] {
        let source = noise(Size::new(29, 6), pixel);
        for side in [17, 75] {
            check(stream, &format!("median={side}"), &source, |image| {
                median(image, side)
            });
        }
        check(stream, "bilateral=6,0.5", &source, |image| {
            bilateral(image, 6.0, 0.5, 1, 12)
        });
        check(
            stream,
            "bilateral=7,0.5",
            &noise(Size::new(69, 5), pixel),
            |image| bilateral(image, 7.0, 0.5, 2, 7),
        );
    }
    for pixel in [RGB8, RGBA16] {
        let source = noise(Size::new(2, 2), pixel);
        check(stream, "median=255", &source, |image| median(image, 255));
    }
    let (source, mut widest) = (noise(Size::new(35, 3), RGBA16), [[1.0; 31]; 31]);
    widest[4][7] = 90.0;
    check_matrix(stream, &source, &widest);
    widest[4][7] = -64.0;
    check_matrix(stream, &noise(Size::new(90, 3), RGB8), &widest);
}

#[device_test(cpu, gpu)]
fn a_matrix_that_separates_matches_the_reference(stream: &Stream) {
    let across = [1.0, 2.0, 0.0, 7.0, 9.0, 4.0, 3.0, 1.0, 5.0, 1.0, 2.0];
    let smooth = [1.0, 3.0, 4.0, 6.0, 9.0, 2.0, 0.0, 1.0, 1.0];
    let slope = [-0.125, 0.0, 0.0, 0.0625, 0.0, 0.0, 0.03125, 0.0, 0.03125];
    for pixel in [RGB8, RGBA16] {
        for down in [smooth, slope.map(|weight| weight / 8.0)] {
            let rows = down.map(|factor| across.map(|weight| weight * factor));
            check_matrix(stream, &noise(Size::new(45, 19), pixel), &rows);
        }
    }
}

#[device_test(cpu, gpu)]
fn weights_of_any_size_clip(stream: &Stream) {
    for weight in [0.0, 999.0, 1e5] {
        let source = noise(Size::new(19, 5), RGB8);
        check_matrix(stream, &source, &[[-weight, 0.0, weight]]);
        check_matrix(stream, &source, &[[-weight, 0.0, 0.0, 0.0, weight]]);
    }
}

#[device_test(cpu, gpu)]
fn a_median_of_many_launches_has_the_negative_floats_in_order(stream: &Stream) {
    // A ramp is its own median, and repeating the edge keeps that so.
    let ramp = Plain::from_fn(Size::new(9000, 80), |x, _| vec![f64::from(x) - 4000.0]);
    let source = ramp.to_raster(GRAY_FLOAT);
    assert!(run(stream, "median=9", &source) == source);
}

#[device_test(cpu, gpu)]
fn sharpening_leaves_small_differences_alone(stream: &Stream) {
    let source = noise(Size::new(21, 15), RGB8);
    check(stream, "sharpen=1,4,20%", &source, |image| {
        sharpen(image, 1.0, 4.0, 0.2)
    });
    for line in [
        "sharpen=1,0",
        "sharpen=1,1,1",
        "blur=0",
        "median=1",
        "dilate=1",
    ] {
        assert!(run(stream, line, &source) == source, "{line}");
    }
}

#[device_test(cpu, gpu)]
fn opaque_white_stays_exactly_that(stream: &Stream) {
    for pixel in PixelType::all() {
        let white = Plain::from_fn(Size::new(40, 30), |_, _| vec![1.0; pixel.channels.count()])
            .to_raster(pixel);
        for line in [
            "blur=0.7",
            "blur=3",
            "blur=120",
            "sharpen=2,5",
            "bilateral=2,0.1",
        ] {
            assert!(run(stream, line, &white) == white, "{line} {pixel:?}");
        }
    }
}
