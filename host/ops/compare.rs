//! How far apart two images are.

use std::array::from_fn;

use warpix_gpu::ssim::{SHARED_BYTES, TILE, WINDOW, Windows, similarity};
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::{Blocks, HostBuffer};

use super::channels::with_channels;
use super::depth::with_depth;
use super::dispatch::with_sample;
use super::statistics::measure;
use super::{Error, Result, Statistics};
use crate::frame::Frame;
use crate::raster::PixelType;

/// The deviation of SSIM's window, in pixels.
const SIGMA: f64 = 1.5;

/// Measures of the stored samples, in which every channel counts alike, alpha too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The type in which the images were compared: the least that holds them all.
    pub pixel: PixelType,
    /// The largest difference, in that type's scale. It is infinite if only one sample is a number.
    pub largest_difference: f64,
    /// The peak signal-to-noise ratio, in decibels. It is infinite for equal images.
    pub psnr: f64,
    /// The mean structural similarity. It is 1 for equal images.
    pub ssim: f64,
}

impl Comparison {
    /// Compares frames of one stream in pairs, such as those of two animations. It waits for the stream.
    ///
    /// # Panics
    /// If there are no pairs.
    pub fn of(pairs: &[[&Frame; 2]]) -> Result<Self> {
        let types = pairs.as_flattened().iter().map(|frame| frame.pixel_type());
        let pixel = types
            .reduce(PixelType::widest)
            .expect("there is a pair to compare");
        let (mut differences, mut samples, mut similarities) = (Statistics::default(), 0, 0.0);
        for &[a, b] in pairs {
            if a.size() != b.size() {
                return Err(Error::DifferentSizes(a.size(), b.size()));
            }
            let widened = [widen(a, pixel)?, widen(b, pixel)?];
            let (a, b) = (
                widened[0].as_ref().unwrap_or(a),
                widened[1].as_ref().unwrap_or(b),
            );
            let count = a.size().area() * pixel.channels.count() as u64;
            let (sums, windows) = start_similarity(a, b)?;
            differences = measure(a, Some(b))?
                .into_iter()
                .fold(differences, Statistics::join);
            similarities += sums.read()?.iter().sum::<f64>() / windows * count as f64;
            samples += count;
        }

        let unbounded = if differences.count < samples {
            f64::INFINITY
        } else {
            0.0
        };
        let mean_square = differences.variance + differences.mean.powi(2) + unbounded;
        Ok(Self {
            pixel,
            largest_difference: differences.max.max(-differences.min) + unbounded,
            psnr: 10.0 * (pixel.depth.full_scale().powi(2) / mean_square).log10(),
            ssim: similarities / samples as f64,
        })
    }
}

/// `None` if the frame has that type already.
fn widen(frame: &Frame, pixel: PixelType) -> Result<Option<Frame>> {
    let convert = || with_depth(&with_channels(frame, pixel.channels)?, pixel.depth);
    (frame.pixel_type() != pixel).then(convert).transpose()
}

/// Queues sums of similarities, and gives the number of windows in them all.
fn start_similarity(a: &Frame, b: &Frame) -> Result<(HostBuffer<f64>, f64)> {
    let (stream, pixel, radius) = (a.stream(), a.pixel_type(), WINDOW as u32 / 2);
    let sides = [a.size().width, a.size().height];
    // Windows stay inside the image. Along a side too short for that, each pixel gets one.
    let margins = sides.map(|side| if side > 2 * radius { radius } else { 0 });
    let bell: [f64; WINDOW] =
        from_fn(|tap| (-0.5 * ((tap as f64 - f64::from(radius)) / SIGMA).powi(2)).exp());
    let windows = Windows {
        count: from_fn(|axis| sides[axis] - 2 * margins[axis]),
        corner: margins.map(|margin| margin as i32 - radius as i32),
        weights: bell.map(|weight| (weight / bell.iter().sum::<f64>()) as f32),
    };

    let ([across, down], channels) = (windows.count, pixel.channels.count() as u32);
    let grid = Blocks::new_2d(across.div_ceil(TILE[0]) * channels, down.div_ceil(TILE[1]));
    let grid = grid.with_shared(SHARED_BYTES * stream.pick(LANES_ON));
    let mut sums = stream.buffer::<f64>(grid.width as usize * grid.height as usize)?;
    with_sample!(pixel.depth, S => stream.launch(grid, similarity::<S>(a.image(), b.image(), windows, sums.view_mut())))?;
    let count = f64::from(across) * f64::from(down) * f64::from(channels);
    Ok((sums.start_download(usize::MAX)?, count))
}
