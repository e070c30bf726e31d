//! Every float function, of pairs of operands.

use warpix_kernel::glam::{Quat, Vec4};
use warpix_kernel::math::*;
use warpix_kernel::prelude::*;

#[kernel(T in [f32, f64])]
pub fn functions<T: Real + Float + Portable>(i: Index, operands: In<[T; 2]>, out: Out<[T; 24]>) {
    let [x, y] = operands.get(i);
    let results = [
        exp(x),
        exp2(x),
        ln(x),
        log2(x),
        log10(x),
        powf(x, y),
        cbrt(x),
        hypot(x, y),
        sin(x),
        cos(x),
        tan(x),
        asin(x),
        acos(x),
        atan(x),
        atan2(x, y),
        tanh(x),
        round(x),
        rem(x, y),
        x.fma(y, x),
        x.sqrt(),
        x.floor(),
        x.ceil(),
        x.trunc(),
        x.round_ties_even(),
    ];
    out.set(i, results);
}

#[kernel]
pub fn with_glam(i: Index, vectors: In<Vec4>, out: Out<Vec4>) {
    let vector = vectors.get(i);
    let turned = Quat::from_rotation_z(vector.w) * vector.truncate();
    out.set(
        i,
        turned
            .extend(vector.length())
            .fma(Vec4::splat(2.0), Vec4::ONE),
    );
}
