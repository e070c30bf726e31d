//! A perspective warp as seen from one point, with bounds on what it does near there.

use warpix_kernel::glam::DMat3;
use warpix_kernel::prelude::*;

/// The output's point `d` away comes from `place + slopes·d / (1 + bend·d)`, exactly.
#[derive(Clone, Copy)]
pub struct Local {
    /// Where the point comes from.
    pub place: [f64; 2],
    /// For each axis of the source, how far it moves for a pixel across and for one down.
    pub slopes: [[f64; 2]; 2],
    /// Zero for an affine warp.
    pub bend: [f64; 2],
    /// Whether the point is on this side of the horizon.
    pub in_front: bool,
}

#[device]
impl Local {
    /// `to_source` takes a point of the output, where a pixel's centre is at a half, to the source.
    pub fn at(to_source: DMat3, [x, y]: [f64; 2]) -> Self {
        let [across, down, origin] = to_source.to_cols_array_2d();
        let point: [f64; 3] = array(|k| across[k].fma(x, down[k].fma(y, origin[k])));
        let (nearness, steps) = (1.0 / point[2], [across, down]);
        let place: [f64; 2] = array(|axis| point[axis] * nearness);
        Self {
            place,
            slopes: array(|axis| {
                array(|k| (steps[k][axis] - place[axis] * steps[k][2]) * nearness)
            }),
            bend: array(|k| steps[k][2] * nearness),
            in_front: point[2] > 0.0,
        }
    }

    /// The most that `bend·d` can be, `around` pixels across and down. The other bounds need it under 1.
    pub fn bending(&self, around: [f64; 2]) -> f64 {
        most_product(self.bend, around)
    }

    /// The most that the place can move along `axis`.
    pub fn reach(&self, axis: usize, around: [f64; 2]) -> f64 {
        most_product(self.slopes[axis], around) / (1.0 - self.bending(around))
    }

    /// The most that the slopes of `axis` can be.
    pub fn steepest(&self, axis: usize, around: [f64; 2]) -> [f64; 2] {
        let (reach, growth) = (self.reach(axis, around), 1.0 / (1.0 - self.bending(around)));
        array(|k| (self.slopes[axis][k].abs() + reach * self.bend[k].abs()) * growth)
    }
}

#[device]
fn most_product(factors: [f64; 2], around: [f64; 2]) -> f64 {
    factors[0].abs() * around[0] + factors[1].abs() * around[1]
}
