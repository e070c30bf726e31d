//! Stage 6: upsamples the chroma, and converts YCbCr to RGB, with libjpeg's rounding.
//!
//! Where chroma has half the samples along an axis, a pixel takes three quarters of the nearest and
//! a quarter of the next (libjpeg's "fancy" upsampling). Where it has a quarter, they just repeat.
//! Cb and Cr are upsampled at once, as a **pair**: Cb in a word's low half, and Cr in its high one.
//!
//! A lane makes a **group** of 16 pixels in two rows. If chroma is halved downwards, those are an
//! odd row and the next, which lie between the same two rows of it.

use warpix_kernel::lanes::{Ints, LANES, Run};
use warpix_kernel::prelude::*;

use super::layout::Layout;
use super::{Doubt, Doubts, THREADS};

/// A block's share of the output, in groups across. A core takes whole rows.
pub const GROUPS: PerDevice<u32> = PerDevice { gpu: 32, cpu: 4096 };
/// The same in rows down: a **band**.
pub const ROWS: u32 = 2 * THREADS / GROUPS.gpu;
/// Whether the pixels wait in shared memory, so that stores are coalesced.
const IS_STAGED: bool = PerDevice {
    gpu: true,
    cpu: false,
}
.here();

/// The rows by which a core fetches the output ahead of its stores.
const AHEAD: u32 = 2;

/// A factor that puts a number in both halves of a pair.
const BOTH: i32 = 0x1_0001;

/// The bands that cover an image.
pub fn bands(layout: &Layout) -> u32 {
    (layout.size[1] + layout.sampling[1] - 1).div_ceil(ROWS)
}

/// The pairs of four samples of each component.
#[device]
fn pairs(cb: Ints, cr: Ints) -> [Ints; 4] {
    let halves = [cb.pick_bytes(cr, 0x5410), cb.pick_bytes(cr, 0x7632)];
    array(|k| (halves[k / 2] >> (k as u32 % 2 * 8)) & (0xFF * BOTH))
}

/// A row's words under each lane's group. Where they are to be filtered across, they have a
/// neighbour on each side, which holds any value past the ends.
#[device]
fn words<const H: usize>(row: In<u8>, group: u32, groups: u32) -> [Ints; 4] {
    let words = row.cast::<i32>();
    match H {
        1 => quads(row, group),
        4 => [cast(words.slice(group, LANES).cast::<Run<i32>>().get(0)); 4],
        _ if LANES == 1 || is_at_edge(group, groups) => {
            let first = (Ints::numbers() + group as i32) << 1;
            let index = |k: usize| (first + (k as i32 - 1)).max(Ints::splat(0));
            array(|k| words.slice(0, 2 * groups).gather_clamped(index(k)))
        }
        _ => {
            let words = words.slice(2 * group - 1, 2 * LANES + 2);
            Ints::from_quads(|lane| cast(words.slice(2 * lane as u32, 4).cast::<[i32; 4]>().get(0)))
        }
    }
}

/// Whether any lane has a row's first group or its last.
#[device]
fn is_at_edge(group: u32, groups: u32) -> bool {
    group == 0 || group + LANES >= groups
}

/// The 16 bytes of `row` under each lane's group.
#[device]
fn quads(row: In<u8>, group: u32) -> [Ints; 4] {
    row.cast::<Quad>().slice(group, LANES).get_lanes(0, 1)
}

/// The pairs of row `y` under each lane's group, with the one before and after if they are
/// to be filtered across.
#[device]
fn samples<const H: usize>(planes: In2d<u8>, layout: &Layout, group: u32, y: u32) -> [Ints; 16] {
    let groups = layout.size[0].div_ceil(16);
    let row = |component: u32| planes.row(layout.plane_top(component) + (y & layout.ring));
    let [cb, cr] = array(|k| words::<H>(row(1 + k as u32), group, groups));
    let fours: [_; 4] = array(|k| pairs(cb[k], cr[k]));
    let skipped = if H == 2 { 3 } else { 0 };
    let mut samples = array(|k| fours.as_flattened()[(k + skipped) % 16]);
    if H == 2 && is_at_edge(group, groups) {
        core::hint::cold_path();
        // The first sample and the last repeat past the edges.
        let first = (Ints::numbers() + group as i32) << 3;
        let count = Ints::splat(layout.chroma_len(0) as i32) - first;
        samples[0] = first.equals(Ints::splat(0)).select(samples[1], samples[0]);
        unrolled::<8>(|k| {
            let is_last = count.equals(Ints::splat(k as i32 + 1));
            samples[k + 2] = is_last.select(samples[k + 1], samples[k + 2]);
        });
    }
    samples
}

/// The pair of pixel `x` in a group's row `y`, from the `near` and the `far` row of samples. Each
/// half is signed, and has 8 fraction bits that are zero.
#[device]
fn upsample<const H: usize, const V: u32>([near, far]: [&[Ints; 16]; 2], x: usize, y: u32) -> Ints {
    let shift = 8 - 2 * (H == 2) as u32 - 2 * (V == 2) as u32;
    let blend = |near: Ints, far: Ints| (near << 1) + (near + far);
    let down = |k: usize| match V {
        2 => blend(near[k], far[k]) << shift,
        _ => near[k] << shift,
    };
    let sum = match H {
        2 => blend(down(x / 2 + 1), down(x / 2 + x % 2 * 2)),
        _ => down(x / H),
    };
    // Ties round up and down in turn, so that they cause no drift.
    let rounding = match (H, V) {
        (2, 2) => 8 - x as i32 % 2,
        (2, _) => 1 + x as i32 % 2,
        (_, 2) => 1 + y as i32 % 2,
        _ => 0,
    };
    (sum + ((rounding << shift) + 0x8000).wrapping_mul(BOTH)) & 0xFF00_i32.wrapping_mul(BOTH)
}

/// JFIF's matrix. For every input, these factors round as libjpeg's longer ones do. The results
/// are not yet clamped.
#[device]
pub(super) fn rgb(luma: Ints, pair: Ints) -> [Ints; 3] {
    let luma = (luma << 22) | (1 << 21);
    let dot = |cb: i16, cr: i16| pair.dot_pairs(Ints::splat(cast([cb, cr])));
    [
        (luma + dot(0, 22970)) >> 22,
        (luma - (dot(11277, 23401) >> 1)) >> 22,
        (luma + dot(29033, 0)) >> 22,
    ]
}

/// A group's row as three quads.
#[device]
fn interleave(luma: [Ints; 4], pair: impl Fn(usize) -> Ints) -> [[Ints; 4]; 3] {
    let words: [[Ints; 3]; 4] = array(|part| {
        let pixel = |k: usize| rgb(luma[part].field(8 * k as u32, 8), pair(4 * part + k));
        let pixels: [_; 4] = array(pixel);
        let samples = pixels.as_flattened();
        array(|word| Ints::pack_bytes(array(|k| samples[4 * word + k])))
    });
    cast(words)
}

/// Writes the bands from `first_band` on, for luma of `H` by `V` samples to each one of chroma.
#[kernel(
    (H, V) in [(1, 1), (2, 1), (2, 2), (1, 2), (4, 1)],
    shared = 3 * 16 * GROUPS.gpu * ROWS,
    // Two full rows of chroma need twice the registers.
    min_blocks = const { if H == 1 && V == 2 { 2 } else { 4 } },
)]
pub fn to_rgb<const H: usize, const V: u32>(
    block: &mut Block,
    planes: In2d<u8>,
    layout: Layout,
    first_band: u32,
    out: Out2d<u8>,
    doubts: Doubts,
) {
    if doubts.any_before(Doubt::Coefficient) {
        return;
    }
    let (left, groups) = (block.x() * GROUPS.here(), layout.size[0].div_ceil(16));
    let top = ((first_band + block.y()) * ROWS + 1) as i32 - V as i32;
    let clamp = |y: i32, height: u32| (y.max(0) as u32).min(height - 1);

    let (staged, out) = (block.shared_2d(3 * GROUPS.gpu, ROWS), out.cast::<Quad>());
    let across = match IS_STAGED {
        true => GROUPS.gpu,
        false => (groups - left).min(GROUPS.cpu).div_ceil(LANES),
    };
    // A core gains nothing from two rows that share no chroma.
    let rows = if IS_STAGED || V == 2 { 2 } else { 1 };
    block.for_each_2d(across, ROWS / rows, |x, item| {
        let (group, y) = (
            (left + x * LANES).min(groups - 1),
            top + (rows * item) as i32,
        );
        let chroma_row = |k: usize| {
            let row = clamp((y >> (V - 1)) + k as i32, layout.chroma_len(1));
            samples::<H>(planes, &layout, group, row)
        };
        let write_row = |k: usize, chroma: [&[Ints; 16]; 2]| {
            let y = y + k as i32;
            let luma = planes.row(clamp(y, layout.size[1]) & layout.ring);
            let quads = interleave(quads(luma, group), |x| {
                upsample::<H, V>(chroma, x, 1 - k as u32)
            });
            let (row, y) = (staged.row(rows * item + k as u32), y as u32);
            if IS_STAGED {
                write_groups(row, x, quads);
            } else if y < out.height() && 3 * (group + LANES) <= out.width() {
                let out = out.window(3 * group, y, 3 * LANES, 1);
                unrolled::<6>(|line| out.prefetch(4 * line as u32, AHEAD));
                write_groups(out.row(0), 0, quads);
            } else if y < out.height() {
                core::hint::cold_path();
                write_groups(row, 0, quads);
                for x in 3 * group..out.width() {
                    out.set(x, y, row.get(x - 3 * group));
                }
            }
        };
        if V == 2 {
            let chroma: [_; 2] = array(chroma_row);
            gpu_unrolled::<2>(|k| write_row(k, [&chroma[k], &chroma[1 - k]]));
        } else {
            unrolled::<{ 1 + IS_STAGED as usize }>(|k| write_row(k, [&chroma_row(k); 2]));
        }
    });

    if IS_STAGED {
        block.for_each_2d(GROUPS.gpu, ROWS / 2, |x, pair| {
            gpu_unrolled::<6>(|k| {
                let (x, row) = (x + k as u32 % 3 * GROUPS.gpu, 2 * pair + k as u32 / 3);
                let (to_x, to_y) = (3 * left + x, (top + row as i32) as u32);
                if (to_x < out.width()) & (to_y < out.height()) {
                    out.set(to_x, to_y, staged.get(x, row));
                }
            });
        });
    }
}

/// Writes each lane's group to `row`, from `group` on.
#[device]
fn write_groups(row: View<Quad, impl Writable>, group: u32, quads: [[Ints; 4]; 3]) {
    let row = row.slice(3 * group, 3 * LANES);
    unrolled::<3>(|q| row.set_lanes(q as u32, 3, quads[q]));
}
