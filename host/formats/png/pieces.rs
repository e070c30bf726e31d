//! A picture's rows, filtered and deflated in pieces that all cores share.
//!
//! Each piece ends on a byte and refers to no other, so together they are one zlib stream. Where
//! they are cut depends on the picture alone.

use flate2::{Compress, FlushCompress};
use rayon::prelude::*;

use super::filter::Filter;
use crate::{
    formats::deflate::Method,
    raster::{Depth, Raster},
};

/// Long enough that the repeats lost at its start don't show.
const PIECE_BYTES: usize = 512 << 10;
/// In a photograph one filter serves this many rows.
const ROWS_FOR_FILTER: usize = 8;

const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const EMPTY_LAST_BLOCK: [u8; 2] = [0x03, 0x00];

/// The parts of the zlib stream of `raster`.
pub fn compress(raster: &Raster, method: Option<Method>) -> Vec<Vec<u8>> {
    let (pixel, height) = (raster.pixel_type(), raster.size().height as usize);
    let row_bytes = raster.size().width as usize * pixel.bytes();
    let rows = PIECE_BYTES.div_ceil(row_bytes);
    let piece = |top: usize| {
        let above = top.min(1);
        let mut bytes =
            &raster.bytes()[(top - above) * row_bytes..height.min(top + rows) * row_bytes];
        let big_endian: Vec<u16>;
        if pixel.depth == Depth::U16 {
            big_endian = bytemuck::cast_slice(bytes)
                .iter()
                .copied()
                .map(u16::to_be)
                .collect();
            bytes = bytemuck::cast_slice(&big_endian);
        }
        let (above, bytes) = bytes.split_at(above * row_bytes);
        let filtered = filter(above, bytes, row_bytes, pixel.bytes(), method);
        Piece::new(&filtered, method)
    };
    let pieces: Vec<_> = (0..height)
        .into_par_iter()
        .step_by(rows)
        .map(piece)
        .collect();
    let checksum = pieces
        .iter()
        .fold(1, |sum, piece| piece.checksum_after(sum));
    let mut parts = Vec::from_iter(pieces.into_iter().map(|piece| piece.blocks));
    parts[0].splice(..0, ZLIB_HEADER);
    let last = parts.last_mut().expect("a picture has rows");
    last.extend(EMPTY_LAST_BLOCK.into_iter().chain(checksum.to_be_bytes()));
    parts
}

/// Each of the rows in `bytes` after the number of its filter. `above` is empty at the top.
fn filter(
    above: &[u8],
    bytes: &[u8],
    row_bytes: usize,
    pixel_bytes: usize,
    method: Option<Method>,
) -> Vec<u8> {
    let zeros = vec![0; row_bytes - above.len()];
    let mut above = if above.is_empty() { &zeros } else { above };
    let (mut filtered, mut filter) = (vec![0; bytes.len() + bytes.len() / row_bytes], Filter::None);
    let rows = bytes
        .chunks_exact(row_bytes)
        .zip(filtered.chunks_exact_mut(1 + row_bytes));
    for (index, (row, out)) in rows.enumerate() {
        let chooses = method
            .is_some_and(|method| method != Method::FixedTable || index % ROWS_FOR_FILTER == 0);
        if chooses {
            filter = Filter::best(above, row, pixel_bytes, &mut out[1..]);
        }
        out[0] = filter as u8;
        filter.apply(above, row, pixel_bytes, &mut out[1..]);
        above = row;
    }
    filtered
}

struct Piece {
    /// Deflate's blocks, none of them marked as the last.
    blocks: Vec<u8>,
    /// The Adler-32 sum and the count of the bytes that they hold.
    checksum: u32,
    length: usize,
}

impl Piece {
    fn new(bytes: &[u8], method: Option<Method>) -> Self {
        let blocks = match method {
            Some(Method::Search { level }) => search(bytes, level),
            Some(fixed) => Some(reopen(fixed.compress(bytes)))
                .filter(|blocks| blocks.len() < bytes.len())
                .unwrap_or_else(|| search(bytes, 0)),
            None => search(bytes, 0),
        };
        Self {
            blocks,
            checksum: simd_adler32::adler32(&bytes),
            length: bytes.len(),
        }
    }

    /// The sum of its bytes after others whose sum is `before`.
    fn checksum_after(&self, before: u32) -> u32 {
        const BASE: u64 = 65521;
        let halves = |sum: u32| (u64::from(sum & 0xFFFF), u64::from(sum >> 16));
        let ((low, high), (own_low, own_high)) = (halves(before), halves(self.checksum));
        let carried = low + BASE - 1;
        let high = (high + own_high + self.length as u64 % BASE * carried) % BASE;
        (high << 16 | ((own_low + carried) % BASE)) as u32
    }
}

fn search(bytes: &[u8], level: u8) -> Vec<u8> {
    let mut blocks = Vec::with_capacity(bytes.len() + bytes.len() / 8 + 64);
    Compress::new(flate2::Compression::new(level.into()), false)
        .compress_vec(bytes, &mut blocks, FlushCompress::Sync)
        .expect("any bytes can be deflated");
    assert!(
        blocks.len() < blocks.capacity(),
        "deflate outgrew its bound"
    );
    blocks.shrink_to_fit();
    blocks
}

/// The one block of a stream with the fixed table, made so that others can follow it.
fn reopen(mut stream: Vec<u8>) -> Vec<u8> {
    stream.truncate(stream.len() - size_of::<u32>());
    stream.drain(..ZLIB_HEADER.len());
    stream[0] &= !1;
    // An empty stored block brings the next one to a byte. Its header is three zeros, for which the
    // padding serves if it is as long. The block's end code, before that, ends in a one.
    if stream.last().is_some_and(|byte| byte.leading_zeros() < 3) {
        stream.push(0);
    }
    stream.extend([0, 0, 0xFF, 0xFF]);
    stream.shrink_to_fit();
    stream
}
