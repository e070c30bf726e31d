//! The range, mean and deviation of each channel, for `warpix info --stats`.

use serde::Serialize;

use crate::formats::Document;
use crate::raster::Samples;

/// One channel over every frame, in the samples' own scale. NaN and infinities are left out.
#[derive(Serialize)]
pub(super) struct Statistics {
    pub channel: &'static str,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub deviation: f64,
}

const CHANNELS: [&str; 5] = ["gray", "red", "green", "blue", "alpha"];

/// The statistics of each channel that `document` has.
pub(super) fn of(document: &Document) -> Vec<Statistics> {
    let mut sums = [Sums::default(); CHANNELS.len()];
    for frame in &document.frames {
        let channels = frame.raster.pixel_type().channels;
        let colors = if channels.has_color() { 1..4 } else { 0..1 };
        for (offset, slot) in colors.chain(channels.has_alpha().then_some(4)).enumerate() {
            let (sums, step) = (&mut sums[slot], channels.count());
            match frame.raster.samples() {
                Samples::U8(samples) => sums.add(&samples[offset..], step),
                Samples::U16(samples) => sums.add(&samples[offset..], step),
                Samples::F32(samples) => sums.add(&samples[offset..], step),
            }
        }
    }
    (sums.iter().zip(CHANNELS))
        .filter(|(sums, _)| sums.count > 0.0)
        .map(|(sums, channel)| sums.finish(channel))
        .collect()
}

/// Sums of distances from the first sample, which keeps a small deviation from drowning.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    first: f64,
    min: f64,
    max: f64,
    distances: f64,
    squares: f64,
}

impl Sums {
    fn add<T: Copy + Into<f64>>(&mut self, samples: &[T], step: usize) {
        let values = samples.iter().step_by(step).map(|&sample| sample.into());
        for value in values.filter(|value: &f64| value.is_finite()) {
            if self.count == 0.0 {
                (self.first, self.min, self.max) = (value, value, value);
            }
            let distance = value - self.first;
            self.count += 1.0;
            self.min = self.min.min(value);
            self.max = self.max.max(value);
            self.distances += distance;
            self.squares += distance * distance;
        }
    }

    fn finish(&self, channel: &'static str) -> Statistics {
        let distance = self.distances / self.count;
        let variance = self.squares / self.count - distance * distance;
        Statistics {
            channel,
            min: self.min,
            max: self.max,
            mean: self.first + distance,
            deviation: variance.max(0.0).sqrt(),
        }
    }
}
