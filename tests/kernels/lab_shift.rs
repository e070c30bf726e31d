//! The Lab shift, against CIE's formulas in float64.

use glam::{DMat3, DVec3};
use warpix::color::MatrixSpace;
use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Context, LabShift, Operation, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{AWKWARD_SIZES, Plain, apply, assert_same_bytes, assert_within, noise};

const SHIFTS: [LabShift; 4] = [
    LabShift {
        l: -5.0,
        a: 8.0,
        b: -6.0,
    },
    LabShift {
        l: 20.0,
        a: 0.0,
        b: 0.0,
    },
    LabShift {
        l: -30.0,
        a: -40.0,
        b: 35.0,
    },
    LabShift {
        l: 0.5,
        a: 0.0,
        b: 0.25,
    },
];

/// Linear sRGB to XYZ, as the exact fractions that its chromaticities give.
const SRGB_ROWS: [[f64; 3]; 3] = [
    [506752.0 / 1228815.0, 87881.0 / 245763.0, 12673.0 / 70218.0],
    [87098.0 / 409605.0, 175762.0 / 245763.0, 12673.0 / 175545.0],
    [7918.0 / 409605.0, 87881.0 / 737289.0, 1001167.0 / 1053270.0],
];

fn shift_color(color: DVec3, shift: LabShift, rows: [[f64; 3]; 3]) -> DVec3 {
    let (epsilon, kappa) = (216.0 / 24389.0, 24389.0 / 27.0);
    let to_xyz = DMat3::from_cols_array_2d(&rows).transpose();
    let white = to_xyz * DVec3::ONE;
    let linear = color.map(|v| {
        if v <= 0.04045 {
            v / 12.92
        } else {
            ((v + 0.055) / 1.055).powf(2.4)
        }
    });
    let f = (to_xyz * linear / white).map(|t| {
        if t > epsilon {
            t.cbrt()
        } else {
            (kappa * t + 16.0) / 116.0
        }
    });
    let (l, a, b) = (
        116.0 * f.y - 16.0 + shift.l,
        500.0 * (f.x - f.y) + shift.a,
        200.0 * (f.y - f.z) + shift.b,
    );
    let fy = (l + 16.0) / 116.0;
    let f = DVec3::new(fy + a / 500.0, fy, fy - b / 200.0);
    let xyz = f.map(|f| {
        if f.powi(3) > epsilon {
            f.powi(3)
        } else {
            (116.0 * f - 16.0) / kappa
        }
    }) * white;
    let linear = (to_xyz.inverse() * xyz).clamp(DVec3::ZERO, DVec3::ONE);
    linear.map(|v| {
        if v <= 0.0031308 {
            v * 12.92
        } else {
            1.055 * v.powf(1.0 / 2.4) - 0.055
        }
    })
}

fn reference(source: &Raster, shift: LabShift, rows: [[f64; 3]; 3]) -> Plain {
    let (plain, channels) = (Plain::from(source), source.pixel_type().channels);
    Plain::from_fn(plain.size, |x, y| {
        let (color, alpha) = plain
            .pixel(x, y)
            .split_at(if channels.has_color() { 3 } else { 1 });
        let rgb = if channels.has_color() {
            DVec3::from_slice(color)
        } else {
            DVec3::splat(color[0])
        };
        let kept = if channels.has_color() || shift.a != 0.0 || shift.b != 0.0 {
            3
        } else {
            1
        };
        [&shift_color(rgb, shift, rows).to_array()[..kept], alpha].concat()
    })
}

#[device_test]
fn is_within_a_level_for_every_pixel_type(stream: &Stream) {
    for source in PixelType::all().map(|pixel| noise(Size::new(45, 19), pixel)) {
        for shift in SHIFTS {
            assert_within(
                1.0,
                &apply(stream, &shift, &source),
                &reference(&source, shift, SRGB_ROWS),
                &format!("{shift:?}"),
            );
        }
    }
}

/// Every fifth level, and all of the darkest, where the curves are steepest.
pub fn color_cube() -> Raster {
    let levels: Vec<u8> = (0..10).chain((10..=255).step_by(5)).collect();
    let count = levels.len();
    let samples = (0..count.pow(3))
        .flat_map(|n| [n % count, n / count % count, n / count / count].map(|k| levels[k]));
    Raster::new(
        Size::new(count.pow(2) as u32, count as u32),
        Channels::Rgb,
        Samples::U8(samples.collect()),
    )
}

#[device_test(cpu, gpu)]
fn is_within_a_level_across_the_color_cube(stream: &Stream) {
    for depth in [Depth::U8, Depth::U16] {
        let source = Plain::from(&color_cube()).to_raster(PixelType::new(Channels::Rgb, depth));
        for shift in SHIFTS {
            assert_within(
                1.0,
                &apply(stream, &shift, &source),
                &reference(&source, shift, SRGB_ROWS),
                &format!("{shift:?}"),
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn no_shift_changes_nothing(stream: &Stream) {
    for source in [
        color_cube(),
        noise(
            Size::new(300, 200),
            PixelType::new(Channels::Rgba, Depth::U16),
        ),
    ] {
        assert!(
            apply(
                stream,
                &LabShift {
                    l: 0.0,
                    a: 0.0,
                    b: 0.0
                },
                &source
            ) == source
        );
    }
}

#[device_test(cpu, gpu)]
fn honours_the_color_space(stream: &Stream) {
    let display_p3 = [
        [0.486571, 0.265668, 0.198217],
        [0.228975, 0.691739, 0.079287],
        [0.0, 0.045113, 1.043944],
    ];
    let source = noise(Size::new(64, 64), PixelType::new(Channels::Rgb, Depth::U8));
    let mut context = Context::new(stream.clone(), Settings::default());
    context.set_color_space(Some(MatrixSpace {
        to_xyz: display_p3,
        ..MatrixSpace::srgb()
    }));
    let shifted = SHIFTS[2]
        .apply(&mut context, &Frame::upload(stream, &source).unwrap())
        .unwrap();
    assert_within(
        1.0,
        &shifted.download().unwrap(),
        &reference(&source, SHIFTS[2], display_p3),
        "Display P3",
    );
}

#[device_test]
fn devices_agree(cpu: &Stream, gpu: &Stream) {
    for pixel in PixelType::all() {
        for (size, shift) in AWKWARD_SIZES.into_iter().zip(SHIFTS.iter().cycle()) {
            assert_same_bytes(cpu, gpu, &Settings::default(), shift, &noise(size, pixel));
        }
    }
    let odd = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        -0.0,
        -2.0,
        1e-42,
        7.5,
        3e38,
        0.5,
    ];
    let samples = Samples::F32(
        (0..729)
            .flat_map(|n| [odd[n % 9], odd[n / 9 % 9], odd[n / 81]])
            .collect(),
    );
    assert_same_bytes(
        cpu,
        gpu,
        &Settings::default(),
        &SHIFTS[0],
        &Raster::new(Size::new(27, 27), Channels::Rgb, samples),
    );
}
