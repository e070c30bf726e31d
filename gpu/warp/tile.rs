//! Where each tile of the output lies in the source.
//!
//! Only its centre is found in `f64`. Places are counted from a pixel near there, so they stay small,
//! and an `f32` holds them to about a millionth of a pixel. The whole number nearest to a place is the
//! first tap of its window.

use warpix_kernel::glam::DMat3;
use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::coverage;
use super::local::Local;
use super::newton::square_root;
use crate::curve::polynomial;

/// Room for rounding, at each side of a rectangle.
pub const SLACK: f64 = 0.02;
/// The most that [`Local::bending`] may be over a tile. Four terms then divide by it precisely.
pub const MOST_BENDING: f64 = 0.005;

/// All that the tiles depend on.
#[derive(Clone, Copy, PartialEq, Argument)]
#[repr(C, align(8))]
pub struct Tiling {
    /// Takes a point of the output, where a pixel's centre is at a half, to the source.
    pub to_source: DMat3,
    /// A tile's width and height.
    pub size: [u32; 2],
    /// The source's.
    pub source: [u32; 2],
    /// The pixels of each row that come before the source.
    pub left: u32,
    /// The filter's width.
    pub taps: u32,
    /// A tile that may shrink by more than this gets one more tap.
    pub widens_from: f32,
}

/// A tile, and the rectangle of the source that it draws on. A pair has a value for each axis.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Tile {
    /// The rectangle's first pixel.
    pub(super) corner: [i32; 2],
    /// The rectangle's sides, which are multiples of 4.
    pub(super) sides: [u32; 2],
    /// Where the place 0 is in the rectangle.
    pub(super) origin: [i32; 2],
    /// The side of a pixel's window, or 0 if the rectangle misses the source.
    pub(super) taps: u32,
    /// 1 if the rectangle crosses the source's outline.
    pub(super) on_outline: u32,
    /// The [`Local`] at the tile's centre.
    place: [f32; 2],
    bend: [f32; 2],
    slopes: [[f32; 2]; 2],
    /// How far a pixel at the place 0 is after the source's start, and before its end.
    margins: [[f32; 2]; 2],
}

/// Finds each tile.
#[kernel]
pub fn locate(at: Index, tiling: Tiling, tiles: Out2d<Tile>) {
    let around: [f64; 2] = array(|k| f64::from(tiling.size[k] / 2));
    let centre = array(|k| f64::from([at.x, at.y][k] * tiling.size[k]) + around[k] + 0.5);
    let local = Local::at(tiling.to_source, centre);
    let shrinks = |axis: usize| {
        let [across, down] = local.steepest(axis, around);
        across * across + down * down > f64::from(tiling.widens_from * tiling.widens_from)
    };
    let taps = tiling.taps + u32::from(shrinks(0) | shrinks(1));
    let half = taps as f32 / 2.0;

    // Any far place is as good as another.
    let place: [f64; 2] = array(|axis| local.place[axis].clamp(-1e9, 1e9) - f64::from(half));
    let first_taps = |way: f64| -> [i32; 2] {
        array(|axis| {
            Float::floor(place[axis] + way * (local.reach(axis, around) + SLACK) + 0.5) as i32
        })
    };
    let (mut corner, middle, last) = (first_taps(-1.0), first_taps(0.0), first_taps(1.0));
    corner[0] -= (corner[0] + tiling.left as i32) & 3;
    let sides = array(|axis| ((last[axis] - corner[axis]) as u32 + taps).next_multiple_of(4));

    let lens: [i32; 2] = cast(tiling.source);
    let end = |axis: usize| corner[axis] + sides[axis] as i32;
    let crosses = |axis: usize| (corner[axis] < 0) | (end(axis) > lens[axis]);
    let misses = |axis: usize| (end(axis) <= 0) | (corner[axis] >= lens[axis]);
    let tile = Tile {
        corner,
        sides,
        origin: array(|axis| middle[axis] - corner[axis]),
        taps: if misses(0) | misses(1) { 0 } else { taps },
        on_outline: u32::from(crosses(0) | crosses(1)),
        place: array(|axis| (place[axis] - f64::from(middle[axis])) as f32),
        bend: array(|k| local.bend[k] as f32),
        slopes: array(|axis| array(|k| local.slopes[axis][k] as f32)),
        margins: array(|axis| {
            [
                middle[axis] as f32 + half,
                (lens[axis] - middle[axis]) as f32 - half,
            ]
        }),
    };
    tiles.set(at.x, at.y, tile);
}

#[device]
impl Tile {
    /// The places of `ROWS` pixels, down from the one that is `x`, `y` from the centre.
    pub(super) fn places<const ROWS: usize>(
        &self,
        x: Floats,
        y: f32,
        bends: bool,
    ) -> [[Floats; 2]; ROWS] {
        let y = |row: usize| if row == 0 { y } else { y + row as f32 };
        let centre = |axis: usize| Floats::splat(self.place[axis]);
        if !bends {
            return array(|row| array(|axis| dot(self.slopes[axis], x, y(row), centre(axis))));
        }
        array(|row| {
            let nearness = self.nearness(x, y(row));
            array(|axis| {
                dot(self.slopes[axis], x, y(row), Floats::splat(0.0)).fma(nearness, centre(axis))
            })
        })
    }

    /// `1 / (1 + bend·d)`.
    fn nearness(&self, x: Floats, y: f32) -> Floats {
        polynomial(
            dot(self.bend, x, y, Floats::splat(0.0)),
            [1.0, -1.0, 1.0, -1.0],
        )
    }

    /// How far each coordinate of the source can move in one pixel of the output, at `x`, `y` from the centre.
    pub(super) fn scales(&self, x: Floats, y: f32) -> [Floats; 2] {
        let nearness = self.nearness(x, y);
        array(|axis| {
            let (slopes, offset) = (
                self.slopes[axis],
                dot(self.slopes[axis], x, y, Floats::splat(0.0)) * nearness,
            );
            let [across, down] = array(|k| polynomial(offset, [slopes[k], -self.bend[k]]));
            square_root(across.fma(across, down * down)) * nearness
        })
    }

    /// How much of the pixel at `place` the source covers.
    pub(super) fn coverage(&self, place: [Floats; 2], scales: [Floats; 2]) -> Floats {
        let [wide, tall] = array(|axis| {
            let [after, before] = self.margins[axis];
            coverage(
                place[axis] + after,
                Floats::splat(before) - place[axis],
                scales[axis],
            )
        });
        wide * tall
    }
}

/// The product with `x` comes first, as the pixels of a column share it.
#[device]
fn dot([across, down]: [f32; 2], x: Floats, y: f32, addend: Floats) -> Floats {
    Floats::splat(y).fma(Floats::splat(down), x.fma(Floats::splat(across), addend))
}
