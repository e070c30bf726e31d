//! Pixels become samples of luma and chroma.
//!
//! A lane reads the 8x8 pixels of one luma unit. It writes that unit, and the part of each chroma
//! unit that covers the same pixels.
//!
//! Samples are rounded to whole numbers on purpose: pixels that came from a JPEG then give back
//! that file's own samples, and lose much less the second time.

use warpix_kernel::lanes::Ints;
use warpix_kernel::prelude::*;

use super::layout::Mcu;
use super::patch::{self, Patch};
use super::tile::Tile;

/// Fraction bits of the factors below.
const BITS: u32 = 15;
const HALF: i32 = 1 << (BITS - 1);
/// 0.299 R + 0.587 G + 0.114 B.
const LUMA: [i16; 4] = [9798, 19235, 3735, 0];
/// Cb is (B - Y) / 1.772, and Cr is (R - Y) / 1.402, each plus 128.
const CHROMA: [i32; 2] = [18492, 23372];

/// A phase that fills `tile` with samples, from pixels of `C` bytes.
#[device]
pub fn convert<const C: usize, const THREADS: usize>(
    block: &mut Block<THREADS>,
    pixels: In2d<u8>,
    tile: Tile,
) {
    let layout = tile.layout;
    tile.for_each_unit(block, layout.mcu.luma_units(), |unit, slot| {
        let corners = array(|lane| layout.corner(tile.mcu_in(slot + lane as u32), unit));
        gpu_unrolled::<{ (8 / patch::ROWS) as usize }>(|part| {
            let first_row = part as u32 * patch::ROWS;
            let patch = Patch::<C>::read(pixels, layout, corners, first_row);
            unrolled::<{ patch::ROWS as usize }>(|y| {
                if (y as u32).is_multiple_of(layout.mcu.down) {
                    convert_band(tile, unit, slot, first_row + y as u32, |row| {
                        patch.row(y + row)
                    });
                }
            });
        });
    });
}

/// Converts the rows of a unit, from `top` on, that share one row of chroma.
#[device]
fn convert_band(tile: Tile, unit: u32, slot: u32, top: u32, row: impl Fn(usize) -> [Ints; 8]) {
    let (mcu, luma) = (tile.layout.mcu, tile.values_in_lanes(unit, slot));
    let mut sums = [Sum::zero(); 8];
    unrolled::<2>(|y| {
        if y as u32 >= mcu.down {
            return;
        }
        let pixels = row(y);
        unrolled::<8>(|x| {
            let sample = match mcu.channels {
                1 => pixels[x].field(0, 8),
                _ => pixels[x].dot_bytes(LUMA, HALF) >> BITS,
            };
            luma.set(8 * (top + y as u32) + x as u32, sample.narrow());
            sums[x / mcu.across as usize].add(pixels[x], sample);
        });
    });
    if mcu.channels == 3 {
        write_chroma(tile, unit, slot, top / mcu.down, sums);
    }
}

/// A sum over the pixels that share one sample of chroma.
#[derive(Clone, Copy)]
struct Sum {
    /// Blue in the high half, and red in the low.
    blue_and_red: Ints,
    luma: Ints,
}

#[device]
impl Sum {
    fn zero() -> Self {
        let zero = Ints::splat(0);
        Self {
            blue_and_red: zero,
            luma: zero,
        }
    }

    fn add(&mut self, pixel: Ints, luma: Ints) {
        self.blue_and_red = self.blue_and_red + (pixel & 0x00ff_00ff);
        self.luma = self.luma + luma;
    }

    /// Cb for channel 0 and Cr for channel 1, if this is the sum of `pixels`.
    fn chroma(self, channel: usize, pixels: u32) -> Ints {
        let difference = self.blue_and_red.field(16 - 16 * channel as u32, 16) - self.luma;
        let offset = ((128 << BITS) + HALF) * pixels as i32;
        let mean = (difference * CHROMA[channel] + offset) >> (BITS + pixels.ilog2());
        // Pure red and blue round to 256, which would need symbols that baseline JPEG lacks.
        mean.min(Ints::splat(255))
    }
}

/// Writes the chroma that lies under one band of a luma unit.
#[device]
fn write_chroma(tile: Tile, unit: u32, slot: u32, band: u32, sums: [Sum; 8]) {
    let mcu @ Mcu { across, down, .. } = tile.layout.mcu;
    let (left, top) = (unit % across * 8 / across, unit / across % down * 8 / down);
    unrolled::<2>(|channel| {
        let chroma = tile.values_in_lanes(mcu.luma_units() + channel as u32, slot);
        unrolled::<8>(|x| {
            if (x as u32) < 8 / across {
                let sample = sums[x].chroma(channel, mcu.luma_units());
                chroma.set(8 * (top + band) + left + x as u32, sample.narrow());
            }
        });
    });
}
