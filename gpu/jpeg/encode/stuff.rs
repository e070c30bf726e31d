//! The last kernel: the chunks' bits become the scan's bytes, with a zero after each 0xFF.
//!
//! A chunk writes the bytes that start in it. So it skips its first few bits, and ends its last byte
//! with the first bits of the next chunk.
//!
//! A block finds where to write by summing over the chunks before its own. Every block does that
//! for itself, which saves a launch, and [`MOST_BLOCKS`] bounds how often.

use warpix_kernel::List;
use warpix_kernel::prelude::*;

use super::pack::{Packed, bits_from};

/// The most blocks worth launching. They share the chunks evenly.
pub const MOST_BLOCKS: u32 = 256;

const THREADS: usize = 192;

/// Whether plain bytes take a path of their own. A warp would nearly always take both.
const SKIPS_TESTS: PerDevice<bool> = PerDevice {
    gpu: false,
    cpu: true,
};

/// Where a chunk starts in the scan.
#[derive(Clone, Copy)]
struct Place {
    /// Bits before it, without stuffing. Only the remainder by 8 matters.
    bits: u32,
    /// Bytes that start before it, with stuffing.
    bytes: u64,
}

/// The bytes that start in one chunk.
#[derive(Clone, Copy)]
struct Share {
    /// The bit at which the first one starts.
    start: u32,
    /// How many also end in the chunk.
    whole: u32,
    /// The one that doesn't.
    straddling: Option<u8>,
    /// The length of all of them, with stuffing.
    len: u32,
}

#[device]
impl Place {
    /// The share of chunk `index`, which starts here. Moves on to the next chunk.
    fn take(&mut self, chunks: In<Packed>, index: u32) -> Share {
        let chunk = chunks.get(index);
        let start = self.bits.wrapping_neg() % 8;
        let own = chunk.bits.saturating_sub(start);
        let (whole, left) = (own / 8, own % 8);
        // Ones fill the scan's last byte.
        let next = if index + 1 < chunks.len() {
            chunks.get(index + 1).head
        } else {
            0xff
        };
        let straddling = (left != 0).then_some(((chunk.tail << 8 | next) >> left) as u8);

        let mut len = whole + straddling.map_or(0, |byte| 1 + (byte == 0xff) as u32);
        unrolled::<8>(|bit| {
            len += if bit as u32 == start {
                chunk.full_bytes[bit]
            } else {
                0
            }
        });
        self.bits = self.bits.wrapping_add(chunk.bits);
        self.bytes += u64::from(len);
        Share {
            start,
            whole,
            straddling,
            len,
        }
    }
}

/// Writes the scan's `length`, and the `scan` itself if it fits.
#[kernel(shared = 8 * THREADS)]
pub fn stuff(
    block: &mut Block<THREADS>,
    rows: In2d<u64>,
    chunks: In<Packed>,
    length: Out<u64>,
    scan: Out<u8>,
) {
    let [first, end] = array(|k| (block.x() + k as u32) * chunks.len() / block.grid()[0].max(1));
    let mut place = find_place(block, chunks, first);

    for index in first..end {
        let at = place.bytes;
        let share = place.take(chunks, index);
        if place.bytes <= scan.len().into() {
            let words = rows
                .row(index)
                .slice(0, chunks.get(index).bits.div_ceil(64));
            write_share(block, words, share, scan.slice(at as u32, share.len));
        }
    }
    if end == chunks.len() {
        block.fill(length, |_| place.bytes);
    }
}

/// Where chunk `index` starts. Each thread takes a run of the chunks before it.
#[device]
fn find_place(block: &mut Block<THREADS>, chunks: In<Packed>, index: u32) -> Place {
    let bytes = block.shared::<u64>(THREADS as u32);
    let run = |thread: u32| index * thread / THREADS as u32..index * (thread + 1) / THREADS as u32;
    let bits = block.scan(
        0,
        |a: u32, b| a.wrapping_add(b),
        |thread| {
            (
                run(thread).fold(0, |bits, earlier| bits + chunks.get(earlier).bits % 8),
                (),
            )
        },
        |thread, bits, ()| {
            let mut place = Place { bits, bytes: 0 };
            for earlier in run(thread) {
                place.take(chunks, earlier);
            }
            bytes.set(thread, place.bytes);
        },
    );
    let bytes = block.reduce(bytes.len(), 0, |a, b| a + b, |thread| bytes.get(thread));
    Place { bits, bytes }
}

/// A phase that writes `share` of `words`. An item takes eight bytes, and the last the straddling one.
#[device]
fn write_share(block: &mut Block<THREADS>, words: In<u64>, share: Share, out: Out<u8>) {
    let eights = share.whole.div_ceil(8);
    let measure = |item: u32| {
        // The bytes go to the low end, the first lowest, with zeros above.
        let (bytes, count) = if item < eights {
            let count = (share.whole - 8 * item).min(8);
            let bytes = bits_from(words, share.start + 64 * item).swap_bytes();
            (bytes & u64::MAX >> (64 - 8 * count), count)
        } else {
            share.straddling.map_or((0, 0), |byte| (byte.into(), 1))
        };
        let full = count_full(bytes);
        (count + full, (bytes, count, full))
    };
    block.append(
        &mut List::new(out),
        eights + 1,
        measure,
        |(bytes, count, full), out| {
            if SKIPS_TESTS.here() && count == 8 && full == 0 {
                return unrolled::<8>(|k| out.push((bytes >> (8 * k)) as u8));
            }
            unrolled::<8>(|k| {
                if (k as u32) < count {
                    let byte = (bytes >> (8 * k)) as u8;
                    out.push(byte);
                    if byte == 0xff {
                        out.push(0);
                    }
                }
            });
        },
    );
}

/// How many of the eight bytes are 0xFF.
#[device]
fn count_full(bytes: u64) -> u32 {
    const EACH: u64 = u64::MAX / 0xff;
    (((bytes & (0x7f * EACH)) + EACH) & bytes & (0x80 * EACH)).count_ones()
}
