//! Stage 1: turns the scan's bytes into plain bits.
//!
//! In the file a 0xFF of data has a zero stuffed after it, and any other 0xFF starts a marker. A
//! byte's new place depends on how many were dropped before it, which is a prefix sum: [`tally`]
//! counts each chunk, and [`compact`] adds up the chunks before its own and moves the bytes.

use warpix_kernel::prelude::*;

use super::{Doubt, Doubts, Summary, THREADS, join};

/// The quads that one block takes.
pub const CHUNK: u32 = THREADS;

/// What pads the scan to whole quads, at least once. Before a marker it means nothing.
pub const FILL: u8 = 0xFF;

/// The zero bits after the stream reach to the end of this many quads, for readers that look ahead.
pub const SLACK: u32 = 2;

/// What a stretch of the scan holds.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Tally {
    bytes: u32,
    restarts: u32,
    /// 1 if it holds a marker that ends the scan. Nothing after that counts.
    ends: u32,
}

#[device]
impl Summary for Tally {
    const NOTHING: Self = Self {
        bytes: 0,
        restarts: 0,
        ends: 0,
    };

    fn then(self, next: Self) -> Self {
        let next = if self.ends == 0 { next } else { Self::NOTHING };
        Self {
            bytes: self.bytes + next.bytes,
            restarts: self.restarts + next.restarts,
            ends: self.ends | next.ends,
        }
    }
}

/// Sixteen bytes of the scan, with masks that have a bit for each.
#[derive(Clone, Copy)]
struct Piece {
    bytes: Quad,
    data: u32,
    /// The second bytes of restart markers.
    restarts: u32,
}

/// A bit for each of the sixteen bytes that equals `pattern` in the bits of `mask`.
#[device]
fn find(Quad(words): Quad, pattern: u8, mask: u8) -> u32 {
    const EACH: u32 = 0x0101_0101;
    let mut found = 0;
    unrolled::<4>(|k| {
        let differences = (words[k] ^ (EACH * pattern as u32)) & (EACH * mask as u32);
        let tops = !(((differences & (EACH * 0x7F)) + EACH * 0x7F) | differences) & (EACH * 0x80);
        // The product gathers the four top bits in its highest four.
        found |= tops.wrapping_mul(0x0020_4081) >> 28 << (4 * k);
    });
    found
}

/// The bits below the lowest one of `mask`, or all if there is none.
#[device]
fn before_first(mask: u32) -> u32 {
    !mask & mask.wrapping_sub(1)
}

#[device]
fn classify(scan: In<Quad>, index: u32) -> (Tally, Piece) {
    if index >= scan.len() {
        let (bytes, data, restarts) = (Quad([0; 4]), 0, 0);
        let piece = Piece {
            bytes,
            data,
            restarts,
        };
        return (Tally::NOTHING, piece);
    }
    let (bytes, singly, first) = (scan.get(index), scan.cast::<u8>(), 16 * index);
    let previous = if index == 0 { 0 } else { singly.get(first - 1) };
    let next = singly.get((first + 16).min(singly.len() - 1));

    let (ff, zero) = (find(bytes, 0xFF, 0xFF), find(bytes, 0, 0xFF));
    let after_ff = (ff << 1 | (previous == 0xFF) as u32) & 0xFFFF;
    let before_zero = zero >> 1 | ((next == 0) as u32) << 15;
    let restarts = after_ff & find(bytes, 0xD0, 0xF8);
    let ends = after_ff & !(zero | ff | restarts);

    let inside = before_first(ends) & 0xFFFF;
    let piece = Piece {
        bytes,
        data: inside & (ff & before_zero | !ff & !after_ff),
        restarts: inside & restarts,
    };
    let tally = Tally {
        bytes: piece.data.count_ones(),
        restarts: piece.restarts.count_ones(),
        ends: (ends != 0) as u32,
    };
    (tally, piece)
}

/// Counts each chunk of `scan`. As the first kernel, it also clears the doubts.
#[kernel]
pub fn tally(block: &mut Block, scan: In<Quad>, chunks: Out<Tally>, doubts: Doubts) {
    let chunk = block.x();
    let count = |i: u32| classify(scan, chunk * CHUNK + i);
    let total = block.scan(Tally::NOTHING, Tally::then, count, |_, _, _| {});
    block.for_each(1, |_| chunks.set(chunk, total));
    if chunk == 0 {
        block.fill(doubts.0, |_| 0);
    }
}

/// Writes the data to `words`, the first bit of each highest, and to `stops` the bit at which each
/// restart interval ends. One more stop follows those: the end of the data.
#[kernel(shared = 16 * CHUNK)]
pub fn compact(
    block: &mut Block,
    scan: In<Quad>,
    chunks: In<Tally>,
    words: Out<Quad>,
    stops: Out<u32>,
    doubts: Doubts,
) {
    let (chunk, staged) = (block.x(), block.shared::<u8>(16 * CHUNK));
    let earlier = join(block, chunk, |i| chunks.get(i));
    let intervals = stops.len() - 1;

    let place = |i: u32, before: Tally, piece: Piece| {
        if earlier.ends | before.ends != 0 {
            return;
        }
        let mut next = before.bytes;
        gpu_unrolled::<16>(|k| {
            if piece.data >> k & 1 != 0 {
                staged.set(next, (piece.bytes.0[k / 4] >> (k % 4 * 8)) as u8);
                next += 1;
            }
        });

        let before = earlier.then(before);
        let (mut markers, mut interval) = (piece.restarts, before.restarts);
        while markers != 0 && interval < intervals {
            let bytes = before.bytes + (piece.data & before_first(markers)).count_ones();
            stops.set(interval, 8 * bytes);
            let at = 16 * (chunk * CHUNK + i) + markers.trailing_zeros();
            let number = scan.cast::<u8>().get(at) as u32 % 8;
            doubts.raise_if(number != interval % 8, Doubt::Markers);
            (markers, interval) = (markers & (markers - 1), interval + 1);
        }
    };
    let count = |i: u32| classify(scan, chunk * CHUNK + i);
    let all = earlier.then(block.scan(Tally::NOTHING, Tally::then, count, place));

    // Reversing the bytes of each word puts its bits in the stream's order.
    let write = |at: u32, byte: u8| words.cast::<u8>().set(at ^ 3, byte);
    block.for_each(all.bytes - earlier.bytes, |i| {
        write(earlier.bytes + i, staged.get(i));
    });

    if chunk == chunks.len() - 1 {
        block.for_each(16 * SLACK - all.bytes % 16, |i| write(all.bytes + i, 0));
        block.for_each(1, |_| {
            // Some cameras put a marker after the last interval too.
            if all.restarts == intervals - 1 {
                stops.set(all.restarts, 8 * all.bytes);
            } else {
                doubts.raise_if(all.restarts != intervals, Doubt::Markers);
            }
            stops.set(intervals, 8 * all.bytes);
        });
    }
}
