//! Convolutions of opaque 8-bit images with small whole weights, as most typed matrices have.
//!
//! A block stages its tile so that a word holds four samples, one below the other, and one dot
//! product then takes four taps. Every fourth column of samples goes to the same plane, so that a
//! lane makes the four bytes of a word from runs of words. Shared memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::surface::{Source, nearest_bytes, nearest_index};

/// Words across a tile, and rows down it.
pub const TILE: u32 = 32;
/// Rows that an item stages, or makes.
const ROWS: usize = 8;
/// Words from one row of a plane to the next: room for 15 pixels at each side, and for a
/// crop that starts within a word.
const PITCH: u32 = TILE + 2 * 12;

/// Four taps, one below the other.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Taps {
    /// Their word's [`place`], for the tile's first sample or one of the next three.
    pub place: u32,
    /// Their weights, as signed bytes with the top one's lowest.
    pub weights: u32,
}

/// A matrix.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Window<'a> {
    /// A row for each of the four samples of a word.
    pub taps: In2d<'a, Taps>,
    /// Samples that the window reaches to each side.
    pub reach: u32,
    /// Rows that the window reaches up and down.
    pub radius: u32,
    /// What a weight of 1 stands for.
    pub unit: f32,
}

/// Where the word that starts at row `y` of sample `x` is staged.
#[inline(always)]
pub const fn place(x: u32, y: u32) -> u32 {
    (4 * y + x % 4) * PITCH + x / 4
}

/// The rows that are staged for a window of this radius.
const fn staged_rows(radius: u32) -> u32 {
    (TILE + radius / 2 * 4).next_multiple_of(ROWS as u32)
}

/// The shared memory that a block needs.
pub const fn shared_bytes(radius: u32) -> u32 {
    4 * place(0, staged_rows(radius))
}

/// Each lane's word of `row`, from word `first` on, with the edge pixel repeated.
#[device]
fn load(source: &Source, row: In<i32>, first: i32) -> Ints {
    let channels = source.format.channels as i32;
    let start = source.format.left as i32 * channels;
    let end = start + source.format.width as i32 * channels;
    if (4 * first >= start) & (4 * (first + LANES as i32) <= end) {
        return cast(row.get_run(first as u32));
    }
    let mut bytes = [0u8; 4 * LANES as usize];
    gpu_unrolled::<{ 4 * LANES as usize }>(|k| {
        let sample = 4 * first + k as i32;
        let channel = if channels == 3 {
            sample.rem_euclid(3)
        } else {
            0
        };
        let nearest = sample.max(start + channel).min(end - channels + channel);
        bytes[k] = row.cast().get(nearest as u32);
    });
    cast(bytes)
}

/// Each block makes a tile.
#[kernel(min_blocks = 6)]
pub fn convolve(block: &mut Block<128>, source: Source, window: Window, out: Out2d<i32>) {
    let (left, top) = (block.x() * TILE, block.y() * TILE);
    let start =
        (source.format.left * source.format.channels + 4 * left) as i32 - window.reach as i32;
    let words = TILE + (start as u32 % 4 + 2 * window.reach).div_ceil(4);
    let rows = staged_rows(window.radius);
    let staged = block.shared::<i32>(place(0, rows));
    block.for_each_2d(words.div_ceil(LANES), rows / ROWS as u32, |item, group| {
        let (x, y) = (item * LANES, group * ROWS as u32);
        let mut loaded = [Ints::splat(0); ROWS + 3];
        gpu_unrolled::<{ ROWS + 3 }>(|row| {
            let y = (top + y + row as u32) as i32 - window.radius as i32;
            let (y, first) = (
                nearest_index(y, source.rows.height()),
                (start >> 2) + x as i32,
            );
            source
                .rows
                .cast::<i32>()
                .prefetch((first + TILE as i32) as u32, y);
            loaded[row] = load(&source, source.rows.cast().row(y), first);
        });
        let to = staged.slice(place(4 * x, y), place(3, ROWS as u32 - 1) + LANES);
        let mut columns = [Ints::splat(0); 4];
        gpu_unrolled::<{ ROWS + 3 }>(|row| {
            unrolled::<4>(|k| {
                columns[k] = columns[k].pick_bytes(loaded[row], 0x4321 + 0x1000 * k as u32);
                if let Some(y) = row.checked_sub(3) {
                    to.set_run(place(k as u32, y as u32), cast(columns[k]));
                }
            });
        });
    });

    let out = out.tile(left, top, TILE, TILE);
    block.for_each_2d(TILE / LANES, TILE / ROWS as u32, |item, group| {
        let (x, y) = (item * LANES, group * ROWS as u32);
        let mut results = [[Floats::splat(0.0); 4]; ROWS];
        gpu_unrolled::<4>(|k| {
            let (taps, mut sums) = (window.taps.row(k as u32), [Ints::splat(0); ROWS]);
            for index in 0..taps.len() {
                let Taps {
                    place: start,
                    weights,
                } = taps.get(index);
                let words =
                    staged.slice(start + place(4 * x, y), place(0, ROWS as u32 - 1) + LANES);
                unrolled::<ROWS>(|row| {
                    let bytes: Ints = cast(words.get_run(place(0, row as u32)));
                    sums[row] = bytes.dot_signed_bytes(cast(weights), sums[row]);
                });
            }
            unrolled::<ROWS>(|row| results[row][k] = sums[row].to_floats() * window.unit);
        });
        gpu_unrolled::<ROWS>(|row| {
            if (x < out.width()) & (y + (row as u32) < out.height()) {
                (out.row(y + row as u32)).set_run(x, cast(nearest_bytes(results[row])));
            }
        });
    });
}
