//! Finds a plain border, and paints one.

use warpix_kernel::prelude::*;

use crate::surface::Source;

/// Pixels across and down that a block of [`find_content`] looks at.
pub const TILE: [u32; 2] = [256, 32];

/// Finds the pixels in which some channel is more than `tolerance` from the top left pixel's.
///
/// `extent` starts as zeros. It gets how far they reach from the left, top, right and bottom edge
/// towards the opposite one, so it stays zero if there are none.
#[kernel]
pub fn find_content(block: &mut Block, source: Source, tolerance: f32, extent: Out<u32>) {
    let (left, top) = (block.x() * TILE[0], block.y() * TILE[1]);
    let (width, height, border) = (
        source.format.width,
        source.rows.height(),
        source.pixel(0, 0),
    );
    let furthest = |a: [u32; 4], b: [u32; 4]| array(|edge| a[edge].max(b[edge]));
    let found = block.reduce(TILE[0] * TILE[1], [0; 4], furthest, |item| {
        let (x, y) = (
            (left + item % TILE[0]).min(width - 1),
            (top + item / TILE[0]).min(height - 1),
        );
        let (pixel, mut differs) = (source.pixel(x as i32, y as i32), false);
        unrolled::<4>(|k| differs |= (pixel[k] - border[k]).abs() > tolerance);
        if differs {
            [x + 1, y + 1, width - x, height - y]
        } else {
            [0; 4]
        }
    });
    block.for_each(1, |_| {
        unrolled::<4>(|edge| extent.atomic_max(edge as u32, found[edge]))
    });
}

/// Writes one quad of rows that repeat `pattern`, whose 48 bytes are whole pixels of any type.
#[kernel]
pub fn fill(at: Index, pattern: In<Quad>, out: Out2d<u8>) {
    out.cast().set(at.x, at.y, pattern.get(at.x % 3));
}
