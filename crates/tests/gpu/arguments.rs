//! Every kind of type that may cross between host and device.

use warpix_kernel::glam::{DVec3, Mat4, Vec3, Vec4};
use warpix_kernel::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
#[repr(C)]
pub struct Pair<T> {
    pub first: T,
    pub second: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Portable)]
#[repr(C)]
pub struct Nested {
    pub wide: u128,
    pub turn: Mat4,
    pub color: Vec4,
    pub far: DVec3,
    pub near: Vec3,
    pub pairs: [Pair<i16>; 2],
    pub bytes: [u8; 4],
}

#[derive(Clone, Copy, Argument)]
#[repr(u8)]
pub enum Take {
    Argument = 3,
    Element = 200,
}

#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Job<'a> {
    pub take: Take,
    pub from: In<'a, Nested>,
    pub invert: bool,
}

#[kernel]
pub fn choose(i: Index, job: Job, argument: Nested, flip: u128, out: Out<Nested>) {
    let mut chosen = match job.take {
        Take::Argument => argument,
        Take::Element => job.from.get(i),
    };
    if job.invert {
        chosen.wide ^= flip;
    }
    chosen.pairs[1].second = chosen.pairs[0].first;
    out.set(i, chosen);
}

/// On other targets, these operations call the C library or the compiler's own.
#[kernel]
pub fn compare_and_divide(
    i: Index,
    a: [u8; 48],
    b: [u8; 48],
    dividend: u128,
    divisor: u128,
    out: Out<u128>,
) {
    out.set(
        i,
        if a[i.x as usize..] < b[i.x as usize..] {
            dividend / divisor
        } else {
            dividend % divisor
        },
    );
}

/// Its instances differ in nothing but the constant.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Times<const N: u32>(pub u32);

pub trait Product: Portable {
    fn product(self) -> u32;
}

impl<const N: u32> Product for Times<N> {
    fn product(self) -> u32 {
        N * self.0
    }
}

#[kernel(T in [Times<2>, Times<3>])]
pub fn multiply<T: Product>(i: Index, value: T, out: Out<u32>) {
    out.set(i, value.product());
}
