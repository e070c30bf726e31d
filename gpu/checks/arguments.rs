//! Arguments arrive intact, in any order and in any number.

use warpix_kernel::glam::Vec4;
use warpix_kernel::prelude::*;

/// Fills `begin..end` with 56.
#[kernel]
pub fn fill_range(i: Index, begin: u32, out: Out<u8>, end: u32) {
    if (begin..end).contains(&i.x) {
        out.set(i, 56);
    }
}

macro_rules! echoes {
    ($($name:ident($($parameter:ident: $ty:ty),*);)*) => {$(
        /// Copies `vector`, which is aligned to 16 bytes, and the element of `from`.
        #[kernel]
        pub fn $name(_: Index, $($parameter: $ty),*) {
            Echo { $($parameter),* }.run();
        }
    )*};
}

struct Echo<'a> {
    from: In<'a, Vec4>,
    to: Out<'a, Vec4>,
    vector: Vec4,
}

#[device]
impl Echo<'_> {
    fn run(self) {
        self.to.set(0, self.vector);
        self.to.set(1, self.from.get(0));
    }
}

echoes! {
    from_to_vector(from: In<Vec4>, to: Out<Vec4>, vector: Vec4);
    from_vector_to(from: In<Vec4>, vector: Vec4, to: Out<Vec4>);
    to_from_vector(to: Out<Vec4>, from: In<Vec4>, vector: Vec4);
    to_vector_from(to: Out<Vec4>, vector: Vec4, from: In<Vec4>);
    vector_from_to(vector: Vec4, from: In<Vec4>, to: Out<Vec4>);
    vector_to_from(vector: Vec4, to: Out<Vec4>, from: In<Vec4>);
}

/// Copies 32 arguments, in an order that needs padding between most of them.
#[kernel]
#[rustfmt::skip]
pub fn echo_32(
    _: Index,
    a0: u8, a1: f64, a2: i16, a3: u64, a4: i8, a5: f32, a6: u16, a7: i32,
    b0: u8, b1: f64, b2: i16, b3: u64, b4: i8, b5: f32, b6: u16, b7: i32,
    out: Out<f64>,
    c0: u8, c1: f64, c2: i16, c3: u64, c4: i8, c5: f32, c6: u16, c7: i32,
    d0: u8, d1: f64, d2: i16, d3: u64, d4: i8, d5: f32, d6: u16, d7: i32,
) {
    let values = [
        a0.into(), a1, a2.into(), a3 as f64, a4.into(), a5.into(), a6.into(), a7.into(),
        b0.into(), b1, b2.into(), b3 as f64, b4.into(), b5.into(), b6.into(), b7.into(),
        c0.into(), c1, c2.into(), c3 as f64, c4.into(), c5.into(), c6.into(), c7.into(),
        d0.into(), d1, d2.into(), d3 as f64, d4.into(), d5.into(), d6.into(), d7.into(),
    ];
    out.cast().set(0, values);
}
