//! Finds a plain border, and paints one.

use warpix_kernel::lanes::{Floats, Ints, LANES, Mask};
use warpix_kernel::prelude::*;

use crate::surface::{Samples, Source};

/// Groups of four samples across, and rows down, that a block of [`find_content`] looks at.
pub const TILE: PerDevice<[u32; 2]> = PerDevice {
    gpu: [256, 32],
    cpu: [4096, 16],
};
/// Rows for each item, whose loads overlap.
const ROWS: usize = 8;
/// The border's samples repeat after this many quads, whatever the channels.
const PERIOD: u32 = 3;

/// How far the content reaches from the left, top, right and bottom edge towards the opposite one.
type Extent = [u32; 4];

/// Finds the pixels in which some channel is more than `tolerance` from the top left pixel's.
///
/// `extent` is an [`Extent`] that starts as zeros, so it stays zero if there are none.
#[kernel(shared = 256)]
pub fn find_content(block: &mut Block, source: Source, tolerance: f32, extent: Out<u32>) {
    let (format, height, [across, down]) = (source.format, source.rows.height(), TILE.here());
    let (corner, border) = (source.pixel(0, 0), block.shared::<Quad>(PERIOD + LANES));
    block.fill(border.cast::<f32>(), |sample| {
        match sample % format.channels {
            0 => corner[0],
            1 if !format.straight_alpha | (format.channels == 4) => corner[1],
            2 => corner[2],
            _ => corner[3],
        }
    });

    let (start, end) = (
        format.left * format.channels,
        (format.left + format.width) * format.channels,
    );
    let (runs, furthest) = (across / LANES, |a: Extent, b: Extent| {
        array(|edge| a[edge].max(b[edge]))
    });
    let origin = [block.x() * across, block.y() * down];
    let found = block.reduce(runs * down / ROWS as u32, [0; 4], furthest, |item| {
        let first = origin[0] + item % runs * LANES;
        let top = origin[1] + item / runs * ROWS as u32;
        if (first >= format.quads()) | (top >= height) {
            return [0; 4];
        }
        let inside = array(|k| {
            let sample = (Ints::numbers() + first as i32) * 4 + k as i32;
            Ints::splat(start as i32 - 1).less(sample) & sample.less(Ints::splat(end as i32))
        });
        let border = cast(border.get_lanes(first % PERIOD, 1));
        let [columns, rows] =
            differences(source.quads(first, top as i32), border, inside, tolerance);
        if rows == 0 {
            return [0; 4];
        }
        // Until the end, the extent is in samples, and counts the rows that repeat the last.
        let (left, above) = (
            4 * first + columns.trailing_zeros(),
            top + rows.trailing_zeros(),
        );
        [
            4 * first + columns.ilog2() + 1 - start,
            top + rows.ilog2() + 1,
            end - left,
            height - above,
        ]
    });
    let in_pixels = |edge: usize| match edge % 2 {
        0 => found[edge].div_ceil(format.channels),
        _ => found[edge].min(height),
    };
    block.for_each(1, |_| {
        unrolled::<4>(|edge| extent.atomic_max(edge as u32, in_pixels(edge)))
    });
}

/// A bit for each column of samples, and one for each row, in which a sample is not the border's.
#[device]
fn differences(
    rows: [Samples; ROWS],
    border: Samples,
    inside: [Mask; 4],
    tolerance: f32,
) -> [u32; 2] {
    let (zero, tolerance) = (Floats::splat(0.0), Floats::splat(tolerance));
    let (mut widest, mut marked_rows, mut marked_columns) = ([zero; 4], 0, 0);
    unrolled::<ROWS>(|row| {
        let mut in_row = zero;
        unrolled::<4>(|k| {
            let gap = inside[k].select((rows[row][k] - border[k]).abs(), zero);
            (widest[k], in_row) = (gap.at_least(widest[k]), gap.at_least(in_row));
        });
        marked_rows |= u32::from(tolerance.less(in_row).any()) << row;
    });
    unrolled::<4>(|k| {
        let lanes = tolerance.less(widest[k]).bits();
        unrolled::<{ LANES as usize }>(|lane| {
            marked_columns |= (lanes >> lane & 1) << (4 * lane + k)
        });
    });
    [marked_columns, marked_rows]
}

/// Writes one quad of rows that repeat `pattern`, whose 48 bytes are whole pixels of any type.
#[kernel]
pub fn fill(at: Index, pattern: In<Quad>, out: Out2d<u8>) {
    out.cast().set(at.x, at.y, pattern.get(at.x % 3));
}
