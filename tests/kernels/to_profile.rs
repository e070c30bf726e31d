//! Conversions between profiles, against their definition in float64.

use glam::{DMat3, DVec3};
use moxcms::{ColorProfile, ToneReprCurve};
use warpix::color::{Profile, ProfileError};
use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Context, Operation, Settings, ToProfile};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{AWKWARD_SIZES, Plain, assert_same_bytes, assert_within, noise};
use crate::lab_shift::color_cube;

/// A profile, and its numbers as they are stored.
struct Space {
    profile: Profile,
    to_xyz: DMat3,
    /// ICC's g, a, b, c and d: `(a x + b)^g` from `d` up, and `c x` below.
    curve: [f64; 5],
}

impl Space {
    fn new(profile: Profile) -> Self {
        let parsed = ColorProfile::new_from_slice(profile.bytes()).unwrap();
        let to_xyz = DMat3::from_cols_array_2d(&parsed.colorant_matrix().v).transpose();
        let curve = match parsed.red_trc.unwrap() {
            ToneReprCurve::Lut(power) => [f64::from(power[0]) / 256.0, 1.0, 0.0, 0.0, 0.0],
            ToneReprCurve::Parametric(numbers) => std::array::from_fn(|k| numbers[k].into()),
        };
        Self {
            profile,
            to_xyz,
            curve,
        }
    }

    fn linear(&self, stored: f64) -> f64 {
        let [g, a, b, c, d] = self.curve;
        if stored < d {
            c * stored
        } else {
            (a * stored + b).powf(g)
        }
    }

    fn stored(&self, linear: f64) -> f64 {
        let [g, a, b, c, d] = self.curve;
        if linear < c * d {
            linear / c
        } else {
            (linear.powf(g.recip()) - b) / a
        }
    }
}

fn convert(stream: &Stream, source: &Raster, from: Option<&Profile>, to: &Profile) -> Raster {
    let mut context = Context::new(stream.clone(), Settings::default());
    context.set_profile(from.cloned());
    let converted =
        ToProfile(to.clone()).apply(&mut context, &Frame::upload(stream, source).unwrap());
    converted.unwrap().download().unwrap()
}

#[device_test]
fn is_within_a_level_of_the_definition(stream: &Stream) {
    let adobe = Profile::parse(ColorProfile::new_adobe_rgb().encode().unwrap()).unwrap();
    let [srgb, p3, adobe] = [Profile::srgb(), Profile::display_p3(), adobe].map(Space::new);
    let rgba = |depth| noise(Size::new(45, 19), PixelType::new(Channels::Rgba, depth));
    let sources = [color_cube(), rgba(Depth::U8), rgba(Depth::U16)];
    for (from, to) in [(&srgb, &p3), (&p3, &srgb), (&adobe, &srgb), (&p3, &adobe)] {
        let matrix = to.to_xyz.inverse() * from.to_xyz;
        for source in &sources {
            let expected = Plain::from(source).map_color(|_, _, color| {
                let linear = matrix * DVec3::from_slice(color).map(|stored| from.linear(stored));
                linear
                    .to_array()
                    .map(|light| to.stored(light.clamp(0.0, 1.0)))
                    .into()
            });
            let converted = convert(stream, source, Some(&from.profile), &to.profile);
            assert_within(
                1.0,
                &converted,
                &expected,
                &format!("{:?} to {:?}", from.profile, to.profile),
            );
        }
    }
}

#[device_test]
fn floats_are_not_clipped(stream: &Stream) {
    let [from, to] = [Profile::display_p3(), Profile::srgb()].map(Space::new);
    let matrix = to.to_xyz.inverse() * from.to_xyz;
    let levels = [-1.5, -0.01, 0.0, 0.02, 0.3, 1.0, 7.0, 5000.0];
    let colors = (0..512).flat_map(|n| [n % 8, n / 8 % 8, n / 64].map(|k| levels[k]));
    let source = Raster::new(
        Size::new(64, 8),
        Channels::Rgb,
        Samples::F32(colors.collect()),
    );
    let converted = Plain::from(&convert(stream, &source, Some(&from.profile), &to.profile));
    for (color, found) in Plain::from(&source)
        .values
        .chunks(3)
        .zip(converted.values.chunks(3))
    {
        let light =
            DVec3::from_slice(color).map(|stored| from.linear(stored.abs()).copysign(stored));
        let found = DVec3::from_slice(found).map(|stored| to.linear(stored.abs()).copysign(stored));
        // Rounding goes with the brightest channel, and the curve would magnify it in the darkest.
        let tolerance = 5e-6 * light.abs().max_element();
        assert!(
            found.abs_diff_eq(matrix * light, tolerance),
            "{color:?}: {found} for {}",
            matrix * light
        );
    }
}

/// sRGB's primaries, with a table as each curve.
fn with_table(table: Vec<u16>) -> Result<Profile, ProfileError> {
    let (mut profile, curve) = (ColorProfile::new_srgb(), Some(ToneReprCurve::Lut(table)));
    (profile.red_trc, profile.green_trc, profile.blue_trc) = (curve.clone(), curve.clone(), curve);
    Profile::parse(profile.encode().unwrap())
}

#[device_test(cpu, gpu)]
fn follows_tables_that_have_corners(stream: &Stream) {
    let linear = with_table(vec![0, 65535]).unwrap();
    let cornered = with_table(vec![0, 4369, 8738, 65535]).unwrap();
    let corner = |stored: f64| (0.2 * stored).max(2.6 * stored - 1.6);
    for depth in [Depth::U8, Depth::U16] {
        let source = noise(Size::new(45, 19), PixelType::new(Channels::Rgb, depth));
        let expected = Plain::from(&source)
            .map_color(|_, _, color| color.iter().copied().map(corner).collect());
        assert_within(
            1.0,
            &convert(stream, &source, Some(&cornered), &linear),
            &expected,
            "a table",
        );
    }
}

#[device_test]
fn a_target_that_holds_no_colors_is_refused() {
    assert!(with_table(vec![9; 4]).is_err());
    assert!(with_table(vec![65535, 0]).is_err());
    let mut flat = ColorProfile::new_srgb();
    flat.red_colorant = flat.green_colorant;
    assert!(Profile::parse(flat.encode().unwrap()).is_err());
}

#[device_test(cpu, gpu)]
fn the_same_space_changes_nothing(stream: &Stream) {
    for source in PixelType::all().map(|pixel| noise(Size::new(45, 19), pixel)) {
        assert!(convert(stream, &source, None, &Profile::srgb()) == source);
    }
}

#[device_test]
fn devices_agree(cpu: &Stream, gpu: &Stream) {
    let operation = ToProfile(Profile::display_p3());
    for pixel in PixelType::all() {
        for size in AWKWARD_SIZES {
            assert_same_bytes(
                cpu,
                gpu,
                &Settings::default(),
                &operation,
                &noise(size, pixel),
            );
        }
    }
}
