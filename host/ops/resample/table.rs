//! A [`Line`] as the float kernels' table, and the tiles that suit it.

use std::array::from_fn;

use warpix_gpu::resample::float::{Axis, Batch, GROUP};
use warpix_runtime::Buffer;

use super::line::{Line, Taps};
use crate::device::Stream;
use crate::ops::Result;

/// Samples across a tile, or across what it draws on: 32 KiB of a GPU's shared memory.
const TILE_SAMPLES: u32 = 2048;
/// The same for long windows, of which a tile should hold at least two.
const WIDE_TILE_SAMPLES: u32 = 3328;

pub(super) struct Table {
    first: Buffer<i32>,
    centers: Buffer<[u32; GROUP]>,
    weights: Buffer<Batch>,
    batches: u32,
    stride: u32,
    /// How to cut the line up if it runs across, unless its windows are too long for that.
    pub tile: Option<Tile>,
}

#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// Groups of outputs.
    pub groups: u32,
    /// The most source quads that they draw on.
    pub quads: u32,
}

impl Table {
    /// Windows start at whole quads of pixels with `channels`. Down a column, that is as with 4.
    pub fn new(stream: &Stream, &(line, channels): &(Line, u32)) -> Result<Self> {
        let alignment = 4 >> channels.trailing_zeros();
        // The last output also fills the rest of its group.
        let members = |group: u32| -> [u32; GROUP] {
            from_fn(|member| (group * GROUP as u32 + member as u32).min(line.outputs() - 1))
        };
        let (groups, centers) = (line.outputs().div_ceil(GROUP as u32), line.centers());
        let centers = Vec::from_iter(
            (0..groups).map(|group| members(group).map(|output| centers[output as usize])),
        );
        let distinct = if line.slides() { 1 } else { groups };
        let taps =
            Vec::from_iter((0..distinct).map(|group| members(group).map(|at| line.taps(at))));

        let mut first = Vec::new();
        let mut batches = match line {
            Line::Band(band) => band.batches,
            _ => 0,
        };
        for ([head, .., tail], [low, .., high]) in taps.iter().zip(&centers) {
            let start = head.start.min(*low as i32) & -alignment;
            let end = (tail.start + tail.weights.len() as i32).max(*high as i32 + 1);
            batches = batches.max(start.abs_diff(end).div_ceil(4));
            first.push(start);
        }
        let mut weights = vec![Batch::default(); taps.len() * batches as usize];
        for ((row, taps), first) in weights.chunks_mut(batches as usize).zip(taps).zip(&first) {
            for (member, Taps { start, weights }) in taps.into_iter().enumerate() {
                for (tap, weight) in ((start - first) as usize..).zip(weights) {
                    row[tap / 4].0[tap % 4][member] = weight as f32;
                }
            }
        }
        let origin = first[0];
        first.extend((distinct..groups).map(|group| origin + (group * GROUP as u32) as i32));
        Ok(Self {
            tile: Tile::new(&first, 4 * batches, channels),
            first: stream.upload(&first)?,
            centers: stream.upload(&centers)?,
            weights: stream.upload(&weights)?,
            batches,
            stride: if line.slides() { 0 } else { batches },
        })
    }

    pub fn view(&self) -> Axis<'_> {
        Axis {
            first: self.first.view(),
            centers: self.centers.view(),
            weights: self.weights.view(),
            batches: self.batches,
            stride: self.stride,
        }
    }

    /// The part for `len` outputs from `start` on, which begins a group.
    pub fn part(&self, start: u32, len: u32) -> Axis<'_> {
        let (all, skipped, groups) = (
            self.view(),
            start / GROUP as u32,
            len.div_ceil(GROUP as u32),
        );
        let unused = skipped * all.stride;
        Axis {
            first: all.first.slice(skipped, groups),
            centers: all.centers.slice(skipped, groups),
            weights: all.weights.slice(unused, all.weights.len() - unused),
            ..all
        }
    }
}

impl Tile {
    fn new(first: &[i32], window: u32, channels: u32) -> Option<Self> {
        let samples = match window * channels {
            short if 3 * short <= TILE_SAMPLES => TILE_SAMPLES,
            long if 2 * long <= WIDE_TILE_SAMPLES => WIDE_TILE_SAMPLES,
            _ => return None,
        };
        let drawn_on = |groups: u32| {
            let spans = first
                .chunks(groups as usize)
                .map(|tile| tile[tile.len() - 1].abs_diff(tile[0]));
            (spans.max().unwrap_or(0) + window) * channels
        };
        let widths = Vec::from_iter(1..=samples / channels / GROUP as u32);
        let widest = widths.partition_point(|&groups| drawn_on(groups) <= samples);
        let groups = widest.max(1) as u32;
        Some(Self {
            groups,
            quads: drawn_on(groups) / 4,
        })
    }
}
