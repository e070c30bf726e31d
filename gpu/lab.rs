//! Adds a constant to each pixel's CIELAB coordinates.
//!
//! L, a and b are linear in f(X), f(Y) and f(Z), where f is a cube root with a straight foot. So a
//! shift in Lab adds a constant to each f, and Lab itself is never formed. The kernel works out only
//! how much X, Y and Z *change*, and adds that to the linear colour. Its errors therefore scale with
//! the shift: a rough cube root is enough for 8 bits, and no shift changes nothing.
//!
//! Arithmetic bounds its speed, at about a hundred instructions for each pixel.

use warpix_kernel::glam::{DMat3, DVec3};
use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use crate::curve::polynomial;
use crate::recolor::{LightMap, dot};

/// Where f's foot ends and its cube root starts, as a value of f.
const KNEE: f32 = 6.0 / 29.0;
/// The slope of f's inverse along the foot.
const FOOT: f32 = 3.0 * KNEE * KNEE;

/// A shift, in one colour space.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Shift {
    /// Rows of the matrix from linear RGB to XYZ, in which white is 1, 1, 1.
    pub to_xyz: [[f32; 3]; 3],
    /// Its inverse.
    pub from_xyz: [[f32; 3]; 3],
    /// What to add to f(X), f(Y) and f(Z).
    pub steps: [f32; 3],
}

impl Shift {
    /// The shift that adds `lab` to L, a and b, in the space that `to_xyz` describes.
    pub fn new(to_xyz: DMat3, lab: DVec3) -> Self {
        let rows = |matrix: DMat3| matrix.transpose().as_mat3().to_cols_array_2d();
        let steps = lab.x / 116.0 + DVec3::new(lab.y / 500.0, 0.0, -lab.z / 200.0);
        Self {
            to_xyz: rows(to_xyz),
            from_xyz: rows(to_xyz.inverse()),
            steps: steps.as_vec3().to_array(),
        }
    }
}

#[device]
impl LightMap for Shift {
    fn apply<const PRECISE: bool>(&self, linear: [Floats; 3]) -> [Floats; 3] {
        let changes = array(|axis| {
            let value = dot(self.to_xyz[axis], linear, Floats::splat(0.0));
            change::<PRECISE>(value, Floats::splat(self.steps[axis]))
        });
        array(|channel| dot(self.from_xyz[channel], changes, linear[channel]))
    }
}

/// How much `value` changes when `step` is added to f(`value`).
#[device]
fn change<const PRECISE: bool>(value: Floats, step: Floats) -> Floats {
    let curved = value.at_least(Floats::splat(KNEE * KNEE * KNEE));
    let root = cube_root::<PRECISE>(curved);
    // The part of the step that is taken on the cube root. The rest is taken along the foot.
    let rise = (value - curved)
        .fma(Floats::splat(1.0 / FOOT), step)
        .at_least(Floats::splat(KNEE) - root);
    // (root + rise)³ - root³ + FOOT (step - rise)
    let growth = root.fma(root + rise, rise * (rise * (1.0 / 3.0)));
    rise.fma(
        growth.fma(Floats::splat(3.0), Floats::splat(-FOOT)),
        step * FOOT,
    )
}

/// The cube root of a positive value: to 1 part in 100,000, or if `PRECISE` to a float's precision.
#[device]
fn cube_root<const PRECISE: bool>(value: Floats) -> Floats {
    // A float's bits are roughly its logarithm, so this is within 4% of 1 / cbrt(value).
    let inverse = ((value.as_ints() >> 16) * -21_845 + 0x54a1_f000).as_floats();
    let rough = value * inverse * inverse;
    let cubed = rough * inverse;
    if PRECISE {
        // The series of (1 - error)^(-2/3), less its leading 1.
        let error = Floats::splat(1.0) - cubed;
        let terms = [
            2.0 / 3.0,
            5.0 / 9.0,
            40.0 / 81.0,
            110.0 / 243.0,
            308.0 / 729.0,
            2618.0 / 6561.0,
        ];
        rough.fma(polynomial(error, terms) * error, rough)
    } else {
        // The best cubic through cubed^(-2/3), over the values that `cubed` takes.
        rough * polynomial(cubed, [2.718_401, -3.261_292, 2.034_061, -0.491_177])
    }
}
