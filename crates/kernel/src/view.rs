//! A bounds-checked run of elements in a device's memory.

use core::marker::PhantomData;

use crate::fault::{Cause, check, check_range};
use crate::layout::Layout;
use crate::space::{Pointer, Update};
use crate::{
    Argument, Atomic, Index, Input, Output, Plain, Portable, Scratch, Space, Tag, View2d, Writable,
};
use crate::{device, target};

/// A buffer that a kernel reads.
pub type In<'a, T> = View<'a, T, Input>;
/// A buffer that a kernel writes, and may read.
pub type Out<'a, T> = View<'a, T, Output>;
/// Part of a block's shared memory.
pub type Shared<'a, T> = View<'a, T, Scratch>;

/// Elements in a device's memory, with their number: an [`In`], an [`Out`] or a [`Shared`].
///
/// Every access is checked, in release builds too. To pay once for many accesses, take a
/// [`slice`](Self::slice): the compiler drops checks that it can prove, such as those of constant
/// indices into a slice of constant length.
///
/// Two threads that use one element, one of them writing, race unless a phase ends between them.
/// A race gives a wrong value at worst, and the checked mode reports it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct View<'a, T, S: Space> {
    pub(crate) address: S::Address,
    len: u32,
    pub(crate) tag: Tag,
    borrow: PhantomData<&'a T>,
}

// SAFETY: a view of a buffer tolerates races, and `Block` hands shared memory to one CPU thread.
unsafe impl<T: Plain, S: Space> Send for View<'_, T, S> {}
// SAFETY: as above.
unsafe impl<T: Plain, S: Space> Sync for View<'_, T, S> {}

/// Makes views of buffers, but not of shared memory, kernel arguments.
macro_rules! view_arguments {
    ($($view:ident),*) => {$(
        // SAFETY: the one tag is visited.
        unsafe impl<T: Portable> Argument for $view<'_, T> {
            const LAYOUT: Layout = Layout::view::<Self>(stringify!($view), T::LAYOUT);

            #[inline(always)]
            fn visit_views(&mut self, visit: &mut impl FnMut(*mut Tag)) {
                visit(&raw mut self.tag);
            }
        }
    )*};
}
pub(crate) use view_arguments;

view_arguments!(In, Out);

/// What indexes a view: a `u32` or an [`Index`].
#[diagnostic::on_unimplemented(
    message = "a view is indexed by `u32` or `Index`, not `{Self}`: add `as u32`"
)]
pub trait Position: Copy {
    /// The element's number.
    fn position(self) -> u32;
}

#[device]
impl Position for u32 {
    fn position(self) -> u32 {
        self
    }
}

#[device]
impl Position for Index {
    fn position(self) -> u32 {
        self.x
    }
}

#[device]
impl<'a, T: Plain, S: Space> View<'a, T, S> {
    /// # Safety
    /// `address` must be aligned for `T`, and hold `len` elements for `'a`.
    pub(crate) unsafe fn new(address: S::Address, len: u32, tag: Tag) -> Self {
        Self {
            address,
            len,
            tag,
            borrow: PhantomData,
        }
    }

    /// The number of elements.
    pub fn len(self) -> u32 {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn address_of(self, index: u32) -> S::Address {
        self.address.offset(index as i64 * size_of::<T>() as i64)
    }

    #[track_caller]
    fn checked_address(self, index: impl Position) -> S::Address {
        check(index.position() < self.len, Cause::OutOfRange);
        self.address_of(index.position())
    }

    /// Reads an element.
    #[track_caller]
    pub fn get(self, index: impl Position) -> T {
        // SAFETY: the address is checked.
        unsafe { S::load(self.checked_address(index), self.tag) }
    }

    /// `len` elements from `start` on.
    #[track_caller]
    pub fn slice(self, start: u32, len: u32) -> Self {
        check_range(start, len, self.len);
        Self {
            address: self.address_of(start),
            len,
            ..self
        }
    }

    /// The same bytes as whole elements of `U`. The view must start aligned for `U`.
    #[track_caller]
    pub fn cast<U: Plain>(self) -> View<'a, U, S> {
        check_alignment::<T, U>(self.address.bits());
        // SAFETY: the start is aligned, and the length is rounded down.
        unsafe { View::new(self.address, cast_len::<T, U>(self.len), self.tag) }
    }

    /// The first `width * height` elements, as rows.
    #[track_caller]
    pub fn rows(self, width: u32, height: u32) -> View2d<'a, T, S> {
        let pitch = width as u64 * size_of::<T>() as u64;
        check(
            (width as u64 * height as u64 <= self.len as u64) & (pitch <= u32::MAX as u64),
            Cause::OutOfRange,
        );
        // SAFETY: the rows lie inside this view.
        unsafe { View2d::new(self.address, width, height, pitch as u32, self.tag) }
    }
}

#[device]
impl<T: Plain, S: Writable> View<'_, T, S> {
    /// Writes an element.
    #[track_caller]
    pub fn set(self, index: impl Position, value: T) {
        // SAFETY: the address is checked.
        unsafe { S::store(self.checked_address(index), self.tag, value) }
    }
}

#[device]
impl<T: Atomic, S: Writable> View<'_, T, S> {
    #[track_caller]
    fn update(self, index: impl Position, update: Update, value: T) -> T {
        // SAFETY: the address is checked.
        unsafe { S::update(self.checked_address(index), self.tag, update, value) }
    }

    /// Adds atomically, and returns the old value, which depends on the order of threads.
    #[track_caller]
    pub fn atomic_add(self, index: impl Position, value: T) -> T {
        self.update(index, Update::Add, value)
    }

    /// Lowers an element to `value`, atomically.
    #[track_caller]
    pub fn atomic_min(self, index: impl Position, value: T) {
        self.update(index, Update::Min, value);
    }

    /// Raises an element to `value`, atomically.
    #[track_caller]
    pub fn atomic_max(self, index: impl Position, value: T) {
        self.update(index, Update::Max, value);
    }

    /// Sets the bits of `value` in an element, atomically.
    #[track_caller]
    pub fn atomic_or(self, index: impl Position, value: T) {
        self.update(index, Update::Or, value);
    }
}

/// Checks that `bits`, which is aligned for `T`, is aligned for `U` too.
#[inline(always)]
#[track_caller]
pub(crate) fn check_alignment<T, U>(bits: u64) {
    if align_of::<U>() > align_of::<T>() && !bits.is_multiple_of(align_of::<U>() as u64) {
        target::fail_misaligned(bits, align_of::<U>());
    }
}

/// How many whole `U` fit in `len` of `T`.
#[inline(always)]
pub(crate) fn cast_len<T, U>(len: u32) -> u32 {
    (len as u64 * size_of::<T>() as u64 / size_of::<U>() as u64).min(u32::MAX as u64) as u32
}
