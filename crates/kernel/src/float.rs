//! Float operations that IEEE 754 defines exactly, and that therefore agree between devices.

/// What `core` lacks for `f32` and `f64`, and lane by lane for `glam`'s vectors. Each is the
/// hardware's own operation. The compiler never fuses a multiply and an add unasked.
///
/// `exp`, `sin` and the like are functions in [`math`](crate::math).
pub trait Float: Copy {
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: Self, addend: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The nearest whole number that is not larger.
    fn floor(self) -> Self;
    /// The nearest whole number that is not smaller.
    fn ceil(self) -> Self;
    /// The whole part.
    fn trunc(self) -> Self;
    /// The nearest whole number, and the even one of two.
    fn round_ties_even(self) -> Self;
}

macro_rules! float {
    ($($name:ident($($argument:ident),*) = $host:ident, $single:ident, $double:ident;)*) => {
        impl Float for f32 {$(float!(@number f32, $name($($argument),*), $host, $single);)*}
        impl Float for f64 {$(float!(@number f64, $name($($argument),*), $host, $double);)*}
        #[cfg(feature = "glam")]
        float!(@vectors [Vec2 Vec3 Vec4 DVec2 DVec3 DVec4] {$(
            #[inline(always)]
            fn $name(self, $($argument: Self),*) -> Self {
                Self::from_array(crate::array(
                    #[inline(always)]
                    |k| Float::$name(self.to_array()[k], $($argument.to_array()[k]),*),
                ))
            }
        )*});
    };
    (@number $ty:ident, $name:ident($($argument:ident),*), $host:ident, $gpu:ident) => {
        #[inline(always)]
        fn $name(self, $($argument: Self),*) -> Self {
            #[cfg(target_arch = "nvptx64")]
            return core::intrinsics::$gpu(self, $($argument),*);
            #[cfg(not(target_arch = "nvptx64"))]
            return $ty::$host(self, $($argument),*);
        }
    };
    (@vectors [$($vector:ident)*] $methods:tt) => {$(impl Float for glam::$vector $methods)*};
}

float! {
    fma(factor, addend) = mul_add, fmaf32, fmaf64;
    sqrt() = sqrt, sqrtf32, sqrtf64;
    floor() = floor, floorf32, floorf64;
    ceil() = ceil, ceilf32, ceilf64;
    trunc() = trunc, truncf32, truncf64;
    round_ties_even() = round_ties_even, round_ties_even_f32, round_ties_even_f64;
}
