//! Warps that shrink and bend only a little, such as rotations and corrections of perspective.
//!
//! A block copies the rectangle of the source that its [`Tile`] draws on into shared memory, and each
//! lane interpolates from there. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::newton::reciprocal;
use super::texel::{Texel, to_rgb, to_word};
use super::tile::Tile;
use super::weights::Weights;
use super::windows::Windows;
use super::{over, stretch};
use crate::surface::{Pixel, Source, Target};

/// GPU threads in a block. With few, each makes enough pixels to pay for its start.
const THREADS: usize = 128;

/// What the host works out once for every tile.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Plan {
    /// What lies outside the source, in the texel's unit.
    pub background: Pixel,
    /// The filter.
    pub weights: Weights,
    /// The shrinking at which it starts to widen.
    pub widens_from: f32,
    /// The texels across and down that hold any tile's rectangle.
    pub staged: [u32; 2],
    /// Whether the warp has perspective.
    pub bends: bool,
}

/// A tile's part of the output, of which a lane makes `G` pixels at a time, one above another.
#[derive(Clone, Copy)]
struct Canvas<'a, const G: usize> {
    out: Target<'a>,
    corner: [u32; 2],
    size: [u32; 2],
    /// Where results wait, if they do.
    words: Option<Shared2d<'a, i32>>,
}

#[device]
impl<const G: usize> Canvas<'_, G> {
    /// A phase that stores what `pixels` makes of each column, given how far its top is from the tile's centre.
    fn draw(
        self,
        block: &mut Block<THREADS>,
        pixels: impl Fn(Floats, f32) -> [[Floats; 4]; G] + Sync,
    ) {
        let ([left, top], [width, height]) = (self.corner, self.size);
        let rows = height.min(self.out.rows.height() - top);
        block.for_each_2d(width / LANES, rows.div_ceil(G as u32), |x, y| {
            let (x, y) = (x * LANES, y * G as u32);
            let columns = Ints::numbers() + (x as i32 - width as i32 / 2);
            let pixels = pixels(columns.to_floats(), (y as i32 - height as i32 / 2) as f32);
            let Some(words) = self.words else {
                return self.out.set_pixels(left + x, 1, top + y, pixels[0]);
            };
            let words = words.window(0, y, width, G as u32);
            gpu_unrolled::<G>(|row| words.row(row as u32).set_run(x, cast(to_word(pixels[row]))));
        });
    }

    /// Stores the results that wait.
    fn finish(self, block: &mut Block<THREADS>) {
        let Some(words) = self.words else { return };
        let ([left, top], [width, height]) = (self.corner, self.size);
        let out = self.out.rows.cast().tile(left / 4, top, width / 4, height);
        block.for_each_2d(width / 4 / LANES, out.height(), |x, y| {
            if x * LANES < out.width() {
                let rgb = to_rgb(words.cast().row(y).get_lanes(x * LANES, 1));
                out.row(y).set_run(
                    x * LANES,
                    array(|lane| array::<_, 3>(|k| rgb[k].lane(lane))),
                );
            }
        });
    }
}

/// Each block makes a tile, with a filter that is `TAPS` wide, or `WIDE` where it shrinks. `G` texels
/// fill a quad. A lane takes as many pixels, which share their filter's width.
#[kernel((T, G) in [(i32, 4), (Quad, 1)], (TAPS, WIDE) in [(2, 3), (4, 5), (6, 7)], min_blocks = const { if G == 1 { 6 } else { [8, 6, 5][TAPS / 2 - 1] } })]
pub fn warp<T: Texel, const G: usize, const TAPS: usize, const WIDE: usize>(
    block: &mut Block<THREADS>,
    source: Source,
    plan: Plan,
    tiles: In2d<Tile>,
    out: Target,
) {
    let (tile, [pitch, rows]) = (tiles.get(block.x(), block.y()), plan.staged);
    let canvas = Canvas::<G> {
        out,
        corner: [block.x() * T::TILE[0], block.y() * T::TILE[1]],
        size: T::TILE,
        words: if T::WAITS {
            Some(block.shared_2d(T::TILE[0], T::TILE[1]))
        } else {
            None
        },
    };
    if tile.taps == 0 {
        canvas.draw(block, |_, _| {
            [array(|k| Floats::splat(plan.background[k])); G]
        });
        return canvas.finish(block);
    }

    let texels = block.shared::<T>(pitch * rows);
    let quads = texels.cast().rows(pitch / G as u32, rows);
    block.fill_rows(
        quads.window(0, 0, tile.sides[0] / G as u32, tile.sides[1]),
        |x, group| {
            let [left, top] = tile.corner;
            T::load(
                &source,
                left + (x * G as u32) as i32,
                top + 4 * group as i32,
            )
        },
    );

    let scales = |x: Floats, y: f32| tile.scales(x, y + (G - 1) as f32 / 2.0);
    let outlined = |x: Floats, y: f32, mut pixels: [[Floats; 4]; G]| {
        if tile.on_outline != 0 {
            let (places, scales) = (tile.places::<G>(x, y, plan.bends), scales(x, y));
            gpu_unrolled::<G>(|row| {
                pixels[row] = over(
                    pixels[row],
                    plan.background,
                    tile.coverage(places[row], scales),
                );
            });
        }
        pixels
    };
    if tile.taps == TAPS as u32 {
        let windows = Windows::new(texels, pitch, tile.origin);
        canvas.draw(block, |x, y| {
            let weights = |axis, t| plan.weights.plain::<TAPS>(axis, t);
            outlined(x, y, windows.means(tile.places(x, y, plan.bends), weights))
        });
    } else {
        let windows = Windows::new(texels, pitch, tile.origin);
        canvas.draw(block, |x, y| {
            let scales = scales(x, y);
            let steps: [Floats; 2] = array(|axis| {
                reciprocal(stretch(scales[axis], plan.widens_from) * (TAPS / 2) as f32)
            });
            let weights = |axis: usize, t| plan.weights.widened::<WIDE>(t, steps[axis]);
            outlined(x, y, windows.means(tile.places(x, y, plan.bends), weights))
        });
    }
    canvas.finish(block);
}
