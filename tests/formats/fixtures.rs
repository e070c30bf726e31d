//! Pictures made in code, and ways to compare them.

use std::time::Duration;

use warpix::{
    formats::{self, Document, EncodeOptions, Format, Frame, FrameSupport, Loops},
    raster::{Channels, Depth, PixelType, Raster, Samples, Size},
};

pub const SIZE: Size = Size::new(37, 26);
pub const RGB8: PixelType = PixelType::new(Channels::Rgb, Depth::U8);
pub const RGBA8: PixelType = PixelType::new(Channels::Rgba, Depth::U8);

/// A picture whose samples are `level(x, y, channel)`, as fractions of full scale.
pub fn paint(size: Size, pixel: PixelType, level: impl Fn(u32, u32, usize) -> f32) -> Raster {
    let count = pixel.channels.count();
    let levels = (0..size.area() as usize * count).map(|at| {
        let index = (at / count) as u32;
        level(index % size.width, index / size.width, at % count)
    });
    let samples = match pixel.depth {
        Depth::U8 => Samples::U8(levels.map(|level| (level * 255.0).round() as u8).collect()),
        Depth::U16 => Samples::U16(
            levels
                .map(|level| (level * 65535.0).round() as u16)
                .collect(),
        ),
        Depth::F32 => Samples::F32(levels.collect()),
    };
    Raster::new(size, pixel.channels, samples)
}

/// Smooth waves, different in each channel.
pub fn picture(pixel: PixelType) -> Raster {
    paint(SIZE, pixel, |x, y, channel| {
        0.5 + 0.45 * (x as f32 * 0.07 + y as f32 * 0.05 + channel as f32 * 1.3).sin()
    })
}

/// Four frames of few colours that play three times. A square moves, and once stands still.
pub fn animation(pixel: PixelType) -> Document {
    let frame = |(left, milliseconds): (u32, u64)| {
        let level = |x, y, channel| match (
            (left..left + 6).contains(&x) && (5..12).contains(&y),
            channel,
        ) {
            (true, _) => 1.0,
            (false, 0) => 0.4,
            (false, _) => 0.0,
        };
        Frame {
            duration: Some(Duration::from_millis(milliseconds)),
            ..Frame::new(paint(SIZE, pixel, level))
        }
    };
    Document {
        frames: [(3, 50), (11, 120), (11, 30), (25, 2000)].map(frame).into(),
        loops: Loops::from_plays(3),
        ..Document::default()
    }
}

/// A file of `format`, with several frames if it holds them.
pub fn file(format: Format) -> Vec<u8> {
    match format.capabilities().unwrap().frames {
        FrameSupport::Single => encode(picture(RGB8), format),
        _ => encode(animation(RGBA8), format),
    }
}

pub fn encode(document: impl Into<Document>, format: Format) -> Vec<u8> {
    formats::encode(document.into(), format, &EncodeOptions::default()).unwrap()
}

/// Encodes as exactly as the format can.
pub fn encode_exactly(document: impl Into<Document>, format: Format) -> Vec<u8> {
    let lossless = matches!(format, Format::WebP | Format::Avif);
    formats::encode(
        document.into(),
        format,
        &EncodeOptions {
            lossless,
            ..Default::default()
        },
    )
    .unwrap()
}

pub fn decode(file: &[u8]) -> Document {
    formats::decode(file, &Default::default()).unwrap()
}

/// The first frame's pixels.
pub fn pixels(file: &[u8]) -> Raster {
    decode(file).frames.swap_remove(0).raster
}

pub fn refusal(file: &[u8]) -> formats::Error {
    formats::decode(file, &Default::default())
        .map(drop)
        .expect_err("the file was read")
}

/// Every pixel as red, green, blue and alpha, in 8-bit levels.
pub fn levels(raster: &Raster) -> Vec<[f32; 4]> {
    let samples: Vec<f32> = match raster.samples() {
        Samples::U8(samples) => samples.iter().map(|&sample| sample.into()).collect(),
        Samples::U16(samples) => samples
            .iter()
            .map(|&sample| f32::from(sample) / 257.0)
            .collect(),
        Samples::F32(samples) => samples.iter().map(|sample| sample * 255.0).collect(),
    };
    let widen = |pixel: &[f32]| match *pixel {
        [gray] => [gray, gray, gray, 255.0],
        [gray, alpha] => [gray, gray, gray, alpha],
        [red, green, blue] => [red, green, blue, 255.0],
        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
    };
    samples
        .chunks(raster.pixel_type().channels.count())
        .map(widen)
        .collect()
}

/// The mean difference in 8-bit levels, over the colours and, if there is any, alpha. The colour of
/// a pixel that is clear in both doesn't count.
pub fn difference(a: &Raster, b: &Raster) -> f64 {
    if a == b || a.size() != b.size() {
        return if a == b { 0.0 } else { f64::INFINITY };
    }
    let count = if [a, b]
        .iter()
        .any(|raster| raster.pixel_type().channels.has_alpha())
    {
        4
    } else {
        3
    };
    let visible = levels(a)
        .into_iter()
        .zip(levels(b))
        .filter(|(a, b)| a[3] + b[3] > 0.0);
    let sum: f64 = visible
        .map(|(a, b)| {
            (0..count)
                .map(|at| f64::from((a[at] - b[at]).abs()))
                .sum::<f64>()
        })
        .sum();
    sum / (a.size().area() as usize * count) as f64
}

#[track_caller]
pub fn assert_close(a: &Raster, b: &Raster, tolerance: f64, what: impl std::fmt::Debug) {
    let difference = difference(a, b);
    assert!(
        difference <= tolerance,
        "{what:?} differs by a mean of {difference} levels"
    );
}

pub fn position(file: &[u8], text: &[u8]) -> Option<usize> {
    file.windows(text.len()).position(|window| window == text)
}
