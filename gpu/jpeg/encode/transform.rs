//! The first kernel: a chunk's pixels become tokens.
//!
//! Each tile passes through three phases in shared memory, so samples and coefficients never reach
//! global memory. This kernel takes most of the encoder's time, and arithmetic bounds its speed.

use warpix_kernel::prelude::*;
use warpix_kernel::{Appendable, List};

use super::color;
use super::dct::{self, Scales};
use super::layout::{Layout, Mcu, TILE_UNITS, TILES_IN_CHUNK};
use super::tile::Tile;
use super::tokens::{self, SYMBOLS, Token};

/// An image, and the tables that make tokens of it.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Source<'a> {
    /// 8-bit grey or RGB.
    pub pixels: In2d<'a, u8>,
    /// For luma and for chroma.
    pub scales: In<'a, Scales>,
    /// [`Token::table`].
    pub tokens: In<'a, Token>,
    /// Pixels in a row, without its padding.
    pub width: u32,
    /// Rows of pixels.
    pub height: u32,
}

/// Fills one of `rows` with tokens for each block, and notes how many quads that took in `lengths`.
/// Adds the count of each symbol to `histogram`.
#[kernel(
    (ACROSS, DOWN, C) in [(1, 1, 1), (1, 1, 3), (2, 1, 3), (2, 2, 3)],
    shared = Tile::BYTES + 4 * (SYMBOLS + 8),
    min_blocks = if C == 1 || DOWN == 2 { 4 } else { 3 },
)]
pub fn transform<const ACROSS: u32, const DOWN: u32, const C: usize>(
    block: &mut Block<{ TILE_UNITS as usize }>,
    source: Source,
    rows: Out2d<Quad>,
    lengths: Out<u32>,
    histogram: Out<u32>,
) {
    let mcu = Mcu {
        across: ACROSS,
        down: DOWN,
        channels: C as u32,
    };
    let layout = Layout {
        mcu,
        width: source.width,
        height: source.height,
    };
    let (chunk, mut tile) = (block.x(), Tile::new(block, layout));
    let mut quads = List::new(rows.row(chunk));
    let counts = block.shared::<u32>(SYMBOLS + 1);
    block.fill(counts, |_| 0);

    const TILES: u32 = TILES_IN_CHUNK.here();
    gpu_unrolled::<{ TILES as usize }>(|index| {
        tile.first = (chunk * TILES + index as u32) * mcu.coded_in_tile();
        if tile.first >= layout.mcus() {
            return;
        }
        color::convert::<C, _>(block, source.pixels, tile);
        dct::quantize(block, source.scales, tile);
        if layout.has_outside_units() {
            tokens::blank_outside_units(block, tile);
        }
        tokens::tokenize(block, tile, source.tokens, &mut quads, counts);
    });

    block.for_each(SYMBOLS, |symbol| {
        if symbol == 0 {
            lengths.set(chunk, quads.count());
        }
        let count = counts.get(symbol);
        if count != 0 {
            histogram.atomic_add(symbol, count);
        }
    });
}
