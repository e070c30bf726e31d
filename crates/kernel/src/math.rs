//! Everyday functions of `f32` and `f64` that give the same bits on every device.
//!
//! They are `libm`'s, built from exact operations. They are not methods, because on the CPU
//! `x.exp()` would call the system's function instead, which rounds in its own way.
//!
//! ```
//! use warpix_kernel::math;
//!
//! assert_eq!(math::exp(0.0f32), 1.0);
//! assert_eq!(math::powf(2.0f64, 10.0), 1024.0);
//! ```

use libm::Libm;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $libm:ident;)*) => {
        /// `f32` or `f64`.
        pub trait Real: Copy {$(
            #[doc(hidden)]
            fn $libm($($argument: Self),*) -> Self;
        )*}

        impl Real for f32 {$(functions!(@forward $libm($($argument),*));)*}
        impl Real for f64 {$(functions!(@forward $libm($($argument),*));)*}

        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<T: Real>($($argument: T),*) -> T {
                T::$libm($($argument),*)
            }
        )*
    };
    (@forward $libm:ident($($argument:ident),*)) => {
        #[inline(always)]
        fn $libm($($argument: Self),*) -> Self {
            Libm::<Self>::$libm($($argument),*)
        }
    };
}

functions! {
    /// e to the power of `x`.
    exp(x) = exp;
    /// 2 to the power of `x`.
    exp2(x) = exp2;
    /// The natural logarithm.
    ln(x) = log;
    /// The logarithm to base 2.
    log2(x) = log2;
    /// The logarithm to base 10.
    log10(x) = log10;
    /// `x` to the power of `y`.
    powf(x, y) = pow;
    /// The cube root.
    cbrt(x) = cbrt;
    /// The length of the vector `x`, `y`, without overflow on the way.
    hypot(x, y) = hypot;
    /// The sine of `x` radians.
    sin(x) = sin;
    /// The cosine of `x` radians.
    cos(x) = cos;
    /// The tangent of `x` radians.
    tan(x) = tan;
    /// The angle whose sine is `x`.
    asin(x) = asin;
    /// The angle whose cosine is `x`.
    acos(x) = acos;
    /// The angle whose tangent is `x`.
    atan(x) = atan;
    /// The angle of the point `x`, `y`.
    atan2(y, x) = atan2;
    /// The hyperbolic tangent.
    tanh(x) = tanh;
    /// The error function.
    erf(x) = erf;
    /// The nearest whole number, and of two the one further from zero.
    round(x) = round;
    /// The exact remainder of `x / y`. A GPU's own `%` on floats is rounded.
    rem(x, y) = fmod;
}
