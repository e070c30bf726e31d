//! Stage 6: upsamples the chroma, and converts YCbCr to RGB, with libjpeg's rounding.
//!
//! Where chroma has half the samples along an axis, a pixel takes three quarters of the nearest and
//! a quarter of the next (libjpeg's "fancy" upsampling). Where it has a quarter, they just repeat.
//! A thread makes [`PIXELS`] of a row. They wait in shared memory, so that stores are coalesced.

use warpix_kernel::lanes::pack_bytes;
use warpix_kernel::prelude::*;

use super::layout::Layout;
use super::{Doubt, Doubts, THREADS};

/// The pixels that a thread makes: three quads of them.
pub const PIXELS: u32 = 16;

#[device]
fn byte(words: &[u32], index: usize) -> i32 {
    (words[index / 4] >> (index % 4 * 8) & 0xFF) as i32
}

/// The samples that lie under the pixels of `group`, from index 1 on. Where they are to be
/// filtered across, they have a neighbour on each side, and sample `last` repeats past the edge.
#[device]
fn samples<const H: usize>(row: In<u8>, group: u32, last: u32) -> [i32; 18] {
    let words = match H {
        1 => row.cast::<Quad>().get(group).0,
        2 => cast([row.cast::<u64>().get(group), 0]),
        _ => [row.cast::<u32>().get(group), 0, 0, 0],
    };
    let mut samples = array(|k| byte(&words, k.wrapping_sub(1) % 16));
    if H == 2 {
        let first = 8 * group;
        samples[0] = row.get(first.saturating_sub(1)) as i32;
        samples[9] = row.get(last.min(first + 8)) as i32;
        if first + 7 > last {
            gpu_unrolled::<8>(|k| {
                if first + k as u32 > last {
                    samples[k + 1] = samples[9];
                }
            });
        }
    }
    samples
}

/// One chroma component for the pixels of `group` in row `y`, from 0 to 255.
#[device]
fn upsample<const H: usize, const V: u32>(
    plane: In2d<u8>,
    last: u32,
    group: u32,
    y: u32,
) -> [i32; 16] {
    let mut near = samples::<H>(plane.row(y / V), group, last);
    if V == 2 {
        let other = match y % 2 {
            0 => (y / 2).saturating_sub(1),
            _ => (y / 2 + 1).min(plane.height() - 1),
        };
        let far = samples::<H>(plane.row(other), group, last);
        near = array(|k| 3 * near[k] + far[k]);
    }
    // Ties round up and down in turn, so that they cause no drift.
    array(|x| {
        let nearest = near[x / H + 1];
        let across = || 3 * nearest + near[x / 2 + x % 2 * 2];
        match (H, V) {
            (2, 2) => (across() + 8 - x as i32 % 2) >> 4,
            (2, _) => (across() + 1 + x as i32 % 2) >> 2,
            (_, 2) => (nearest + 1 + y as i32 % 2) >> 2,
            _ => nearest,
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

/// For luma of `H` by `V` samples to each one of chroma. It fills the padding of `out` too.
#[kernel((H, V) in [(1, 1), (2, 1), (2, 2), (1, 2), (4, 1)], shared = 3 * 16 * THREADS)]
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
    let across = (out.width() / (3 * PIXELS)).max(1);
    let first = block.x() * THREADS;
    let count = THREADS.min(across * out.height() - first);
    let out = out.cast::<Quad>().flatten().slice(3 * first, 3 * count);
    let (last_group, last) = ((layout.size[0] - 1) / PIXELS, layout.chroma_len(0) - 1);

    let staged = block.shared::<Quad>(3 * THREADS);
    block.for_each(count, |i| {
        let (group, y) = (last_group.min((first + i) % across), (first + i) / across);
        let Quad(luma) = planes.cast::<Quad>().get(group, y);
        let cb = upsample::<H, V>(layout.plane(planes, 1), last, group, y);
        let cr = upsample::<H, V>(layout.plane(planes, 2), last, group, y);

        let mut words = [0; 12];
        gpu_unrolled::<4>(|part| {
            let pixels: [_; 4] = array(|k| {
                let x = 4 * part + k;
                rgb(byte(&luma, x), cb[x], cr[x])
            });
            let samples = pixels.as_flattened();
            unrolled::<3>(|word| {
                words[3 * part + word] = pack_bytes(array(|k| samples[4 * word + k]));
            });
        });
        unrolled::<3>(|quad| {
            staged.set(3 * i + quad as u32, Quad(array(|k| words[4 * quad + k])));
        });
    });
    block.fill(out, |i| staged.get(i));
}
