//! The orientations that keep rows as rows: mirrors, and half a turn.
//!
//! A lane makes a group of `C` quads, which are whole pixels. Their source starts at any byte, so it reads
//! the aligned quads around them, and shifts those in registers. On a GPU they leave through shared
//! memory, so that neighbouring threads store neighbouring quads. Memory bounds its speed.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

/// Where the output's rows come from.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Flip {
    /// The byte of a source row at which the output's row starts, or if `mirrored` ends.
    pub edge: u32,
    /// Whether left and right swap.
    pub mirrored: bool,
    /// The source of the top row.
    pub top: u32,
    /// The source's step for one row down.
    pub down: i32,
}

/// Groups in a block, across and down.
pub const TILE: PerDevice<[u32; 2]> = PerDevice {
    gpu: [32, 8],
    cpu: [1024, 8],
};

/// Each lane's quad.
type Words = [Ints; 4];

/// Moves pixels that are `C` of `Unit`.
#[kernel(
    (Unit, C) in [(u8, 1), (u16, 1), (u32, 1), (u64, 1), (Quad, 1), (u8, 3), (u16, 3), (u32, 3)],
    shared = if C == 1 { 0 } else { 16 * C as u32 * TILE.gpu[0] * TILE.gpu[1] },
)]
pub fn flip<Unit: Portable, const C: usize>(
    block: &mut Block,
    source: In2d<Quad>,
    flip: Flip,
    out: Out2d<Quad>,
) {
    let ([across, down], stride, is_staged) = (TILE.here(), C as u32, C > 1 && LANES == 1);
    let (left, top) = (block.x() * across, block.y() * down);
    let out = out.tile(left * stride, top, across * stride, down);
    let staged = block.shared_2d::<Quad>(across * stride, if is_staged { down } else { 0 });
    block.for_each_2d(across / LANES, down, |item, y| {
        let x = item * LANES;
        if (x * stride < out.width()) & (y < out.height()) {
            let groups = groups::<Unit, C>(source, flip, left + x, top + y);
            unrolled::<C>(|k| match is_staged {
                true => staged
                    .row(y)
                    .set_lanes(x * stride + k as u32, stride, groups[k]),
                false => out
                    .row(y)
                    .set_lanes(x * stride + k as u32, stride, groups[k]),
            });
        }
    });
    if is_staged {
        block.for_each_2d(across * stride, down, |x, y| {
            if (x < out.width()) & (y < out.height()) {
                out.set(x, y, staged.get(x, y));
            }
        });
    }
}

/// The groups of the output's row `y`, from `x` on.
#[device]
fn groups<Unit, const C: usize>(source: In2d<Quad>, flip: Flip, x: u32, y: u32) -> [Words; C] {
    let row = source.row(flip.top.wrapping_add_signed(y as i32 * flip.down));
    // A mirror counts down from -1.
    let groups = (Ints::numbers() + x as i32) ^ -i32::from(flip.mirrored);
    let (first, skipped) = (groups * C as i32 + (flip.edge / 16) as i32, flip.edge % 16);

    // What lies past either end of the row lands in the output's padding.
    let quad = |k: usize| row.gather_clamped(first + k as i32);
    let mut quads: [Words; C] = array(quad);
    if skipped != 0 {
        let next = |k: usize| if k + 1 < C { quads[k + 1] } else { quad(C) };
        quads = array(|k| shifted(quads[k], next(k), skipped));
    }
    if flip.mirrored {
        quads = array(|quad| array(|word| mirrored::<Unit, C>(&quads, 4 * quad + word)));
    }
    quads
}

/// One word of a group, once its pixels are in the opposite order.
#[device]
fn mirrored<Unit, const C: usize>(group: &[Words; C], word: usize) -> Ints {
    let pixel = C * size_of::<Unit>();
    let from: [usize; 4] = array(|k| {
        let byte = 4 * word + k;
        16 * C - pixel - byte / pixel * pixel + byte % pixel
    });
    let (word, place) = (
        |k: usize| group[from[k] / 16][from[k] / 4 % 4],
        |k: usize| from[k] as u32 % 4,
    );
    let pair = |k: usize| word(k).pick_bytes(word(k + 1), 0x40 + 0x10 * place(k + 1) + place(k));
    match size_of::<Unit>() {
        1 => pair(0).pick_bytes(pair(2), 0x5410),
        2 => word(0).pick_bytes(word(2), 0x5410 + 0x1100 * place(2) + 0x11 * place(0)),
        _ => word(0),
    }
}

/// The sixteen bytes from byte `skipped` of `low` on, which end in `high`.
#[device]
pub(crate) fn shifted(low: Words, high: Words, skipped: u32) -> Words {
    let words: [Ints; 8] = cast([low, high]);
    // A choice between values, and not between places, keeps the words in registers.
    let pick = |bit: u32, stay: Ints, moved: Ints| if skipped & bit == 0 { stay } else { moved };
    let words: [Ints; 6] = array(|k| pick(8, words[k], words[k + 2]));
    let words: [Ints; 5] = array(|k| pick(4, words[k], words[k + 1]));
    array(|k| words[k].pick_bytes(words[k + 1], 0x3210 + 0x1111 * (skipped % 4)))
}
