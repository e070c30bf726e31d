//! Finds a plain border, and adds one.

use warpix_kernel::lanes::{Floats, Ints, LANES, LANES_ON, Mask};
use warpix_kernel::prelude::*;

use crate::flip::shifted;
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

/// Quads in a pattern: its period, from which any lane can start.
pub const PATTERN_QUADS: usize = (PERIOD + LANES_ON.cpu) as usize;

/// Where an image lies on a canvas. Columns are counted in bytes.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Place {
    /// Its first column.
    pub left: i32,
    /// The column after its last.
    pub right: i32,
    /// Its first row.
    pub top: u32,
    /// From a column of the canvas to the same byte in the image's rows.
    pub shift: i32,
}

/// Puts `source` on a canvas whose rows repeat `pattern`. A lane writes one quad.
#[kernel]
pub fn extend(at: Index, source: In2d<Quad>, place: Place, pattern: In<Quad>, out: Out2d<Quad>) {
    let (first, y) = (at.x * LANES, at.y.wrapping_sub(place.top));
    let mut words = pattern.get_lanes(first % PERIOD, 1);
    if y < source.height() {
        let (quads, row) = (Ints::numbers() + first as i32, source.row(y));
        // What lies past either end of the row is masked.
        let [low, high] = array(|k| row.gather_clamped(quads + ((place.shift >> 4) + k as i32)));
        let image = shifted(low, high, place.shift as u32 % 16);
        let (before, after) = (
            Ints::splat(place.left - 1) - quads * 16,
            Ints::splat(place.right) - quads * 16,
        );
        unrolled::<16>(|byte| {
            let (word, column) = (byte / 4, Ints::splat(byte as i32));
            let inside = before.less(column) & column.less(after);
            let taken = words[word].pick_bytes(image[word], 0x3210 + (4 << (byte % 4 * 4)));
            words[word] = inside.select(taken, words[word]);
        });
    }
    out.row(at.y).set_lanes(first, 1, words);
}
