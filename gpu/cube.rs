//! A 3D look-up table, with tetrahedral interpolation: four look-ups, and greys stay on the diagonal.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

/// A cube of colours. Red changes fastest, and each point is three floats and a spare word.
#[derive(Clone, Copy)]
pub struct Lattice<'a> {
    points: In<'a, Quad>,
    side: u32,
}

#[device]
impl<'a> Lattice<'a> {
    /// The cube with `side` points on an edge, at least 2, that starts at `start`.
    pub fn new(points: In<'a, Quad>, start: u32, side: u32) -> Self {
        Self {
            points: points.slice(start, side * side * side),
            side,
        }
    }

    /// The colour at a place, counted in points along each axis. Places outside move to the surface.
    pub fn interpolate(self, place: [Floats; 3]) -> [Floats; 3] {
        let (side, last) = (self.side as i32, (self.side - 1) as f32);
        let strides = [1, side, side * side];
        let mut corner = Ints::splat(0);
        let [red, green, blue] = array(|axis| {
            // A place on the border of two cells may take either, except at the far side.
            let inside = place[axis].clamp(0.0, f32::from_bits(last.to_bits() - 1));
            let cell = (inside - 0.5).round();
            corner = corner + cell * strides[axis];
            inside - cell.to_floats()
        });

        // From the near corner to the far one, along the axes in falling order of their fractions.
        let (most, least) = (
            red.at_least(green).at_least(blue),
            red.at_most(green).at_most(blue),
        );
        let middle = red
            .at_most(green)
            .at_least(red.at_least(green).at_most(blue));
        let stride = |axis: usize| Ints::splat(strides[axis]);
        let first = red
            .less(most)
            .select(green.less(most).select(stride(2), stride(1)), stride(0));
        let third = least
            .less(blue)
            .select(least.less(green).select(stride(0), stride(1)), stride(2));
        let far = corner + (1 + side + side * side);

        let (path, fractions) = ([corner + first, far - third, far], [most, middle, least]);
        let point = |index: Ints| -> [Floats; 3] {
            let words = self.points.gather_clamped(index);
            array(|channel| words[channel].as_floats())
        };
        let mut previous = point(corner);
        let mut sum = previous;
        gpu_unrolled::<3>(|leg| {
            let next = point(path[leg]);
            sum = array(|channel| {
                (next[channel] - previous[channel]).fma(fractions[leg], sum[channel])
            });
            previous = next;
        });
        sum
    }
}
