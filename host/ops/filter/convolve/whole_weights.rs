//! The table for the kernel that takes small whole weights.

use std::array::from_fn;

use warpix_gpu::filter::whole_weights::{TILE, Taps, Window, convolve, place, shared_bytes};
use warpix_runtime::Blocks;

use crate::frame::Frame;
use crate::ops::surface::source_in_place;
use crate::ops::{Context, Result};

/// The largest weight that a dot product of bytes takes.
const LARGEST: u8 = 64;

/// A window whose weights are whole multiples of `unit`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct WholeWeights {
    columns: Vec<Vec<i8>>,
    unit: f32,
}

impl WholeWeights {
    /// The same window as `columns`, if there is one whose sums are within a tenth of a level.
    pub(super) fn new(columns: &[Vec<f32>]) -> Option<Self> {
        let weights = || columns.iter().flatten();
        let largest = weights().fold(0.0, |largest, weight| weight.abs().max(largest));
        let error = |unit: f32| -> f32 {
            (weights().map(|weight| (weight - (weight / unit).round() * unit).abs())).sum()
        };
        let mut units = (1..=LARGEST).map(|multiple| largest / f32::from(multiple));
        let unit = units.find(|&unit| error(unit) <= 0.1 / 255.0)?;
        let whole = |weight: &f32| (weight / unit).round() as i8;
        let columns = columns
            .iter()
            .map(|column| column.iter().map(whole).collect());
        Some(Self {
            columns: columns.collect(),
            unit,
        })
    }

    /// For a sample whose window starts at staged sample `start`.
    fn taps(&self, start: u32, channels: u32) -> impl Iterator<Item = Taps> {
        let taps = (0..).zip(&self.columns).flat_map(move |(x, column)| {
            (0..)
                .zip(column.chunks(4))
                .map(move |(group, weights)| Taps {
                    place: place(start + x * channels, 4 * group),
                    weights: u32::from_le_bytes(from_fn(|k| {
                        weights.get(k).map_or(0, |&weight| weight as u8)
                    })),
                })
        });
        taps.filter(|taps| taps.weights != 0)
    }

    /// `frame` must be opaque, with 8 bits.
    pub(super) fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (source, size) = (source_in_place(frame), frame.size());
        let channels = source.format.channels;
        let (reach, radius) = (
            self.columns.len() as u32 / 2 * channels,
            self.columns[0].len() as u32 / 2,
        );
        let start = (source.format.left * channels).wrapping_sub(reach) % 4;
        let taps = context.table((self.clone(), start, channels), |stream, _| {
            let taps = Vec::from_iter((0..4).flat_map(|k| self.taps(start + k, channels)));
            let mut table = stream.buffer_2d(taps.len() / 4, 4, 1)?;
            table.write(&taps)?;
            Ok(table)
        })?;
        let window = Window {
            taps: taps.view(),
            reach,
            radius,
            unit: self.unit,
        };
        let grid = Blocks::new_2d(
            (size.width * channels).div_ceil(4 * TILE),
            size.height.div_ceil(TILE),
        );
        let mut out = Frame::new(frame.stream(), size, frame.pixel_type())?;
        let kernel = convolve(source, window, out.view_mut().cast());
        (frame.stream()).launch(grid.with_shared(shared_bytes(radius)), kernel)?;
        Ok(out)
    }
}
