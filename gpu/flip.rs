//! The orientations that keep rows as rows: mirrors, and half a turn.
//!
//! An item makes `C` quads, which are `N` whole pixels. Their source starts at any byte, so it reads
//! the aligned quads around them, and shifts those in registers. Memory bounds its speed.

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

/// Moves pixels that are `C` of `Unit`. `N` is how many of `Unit` fill a quad.
#[kernel((Unit, C, N) in [(u8, 1, 16), (u16, 1, 8), (u32, 1, 4), (u64, 1, 2), (Quad, 1, 1), (u8, 3, 16), (u16, 3, 8), (u32, 3, 4)])]
pub fn flip<Unit: Portable, const C: usize, const N: usize>(
    at: Index,
    source: In2d<u8>,
    flip: Flip,
    out: Out2d<u8>,
) {
    let row = source
        .cast::<Quad>()
        .row(flip.top.wrapping_add_signed(at.y as i32 * flip.down));
    let items = if flip.mirrored {
        -1 - at.x as i32
    } else {
        at.x as i32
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
    out.cast().set(at.x, at.y, quads);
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
