//! What holds for every operation that moves or mixes pixels, and helpers for their tests.

use std::sync::Arc;

use clap::Parser;
use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{self, CATALOG, Context, Operation, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{Plain, noise, red_on_clear_green};

pub const RGB8: PixelType = PixelType::new(Channels::Rgb, Depth::U8);
pub const RGBA16: PixelType = PixelType::new(Channels::Rgba, Depth::U16);

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    settings: Settings,
}

/// The operation of a step such as `blur=2`.
fn parse(step: &str) -> Result<Arc<dyn Operation>, String> {
    let (flag, value) = step.split_once('=').unwrap_or((step, ""));
    let spec = CATALOG.iter().find(|spec| spec.flag == flag).unwrap();
    Ok((spec.parse)(value)?.remove(0))
}

/// Follows a line of steps and settings, such as `crop=9x9 rotate=3 --filter=box`.
pub fn try_run(stream: &Stream, line: &str, image: &Raster) -> ops::Result<Raster> {
    let (settings, steps): (Vec<_>, Vec<_>) =
        line.split(' ').partition(|word| word.starts_with("--"));
    let mut context = Context::new(stream.clone(), Flags::parse_from(settings).settings);
    let mut frame = Frame::upload(stream, image)?;
    for step in steps {
        let operation = parse(step).unwrap();
        let promised = operation.output_size(frame.size());
        frame = operation.apply(&mut context, &frame)?;
        assert!(promised.is_none_or(|size| size == frame.size()), "{step}");
    }
    Ok(frame.download()?)
}

#[track_caller]
pub fn run(stream: &Stream, line: &str, image: &Raster) -> Raster {
    let result = try_run(stream, line, image);
    result.unwrap_or_else(|error| {
        panic!("{line}, {} {:?}: {error}", image.size(), image.pixel_type())
    })
}

impl Plain {
    /// The pixel nearest to `x`, `y`.
    pub fn nearest(&self, x: i64, y: i64) -> &[f64] {
        let clamp = |at: i64, len: u32| at.clamp(0, i64::from(len) - 1) as u32;
        self.pixel(clamp(x, self.size.width), clamp(y, self.size.height))
    }

    /// Each colour times alpha to `power`: 1 premultiplies, and -1 undoes that.
    pub fn times_alpha(mut self, power: i32) -> Self {
        for pixel in self.values.chunks_mut(self.channels) {
            if let [_, alpha] | [_, _, _, alpha] = *pixel {
                let factor = if alpha > 0.0 { alpha.powi(power) } else { 0.0 };
                pixel[..self.channels - 1]
                    .iter_mut()
                    .for_each(|color| *color *= factor);
            }
        }
        self
    }
}

/// A line for each kernel, and for each way through one.
const MIXERS: [&str; 30] = [
    "blur=1.5",
    "sharpen=0.8",
    "stretch=2x9",
    "blur=30",
    "blur=40",
    "sharpen=2,1.5,0.02",
    "sharpen=110",
    "median=3",
    "median=5",
    "median=9",
    "dilate=5",
    "erode=3",
    "dilate=9",
    "erode=701",
    "bilateral=2,0.3",
    "bilateral=7,0.3",
    "edges",
    "convolve=1,0,2;-1,5,0;0,3,1",
    "convolve=1,0,2,0,1;-1,5,0,2,0;0,3,1,0,4",
    "warp=1,0.1,0,0,1,0 --filter=bicubic",
    "rotate=1",
    "rotate=-0.7 --filter=bicubic",
    "rotate=0.5 --filter=bilinear --linear",
    "rotate=1 --filter=nearest",
    "warp=0.6,0.1,2,-0.1,0.7,3",
    "warp=1,0.1,0,0,1,0,0.004,0.001,1 --filter=mitchell",
    "cover=31x50",
    "pad=31x50",
    "stretch=31x50 --linear",
    "resize=70% --linear",
];

#[device_test(cpu, gpu)]
fn clear_pixels_lend_no_color(stream: &Stream) {
    for depth in Depth::ALL {
        let source = red_on_clear_green(9..31, depth);
        for line in MIXERS {
            let result = Plain::from(&run(stream, line, &source));
            assert!(
                result.values.chunks(4).all(|pixel| pixel[1] == 0.0),
                "{line} {depth:?}"
            );
            let shows_red = result
                .values
                .chunks(4)
                .any(|pixel| pixel[0] > 0.9 && pixel[3] > 0.01);
            assert!(shows_red || line == "erode=701", "{line} {depth:?}");
        }
    }
}

fn assert_devices_agree(cpu: &Stream, gpu: &Stream, image: &Raster) {
    for line in MIXERS.into_iter().chain(["pad=99x99 trim"]) {
        let [on_cpu, on_gpu] = [cpu, gpu].map(|stream| run(stream, line, image));
        assert!(
            on_cpu.bytes() == on_gpu.bytes(),
            "{line}, {} {:?}",
            image.size(),
            image.pixel_type()
        );
    }
}

#[device_test]
fn devices_agree_on_every_pixel_type(cpu: &Stream, gpu: &Stream) {
    PixelType::all()
        .for_each(|pixel| assert_devices_agree(cpu, gpu, &noise(Size::new(171, 75), pixel)));
}

#[device_test]
fn devices_agree_at_awkward_sizes(cpu: &Stream, gpu: &Stream) {
    for (width, height) in [(1, 1), (5, 3), (641, 279), (2001, 3), (3, 2001)] {
        assert_devices_agree(cpu, gpu, &noise(Size::new(width, height), RGB8));
    }
    assert_devices_agree(
        cpu,
        gpu,
        &noise(
            Size::new(1203, 200),
            PixelType::new(Channels::Gray, Depth::U8),
        ),
    );
}

#[device_test]
fn devices_agree_on_odd_floats(cpu: &Stream, gpu: &Stream) {
    let odd = [f32::NAN, 0.5, -0.0, 1e-42, 3e38, -3e38, f32::INFINITY];
    let samples = (0..4000).map(|n| if n % 97 == 0 { odd[n % 7] } else { -0.0 });
    assert_devices_agree(
        cpu,
        gpu,
        &Raster::new(
            Size::new(50, 40),
            Channels::GrayAlpha,
            Samples::F32(samples.collect()),
        ),
    );
}

#[device_test]
fn a_wrong_value_is_told_what_is_accepted() {
    for (step, accepted) in [
        ("blur=-1", "SIGMA from 0 to 1000"),
        ("blur=nan", "SIGMA from 0 to 1000"),
        ("blur=0,5", "a decimal has a point"),
        ("sharpen=1,2,3,4", "too many numbers"),
        ("sharpen=1,101", "AMOUNT from 0 to 100"),
        ("sharpen=1,1,5", "THRESHOLD from 0 to 1"),
        ("median=4", "N from 1 to 255 and odd"),
        ("dilate=2.5", "N from 1 to 2001 and odd"),
        ("bilateral=3", "RANGE is missing; expected SPACE,RANGE"),
        ("bilateral=3,2", "RANGE from 0.001 to 1"),
        ("convolve=1,2;3,4", "must be odd"),
        ("convolve=1,2,3;4;5,6,7", "rows of numbers"),
        ("convolve=", "rows of numbers"),
        ("rotate=inf", "DEGREES from -3600 to 3600"),
        ("flip=x", "h or v"),
        ("warp=1,2,3", "6 or 9 numbers"),
        ("warp=0.1,0.3,5,0.2,0.6,7", "singular"),
        ("cover=800x", "a width and a height"),
        ("crop=8x8+1", "WxH+X+Y"),
        ("crop=0x8", "WxH+X+Y"),
    ] {
        let message = parse(step).expect_err(step);
        assert!(message.contains(accepted), "{step}: {message}");
    }
}

#[device_test(cpu)]
fn a_value_that_does_not_suit_the_image_names_its_flag(stream: &Stream) {
    let image = noise(Size::new(30, 20), RGBA16);
    for (line, flag, accepted) in [
        ("crop=10x10+21+0", "--crop", "within 30x20"),
        ("crop=10x10+0+4294967295", "--crop", "within 30x20"),
        ("crop=31x5", "--crop", "within 30x20"),
        ("warp=0.01,0,0,0,1,0", "--warp", "at most 64 times"),
    ] {
        let message = try_run(stream, line, &image).expect_err(line).to_string();
        assert!(
            message.starts_with(flag) && message.contains(accepted),
            "{message}"
        );
    }
}
