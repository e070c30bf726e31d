//! Test images, and ways to run an operation on them and judge the result.

use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Context, Operation, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};

/// An image as plain numbers, in which full scale is 1.
#[derive(Clone, Debug)]
pub struct Plain {
    pub size: Size,
    pub channels: usize,
    pub values: Vec<f64>,
}

/// The value of white.
pub fn full_scale(depth: Depth) -> f64 {
    match depth {
        Depth::U8 => 255.0,
        Depth::U16 => 65535.0,
        Depth::F32 => 1.0,
    }
}

impl Plain {
    /// `pixel(x, y)` gives each pixel's samples.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> Vec<f64>) -> Self {
        let places = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        let values: Vec<f64> = places.flat_map(|(x, y)| pixel(x, y)).collect();
        Self {
            size,
            channels: values.len() / size.area() as usize,
            values,
        }
    }

    pub fn pixel(&self, x: u32, y: u32) -> &[f64] {
        &self.values[(y as usize * self.size.width as usize + x as usize) * self.channels..]
            [..self.channels]
    }

    /// The image with what `change` makes of each pixel's place and colour. Alpha is left alone.
    pub fn map_color(&self, change: impl Fn(u32, u32, &[f64]) -> Vec<f64>) -> Self {
        Self::from_fn(self.size, |x, y| {
            let (color, alpha) = self
                .pixel(x, y)
                .split_at(if self.channels < 3 { 1 } else { 3 });
            [&change(x, y, color), alpha].concat()
        })
    }

    pub fn to_raster(&self, pixel: PixelType) -> Raster {
        let scaled = self
            .values
            .iter()
            .map(|value| value * full_scale(pixel.depth));
        let samples = match pixel.depth {
            Depth::U8 => Samples::U8(scaled.map(|value| value.round() as u8).collect()),
            Depth::U16 => Samples::U16(scaled.map(|value| value.round() as u16).collect()),
            Depth::F32 => Samples::F32(scaled.map(|value| value as f32).collect()),
        };
        Raster::new(self.size, pixel.channels, samples)
    }
}

impl From<&Raster> for Plain {
    fn from(raster: &Raster) -> Self {
        let values = match raster.samples() {
            Samples::U8(samples) => samples
                .iter()
                .map(|&sample| f64::from(sample) / 255.0)
                .collect(),
            Samples::U16(samples) => samples
                .iter()
                .map(|&sample| f64::from(sample) / 65535.0)
                .collect(),
            Samples::F32(samples) => samples.iter().map(|&sample| f64::from(sample)).collect(),
        };
        Self {
            size: raster.size(),
            channels: raster.pixel_type().channels.count(),
            values,
        }
    }
}

/// Rec. 709's luma of a pixel with any channels.
pub fn luma(pixel: &[f64]) -> f64 {
    match *pixel {
        [red, green, blue, ..] => 0.2126 * red + 0.7152 * green + 0.0722 * blue,
        _ => pixel[0],
    }
}

/// Seeded noise. Alpha stays above a half, where dividing by it magnifies no rounding.
pub fn noise(size: Size, pixel: PixelType) -> Raster {
    let mut random = fastrand::Rng::with_seed(size.area() + pixel.bytes() as u64);
    let count = pixel.channels.count();
    let is_alpha = |index: usize| pixel.channels.has_alpha() && index % count == count - 1;
    let values = (0..size.area() as usize * count).map(|index| {
        if is_alpha(index) {
            0.5 + random.f64() / 2.0
        } else {
            random.f64()
        }
    });
    Plain {
        size,
        channels: count,
        values: values.collect(),
    }
    .to_raster(pixel)
}

/// 40x40 pixels, with an opaque square over `square` on both axes.
pub fn red_on_clear_green(square: std::ops::Range<u32>, depth: Depth) -> Raster {
    let pixel = |x, y| match square.contains(&x) && square.contains(&y) {
        true => vec![1.0, 0.0, 0.0, 1.0],
        false => vec![0.0, 1.0, 0.0, 0.0],
    };
    Plain::from_fn(Size::new(40, 40), pixel).to_raster(PixelType::new(Channels::Rgba, depth))
}

pub fn apply(stream: &Stream, operation: &dyn Operation, image: &Raster) -> Raster {
    apply_with(stream, &Settings::default(), operation, image)
}

pub fn apply_with(
    stream: &Stream,
    settings: &Settings,
    operation: &dyn Operation,
    image: &Raster,
) -> Raster {
    let mut context = Context::new(stream.clone(), settings.clone());
    let frame = Frame::upload(stream, image).unwrap();
    operation
        .apply(&mut context, &frame)
        .unwrap()
        .download()
        .unwrap_or_else(|error| panic!("{operation:?}: {error}"))
}

/// Asserts that no sample is more than `levels` from the reference, once that is rounded to the same
/// depth. A float's level is that of 16 bits.
#[track_caller]
pub fn assert_within(levels: f64, actual: &Raster, expected: &Plain, what: &str) {
    let pixel = actual.pixel_type();
    assert_eq!(
        (actual.size(), pixel.channels.count()),
        (expected.size, expected.channels),
        "{what}"
    );
    let (got, wanted) = (Plain::from(actual), Plain::from(&expected.to_raster(pixel)));
    let level = if pixel.depth == Depth::U8 {
        1.0 / 255.0
    } else {
        1.0 / 65535.0
    };
    for (index, (got, wanted)) in got.values.iter().zip(&wanted.values).enumerate() {
        let apart = (got - wanted).abs() / level;
        assert!(
            apart <= levels + 1e-6,
            "{what}, {pixel:?}: sample {index} is {got}, {apart:.2} levels from {wanted}"
        );
    }
}

/// Sizes that reach every edge of a vector, a tile and a grid.
pub const AWKWARD_SIZES: [Size; 9] = [
    Size::new(1, 1),
    Size::new(2, 1),
    Size::new(1, 7),
    Size::new(5, 3),
    Size::new(33, 17),
    Size::new(127, 65),
    Size::new(641, 479),
    Size::new(20000, 3),
    Size::new(3, 20000),
];

#[track_caller]
pub fn assert_same_bytes(
    cpu: &Stream,
    gpu: &Stream,
    settings: &Settings,
    operation: &dyn Operation,
    image: &Raster,
) {
    let [on_cpu, on_gpu] = [cpu, gpu].map(|stream| apply_with(stream, settings, operation, image));
    let difference = on_cpu
        .bytes()
        .iter()
        .zip(on_gpu.bytes())
        .position(|(a, b)| a != b);
    assert_eq!(
        difference,
        None,
        "{operation:?}, {settings:?}, {} {:?}",
        image.size(),
        image.pixel_type()
    );
}
