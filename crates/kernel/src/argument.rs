//! Which types may cross between host and device.

use crate::Tag;
use crate::layout::{Field, Layout};

/// A value that a kernel can take: a [`Portable`] value, a view, a `bool`, or a struct or an enum
/// with `#[derive(Argument)]`.
///
/// # Safety
/// `LAYOUT` must describe the type, and `visit_views` must reach every view in it. Use the derive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't cross between host and device",
    label = "not a type that both sides lay out alike",
    note = "for a reference, slice or pointer, use a view of a buffer: `In<T>` or `Out<T>`",
    note = "for `usize` or `isize`, use `u32`, `u64` or `i32`",
    note = "for your own struct, add `#[derive(Clone, Copy, Portable)]` and `#[repr(C)]`"
)]
pub unsafe trait Argument: Copy + Send + Sync {
    /// What this build's compiler made of the type.
    const LAYOUT: Layout;

    /// Gives the address of each view's tag, so that only `unsafe` code can change one.
    #[doc(hidden)]
    #[inline(always)]
    fn visit_views(&mut self, _visit: &mut impl FnMut(*mut Tag)) {}
}

/// Data that is only bits, which a view can hold. Its size may differ between devices.
///
/// # Safety
/// The type must have no padding, and every bit pattern must be a value of it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be kept in a kernel's memory",
    note = "use numbers of fixed size, arrays of them, or a struct with `#[derive(Portable)]`"
)]
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// Fails to compile if an instance of a generic struct has padding.
    #[doc(hidden)]
    const PROOF: () = ();
}

/// Plain data with the same layout on host and device, which a buffer can hold.
///
/// # Safety
/// As for [`Plain`] and [`Argument`]. Use the derive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be shared between host and device",
    label = "not plain data of a fixed layout",
    note = "for `usize`, `bool` or an enum, use `u32` or another integer of fixed size",
    note = "references and pointers mean nothing on the other side: store an index",
    note = "for your own struct, add `#[derive(Clone, Copy, Portable)]` and `#[repr(C)]`"
)]
pub unsafe trait Portable: Argument + Plain {}

macro_rules! portable {
    ($($ty:ty),* => $layout:ident) => {$(
        // SAFETY: it holds no view.
        #[diagnostic::do_not_recommend]
        unsafe impl Argument for $ty {
            const LAYOUT: Layout = Layout::$layout::<$ty>(stringify!($ty));
        }
        // SAFETY: it is made of numbers, with no gaps.
        #[diagnostic::do_not_recommend]
        unsafe impl Plain for $ty {}
        // SAFETY: as above.
        #[diagnostic::do_not_recommend]
        unsafe impl Portable for $ty {}
    )*};
}

portable!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64 => number);

// `Vec3A` and the types made of it are left out: they have padding on some targets.
#[cfg(feature = "glam")]
portable!(glam::Vec2, glam::Vec3, glam::Vec4, glam::Quat, glam::Mat2, glam::Mat3, glam::Mat4 => opaque);
#[cfg(feature = "glam")]
portable!(glam::DVec2, glam::DVec3, glam::DVec4, glam::DQuat, glam::DMat2, glam::DMat3, glam::DMat4 => doubles);

// SAFETY: it holds no view.
#[diagnostic::do_not_recommend]
unsafe impl Argument for bool {
    const LAYOUT: Layout = Layout::number::<bool>("bool");
}

// SAFETY: every element is visited.
unsafe impl<T: Argument, const N: usize> Argument for [T; N] {
    const LAYOUT: Layout = Layout::of::<Self>("array", &[Field::new("element", 0, T::LAYOUT)]);

    #[inline(always)]
    fn visit_views(&mut self, visit: &mut impl FnMut(*mut Tag)) {
        self.iter_mut()
            .for_each(|element| element.visit_views(visit));
    }
}

// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const PROOF: () = T::PROOF;
}

// SAFETY: as above.
unsafe impl<T: Portable, const N: usize> Portable for [T; N] {}

/// Sixteen bytes that move in one access, which is the GPU's widest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Quad(pub [u32; 4]);

portable!(Quad => opaque);

/// The same bytes as another type of the same size.
#[inline(always)]
pub fn cast<A: Plain, B: Plain>(value: A) -> B {
    const {
        assert!(
            size_of::<A>() == size_of::<B>(),
            "the two types differ in size"
        )
    };
    let ((), ()) = (A::PROOF, B::PROOF);
    // SAFETY: the sizes match, `A` has no padding, and any bits are a `B`.
    unsafe { core::mem::transmute_copy(&value) }
}

/// The same bytes as whole elements of another type, which must need no more alignment.
pub fn cast_slice_mut<A: Plain, B: Plain>(values: &mut [A]) -> &mut [B] {
    const {
        assert!(
            align_of::<B>() <= align_of::<A>(),
            "the new type needs more alignment"
        )
    };
    let ((), ()) = (A::PROOF, B::PROOF);
    let len = size_of_val(values) / size_of::<B>();
    // SAFETY: the start is aligned, the length is rounded down, and any bits are an `A` and a `B`.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), len) }
}
