//! Float functions that IEEE 754 defines exactly, and that therefore agree between devices.

/// What `core` lacks for `f32` and `f64`. The compiler never fuses a multiply and an add unasked.
pub trait Float: Copy {
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: Self, addend: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The nearest whole number that is not larger.
    fn floor(self) -> Self;
}

macro_rules! float {
    ($ty:ident: $($name:ident($($argument:ident),*) = $host:ident, $gpu:ident;)*) => {
        impl Float for $ty {$(
            #[inline(always)]
            fn $name(self, $($argument: Self),*) -> Self {
                #[cfg(target_arch = "nvptx64")]
                return core::intrinsics::$gpu(self, $($argument),*);
                #[cfg(not(target_arch = "nvptx64"))]
                return $ty::$host(self, $($argument),*);
            }
        )*}
    };
}

float!(f32: fma(factor, addend) = mul_add, fmaf32; sqrt() = sqrt, sqrtf32; floor() = floor, floorf32;);
float!(f64: fma(factor, addend) = mul_add, fmaf64; sqrt() = sqrt, sqrtf64; floor() = floor, floorf64;);
