//! The four orientations that turn rows into columns. [`flip`](crate::flip) has the others.
//!
//! An item gathers the `N` output pixels that fill `C` quads. Neighbouring threads read
//! neighbouring source pixels, so loads are coalesced whichever way the image turns. The quads wait
//! in shared memory, and leave row by row, so stores are too. Memory bounds its speed.

use warpix_kernel::prelude::*;

/// A block's share of the output: groups of `N` pixels across, and rows down.
pub const TILE: [u32; 2] = [4, 64];

/// Where each output pixel comes from: `origin + x * across + y * down`.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Mapping {
    /// The source of the top left pixel.
    pub origin: [u32; 2],
    /// The source's step for one pixel to the right.
    pub across: [i32; 2],
    /// The source's step for one row down.
    pub down: [i32; 2],
    /// Pixels in a row of the output.
    pub width: u32,
}

#[device]
impl Mapping {
    fn source_of(&self, x: u32, y: u32) -> [u32; 2] {
        array(|axis| {
            self.origin[axis]
                .wrapping_add_signed(x as i32 * self.across[axis] + y as i32 * self.down[axis])
        })
    }
}

/// Moves pixels that are `C` of `Unit`. `N` is how many of `Unit` fill a quad.
#[kernel(
    (Unit, C, N) in [(u8, 1, 16), (u16, 1, 8), (u32, 1, 4), (u64, 1, 2), (Quad, 1, 1), (u8, 3, 16), (u16, 3, 8), (u32, 3, 4)],
    shared = 16 * (TILE[0] * C as u32 + 1) * TILE[1],
)]
pub fn orient<Unit: Portable, const C: usize, const N: usize>(
    block: &mut Block,
    source: In2d<u8>,
    mapping: Mapping,
    out: Out2d<u8>,
) {
    let (source, quads) = (source.cast::<[Unit; C]>(), TILE[0] * C as u32);
    let (left, top) = (block.x() * TILE[0] * N as u32, block.y() * TILE[1]);
    let out = out
        .cast::<Quad>()
        .tile(block.x() * quads, top, quads, TILE[1]);
    // An odd number of quads in a row keeps a column's stores in different banks.
    let staged = block.shared_2d::<Quad>(quads + 1, TILE[1]);

    block.for_each(TILE[0] * TILE[1], |item| {
        let (group, row) = (item / TILE[1], item % TILE[1]);
        let (x, y) = (left + group * N as u32, top + row);
        if row >= out.height() || group * C as u32 >= out.width() {
            return;
        }
        let pixels: [Quad; C] = if x + N as u32 <= mapping.width {
            let [from_x, from_y] = mapping.source_of(x, y);
            to_quads(
                source
                    .walk(from_x, from_y, mapping.across, N as u32)
                    .get_group::<N>(0),
            )
        } else {
            to_quads(array::<_, N>(|k| {
                let [from_x, from_y] = mapping.source_of((x + k as u32).min(mapping.width - 1), y);
                source.get(from_x, from_y)
            }))
        };
        unrolled::<C>(|quad| staged.set(group * C as u32 + quad as u32, row, pixels[quad]));
    });

    block.for_each_2d(quads, TILE[1], |x, y| {
        if (x < out.width()) & (y < out.height()) {
            out.set(x, y, staged.get(x, y));
        }
    });
}

#[device]
fn to_quads<Unit: Plain, const C: usize, const N: usize>(pixels: [[Unit; C]; N]) -> [Quad; C] {
    array(|quad| {
        cast(array::<Unit, N>(|k| {
            pixels[(quad * N + k) / C][(quad * N + k) % C]
        }))
    })
}
