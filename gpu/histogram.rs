//! Counts the visible pixels of each tile by luma.
//!
//! A block counts its strip in shared memory, and adds its counts to the tile's at the end. Counts
//! don't depend on the order of threads. Memory bounds the speed.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::pixels::{Image, LUMA, byte_luma, color, weigh};
use crate::range;
use crate::sample::Sample;
use crate::strip::{Strip, THREADS, Tiles, is_finite};

/// The bins over full scale.
pub const LEVELS: u32 = 256;
/// The bins over a deep image's own range.
pub const DEEP_LEVELS: u32 = 4096;

/// Evenly spaced levels of luma. A pixel counts towards the nearest.
#[derive(Clone, Copy)]
pub(crate) struct Bins {
    /// How many there are: a multiple of 256.
    pub count: u32,
    /// Bins for each unit of the samples.
    pub scale: f32,
    /// The first bin's level, times `scale`.
    pub origin: f32,
}

#[device]
impl Bins {
    pub fn full_scale(full: f32) -> Self {
        Self {
            count: LEVELS,
            scale: (LEVELS - 1) as f32 / full,
            origin: 0.0,
        }
    }

    /// Bins over `range`, unless that is flat. They cover full scale if samples are 8-bit, or if
    /// `range` has no words.
    pub fn new(range: In<u32>, full: f32) -> Option<Self> {
        if full == u8::FULL || range.is_empty() {
            return Some(Self::full_scale(full));
        }
        // A power of two apart, so that finding a sample's bin rounds nothing. The difference of two
        // floats' bits starts with the whole part of their ratio's logarithm.
        let [low, high] = range::read(range)?;
        let (room, width) = (f64::from(DEEP_LEVELS - 2), f64::from(high) - f64::from(low));
        let twos = ((room.to_bits() as i64 - width.to_bits() as i64) >> 52) as i32;
        let finest = if full == f32::FULL { 126 } else { 0 };
        let scale = f32::from_bits(((127 + twos.min(finest)) as u32) << 23);
        Some(Self {
            count: DEEP_LEVELS,
            scale,
            origin: Float::floor(low * scale),
        })
    }

    /// Where `luma` lies, counted in bins.
    pub fn position(self, luma: Floats) -> Floats {
        luma.fma(Floats::splat(self.scale), Floats::splat(-self.origin))
            .clamp(0.0, (self.count - 1) as f32)
    }
}

/// Adds each pixel to its bin of its tile. Bins cover `range`, or full scale if that has no words.
/// Each block needs a word of shared memory for each.
#[kernel(S in [u8, u16, f32], min_blocks = 3, shared = 32)]
pub fn count<S: Sample>(
    block: &mut Block<THREADS>,
    image: Image,
    tiles: Tiles,
    range: In<u32>,
    counts: Out<u64>,
) {
    let Some(bins) = Bins::new(range, S::FULL) else {
        return;
    };
    let strip = Strip::of(block, image, tiles);
    // Pixels that don't count go to a spare bin, which costs less than a branch.
    let (own, spare) = (
        block.shared::<u32>(bins.count + 1),
        Ints::splat(bins.count as i32),
    );
    block.fill(own, |_| 0);

    let [across, down] = strip.items::<S>();
    block.for_each_2d(across, down, |x, y| {
        strip.visit::<S>(x, y, |pixel, word, counted| {
            let luma = weigh(color::<S>(pixel), LUMA);
            let bin = match S::BITS {
                8 => byte_luma(word),
                _ => bins.position(luma).round(),
            };
            own.tally((counted & is_finite::<S>(luma)).select(bin, spare));
        });
    });

    let counts = counts.slice(strip.tile * bins.count, bins.count);
    block.for_each(bins.count, |bin| {
        if own.get(bin) != 0 {
            counts.atomic_add(bin, own.get(bin).into());
        }
    });
}
