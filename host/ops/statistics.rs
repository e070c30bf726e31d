//! The range, mean and deviation of each channel.

use warpix_gpu::moments::{MOST_ROWS, Moments, WORDS, moments};
use warpix_runtime::Blocks;

use super::Result;
use super::dispatch::with_sample;
use crate::frame::Frame;

/// Patches enough to occupy a GPU, and few for the host to add up. A small image gets lower ones,
/// to have about as many.
const PATCHES: u32 = 128;

/// Some samples, in their own scale. NaN and infinities are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    /// How many there are. If none, the other fields are 0.
    pub count: u64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The mean squared distance from the mean.
    pub variance: f64,
}

impl Statistics {
    /// Those of each channel of `frame`. It waits for the stream.
    pub fn of(frame: &Frame) -> Result<Vec<Self>> {
        measure(frame, None)
    }

    /// The standard deviation of the whole population.
    pub fn deviation(&self) -> f64 {
        self.variance.sqrt()
    }

    /// Those of both sets of samples together.
    pub fn join(self, other: Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other } else { self };
        }
        let count = self.count + other.count;
        let (share, gap) = (other.count as f64 / count as f64, other.mean - self.mean);
        Self {
            count,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            mean: self.mean + share * gap,
            variance: self.variance
                + share * (other.variance - self.variance + (1.0 - share) * gap * gap),
        }
    }
}

impl From<&Moments> for Statistics {
    fn from(record: &Moments) -> Self {
        if record.count == 0 {
            return Self::default();
        }
        let [distance, square] =
            [record.sum, record.squares].map(|sum| sum / f64::from(record.count));
        Self {
            count: record.count.into(),
            min: record.min.into(),
            max: record.max.into(),
            mean: f64::from(record.pivot) + distance,
            variance: (square - distance * distance).max(0.0),
        }
    }
}

/// The statistics of each channel of `frame`, less those of a frame of the same size and type.
pub(super) fn measure(frame: &Frame, less: Option<&Frame>) -> Result<Vec<Statistics>> {
    let (stream, size, pixel) = (frame.stream(), frame.size(), frame.pixel_type());
    let across = (size.width * pixel.bytes() as u32).div_ceil(4 * WORDS as u32);
    let rows = (size.height / PATCHES.div_ceil(across))
        .next_multiple_of(16)
        .clamp(16, MOST_ROWS);
    let grid = Blocks::new_2d(across, size.height.div_ceil(rows));
    let channels = pixel.channels.count();
    let mut records = stream.buffer(grid.width as usize * grid.height as usize * channels)?;
    let (image, out) = (frame.image(), records.view_mut());
    with_sample!(pixel.depth, S => match less {
        Some(other) => stream.launch(grid, moments::<S, true>(image, other.image(), rows, out)),
        None => stream.launch(grid, moments::<S, false>(image, image, rows, out)),
    })?;

    let records = records.start_download(usize::MAX)?;
    let mut totals = vec![Statistics::default(); channels];
    for patch in records.read()?.chunks(channels) {
        for (total, record) in totals.iter_mut().zip(patch) {
            *total = total.join(record.into());
        }
    }
    Ok(totals)
}
