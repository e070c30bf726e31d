//! The orientations that keep rows as rows: mirrors, and half a turn.
//!
//! An item makes `C` quads, which are `N` whole pixels. Their source starts at any byte, so it reads
//! the aligned quads around them, and shifts those in registers. They leave through shared
//! memory, so that neighbouring threads store neighbouring quads. Memory bounds its speed.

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

/// Items in a block, across and down.
pub const TILE: [u32; 2] = [32, 8];

/// Moves pixels that are `C` of `Unit`. `N` is how many of `Unit` fill a quad.
#[kernel(
    (Unit, C, N) in [(u8, 1, 16), (u16, 1, 8), (u32, 1, 4), (u64, 1, 2), (Quad, 1, 1), (u8, 3, 16), (u16, 3, 8), (u32, 3, 4)],
    shared = if C == 1 { 0 } else { 16 * C as u32 * TILE[0] * TILE[1] },
)]
pub fn flip<Unit: Portable, const C: usize, const N: usize>(
    block: &mut Block,
    source: In2d<Quad>,
    flip: Flip,
    out: Out2d<Quad>,
) {
    let (left, top, quads) = (block.x() * TILE[0], block.y() * TILE[1], TILE[0] * C as u32);
    let out = out.tile(left * C as u32, top, quads, TILE[1]);
    let staged = block.shared_2d::<Quad>(quads, if C == 1 { 0 } else { TILE[1] });
    block.for_each_2d(TILE[0], TILE[1], |x, y| {
        if (x * (C as u32) < out.width()) & (y < out.height()) {
            let group = group::<Unit, C, N>(source, flip, left + x, top + y);
            match C {
                1 => out.set(x, y, group[0]),
                _ => staged.cast().set(x, y, group),
            }
        }
    });
    if C > 1 {
        block.for_each_2d(quads, TILE[1], |x, y| {
            if (x < out.width()) & (y < out.height()) {
                out.set(x, y, staged.get(x, y));
            }
        });
    }
}

/// Group `x` of the output's row `y`.
#[device]
fn group<Unit: Portable, const C: usize, const N: usize>(
    source: In2d<Quad>,
    flip: Flip,
    x: u32,
    y: u32,
) -> [Quad; C] {
    let row = source.row(flip.top.wrapping_add_signed(y as i32 * flip.down));
    let items = if flip.mirrored {
        -1 - x as i32
    } else {
        x as i32
    };
    let (first, skipped) = ((flip.edge / 16) as i32 + items * C as i32, flip.edge % 16);

    // What lies past either end of the row lands in the output's padding.
    let quad = |k: usize| row.get(((first + k as i32) as u32).min(row.len() - 1));
    let mut quads: [Quad; C] = array(quad);
    if skipped != 0 {
        quads = array(|k| {
            shifted(
                quads[k],
                if k + 1 < C { quads[k + 1] } else { quad(C) },
                skipped,
            )
        });
    }
    if flip.mirrored {
        let units: [[Unit; N]; C] = array(|quad| cast(quads[quad]));
        let mirrored = |unit: usize| {
            let from = (N - 1 - unit / C) * C + unit % C;
            units[from / N][from % N]
        };
        quads = array(|quad| cast(array::<Unit, N>(|k| mirrored(quad * N + k))));
    }
    quads
}

/// The sixteen bytes from byte `skipped` of `low` on, which end in `high`.
#[device]
fn shifted(low: Quad, high: Quad, skipped: u32) -> Quad {
    let words: [u32; 8] = cast([low, high]);
    // A choice between values, and not between places, keeps the words in registers.
    let pick = |bit: u32, stay: u32, moved: u32| if skipped & bit == 0 { stay } else { moved };
    let words: [u32; 6] = array(|k| pick(8, words[k], words[k + 2]));
    let words: [u32; 5] = array(|k| pick(4, words[k], words[k + 1]));
    Quad(array(|k| {
        ((u64::from(words[k + 1]) << 32 | u64::from(words[k])) >> (skipped % 4 * 8)) as u32
    }))
}
