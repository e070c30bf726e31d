//! Rotations and warps, against their definition in float64.

use clap::ValueEnum;
use glam::{DMat3, DVec2, Vec3Swizzles};
use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Context, Filter, Operation, Settings, Warp};
use warpix::raster::{Channels, Depth, PixelType, Raster, Size};
use warpix_testing::device_test;

use crate::images::{Plain, apply, assert_within, noise};
use crate::resize::weight;
use crate::spatial::{RGB8, RGBA16, run};

/// The background of these tests, which is opaque so that dividing by alpha magnifies no rounding.
const GRAY: f64 = 0.2;

/// `to_source` takes a point of the output to the source.
fn reference(
    source: &Raster,
    filter: Filter,
    size: Size,
    to_source: impl Fn(DVec2) -> DVec2,
) -> Plain {
    let image = Plain::from(source).times_alpha(1);
    let sides = [image.size.width, image.size.height].map(f64::from);
    let background = |channel: usize| {
        if image.channels % 2 == 0 && channel == image.channels - 1 {
            1.0
        } else {
            GRAY
        }
    };
    let warped = Plain::from_fn(size, |x, y| {
        let point = DVec2::new(x.into(), y.into()) + 0.5;
        let slope =
            |step: DVec2| (to_source(point + step * 1e-4) - to_source(point - step * 1e-4)) / 2e-4;
        let (centre, across, down) = (to_source(point), slope(DVec2::X), slope(DVec2::Y));

        let mut covered = 1.0;
        let [xs, ys] = [0, 1].map(|axis| {
            let (centre, scale) = (centre[axis], across[axis].hypot(down[axis]));
            let share = |inside: f64| match filter {
                Filter::Nearest => f64::from(u8::from(inside > 0.0)),
                _ => (inside / scale + 0.5).clamp(0.0, 1.0),
            };
            covered *= share(centre) + share(sides[axis] - centre) - 1.0;
            let stretch = match filter {
                Filter::Nearest => 1.0,
                Filter::Box => scale.max(1.0),
                _ => scale.min(2.0 * scale - 1.04).max(1.0),
            };
            let near =
                (centre - 3.0 * stretch - 1.0) as i64..=(centre + 3.0 * stretch + 1.0) as i64;
            let taps = near.map(|at| (at, weight(filter, (at as f64 + 0.5 - centre) / stretch)));
            Vec::from_iter(taps.filter(|&(_, weight)| weight != 0.0))
        });
        let taps = || {
            ys.iter()
                .flat_map(|&(y, wy)| xs.iter().map(move |&(x, wx)| (x, y, wx * wy)))
        };
        let total: f64 = taps().map(|(.., weight)| weight).sum();
        let sample = |channel: usize| {
            let sum: f64 = taps()
                .map(|(x, y, weight)| weight * image.nearest(x, y)[channel])
                .sum();
            covered * sum / total + (1.0 - covered) * background(channel)
        };
        (0..image.channels).map(sample).collect()
    });
    warped.times_alpha(-1)
}

#[track_caller]
fn check(
    stream: &Stream,
    step: &str,
    filter: Filter,
    source: &Raster,
    size: Size,
    to_source: impl Fn(DVec2) -> DVec2,
) {
    let line = format!("{step} --filter={filter:?} --background=51,51,51");
    let expected = reference(source, filter, size, to_source);
    assert_within(
        1.0,
        &run(stream, &line, source),
        &expected,
        &format!("{line}, {}", source.size()),
    );
}

#[track_caller]
fn check_rotation(stream: &Stream, degrees: f64, filter: Filter, source: &Raster) {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let [width, height] = [source.size().width, source.size().height].map(f64::from);
    let side = |along: f64, across: f64| (along * cosine.abs() + across * sine.abs()).ceil();
    let canvas = DVec2::new(side(width, height), side(height, width));
    let size = Size::new(canvas.x as u32, canvas.y as u32);
    check(
        stream,
        &format!("rotate={degrees}"),
        filter,
        source,
        size,
        |point| {
            let DVec2 { x, y } = point - canvas / 2.0;
            DVec2::new(
                x * cosine + y * sine + width / 2.0,
                y * cosine - x * sine + height / 2.0,
            )
        },
    );
}

#[track_caller]
fn check_matrix(stream: &Stream, rows: [f64; 9], filter: Filter, source: &Raster) {
    let inverse = DMat3::from_cols_array(&rows).transpose().inverse();
    let step = format!("warp={}", rows.map(|entry| entry.to_string()).join(","));
    check(stream, &step, filter, source, source.size(), |point| {
        let place = inverse * point.extend(1.0);
        place.xy() / place.z
    });
}

const SHRINKING: [f64; 9] = [0.613, 0.1, 2.07, -0.21, 0.437, 3.01, 0.0, 0.0, 1.0];
const ENLARGING: [f64; 9] = [-2.31, 0.3, 31.07, 0.21, 1.737, -3.01, 0.0, 0.0, 1.0];
const PERSPECTIVE: [f64; 9] = [1.13, 0.1, -1.03, 0.05, 1.2, 0.47, 0.011, 0.004, 1.0];

#[device_test]
fn every_pixel_type_matches_the_reference(stream: &Stream) {
    for pixel in PixelType::all() {
        let source = noise(Size::new(13, 9), pixel);
        for filter in [Filter::Bilinear, Filter::Bicubic, Filter::Lanczos3] {
            check_rotation(stream, 33.0, filter, &source);
        }
        check_matrix(stream, PERSPECTIVE, Filter::Lanczos3, &source);
    }
}

#[device_test(cpu, gpu)]
fn every_filter_matches_the_reference(stream: &Stream) {
    for &filter in Filter::value_variants() {
        for pixel in [RGB8, RGBA16] {
            let source = noise(Size::new(25, 18), pixel);
            check_rotation(stream, -101.5, filter, &source);
            check_rotation(stream, 20.0, filter, &noise(Size::new(1, 1), pixel));
            for matrix in [SHRINKING, ENLARGING, PERSPECTIVE] {
                check_matrix(stream, matrix, filter, &source);
            }
        }
    }
}

#[device_test(cpu, gpu)]
fn tiles_inside_and_outside_the_source_match_the_reference(stream: &Stream) {
    check_rotation(
        stream,
        225.0,
        Filter::Bilinear,
        &noise(Size::new(211, 190), RGB8),
    );
    check_rotation(
        stream,
        45.0,
        Filter::Bicubic,
        &noise(Size::new(110, 105), RGBA16),
    );
    check_rotation(
        stream,
        0.01,
        Filter::Bilinear,
        &noise(Size::new(9001, 1), RGBA16),
    );
}

#[device_test(cpu, gpu)]
fn the_filter_widens_gradually_as_shrinking_starts(stream: &Stream) {
    for pixel in [RGB8, RGBA16] {
        let source = noise(Size::new(140, 135), pixel);
        for scale in [1.019, 1.03, 1.05] {
            // An eighth of a turn gives the widest rectangles.
            let step = std::f64::consts::FRAC_1_SQRT_2 / scale;
            let matrix = [step, -step, 60.3, step, step, -30.1, 0.0, 0.0, 1.0];
            check_matrix(stream, matrix, Filter::Lanczos3, &source);
        }
    }
}

const SMOOTH: [Filter; 4] = [
    Filter::Bilinear,
    Filter::Bicubic,
    Filter::Mitchell,
    Filter::Lanczos3,
];

/// These lie on both sides of each limit of the tiled kernel: in shrinking, in bending and in shared memory.
#[device_test(cpu, gpu)]
fn gentle_warps_at_any_angle_match_the_reference(stream: &Stream) {
    let mut random = fastrand::Rng::with_seed(6);
    for case in 0..48 {
        let (filter, pixel) = (SMOOTH[case % 4], [RGB8, RGBA16][case / 4 % 2]);
        let size = Size::new(random.u32(40..150), random.u32(40..110));
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let scales = DVec2::new(between(0.75, 1.15), between(0.85, 1.15));
        let mut bend = DMat3::IDENTITY;
        (bend.x_axis.z, bend.y_axis.z) = (between(-1.5e-4, 1.5e-4), between(-1.5e-4, 1.5e-4));
        let centre = DVec2::new(size.width.into(), size.height.into()) / 2.0;
        let matrix = DMat3::from_scale_angle_translation(scales, between(-3.2, 3.2), centre)
            * bend
            * DMat3::from_translation(-centre);
        check_matrix(
            stream,
            matrix.transpose().to_cols_array(),
            filter,
            &noise(size, pixel),
        );
    }
}

/// The source's corner is in view, and a millionth of its pixel is a hundredth of the output's.
#[device_test(cpu, gpu)]
fn the_outline_stays_exact_in_a_vast_enlargement(stream: &Stream) {
    let matrix = [9800.0, -1700.0, 20.0, 1700.0, 9800.0, 3.0, 0.0, 0.0, 1.0];
    for filter in SMOOTH {
        check_matrix(stream, matrix, filter, &noise(Size::new(90, 70), RGB8));
    }
}

/// Its filter widens from one tile to the next.
#[device_test]
fn a_slight_perspective_matches_the_reference(stream: &Stream) {
    let matrix = [1.0, 0.02, -3.3, 0.01, 1.03, -2.1, 1.2e-4, 4e-5, 1.0];
    for pixel in [RGB8, RGBA16] {
        check_matrix(
            stream,
            matrix,
            Filter::Bicubic,
            &noise(Size::new(260, 70), pixel),
        );
    }
}

#[device_test(cpu, gpu)]
fn every_level_of_a_flat_colour_survives_a_warp(stream: &Stream) {
    for (level, filter) in (0..=255).zip(SMOOTH.into_iter().cycle()) {
        let mut flat = Raster::zeroed(Size::new(40, 40), RGB8);
        flat.bytes_mut().fill(level);
        for step in ["rotate=17", "warp=0.9,0.1,0,-0.05,0.88,3"] {
            let warped = run(
                stream,
                &format!("{step} crop=16x16 --filter={filter:?}"),
                &flat,
            );
            assert!(
                warped.bytes().iter().all(|&sample| sample == level),
                "{step} {filter:?} {level}"
            );
        }
    }
}

/// A context keeps the last warp's tiles, which depend on the source's size and on where a crop lies.
#[device_test(cpu, gpu)]
fn a_warp_does_not_depend_on_the_image_before(stream: &Stream) {
    let warp: Warp = "1,0.1,-2,0,1,1".parse().unwrap();
    let whole = noise(Size::new(90, 50), RGB8);
    let (frame, mut context) = (
        Frame::upload(stream, &whole).unwrap(),
        Context::new(stream.clone(), Settings::default()),
    );
    for (left, width) in [(0, 70), (0, 80), (3, 80), (3, 80)] {
        let part = frame.crop([left, 0], Size::new(width, 40)).unwrap();
        let warped = warp.apply(&mut context, &part).unwrap().download().unwrap();
        let alone = run(stream, &format!("crop={width}x40+{left}+0"), &whole);
        assert!(warped == apply(stream, &warp, &alone), "{left} {width}");
    }
}

#[device_test(cpu, gpu)]
fn shrinking_turns_a_checkerboard_gray(stream: &Stream) {
    let board =
        Plain::from_fn(Size::new(99, 99), |x, y| vec![f64::from((x + y) % 2); 3]).to_raster(RGB8);
    // In linear light, half of white is stored as 188.
    for (settings, gray) in [("", 127..=128), (" --linear", 187..=188)] {
        let shrunk = run(
            stream,
            &format!("warp=0.3,0.05,0,-0.05,0.3,5 crop=16x16+8+8{settings}"),
            &board,
        );
        assert!(
            shrunk.bytes().iter().all(|level| gray.contains(level)),
            "{settings}"
        );
    }
}

/// The image is large enough to be warped in parts. Floats are warped whole, as the tests above check.
#[device_test(cpu, gpu)]
fn a_large_warp_in_linear_light_has_no_seams(stream: &Stream) {
    let each = |mut image: Plain, curve: fn(f64) -> f64| {
        image
            .values
            .iter_mut()
            .for_each(|value| *value = curve(*value));
        image
    };
    let gray = |depth| PixelType::new(Channels::Gray, depth);
    let noise = Plain::from(&noise(Size::new(1100, 800), gray(Depth::U8)));
    let source = each(noise, |value| 0.6 + 0.2 * value).to_raster(gray(Depth::U8));
    let light = each(Plain::from(&source), |stored| {
        ((stored + 0.055) / 1.055).powf(2.4)
    });
    let light = light.to_raster(gray(Depth::F32));
    // The last has its horizon in view.
    for step in [
        "rotate=33",
        "warp=0.6,0.1,200,-0.2,0.5,300",
        "warp=1,0.3,0,0,1,0,0,0.0015,1",
    ] {
        let warped = Plain::from(&run(stream, step, &light));
        let expected = each(warped, |light| 1.055 * light.powf(1.0 / 2.4) - 0.055);
        assert_within(
            1.0,
            &run(stream, &format!("{step} --linear"), &source),
            &expected,
            step,
        );
    }
}

#[device_test(cpu, gpu)]
fn nothing_shows_beyond_the_horizon(stream: &Stream) {
    let black = Raster::zeroed(Size::new(60, 60), RGB8);
    // Rows from 50 down are behind the camera, and would land in the canvas's top left part.
    let warped = Plain::from(&run(stream, "warp=-0.1,0,0,0,-0.1,0,0,-0.1,5", &black));
    assert!(warped.values.iter().all(|&sample| sample == 1.0));
}

#[device_test(cpu, gpu)]
fn a_whole_shift_moves_pixels_exactly(stream: &Stream) {
    let source = noise(Size::new(70, 40), RGB8);
    assert!(
        run(stream, "warp=1,0,3,0,1,-2 crop=67x38+3+0", &source)
            == run(stream, "crop=67x38+0+2", &source)
    );
}
