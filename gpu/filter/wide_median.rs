//! Medians of large windows, at a cost that grows with a window's side, not with its area.
//!
//! An item slides a window down a column. It keeps a guess, which is the last median, and a count of
//! the samples below it. Each step swaps one row of samples, and moves the guess until half are below.

use warpix_kernel::prelude::*;

use crate::surface::{Source, nearest_index};

/// Samples across and rows down that a block of [`of_bytes`] makes.
pub const STRIP: [u32; 2] = [64, 256];

/// The distance between levels and between columns, in a block's histograms. Neighbouring threads
/// want neighbouring banks, and a core wants one histogram in few cache lines.
const STRIDES: [u32; 2] = PerDevice {
    gpu: [STRIP[0], 1],
    cpu: [1, 256],
}
.here();

/// For opaque 8-bit images. Each column keeps a histogram of its window (Huang's method), whose
/// 16-bit counts allow a `side` of up to 255.
#[kernel(shared = 512 * STRIP[0])]
pub fn of_bytes(
    block: &mut Block<{ STRIP[0] as usize }>,
    source: Source,
    side: u32,
    out: Out2d<u8>,
) {
    let (format, radius, half) = (source.format, side as i32 / 2, side * side / 2);
    let (left, top) = (block.x() * STRIP[0], block.y() * STRIP[1]);
    let out = out.tile(
        left,
        top,
        STRIP[0].min(format.width * format.channels - left),
        STRIP[1],
    );
    let histograms = block.shared::<u16>(256 * STRIP[0]);
    block.fill(histograms.cast(), |_| Quad([0; 4]));

    block.for_each(out.width(), |column| {
        let (x, channel) = (
            ((left + column) / format.channels) as i32,
            (left + column) % format.channels,
        );
        let histogram = histograms.slice(column * STRIDES[1], 255 * STRIDES[0] + 1);
        let count = |level: u32| u32::from(histogram.get(level * STRIDES[0]));
        let (mut guess, mut below) = (0, 0u32);

        for step in 0..out.height() + side - 1 {
            let row = |step: i32| {
                source.rows.cast::<u8>().row(nearest_index(
                    top as i32 - radius + step,
                    source.rows.height(),
                ))
            };
            let (entering, leaving) = (row(step as i32), row(step as i32 - side as i32));
            repeat(side, |tap| {
                let sample = nearest_index(x - radius + tap as i32, format.width) * format.channels
                    + channel;
                let mut tally = |level: u8, change: u32| {
                    histogram.set(
                        u32::from(level) * STRIDES[0],
                        count(level.into()).wrapping_add(change) as u16,
                    );
                    below = below.wrapping_add(if u32::from(level) < guess { change } else { 0 });
                };
                tally(entering.get(sample), 1);
                tally(leaving.get(sample), u32::from(step >= side).wrapping_neg());
            });
            if let Some(y) = step.checked_sub(side - 1) {
                while below > half {
                    guess -= 1;
                    below -= count(guess);
                }
                while below + count(guess) <= half {
                    below += count(guess);
                    guess += 1;
                }
                out.set(column, y, guess as u8);
            }
        }
    });
}

/// The side of the largest square of samples that a block of [`of_floats`] has room to sort.
pub const LARGEST_SQUARE: u32 = 100;

/// The shared memory that a block of [`of_floats`] needs.
pub const fn shared_bytes(square: u32) -> u32 {
    6 * square * square + 64
}

/// For floats, which have too many values for a histogram. A block sorts one channel of a `square`
/// of pixels, and then works on their ranks, of which a window has each at most once.
#[kernel]
pub fn of_floats(block: &mut Block<128>, source: Source, side: u32, square: u32, out: Out2d<u8>) {
    let (format, tile, half) = (source.format, square - side + 1, side * side / 2);
    let (left, top, channel) = (
        block.x() / format.channels * tile,
        block.y() * tile,
        block.x() % format.channels,
    );
    let sample = |place: u16| {
        let along = |start: u32, offset: u16, len: u32| {
            nearest_index((start + u32::from(offset)) as i32 - side as i32 / 2, len)
        };
        let (x, y) = (
            along(left, place & 0xff, format.width),
            along(top, place >> 8, source.rows.height()),
        );
        source
            .rows
            .cast::<f32>()
            .get(x * format.channels + channel, y)
    };

    // A place is a column in its low byte, and a row in its high byte.
    let (values, places) = (
        block.shared::<f32>(square * square),
        block.shared::<u16>(square * square),
    );
    block.for_each_2d(square, square, |x, y| {
        places.set(y * square + x, (y << 8 | x) as u16);
        values.set(y * square + x, sample((y << 8 | x) as u16));
    });
    sort(block, values, places);
    let ranks = values.cast::<u32>().rows(square, square);
    block.for_each(places.len(), |rank| {
        let place = u32::from(places.get(rank));
        ranks.set(place & 0xff, place >> 8, rank);
    });

    block.for_each(tile.min(format.width - left), |x| {
        let (mut guess, mut below) = (0, 0);
        for y in 0..tile.min(out.height() - top) {
            if y > 0 {
                let (leaving, entering) = (
                    ranks.row(y - 1).slice(x, side),
                    ranks.row(y + side - 1).slice(x, side),
                );
                repeat(side, |tap| {
                    below = below + u32::from(entering.get(tap) < guess)
                        - u32::from(leaving.get(tap) < guess);
                });
            }
            let in_window = |rank: u32| {
                let place = u32::from(places.get(rank));
                u32::from(
                    ((place & 0xff).wrapping_sub(x) < side) & ((place >> 8).wrapping_sub(y) < side),
                )
            };
            while below > half {
                guess -= 1;
                below -= in_window(guess);
            }
            while below + in_window(guess) <= half {
                below += in_window(guess);
                guess += 1;
            }
            out.cast::<f32>().set(
                (left + x) * format.channels + channel,
                top + y,
                sample(places.get(guess)),
            );
        }
    });
}

/// A bitonic sort whose every comparison points one way, so that the length can be any.
#[device]
fn sort(block: &mut Block<128>, values: Shared<f32>, places: Shared<u16>) {
    let padded = values.len().next_power_of_two();
    for level in 0..padded.trailing_zeros() {
        for step in 0..level + 1 {
            let gap = 1 << (level - step);
            let flip = if step == 0 { 2 * gap - 1 } else { gap };
            block.for_each(padded / 2, |pair| {
                let low = 2 * pair - (pair & (gap - 1));
                let high = low ^ flip;
                if high < values.len() {
                    let swap = values.get(high) < values.get(low);
                    let (first, second) = if swap { (high, low) } else { (low, high) };
                    let entries: [_; 2] = array(|k| {
                        (
                            values.get([first, second][k]),
                            places.get([first, second][k]),
                        )
                    });
                    unrolled::<2>(|k| {
                        values.set([low, high][k], entries[k].0);
                        places.set([low, high][k], entries[k].1);
                    });
                }
            });
        }
    }
}
