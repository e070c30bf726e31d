//! The per-pixel operations against their formulas, and fused against one at a time.

use std::sync::Arc;

use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::Adjustment::{self, *};
use warpix::ops::{CATALOG, Context, Operation, Settings, fuse};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::cube::wavy;
use crate::images::{
    AWKWARD_SIZES, Plain, apply, apply_with, assert_same_bytes, assert_within, luma, noise,
};

const SIZE: Size = Size::new(37, 5);

fn examples() -> Vec<Adjustment> {
    let mut all = vec![
        Gray,
        Invert,
        Levels {
            low: 0.1,
            high: 0.85,
        },
        Levels {
            low: 0.5,
            high: 0.52,
        },
    ];
    all.extend([0.0, 0.7, 1.3, 100.0].map(Brightness));
    all.extend([0.0, 0.6, 1.4, 100.0].map(Contrast));
    all.extend([0.0, 0.5, 1.6, 10.0].map(Saturation));
    all.extend([-360.0, -75.0, 30.0, 180.0].map(Hue));
    all.extend([0.05, 0.45, 2.2, 20.0].map(Gamma));
    all
}

/// Turns the two axes of colour that are at right angles to grey, and then restores luma.
fn turn_hue(color: &[f64], degrees: f64) -> Vec<f64> {
    let axes = [
        [2.0, -1.0, -1.0].map(|x| x / 6f64.sqrt()),
        [0.0, 1.0, -1.0].map(|x| x / 2f64.sqrt()),
    ];
    let [u, v] = axes.map(|axis| (0..3).map(|c| axis[c] * color[c]).sum::<f64>());
    let (sin, cos) = degrees.to_radians().sin_cos();
    let turned =
        [0, 1, 2].map(|c| (u * cos - v * sin) * axes[0][c] + (u * sin + v * cos) * axes[1][c]);
    turned
        .map(|sample| sample - luma(&turned) + luma(color))
        .to_vec()
}

fn reference(adjustment: &Adjustment, image: &Raster) -> Plain {
    Plain::from(image).map_color(|_, _, color| {
        let each = |curve: &dyn Fn(f64) -> f64| color.iter().map(|&sample| curve(sample)).collect();
        match *adjustment {
            Brightness(factor) => each(&|x| x * factor),
            Contrast(factor) => each(&|x| 0.5 + (x - 0.5) * factor),
            Saturation(factor) => each(&|x| luma(color) + (x - luma(color)) * factor),
            Hue(degrees) if color.len() == 3 => turn_hue(color, degrees),
            Hue(_) => color.to_vec(),
            Gamma(gamma) => each(&|x| x.abs().powf(1.0 / gamma).copysign(x)),
            Levels { low, high } => each(&|x| (x - low) / (high - low)),
            Gray => vec![luma(color)],
            Invert => each(&|x| 1.0 - x),
            _ => unreachable!("it has a test of its own"),
        }
    })
}

#[device_test]
fn each_matches_its_formula_for_every_pixel_type(stream: &Stream) {
    for image in PixelType::all().map(|pixel| noise(SIZE, pixel)) {
        for adjustment in examples() {
            let result = apply(stream, &adjustment, &image);
            assert_within(
                1.0,
                &result,
                &reference(&adjustment, &image),
                &format!("{adjustment:?}"),
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn awkward_sizes_are_covered(stream: &Stream) {
    for (size, pixel) in AWKWARD_SIZES.into_iter().zip(PixelType::all().skip(1)) {
        let image = noise(size, pixel);
        assert_within(
            0.0,
            &apply(stream, &Invert, &image),
            &reference(&Invert, &image),
            "invert",
        );
    }
}

#[device_test]
fn neutral_values_change_nothing(stream: &Stream) {
    for image in PixelType::all()
        .filter(|pixel| pixel.depth != Depth::F32)
        .map(|pixel| noise(SIZE, pixel))
    {
        for neutral in [
            Brightness(1.0),
            Contrast(1.0),
            Saturation(1.0),
            Hue(0.0),
            Gamma(1.0),
        ] {
            assert!(apply(stream, &neutral, &image) == image, "{neutral:?}");
        }
    }
}

#[device_test]
fn threshold_is_white_from_its_level_on(stream: &Stream) {
    let ramp = Plain::from_fn(Size::new(256, 1), |x, _| vec![f64::from(x) / 255.0; 3]);
    for (depth, level) in Depth::ALL
        .into_iter()
        .flat_map(|depth| [0, 51, 128, 255].map(|level| (depth, level)))
    {
        let image = ramp.to_raster(PixelType::new(Channels::Rgb, depth));
        let expected = Plain::from_fn(ramp.size, |x, _| vec![f64::from(x >= level)]);
        assert_within(
            0.0,
            &apply(stream, &Threshold(f64::from(level) / 255.0), &image),
            &expected,
            "threshold",
        );
    }
}

#[device_test]
fn floats_keep_their_range(stream: &Stream) {
    let samples = [-4.0, 0.0, 1e-20, 9.0, 1e12, f32::INFINITY, f32::NAN];
    let image = Raster::new(
        Size::new(7, 1),
        Channels::Gray,
        Samples::F32(samples.to_vec()),
    );
    let roots = Plain::from(&apply(stream, &Gamma(2.0), &image)).values;
    for (root, expected) in roots.iter().zip([-2.0, 0.0, 1e-10, 3.0, 1e6f64]) {
        assert!(
            (root - expected).abs() <= expected.abs() * 1e-5,
            "{roots:?}"
        );
    }
    assert!(roots[5] == f64::INFINITY && roots[6].is_nan(), "{roots:?}");
}

#[device_test]
fn flatten_composites_onto_the_background(stream: &Stream) {
    let backgrounds = [
        (None, vec![1.0]),
        (Some("#333"), vec![0.2]),
        (Some("#f06"), vec![1.0, 0.0, 0.4]),
        (Some("0,0,0,51"), vec![0.8]),
    ];
    for pixel in PixelType::all() {
        let image = noise(SIZE, pixel);
        let (plain, colors) = (
            Plain::from(&image),
            if pixel.channels.has_color() { 3 } else { 1 },
        );
        for (name, behind) in &backgrounds {
            let settings = Settings {
                background: name.map(|name| name.parse().unwrap()),
                ..Settings::default()
            };
            let expected = Plain::from_fn(SIZE, |x, y| match plain.pixel(x, y).split_at(colors) {
                (color, &[alpha]) => (0..colors.max(behind.len()))
                    .map(|c| color[c % colors] * alpha + behind[c % behind.len()] * (1.0 - alpha))
                    .collect(),
                (color, _) => color.to_vec(),
            });
            assert_within(
                1.0,
                &apply_with(stream, &settings, &Flatten, &image),
                &expected,
                "flatten",
            );
        }
    }
}

#[device_test]
fn the_background_is_converted_to_the_profile(stream: &Stream) {
    let settings = Settings {
        background: "red".parse().ok(),
        ..Settings::default()
    };
    let mut context = Context::new(stream.clone(), settings);
    context.set_profile(Some(warpix::color::Profile::display_p3()));
    let clear = Raster::zeroed(Size::new(1, 1), PixelType::new(Channels::Rgba, Depth::U8));
    let flat = Flatten
        .apply(&mut context, &Frame::upload(stream, &clear).unwrap())
        .unwrap();
    // CSS Color 4 gives sRGB's red as 0.9175, 0.2003, 0.1386 in Display P3.
    assert_eq!(flat.download().unwrap().bytes(), [234, 51, 35]);
}

fn random_run(random: &mut fastrand::Rng, length: usize) -> Vec<Arc<dyn Operation>> {
    let mut choices = vec![
        Brightness(1.1),
        Contrast(0.8),
        Saturation(1.3),
        Hue(50.0),
        Gamma(1.5),
        Invert,
        Flatten,
    ];
    choices.extend([
        Gray,
        Lut(wavy(3)),
        Lut(wavy(4)),
        Levels {
            low: 0.05,
            high: 0.9,
        },
    ]);
    (0..length)
        .map(|_| Arc::new(random.choice(&choices).unwrap().clone()) as _)
        .collect()
}

#[device_test]
fn a_fused_run_gives_the_bytes_of_one_at_a_time(stream: &Stream) {
    let mut random = fastrand::Rng::with_seed(6);
    for (pixel, length) in
        PixelType::all().flat_map(|pixel| [2, 5, 9, 70].map(|length| (pixel, length)))
    {
        let (image, run) = (
            noise(Size::new(19, 2), pixel),
            random_run(&mut random, length),
        );
        let through = |run: &[Arc<dyn Operation>]| {
            run.iter().fold(image.clone(), |image, operation| {
                apply(stream, &**operation, &image)
            })
        };
        let fused = fuse(run.clone());
        assert_eq!(fused.len(), length.div_ceil(64));
        assert!(through(&fused) == through(&run), "{pixel:?}, {run:?}");
    }
}

#[device_test]
fn the_devices_agree(cpu: &Stream, gpu: &Stream) {
    for image in PixelType::all().map(|pixel| noise(Size::new(641, 97), pixel)) {
        for adjustment in examples()
            .into_iter()
            .chain([Threshold(0.4), Lut(wavy(9)), Flatten])
        {
            assert_same_bytes(cpu, gpu, &Settings::default(), &adjustment, &image);
        }
    }
}

#[device_test(cpu)]
fn a_value_out_of_range_is_refused_with_what_is_accepted(stream: &Stream) {
    let wrong = [
        ("brightness", "-1", "from 0 to 100"),
        ("contrast", "nan", "from 0 to 100"),
        ("saturation", "11", "from 0 to 10"),
        ("hue", "red", "from -360 to 360"),
        ("gamma", "0", "from 0.05 to 20"),
        ("threshold", "128", "from 0 to 1"),
        ("levels", "0.9,0.1", "LOW below HIGH"),
        ("levels", "10,240", "from 0% to 100%"),
        ("depth", "12", "8, 16 or 32"),
    ];
    for (flag, value, accepted) in wrong {
        let spec = CATALOG.iter().find(|spec| spec.flag == flag).unwrap();
        assert!(
            (spec.parse)(value).unwrap_err().contains(accepted),
            "--{flag} {value}"
        );
    }
    let frame = Frame::upload(
        stream,
        &noise(SIZE, PixelType::new(Channels::Gray, Depth::U8)),
    )
    .unwrap();
    let refused = Gamma(-1.0).apply(
        &mut Context::new(stream.clone(), Settings::default()),
        &frame,
    );
    assert_eq!(
        refused.err().unwrap().to_string(),
        "--gamma: expected a number from 0.05 to 20"
    );
}
