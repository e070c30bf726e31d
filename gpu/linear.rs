//! Takes float pixels through tone curves, to linear light or back.

use warpix_kernel::lanes::LANES;
use warpix_kernel::prelude::*;

use crate::curve::{CUBIC, cubic};
use crate::pixels::{Image, Pixels};

/// A lane takes a group of pixels. `tables` are spaced as [`CUBIC`]: red's, green's and blue's.
#[kernel]
pub fn apply_curves(at: Index, source: Image, tables: In<Quad>, out: Out2d<u8>) {
    let tables: [_; 3] =
        array(|color| tables.slice(color as u32 * CUBIC.entries(), CUBIC.entries()));
    let mut pixels =
        Pixels::<f32>::load(source.rows.cast().row(at.y), at.x * LANES, source.channels);
    pixels.map_color(|_, color| array(|k| cubic(tables[k], color[k])));
    pixels.store(out.cast().row(at.y), at.x * LANES, source.channels);
}
