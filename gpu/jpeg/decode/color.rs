//! Stage 6: upsamples the chroma, and converts YCbCr to RGB, with libjpeg's rounding.
//!
//! Where chroma has half the samples along an axis, a pixel takes three quarters of the nearest and
//! a quarter of the next (libjpeg's "fancy" upsampling). Where it has a quarter, they just repeat.
//!
//! A thread makes a **group** of 16 pixels in two rows. If chroma is halved downwards, those are an
//! odd row and the next, which lie between the same two rows of it. The pixels wait in shared
//! memory, so that stores are coalesced.

use warpix_kernel::lanes::pack_bytes;
use warpix_kernel::prelude::*;

use super::layout::Layout;
use super::{Doubt, Doubts, THREADS};

/// A block's share of the output, in groups across and in rows down.
const GROUPS: u32 = 32;
const ROWS: u32 = 2 * THREADS / GROUPS;

/// The blocks across and down that cover an image.
pub fn grid(layout: &Layout) -> [u32; 2] {
    let rows = layout.size[1] + layout.sampling[1] - 1;
    [layout.size[0].div_ceil(16 * GROUPS), rows.div_ceil(ROWS)]
}

#[device]
fn byte(words: &[u32], index: usize) -> i32 {
    (words[index / 4] >> (index % 4 * 8) & 0xFF) as i32
}

/// The samples of a row that lie under a group, from index 1 on. Where they are to be filtered
/// across, they have a neighbour on each side, and sample `last` repeats past the edge.
#[device]
fn samples<const H: usize>(row: In<u8>, group: u32, last: u32) -> [i32; 18] {
    let spread = |words: [u32; 4]| array(|k| byte(&words, k.wrapping_sub(1) % 16));
    match H {
        1 => spread(row.cast::<Quad>().get(group).0),
        4 => spread([row.cast::<u32>().get(group), 0, 0, 0]),
        _ => {
            let first = 8 * group;
            let (left, right) = (row.get(first.max(1) - 1), row.get(last.min(first + 8)));
            let inside = u64::MAX >> (8 * (first + 7).saturating_sub(last));
            let repeated = cast::<_, u64>([right as u32 * 0x0101_0101; 2]);
            let middle = row.cast::<u64>().get(group) & inside | repeated & !inside;
            let mut samples = spread(cast([middle, right as u64]));
            samples[0] = left as i32;
            samples
        }
    }
}

/// One chroma component for a group's row `y`, from the `near` and the `far` row of samples.
#[device]
fn upsample<const H: usize, const V: u32>(near: [i32; 18], far: [i32; 18], y: u32) -> [i32; 16] {
    let down = |k: usize| {
        if V == 2 {
            3 * near[k] + far[k]
        } else {
            near[k]
        }
    };
    // Ties round up and down in turn, so that they cause no drift.
    array(|x| {
        let across = || 3 * down(x / 2 + 1) + down(x / 2 + x % 2 * 2);
        match (H, V) {
            (2, 2) => (across() + 8 - x as i32 % 2) >> 4,
            (2, _) => (across() + 1 + x as i32 % 2) >> 2,
            (_, 2) => (down(x + 1) + 1 + y as i32 % 2) >> 2,
            _ => down(x / H + 1),
        }
    })
}

/// JFIF's matrix, with 16 fraction bits. The results are not yet clamped.
#[device]
fn rgb(luma: i32, cb: i32, cr: i32) -> [i32; 3] {
    let (luma, cb, cr) = ((luma << 16) + (1 << 15), cb - 128, cr - 128);
    [
        (luma + 91881 * cr) >> 16,
        (luma - 22554 * cb - 46802 * cr) >> 16,
        (luma + 116130 * cb) >> 16,
    ]
}

#[device]
fn interleave(Quad(luma): Quad, cb: [i32; 16], cr: [i32; 16]) -> [Quad; 3] {
    let mut words = [[0; 3]; 4];
    gpu_unrolled::<4>(|part| {
        let pixel = |x: usize| rgb(byte(&luma, x), cb[x], cr[x]);
        let pixels: [_; 4] = array(|k| pixel(4 * part + k));
        let samples = pixels.as_flattened();
        words[part] = array(|word| pack_bytes(array(|k| samples[4 * word + k])));
    });
    cast(words)
}

/// For luma of `H` by `V` samples to each one of chroma. It fills the padding of `out` too.
#[kernel(
    (H, V) in [(1, 1), (2, 1), (2, 2), (1, 2), (4, 1)],
    shared = 3 * 16 * GROUPS * ROWS,
    // Two full rows of each chroma component need twice the registers.
    min_blocks = const { if H == 1 && V == 2 { 2 } else { 4 } },
)]
pub fn to_rgb<const H: usize, const V: u32>(
    block: &mut Block,
    planes: In2d<u8>,
    layout: Layout,
    out: Out2d<u8>,
    doubts: Doubts,
) {
    if doubts.any_before(Doubt::Coefficient) {
        return;
    }
    let (left, top) = (block.x() * GROUPS, (block.y() * ROWS + 1) as i32 - V as i32);
    let (last_group, last) = ((layout.size[0] - 1) / 16, layout.chroma_len(0) - 1);
    let clamp = |y: i32, height: u32| (y.max(0) as u32).min(height - 1);

    let staged = block.shared_2d::<Quad>(3 * GROUPS, ROWS);
    block.for_each_2d(GROUPS, ROWS / 2, |x, pair| {
        let (group, y) = (last_group.min(left + x), top + 2 * pair as i32);
        let chroma_rows = |component: u32| -> [_; 2] {
            array(|k| {
                let row = clamp((y >> (V - 1)) + k as i32, layout.chroma_len(1));
                samples::<H>(planes.row(layout.plane_top(component) + row), group, last)
            })
        };
        let (cb, cr) = (chroma_rows(1), chroma_rows(2));
        gpu_unrolled::<2>(|k| {
            let luma = (planes.cast()).get(group, clamp(y + k as i32, layout.size[1]));
            let full = |rows: [_; 2]| upsample::<H, V>(rows[k], rows[1 - k], 1 - k as u32);
            let quads = interleave(luma, full(cb), full(cr));
            unrolled::<3>(|q| staged.set(3 * x + q as u32, 2 * pair + k as u32, quads[q]));
        });
    });

    let out = out.cast::<Quad>();
    block.for_each_2d(GROUPS, ROWS / 2, |x, pair| {
        gpu_unrolled::<6>(|k| {
            let (x, row) = (x + k as u32 % 3 * GROUPS, 2 * pair + k as u32 / 3);
            let (to_x, to_y) = (3 * left + x, (top + row as i32) as u32);
            if (to_x < out.width()) & (to_y < out.height()) {
                out.set(to_x, to_y, staged.get(x, row));
            }
        });
    });
}
